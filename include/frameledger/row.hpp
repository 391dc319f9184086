// One frame's figures. docs/capture-format.md says what each one means.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frameledger {

/// For a cell in which 0 is a measurement. It holds the value plus 1, or 0 if there is none.
constexpr std::uint64_t measured_cell(std::uint64_t value) noexcept { return value + 1; }

struct Row {
  std::uint64_t interval_ns;

  // The seven phases. They sum to interval_ns exactly.
  std::uint64_t outside_ns;
  std::uint64_t texture_ns;
  std::uint64_t prepare_ns;
  std::uint64_t end_ns;
  std::uint64_t submit_ns;
  std::uint64_t present_ns;
  std::uint64_t wait_ns;

  std::uint64_t present_interval_ns;
  std::uint64_t present_calls;
  std::uint64_t start_ns;
  std::uint64_t dropped_before;

  // Parts of the phases.
  std::uint64_t outside_wait_ns;
  std::uint64_t sleep_ns;
  std::uint64_t pipeline_ns;
  std::uint64_t allocate_ns;
  std::uint64_t between_polls_ns;

  // Other threads.
  std::uint64_t other_texture_ns;
  std::uint64_t other_end_ns;
  std::uint64_t other_submit_ns;
  std::uint64_t other_present_ns;
  std::uint64_t other_wait_ns;
  std::uint64_t other_pipeline_ns;
  std::uint64_t other_allocate_ns;

  // Only with a timeline.
  std::uint64_t thread_wait_ns;
  std::uint64_t thread_cpu_cell;  ///< a measured_cell()

  /// Counts every callback that the recorder saw, kept or not. GPU spans refer to it.
  std::uint64_t serial;

  /// The interval less present and all known waits and sleep.
  constexpr std::uint64_t cpu_work_ns() const noexcept {
    const std::uint64_t idle_ns =
        present_ns + wait_ns + outside_wait_ns + sleep_ns + thread_wait_ns;
    return idle_ns < interval_ns ? interval_ns - idle_ns : 0;
  }
};

/// A row with cells for the host's CPU scopes and counters.
template <std::size_t Columns>
struct NamedRow : Row {
  std::uint64_t named[Columns];
};

template <>
struct NamedRow<0> : Row {};

/// The columns of a CPU scope and a counter (scopes.hpp). Both convert to false if there was no
/// free column, and using such a one does nothing.
struct ScopeId {
  std::uint16_t column = 0;
  explicit operator bool() const noexcept { return column != 0; }
};

struct CounterId {
  std::uint16_t column = 0;
  explicit operator bool() const noexcept { return column != 0; }
};

/// The frame whose spans were read from a timeline. It converts to false if there was none.
struct TimelineFrame {
  std::uint64_t serial = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t interval_ns = 0;
  explicit operator bool() const noexcept { return serial != 0; }
};

/// In a capture's `warning` note. The tool's verdict looks for it.
inline constexpr const char* no_calls_warning =
    "no submit, present or wait was timed, so any waiting counts as CPU work: hook the pointers "
    "that you call, and again after each reload";

struct Column {
  const char* name;
  std::uint64_t Row::*cell;
  bool may_be_absent = false;  ///< its cells are made by measured_cell()
};

/// In the order of the file. Partial captures rely on that order, so add only at the end.
inline constexpr Column columns[] = {
    {"interval_ns", &Row::interval_ns},
    {"outside_ns", &Row::outside_ns},
    {"texture_ns", &Row::texture_ns},
    {"prepare_ns", &Row::prepare_ns},
    {"end_ns", &Row::end_ns},
    {"submit_ns", &Row::submit_ns},
    {"present_ns", &Row::present_ns},
    {"wait_ns", &Row::wait_ns},
    {"present_interval_ns", &Row::present_interval_ns},
    {"present_calls", &Row::present_calls},
    {"start_ns", &Row::start_ns},
    {"dropped_before", &Row::dropped_before},
    {"outside_wait_ns", &Row::outside_wait_ns},
    {"sleep_ns", &Row::sleep_ns},
    {"pipeline_ns", &Row::pipeline_ns},
    {"allocate_ns", &Row::allocate_ns},
    {"other_texture_ns", &Row::other_texture_ns},
    {"other_end_ns", &Row::other_end_ns},
    {"other_submit_ns", &Row::other_submit_ns},
    {"other_present_ns", &Row::other_present_ns},
    {"other_wait_ns", &Row::other_wait_ns},
    {"other_pipeline_ns", &Row::other_pipeline_ns},
    {"other_allocate_ns", &Row::other_allocate_ns},
    {"between_polls_ns", &Row::between_polls_ns},
    {"thread_wait_ns", &Row::thread_wait_ns},
    {"thread_cpu_ns", &Row::thread_cpu_cell, true},
};

inline constexpr std::size_t column_count = sizeof columns / sizeof columns[0];
/// columns[1] to columns[phase_count] are the phases.
inline constexpr std::size_t phase_count = 7;
/// The columns from here on are written only if something was measured in them.
inline constexpr std::size_t first_optional_column = 12;

}  // namespace frameledger
