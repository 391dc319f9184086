#include "analysis/summary.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <set>

#include "analysis/coverage.hpp"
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
  for (const TimeColumn& phase : capture.phases())
    add_figure(summary.phases, phase.name, phase.values);
  add_figure(summary.phases, "present_interval", capture.times("present_interval"),
             least_present_interval_ns);
  if (const Account& account = capture.account; !account.work_ns.empty()) {
    summary.account = {describe(account.work_ns).value(), totals(account.unproven_ns).mean(),
                       totals(account.wait_ns).mean(),    totals(account.thread_wait_ns).mean(),
                       totals(account.sleep_ns).mean(),   totals(account.unknown_ns).mean()};
  }
  for (const TimeColumn& detail : capture.details()) {
    add_figure(summary.details, detail.name, detail.values);
  }
  for (const TimeColumn& counter : capture.frame_counters()) {
    add_figure(summary.counters, counter.name, counter.values);
  }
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
  Column slowest = capture.interval_ns();
  const auto low_fps = [&](std::size_t one_in) -> std::optional<double> {
    if (capture.frames() < one_in) return std::nullopt;
    const std::size_t count = (capture.frames() + one_in - 1) / one_in;
    const double mean_ns = mean_of_largest(slowest, count);
    slowest.erase(slowest.begin(), slowest.end() - static_cast<std::ptrdiff_t>(count));
    return mean_ns > 0 ? std::optional(1e9 / mean_ns) : std::nullopt;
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

/// What 1% of all frames are known to reach. An even sample may hold fewer of those by chance.
std::int64_t least_p99(const Zone& zone, std::size_t frames) {
  const std::size_t above = frames - rank_of(99, frames);
  if (zone.extra_frame_ns.empty() || zone.frame_ns.size() + zone.extra_frame_ns.size() <= above)
    return 0;
  Column seen = zone.frame_ns;
  seen.insert(seen.end(), zone.extra_frame_ns.begin(), zone.extra_frame_ns.end());
  return value_of_rank(seen, seen.size() - above);
}

std::optional<ZoneSummary> summary_of(const Zone& zone, std::size_t frames) {
  std::optional<Statistics> per_frame = describe(zone.frame_ns);
  if (!per_frame) return std::nullopt;
  per_frame->p99 = std::max(per_frame->p99, least_p99(zone, frames));
  // A scope that outlasts every stretch of frames with detail has no whole run.
  const std::optional<Statistics> duration =
      zone.duration_ns == zone.frame_ns || zone.duration_ns.empty() ? per_frame
                                                                    : describe(zone.duration_ns);
  ZoneSummary summary{&zone, *duration, *per_frame};
  summary.mean_in_all_frames_ns = per_frame->mean;
  summary.duration.max = std::max(duration->max, zone.longest_run_ns);
  summary.per_frame.max = zone.longest_frame_ns;
  // Self time is known only in the runs whose children were all timed, which may be longer ones.
  if (const std::optional<Statistics> own = describe(zone.own_ns); own && zone.depth > 0) {
    summary.self = {own->samples, zone.own_share * duration->mean,
                    std::min(own->p50, duration->p50), std::min(own->p99, duration->p99), own->max};
  }
  return summary;
}

void count_frames_without_a_pass(const Capture& capture, GpuSummary& gpu) {
  const std::set<std::int64_t> whole_queues = queues_with_no_turns(capture);
  for (ZoneSummary& pass : gpu.passes) {
    if (whole_queues.contains(pass.zone->track)) {
      pass.mean_in_all_frames_ns *= capture.passes.presence_of(*pass.zone);
    } else {
      gpu.timed_every_pass = false;
    }
  }
}

std::optional<GpuSummary> gpu_of(const Capture& capture) {
  GpuSummary gpu{describe(capture.gpu_frame_ns), describe(capture.typical_gpu_busy_ns())};
  if (gpu.busy && !capture.gpu_busy_held_ns.empty())
    gpu.busy->samples = totals(capture.gpu_busy_ns).samples;
  if (!gpu.frame) gpu.frame = gpu.busy;
  gpu.passes.reserve(capture.passes.zones.size());
  for (const Zone* zone : capture.passes.in_tree_order()) {
    if (const auto summary = summary_of(*zone, capture.frames())) {
      (zone->depth == 0 ? gpu.queues : gpu.passes).push_back(*summary);
    }
  }
  if (!gpu.frame && gpu.passes.empty()) return std::nullopt;
  count_frames_without_a_pass(capture, gpu);
  return gpu;
}

std::vector<ZoneSummary> scopes_of(const Capture& capture) {
  std::vector<ZoneSummary> scopes;
  double fair_frames = 0;
  for (const Zone* zone : capture.scopes.in_tree_order()) {
    std::optional<ZoneSummary> summary = summary_of(*zone, capture.frames());
    if (!summary) continue;
    const double frames = zone->is_fair ? static_cast<double>(zone->row.size()) : 0;
    if (zone->depth == 0) fair_frames = frames;
    summary->mean_in_all_frames_ns *= share(frames, fair_frames);
    scopes.push_back(*summary);
  }
  return scopes;
}

void add_slow_stretches(Summary& summary, std::int64_t median_ns) {
  const Capture& capture = summary.capture;
  summary.slow_stretches = find_slow_stretches(capture, median_ns, summary.hitches);
  if (summary.slow_stretches.empty()) return;
  Column others = capture.interval_ns();
  for (const SlowStretch& stretch : summary.slow_stretches) {
    std::fill_n(&others[stretch.rows.first], stretch.rows.size(), absent);
  }
  summary.other_intervals = describe(others);
}

/// The frames that have causes of their own: idle stretches, and rare hitches with the short frames
/// that catch up after them. Where more than one frame in ten is a hitch, they are how the
/// program runs.
std::vector<bool> unusual_frames(const Summary& summary, const RowSet& windows) {
  const Column& intervals = summary.capture.interval_ns();
  std::vector<bool> is_unusual(intervals.size());
  auto hitch = summary.hitches.begin();
  for (const Rows rows : windows) {
    const auto end = std::find_if(hitch, summary.hitches.end(),
                                  [rows](const Hitch& each) { return each.row >= rows.last; });
    const bool are_rare = 10 * static_cast<std::size_t>(end - hitch) <= rows.size();
    for (; hitch != end; ++hitch) {
      const std::size_t last = are_rare ? std::min(intervals.size(), hitch->row + 4) : hitch->row;
      for (std::size_t row = hitch->row; row < last; ++row) {
        if (row > hitch->row && static_cast<double>(intervals[row]) > 0.8 * hitch->usual_ns) break;
        is_unusual[row] = true;
      }
    }
  }
  for (const SlowStretch& stretch : summary.slow_stretches) {
    for (std::size_t row = stretch.rows.first; stretch.is_idle && row < stretch.rows.last; ++row) {
      is_unusual[row] = true;
    }
  }
  return is_unusual;
}

Window window_of(const Capture& capture, Rows rows) {
  Window window{rows, totals(capture.interval_ns(), rows)};
  for (const TimeColumn& phase : capture.phases()) {
    window.phases.push_back(totals(*phase.values, rows));
  }
  window.work_ns = mean_of(&capture.account.work_ns, {&rows, 1});
  window.gpu_busy_ns = mean_of(&capture.typical_gpu_busy_ns(), {&rows, 1});
  return window;
}

/// The verdict is that of the windows whose limit holds for longest. A mean over windows with
/// different limits would describe frames that never were.
void add_verdicts(Summary& summary, const LoadMeter& meter, const std::optional<Refresh>& refresh) {
  const Capture& capture = summary.capture;
  const auto verdict_on = [&](std::span<const Rows> rows) {
    return judge(meter.measure(rows), capture, refresh);
  };
  const RowSet windows = capture.windows();
  const std::vector<bool> is_unusual = unusual_frames(summary, windows);
  struct Share {
    double ns = 0;
    RowSet rows;
    Verdict longest_window;
  };
  std::array<Share, limit_count> by_limit;
  std::vector<Stretch>& stretches = summary.limit_changes;
  summary.windows.reserve(windows.size());
  for (const Rows rows : windows) {
    const RowSet usual = rows_where(rows, [&](std::size_t row) { return !is_unusual[row]; });
    Verdict verdict = verdict_on(usual.empty() ? RowSet{rows} : usual);
    Window& window = summary.windows.emplace_back(window_of(capture, rows));
    window.limited_by = verdict.limited_by;
    window.reason = verdict.reason;

    // A scrap of a window is too short to show a change.
    const double ns = usual.empty() ? 0 : verdict.load.interval_ns * double(verdict.load.frames);
    const bool is_scrap = !stretches.empty() && window.interval.sum < 5e9
                              ? ns < 1e9 || rows.size() < 10
                              : !stretches.empty() && ns < 1e9;
    const Limit limit = is_scrap ? stretches.back().limited_by : verdict.limited_by;
    if (stretches.empty() || stretches.back().limited_by != limit) {
      stretches.push_back({rows, limit});
    }
    stretches.back().rows.last = rows.last;
    Share& share = by_limit[static_cast<std::size_t>(limit)];
    share.ns += 1 + ns;
    for (const Rows part : usual) extend(share.rows, part);
    if (!is_scrap && verdict.load.frames >= share.longest_window.load.frames) {
      share.longest_window = std::move(verdict);
    }
  }
  if (stretches.size() == 1) stretches.clear();

  // Figures over all frames agree with the tables, so those are given wherever they bear it out.
  // They do not where hitches take much of the time, which the limit does not explain.
  const Share& most = *std::max_element(by_limit.begin(), by_limit.end(),
                                        [](const Share& a, const Share& b) { return a.ns < b.ns; });
  const Limit limit = most.longest_window.limited_by;
  const auto is_idle = [](const SlowStretch& stretch) { return stretch.is_idle; };
  if (stretches.empty() &&
      std::none_of(summary.slow_stretches.begin(), summary.slow_stretches.end(), is_idle)) {
    summary.verdict = verdict_on(RowSet{{0, capture.frames()}});
    const bool is_mostly_usual = most.ns >= 0.9 * capture.elapsed_ns() || most.rows.empty();
    if (summary.verdict.limited_by == limit && is_mostly_usual) return;
  }
  summary.verdict_leaves_out_frames = true;
  if (!most.rows.empty()) summary.verdict = verdict_on(most.rows);
  if (most.rows.empty() || summary.verdict.limited_by != limit) {
    summary.verdict = most.longest_window;
  }
}

}  // namespace

Summary summarize(const Capture& capture, std::optional<double> refresh_hz) {
  Summary summary{capture, capture.elapsed_ns() / 1e9};
  add_figure(summary.phases, "interval", &capture.interval_ns());
  const Statistics intervals = summary.phases.front().statistics;
  if (intervals.mean > 0) summary.fps = 1e9 / intervals.mean;
  // Each task fills in members of its own, and reads only those that were there when it began.
  std::future<void> figures = std::async([&] {
    add_figures(summary);
    summary.gpu = gpu_of(capture);
    summary.scopes = scopes_of(capture);
  });
  std::future<std::vector<Hitch>> hitches = std::async(find_hitches, std::cref(capture));
  const LoadMeter meter(capture);
  const std::optional<Refresh> refresh = find_refresh(meter, refresh_hz);
  summary.presentation = presentation_of(capture, refresh);
  summary.display = display_of(summary);
  summary.pacing = pacing_of(capture);
  summary.slowest_rows = rows_of_largest(capture.interval_ns(), 10);
  summary.profile = even_profile(capture.stacks);
  summary.warnings = warnings_of(capture);
  summary.hitches = hitches.get();
  std::future<void> causes = std::async([&] {
    summary.causes = group_by_cause(capture, summary.hitches);
    summary.spikes = find_spikes(capture, summary.hitches, intervals.p50);
  });
  add_slow_stretches(summary, intervals.p50);
  add_verdicts(summary, meter, refresh);
  // The frames that lack a GPU time may be the ones that have none to spare.
  if (gap_in_gpu_time(capture)) summary.verdict.gpu_headroom_ns.reset();
  causes.get();
  figures.get();
  return summary;
}

std::vector<PlacedStretch> longest_stretches(const std::vector<PlacedStretch>& all,
                                             std::size_t most) {
  std::vector<PlacedStretch> longest;
  for (const PlacedStretch* stretch :
       largest(all, most, [](const PlacedStretch& each) { return each.ns; })) {
    longest.push_back(*stretch);
  }
  return longest;
}

std::vector<PlacedStretch> longest_stretches(const Summary& summary, std::size_t most) {
  const Capture& capture = summary.capture;
  const auto usual_ns = static_cast<double>(summary.phases.front().statistics.p50);
  std::vector<PlacedStretch> all;
  all.reserve(summary.slow_stretches.size());
  for (const SlowStretch& stretch : summary.slow_stretches) {
    all.push_back({stretch, capture.first_frame + stretch.rows.first,
                   capture.start_seconds(stretch.rows.first),
                   stretch.ns - static_cast<double>(stretch.rows.size()) * usual_ns});
  }
  return longest_stretches(all, most);
}

StacksAdvice stacks_advice_of(const Summary& summary) {
  const Capture& capture = summary.capture;
  const auto is_in_code = [](const Hitch& hitch) {
    return !hitch.cause && !is_blocking(hitch.phase);
  };
  const bool is_from_layer =
      !capture.note("process").empty() && capture.format == Format::frameledger;
  if (!is_from_layer || std::none_of(summary.hitches.begin(), summary.hitches.end(), is_in_code)) {
    return StacksAdvice::none;
  }
  if (capture.note("stacks").empty()) return StacksAdvice::stacks;
  const bool has_doubts =
      std::any_of(summary.hitches.begin(), summary.hitches.end(), [&](const Hitch& hitch) {
        return is_in_code(hitch) && hitch.excess_ns() < 2 * hitch.usual_ns &&
               !capture.stacks.samples_of({hitch.row, hitch.row + 1}).empty();
      });
  return has_doubts && note_field(capture.note("stacks"), "even_hz") == "0"
             ? StacksAdvice::stacks_rate
             : StacksAdvice::none;
}

}  // namespace frameledger::analysis
