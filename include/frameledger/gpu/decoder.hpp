// Turns one block's stamps into spans: durations, self time and busy time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/block.hpp"
#include "frameledger/gpu/bulk_decode.hpp"
#include "frameledger/gpu/intervals.hpp"
#include "frameledger/gpu/ticks.hpp"
#include "frameledger/span.hpp"

namespace frameledger::gpu {

/// What became of one frame's passes.
struct FrameTally {
  std::uint32_t passes;   ///< that the host began, and that found a slot
  std::uint32_t stamped;  ///< of those, the ones that the budget let through
  std::uint32_t unnamed;  ///< their labels found no room
  std::uint32_t invalid;
  std::uint32_t incomplete;
};

template <std::size_t MaxPasses>
class Decoder {
 public:
  /// Index 0 is the whole frame, if has_frame(). Passes follow in the order of their slots.
  const Span* spans() const noexcept { return spans_; }
  std::uint32_t timed_passes() const noexcept { return count_ - 1; }
  bool has_frame() const noexcept { return has_frame_; }
  const FrameTally& tally() const noexcept { return tally_; }
  /// Labels of the passes that have no span, because the budget skipped them.
  const LabelId* skipped() const noexcept { return skipped_; }
  std::uint32_t skipped_count() const noexcept { return skipped_count_; }

  void clear() noexcept {
    count_ = 1;
    skipped_count_ = spanless_count_ = 0;
    has_frame_ = false;
    tally_ = {};
  }

  /// `stamps[0]` is the block's first slot.
  FRAMELEDGER_INLINE void decode(const Block<MaxPasses>& block, const Stamp* stamps,
                                 const TickRate& rate, const Origin& origin) noexcept {
    clear();
    interval_count_ = 0;
    batches_whole_ = !block.batch_dropped.load();
    const Input input{block, stamps, rate, origin};

    spans_[0].serial = origin.serial;
    spans_[0].queue = origin.queue;
    has_frame_ = block.has_frame_pair() && block.has_ended && measure(input, 0, 1, spans_[0]);
    spans_[0].own_ns = Span::unknown;

    if (FRAMELEDGER_LIKELY(block.all_timed) && FRAMELEDGER_LIKELY(has_frame_)) {
      count_ += static_cast<std::uint32_t>(decode_in_bulk(
          {block.records + 1, stamps + 2, block.pairs - 1, rate, origin, stamps[1].ticks},
          spans_ + 1));
    }
    for (std::uint32_t pair = count_; pair < block.pairs; ++pair) decode_one(input, pair);
    tally_.passes += timed_passes();
    tally_.stamped += timed_passes();
    if (block.nested.load() || block.passes_dropped.load() != 0) [[unlikely]] {
      set_self_times(block);
    }
    if (interval_count_ != 0) [[unlikely]] {
      merge_overlaps(block);
    }
  }

 private:
  /// Time that a child covers in span `owner`. Submissions belong to span 0.
  struct Interval {
    std::int64_t start_ns;
    std::int64_t end_ns;
    PairIndex owner;
  };

  struct Input {
    const Block<MaxPasses>& block;
    const Stamp* stamps;
    const TickRate& rate;
    const Origin& origin;
  };

  FRAMELEDGER_INLINE static bool measure(const Input& input, std::size_t start_slot,
                                         std::size_t end_slot, Span& span) noexcept {
    const Stamp& start = input.stamps[start_slot];
    const Stamp& end = input.stamps[end_slot];
    const TickRate& rate = input.rate;
    if (start.available == 0 || end.available == 0 || !rate.is_sound(start.ticks, end.ticks)) {
      return false;
    }
    span.start_ns = input.origin.ns;
    if (start.ticks != input.origin.ticks) {
      span.start_ns += rate.to_ns(rate.between(input.origin.ticks, start.ticks));
    }
    span.duration_ns = span.own_ns =
        static_cast<std::uint64_t>(rate.to_ns(rate.between(start.ticks, end.ticks)));
    return true;
  }

  FRAMELEDGER_NOINLINE void decode_one(const Input& input, std::uint32_t pair) noexcept {
    const PassRecord& record = input.block.records[pair];
    const std::uint8_t state = record.state.load();
    const std::size_t start_slot = 2 * std::size_t{pair};
    const std::size_t end_slot = start_slot + record.start_slots;
    Span& span = spans_[count_];
    const bool measured = (state & PassRecord::whole) == PassRecord::whole &&
                          measure(input, start_slot, end_slot, span) && lies_in_frame(span);
    if (measured && (state & PassRecord::batch) == 0) {
      span.label = record.label;
      span.depth = record.depth;
      span.serial = input.origin.serial;
      span.queue = input.origin.queue;
      ++count_;
      return;
    }
    spanless_[spanless_count_++] = static_cast<PairIndex>(pair);
    if (measured) {
      add_interval(0, span);
    } else if ((state & PassRecord::batch) != 0) {
      batches_whole_ = false;
    } else {
      count_unmeasured(record, input.stamps[start_slot], input.stamps[end_slot]);
    }
  }

  /// One that does not has a stamp from another queue's clock, or from an earlier frame.
  bool lies_in_frame(const Span& span) const noexcept {
    constexpr std::int64_t rounding_ns = 1;
    return !has_frame_ ||
           (span.start_ns >= spans_[0].start_ns && end_of(span) - rounding_ns <= end_of(spans_[0]));
  }

  static std::int64_t end_of(const Span& span) noexcept {
    return span.start_ns + static_cast<std::int64_t>(span.duration_ns);
  }

  void add_interval(PairIndex owner, const Span& span) noexcept {
    intervals_[interval_count_++] = {span.start_ns, end_of(span), owner};
  }

  void count_unmeasured(const PassRecord& record, const Stamp& start, const Stamp& end) noexcept {
    const std::uint8_t state = record.state.load();
    if (state == PassRecord::unused) return;
    ++tally_.passes;
    if ((state & PassRecord::stamped) != 0) {
      const bool ran = (state & PassRecord::ended) != 0 && start.available && end.available;
      ++tally_.stamped;
      ++(ran ? tally_.invalid : tally_.incomplete);
    } else if (record.label == 0) {
      ++tally_.unnamed;
    } else {
      skipped_[skipped_count_++] = record.label;
    }
  }

  /// Children that follow one another inside their parent are simply taken off it. If any do not,
  /// all are left to merge_overlaps().
  FRAMELEDGER_NOINLINE void set_self_times(const Block<MaxPasses>& block) noexcept {
    spanless_[spanless_count_] = 0;
    for (std::uint32_t pair = 1, spanless = 0; pair < block.pairs; ++pair) {
      const bool has_span = spanless_[spanless] != pair;
      span_of_[pair] = has_span ? static_cast<PairIndex>(pair - spanless) : PairIndex{0};
      spanless += has_span ? 0 : 1;
      reach_ns_[span_of_[pair]] = spans_[span_of_[pair]].start_ns;
    }
    bool in_sequence = true;
    for_each_child(block, [&](PairIndex parent, const Span& child) {
      in_sequence &= child.start_ns >= reach_ns_[parent] && end_of(child) <= end_of(spans_[parent]);
      reach_ns_[parent] = end_of(child);
      if (spans_[parent].own_ns != Span::unknown)
        spans_[parent].own_ns -= detail::smaller(child.duration_ns, spans_[parent].own_ns);
    });
    if (in_sequence) return;
    for_each_child(block, [this](PairIndex parent, const Span& child) {
      if (spans_[parent].own_ns != Span::unknown)
        spans_[parent].own_ns = spans_[parent].duration_ns;
      add_interval(parent, child);
    });
  }

  /// Visits the timed children of timed passes. A pass with any other child loses its self time.
  template <class Visit>
  FRAMELEDGER_INLINE void for_each_child(const Block<MaxPasses>& block, Visit&& visit) noexcept {
    for (std::uint32_t pair = 1, end = block.pairs; pair < end; ++pair) {
      const PassRecord& record = block.records[pair];
      const PairIndex own = span_of_[pair];
      if (record.child_dropped.load() && own != 0) spans_[own].own_ns = Span::unknown;
      if (record.parent == 0 || record.state.load() == PassRecord::unused) continue;
      const PairIndex parent = span_of_[record.parent];
      if (parent == 0) continue;
      if (own == 0) {
        spans_[parent].own_ns = Span::unknown;
      } else {
        visit(parent, spans_[own]);
      }
    }
  }

  FRAMELEDGER_NOINLINE void merge_overlaps(const Block<MaxPasses>& block) noexcept {
    const auto in_order = [](const Interval& a, const Interval& b) {
      return a.owner != b.owner ? a.owner < b.owner : a.start_ns < b.start_ns;
    };
    Interval* const end = intervals_ + interval_count_;
    if (!std::is_sorted(intervals_, end, in_order)) std::sort(intervals_, end, in_order);

    for (const Interval* next = intervals_; next != end;) {
      const PairIndex owner = next->owner;
      Span& span = spans_[owner];
      IntervalUnion covered;
      for (; next != end && next->owner == owner; ++next) {
        covered.add(owner == 0 ? next->start_ns : detail::larger(next->start_ns, span.start_ns),
                    owner == 0 ? next->end_ns : detail::smaller(next->end_ns, end_of(span)));
      }
      if (owner == 0) {
        set_busy_time(covered, block.has_frame_pair());
      } else if (span.own_ns != Span::unknown) {
        span.own_ns -= covered.busy_ns();
      }
    }
  }

  void set_busy_time(const IntervalUnion& batches, bool has_frame_pair) noexcept {
    if (!batches_whole_) return;
    if (!has_frame_pair) {
      spans_[0].start_ns = batches.first_ns();
      spans_[0].duration_ns = batches.span_ns();
      has_frame_ = true;
    }
    spans_[0].own_ns = batches.busy_ns();
  }

  std::uint32_t count_;
  std::uint32_t skipped_count_;
  std::uint32_t spanless_count_;
  std::uint32_t interval_count_;
  bool has_frame_;
  bool batches_whole_;
  FrameTally tally_;
  Span spans_[2 + MaxPasses];
  PairIndex spanless_[1 + MaxPasses];  // pairs with no span, in order
  PairIndex span_of_[1 + MaxPasses];
  std::int64_t reach_ns_[1 + MaxPasses];  // for each span, where its last child ended
  LabelId skipped_[MaxPasses];
  Interval intervals_[MaxPasses];
};

}  // namespace frameledger::gpu
