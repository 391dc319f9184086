// The process that the layer was loaded into.
#pragma once

#include <string>
#include <string_view>

#include "layer/report.hpp"
#include "layer/settings.hpp"

namespace frameledger::layer {

struct Host {
  Settings settings;  ///< `output` is absolute
  std::string name;
  std::string build;  ///< the executable's build ID in hex, or empty
};

/// Read at the first call, and never destroyed: threads may make Vulkan calls during exit.
const Host& host();

/// Tells `frameledger run` that the layer is in this process. Repeats do nothing.
void announce_process();

/// One line on standard error.
void say(std::string_view text) noexcept;

/// Runs a piece of the layer's own work. If memory runs out the piece is left undone, and the
/// program runs on. Returns whether it was done.
template <class Work>
bool guarded(Work&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

/// A Report, with its file if `frameledger run` started the program.
class ReportFile {
 public:
  ReportFile();
  ReportFile(const ReportFile&) = delete;
  ReportFile& operator=(const ReportFile&) = delete;
  ~ReportFile();

  /// False outside a run, and once the run is over.
  bool is_open() const { return file_ >= 0; }
  void publish(Report::Stage stage) noexcept;

  Report report{};

 private:
  int file_ = -1;
};

}  // namespace frameledger::layer
