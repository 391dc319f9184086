// GPU passes and CPU scopes, as trees.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

void add_queue_notes(const Summary& summary, Table& table) {
  const Capture& capture = summary.capture;
  for (const ZoneSummary& queue : summary.gpu->queues) {
    std::vector<std::string> facts;
    if (const auto distortion = capture.distortion(queue.zone->track)) {
      facts.push_back(fmt::format(
          "added {:.1f}{} us to its mean frame ({:.2f}%)", distortion->ns / 1e3,
          distortion->error_ns ? fmt::format(" +- {:.1f}", *distortion->error_ns / 1e3) : "",
          100 * share(distortion->ns, queue.duration.mean)));
    }
    if (capture.is_over_budget(queue.zone->track)) facts.emplace_back("cost more than its budget");
    if (facts.empty()) continue;
    table.notes.push_back(fmt::format("Timing the passes of {} {}.",
                                      capture.queue_name(queue.zone->track),
                                      fmt::join(facts, ", and ")));
  }
}

}  // namespace

std::string describe_work(const PassWork& work) {
  std::string text;
  if (work.draws > 0) text += fmt::format(", {} draw{}", work.draws, work.draws == 1 ? "" : "s");
  if (work.dispatches <= 0) return text;
  return text + fmt::format(", {} dispatch{}", work.dispatches, work.dispatches == 1 ? "" : "es");
}

Table pass_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Passes", {"GPU ms a frame", "mean", "p50", "p99", "max", "frames"}};
  if (!summary.gpu) return table;
  const GpuSummary& gpu = *summary.gpu;
  const auto shown =
      largest(gpu.passes, most_rows, [](const ZoneSummary& pass) { return pass.per_frame.mean; });
  const bool has_runs = std::any_of(shown.begin(), shown.end(), [](const ZoneSummary* pass) {
    return pass->zone->runs_a_frame != 1;
  });
  if (has_runs) table.head.emplace_back("runs a frame");
  if (std::any_of(shown.begin(), shown.end(), [](const ZoneSummary* pass) { return pass->self; })) {
    table.head.emplace_back("mean self");
  }
  const auto add = [&table](std::string_view name, const Statistics& times, int depth) {
    table.rows.push_back(statistics_row(name, times, depth));
    table.rows.back().cells.push_back(std::to_string(times.samples));
  };
  if (gpu.frame) add("frame", *gpu.frame, 0);
  std::map<std::int64_t, const ZoneSummary*> queues;
  for (const ZoneSummary* pass : shown) queues[pass->zone->track] = nullptr;
  for (const ZoneSummary& queue : gpu.queues) queues[queue.zone->track] = &queue;
  for (const auto& [queue, whole_frames] : queues) {
    if (queues.size() > 1 && whole_frames != nullptr) {
      add("", whole_frames->duration, 0);
      table.rows.back().cells.front() = "frame on " + summary.capture.queue_name(queue);
    }
    for (const ZoneSummary* pass : shown) {
      const Zone& zone = *pass->zone;
      if (zone.track != queue) continue;
      // One whose parent is not known must not seem to lie in the row above.
      add(zone.name + describe_work(summary.capture.work_of(zone)), pass->per_frame,
          zone.parent ? std::min(zone.depth, 8) : 1);
      std::vector<std::string>& cells = table.rows.back().cells;
      if (has_runs) cells.push_back(fmt::format("{:.1f}", zone.runs_a_frame));
      if (pass->self) cells.push_back(ms_cell(zone.own_share * pass->per_frame.mean));
    }
  }
  if (shown.size() < gpu.passes.size()) {
    table.notes.push_back(
        fmt::format("These are the {} longest of {} passes. --json lists them all.", shown.size(),
                    gpu.passes.size()));
  }
  if (gpu.queues.size() > 1) {
    table.notes.emplace_back("The first row counts time in which queues overlap only once.");
  }
  add_queue_notes(summary, table);
  return table;
}

Table scope_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Scopes",
              {"ms in a frame that has it", "mean", "p50", "p99", "max", "self", "frames", "runs"}};
  const auto is_named = [](const ZoneSummary& scope) { return scope.zone->is_named(); };
  if (std::none_of(summary.scopes.begin(), summary.scopes.end(), is_named)) return table;
  // A parent is at least as long as its children, so it is shown whenever they are.
  const auto shown = largest(summary.scopes, most_rows, [](const ZoneSummary& scope) {
    return std::max(scope.mean_in_all_frames_ns, 0.01 * static_cast<double>(scope.per_frame.max));
  });
  std::int64_t track = -1;
  for (const ZoneSummary* scope : shown) {
    const Zone& zone = *scope->zone;
    const std::string thread = fmt::format(
        "thread \"{}\"", summary.capture.scope_tracks[static_cast<std::size_t>(zone.track)]);
    if (std::exchange(track, zone.track) != zone.track && zone.depth > 0) {
      table.rows.push_back({{printable(thread)}});
    }
    table.rows.push_back(statistics_row(zone.depth > 0 ? zone.name : "frame, on " + thread,
                                        scope->per_frame, std::min(zone.depth, 8)));
    std::vector<std::string>& cells = table.rows.back().cells;
    cells.push_back(scope->self || zone.depth == 0 ? ms_cell(zone.own_share * scope->per_frame.mean)
                                                   : "-");
    cells.push_back(zone.is_fair ? fmt::format("{:.0f}%", 100 * share(scope->mean_in_all_frames_ns,
                                                                      scope->per_frame.mean))
                                 : "slow ones");
    cells.push_back(fmt::format("{:.1f}", zone.runs_a_frame));
  }
  if (shown.size() < summary.scopes.size()) {
    table.notes.push_back(
        fmt::format("These are the {} longest of {} scopes and calls. --json lists all scopes.",
                    shown.size(), summary.scopes.size()));
  }
  const std::size_t sampled = summary.capture.scopes.zones[0].row.size();
  if (sampled < summary.capture.frames()) {
    table.notes.push_back(fmt::format(
        "The figures are of an even sample of {} frames. Maxima include the slow frames.",
        sampled));
  }
  return table;
}

}  // namespace frameledger::analysis
