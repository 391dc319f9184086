// Picks a part of a capture by time or by marks.
#pragma once

#include <string>
#include <string_view>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Each end is seconds from the start (`12.5`), seconds before the end (`-10`), or a mark, which
/// may have seconds added or taken off (`boss`, `boss#2`, `boss-5`). Empty for no limit.
struct Range {
  std::string from;
  std::string to;
};

/// Whether an end of a range would be read as seconds, so that it cannot be the name of a mark.
bool is_time(std::string_view text);

/// Keeps the frames that start in the range and after `skip_seconds`, and the marks there. Notes
/// in `capture.range` how much of it is missing. Throws `UsageError` if no frame is left, or a mark
/// is not there.
void keep_range(Capture& capture, const Range& range, double skip_seconds);

}  // namespace frameledger::analysis
