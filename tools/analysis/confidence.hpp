// How sure a difference between runs is. docs/analysis.md gives the method.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// A figure of one run, with what it takes to tell its noise.
struct Estimate {
  double value = 0;
  /// How the figure wanders: its level in each of up to 30 blocks of neighbouring samples. Empty
  /// where the samples are too few to tell the noise.
  std::vector<double> blocks;
  /// Further standard errors, for a percentile: few samples lie in the tail.
  double error_below = 0;
  double error_above = 0;
};

/// Nothing without samples.
std::optional<Estimate> estimate_mean(const Column& values);
std::optional<Estimate> estimate_p99(const Column& values);

struct Difference {
  double base = 0;
  double changed = 0;
  struct Interval {
    double low = 0;
    double high = 0;
  };
  std::optional<Interval> interval;  ///< Of `changed - base`.
};

/// Compares two sets of runs, neither empty. The true difference lies below the interval with
/// probability `tail`, and as likely above. Blocks are compared in pairs, so load that both sides
/// share cancels, and the correlation between neighbouring pairs widens the interval. With several
/// runs, the noise between them counts too.
Difference difference(std::span<const Estimate> base, std::span<const Estimate> changed,
                      double tail);

/// The value that Student's t exceeds with probability `tail`, which is at most 0.1.
double student_t_above(double tail, double degrees_of_freedom);

}  // namespace frameledger::analysis
