// Turns one block's stamps into spans: durations, self time and busy time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/gpu/block.hpp"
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

  /// `stamps[0]` is the block's first slot. The extent's origin lies at `model.start_ns`, and each
  /// span takes its serial and queue from `model`. `latest[label]` gets each duration plus 1.
  FRAMELEDGER_INLINE void decode(const Block<MaxPasses>& block, const Stamp* stamps,
                                 const TickRate& rate, const Extent& extent, const Span& model,
                                 std::uint64_t* latest) noexcept {
    clear();
    interval_count_ = 0;
    batches_whole_ = !block.batch_dropped.load();
    const Input input{block, stamps, rate, extent.origin, model, latest};
    const ShortScale scale(rate, extent);

    spans_[0] = model;
    has_frame_ = block.has_frame_pair() && block.has_ended && measure(input, 0, 1, spans_[0]);
    spans_[0].own_ns = Span::unknown;

    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      if (scale.usable()) pair = decode_sound_run(input, scale, pair);
      if (pair < block.pairs) decode_one(input, pair);
    }
    tally_.passes += timed_passes();
    tally_.stamped += timed_passes();
    if (block.nested.load() || block.passes_dropped.load() != 0) set_self_times(block);
    if (interval_count_ != 0) merge_overlaps(block);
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
    std::uint64_t origin;
    const Span& model;
    std::uint64_t* latest;
  };

  /// Ticks to nanoseconds in one multiplication, for a frame that is short and does not wrap.
  struct ShortScale {
    static constexpr unsigned shift = 32;
    static constexpr double longest_ns = 1e9;

    std::uint64_t length = 0;
    std::uint64_t factor = 0;

    FRAMELEDGER_INLINE ShortScale(const TickRate& rate, const Extent& extent) noexcept {
      const auto ticks = static_cast<std::uint64_t>(extent.length);
      const std::uint64_t end = extent.origin + ticks;
      const bool wraps = end < extent.origin || (end >> 1U) >> (rate.valid_bits - 1) != 0;
      if (wraps || static_cast<double>(extent.length) * rate.period_ns > longest_ns) return;
      length = ticks;
      factor = static_cast<std::uint64_t>(static_cast<std::int64_t>(rate.period_ns * 0x1p32));
    }
    bool usable() const noexcept { return factor != 0; }
    FRAMELEDGER_INLINE std::uint64_t ns(std::uint64_t ticks) const noexcept {
      return (ticks * factor + (std::uint64_t{1} << (shift - 1))) >> shift;
    }
  };

  /// The usual case, as a tight loop: ordinary passes that lie inside the frame. Returns the first
  /// pair that is not one.
  FRAMELEDGER_NOINLINE std::uint32_t decode_sound_run(const Input& input, const ShortScale scale,
                                                      std::uint32_t first) noexcept {
    static_assert(offsetof(PassRecord, state) == 3 &&
                  offsetof(Span, queue) == offsetof(Span, serial) + 7 &&
                  offsetof(Span, label) == offsetof(Span, serial) + 4 &&
                  std::endian::native == std::endian::little);
    const std::uint64_t origin = input.origin;
    const auto origin_ns = static_cast<std::uint64_t>(input.model.start_ns);
    const std::uint64_t whole_to_queue = PassRecord::whole ^ input.model.queue;
    const std::uint64_t identity = whole_to_queue << 56U | input.model.serial;
    std::uint64_t* const latest = input.latest;
    const PassRecord* record = input.block.records + first;
    const PassRecord* const end = input.block.records + input.block.pairs;
    const Stamp* stamp = input.stamps + 2 * std::size_t{first};
    Span* out = spans_ + count_;
    for (; record != end; ++record, stamp += 2, ++out) {
      const std::uint64_t word =
          detail::word_at<std::uint32_t>(reinterpret_cast<const char*>(record));
      const std::uint64_t start = stamp[0].ticks - origin;
      const std::uint64_t finish = stamp[1].ticks - origin;
      if (word >> 24U != PassRecord::whole || (stamp[0].available & stamp[1].available) == 0 ||
          start > finish || finish > scale.length) [[unlikely]] {
        break;
      }
      const std::uint64_t duration_ns = scale.ns(finish - start);
      const std::uint64_t tail = word << 32U ^ identity;
      out->start_ns = static_cast<std::int64_t>(origin_ns + scale.ns(start));
      out->duration_ns = out->own_ns = duration_ns;
      std::memcpy(reinterpret_cast<char*>(out) + offsetof(Span, serial), &tail, sizeof tail);
      latest[static_cast<LabelId>(word)] = duration_ns + 1;
    }
    const auto decoded = static_cast<std::uint32_t>(out - spans_) - count_;
    count_ += decoded;
    return first + decoded;
  }

  FRAMELEDGER_INLINE static bool measure(const Input& input, std::size_t start_slot,
                                         std::size_t end_slot, Span& span) noexcept {
    const Stamp& start = input.stamps[start_slot];
    const Stamp& end = input.stamps[end_slot];
    const TickRate& rate = input.rate;
    if (start.available == 0 || end.available == 0 || !rate.is_sound(start.ticks, end.ticks)) {
      return false;
    }
    span = input.model;
    if (start.ticks != input.origin)
      span.start_ns += rate.to_ns(rate.between(input.origin, start.ticks));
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
                          measure(input, start_slot, end_slot, span);
    if (measured && (state & PassRecord::batch) == 0) {
      span.label = record.label;
      span.depth = record.depth;
      input.latest[record.label] = span.duration_ns + 1;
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
