// The one account of each frame: what was work, a known wait, sleep, or is not known. The verdict,
// the tables, the budgets and comparisons all read it. docs/analysis.md gives the rules in words.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

struct Capture;

/// What shows why a frame's thread was idle outside the timed waits and the marked sleep.
enum class Idle : std::uint8_t {
  never,
  in_graphics,  ///< It waited in a submit, between polls, or for a thread that waited for the GPU.
  seen_asleep,  ///< The layer found it in a call to sleep.
  even_rate,    ///< Frames keep to a timer.
  limiter,      ///< The time between callbacks shrinks as they grow. It may hold work as well.
  unexplained,
};
inline constexpr std::size_t idle_count = 6;

/// One value for each row. A column of zeros is empty, and so are all of them for other tools'
/// files. Work, both waits, sleep and unknown add up to the interval.
struct Account {
  Column work_ns;
  /// The part of the work that may be sleep or a wait: nothing in the capture shows which.
  Column unproven_ns;
  Column wait_ns;
  Column thread_wait_ns;  ///< Marked waits for other threads, unless those wait for the GPU.
  Column sleep_ns;
  Column unknown_ns;
  std::vector<Idle> idle;
  /// Long stretches of a library's capture in which no submit, present or wait was timed.
  RowSet untimed;

  /// The work without its unproven part.
  Column known_work_ns() const;
  /// Whether that part is a tenth of the work or more.
  bool is_much_unproven() const;
};

Account account_for(const Capture& capture);

}  // namespace frameledger::analysis
