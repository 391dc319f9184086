// What is known about a frame from its recording, while its stamps are still to come.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/gpu/pass_list.hpp"
#include "frameledger/gpu/budget.hpp"

namespace frameledger::gpu {

enum class FrameKind : std::uint8_t {
  live,      ///< recorded and run once, inside the whole-frame pair
  batched,   ///< the same, but its submissions are timed instead of the whole
  reusable,  ///< recorded once and run many times
  round,     ///< passes alone, for resolve()
};

/// Where the recorder stood when a run of a GPU frame began.
struct CpuFrame {
  std::uint64_t serial;
  std::int64_t start_ns;
  std::uint32_t capture;
  std::uint32_t axis;
  bool in_capture;
};

template <std::size_t MaxPasses>
struct RecordedFrame {
  FrameKind kind{};
  FrameRole role{};
  bool has_ended = false;  ///< the whole-frame pair has both stamps
  CpuFrame cpu{};
  PassList<MaxPasses> passes;

  bool has_frame_pair() const noexcept {
    return kind == FrameKind::live || kind == FrameKind::reusable;
  }
};

}  // namespace frameledger::gpu
