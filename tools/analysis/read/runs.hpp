// Which files of a folder are runs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace frameledger::analysis {

struct RunFiles {
  std::vector<std::filesystem::path> files;  ///< Never empty.
  std::vector<std::string> notes;            ///< What was left out, and why. Printable.
};

/// One side of a comparison: `path` itself, or the runs in that folder. `process` is as in
/// `ReadOptions`. Throws `Error`.
RunFiles files_of_runs(const std::filesystem::path& path, std::string_view process = {});

}  // namespace frameledger::analysis
