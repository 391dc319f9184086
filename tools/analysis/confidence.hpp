// How sure a difference between runs is. docs/analysis.md gives the method.
#pragma once

#include <optional>
#include <vector>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {

/// A figure of one run, with what it takes to tell its noise.
struct Estimate {
  double value = 0;
  /// How the figure wanders: its level in each of up to 60 blocks of neighbouring samples. Empty
  /// where the samples are too few to tell the noise.
  std::vector<double> blocks;
  /// Further standard errors, for a percentile: few samples lie in the tail.
  double error_below = 0;
  double error_above = 0;
};

/// Nothing without samples.
std::optional<Estimate> estimate_mean(const Column& values);
std::optional<Estimate> estimate_p99(const Column& values);

/// The means of up to 60 equal blocks of samples.
class BlockMeans {
 public:
  explicit BlockMeans(std::size_t samples);
  /// Adds to one of the samples, which start as 0.
  void add(std::size_t sample, double value) {
    if (sample < current_.first || sample >= current_.last) move_to(sample);
    sums_[block_] += value;
  }
  /// Their mean, and those of the blocks.
  Estimate estimate() const;

 private:
  Rows samples_in(std::size_t block) const;
  void move_to(std::size_t sample);

  std::size_t samples_;
  std::vector<double> sums_;
  std::size_t block_ = 0;
  Rows current_;
};

/// The mean, over some rows, of values that most of them may lack. Those count as 0.
class SparseMean {
 public:
  /// `rows` are in order, are not empty, and outlive this.
  explicit SparseMean(const Column& rows) : rows_(rows), blocks_(rows.size()) {}
  /// The values of some of the rows, in order.
  void add(const Column& rows, const Column& values);
  Estimate estimate() const { return blocks_.estimate(); }

 private:
  const Column& rows_;
  BlockMeans blocks_;
};

/// One figure over any number of runs, in the memory of one.
class Pooled {
 public:
  static constexpr std::size_t block_count = 60;

  void add(const Estimate& run);

  const Moments& runs() const { return runs_; }
  /// Whether every run has samples enough to tell its noise.
  bool has_blocks() const { return runs_.count() > 0 && fewest_blocks_ > 0; }
  std::size_t fewest_blocks() const { return fewest_blocks_; }
  /// The mean level over the runs, in this many equal blocks.
  std::vector<double> levels(std::size_t blocks) const;
  /// How the runs differ in one of `block_count` blocks, as a variance.
  double variance_in(std::size_t block) const;
  double variance_below() const { return below_ / (runs_.count() * runs_.count()); }
  double variance_above() const { return above_ / (runs_.count() * runs_.count()); }

 private:
  Moments runs_;
  std::size_t fewest_blocks_ = block_count;
  std::vector<double> sums_;     ///< For each block.
  std::vector<double> squares_;  ///< Likewise.
  double below_ = 0;
  double above_ = 0;
};

struct Interval {
  double low = 0;
  double high = 0;
};

/// A part of the scene that grew beyond the noise, and beyond the rest of the scene.
struct GrownStretch {
  double from = 0;  ///< As shares of a run.
  double to = 0;
  double base = 0;
  double changed = 0;
  double least_ratio = 1;  ///< Of the two, allowing for noise.
};

struct Difference {
  std::optional<Interval> interval;  ///< Of the growth.
  std::optional<GrownStretch> stretch;
};

/// The true difference lies below the interval with probability `tail`, and as likely above. Blocks
/// are compared in pairs, so load that both sides share cancels, and the correlation between
/// neighbouring pairs widens the interval. With several runs, the noise between them counts too.
Difference difference(const Pooled& base, const Pooled& changed, double tail);

/// As `difference` finds it.
std::optional<GrownStretch> grown_stretch(const Pooled& base, const Pooled& changed);

/// The value that Student's t exceeds with probability `tail`, which is at most 0.1.
double student_t_above(double tail, double degrees_of_freedom);

}  // namespace frameledger::analysis
