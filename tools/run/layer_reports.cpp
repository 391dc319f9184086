#include "run/layer_reports.hpp"

#include <csignal>
#include <cstring>

#include "run/system.hpp"

namespace frameledger::run {

namespace fs = std::filesystem;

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
      static_cast<layer::Report&>(reports_[known->second]) = report;
    }
  }
  if (!look_for_processes) return;
  for (SeenReport& report : reports_) {
    report.was_alive = report.was_alive && kill(report.pid, 0) == 0;
  }
}

}  // namespace frameledger::run
