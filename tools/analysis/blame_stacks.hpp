// Names the function behind a hitch, from sampled stacks.
#pragma once

#include <map>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// By row, for those hitches whose samples show a cause.
using FunctionCauses = std::map<std::size_t, std::vector<Cause>>;

/// Hitches are judged together, since a short one has too few samples to tell a function's usual
/// callee from a chance one.
FunctionCauses blame_stacks(const Capture& capture, const std::vector<bool>& is_hitch,
                            const std::vector<Hitch>& hitches);

/// The functions take the place of the hitch's causes for the same time, unless those say more.
void add_functions(Hitch& hitch, std::vector<Cause> functions);

}  // namespace frameledger::analysis
