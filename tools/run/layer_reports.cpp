#include "run/layer_reports.hpp"

#include <csignal>
#include <cstring>

#include "run/system.hpp"

namespace frameledger::run {

namespace fs = std::filesystem;

namespace {

/// A launcher may be slow to collect a game that has ended.
bool is_zombie(pid_t process) {
  const fs::path folder = "/proc/" + std::to_string(process);
  const std::string line = read_whole(folder / "stat");
  const std::size_t name_end = line.rfind(')');
  return name_end != std::string::npos && line.compare(name_end, 3, ") Z") == 0 &&
         list_folder(folder / "task").size() <= 1;  // or else only its first thread has ended
}

}  // namespace

void LayerReports::refresh(bool look_for_processes) {
  for (const fs::path& path : list_folder(folder_)) {
    const auto known = index_of_.find(path);
    const bool is_final =
        known != index_of_.end() && reports_[known->second].stage != layer::Report::Stage::running;
    if (is_final || !path.filename().native().starts_with(layer::report_prefix)) continue;
    const std::string bytes = read_whole(path);
    if (bytes.size() != sizeof(layer::Report)) continue;
    layer::Report report{};
    std::memcpy(&report, bytes.data(), sizeof report);
    if (report.checksum != report.expected_checksum()) continue;
    if (known == index_of_.end()) {
      index_of_[path] = reports_.size();
      reports_.push_back({report, true});
    } else {
      SeenReport& seen = reports_[known->second];
      if (report.frames_seen != seen.frames_seen) {
        seen.since_frame = {};
        seen.seconds_without_frames = 0;
      }
      static_cast<layer::Report&>(seen) = report;
    }
  }
  if (!look_for_processes) return;
  for (SeenReport& report : reports_) {
    report.was_alive = report.was_alive && kill(report.pid, 0) == 0;
    if (!report.is_live()) continue;
    constexpr double worth_a_look_seconds = 1;
    const double seconds = report.since_frame.seconds();
    if (seconds > worth_a_look_seconds && !is_zombie(report.pid)) {
      report.seconds_without_frames = seconds;
    }
  }
}

}  // namespace frameledger::run
