// Names the function behind a hitch, from sampled stacks.
#pragma once

#include <map>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// By row, for those hitches whose samples show a cause. They are judged together, since a short
/// one has too few samples to tell a function's usual callee from a chance one.
std::map<std::size_t, Cause> blame_stacks(const Capture& capture, const std::vector<bool>& is_hitch,
                                          const std::vector<Hitch>& hitches);

/// Makes the function the hitch's cause, unless the one that it has says more.
void prefer_function(Hitch& hitch, Cause function);

}  // namespace frameledger::analysis
