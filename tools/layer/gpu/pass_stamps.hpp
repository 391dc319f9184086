// The stamps that the program's own command buffers write on one queue, once they are submitted.
#pragma once

#include <deque>
#include <unordered_map>

#include "layer/gpu/history.hpp"
#include "layer/gpu/limits.hpp"
#include "layer/gpu/own_commands.hpp"
#include "layer/gpu/pass_slots.hpp"

namespace frameledger::layer {

/// These two count from 1 on each queue, in the order of submission. 0 is none.
using BatchId = std::uint64_t;
using StampId = std::uint64_t;

/// Zeros if the batch never ran.
struct BatchTicks {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

class PassStamps {
 public:
  struct Added {
    StampId first;
    VkCommandBuffer copier;  ///< unless null, it must run after the batch's end stamp
  };

  PassStamps(const CopySupport& copying, OwnCommands& commands)
      : copying_(copying), commands_(commands) {}

  /// The batch writes the slots that are in use now.
  Added add(BatchId batch, PassSlots& slots);
  /// Reads the stamps of a batch that has finished. Call it for each, in order.
  FRAMELEDGER_NOINLINE void settle(BatchId batch, BatchTicks bounds, gpu::TickRate rate) noexcept;

  /// 0 if the stamp was not written, was overwritten, or is too old.
  std::uint64_t ticks(StampId id) const noexcept { return ticks_[id]; }

 private:
  struct Copy {
    std::unique_ptr<StampCopy> memory;
    std::unordered_map<std::uint32_t, VkCommandBuffer> copiers;  ///< by PassSlots::stamped
  };

  struct Run {
    BatchId batch;
    PassSlots* slots;
    const StampCopy* copy;
    std::uint32_t count;
  };

  VkCommandBuffer copier_for(const PassSlots& slots, Copy& copy);
  bool read(const Run& run, gpu::Stamp* out) const noexcept;

  const CopySupport& copying_;
  OwnCommands& commands_;
  std::deque<Run> runs_;  ///< not yet read
  std::unordered_map<const PassSlots*, Copy> copies_;
  StampId issued_ = 1;
  History<std::uint64_t, std::size_t{2} * most_passes*(frames_in_flight + 1)> ticks_;
};

}  // namespace frameledger::layer
