// The commands that a timer records around a pass and at the end of a frame: stamps, debug markers
// and resolves.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "frameledger/detail/gpu/block.hpp"
#include "frameledger/gpu/pass_recorder.hpp"

namespace frameledger::gpu {

/// `block` holds the frame that is being recorded.
template <class Device, std::size_t MaxPasses>
struct FrameCommands {
  Device& device;
  typename Device::Commands commands;
  Block<MaxPasses>& block;

  /// What a pass needs of this device. Its parent is left to the caller.
  FRAMELEDGER_INLINE static PassRequest request_for(const PassOptions& options) noexcept {
    const PassSlots widths{slots_for(options.view_mask), slots_for(options.end_view_mask)};
    return {PassRequest::enclosing, widths, options.timing};
  }

  /// `pair` is 0 for a pass that was dropped.
  template <class Names>
  FRAMELEDGER_INLINE Pass begin_pass(std::uint32_t pair,
                                     [[maybe_unused]] const Names& names) const noexcept {
    if (pair == 0) return {0, block.ticket};
    const Pass pass{block.first_slot + 2 * pair, block.ticket};
    const PassRecord& record = block.frame.passes.records[pair];
    const std::uint8_t state = record.state.load();
    if constexpr (HasMarkers<Device>) {
      if (device.has_markers() && (state & PassRecord::open) != 0) {
        device.begin_marker(commands, names.c_str(record.name));
      }
    }
    if ((state & PassRecord::stamped) != 0) device.stamp(commands, pass.start_slot);
    return pass;
  }

  FRAMELEDGER_INLINE void end_pass(Pass pass) const noexcept {
    PassList<MaxPasses>& list = block.frame.passes;
    const std::size_t pair = block.pair_of(pass);
    const std::uint8_t state = list.records[pair].end();
    if ((state & PassRecord::stamped) != 0) {
      device.stamp(commands, pass.start_slot + list.slots_of(pair, state).start);
    }
    if constexpr (HasMarkers<Device>) {
      if (device.has_markers() && (state & PassRecord::open) != 0) device.end_marker(commands);
    }
  }

  /// Once its list is closed. It also ends the markers of passes that were left open.
  FRAMELEDGER_INLINE void end_frame() const noexcept {
    if constexpr (HasMarkers<Device>) {
      std::uint32_t open = device.has_markers() ? block.frame.passes.count_open() : 0;
      for (; open != 0; --open) device.end_marker(commands);
    }
    block.frame.has_ended = block.frame.has_frame_pair();
    if (block.frame.has_ended) device.stamp(commands, block.first_slot + 1);
    if constexpr (requires { device.record_resolve(commands, SlotRange{}); }) {
      block.for_each_written([this](SlotRange run) { device.record_resolve(commands, run); });
    }
  }

 private:
  static std::uint8_t slots_for(std::uint32_t view_mask) noexcept {
    const bool just_one = view_mask == 0 || requires { Device::one_slot_a_stamp; };
    return static_cast<std::uint8_t>(just_one ? 1 : std::popcount(view_mask));
  }
};

}  // namespace frameledger::gpu
