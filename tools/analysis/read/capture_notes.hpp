// The part of a capture above its frame table.
#pragma once

#include "analysis/read/formats.hpp"

namespace frameledger::analysis {

/// Reads notes and counters into `capture`, and leaves `lines` on the frame table's header.
/// Returns the number of the counters line.
std::size_t read_notes(Lines& lines, Preamble preamble, const ReadOptions& options,
                       Capture& capture);

/// What the counters say is wrong with the capture: each a cause, then what to do about it.
struct Shortfall {
  std::string cause;
  std::string remedy;
  bool is_capacity_reached = false;
};
std::vector<Shortfall> shortfalls(const Capture& capture);

}  // namespace frameledger::analysis
