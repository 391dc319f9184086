// Where a frame's time goes, in a few lines.
#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace frameledger::analysis {

/// One each for the frame, the scopes, the functions, the GPU and the phases, where the capture has
/// them.
std::vector<std::string> describe_where_time_goes(const Summary& summary);

}  // namespace frameledger::analysis
