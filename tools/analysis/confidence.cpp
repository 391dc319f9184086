#include "analysis/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace frameledger::analysis {
namespace {

/// Noise is told from this many blocks. A stretch is placed to twice that precision.
constexpr std::size_t noise_blocks = 30;
constexpr std::size_t least_blocks = 3;
/// A series that only drifts is worth hardly more than one value, which would allow no interval at
/// all. With these floors, the simulation in the tests keeps its rate of false alarms.
constexpr double least_independent = 2;
constexpr double least_degrees_of_freedom = 4;
/// With fewer samples, the 99th percentile is little more than the maximum.
constexpr std::size_t least_samples_for_p99 = 200;
/// A stretch is a twentieth of the run or more. It has grown by at least 5%, and by more than load
/// that wanders reaches: this many times the roughness, by the simulation in the tests.
constexpr std::size_t least_stretch_blocks = 3;
constexpr double least_stretch_growth = 0.05;
constexpr double stretch_in_roughness = 7;

double square(double value) { return value * value; }

/// The means of `measure(value)` over equal blocks of the `samples` values that are not absent.
template <class Measure>
std::vector<double> block_means(const Column& values, std::size_t samples, Measure measure) {
  BlockMeans blocks(samples);
  std::size_t seen = 0;
  for (const std::int64_t value : values) {
    if (value != absent) blocks.add(seen++, measure(value));
  }
  return blocks.estimate().blocks;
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

/// `series` as `count` equal blocks.
std::vector<double> regrouped(const std::vector<double>& series, std::size_t count) {
  std::vector<double> blocks(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = series.size() * i / count;
    const std::size_t last = std::max(first + 1, series.size() * (i + 1) / count);
    blocks[i] = std::accumulate(series.data() + first, series.data() + last, 0.0) /
                static_cast<double>(last - first);
  }
  return blocks;
}

/// A change may add the same to each block, or scale them all. What is left after the one that fits
/// better is noise. The smaller side is scaled up, which cannot shrink noise that is not shared.
MeanError error_of_pairs(const Pooled& a, const Pooled& b, std::size_t blocks) {
  const std::vector<double> base = a.levels(blocks);
  const std::vector<double> changed = b.levels(blocks);
  const auto error_with = [&](double scale_a, double scale_b) {
    std::vector<double> pairs(blocks);
    for (std::size_t i = 0; i < blocks; ++i) pairs[i] = scale_b * changed[i] - scale_a * base[i];
    return error_of_mean(pairs);
  };
  const MeanError added = error_with(1, 1);
  // Rare events that happen to share a block would fit any scale.
  if (std::count(base.begin(), base.end(), 0.0) + std::count(changed.begin(), changed.end(), 0.0) >
      0) {
    return added;
  }
  const double larger = std::max(a.runs().mean(), b.runs().mean());
  const MeanError scaled = error_with(larger / a.runs().mean(), larger / b.runs().mean());
  return scaled.standard_error < added.standard_error ? scaled : added;
}

/// The variance of one run, from that on each side. A single run is taken to vary as the others do.
double pooled_variance(const Pooled& a, double variance_a, const Pooled& b, double variance_b) {
  return share(variance_a * (a.runs().count() - 1) + variance_b * (b.runs().count() - 1),
               a.runs().count() + b.runs().count() - 2);
}

/// What runs with this variance leave open of the difference between the sides. 0 for one pair.
double margin_between_runs(const Pooled& a, const Pooled& b, double variance, double tail) {
  if (variance == 0) return 0;
  return student_t_above(tail, a.runs().count() + b.runs().count() - 2) *
         std::sqrt(variance * (1 / a.runs().count() + 1 / b.runs().count()));
}

/// The growth of each block as a logarithm, and how much that differs between neighbours. A step or
/// a ramp hardly adds to that roughness, so it measures the noise whatever shape a change has.
struct Shape {
  std::vector<double> growth;
  double roughness = 0;
};

std::optional<Shape> shape_of(const Pooled& a, const Pooled& b) {
  if (std::min(a.fewest_blocks(), b.fewest_blocks()) < Pooled::block_count) return std::nullopt;
  Shape shape{b.levels(Pooled::block_count)};
  const std::vector<double> base = a.levels(Pooled::block_count);
  for (std::size_t i = 0; i < base.size(); ++i) {
    if (base[i] <= 0 || shape.growth[i] <= 0) return std::nullopt;
    shape.growth[i] = std::log(shape.growth[i] / base[i]);
  }
  // Each block against the one before the last: the steps of `noise_blocks` blocks, at both
  // offsets.
  std::vector<double> steps;
  const std::vector<double>& growth = shape.growth;
  for (std::size_t i = 3; i < growth.size(); ++i) {
    steps.push_back((growth[i] + growth[i - 1] - growth[i - 2] - growth[i - 3]) / 2);
  }
  shape.roughness = 1.4826 * median_deviation(steps);  // as a standard deviation
  return shape;
}

/// The blocks that stand out most from the others, by their mean.
Rows most_grown(const std::vector<double>& growth) {
  const std::size_t count = growth.size();
  std::vector<double> sums(count + 1);
  std::partial_sum(growth.begin(), growth.end(), sums.begin() + 1);
  Rows best;
  double best_score = 0;
  for (std::size_t size = least_stretch_blocks; size + least_stretch_blocks <= count; ++size) {
    const double expected = sums[count] * static_cast<double>(size) / static_cast<double>(count);
    const double scale = 1 / std::sqrt(static_cast<double>(size * (count - size)));
    for (std::size_t first = 0; first + size <= count; ++first) {
      const double score = (sums[first + size] - sums[first] - expected) * scale;
      if (score <= best_score) continue;
      best = {first, first + size};
      best_score = score;
    }
  }
  return best;
}

/// The growth, as a sum of logarithms, that is left when each side's blocks are put in order. A
/// part of the scene that only came earlier or later leaves none.
double growth_in_any_order(std::vector<double> base, std::vector<double> changed) {
  std::sort(base.begin(), base.end());
  std::sort(changed.begin(), changed.end());
  double sum = 0;
  for (std::size_t i = 0; i < base.size(); ++i)
    sum += std::max(0.0, std::log(changed[i] / base[i]));
  return sum;
}

std::optional<GrownStretch> stretch_in(const Pooled& a, const Pooled& b, const Shape& shape) {
  const std::vector<double>& growth = shape.growth;
  const double threshold = std::max(least_stretch_growth, stretch_in_roughness * shape.roughness);
  if (*std::max_element(growth.begin(), growth.end()) <= threshold) return std::nullopt;
  const Rows blocks = most_grown(growth);
  if (blocks.size() == 0) return std::nullopt;

  const std::vector<double> base = a.levels(growth.size());
  const std::vector<double> changed = b.levels(growth.size());
  const auto count = static_cast<double>(growth.size());
  const auto size = static_cast<double>(blocks.size());
  GrownStretch stretch{static_cast<double>(blocks.first) / count,
                       static_cast<double>(blocks.last) / count};
  std::vector<double> inside;
  std::vector<double> outside;
  double variance = 0;
  for (std::size_t i = 0; i < growth.size(); ++i) {
    const bool is_inside = i >= blocks.first && i < blocks.last;
    (is_inside ? inside : outside).push_back(growth[i]);
    if (!is_inside) continue;
    stretch.base += base[i] / size;
    stretch.changed += changed[i] / size;
    variance += pooled_variance(a, a.variance_in(i) / square(base[i]), b,
                                b.variance_in(i) / square(changed[i])) /
                size;
  }
  // Medians, so that a single stall is no stretch.
  const double level = median(inside);
  const double between = margin_between_runs(a, b, variance, 0.01);
  if (level <= std::max(threshold, between) || level - median(outside) <= threshold / 2) {
    return std::nullopt;
  }
  if (growth_in_any_order(base, changed) < 0.5 * level * size) return std::nullopt;
  stretch.least_ratio = std::exp(level - std::max(threshold / 2, between));
  return stretch;
}

/// The 99th percentile, and a copy of the values in which it has its place.
struct Tail {
  Column values;
  std::size_t rank = 0;
  std::int64_t p99 = 0;
};

std::optional<Tail> tail_of(const Column& values) {
  Tail tail{known_values(values)};
  if (tail.values.empty()) return std::nullopt;
  tail.rank = rank_of(99, tail.values.size());
  tail.p99 = value_of_rank(tail.values, tail.rank);
  return tail;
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
  std::optional<Tail> tail = tail_of(values);
  if (!tail) return std::nullopt;
  const std::int64_t p99 = tail->p99;
  const std::size_t samples = tail->values.size();
  Estimate estimate{static_cast<double>(p99)};
  if (samples < least_samples_for_p99) return estimate;

  // Load that wanders carries the whole distribution with it, the tail included.
  estimate.blocks = block_means(values, samples, [p99](std::int64_t value) {
    return static_cast<double>(std::min(value, p99));
  });
  // Woodruff's method: find the error of the share of values above the percentile, and read from
  // the distribution what that is in time. That is far from linear, so read it far out.
  constexpr double errors_out = 2.5;
  const MeanError above = error_of_mean(regrouped(
      block_means(values, samples, [p99](std::int64_t value) { return value > p99 ? 1 : 0; }),
      noise_blocks));
  const double independent_error = std::sqrt(0.01 * 0.99 / static_cast<double>(samples));
  const double reach = errors_out * std::max(above.standard_error, independent_error);
  const auto ranks = static_cast<std::size_t>(std::round(reach * static_cast<double>(samples)));
  const std::span<std::int64_t> upper = std::span(tail->values).subspan(tail->rank - 1);
  const std::int64_t high = value_of_rank(upper, std::min(1 + ranks, upper.size()));
  const std::int64_t low =
      value_of_rank(tail->values, tail->rank - std::min(ranks, tail->rank - 1));
  estimate.error_below = static_cast<double>(p99 - low) / errors_out;
  estimate.error_above = static_cast<double>(high - p99) / errors_out;
  return estimate;
}

BlockMeans::BlockMeans(std::size_t samples)
    : samples_(samples), sums_(std::min(Pooled::block_count, samples)) {}

Rows BlockMeans::samples_in(std::size_t block) const {
  const auto start = [this](std::uint64_t of) { return std::size_t(of * samples_ / sums_.size()); };
  return {start(block), start(block + 1)};
}

void BlockMeans::move_to(std::size_t sample) {
  block_ = std::size_t(((std::uint64_t{sample} + 1) * sums_.size() - 1) / samples_);
  current_ = samples_in(block_);
}

Estimate BlockMeans::estimate() const {
  Estimate estimate{std::accumulate(sums_.begin(), sums_.end(), 0.0) /
                    static_cast<double>(samples_)};
  for (std::size_t i = 0; sums_.size() >= least_blocks && i < sums_.size(); ++i) {
    estimate.blocks.push_back(sums_[i] / static_cast<double>(samples_in(i).size()));
  }
  return estimate;
}

void SparseMean::add(const Column& rows, const Column& values) {
  auto place = rows_.begin();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    place = std::lower_bound(place, rows_.end(), rows[i]);
    if (place == rows_.end()) return;
    blocks_.add(static_cast<std::size_t>(place - rows_.begin()), static_cast<double>(values[i]));
  }
}

void Pooled::add(const Estimate& run) {
  runs_.add(run.value);
  below_ += square(run.error_below);
  above_ += square(run.error_above);
  fewest_blocks_ = std::min(fewest_blocks_, run.blocks.size());
  if (run.blocks.empty()) return;
  sums_.resize(block_count);
  squares_.resize(block_count);
  const std::vector<double> levels = regrouped(run.blocks, block_count);
  for (std::size_t i = 0; i < block_count; ++i) {
    sums_[i] += levels[i];
    squares_[i] += square(levels[i]);
  }
}

std::vector<double> Pooled::levels(std::size_t blocks) const {
  std::vector<double> means = regrouped(sums_, blocks);
  for (double& mean : means) mean /= runs_.count();
  return means;
}

double Pooled::variance_in(std::size_t block) const {
  const double count = runs_.count();
  return std::max(0.0, share(squares_[block] - square(sums_[block]) / count, count - 1));
}

Difference difference(const Pooled& base, const Pooled& changed, double tail) {
  if (!base.has_blocks() || !changed.has_blocks()) return {};
  const std::size_t blocks =
      std::min({noise_blocks, base.fewest_blocks(), changed.fewest_blocks()});
  const MeanError error = error_of_pairs(base, changed, blocks);
  double wander = student_t_above(tail, error.degrees_of_freedom) * error.standard_error;

  // Where the change has a shape of its own, or runs are many enough to show their noise, what is
  // left of the pairs is not all noise.
  Difference result;
  if (const std::optional<Shape> shape = shape_of(base, changed)) {
    result.stretch = stretch_in(base, changed, *shape);
    if (result.stretch || base.runs().count() + changed.runs().count() >= 6) {
      const double larger = std::max(base.runs().mean(), changed.runs().mean());
      wander =
          std::min(wander, student_t_above(tail, noise_blocks - 1) * shape->roughness * larger);
    }
  }
  const double between = margin_between_runs(
      base, changed,
      pooled_variance(base, base.runs().variance(), changed, changed.runs().variance()), tail);
  const auto margin = [&](double variance) {
    const double of_tail =
        variance == 0 ? 0 : student_t_above(tail, noise_blocks - 1) * std::sqrt(variance);
    return std::max(between, std::hypot(wander, of_tail));
  };
  const double change = changed.runs().mean() - base.runs().mean();
  // Nothing takes less than no time.
  result.interval = {std::max(-base.runs().mean(),
                              change - margin(base.variance_above() + changed.variance_below())),
                     change + margin(base.variance_below() + changed.variance_above())};
  return result;
}

std::optional<GrownStretch> grown_stretch(const Pooled& base, const Pooled& changed) {
  const std::optional<Shape> shape = shape_of(base, changed);
  return shape ? stretch_in(base, changed, *shape) : std::nullopt;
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
