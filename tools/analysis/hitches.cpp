#include "analysis/hitches.hpp"

#include <algorithm>
#include <functional>

#include "analysis/blame.hpp"
#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t neighbours = 32;

Rows around(std::size_t row, std::size_t frames) {
  const std::size_t last = std::min(frames, std::max(row, neighbours / 2) + neighbours / 2 + 1);
  return {last - std::min(last, neighbours + 1), last};
}

/// The test against three quarters of the neighbours keeps out steps in load and uneven pacing.
bool is_hitch(const Column& intervals, std::size_t row, std::int64_t least_excess_ns) {
  const std::int64_t interval = intervals[row];
  const Rows near = around(row, intervals.size());
  const std::size_t others = near.size() - 1;
  std::size_t nearly_as_long = 0;
  std::size_t far_shorter = 0;
  for (std::size_t other = near.first; other < near.last; ++other) {
    const std::int64_t length = intervals[other];
    nearly_as_long += 3 * length > 2 * interval ? 1 : 0;
    if (nearly_as_long > 1 + others / 4) return false;  // It counts itself.
    far_shorter += 7 * length <= 4 * interval && interval - length >= least_excess_ns ? 1 : 0;
  }
  return others >= 2 && 2 * far_shorter >= others;
}

std::vector<Hitch> far_over_neighbours(const Column& intervals, std::int64_t least_excess_ns) {
  std::vector<Hitch> hitches;
  for (std::size_t first = 0; first < intervals.size(); first += 4 * neighbours) {
    // Most frames are not far over even the shortest one near them.
    const std::size_t last = std::min(intervals.size(), first + 4 * neighbours);
    const Rows reach{around(first, intervals.size()).first,
                     around(last - 1, intervals.size()).last};
    const std::int64_t shortest = totals(intervals, reach).min;
    const std::int64_t least = std::max(shortest + least_excess_ns, shortest * 7 / 4);
    for (std::size_t row = first; row < last; ++row) {
      if (intervals[row] >= least && is_hitch(intervals, row, least_excess_ns))
        hitches.push_back({row, intervals[row]});
    }
  }
  return hitches;
}

/// The median, unless that is as slow as a hidden window and enough frames are far quicker.
std::int64_t usual_interval_ns(const Column& intervals, std::int64_t median_ns) {
  if (median_ns < 200'000'000) return median_ns;
  Column quick = intervals;
  std::erase_if(quick, [median_ns](std::int64_t ns) { return 4 * ns > median_ns; });
  return quick.size() >= 30 ? median(std::move(quick)) : median_ns;
}

}  // namespace

std::string_view name_of(Cause::Kind kind) {
  return std::array{"scope", "function", "call", "gpu_pass", "gpu", "scheduler", "unknown"}
      [static_cast<std::size_t>(kind)];
}

std::string_view name_of(Cause::State state) {
  return std::array{"running", "blocked", "runnable"}[static_cast<std::size_t>(state)];
}

std::vector<bool> mark_rows(const std::vector<Hitch>& hitches, std::size_t frames) {
  std::vector<bool> is_hitch(frames);
  for (const Hitch& hitch : hitches) is_hitch[hitch.row] = true;
  return is_hitch;
}

std::vector<Hitch> detect_hitches(const Column& intervals, std::int64_t least_excess_ns) {
  std::vector<Hitch> hitches = far_over_neighbours(intervals, least_excess_ns);
  const std::vector<bool> is_hitch = mark_rows(hitches, intervals.size());
  for (Hitch& hitch : hitches) {
    hitch.usual_ns = UsualFrames(hitch.row, is_hitch).mean(intervals).value_or(0);
  }
  // At the edge of a slow stretch, the nearest frames are longer than most of the 32.
  std::erase_if(hitches, [least_excess_ns](const Hitch& hitch) {
    return hitch.excess_ns() <
           std::max(0.75 * hitch.usual_ns, static_cast<double>(least_excess_ns));
  });
  return hitches;
}

std::vector<Hitch> find_hitches(const Capture& capture) {
  std::vector<Hitch> hitches = detect_hitches(capture.interval_ns());
  blame(capture, mark_rows(hitches, capture.frames()), hitches);
  return hitches;
}

std::vector<SlowStretch> find_slow_stretches(const Capture& capture, std::int64_t median_ns,
                                             const std::vector<Hitch>& hitches) {
  constexpr std::size_t least_frames = 5;
  const Column& intervals = capture.interval_ns();
  median_ns = usual_interval_ns(intervals, median_ns);
  const std::int64_t slow_ns = std::max(2 * median_ns, median_ns + 2'000'000);
  const auto is_slow = [&](std::size_t row) { return intervals[row] >= slow_ns; };
  RowSet runs;
  for (const Rows rows : rows_where({0, capture.frames()}, is_slow)) {
    if (rows.size() < least_frames) continue;
    const bool continues = !runs.empty() && rows.first < runs.back().last + least_frames;
    extend(runs, {continues ? runs.back().last : rows.first, rows.last});
  }
  if (runs.empty() || capture.sampled) return {};

  const std::vector<bool> is_hitch = mark_rows(hitches, capture.frames());
  const RowSet others = rows_where({0, capture.frames()}, std::not_fn(is_slow));
  const std::vector<TimeColumn> phases = capture.phases();
  std::vector<double> usual_ns;
  usual_ns.reserve(phases.size());
  for (const TimeColumn& phase : phases)
    usual_ns.push_back(mean_of(phase.values, others).value_or(0));
  std::vector<SlowStretch> stretches;
  for (const Rows rows : runs) {
    const Totals all = totals(intervals, rows);
    const auto is_ordinary = [&is_hitch](std::size_t row) { return !is_hitch[row]; };
    if (all.sum < 1e9 && rows_where(rows, is_ordinary).empty()) continue;
    SlowStretch& stretch = stretches.emplace_back(SlowStretch{rows, all.sum});
    const auto mean = [&rows](const Column& values) { return mean_of(&values, {&rows, 1}); };
    double most_ns = least_share_of_excess * (all.mean() - static_cast<double>(median_ns));
    for (std::size_t i = 0; i < phases.size(); ++i) {
      const double growth = mean(*phases[i].values).value_or(0) - usual_ns[i];
      if (growth <= most_ns) continue;
      most_ns = growth;
      stretch.phase = phases[i].name;
    }
    const std::optional<double> work_ns = mean(capture.account.work_ns);
    stretch.is_idle =
        work_ns && *work_ns + mean(capture.typical_gpu_busy_ns()).value_or(0) < 0.2 * all.mean();
  }
  return stretches;
}

std::vector<Hitch> longest_hitches(const std::vector<Hitch>& hitches, std::size_t count) {
  std::vector<Hitch> longest(std::min(count, hitches.size()));
  std::partial_sort_copy(hitches.begin(), hitches.end(), longest.begin(), longest.end(),
                         [](const Hitch& a, const Hitch& b) {
                           return std::pair(b.interval_ns, a.row) < std::pair(a.interval_ns, b.row);
                         });
  return longest;
}

}  // namespace frameledger::analysis
