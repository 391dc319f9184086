// Turns one block's stamps into spans: durations, self time and busy time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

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
    skipped_count_ = 0;
    has_frame_ = false;
    tally_ = {};
  }

  /// `stamps[0]` is the block's first slot. The stamp `origin` lies at `model.start_ns`, and each
  /// span takes its serial and queue from `model`. Calls `sampled(label, ns)` for each pass.
  template <class Sampled>
  FRAMELEDGER_INLINE void decode(const Block<MaxPasses>& block, const Stamp* stamps,
                                 const TickRate rate, const std::uint64_t origin, const Span model,
                                 Sampled&& sampled) noexcept {
    clear();
    const auto measure = [&](const Stamp& start, const Stamp& end, Span& span) {
      const std::optional<std::uint64_t> duration_ns = rate.duration_ns(start.ticks, end.ticks);
      if (start.available == 0 || end.available == 0 || !duration_ns) return false;
      span.start_ns = model.start_ns + rate.to_ns(rate.between(origin, start.ticks));
      span.duration_ns = span.own_ns = *duration_ns;
      span.serial = model.serial;
      span.queue = model.queue;
      return true;
    };

    constexpr std::uint8_t whole = PassRecord::stamped | PassRecord::ended;
    Span* out = spans_ + 1;
    std::uint32_t depths = 0;
    interval_count_ = 0;
    batches_whole_ = !block.batch_dropped.load();
    for (std::uint32_t pair = 1, pairs = block.pairs; pair < pairs; ++pair) {
      const PassRecord& record = block.records[pair];
      const std::uint8_t state = record.state.load();
      const Stamp& start = stamps[2 * pair];
      const Stamp& end = stamps[2 * pair + record.start_slots];
      depths |= record.depth;
      if (state == whole && measure(start, end, *out)) [[likely]] {
        out->label = record.label;
        out->depth = record.depth;
        if (record.child_dropped.load()) [[unlikely]] {
          out->own_ns = Span::unknown;
        }
        sampled(record.label, out->duration_ns);
        span_of_[pair] = static_cast<PairIndex>(out++ - spans_);
        continue;
      }
      span_of_[pair] = 0;
      if ((state & PassRecord::batch) == 0) {
        count_unmeasured(record, start, end);
      } else if (Span batch{}; state == (whole | PassRecord::batch) && measure(start, end, batch)) {
        add_interval(0, batch);
      } else {
        batches_whole_ = false;
      }
    }
    count_ = static_cast<std::uint32_t>(out - spans_);
    tally_.passes += timed_passes();
    tally_.stamped += timed_passes();

    spans_[0] = model;
    has_frame_ =
        block.has_frame_pair() && block.has_ended && measure(stamps[0], stamps[1], spans_[0]);
    spans_[0].own_ns = Span::unknown;
    if (depths > 1 || interval_count_ != 0) merge_overlaps(block);
  }

 private:
  /// Time that a child covers in span `owner`. Submissions belong to span 0.
  struct Interval {
    std::int64_t start_ns;
    std::int64_t end_ns;
    PairIndex owner;
  };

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

  FRAMELEDGER_NOINLINE void merge_overlaps(const Block<MaxPasses>& block) noexcept {
    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      const PassRecord& record = block.records[pair];
      if (record.state.load() == PassRecord::unused || record.parent == 0) continue;
      const PairIndex parent = span_of_[record.parent];
      if (parent == 0) continue;
      if (span_of_[pair] == 0) {
        spans_[parent].own_ns = Span::unknown;
      } else {
        add_interval(parent, spans_[span_of_[pair]]);
      }
    }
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
  std::uint32_t interval_count_;
  bool has_frame_;
  bool batches_whole_;
  FrameTally tally_;
  Span spans_[2 + MaxPasses];
  PairIndex span_of_[1 + MaxPasses];
  LabelId skipped_[MaxPasses];
  Interval intervals_[MaxPasses];
};

}  // namespace frameledger::gpu
