// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/budget.hpp"
#include "frameledger/gpu/device.hpp"
#include "frameledger/gpu/pairs.hpp"
#include "frameledger/gpu/script.hpp"
#include "frameledger/gpu/ticks.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,
    ended = 2,
    stamped = 4,
    batch = 8,  ///< a submission, not a pass
    multiview = 16,
    whole = stamped | ended,
  };

  // These three are laid out as at the end of a Span, and the decoder copies them as one word.
  LabelId label;  ///< kept from the block's last frame, as the guess for this one
  std::uint8_t depth;
  detail::Shared<std::uint8_t> state;

  PairIndex parent;
  PairIndex enclosing;       ///< the pass that its thread had open, which is usually the parent
  std::uint8_t start_slots;  ///< more than 1 under multiview
  std::uint8_t end_slots;
  bool by_host;
  detail::Shared<bool> child_dropped;
  detail::Shared<bool> ended_by_guest;  ///< while its own thread followed the script
};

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

  bool holds(std::uint64_t ticks, const TickRate& rate) const noexcept {
    const std::int64_t offset = rate.between(origin, ticks);
    return origin != 0 && offset >= 0 && (offset == 0 || offset < length);
  }
};

template <std::size_t MaxPasses>
struct Block {
  enum class State : std::uint8_t { free, recording, idle, pending };

  State state;
  FrameKind kind;
  bool fenced;      ///< the host has said that the GPU is done with it
  bool has_ended;   ///< the whole-frame pair has both stamps
  bool control;     ///< the budget times none of its passes
  bool mixed;       ///< it is neither a control nor a timed frame
  bool was_reset;   ///< its slots may be read: they have been reset at least once
  bool in_capture;  ///< it counts towards the capture numbered `capture`
  std::uint32_t first_slot;
  std::uint32_t pairs;       ///< in use, the whole-frame pair included
  std::uint32_t used_slots;  ///< the first so many may hold stamps, and the rest are reset
  std::uint32_t capture;
  std::uint32_t axis;
  std::uint64_t frame;
  std::uint64_t serial;
  std::int64_t earliest_ns;
  Extent last_run;  ///< a stamp in here is left over from that run
  detail::Shared<std::uint32_t> passes_dropped;
  detail::Shared<bool> batch_dropped;
  detail::Shared<bool> nested;  ///< some pass may have a parent
  bool all_timed;               ///< the budget skipped nothing
  PassRecord records[1 + MaxPasses];
  Script<MaxPasses> script;

  bool has_frame_pair() const noexcept {
    return kind == FrameKind::live || kind == FrameKind::reusable;
  }

  FRAMELEDGER_INLINE PairIndex pair_at(std::uint32_t slot) const noexcept {
    return static_cast<PairIndex>((slot - first_slot) / 2);
  }

  /// Gives the records the states that the script leaves them in when it stops before `next`,
  /// with `open` as the innermost pass that has not ended.
  void apply_script(const Step* next, const Step* open) noexcept {
    for (const Step* step = script.root() + 1; step != script.end(); ++step) {
      records[pair_at(step->start_slot)].state.store(step < next ? PassRecord::whole
                                                                 : PassRecord::unused);
    }
    for (; open != script.root(); open = open->enclosing) {
      records[pair_at(open->start_slot)].state.store(PassRecord::open | PassRecord::stamped);
    }
  }

  /// Calls `visit(range)` for each run of slots that was written, in order.
  template <class Visit>
  void for_each_written(Visit&& visit) const {
    SlotRange run{first_slot, has_frame_pair() ? (has_ended ? 2U : 1U) : 0U};
    for (std::uint32_t pair = 1; pair < pairs; ++pair) {
      const PassRecord& record = records[pair];
      const std::uint8_t pass = record.state.load();
      if ((pass & PassRecord::stamped) == 0) continue;
      const std::uint32_t first = first_slot + 2 * pair;
      if (first != run.first + run.count) {
        if (run.count != 0) visit(run);
        run = {first, 0};
      }
      run.count += record.start_slots + ((pass & PassRecord::ended) != 0 ? record.end_slots : 0U);
    }
    if (run.count != 0) visit(run);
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
  for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
    const PassRecord& record = block.records[pair];
    if ((record.state.load() & PassRecord::stamped) == 0) continue;
    take_in(stamps[2 * pair]);
    if ((record.state.load() & PassRecord::ended) != 0)
      take_in(stamps[2 * pair + record.start_slots]);
  }
  return extent;
}

/// Nothing while the block's commands have not finished. `stamps[0]` is its first slot.
template <std::size_t MaxPasses>
FRAMELEDGER_INLINE std::optional<Extent> extent_of(const Block<MaxPasses>& block,
                                                   const Stamp* stamps,
                                                   const TickRate& rate) noexcept {
  if (block.has_frame_pair() && block.has_ended) [[likely]] {
    if (stamps[0].available == 0 || stamps[1].available == 0) return std::nullopt;
    if (rate.is_sound(stamps[0].ticks, stamps[1].ticks)) [[likely]] {
      return Extent{stamps[0].ticks, rate.between(stamps[0].ticks, stamps[1].ticks)};
    }
  }
  const std::optional<Extent> hull = hull_of(block, stamps, rate);
  // Rebuilt from its numbers, so that the usual case above can stay in registers.
  if (!hull) return std::nullopt;
  return Extent{hull->origin, hull->length};
}

}  // namespace frameledger::gpu
