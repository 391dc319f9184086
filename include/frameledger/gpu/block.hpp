// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/budget.hpp"
#include "frameledger/gpu/device.hpp"
#include "frameledger/gpu/ticks.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Pair 0 of a block is the whole frame, so as a parent 0 means none.
using PairIndex = std::uint16_t;

struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,
    ended = 2,
    stamped = 4,
    batch = 8,  ///< a submission, not a pass
  };

  LabelId label;  ///< kept from the block's last frame, as the guess for this one
  PairIndex parent;
  PairIndex enclosing;  ///< the pass that its thread had open, which is usually the parent
  detail::Shared<std::uint8_t> state;
  std::uint8_t depth;
  std::uint8_t start_slots;  ///< more than 1 under multiview
  std::uint8_t end_slots;
  detail::Shared<bool> child_dropped;
};

/// One recording thread's place in a block.
struct Lane {
  detail::Shared<detail::ThreadId> thread;
  std::uint32_t next;  ///< pairs from here to `limit` are this thread's
  std::uint32_t limit;
  PairIndex last;  ///< the pass that it began last
};

inline constexpr std::size_t max_recording_threads = 64;

/// Hands out the pairs of the open frame to any number of threads, with no lock.
class PairAllocator {
 public:
  /// Pairs from `first` to `end` are free. The calling thread gets the fastest path.
  FRAMELEDGER_INLINE void restart(std::uint32_t first, std::uint32_t end) noexcept {
    if (guests_.load()) [[unlikely]] {
      for (Lane& lane : others_) lane = {};
      guests_.store(false);
      ever_shared_ = true;
    }
    // An atomic claim costs more than the rest of a pass. The first thread takes pairs in runs to
    // avoid it, but not once others record too, since they could not use what it left over.
    const std::uint32_t run = ever_shared_ ? 0 : detail::larger(expected_, first) - first;
    end_ = end;
    own_.thread.store(detail::this_thread());
    own_.next = first;
    own_.limit = detail::smaller(first + run, end);
    own_.last = 0;
    claimed_.store(own_.limit);
  }

  /// Null if too many threads record in this frame.
  FRAMELEDGER_INLINE Lane* lane() noexcept {
    if (own_.thread.load() == detail::this_thread()) [[likely]] {
      return &own_;
    }
    return guest_lane();
  }

  /// The first of `count` adjacent pairs, or 0 if there are not that many left.
  FRAMELEDGER_INLINE std::uint32_t take(Lane& lane, std::uint32_t count) noexcept {
    if (lane.next + count > lane.limit && !claim(lane, count)) [[unlikely]] {
      return 0;
    }
    const std::uint32_t pair = lane.next;
    lane.next = pair + count;
    return pair;
  }

  /// One past the last pair in use. Not while other threads record.
  FRAMELEDGER_INLINE std::uint32_t used() const noexcept {
    const std::uint32_t claimed = claimed_.load();
    return claimed == own_.limit ? own_.next : claimed;
  }

  /// Ends the frame, and returns used().
  FRAMELEDGER_INLINE std::uint32_t finish() noexcept { return expected_ = used(); }

 private:
  FRAMELEDGER_NOINLINE Lane* guest_lane() noexcept {
    const detail::ThreadId me = detail::this_thread();
    const std::uint64_t home = std::uint64_t{me} * 0x9E3779B97F4A7C15U >> 40U;
    for (std::size_t step = 0; step < max_recording_threads; ++step) {
      Lane& lane = others_[(home + step) % max_recording_threads];
      detail::ThreadId holder = lane.thread.load();
      if (holder == me) return &lane;
      if (holder == 0 && lane.thread.replace(holder, me)) {
        guests_.store(true);
        return &lane;
      }
    }
    return nullptr;
  }

  FRAMELEDGER_NOINLINE bool claim(Lane& lane, std::uint32_t count) noexcept {
    for (std::uint32_t claimed = claimed_.load();;) {
      const std::uint32_t first = claimed == lane.limit ? lane.next : claimed;
      if (first + count > end_) return false;
      if (claimed_.replace(claimed, first + count)) {
        lane.next = first;
        lane.limit = first + count;
        return true;
      }
    }
  }

  Lane own_{};
  std::uint32_t end_ = 0;
  std::uint32_t expected_ = 0;
  detail::Shared<std::uint32_t> claimed_{};
  detail::Shared<bool> guests_{};
  bool ever_shared_ = false;
  Lane others_[max_recording_threads]{};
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
  bool was_reset;   ///< its slots may be read: they have been reset at least once
  bool in_capture;  ///< it counts towards the capture numbered `capture`
  std::uint32_t first_slot;
  std::uint32_t pairs;  ///< in use, the whole-frame pair included
  std::uint32_t capture;
  std::uint32_t axis;
  std::uint64_t frame;
  std::uint64_t serial;
  std::int64_t earliest_ns;
  Extent last_run;  ///< a stamp in here is left over from that run
  detail::Shared<std::uint32_t> passes_dropped;
  detail::Shared<bool> batch_dropped;
  PassRecord records[1 + MaxPasses];

  bool has_frame_pair() const noexcept {
    return kind == FrameKind::live || kind == FrameKind::reusable;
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

/// Nothing while the block's commands have not finished. `stamps[0]` is its first slot.
template <std::size_t MaxPasses>
std::optional<Extent> extent_of(const Block<MaxPasses>& block, const Stamp* stamps,
                                const TickRate& rate) noexcept {
  if (block.has_frame_pair() && block.has_ended) [[likely]] {
    if (stamps[0].available == 0 || stamps[1].available == 0) return std::nullopt;
    if (rate.duration_ns(stamps[0].ticks, stamps[1].ticks)) [[likely]] {
      return Extent{stamps[0].ticks, rate.between(stamps[0].ticks, stamps[1].ticks)};
    }
  }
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

}  // namespace frameledger::gpu
