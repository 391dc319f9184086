// Passes and scopes that spike without making their frame a hitch.
#pragma once

#include <vector>

#include "analysis/causes.hpp"

namespace frameledger::analysis {

struct Spikes {
  Cause where;  ///< With the mean growth.
  std::size_t frames = 0;
  std::size_t worst_row = 0;
  double ratio = 0;  ///< Of its time in those frames to its usual time.
  Events events;

  double total_ns() const { return where.growth_ns * static_cast<double>(frames); }
};

/// Of the innermost pass or scope that has them. The costliest first.
std::vector<Spikes> find_spikes(const Capture& capture, const std::vector<Hitch>& hitches,
                                std::int64_t usual_interval_ns);

}  // namespace frameledger::analysis
