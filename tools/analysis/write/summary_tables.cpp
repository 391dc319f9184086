#include <fmt/format.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

Table::Row statistics_row(std::string_view name, const Statistics& times, int indent = 0) {
  return {{printable(name), ms_cell(times.mean), ms_cell(times.p50), ms_cell(times.p99),
           ms_cell(times.max)},
          indent};
}

std::string frame_number(const Capture& capture, std::size_t row) {
  return std::to_string(capture.first_frame + row);
}

std::string start_seconds(const Capture& capture, std::size_t row) {
  return fmt::format("{:.2f}", capture.start_seconds(row));
}

std::string describe_cause(const Cause& cause) {
  const std::string name = printable(cause.name);
  if (cause.kind == Cause::Kind::scope) return "scope " + name;
  if (cause.kind == Cause::Kind::gpu_pass) return "GPU pass " + name;
  if (cause.kind == Cause::Kind::gpu) return "GPU work";
  if (name == "pipeline") return "pipeline creation";
  return name == "allocate" ? "memory allocation" : name;
}

std::string describe_repeat(const Repeat& repeat) {
  std::string blame = repeat.first.phase.empty() ? "" : fmt::format(" in {}", repeat.first.phase);
  if (repeat.first.cause) blame += fmt::format(" ({})", describe_cause(*repeat.first.cause));
  return fmt::format("{} hitches{} repeat every {:.3g} s, or {:.0f} frames.", repeat.hitches, blame,
                     repeat.period_ns / 1e9, repeat.period_frames);
}

std::string describe_changes(const Summary& summary) {
  constexpr std::size_t most_stretches = 8;
  std::string text = "The limit changes:";
  for (std::size_t i = 0; i < std::min(most_stretches, summary.limit_changes.size()); ++i) {
    const Stretch& stretch = summary.limit_changes[i];
    text += fmt::format("{} {} from {} s", i == 0 ? "" : ",", name_of(stretch.limited_by),
                        start_seconds(summary.capture, stretch.rows.first));
  }
  if (summary.limit_changes.size() > most_stretches) {
    text += fmt::format(", and {} more times", summary.limit_changes.size() - most_stretches);
  }
  return text + ". The verdict is the one that holds for longest.";
}

void add_queue_notes(const Summary& summary, Table& table) {
  const Capture& capture = summary.capture;
  for (const PassSummary& queue : summary.gpu->queues) {
    std::vector<std::string> facts;
    if (const auto distortion = capture.distortion(queue.pass->queue)) {
      facts.push_back(fmt::format(
          "added {:.1f}{} us to its mean frame ({:.2f}%)", distortion->ns / 1e3,
          distortion->error_ns ? fmt::format(" +- {:.1f}", *distortion->error_ns / 1e3) : "",
          100 * share(distortion->ns, queue.duration.mean)));
    }
    if (capture.is_over_budget(queue.pass->queue)) facts.emplace_back("cost more than its budget");
    if (facts.empty()) continue;
    table.notes.push_back(fmt::format("Timing the passes of {} {}.",
                                      capture.queue_name(queue.pass->queue),
                                      fmt::join(facts, ", and ")));
  }
}

void add_late_presents(const LatePresents& late, Table& table) {
  const double refresh_ms = 1000 / late.refresh_hz;
  table.rows.push_back({{fmt::format("present gaps over {:.4g} ms", 1.2 * refresh_ms),
                         std::to_string(late.over_1_2_refreshes)}});
  table.rows.push_back({{fmt::format("present gaps over {:.4g} ms", 1.5 * refresh_ms),
                         std::to_string(late.over_1_5_refreshes)}});
  table.rows.push_back({{fmt::format("estimated extra {:g} Hz intervals", late.refresh_hz),
                         fmt::format("{:.0f}", late.extra_refreshes)}});
}

}  // namespace

std::string ms_cell(std::optional<double> ns) {
  return ns ? fmt::format("{:.3f}", to_ms(*ns)) : "-";
}
std::string ms_cell(std::int64_t ns) {
  return ns == absent ? "-" : ms_cell(static_cast<double>(ns));
}

std::string describe_length(const Summary& summary) {
  const Capture& capture = summary.capture;
  std::string text = fmt::format("{} {}{} in {:.2f} s", capture.frames(),
                                 capture.sampled ? "sampled frame" : "frame",
                                 capture.frames() == 1 ? "" : "s", summary.seconds);
  if (summary.fps) text += fmt::format(", {:.2f} fps", *summary.fps);
  if (summary.display)
    text += fmt::format(" rendered, {:.2f} fps shown", summary.display->shown_fps);
  return text;
}

std::vector<std::string> describe_source(const Capture& capture) {
  std::vector<std::string> lines;
  if (capture.format != Format::frameledger) {
    lines.push_back(fmt::format("format: {}", name_of(capture.format)));
  }
  for (const char* key :
       {"build", "process", "device", "resolution", "present_mode", "refresh_hz", "trigger"}) {
    if (capture.note(key).empty()) continue;
    lines.push_back(fmt::format("{}: {}", key, printable(capture.note(key))));
  }
  return lines;
}

std::string_view describe_limit(Limit limit) {
  constexpr std::array<std::string_view, limit_count> words = {
      "Limited by the CPU", "Limited by the GPU", "Limited by the display",
      "Limited by the program's own pacing", "The limit is unknown"};
  return words[static_cast<std::size_t>(limit)];
}

std::vector<std::string> describe_verdict(const Summary& summary) {
  const Verdict& verdict = summary.verdict;
  std::vector<std::string> lines = {verdict.reason};
  std::vector<std::string> headroom;
  for (const auto& [name, ns] :
       {std::pair("CPU", verdict.cpu_headroom_ns), std::pair("GPU", verdict.gpu_headroom_ns)}) {
    if (!ns) continue;
    headroom.push_back(fmt::format("{} {} ms ({:.0f}%)", name, format_ms(*ns),
                                   100 * share(*ns, verdict.load.interval_ns)));
  }
  if (!headroom.empty()) lines.push_back(fmt::format("Headroom: {}.", fmt::join(headroom, ", ")));
  if (verdict.load.hitches_left_out) lines.emplace_back("These figures leave out rare hitches.");
  if (!summary.limit_changes.empty()) lines.push_back(describe_changes(summary));
  return lines;
}

std::string describe_blame(const Hitch& hitch) {
  std::vector<std::string> parts;
  if (!hitch.phase.empty()) {
    parts.push_back(fmt::format("{} +{} ms", hitch.phase, format_ms(hitch.phase_growth_ns)));
  }
  if (hitch.cause) {
    parts.push_back(
        fmt::format("{} +{} ms", describe_cause(*hitch.cause), format_ms(hitch.cause->growth_ns)));
  }
  return parts.empty() ? "the file does not show why" : fmt::to_string(fmt::join(parts, ", "));
}

Table phase_table(const Summary& summary) {
  Table table{"Phases", {"ms", "mean", "p50", "p99", "max", "share"}};
  const double interval_ns = summary.phases.front().statistics.mean;
  const auto add = [&](std::string_view name, const Statistics& times, bool is_part, int indent) {
    table.rows.push_back(statistics_row(name, times, indent));
    if (!is_part) return;
    table.rows.back().cells.push_back(fmt::format("{:.1f}%", 100 * share(times.mean, interval_ns)));
  };
  for (const Figure& phase : summary.phases) {
    const bool is_part = !phase.name.ends_with("interval");
    add(phase.name, phase.statistics, is_part, is_part ? 1 : 0);
  }
  if (summary.display && summary.display->interval) {
    add("display_interval", *summary.display->interval, false, 0);
  }
  if (summary.cpu_work) add("CPU work", *summary.cpu_work, true, 0);
  if (summary.gpu && summary.gpu->busy) add("GPU busy", *summary.gpu->busy, true, 0);
  table.notes.emplace_back(
      "Phases are elapsed times seen by the CPU, not utilisation or scan-out times.");
  return table;
}

Table detail_table(const Summary& summary) {
  Table table{"Inside the phases, and on other threads", {"ms", "mean", "p50", "p99", "max"}};
  for (const Figure& detail : summary.details) {
    table.rows.push_back(statistics_row(detail.name, detail.statistics));
  }
  return table;
}

Table counter_table(const Summary& summary) {
  Table table{"Counters", {"a frame", "mean", "p50", "p99", "max"}};
  for (const auto& [name, counts] : summary.counters) {
    table.rows.push_back(
        {{printable(name), fmt::format("{:.1f}", counts.mean), std::to_string(counts.p50),
          std::to_string(counts.p99), std::to_string(counts.max)}});
  }
  return table;
}

Table pacing_table(const Summary& summary) {
  Table table{"Pacing and presentation", {"", ""}};
  const Pacing& pacing = summary.pacing;
  for (const auto& [name, fps] : {std::pair("1% low", pacing.low_1_percent_fps),
                                  std::pair("0.1% low", pacing.low_01_percent_fps)}) {
    table.rows.push_back({{name, fps ? fmt::format("{:.2f} fps", *fps) : "too few frames"}});
  }
  for (const auto& [name, ns] : {std::pair("frames", pacing.interval_difference),
                                 std::pair("presents", pacing.present_difference),
                                 std::pair("display changes", pacing.display_difference)}) {
    if (!ns) continue;
    table.rows.push_back(
        {{fmt::format("mean successive difference, {}", name), ms_cell(*ns) + " ms"}});
  }
  if (const auto& display = summary.display) {
    table.rows.push_back({{"frames never shown", std::to_string(display->not_shown)}});
    if (display->generated > 0) {
      table.rows.push_back({{"generated frames", std::to_string(display->generated)}});
    }
  }
  table.notes.push_back(fmt::format("Lows are {}.", lows_definition));
  if (const auto& presentation = summary.presentation; presentation && presentation->measured_hz) {
    table.rows.push_back(
        {{"measured cadence", fmt::format("{:.2f} Hz", *presentation->measured_hz)}});
    add_late_presents(presentation->at_60hz, table);
    const auto& declared = presentation->at_declared_rate;
    if (declared && declared->refresh_hz != 60) add_late_presents(*declared, table);
    table.notes.push_back(fmt::format("Present gaps: {}", presentation_limitation));
  }
  return table;
}

Table pass_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Passes", {"GPU ms", "mean", "p50", "p99", "max", "samples"}};
  if (!summary.gpu) return table;
  const GpuSummary& gpu = *summary.gpu;
  const auto shown =
      largest(gpu.passes, most_rows, [](const PassSummary& pass) { return pass.duration.mean; });
  if (std::any_of(shown.begin(), shown.end(), [](const PassSummary* pass) { return pass->self; })) {
    table.head.emplace_back("mean self");
  }
  const auto add = [&table](std::string_view name, const Statistics& times, int depth) {
    table.rows.push_back(statistics_row(name, times, depth));
    table.rows.back().cells.push_back(std::to_string(times.samples));
  };
  if (gpu.frame) add("frame", *gpu.frame, 0);
  std::map<std::int64_t, const PassSummary*> queues;
  for (const PassSummary* pass : shown) queues[pass->pass->queue] = nullptr;
  for (const PassSummary& queue : gpu.queues) queues[queue.pass->queue] = &queue;
  for (const auto& [queue, whole_frames] : queues) {
    if (queues.size() > 1 && whole_frames != nullptr) {
      add("", whole_frames->duration, 0);
      table.rows.back().cells.front() = "frame on " + summary.capture.queue_name(queue);
    }
    for (const PassSummary* pass : shown) {
      if (pass->pass->queue != queue) continue;
      add(pass->pass->name, pass->duration, std::min(pass->pass->depth, 8));
      if (pass->self) table.rows.back().cells.push_back(ms_cell(pass->self->mean));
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

Table hitch_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Hitches", {"frame", "at s", "ms", "usual", "what grew"}, 1};
  const Capture& capture = summary.capture;
  for (const Hitch& hitch : longest_hitches(summary.hitches, most_rows)) {
    table.rows.push_back(
        {{frame_number(capture, hitch.row), start_seconds(capture, hitch.row),
          ms_cell(hitch.interval_ns), ms_cell(hitch.usual_ns), describe_blame(hitch)}});
  }
  if (summary.hitches.empty())
    table.notes.emplace_back("None: no frame is far over its neighbours.");
  if (summary.hitches.size() > most_rows) {
    table.notes.push_back(
        fmt::format("These are the {} longest of {} hitches.", most_rows, summary.hitches.size()));
  }
  for (std::size_t i = 0; i < std::min(most_rows, summary.repeats.size()); ++i) {
    table.notes.push_back(describe_repeat(summary.repeats[i]));
  }
  return table;
}

Table slowest_table(const Summary& summary) {
  const Capture& capture = summary.capture;
  std::vector<TimeColumn> columns = capture.phases();
  columns.insert(columns.begin(), {"interval", &capture.interval_ns()});
  if (!capture.gpu_busy_ns.empty()) columns.push_back({"GPU", &capture.gpu_busy_ns});
  Table table{"Slowest frames, in ms", {"frame"}};
  for (const TimeColumn& column : columns) table.head.emplace_back(column.name);
  for (const std::size_t row : summary.slowest_rows) {
    auto& cells = table.rows.emplace_back(Table::Row{{frame_number(capture, row)}}).cells;
    for (const TimeColumn& column : columns) cells.push_back(ms_cell((*column.values)[row]));
  }
  return table;
}

Table window_table(const Summary& summary, std::size_t most_rows) {
  Table table{
      "Windows", {"from s", "frames", "fps", "mean ms", "max ms", "CPU ms", "GPU ms", "limit"}, 1};
  const auto shown = largest(summary.windows, most_rows,
                             [](const Window& window) { return window.interval.mean(); });
  for (const Window* window : shown) {
    const Load& load = window->verdict.load;
    table.rows.push_back(
        {{start_seconds(summary.capture, window->rows.first), std::to_string(window->rows.size()),
          window->interval.max > 0 ? fmt::format("{:.2f}", window->fps()) : "-",
          ms_cell(window->interval.mean()), ms_cell(window->interval.max),
          ms_cell(load.cpu_work_ns), ms_cell(load.gpu_busy_ns),
          std::string(name_of(window->verdict.limited_by))}});
  }
  if (shown.size() < summary.windows.size()) {
    table.notes.push_back(
        fmt::format("These are the {} slowest of {} windows. --json lists them all.", shown.size(),
                    summary.windows.size()));
  }
  return table;
}

Table budget_table(const std::vector<BudgetResult>& results) {
  Table table{"Budgets", {"ms", "measured", "limit", ""}, 1};
  for (const BudgetResult& result : results) {
    table.rows.push_back(
        {{printable(result.budget.name) + " " + result.budget.statistic,
          fmt::format("{:.3f}", result.measured_ms), fmt::format("{:.3f}", result.budget.limit_ms),
          result.tripped() ? "OVER BUDGET" : "within budget"},
         0,
         result.tripped() ? Tone::bad : Tone::good});
  }
  return table;
}

}  // namespace frameledger::analysis
