#include "analysis/summary.hpp"

#include <algorithm>
#include <cmath>
#include <frameledger/windows.hpp>

#include "analysis/warnings.hpp"

namespace frameledger::analysis {
namespace {

/// A present interval of 0 says that there is none.
constexpr std::int64_t least_present_interval_ns = 1;

void add_figure(std::vector<Figure>& figures, std::string_view name, const Column* values,
                std::int64_t least = 0) {
  if (values == nullptr) return;
  if (const auto statistics = describe(*values, least)) figures.push_back({name, *statistics});
}

void add_figures(Summary& summary) {
  const Capture& capture = summary.capture;
  add_figure(summary.phases, "interval", &capture.interval_ns());
  for (const TimeColumn& phase : capture.phases())
    add_figure(summary.phases, phase.name, phase.values);
  add_figure(summary.phases, "present_interval", capture.times("present_interval"),
             least_present_interval_ns);
  summary.cpu_work = describe(capture.cpu_work_ns);
  for (const TimeColumn& detail : capture.details()) {
    add_figure(summary.details, detail.name, detail.values);
  }
  for (const TimeColumn& counter : capture.frame_counters()) {
    add_figure(summary.counters, counter.name, counter.values);
  }
}

LatePresents late_presents(const Column& gaps, double refresh_hz) {
  LatePresents late{refresh_hz};
  gaps.for_each([&](std::int64_t gap_ns) {
    const double billionths = static_cast<double>(gap_ns) * refresh_hz;  // Of a refresh: exact.
    if (billionths <= 1.2e9) return;
    ++late.over_1_2_refreshes;
    late.over_1_5_refreshes += billionths > 1.5e9 ? 1 : 0;
    late.extra_refreshes += std::round(billionths / 1e9) - 1;
  });
  return late;
}

std::optional<Presentation> presentation_of(const Summary& summary,
                                            std::optional<double> refresh_hz) {
  const Capture& capture = summary.capture;
  const Column* gaps = capture.times("present_interval");
  if (gaps == nullptr) return std::nullopt;
  Presentation presentation{late_presents(*gaps, 60)};
  if (refresh_hz) presentation.at_declared_rate = late_presents(*gaps, *refresh_hz);
  const Column* calls = capture.column("present_calls");
  const double presents = calls != nullptr ? totals(*calls).sum : static_cast<double>(gaps->size());
  if (presents > 0 && summary.seconds > 0) presentation.measured_hz = presents / summary.seconds;
  return presentation;
}

std::optional<Display> display_of(const Summary& summary) {
  if (!summary.capture.display) return std::nullopt;
  const DisplayLog& log = *summary.capture.display;
  const double shown = totals(log.shown).sum;
  return Display{.shown = static_cast<std::size_t>(shown),
                 .not_shown = log.shown.size() - static_cast<std::size_t>(shown),
                 .generated = log.shown.size() - summary.capture.frames(),
                 .shown_fps = share(shown, summary.seconds),
                 .interval = describe(log.interval_ns)};
}

Pacing pacing_of(const Capture& capture) {
  const Totals all = totals(capture.interval_ns());
  const auto low_fps = [&](std::size_t one_in) -> std::optional<double> {
    if (all.samples < one_in || all.max == 0) return std::nullopt;
    return 1e9 / mean_of_largest(capture.interval_ns(), all, (all.samples + one_in - 1) / one_in);
  };
  Pacing pacing{.low_1_percent_fps = low_fps(100), .low_01_percent_fps = low_fps(1000)};
  if (capture.sampled) return pacing;  // Its rows are not successive frames.
  pacing.interval_difference = mean_successive_difference(capture.interval_ns());
  if (const Column* gaps = capture.times("present_interval")) {
    pacing.present_difference = mean_successive_difference(*gaps, least_present_interval_ns);
  }
  if (capture.display) {
    pacing.display_difference = mean_successive_difference(capture.display->interval_ns);
  }
  return pacing;
}

std::optional<GpuSummary> gpu_of(const Capture& capture) {
  GpuSummary gpu{describe(capture.gpu_frame_ns), describe(capture.gpu_busy_ns)};
  if (!gpu.frame) gpu.frame = gpu.busy;
  gpu.passes.reserve(capture.passes.size());
  for (const Pass& pass : capture.passes) {
    if (const auto duration = describe(pass.duration_ns)) {
      (pass.depth == 0 ? gpu.queues : gpu.passes)
          .push_back({&pass, *duration, describe(pass.self_ns)});
    }
  }
  if (!gpu.frame && gpu.passes.empty()) return std::nullopt;
  return gpu;
}

std::vector<Rows> window_rows(const Capture& capture) {
  std::vector<Rows> windows;
  const auto closed = [&windows](const frameledger::Window& window) {
    windows.push_back({static_cast<std::size_t>(window.first_frame),
                       static_cast<std::size_t>(window.first_frame + window.frames)});
  };
  WindowAggregator aggregator;
  Row row{};
  for (std::size_t i = 0; i < capture.frames(); ++i) {
    const bool stands_for_step = capture.sampled && i + 1 < capture.frames();
    row.interval_ns = static_cast<std::uint64_t>(
        stands_for_step ? capture.start_ns[i + 1] - capture.start_ns[i] : capture.interval_ns()[i]);
    aggregator.add(row, closed);
  }
  aggregator.flush(closed);
  return windows;
}

/// The verdict is that of the windows whose limit holds for longest. A mean over windows with
/// different limits would describe frames that never were.
void add_verdicts(Summary& summary, std::optional<double> refresh_hz) {
  const Capture& capture = summary.capture;
  const DisplaySettings display{capture.note("present_mode"), refresh_hz};
  const LoadMeter meter(capture, summary.hitches);
  const std::vector<TimeColumn> phases = capture.phases();
  std::array<std::vector<Rows>, limit_count> rows_by_limit;
  std::array<double, limit_count> time_by_limit{};
  std::vector<Stretch>& stretches = summary.limit_changes;
  const std::vector<Rows> windows = window_rows(capture);
  summary.windows.reserve(windows.size());
  for (const Rows rows : windows) {
    Window& window =
        summary.windows.emplace_back(Window{rows, totals(capture.interval_ns(), rows)});
    window.phases.reserve(phases.size());
    for (const TimeColumn& phase : phases) window.phases.push_back(totals(*phase.values, rows));
    window.verdict = judge(meter.measure({&rows, 1}), display);

    // A scrap of a window at the end is too short to show a change.
    const bool is_scrap = !stretches.empty() && rows.last == capture.frames() &&
                          (window.interval.sum < 1e9 || rows.size() < 10);
    const Limit limit = is_scrap ? stretches.back().limited_by : window.verdict.limited_by;
    if (stretches.empty() || stretches.back().limited_by != limit)
      stretches.push_back({rows, limit});
    stretches.back().rows.last = rows.last;
    rows_by_limit[static_cast<std::size_t>(limit)].push_back(rows);
    time_by_limit[static_cast<std::size_t>(limit)] += 1 + window.interval.sum;
  }
  if (stretches.size() == 1) stretches.clear();
  const auto longest = std::max_element(time_by_limit.begin(), time_by_limit.end());
  summary.verdict =
      judge(meter.measure(rows_by_limit[static_cast<std::size_t>(longest - time_by_limit.begin())]),
            display);
}

}  // namespace

Summary summarize(const Capture& capture, std::optional<double> refresh_hz) {
  if (!refresh_hz) refresh_hz = capture.declared_refresh_hz();
  Summary summary{capture, capture.elapsed_ns() / 1e9};
  add_figures(summary);
  if (const double mean_ns = summary.phases.front().statistics.mean; mean_ns > 0) {
    summary.fps = 1e9 / mean_ns;
  }
  summary.presentation = presentation_of(summary, refresh_hz);
  summary.display = display_of(summary);
  summary.pacing = pacing_of(capture);
  summary.slowest_rows = rows_of_largest(capture.interval_ns(), 10);
  summary.gpu = gpu_of(capture);
  summary.hitches = find_hitches(capture);
  summary.repeats = find_repeats(capture, summary.hitches);
  add_verdicts(summary, refresh_hz);
  summary.warnings = warnings_of(capture);
  return summary;
}

}  // namespace frameledger::analysis
