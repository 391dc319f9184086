// What a stream shows of its present frame to `frameledger run --stacks`, in a file of the run's
// folder that both map.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "layer/report.hpp"

namespace frameledger::layer {

/// Streams keep beacons only if the run's folder has a file of this name.
inline constexpr std::string_view beacons_wanted_file = "stacks";
inline constexpr std::string_view beacon_prefix = "beacon-";

/// Time that began at `since`, and how long it usually lasts. In the recorder's ticks.
template <class Number>
struct BasicStretch {
  Number since;
  Number usual;
  Number limit;  ///< Beyond this it is running long.
};

/// Laid out alike in 32-bit and 64-bit programs.
struct BeaconPage {
  using Number = std::atomic<std::uint64_t>;
  static constexpr std::uint64_t no_row = ~std::uint64_t{0};

  // What every timed call writes shares one cache line.
  Number sequence;  ///< Odd while the fields up to `ns_per_tick` change.
  BasicStretch<Number> stretch;
  Number call;  ///< The timed Call that the frame's thread is in, or 0.
  BasicStretch<Number> frame;
  Number row;  ///< that the frame will have, or `no_row` in warmup and after the capture
  Number frame_start_ns;
  std::atomic<double> ns_per_tick;

  std::atomic<std::int32_t> thread;
  std::int32_t pid;
  std::uint32_t pointer_bytes;
  std::uint32_t ticks_are_ns;  ///< of the monotonic clock. Otherwise they are the CPU's counter.
  std::atomic<std::uint64_t> is_ready;  ///< The fields without an atomic type are set, for good.
  FixedText<4096> path;                 ///< as in the stream's Report
};

static_assert(sizeof(BeaconPage) == 4208);

}  // namespace frameledger::layer
