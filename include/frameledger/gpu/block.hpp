// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/gpu/device.hpp"
#include "frameledger/gpu/record.hpp"
#include "frameledger/gpu/script.hpp"
#include "frameledger/gpu/ticks.hpp"

namespace frameledger::gpu {

enum class FrameKind : std::uint8_t {
  live,      ///< recorded and run once, inside the whole-frame pair
  batched,   ///< the same, but its submissions are timed instead of the whole
  reusable,  ///< recorded once and run many times
  one_shot,  ///< passes alone, for resolve()
};

/// The ticks that one run of a block spans.
struct Extent {
  std::uint64_t origin;  ///< 0 if the driver gave nothing but zeros
  std::int64_t length;

  FRAMELEDGER_INLINE bool holds(std::uint64_t ticks, const TickRate& rate) const noexcept {
    const std::int64_t offset = rate.between(origin, ticks);
    return origin != 0 && offset >= 0 && (offset == 0 || offset < length);
  }
};

struct PairRange {
  std::uint32_t first;
  std::uint32_t end;
};

template <std::size_t MaxPasses>
struct Block {
  enum class State : std::uint8_t { free, recording, idle, pending };

  State state;
  FrameKind kind;
  bool fenced;        ///< the host has said that the GPU is done with it
  bool has_ended;     ///< the whole-frame pair has both stamps
  bool control;       ///< the budget times none of its passes
  bool mixed;         ///< it is neither a control nor a timed frame
  bool was_reset;     ///< its slots may be read: they have been reset at least once
  bool in_capture;    ///< it counts towards the capture numbered `capture`
  bool all_timed;     ///< the budget skipped nothing
  bool pair_at_home;  ///< its first two slots are known to hold a whole-frame pair
  detail::Shared<bool> batch_dropped;
  detail::Shared<bool> nested;  ///< some pass may have a parent
  std::uint32_t home_slot;      ///< where its part of the heap begins
  std::uint32_t first_slot;  ///< of this frame: its home, or just past the stamps of earlier ones
  std::uint32_t used_slots;  ///< so many from its home may hold stamps, and the rest are reset
  std::uint32_t pairs;       ///< in use, the whole-frame pair included
  PairRange timed;           ///< no pass outside it has stamps
  std::uint32_t all_sampled_at;  ///< each label in the script was timed in this frame, or later
  detail::Shared<std::uint32_t> passes_dropped;
  std::uint32_t capture;
  std::uint32_t axis;
  std::uint64_t frame;
  std::uint64_t serial;
  std::int64_t earliest_ns;
  Extent last_run;  ///< the last one from its home. A stamp in here is left over from that run
  Script<MaxPasses> script;
  alignas(64) PassRecord records[1 + MaxPasses + 8];  // with room to read a whole last group
  PassDetails details[1 + MaxPasses];

  FRAMELEDGER_INLINE bool has_frame_pair() const noexcept {
    return FRAMELEDGER_LIKELY(kind == FrameKind::live || kind == FrameKind::reusable);
  }

  FRAMELEDGER_INLINE PairIndex pair_at(std::uint32_t slot) const noexcept {
    return static_cast<PairIndex>((slot - first_slot) / 2);
  }

  /// Slots from its home to past the last one that this frame may have written.
  FRAMELEDGER_INLINE std::uint32_t reach() const noexcept {
    return first_slot - home_slot + 2 * timed.end;
  }

  /// For a frame that will follow the script: only the passes in `window` get stamps.
  FRAMELEDGER_HOT void time_only(PairRange window) noexcept {
    set_timed(timed, false);
    set_timed(window, true);
    timed = window;
  }

  /// Gives the records the states that the script leaves them in when it stops before `next`,
  /// with `open` as the innermost pass that has not ended.
  void cut_script(const Step* next, const Step* open) noexcept {
    for (const Step* step = next; step != script.end(); ++step) {
      records[step->slot / 2].state.store(PassRecord::unused);
    }
    for (const Step* step = open; step != script.root(); step = step->enclosing) {
      records[step->slot / 2].change(PassRecord::ended, PassRecord::open);
    }
    script.cut(next, open);
  }

  /// Calls `visit(range)` for each run of slots that was written, in order.
  template <class Visit>
  void for_each_written(Visit&& visit) const {
    SlotRange run{first_slot, has_frame_pair() ? (has_ended ? 2U : 1U) : 0U};
    for (std::uint32_t pair = timed.first; pair < timed.end; ++pair) {
      if (!records[pair].is(PassRecord::stamped)) continue;
      const std::uint32_t first = first_slot + 2 * pair;
      if (first != run.first + run.count) {
        if (run.count != 0) visit(run);
        run = {first, 0};
      }
      run.count += details[pair].start_slots;
      if (records[pair].is(PassRecord::ended)) run.count += details[pair].end_slots;
    }
    if (run.count != 0) visit(run);
  }

 private:
  FRAMELEDGER_INLINE void set_timed(PairRange range, bool on) noexcept {
    for (std::uint32_t pair = range.first; pair < range.end; ++pair) {
      if (!records[pair].was_begun()) continue;
      records[pair].state.store(on ? PassRecord::whole : PassRecord::ended);
      script.set_timed(details[pair].step, on);
    }
  }
};

/// The hull of the stamps that were written.
template <std::size_t MaxPasses>
FRAMELEDGER_NOINLINE std::optional<Extent> hull_of(const Block<MaxPasses>& block,
                                                   const Stamp* stamps,
                                                   const TickRate& rate) noexcept {
  std::optional<Extent> extent;
  const auto take_in = [&](const Stamp& stamp) {
    if (stamp.available == 0) return;
    if (!extent || extent->origin == 0) extent = Extent{stamp.ticks, 0};
    if (stamp.ticks == 0) return;
    const std::int64_t offset = rate.between(extent->origin, stamp.ticks);
    if (offset >= 0) {
      extent->length = detail::larger(extent->length, offset);
    } else {
      *extent = {stamp.ticks,
                 rate.between(stamp.ticks, extent->origin + std::uint64_t(extent->length))};
    }
  };
  if (block.has_frame_pair()) take_in(stamps[0]);
  for (std::uint32_t pair = block.timed.first; pair < block.timed.end; ++pair) {
    const PassRecord& record = block.records[pair];
    if (!record.is(PassRecord::stamped)) continue;
    take_in(stamps[2 * pair]);
    if (record.is(PassRecord::ended)) take_in(stamps[2 * pair + block.details[pair].start_slots]);
  }
  return extent;
}

/// False while the block's commands have not finished. `stamps[0]` is its first slot.
template <std::size_t MaxPasses>
FRAMELEDGER_INLINE bool find_extent(const Block<MaxPasses>& block, const Stamp* stamps,
                                    const TickRate& rate, Extent& extent) noexcept {
  if (block.has_frame_pair() && block.has_ended) [[likely]] {
    if (FRAMELEDGER_UNLIKELY(stamps[0].available == 0 || stamps[1].available == 0)) return false;
    if (rate.is_sound(stamps[0].ticks, stamps[1].ticks)) [[likely]] {
      extent = {stamps[0].ticks, rate.between(stamps[0].ticks, stamps[1].ticks)};
      return true;
    }
  }
  const std::optional<Extent> hull = hull_of(block, stamps, rate);
  if (hull) extent = {hull->origin, hull->length};  // one by one, so that it can stay in registers
  return hull.has_value();
}

}  // namespace frameledger::gpu
