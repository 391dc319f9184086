// What is done to a capture between its reader and the analysis.
#pragma once

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Fills in the columns that follow from what a reader found.
void derive_columns(Capture& capture);

/// Drops all other rows. Those that stay keep their numbers and times.
void keep_rows(Capture& capture, Rows rows);

}  // namespace frameledger::analysis
