#include "analysis/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/statistics.hpp"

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
  const auto [low, high] = order_statistics(values, all, rank - std::min(ranks, rank - 1),
                                            std::min(rank + ranks, all.samples));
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
  // With s^2 = v / (v + t^2), the tail is s^v sqrt(1 - s^2) / (v B(v/2, 1/2)) times a series in
  // s^2. Its logarithm is convex in that of s, so Newton's method closes in from t = 1 without
  // overshooting. Past 200 degrees of freedom the answer moves by less than 1%.
  const double v = std::clamp(degrees_of_freedom, 1.0, 200.0);
  const double beta = std::sqrt(std::numbers::pi) * std::tgamma(v / 2) / std::tgamma((v + 1) / 2);
  const double wanted = std::log(tail * v * beta);
  double log_s = std::min(wanted / v, std::log(v / (v + 1)) / 2);
  for (double step = 1; step > 1e-10;) {
    const double s2 = std::exp(2 * log_s);
    double series = 0;
    double term = 1;
    for (double n = v + 1; term > 1e-12; n += 2) {
      series += term;
      term *= s2 * n / (n + 1);
    }
    step = (v * log_s + std::log(std::sqrt(1 - s2) * series) - wanted) * (1 - s2) * series / v;
    log_s -= step;
  }
  return std::sqrt(v * std::expm1(-2 * log_s));
}

}  // namespace frameledger::analysis
