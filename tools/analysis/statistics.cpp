#include "analysis/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace frameledger::analysis {
namespace {

constexpr std::size_t block_count = 30;
constexpr std::size_t least_blocks = 8;
/// With fewer samples, the 99th percentile is little more than the maximum.
constexpr std::size_t least_samples_for_p99 = 200;

double square(double value) { return value * value; }

struct MeanError {
  double standard_error = 0;
  double degrees_of_freedom = 0;
};

/// The error of the mean of `measure(value)`, from blocks of neighbouring values.
template <class Measure>
MeanError error_by_blocks(const Column& values, std::size_t samples, Measure measure) {
  const std::size_t blocks = std::min(block_count, samples);
  if (blocks < least_blocks) return {};

  std::vector<double> means;
  Moments all;
  std::size_t seen = 0;
  std::size_t block_start = 0;
  std::size_t block_end = samples / blocks;
  double sum = 0;
  values.for_each([&](std::int64_t value) {
    if (value == absent) return;
    sum += measure(value);
    if (++seen < block_end) return;
    means.push_back(sum / static_cast<double>(block_end - block_start));
    all.add(means.back());
    sum = 0;
    block_start = block_end;
    block_end = samples * (means.size() + 1) / blocks;
  });

  const double count = all.count();
  double lagged = 0;
  for (std::size_t i = 1; i < blocks; ++i) {
    lagged += (means[i] - all.mean()) * (means[i - 1] - all.mean());
  }
  // A short series understates its own correlation by about (1 + 4r) / n.
  const double measured = share(lagged, all.variance() * (count - 1));
  const double correlation = std::clamp(measured + (1 + 4 * measured) / count, 0.0, 0.875);
  // The blocks are worth this many independent ones: two at the least.
  const double independent = std::max(2.0, count * (1 - correlation) / (1 + correlation));
  const double variance = all.variance() * (count - 1) / count / (independent - 1);
  return {std::sqrt(variance), independent - 1};
}

/// The mean of several runs, with the error that their own blocks account for.
struct Side {
  Moments runs;
  double variance_below = 0;
  double variance_above = 0;
  double degrees_of_freedom = 0;
  bool has_error = true;

  explicit Side(std::span<const Estimate> estimates) {
    const auto count = static_cast<double>(estimates.size());
    for (const Estimate& run : estimates) {
      runs.add(run.value);
      variance_below += square(run.error_below / count);
      variance_above += square(run.error_above / count);
      degrees_of_freedom += run.degrees_of_freedom;
      has_error = has_error && run.degrees_of_freedom > 0;
    }
  }
};

/// Welch's half-width for the difference of two independent figures.
double margin(double variance_a, double degrees_a, double variance_b, double degrees_b,
              double tail) {
  const double variance = variance_a + variance_b;
  if (variance <= 0) return 0;
  const double degrees =
      1 / (square(variance_a / variance) / degrees_a + square(variance_b / variance) / degrees_b);
  return student_t_above(tail, degrees) * std::sqrt(variance);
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

std::int64_t percentile(const Column& values, const Totals& all, double percent) {
  const auto samples = static_cast<double>(all.samples);
  const double rank = std::clamp(std::ceil(percent * samples / 100), 1.0, samples);
  return order_statistic(values, all, static_cast<std::size_t>(rank));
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
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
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
  const MeanError error = error_by_blocks(
      values, all.samples, [](std::int64_t value) { return static_cast<double>(value); });
  return Estimate{all.mean(), error.standard_error, error.standard_error, error.degrees_of_freedom};
}

std::optional<Estimate> estimate_p99(const Column& values) {
  const Totals all = totals(values);
  if (all.samples == 0) return std::nullopt;
  const std::int64_t p99 = percentile(values, all, 99);
  if (all.samples < least_samples_for_p99) return Estimate{.value = static_cast<double>(p99)};

  // Woodruff's method: find the error of the share of values above the percentile, and read what
  // that is in time from the distribution. It is far from linear, so read it as far out as it is
  // used.
  constexpr double errors_out = 2.5;
  const MeanError above = error_by_blocks(
      values, all.samples, [p99](std::int64_t value) { return value > p99 ? 1.0 : 0.0; });
  const double independent_error = std::sqrt(0.01 * 0.99 / static_cast<double>(all.samples));
  const double reach_percent = 100 * errors_out * std::max(above.standard_error, independent_error);
  const std::int64_t low = percentile(values, all, 99 - reach_percent);
  const std::int64_t high = percentile(values, all, 99 + reach_percent);
  // Load that wanders carries the whole distribution with it, the tail included.
  const Estimate mean = estimate_mean(values).value_or(Estimate{});
  const double wander = share(mean.error_above, mean.value) * static_cast<double>(p99);
  return Estimate{static_cast<double>(p99),
                  std::hypot(static_cast<double>(p99 - low) / errors_out, wander),
                  std::hypot(static_cast<double>(high - p99) / errors_out, wander),
                  std::min(above.degrees_of_freedom, mean.degrees_of_freedom)};
}

Difference difference(std::span<const Estimate> base, std::span<const Estimate> changed,
                      double tail) {
  const Side a(base);
  const Side b(changed);
  Difference result{a.runs.mean(), b.runs.mean()};
  if (!a.has_error || !b.has_error) return result;

  double below =
      margin(a.variance_above, a.degrees_of_freedom, b.variance_below, b.degrees_of_freedom, tail);
  double above =
      margin(a.variance_below, a.degrees_of_freedom, b.variance_above, b.degrees_of_freedom, tail);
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
