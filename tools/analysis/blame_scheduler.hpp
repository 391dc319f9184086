// Finds the hitches in which the frame's thread was ready to run, and was kept from it.
#pragma once

#include "analysis/blame.hpp"

namespace frameledger::analysis {

/// Nothing if the thread also ran or blocked for much longer than usual. A busy machine stretches
/// such a frame, but did not cause it.
std::optional<Cause> scheduler_cause(const Capture& capture, const Hitch& hitch,
                                     const UsualFrames& usual);

}  // namespace frameledger::analysis
