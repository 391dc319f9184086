// What sampled stacks add to the summary. All text in it is printable.
#pragma once

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// A template's arguments can fill a page. `--json` has them.
std::string short_name(std::string_view name);
/// "level.cpp:120", or else the library.
std::string describe_place(const StackFunction& function, std::uint32_t line);
/// A note that `--stacks` could explain the hitches with no cause. Empty if it could not.
std::string suggest_stacks(StacksAdvice advice);

/// The stack of the worst hitch of each of the costliest functions.
Table stack_table(const Summary& summary, std::size_t most_stacks);
/// From the even sample of all frames.
Table function_table(const Summary& summary, std::size_t most_rows);

}  // namespace frameledger::analysis
