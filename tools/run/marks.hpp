// Marks: made by `frameledger mark` or by Enter, and kept in the folder of each run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace frameledger::run {

/// The folder through which a run, its streams and `frameledger mark` tell each other things.
/// While it lives, the run counts as recording.
class RunFolder {
 public:
  /// Throws `analysis::Error`.
  explicit RunFolder(const std::filesystem::path& output);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path link_;
  int held_ = -1;
};

/// Marks a moment of the monotonic clock, and says so in a sentence fit for a terminal. With no
/// name it is `markN`. Throws `analysis::Error`.
std::string add_mark(const std::filesystem::path& run_folder, std::string name,
                     std::uint64_t at_ns);

/// Marks this moment in each run of the user's, and gives a sentence for each. Throws
/// `analysis::Error` if there is none.
std::vector<std::string> mark_runs(const std::string& name);

}  // namespace frameledger::run
