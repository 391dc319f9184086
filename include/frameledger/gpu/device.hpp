// What the timer needs from a graphics API. A back end is a movable type with these members:
//
//   using Commands = ...;   what stamps are recorded into
//   using Fence = ...;      what resolve() waits for
//
//   Result open(std::uint32_t slot_count);    creates the heap, with every slot ready for use
//   TickRate rate() const;
//   Reset reset_kind() const;
//   bool can_record_reset() const;            needed for pre-recorded frames
//   void record_reset(Commands, SlotRange);   makes slots writable when the commands run
//   void recycle(SlotRange);                  the GPU is done with these: reset or unmap them
//   void stamp(Commands, std::uint32_t slot); once all earlier work has finished. On any thread
//   Readback read(SlotRange, Stamp* out);     never blocks
//   Result wait(Fence, std::uint64_t timeout_ns);
//
// and, where the API has them:
//
//   Result open(std::uint32_t slot_count, std::uint32_t blocks);  instead, to learn the blocks
//   static constexpr bool one_slot_a_stamp = true;           view masks take no further slots
//   static constexpr bool takes_any_range = true;            ranges need not start at a block
//   void record_resolve(Commands, SlotRange);  called for each run of written slots
//   Result wait_until_readable(SlotRange, std::uint64_t timeout_ns);  after a wait() that may block
//   std::optional<GpuTime> gpu_time();
//   bool has_markers() const;
//   void begin_marker(Commands, const char*);
//   void end_marker(Commands);
//
// With takes_any_range and Reset::commands, a slot that was reset must read as not available.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/detail/gpu/ticks.hpp"

namespace frameledger::gpu {

struct SlotRange {
  std::uint32_t first;
  std::uint32_t count;
};

struct alignas(8) Stamp {  // as Vulkan needs it, on 32-bit systems too
  std::uint64_t ticks;
  std::uint64_t available;  ///< an API with no such flag gives 1
};

/// The GPU's clock, read from the CPU.
struct GpuTime {
  std::uint64_t ticks;
  std::uint64_t deviation_ns;
};

/// For an API that resolves a frame's slots into a buffer, all or none.
inline void copy_resolved(const void* ticks, std::uint32_t count, Stamp* out) noexcept {
  for (std::size_t slot = 0; slot < count; slot += 2) {  // ranges hold whole pairs
    std::uint64_t pair[2];
    std::memcpy(pair, static_cast<const char*>(ticks) + slot * sizeof *pair, sizeof pair);
    out[slot] = {pair[0], 1};
    out[slot + 1] = {pair[1], 1};
  }
}

template <class Device>
concept TakesAnyRange = Device::takes_any_range;

template <class Device>
concept HasMarkers = requires(Device& device) {
  device.has_markers();
};

enum class Readback : std::uint8_t { done, not_yet, failed, device_lost };

enum class Reset : std::uint8_t {
  host,      ///< recycle() resets, so an available stamp is a new one
  commands,  ///< record_reset() does; until it has run, slots show their old stamps
};

}  // namespace frameledger::gpu
