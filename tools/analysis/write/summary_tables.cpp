#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

std::string frame_number(const Capture& capture, std::size_t row) {
  return std::to_string(capture.first_frame + row);
}

std::string start_seconds(const Capture& capture, std::size_t row) {
  return fmt::format("{:.2f}", capture.start_seconds(row));
}

}  // namespace

Table::Row statistics_row(std::string_view name, const Statistics& times, int indent) {
  return {{printable(name), ms_cell(times.mean), ms_cell(times.p50), ms_cell(times.p99),
           ms_cell(times.max)},
          indent};
}

std::string ms_cell(std::optional<double> ns) {
  return ns ? fmt::format("{:.3f}", to_ms(*ns)) : "-";
}
std::string ms_cell(std::int64_t ns) {
  return ns == absent ? "-" : ms_cell(static_cast<double>(ns));
}

std::string describe_measured(const BudgetResult& result) {
  if (!result.measured) return "unknown";
  const double measured = *result.measured;
  const double limit = result.budget.limit;
  const int whole_digits =
      measured > 0 ? static_cast<int>(std::floor(std::log10(measured))) + 1 : 1;
  for (int decimals = std::max(0, 4 - whole_digits); decimals < 16; ++decimals) {
    const double shown = to_decimal(fmt::format("{:.{}f}", measured, decimals)).value_or(measured);
    if ((shown <=> limit) == (measured <=> limit)) return fmt::format("{}", shown);
  }
  return fmt::format("{}", measured);
}

Table phase_table(const Summary& summary) {
  Table table{"Phases", {"ms", "mean", "p50", "p99", "max", "share"}};
  const double interval_ns = summary.phases.front().statistics.mean;
  const auto add = [&](std::string_view name, const Statistics& times, bool is_part, int indent) {
    table.rows.push_back(statistics_row(name, times, indent));
    if (!is_part) return;
    table.rows.back().cells.push_back(fmt::format("{:.1f}%", 100 * share(times.mean, interval_ns)));
  };
  std::vector<std::string_view> unused;
  for (const Figure& phase : summary.phases) {
    const bool is_part = !phase.name.ends_with("interval");
    if (is_part && phase.is_never_marked()) {
      unused.push_back(phase.name);
    } else {
      add(phase.name, phase.statistics, is_part, is_part ? 1 : 0);
    }
  }
  if (!unused.empty())
    table.notes.push_back(fmt::format("Never marked or timed: {}.", fmt::join(unused, ", ")));
  if (summary.display && summary.display->interval) {
    add("display_interval", *summary.display->interval, false, 0);
  }
  if (const auto& account = summary.account) {
    add("CPU work", account->work, true, 0);
    for (const auto& [name, ns, indent] :
         {std::tuple("may be sleep or waiting", account->unproven_ns, 1),
          std::tuple("known waits", account->wait_ns, 0),
          std::tuple("waits for threads", account->thread_wait_ns, 0),
          std::tuple("sleep", account->sleep_ns, 0),
          std::tuple("not known", account->unknown_ns, 0)}) {
      if (ns < 0.001 * interval_ns) continue;
      table.rows.push_back(
          {{name, ms_cell(ns), "", "", "", fmt::format("{:.1f}%", 100 * share(ns, interval_ns))},
           indent});
    }
  }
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
    if (const auto& refresh = presentation->refresh) {
      table.rows.push_back(
          {{fmt::format("refresh rate ({})",
                        refresh->is_stated() ? name_of(refresh->source) : "going by the frames"),
            fmt::format("{:g} Hz", refresh->hz)}});
    }
    if (counts_refreshes(summary)) {
      table.rows.push_back(
          {{"missed refreshes", fmt::format("{:.0f}", *presentation->missed_refreshes)}});
    }
  }
  return table;
}

Table slow_stretch_table(const Subject& subject) {
  return {.title = "Slow stretches", .notes = describe_slow_stretches(subject)};
}

Table run_table(const Subject& subject, std::size_t most_rows) {
  if (subject.many() == nullptr) return {};
  const std::vector<RunDigest>& runs = subject.many()->runs();
  Table table{"Runs in " + subject.path(),
              {"run", "frames", "fps", "p99 ms", "CPU ms", "GPU ms", "hitches", "limit"},
              1};
  const bool has_stretches = subject.stretch_count() > 0;
  if (has_stretches) table.head.insert(table.head.end() - 1, "slow stretches");
  for (const RunDigest* run :
       largest(runs, most_rows, [](const RunDigest& each) { return each.interval.mean; })) {
    table.rows.push_back(
        {{run->path, std::to_string(run->frames),
          fmt::format("{:.2f}", share(1e9, run->interval.mean)), ms_cell(run->interval.p99),
          ms_cell(run->work_ns), ms_cell(run->gpu_busy_ns), std::to_string(run->hitches)}});
    std::vector<std::string>& cells = table.rows.back().cells;
    if (has_stretches) cells.push_back(std::to_string(run->slow_stretches));
    cells.emplace_back(name_of(run->limited_by));
  }
  if (table.rows.size() < runs.size()) {
    table.notes.push_back(
        fmt::format("These are the {} slowest of {} runs.", table.rows.size(), runs.size()));
  }
  table.notes.push_back(
      fmt::format("The tables of phases, scopes, passes and frames are of the typical run, {}.",
                  runs[subject.typical()].path));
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
  if (summary.hitches.empty()) {
    table.notes.emplace_back(summary.slow_stretches.empty()
                                 ? "None: no frame is far over its neighbours."
                                 : "There are no single slow frames, but see the slow stretches.");
  }
  if (summary.hitches.size() > most_rows) {
    table.notes.push_back(
        fmt::format("These are the {} longest of {} hitches.", most_rows, summary.hitches.size()));
  }
  return table;
}

Table slowest_table(const Summary& summary) {
  const Capture& capture = summary.capture;
  std::vector<TimeColumn> columns = capture.phases();
  std::erase_if(columns, [](const TimeColumn& phase) { return is_all_zero(*phase.values); });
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
    table.rows.push_back(
        {{start_seconds(summary.capture, window->rows.first), std::to_string(window->rows.size()),
          window->interval.max > 0 ? fmt::format("{:.2f}", window->fps()) : "-",
          ms_cell(window->interval.mean()), ms_cell(window->interval.max), ms_cell(window->work_ns),
          ms_cell(window->gpu_busy_ns), std::string(name_of(window->limited_by))}});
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
    const auto outcome = static_cast<std::size_t>(result.outcome);
    const std::string name = printable(result.budget.name) + " " + result.budget.statistic +
                             (result.is_count ? " (a count)" : "");
    table.rows.push_back({{name, describe_measured(result), fmt::format("{}", result.budget.limit),
                           std::array{"within budget", "CANNOT TELL", "OVER BUDGET"}[outcome]},
                          0,
                          result.outcome == Gate::passed ? Tone::good : Tone::bad});
    if (result.doubt.empty()) continue;
    table.notes.push_back(fmt::format("Cannot tell for {}: {}.", name, result.doubt));
  }
  return table;
}

}  // namespace frameledger::analysis
