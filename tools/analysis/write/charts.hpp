// The report's charts, as inline SVG. Their size does not depend on the length of the capture.
// Shapes stretch with the page, but text keeps its size, so they can be read on a phone.
#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace frameledger::analysis {

/// A scale that several timelines can share.
double timeline_top_ns(const Summary& summary);
std::string timeline_chart(const Summary& summary, double top_ns);
/// Of one capture, or of a base and a new one.
std::string distribution_chart(const std::vector<const Summary*>& summaries);
std::string pass_chart(const GpuSummary& gpu);
std::string worst_frame_charts(const Summary& summary);

}  // namespace frameledger::analysis
