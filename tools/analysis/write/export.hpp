// A capture in the formats of other tools.
#pragma once

#include "analysis/callbacks.hpp"
#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Chrome trace JSON. Rows hold the totals of phases and not the order of calls, so a frame is one
/// slice with no children, and its phases are a counter.
void write_trace(const Capture& capture, const Sink& output, const Progress& progress = {});

/// RFC 4180, with a header. What is unknown is an empty cell.
void write_frames_csv(const Capture& capture, const Sink& output, const Progress& progress = {});
void write_spans_csv(const Capture& capture, const Sink& output, const Progress& progress = {});

}  // namespace frameledger::analysis
