#include "analysis/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <frameledger/live.hpp>
#include <limits>
#include <numbers>
#include <numeric>

namespace frameledger::analysis {
namespace {

constexpr std::size_t block_count = 30;
constexpr std::size_t least_blocks = 3;
/// A series that only drifts is worth hardly more than one value, which would allow no interval at
/// all. With these floors, the simulation in the tests keeps its rate of false alarms.
constexpr double least_independent = 2;
constexpr double least_degrees_of_freedom = 4;
/// With fewer samples, the 99th percentile is little more than the maximum.
constexpr std::size_t least_samples_for_p99 = 200;

/// From 1.
std::size_t rank_of(std::uint32_t percent, std::size_t samples) {
  return nearest_rank(samples, 10 * percent) + 1;
}

double square(double value) { return value * value; }

/// The means of `measure(value)` over equal blocks of the `samples` values that are not absent.
template <class Measure>
std::vector<double> block_means(const Column& values, std::size_t samples, Measure measure) {
  const std::size_t blocks = std::min(block_count, samples);
  std::vector<double> means;
  if (blocks < least_blocks) return means;
  std::size_t seen = 0;
  std::size_t block_start = 0;
  std::size_t block_end = samples / blocks;
  double sum = 0;
  values.for_each([&](std::int64_t value) {
    if (value == absent) return;
    sum += measure(value);
    if (++seen < block_end) return;
    means.push_back(sum / static_cast<double>(block_end - block_start));
    sum = 0;
    block_start = block_end;
    block_end = samples * (means.size() + 1) / blocks;
  });
  return means;
}

struct MeanError {
  double standard_error = 0;
  double degrees_of_freedom = 0;
};

/// Of the mean of a series in which each value is correlated with the one before.
MeanError error_of_mean(const std::vector<double>& series) {
  Moments all;
  for (const double value : series) all.add(value);
  const double count = all.count();
  double lagged = 0;
  for (std::size_t i = 1; i < series.size(); ++i) {
    lagged += (series[i] - all.mean()) * (series[i - 1] - all.mean());
  }
  // A short series understates its own correlation by about (1 + 4r) / n.
  const double measured = share(lagged, all.variance() * (count - 1));
  const double correlation = std::clamp(measured + (1 + 4 * measured) / count, 0.0, 1.0);
  // The series is worth this many independent values.
  const double independent =
      std::max(least_independent, count * (1 - correlation) / (1 + correlation));
  const double variance = all.variance() * (count - 1) / count / (independent - 1);
  return {std::sqrt(variance),
          std::min(count - 1, std::max(least_degrees_of_freedom, independent - 1))};
}

/// Several runs as one.
struct Side {
  Moments runs;
  std::vector<double> blocks;
  double variance_below = 0;
  double variance_above = 0;

  Side(std::span<const Estimate> estimates, std::size_t block_total) : blocks(block_total) {
    const auto count = static_cast<double>(estimates.size());
    for (const Estimate& run : estimates) {
      runs.add(run.value);
      variance_below += square(run.error_below / count);
      variance_above += square(run.error_above / count);
      for (std::size_t i = 0; i < block_total; ++i) {
        const std::size_t first = run.blocks.size() * i / block_total;
        const std::size_t last = run.blocks.size() * (i + 1) / block_total;
        blocks[i] += std::accumulate(run.blocks.data() + first, run.blocks.data() + last, 0.0) /
                     static_cast<double>(last - first) / count;
      }
    }
  }
};

/// A change may add the same to each block, or scale them all. What is left after the one that fits
/// better is noise. The smaller side is scaled up, which cannot shrink noise that is not shared.
MeanError error_of_pairs(const Side& a, const Side& b) {
  const auto error_with = [&](double scale_a, double scale_b) {
    std::vector<double> pairs(a.blocks.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = scale_b * b.blocks[i] - scale_a * a.blocks[i];
    return error_of_mean(pairs);
  };
  const MeanError added = error_with(1, 1);
  if (a.runs.mean() <= 0 || b.runs.mean() <= 0) return added;
  const double larger = std::max(a.runs.mean(), b.runs.mean());
  const MeanError scaled = error_with(larger / a.runs.mean(), larger / b.runs.mean());
  return scaled.standard_error < added.standard_error ? scaled : added;
}

}  // namespace

Totals totals(const Column& values, Rows rows, std::int64_t least) {
  // Integer sums are quicker than floating ones. Two halves cannot overflow.
  std::uint64_t low_sum = 0;
  std::uint64_t high_sum = 0;
  std::size_t samples = 0;
  std::int64_t min = std::numeric_limits<std::int64_t>::max();
  std::int64_t max = 0;
  values.for_each(rows.first, rows.last, [&](std::int64_t value) {
    if (value < least) return;
    ++samples;
    low_sum += static_cast<std::uint64_t>(value) & 0xffff'ffffU;
    high_sum += static_cast<std::uint64_t>(value) >> 32U;
    min = std::min(min, value);
    max = std::max(max, value);
  });
  if (samples == 0) return {};
  return {samples, static_cast<double>(high_sum) * 0x1p32 + static_cast<double>(low_sum), min, max};
}

std::int64_t order_statistic(const Column& values, const Totals& all, std::size_t rank) {
  // Each pass counts the values into buckets and keeps the bucket that holds the rank.
  constexpr unsigned bucket_bits = 11;
  auto low = static_cast<std::uint64_t>(all.min);
  auto width = static_cast<std::uint64_t>(all.max - all.min);
  while (width > 0) {
    const auto bits = static_cast<unsigned>(std::bit_width(width));
    const unsigned shift = bits > bucket_bits ? bits - bucket_bits : 0;
    std::array<std::uint32_t, std::size_t{1} << bucket_bits> counts{};
    values.for_each([&counts, low, width, shift](std::int64_t value) {
      const std::uint64_t offset = static_cast<std::uint64_t>(value) - low;
      if (offset <= width) ++counts[offset >> shift];
    });
    std::uint64_t bucket = 0;
    while (rank > counts[bucket]) rank -= counts[bucket++];
    low += bucket << shift;
    width = std::min(width - (bucket << shift), (std::uint64_t{1} << shift) - 1);
  }
  return static_cast<std::int64_t>(low);
}

std::int64_t percentile(const Column& values, const Totals& all, std::uint32_t percent) {
  return order_statistic(values, all, rank_of(percent, all.samples));
}

double mean_of_largest(const Column& values, const Totals& all, std::size_t count) {
  const std::int64_t smallest = order_statistic(values, all, all.samples - count + 1);
  double excess = 0;
  values.for_each([&](std::int64_t value) {
    if (value > smallest) excess += static_cast<double>(value - smallest);
  });
  return static_cast<double>(smallest) + excess / static_cast<double>(count);
}

std::vector<std::size_t> rows_of_largest(const Column& values, std::size_t count) {
  std::vector<std::size_t> rows;
  std::int64_t to_beat = absent;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] <= to_beat) continue;
    const auto place = std::find_if(rows.begin(), rows.end(),
                                    [&](std::size_t other) { return values[other] < values[row]; });
    rows.insert(place, row);
    if (rows.size() > count) rows.pop_back();
    if (rows.size() == count) to_beat = values[rows.back()];
  }
  return rows;
}

std::optional<double> mean_successive_difference(const Column& values, std::int64_t least) {
  std::int64_t previous = absent;
  double sum = 0;
  std::size_t steps = 0;
  values.for_each([&](std::int64_t value) {
    if (value < least) return;
    if (previous != absent) {
      sum += static_cast<double>(std::abs(value - previous));
      ++steps;
    }
    previous = value;
  });
  if (steps == 0) return std::nullopt;
  return sum / static_cast<double>(steps);
}

double median(std::span<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(rank_of(50, values.size()) - 1);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::optional<Statistics> describe(const Column& values, std::int64_t least) {
  const Totals all = totals(values, {0, values.size()}, least);
  if (all.samples == 0) return std::nullopt;
  return Statistics{all.samples, all.mean(), percentile(values, all, 50),
                    percentile(values, all, 99), all.max};
}

double Moments::variance() const {
  return std::max(0.0, share(squares_ - share(sum_ * sum_, count_), count_ - 1));
}

std::optional<Estimate> estimate_mean(const Column& values) {
  const Totals all = totals(values);
  if (all.samples == 0) return std::nullopt;
  return Estimate{all.mean(), block_means(values, all.samples, [](std::int64_t value) {
                    return static_cast<double>(value);
                  })};
}

std::optional<Estimate> estimate_p99(const Column& values) {
  const Totals all = totals(values);
  if (all.samples == 0) return std::nullopt;
  const std::int64_t p99 = percentile(values, all, 99);
  Estimate estimate{static_cast<double>(p99)};
  if (all.samples < least_samples_for_p99) return estimate;

  // Load that wanders carries the whole distribution with it, the tail included.
  estimate.blocks = block_means(values, all.samples, [p99](std::int64_t value) {
    return static_cast<double>(std::min(value, p99));
  });
  // Woodruff's method: find the error of the share of values above the percentile, and read from
  // the distribution what that is in time. That is far from linear, so read it far out.
  constexpr double errors_out = 2.5;
  const MeanError above = error_of_mean(
      block_means(values, all.samples, [p99](std::int64_t value) { return value > p99 ? 1 : 0; }));
  const double independent_error = std::sqrt(0.01 * 0.99 / static_cast<double>(all.samples));
  const double reach = errors_out * std::max(above.standard_error, independent_error);
  const auto ranks = static_cast<std::size_t>(std::round(reach * static_cast<double>(all.samples)));
  const std::size_t rank = rank_of(99, all.samples);
  const std::int64_t low = order_statistic(values, all, rank - std::min(ranks, rank - 1));
  const std::int64_t high = order_statistic(values, all, std::min(rank + ranks, all.samples));
  estimate.error_below = static_cast<double>(p99 - low) / errors_out;
  estimate.error_above = static_cast<double>(high - p99) / errors_out;
  return estimate;
}

Difference difference(std::span<const Estimate> base, std::span<const Estimate> changed,
                      double tail) {
  std::size_t blocks = block_count;
  for (const std::span<const Estimate> side : {base, changed}) {
    for (const Estimate& run : side) blocks = std::min(blocks, run.blocks.size());
  }
  const Side a(base, blocks);
  const Side b(changed, blocks);
  Difference result{a.runs.mean(), b.runs.mean()};
  if (blocks == 0) return result;

  const MeanError error = error_of_pairs(a, b);
  const double wander = student_t_above(tail, error.degrees_of_freedom) * error.standard_error;
  const auto margin = [&](double variance) {
    if (variance == 0) return wander;
    return std::hypot(wander, student_t_above(tail, block_count - 1) * std::sqrt(variance));
  };
  double below = margin(a.variance_above + b.variance_below);
  double above = margin(a.variance_below + b.variance_above);
  const double spare_runs = a.runs.count() + b.runs.count() - 2;
  if (spare_runs > 0) {
    // Pooled, so that a single run is taken to vary as much as the other side's runs do.
    const double pooled =
        (a.runs.variance() * (a.runs.count() - 1) + b.runs.variance() * (b.runs.count() - 1)) /
        spare_runs;
    const double between = student_t_above(tail, spare_runs) *
                           std::sqrt(pooled * (1 / a.runs.count() + 1 / b.runs.count()));
    below = std::max(below, between);
    above = std::max(above, between);
  }
  const double change = result.changed - result.base;
  result.interval = {change - below, change + above};
  return result;
}

double student_t_above(double tail, double degrees_of_freedom) {
  // With t = sqrt(v) / tan(angle), the density is proportional to sin(angle)^(v - 1), and the tail
  // starts at angle 0. Past 200 degrees of freedom the answer moves by less than 1%.
  constexpr int steps = 1000;
  constexpr double step = std::numbers::pi / 2 / steps;
  const double degrees = std::clamp(degrees_of_freedom, 1.0, 200.0);
  const double whole =
      std::sqrt(std::numbers::pi) * std::tgamma(degrees / 2) / std::tgamma((degrees + 1) / 2);
  double left = tail * whole;
  for (int i = 0; i < steps; ++i) {
    const double slice = step * std::pow(std::sin((i + 0.5) * step), degrees - 1);
    if (slice >= left) return std::sqrt(degrees) / std::tan((i + left / slice) * step);
    left -= slice;
  }
  return 0;
}

}  // namespace frameledger::analysis
