// Matches the figures of two sides, and measures how each changed.
#pragma once

#include <vector>

#include "analysis/compare.hpp"

namespace frameledger::analysis {

/// One series, on the sides that have it.
struct Paired {
  const SeriesName* name = nullptr;
  const Series* base = nullptr;
  const Series* changed = nullptr;

  std::size_t order() const { return (changed != nullptr ? changed : base)->order; }
};

/// The checks come first. They point into the runs.
std::vector<Paired> pair_up(const Runs& base, const Runs& changed);
/// `tail` is as for `difference`.
Change change_of(const Paired& paired, const Runs& base_runs, const Runs& changed_runs,
                 double tail);

}  // namespace frameledger::analysis
