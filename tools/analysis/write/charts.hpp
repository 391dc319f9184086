// The report's charts, as HTML and inline SVG. Their size does not depend on the capture's.
// Shapes stretch with the page, but text keeps its size, so they can be read on a phone.
#pragma once

#include <string>
#include <vector>

#include "analysis/write/findings.hpp"

namespace frameledger::analysis {

/// From the start of the first frame to the end of the last: the width of each graph over time.
double drawn_length_ns(const Capture& capture);
/// A scale that several frame graphs can share.
double frame_graph_top_ns(const Summary& summary);
/// Every frame's time, with the marks. Hitches link to those of `findings` that explain them.
std::string frame_graph(const Summary& summary, double top_ns,
                        const std::vector<Finding>& findings);
/// Of one capture, or of a base and a new one.
std::string distribution_chart(const std::vector<const Summary*>& summaries);

/// The timeline of the worst frame, beside that of the ordinary one.
std::string frame_chart(const Capture& capture, const Finding& finding);

/// Of the stacks that were sampled in its frames. Empty if there are none, like the next.
std::string flame_chart(const Capture& capture, const Finding& finding);
/// Of the even sample of all frames.
std::string even_flame_chart(const Capture& capture);

// Tables with a small graph in each row. Empty if there is nothing to show.
std::string scope_graphs(const Summary& summary);
std::string pass_graphs(const Summary& summary);
std::string counter_graphs(const Summary& summary);

}  // namespace frameledger::analysis
