// How much of one frame is timed on one queue.
#pragma once

#include <cstdint>

namespace frameledger::layer {

inline constexpr std::uint32_t most_batches = 2048;
inline constexpr std::uint32_t most_passes = 4096;
/// How many frames the GPU may be behind.
inline constexpr std::uint32_t frames_in_flight = 7;

}  // namespace frameledger::layer
