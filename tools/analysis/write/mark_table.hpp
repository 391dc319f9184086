#pragma once

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// Each mark, with the worst frame just before it: a player marks a stutter once it is over. One
/// that comes long after the last frame says that instead.
Table mark_table(const Summary& summary, std::size_t most_rows);
/// The same in a line for each of the last `most` marks, the longest hitch first.
std::vector<std::string> describe_marks(const Summary& summary, std::size_t most);
/// The frame that set off the flight recorder, or nothing.
std::string describe_trigger(const Summary& summary);

}  // namespace frameledger::analysis
