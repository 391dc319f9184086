// What a capture is asked for, and what it counts on the way.
#pragma once

#include <cstdint>

#include "frameledger/detail/platform.hpp"
#include "frameledger/status.hpp"

namespace frameledger {

enum class WhenFull : std::uint8_t {
  stop,       ///< end the capture, and set capacity_reached
  drop,       ///< count new frames as lost until a reader makes room: for streaming
  overwrite,  ///< keep the newest frames: for the flight recorder and live figures
};

/// A capture ends at whichever limit it meets first, or on stop().
struct Request {
  static constexpr double no_time_limit = 1e300;
  static constexpr std::uint64_t no_frame_limit = ~std::uint64_t{0};

  double seconds = no_time_limit;
  std::uint32_t warmup_frames = 120;
  std::uint64_t frames = no_frame_limit;
  WhenFull when_full = WhenFull::stop;

  constexpr Status check() const noexcept {
    if (!(seconds > 0)) return {Error::bad_seconds};
    if (frames == 0) return {Error::bad_frames};
    return {};
  }

  constexpr std::uint64_t duration_ns() const noexcept {
    constexpr double longest_seconds = 9e9;
    const double limited = detail::smaller(seconds, longest_seconds);
    return static_cast<std::uint64_t>(limited * 1e9 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  }
};

/// docs/capture-format.md describes each. They count from the end of warmup.
template <class Count>
struct BasicCounters {
  Count capacity_reached;
  Count api_failures;
  Count swapchain_changes;
  Count abandoned_frames;
  Count clock_faults;
  Count overrun_frames;
  Count dropped_frames;
};

using Counters = BasicCounters<std::uint64_t>;

}  // namespace frameledger
