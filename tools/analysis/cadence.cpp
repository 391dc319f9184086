#include "analysis/cadence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr double refresh_rates[] = {48,  50,  60,  72,  75,  85,  90,  100, 120, 144,
                                    160, 165, 170, 175, 180, 200, 240, 360, 480};
constexpr double lower_frame_rates[] = {15, 20, 24, 25, 30, 40, 45};
/// A longer capture is judged by this many of its frames, in pieces from all over it.
constexpr std::size_t most_frames = 16'384;
constexpr std::size_t piece_frames = 1008;

std::optional<double> nearest(std::span<const double> rates, double hz) {
  for (const double rate : rates) {
    if (std::abs(hz / rate - 1) <= 0.005) return rate;
  }
  return std::nullopt;
}

std::vector<double> sample_of(const Column& intervals, std::span<const Rows> rows) {
  std::size_t frames = 0;
  for (const Rows stretch : rows) frames += stretch.size();
  const std::size_t stride = piece_frames * (1 + frames / most_frames);
  std::vector<double> values;
  values.reserve(std::min(frames, most_frames + piece_frames));
  std::size_t place = 0;  // in the stride
  for (const Rows stretch : rows) {
    for (std::size_t row = stretch.first; row < stretch.last; ++row) {
      if (place < piece_frames) values.push_back(static_cast<double>(intervals[row]));
      if (++place == stride) place = 0;
    }
  }
  return values;
}

/// The sums of `length` neighbours, starting at every `step`th.
std::vector<double> sums_of(const std::vector<double>& values, std::size_t length,
                            std::size_t step) {
  std::vector<double> sums;
  for (std::size_t first = 0; first + length <= values.size(); first += step) {
    sums.push_back(std::accumulate(&values[first], &values[first] + length, 0.0));
  }
  return sums;
}

/// The mean interval, if it holds to within 1% from one quarter second to the next.
std::optional<double> steady_mean(const std::vector<double>& values, double mean_ns) {
  // Twelves, so that patterns of two, three or four frames even out within a block.
  const auto quarter_second = static_cast<std::size_t>(250e6 / std::max(1.0, mean_ns));
  const std::size_t block =
      std::min(12 * (1 + quarter_second / 12), std::max<std::size_t>(2, values.size() / 8 * 2));
  std::vector<double> sums = sums_of(values, block, block);
  if (sums.size() < 2) return std::nullopt;
  const double middle = median(sums);
  const auto near = std::count_if(sums.begin(), sums.end(), [middle](double sum) {
    return std::abs(sum - middle) <= 0.01 * middle;
  });
  if (middle <= 0 || 5 * static_cast<std::size_t>(near) < 3 * sums.size()) return std::nullopt;
  return middle / static_cast<double>(block);
}

}  // namespace

std::optional<Cadence> cadence_of(const Column& intervals, std::span<const Rows> rows) {
  const std::vector<double> values = sample_of(intervals, rows);
  if (values.size() < 3) return std::nullopt;
  const auto time_of = [](const std::vector<double>& frames) {
    return std::accumulate(frames.begin(), frames.end(), 0.0);
  };
  const double total_ns = time_of(values);
  const double middle = median(std::vector(values));
  const auto near = [&](double tolerance) {
    std::vector<double> kept;
    bool follows_long = false;
    for (const double ns : values) {
      const bool catches_up = follows_long && ns < (1 - interval_tolerance) * middle;
      follows_long = catches_up || ns > (1 + tolerance) * middle;
      if (!follows_long && ns >= (1 - tolerance) * middle) kept.push_back(ns);
    }
    return time_of(kept) > 0.6 * total_ns ? kept : std::vector<double>();
  };
  // Missed refreshes move the mean, and leave the other frames as they were.
  const std::vector<double> ordinary = near(0.45);
  const std::vector<double> even = near(interval_tolerance);
  std::optional<double> steady =
      ordinary.empty() ? steady_mean(values, total_ns / static_cast<double>(values.size()))
                       : steady_mean(ordinary, middle);
  if (!even.empty() && std::abs(steady.value_or(0) - middle) > 0.003 * middle) {
    steady = steady_mean(even, middle);
  }
  return steady ? std::optional(Cadence{*steady, !even.empty()}) : std::nullopt;
}

bool keeps_to_grid(const Column& intervals, std::span<const Rows> rows) {
  // Pairs, so that frames that are long and short in turn do not pass for it.
  std::vector<double> pairs;
  std::vector<double> next_pairs;
  for (const Rows stretch : rows) {
    for (std::size_t row = stretch.first; row + 4 <= stretch.last && pairs.size() < most_frames;
         ++row) {
      pairs.push_back(static_cast<double>(intervals[row] + intervals[row + 1]));
      next_pairs.push_back(static_cast<double>(intervals[row + 2] + intervals[row + 3]));
    }
  }
  if (pairs.size() < 30) return false;
  if (median_deviation(pairs) == 0) return true;
  // The next pair lies on the same side of the median one time in three on a grid, and one in two
  // or more often off it.
  const double middle = median(std::vector(pairs));
  double alike = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    alike += (pairs[i] > middle) == (next_pairs[i] > middle) ? 1 : 0;
  }
  const auto count = static_cast<double>(pairs.size());
  return alike / count < 0.5 - std::max(0.07, 1.3 / std::sqrt(count));
}

bool keeps_to_timer(const Column& intervals, std::span<const Rows> rows) {
  if (!keeps_to_grid(intervals, rows)) return false;
  // A lost tick makes some of these longer, and nothing makes them shorter.
  std::vector<double> sums = sums_of(sample_of(intervals, rows), 24, 1);
  const double spread = 0.02 * median(sums);
  std::sort(sums.begin(), sums.end());
  sums.erase(std::upper_bound(sums.begin(), sums.end(), sums[sums.size() / 4] + spread),
             sums.end());
  const double pair_ms = to_ms(median(sums)) / 12;
  return pair_ms >= 1 && std::abs(pair_ms - std::round(pair_ms)) <= 0.05;
}

std::optional<double> common_refresh_hz(double hz) { return nearest(refresh_rates, hz); }

bool is_common_frame_rate(double hz) {
  return nearest(refresh_rates, hz) || nearest(lower_frame_rates, hz);
}

}  // namespace frameledger::analysis
