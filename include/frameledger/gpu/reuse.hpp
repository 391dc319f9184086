// How a block's slots serve one frame after another: which are reset and read, and how stamps that
// an earlier run has left in them are told from new ones.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/block.hpp"

namespace frameledger::gpu {

/// Finds the first slot of a frame whose slots are reset by a command, and returns those that this
/// command must cover: none, if they are reset already.
///
/// A recorded reset can cost the GPU as much as several passes, however few slots it covers. So a
/// live frame goes past the stamps of those before it while its block has room. It does so only
/// after a whole-frame pair at the block's home, which shows later runs that those stamps are
/// there.
template <std::size_t MaxPasses>
FRAMELEDGER_HOT SlotRange place_frame(Block<MaxPasses>& block, std::uint32_t spare_slots,
                                      std::uint32_t frame_slots) noexcept {
  if (block.kind == FrameKind::live && block.pair_at_home && block.used_slots <= spare_slots) {
    block.first_slot = block.home_slot + block.used_slots;
    return {};
  }
  if (block.kind == FrameKind::reusable) {
    block.used_slots = detail::larger(block.used_slots, frame_slots);
  }
  block.first_slot = block.home_slot;
  block.pair_at_home = false;
  return {block.home_slot, block.used_slots};
}

template <std::size_t MaxPasses>
FRAMELEDGER_INLINE SlotRange range_of(const Block<MaxPasses>& block) noexcept {
  return {block.first_slot, 2 * block.pairs};
}

/// `rest` is empty unless a window of passes lies far from the whole-frame pair.
struct Written {
  SlotRange first;
  SlotRange rest;
};

/// A driver spends more on a slot than we do on a pass, so those outside a window are neither read
/// nor reset.
template <class Device, std::size_t MaxPasses>
FRAMELEDGER_INLINE Written written_by(const Block<MaxPasses>& block) noexcept {
  if constexpr (!TakesAnyRange<Device>) return {range_of(block), {}};
  constexpr std::uint32_t widest_gap_pairs = 8;
  const auto [first, end] = block.timed;
  if (FRAMELEDGER_LIKELY(first <= widest_gap_pairs)) return {{block.first_slot, 2 * end}, {}};
  return {{block.first_slot, 2}, {block.first_slot + 2 * first, 2 * (end - first)}};
}

template <std::size_t MaxPasses>
FRAMELEDGER_INLINE void note_run(Block<MaxPasses>& block, const Extent& run) noexcept {
  if (FRAMELEDGER_UNLIKELY(block.first_slot != block.home_slot)) return;
  block.last_run.origin = run.origin;  // one by one: a wide copy would stall on their stores
  block.last_run.length = run.length;
  block.pair_at_home = block.has_frame_pair();
}

template <std::size_t MaxPasses>
FRAMELEDGER_INLINE bool shows_old_stamps(const Block<MaxPasses>& block, Reset reset) noexcept {
  return (reset != Reset::host || block.kind == FrameKind::reusable) &&
         block.first_slot == block.home_slot;
}

/// For a block that shows old stamps. With no frame pair, the earliest stamp can be from any run
/// before, and in a heap with spare slots a stamp in the place of that pair shows that no reset has
/// run.
template <std::size_t MaxPasses>
FRAMELEDGER_HOT bool is_from_earlier_run(const Block<MaxPasses>& block, Extent seen,
                                         const TickRate& rate, bool home_pair_stamped) noexcept {
  if (!block.has_frame_pair() && home_pair_stamped) return true;
  if (block.last_run.length == 0 && seen.length != 0) return false;
  if (block.last_run.holds(seen.origin, rate)) return true;
  if (block.has_frame_pair() || seen.length == 0) return false;
  const std::uint64_t last_tick = seen.origin + static_cast<std::uint64_t>(seen.length) - 1;
  return block.last_run.holds(last_tick, rate);
}

}  // namespace frameledger::gpu
