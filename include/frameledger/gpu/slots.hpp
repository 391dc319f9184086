// Where each timestamp of each frame in flight lives.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frameledger::gpu {

struct SlotPair {
  std::uint32_t start;
  std::uint32_t end;

  friend constexpr bool operator==(const SlotPair&, const SlotPair&) = default;
};

/// A heap of 64-bit slots with one block for each frame. A block holds the whole-frame pair, then
/// a pair for each pass.
struct BlockLayout {
  static constexpr std::uint32_t slot_bytes = 8;
  /// The most that WebGPU allows, and Metal under MoltenVK.
  static constexpr std::uint32_t portable_heap_slots = 4096;

  std::uint32_t passes;

  constexpr std::uint32_t slots_per_frame() const noexcept { return 2 * (passes + 1); }
  constexpr std::uint32_t first_slot(std::size_t frame) const noexcept {
    return static_cast<std::uint32_t>(frame) * slots_per_frame();
  }
  /// Slots to add to each of `blocks`, so that one recorded reset can serve several frames. They
  /// never take a heap past portable_heap_slots.
  constexpr std::uint32_t spare_slots(std::uint32_t blocks) const noexcept {
    const std::uint32_t widest_block = portable_heap_slots / blocks / 2 * 2;
    if (slots_per_frame() > widest_block) return slots_per_frame();
    const std::uint32_t room = widest_block - slots_per_frame();
    return room < 8 * slots_per_frame() ? room : 8 * slots_per_frame();
  }
  /// Pair 0 is the whole frame, and pair i + 1 is pass i.
  constexpr SlotPair pair(std::size_t frame, std::size_t index) const noexcept {
    const std::uint32_t start = first_slot(frame) + 2 * static_cast<std::uint32_t>(index);
    return {start, start + 1};
  }
};

/// The same for a pass list that is fixed at compile time. `frame` is below `Frames`.
template <std::size_t Passes, std::size_t Frames>
struct SlotLayout {
  static_assert(Frames > 0);

  static constexpr BlockLayout block{Passes};
  static constexpr std::uint32_t slots_per_frame = block.slots_per_frame();
  static constexpr std::uint32_t total_slots = block.first_slot(Frames);
  static constexpr std::uint32_t frame_block_bytes = slots_per_frame * BlockLayout::slot_bytes;

  static constexpr SlotPair whole_frame_pair(std::size_t frame) noexcept {
    return block.pair(frame, 0);
  }
  static constexpr SlotPair pass_pair(std::size_t frame, std::size_t pass) noexcept {
    return block.pair(frame, pass + 1);
  }
  static constexpr std::uint32_t frame_resolve_start(std::size_t frame) noexcept {
    return block.first_slot(frame);
  }
  static constexpr std::uint64_t frame_readback_byte_offset(std::size_t frame) noexcept {
    return std::uint64_t{block.first_slot(frame)} * BlockLayout::slot_bytes;
  }
};

}  // namespace frameledger::gpu
