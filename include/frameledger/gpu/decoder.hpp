// Turns one block's stamps into a frame's spans, and tallies the passes that have none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/gpu/block.hpp"
#include "frameledger/gpu/frame_spans.hpp"
#include "frameledger/gpu/pack.hpp"
#include "frameledger/gpu/self_times.hpp"

namespace frameledger::gpu {

/// What became of one frame's passes.
struct FrameTally {
  std::uint32_t passes;   ///< that the host began, and that found a slot
  std::uint32_t stamped;  ///< of those, the ones that the budget let through
  std::uint32_t unnamed;  ///< their labels found no room
  std::uint32_t invalid;
  std::uint32_t incomplete;
};

/// A block that has been read. `stamps[0]` is its first slot, and its extent begins at `origin_ns`.
template <std::size_t MaxPasses>
struct Reading {
  const Block<MaxPasses>& block;
  Stamp* stamps;
  TickRate rate;
  Extent extent;
  std::int64_t origin_ns;
};

template <std::size_t MaxPasses>
class Decoder {
 public:
  /// Passes are in the order of their slots.
  FRAMELEDGER_INLINE const SpanCell* cells() const noexcept { return cells_; }
  FRAMELEDGER_INLINE const FrameHead& head() const noexcept { return cells_->head; }
  FRAMELEDGER_INLINE const FrameTally& tally() const noexcept { return tally_; }

  /// Calls `visit(label)` for each pass that has no span because the budget skipped it.
  template <class Visit>
  void for_each_skipped(Visit&& visit) const {
    for (std::uint32_t index = 0; index < skipped_count_; ++index) {
      if (skipped_[index].was_begun()) visit(skipped_[index].label);
    }
  }

  FRAMELEDGER_INLINE void decode(const Reading<MaxPasses>& in, std::uint8_t queue) noexcept {
    const Block<MaxPasses>& block = in.block;
    const std::uint32_t passes = block.pairs - 1;
    const bool ordinary = FRAMELEDGER_LIKELY(block.all_timed) &&
                          FRAMELEDGER_LIKELY(block.script.can_be_followed()) &&
                          FRAMELEDGER_LIKELY(block.script.is_in_slot_order()) &&
                          FRAMELEDGER_LIKELY(block.script.length() == passes) &&
                          FRAMELEDGER_LIKELY(has_frame_time(in));
    skipped_count_ = 0;
    if (!ordinary || FRAMELEDGER_UNLIKELY(!pack(block.records + 1, in.stamps, passes, in.rate,
                                                block.nested.load(), cells_ + 1))) {
      return decode_each(in, queue);
    }
    const auto frame_ns = static_cast<std::uint64_t>(in.rate.to_ns(in.extent.length));
    cells_->head = FrameHead::of(FrameHead::packed, in.origin_ns, frame_ns, queue,
                                 static_cast<std::uint32_t>(block.serial), passes);
    cells_->head.period_ns = in.rate.period_ns;
    tally_ = {passes, passes, 0, 0, 0};
  }

 private:
  FRAMELEDGER_INLINE static bool has_frame_time(const Reading<MaxPasses>& in) noexcept {
    return in.block.has_frame_pair() && in.block.has_ended &&
           in.rate.is_sound(in.stamps[0].ticks, in.stamps[1].ticks);
  }

  FRAMELEDGER_HOT void decode_each(const Reading<MaxPasses>& reading, std::uint8_t queue) noexcept {
    const Reading<MaxPasses> in = reading;  // a copy, which no store below can change
    const Block<MaxPasses>& block = in.block;
    bool has_frame = has_frame_time(in);
    auto frame_ns = static_cast<std::uint64_t>(in.rate.to_ns(in.extent.length));
    const PairRange timed = block.timed;
    tally_ = {};
    batches_.restart(!block.batch_dropped.load());
    skip(block.records + 1, timed.first - 1);

    std::uint32_t count = 0;
    for (std::uint32_t pair = timed.first; pair < timed.end; ++pair) {
      const PassRecord& record = block.records[pair];
      const std::uint8_t state = record.state.load();
      Span& span = cells_[1 + count].span;
      const bool measured = FRAMELEDGER_LIKELY((state & PassRecord::whole) == PassRecord::whole) &&
                            measure(in, pair, has_frame, span);
      if (measured && (state & PassRecord::batch) == 0) [[likely]] {
        span.label = record.label;
        span.depth = record.depth;
        cell_of_[pair] = static_cast<PairIndex>(++count);
        continue;
      }
      cell_of_[pair] = 0;
      if ((state & PassRecord::batch) != 0) {
        measured ? batches_.add(span) : batches_.lose_one();
      } else if (record.was_begun()) {
        count_unmeasured(in, pair);
      }
    }

    skip(block.records + timed.end, block.pairs - timed.end);
    tally_.stamped += count;
    const bool saw_all = timed.end - timed.first == block.pairs - 1;
    tally_.passes = saw_all ? tally_.passes + count : block.script.length();
    if (count != 0 && (block.nested.load() || block.passes_dropped.load() != 0)) {
      self_times_.set(block, cell_of_, cells_);
    }

    std::int64_t start_ns = in.origin_ns;
    std::uint64_t busy_ns = Span::unknown;
    if (batches_.are_whole()) [[unlikely]] {
      const IntervalUnion covered = batches_.cover();
      busy_ns = covered.busy_ns();
      if (!block.has_frame_pair()) {
        start_ns = covered.first_ns();
        frame_ns = covered.span_ns();
        has_frame = true;
      }
    }
    const bool plain = has_frame && frame_ns <= FrameHead::longest_ns;
    cells_->head = FrameHead::of(plain ? FrameHead::plain : FrameHead::passes_only, start_ns,
                                 frame_ns, queue, static_cast<std::uint32_t>(block.serial), count);
    cells_->head.busy_ns = busy_ns;
  }

  FRAMELEDGER_INLINE static bool measure(const Reading<MaxPasses>& in, std::size_t pair,
                                         bool has_frame, Span& span) noexcept {
    const Stamp& start = in.stamps[2 * pair];
    const Stamp& end = in.stamps[2 * pair + in.block.details[pair].start_slots];
    const TickRate& rate = in.rate;
    if (FRAMELEDGER_UNLIKELY(start.available == 0) || FRAMELEDGER_UNLIKELY(end.available == 0) ||
        !rate.is_sound(start.ticks, end.ticks)) {
      return false;
    }
    const std::int64_t offset = rate.between(in.extent.origin, start.ticks);
    const std::int64_t length = rate.between(start.ticks, end.ticks);
    // One outside its frame has a stamp from another queue's clock, or from an earlier frame.
    if (FRAMELEDGER_UNLIKELY(offset < 0 || length > in.extent.length - offset) && has_frame)
      return false;
    span.start_ns = in.origin_ns + rate.to_ns(offset);
    span.duration_ns = span.own_ns = static_cast<std::uint64_t>(rate.to_ns(length));
    return true;
  }

  FRAMELEDGER_INLINE void skip(const PassRecord* records, std::uint32_t count) noexcept {
    if (count == 0) return;
    std::memcpy(static_cast<void*>(skipped_ + skipped_count_), records, count * sizeof *records);
    skipped_count_ += count;
  }

  FRAMELEDGER_INLINE void count_unmeasured(const Reading<MaxPasses>& in,
                                           std::size_t pair) noexcept {
    const PassRecord& record = in.block.records[pair];
    ++tally_.passes;
    if (record.is(PassRecord::stamped)) {
      const bool ran = record.is(PassRecord::ended) && in.stamps[2 * pair].available != 0 &&
                       in.stamps[2 * pair + in.block.details[pair].start_slots].available != 0;
      ++tally_.stamped;
      ++(ran ? tally_.invalid : tally_.incomplete);
    } else if (record.label == 0) {
      ++tally_.unnamed;
    } else {
      skip(&record, 1);
    }
  }

  FrameTally tally_;
  std::uint32_t skipped_count_;
  SpanCell cells_[1 + MaxPasses];
  PairIndex cell_of_[1 + MaxPasses];  // for the timed pairs: 0 if it has no span
  PassRecord skipped_[MaxPasses];
  Batches<MaxPasses> batches_;
  SelfTimes<MaxPasses> self_times_;
};

}  // namespace frameledger::gpu
