// What is done to a capture between its reader and the analysis.
#pragma once

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Fills in the columns that follow from what a reader found.
void derive_columns(Capture& capture);

/// Drops the frames that start in the first `seconds`. Throws if none is left.
void skip_start(Capture& capture, double seconds);

}  // namespace frameledger::analysis
