// A part of the query heap that serves one frame after another: which of its slots are reset and
// read, and how the stamps of an earlier run are told from new ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/detail/gpu/recorded_frame.hpp"
#include "frameledger/gpu/device.hpp"
#include "frameledger/gpu/pass.hpp"

namespace frameledger::gpu {

template <std::size_t MaxPasses>
struct Block {
  bool fenced = false;            ///< the host has said that the GPU is done with it
  bool was_reset = false;         ///< its slots may be read: they have been reset at least once
  bool pair_at_base = false;      ///< its first two slots are known to hold a whole-frame pair
  std::uint32_t base_slot = 0;    ///< where its part of the heap begins
  std::uint32_t first_slot = 0;   ///< of this frame: the base, or just past earlier frames' stamps
  std::uint32_t dirty_slots = 0;  ///< so many from the base may hold stamps; the rest are reset
  std::uint32_t ticket = 0;       ///< of its recording
  std::uint64_t number = 0;       ///< of its run
  Extent last_run{};              ///< the last from the base. A stamp in here is left from that run
  RecordedFrame<MaxPasses> frame;

  /// Finds the first slot of a frame whose slots are reset by a command, and returns those that
  /// the command must cover: none, if they are reset already.
  ///
  /// A recorded reset can cost the GPU as much as several passes, however few slots it covers. So
  /// a live frame takes the slots after those of earlier frames while the block has spare ones. It
  /// does so only behind a whole-frame pair at the base, which shows later runs that they are used.
  SlotRange place_frame(std::uint32_t spare_slots, std::uint32_t frame_slots) noexcept {
    if (frame.kind == FrameKind::live && pair_at_base && dirty_slots <= spare_slots) {
      first_slot = base_slot + dirty_slots;
      return {};
    }
    if (frame.kind == FrameKind::reusable) dirty_slots = detail::larger(dirty_slots, frame_slots);
    first_slot = base_slot;
    pair_at_base = false;
    return {base_slot, dirty_slots};
  }

  /// Slots from the base to past the last one that this frame may have written.
  std::uint32_t reach() const noexcept {
    return first_slot - base_slot + 2 * frame.passes.stamped.end;
  }

  /// For a pass of this frame.
  std::uint32_t pair_of(Pass pass) const noexcept { return (pass.start_slot - first_slot) / 2; }

  SlotRange all_slots() const noexcept { return {first_slot, 2 * frame.passes.pairs()}; }

  bool has_stamps() const noexcept {
    return frame.has_frame_pair() || frame.passes.stamped.end > 1;
  }

  /// Calls `visit(range)` for each run of slots that was written, in order.
  template <class Visit>
  void for_each_written(Visit&& visit) const {
    SlotRange run{first_slot, frame.has_frame_pair() ? (frame.has_ended ? 2U : 1U) : 0U};
    for (std::uint32_t pair = frame.passes.stamped.first; pair < frame.passes.stamped.end; ++pair) {
      const PassRecord& record = frame.passes.records[pair];
      if (!record.is(PassRecord::stamped)) continue;
      if (const std::uint32_t first = first_slot + 2 * pair; first != run.first + run.count) {
        if (run.count != 0) visit(run);
        run = {first, 0};
      }
      const PassSlots widths = frame.passes.slots_of(pair);
      run.count += widths.start + (record.is(PassRecord::ended) ? widths.end : 0U);
    }
    if (run.count != 0) visit(run);
  }

  /// Nothing while the frame's commands have not finished. `stamps[0]` is its first slot.
  std::optional<Extent> extent(const Stamp* stamps, const TickRate& rate) const noexcept {
    if (frame.has_ended) {
      if (stamps[0].available == 0 || stamps[1].available == 0) return std::nullopt;
      if (rate.is_sound(stamps[0].ticks, stamps[1].ticks)) {
        return Extent{stamps[0].ticks, rate.between(stamps[0].ticks, stamps[1].ticks)};
      }
    }
    return hull_of(stamps, rate);
  }

  /// Of all the frame's stamps that are there.
  FRAMELEDGER_NOINLINE std::optional<Extent> hull_of(const Stamp* stamps,
                                                     const TickRate& rate) const noexcept {
    std::optional<Extent> hull;
    if (frame.has_frame_pair()) widen(hull, stamps[0], rate);
    for (std::uint32_t pair = frame.passes.stamped.first; pair < frame.passes.stamped.end; ++pair) {
      const PassRecord& record = frame.passes.records[pair];
      if (!record.is(PassRecord::stamped)) continue;
      widen(hull, stamps[2 * pair], rate);
      if (!record.is(PassRecord::ended)) continue;
      widen(hull, stamps[2 * pair + frame.passes.slots_of(pair).start], rate);
    }
    return hull;
  }

  void note_run(Extent run) noexcept {
    if (first_slot != base_slot) return;
    last_run = run;
    pair_at_base = frame.has_frame_pair();
  }

  /// True if its slots show their old stamps until the frame's own reset has run.
  bool shows_old_stamps(Reset reset) const noexcept {
    return (reset != Reset::host || frame.kind == FrameKind::reusable) && first_slot == base_slot;
  }

  /// For a block that shows old stamps. With no frame pair, the earliest stamp can be from any run
  /// before, and a stamp in the place of that pair shows that no reset has run.
  bool is_from_earlier_run(Extent seen, const TickRate& rate, bool base_stamped) const noexcept {
    if (!frame.has_frame_pair() && base_stamped) return true;
    if (last_run.length == 0 && seen.length != 0) return false;
    if (last_run.holds(seen.origin, rate)) return true;
    if (frame.has_frame_pair() || seen.length == 0) return false;
    return last_run.holds(seen.origin + static_cast<std::uint64_t>(seen.length) - 1, rate);
  }

 private:
  static void widen(std::optional<Extent>& hull, const Stamp& stamp,
                    const TickRate& rate) noexcept {
    if (stamp.available == 0) return;
    if (!hull || hull->origin == 0) hull = Extent{stamp.ticks, 0};
    if (stamp.ticks == 0) return;
    if (const std::int64_t offset = rate.between(hull->origin, stamp.ticks); offset >= 0) {
      hull->length = detail::larger(hull->length, offset);
    } else {
      const std::uint64_t last = hull->origin + static_cast<std::uint64_t>(hull->length);
      hull = Extent{stamp.ticks, rate.between(stamp.ticks, last)};
    }
  }
};

}  // namespace frameledger::gpu
