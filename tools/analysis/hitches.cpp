#include "analysis/hitches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t neighbours = 32;
constexpr std::int64_t least_excess_ns = 2'000'000;
/// A cause is named if it accounts for this much of the excess.
constexpr double least_share_of_excess = 0.4;
/// The CPU may wait for a frame's GPU work this many frames later.
constexpr std::size_t most_frames_in_flight = 4;

Rows around(std::size_t row, std::size_t frames) {
  const std::size_t last = std::min(frames, std::max(row, neighbours / 2) + neighbours / 2 + 1);
  return {last - std::min(last, neighbours + 1), last};
}

/// The test against three quarters of the neighbours keeps out steps in load and uneven pacing.
bool is_hitch(const Column& intervals, std::size_t row) {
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

std::vector<Hitch> detect(const Column& intervals) {
  std::vector<Hitch> hitches;
  for (std::size_t first = 0; first < intervals.size(); first += 4 * neighbours) {
    // Most frames are not far over even the shortest one near them.
    const std::size_t last = std::min(intervals.size(), first + 4 * neighbours);
    const Rows reach{around(first, intervals.size()).first,
                     around(last - 1, intervals.size()).last};
    const std::int64_t shortest = totals(intervals, reach).min;
    const std::int64_t least = std::max(shortest + least_excess_ns, shortest * 7 / 4);
    for (std::size_t row = first; row < last; ++row) {
      if (intervals[row] >= least && is_hitch(intervals, row))
        hitches.push_back({row, intervals[row]});
    }
  }
  return hitches;
}

/// The nearest frames to a hitch that are no hitches themselves.
class UsualFrames {
 public:
  UsualFrames(std::size_t row, const std::vector<bool>& is_hitch) : row_(row) {
    for (std::size_t step = 1; step <= neighbours && count_ + 2 <= rows_.size(); ++step) {
      if (step <= row && !is_hitch[row - step]) rows_[count_++] = row - step;
      if (row + step < is_hitch.size() && !is_hitch[row + step]) rows_[count_++] = row + step;
    }
  }

  /// How far the hitch's value lies over theirs. 0 where either is unknown.
  double growth(const Column& values) const {
    if (values[row_] == absent) return 0;
    double sum = 0;
    double known = 0;
    for (const std::size_t row : std::span(rows_.data(), count_)) {
      if (values[row] == absent) continue;
      sum += static_cast<double>(values[row]);
      known += 1;
    }
    return known > 0 ? static_cast<double>(values[row_]) - sum / known : 0;
  }

 private:
  std::size_t row_;
  std::array<std::size_t, 8> rows_{};
  std::size_t count_ = 0;
};

double excess_ns(const Hitch& hitch) {
  return static_cast<double>(hitch.interval_ns) - hitch.usual_ns;
}

void blame_cpu(Hitch& hitch, const UsualFrames& usual, const std::vector<TimeColumn>& phases,
               const std::vector<TimeColumn>& details) {
  const double least_ns = least_share_of_excess * excess_ns(hitch);
  // Without all the phases, the one that grew most may be among the missing.
  double most_ns = phases.size() == phase_names.size() ? 0 : least_ns;
  for (const TimeColumn& phase : phases) {
    if (const double growth = usual.growth(*phase.values); growth > most_ns) {
      hitch.phase = phase.name;
      hitch.phase_growth_ns = most_ns = growth;
    }
  }

  double best_score = 0;
  for (const TimeColumn& detail : details) {
    // A thread that waits for the frame is held up by the hitch, and is not its cause.
    if (detail.name == "other_wait") continue;
    const double growth = usual.growth(*detail.values);
    // A call says more than the scope around it, which grows as much.
    const bool is_scope = detail.name.starts_with("scope_");
    const double score = std::min(growth, excess_ns(hitch)) * (is_scope ? 0.8 : 1);
    if (growth < least_ns || score <= best_score) continue;
    best_score = score;
    hitch.cause = is_scope ? Cause{Cause::Kind::scope, detail.name.substr(6), growth}
                           : Cause{Cause::Kind::call, detail.name, growth};
  }
}

/// Whether the time went where a wait for the GPU would show.
bool may_be_gpu(const Hitch& hitch) {
  if (hitch.cause) {
    const std::string_view name = hitch.cause->name;
    return hitch.cause->kind == Cause::Kind::call &&
           (name == "outside_wait" || name.starts_with("cpu_") || name == "other_present");
  }
  return hitch.phase != "prepare" && hitch.phase != "end";
}

/// Tries each sample that is far over its series' median on the hitches that could have waited for
/// it.
void blame_gpu(const Capture& capture, std::vector<Hitch>& hitches) {
  std::vector<Hitch*> open;
  for (Hitch& hitch : hitches) {
    if (may_be_gpu(hitch)) open.push_back(&hitch);
  }
  if (open.empty()) return;
  std::vector<int> blamed_depth(open.size(), -1);

  const auto try_series = [&](const Column& durations, const Pass* pass) {
    const Totals all = totals(durations);
    if (all.samples == 0) return;
    const std::int64_t usual = percentile(durations, all, 50);
    const int depth = pass != nullptr ? pass->depth : 0;
    for (std::size_t sample = 0; sample < durations.size(); ++sample) {
      const auto growth = static_cast<double>(durations[sample] - usual);
      if (growth < least_share_of_excess * least_excess_ns) continue;
      const std::size_t row =
          pass != nullptr ? static_cast<std::size_t>(pass->row[sample]) : sample;
      auto next = std::partition_point(open.begin(), open.end(),
                                       [row](const Hitch* hitch) { return hitch->row < row; });
      for (; next != open.end() && (*next)->row <= row + most_frames_in_flight; ++next) {
        Hitch& hitch = **next;
        int& blamed = blamed_depth[static_cast<std::size_t>(next - open.begin())];
        if (growth < least_share_of_excess * excess_ns(hitch)) continue;
        // A pass says more than what encloses it, which grows as much. And growth past the excess
        // explains nothing more, so an earlier frame that explains it all keeps the blame.
        const double to_beat = blamed < 0 ? 0 : hitch.cause->growth_ns;
        if (growth <= to_beat * (depth > blamed ? 0.5 : depth < blamed ? 2 : 1)) continue;
        if (depth == blamed && to_beat >= 0.8 * excess_ns(hitch)) continue;
        blamed = depth;
        hitch.cause = pass != nullptr ? Cause{Cause::Kind::gpu_pass, pass->name, growth}
                                      : Cause{Cause::Kind::gpu, "frame", growth};
      }
    }
  };
  try_series(capture.gpu_busy_ns, nullptr);
  for (const Pass& pass : capture.passes) {
    if (pass.depth > 0) try_series(pass.duration_ns, &pass);
  }
}

/// The step at which most of these sorted places have a successor, and how many are in that chain.
std::optional<std::pair<double, std::size_t>> even_step(const std::vector<double>& places) {
  std::vector<double> gaps(places.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = places[i + 1] - places[i];
  // Stray hitches split gaps, so the period may lie above their median.
  for (const std::size_t rank : {gaps.size() / 2, gaps.size() * 3 / 4}) {
    std::nth_element(gaps.begin(), gaps.begin() + static_cast<std::ptrdiff_t>(rank), gaps.end());
    const double step = gaps[rank];
    Moments matched;
    auto next = places.begin();
    for (const double place : places) {
      while (next != places.end() && *next < place + 0.96 * step) ++next;
      if (next != places.end() && *next <= place + 1.04 * step) matched.add(*next - place);
    }
    if (matched.count() >= 3 && matched.count() >= 0.6 * static_cast<double>(gaps.size())) {
      return std::pair(matched.mean(), static_cast<std::size_t>(matched.count()) + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Cause::Kind kind) {
  constexpr std::array<std::string_view, 4> names = {"scope", "call", "gpu_pass", "gpu"};
  return names[static_cast<std::size_t>(kind)];
}

std::vector<Hitch> find_hitches(const Capture& capture) {
  std::vector<Hitch> hitches = detect(capture.interval_ns());
  std::vector<bool> is_hitch(capture.frames());
  for (const Hitch& hitch : hitches) is_hitch[hitch.row] = true;
  const std::vector<TimeColumn> phases = capture.phases();
  const std::vector<TimeColumn> details = capture.details();
  for (Hitch& hitch : hitches) {
    const UsualFrames usual(hitch.row, is_hitch);
    hitch.usual_ns = static_cast<double>(hitch.interval_ns) - usual.growth(capture.interval_ns());
    blame_cpu(hitch, usual, phases, details);
  }
  blame_gpu(capture, hitches);
  return hitches;
}

std::vector<Hitch> longest_hitches(const std::vector<Hitch>& hitches, std::size_t count) {
  std::vector<Hitch> longest(std::min(count, hitches.size()));
  std::partial_sort_copy(hitches.begin(), hitches.end(), longest.begin(), longest.end(),
                         [](const Hitch& a, const Hitch& b) {
                           return std::pair(b.interval_ns, a.row) < std::pair(a.interval_ns, b.row);
                         });
  return longest;
}

std::vector<Repeat> find_repeats(const Capture& capture, const std::vector<Hitch>& hitches) {
  struct Series {
    const Hitch* first = nullptr;
    std::size_t last_row = 0;
    std::vector<double> rows;
    std::vector<double> times_ns;
  };
  std::map<std::tuple<std::string_view, std::string_view, Cause::Kind>, Series> by_blame;
  for (const Hitch& hitch : hitches) {
    const Cause cause = hitch.cause.value_or(Cause());
    Series& series = by_blame[{hitch.phase, cause.name, cause.kind}];
    if (series.first == nullptr) series.first = &hitch;
    // Hitches in a row are one event.
    if (series.rows.empty() || hitch.row > series.last_row + 1) {
      series.rows.push_back(static_cast<double>(hitch.row));
      series.times_ns.push_back(static_cast<double>(capture.start_ns[hitch.row]));
    }
    series.last_row = hitch.row;
  }

  std::vector<Repeat> repeats;
  for (auto& entry : by_blame) {
    Series& series = entry.second;
    if (series.rows.size() < 4) continue;
    std::sort(series.times_ns.begin(), series.times_ns.end());
    const double ns_per_frame = (series.times_ns.back() - series.times_ns.front()) /
                                (series.rows.back() - series.rows.front());
    if (const auto frames = even_step(series.rows)) {
      repeats.push_back(
          {*series.first, frames->second, frames->first * ns_per_frame, frames->first});
    } else if (const auto time = even_step(series.times_ns)) {
      repeats.push_back(
          {*series.first, time->second, time->first, share(time->first, ns_per_frame)});
    }
  }
  return repeats;
}

}  // namespace frameledger::analysis
