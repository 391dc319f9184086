// Running statistics in fixed space, for telling a cost from noise.
#pragma once

#include <cmath>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

/// The weighted mean of some samples, and how sure it is.
class Estimate {
 public:
  void add(double sample, double weight = 1) noexcept {
    ++count_;
    weight_ += weight;
    squared_weights_ += weight * weight;
    const double step = sample - mean_;
    mean_ += step * weight / weight_;
    squares_ += weight * step * (sample - mean_);
  }

  double count() const noexcept { return count_; }
  double mean() const noexcept { return mean_; }
  /// The other figures mean little before this.
  bool usable() const noexcept { return count_ >= 6; }
  /// One standard error.
  double error() const noexcept {
    const double variance = detail::larger(squares_, 0.0) / weight_ * count_ / (count_ - 1);
    return std::sqrt(variance * squared_weights_) / weight_;
  }
  /// Far wider than a usual confidence interval, since it is looked at after every sample. Samples
  /// can agree by chance, so they are taken to vary by at least `least_spread`.
  double margin(double least_spread) const noexcept {
    const double worth = weight_ * weight_ / squared_weights_;  // so many samples of equal weight
    return (4 + 40 / worth) * detail::larger(error(), least_spread / std::sqrt(worth));
  }

 private:
  double count_ = 0;
  double weight_ = 0;
  double squared_weights_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

/// Pulls in a sample that lies far outside the usual spread, such as a hitch in one frame. It
/// follows a lasting change within a few samples.
class SpikeFilter {
 public:
  /// A sample within `always_near` of the usual is never changed.
  double trim(double sample, double always_near) const noexcept {
    if (!settled()) return sample;
    const double reach = memory * spread_ + always_near;
    return detail::smaller(detail::larger(sample, centre_ - reach), centre_ + reach);
  }

  /// Takes a sample that has been trimmed.
  void follow(double sample) noexcept {
    seen_ = detail::smaller(seen_ + 1, memory);
    if (seen_ > 1) spread_ += (std::fabs(sample - centre_) - spread_) / seen_;
    centre_ += (sample - centre_) / seen_;
  }

  bool settled() const noexcept { return seen_ >= memory / 2; }
  double usual() const noexcept { return centre_; }

  /// Samples will now lie about `centre`, or as far from it as they did before.
  void expect(double centre) noexcept {
    spread_ += std::fabs(centre - centre_) / memory;
    centre_ = centre;
  }

 private:
  static constexpr double memory = 8;

  double centre_ = 0;
  double spread_ = 0;
  double seen_ = 0;
};

}  // namespace frameledger::gpu
