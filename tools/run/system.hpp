// Small things that the parts of a run ask of the system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "frameledger/clock.hpp"

namespace frameledger::run {

class Stopwatch {
 public:
  double seconds() const { return static_cast<double>(MonotonicClock::now() - start_ns_) / 1e9; }

 private:
  std::uint64_t start_ns_ = MonotonicClock::now();
};

/// These two give nothing for what cannot be read.
std::string read_whole(const std::filesystem::path& file);
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// A folder that only this user can enter. Throws `analysis::Error`.
std::filesystem::path user_folder();
/// The one for processes with no XDG_RUNTIME_DIR. Empty if it is not the user's.
std::filesystem::path shared_user_folder();

/// Held while a run measures. The system frees it however the run ends.
class RunLock {
 public:
  /// Throws `analysis::Error` if another run writes `output`, or unless `concurrent`, exists at
  /// all.
  RunLock(const std::filesystem::path& output, bool concurrent);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  int file_ = -1;
};

/// How much of the machine other programs use, from its construction on.
class MachineLoad {
 public:
  /// A warning if it was enough to disturb a capture. `uncollected_cpu_seconds` is what the run's
  /// processes that still live have used.
  std::string warning(double uncollected_cpu_seconds) const;

 private:
  static double others_cpu_seconds();

  Stopwatch since_;
  double before_seconds_ = others_cpu_seconds();
};

}  // namespace frameledger::run
