// Reads what the layer reports from the processes of a run.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "layer/report.hpp"
#include "run/family.hpp"

namespace frameledger::run {

struct SeenReport : layer::Report {
  bool was_alive;  ///< its process, at the last refresh() that was asked to look
  Stopwatch since_frame{};
  /// For how long after its last frame the stream was seen to be open, in a process that lived.
  double seconds_without_frames = 0;

  bool is_stream() const { return stage >= Stage::running; }
  bool is_live() const { return stage == Stage::running && was_alive; }
};

inline std::string who(const SeenReport& report) {
  return describe_process(report.name.text(), report.pid);
}

class LayerReports {
 public:
  explicit LayerReports(std::filesystem::path run_folder) : folder_(std::move(run_folder)) {}

  const std::filesystem::path& folder() const { return folder_; }

  void refresh(bool look_for_processes);
  /// In the order in which they were first seen.
  const std::vector<SeenReport>& all() const { return reports_; }

 private:
  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::size_t> index_of_;
  std::vector<SeenReport> reports_;
};

}  // namespace frameledger::run
