// Turns one frame's stamps into spans, and tallies the passes that have none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/detail/gpu/pass_list.hpp"
#include "frameledger/detail/gpu/self_times.hpp"
#include "frameledger/gpu/device.hpp"
#include "frameledger/gpu/intervals.hpp"

namespace frameledger::gpu {

/// A frame's stamps, and how to put them on an axis of nanoseconds.
struct FrameStamps {
  const Stamp* stamps;  ///< from the frame's first slot
  TickRate rate;
  Extent extent;
  std::int64_t origin_ns;  ///< where the extent begins
  bool is_whole_frame;     ///< the extent is that of a sound whole-frame pair
  bool is_batched;         ///< the frame is the hull of its batches
};

/// What became of one frame's passes.
struct FrameTally {
  std::uint32_t passes;   ///< that found a slot and a name
  std::uint32_t stamped;  ///< of those, the ones that the budget let through
  std::uint32_t unnamed;
  std::uint32_t invalid;
  std::uint32_t incomplete;
};

/// Holds the frame that it decoded last. `Names` is the label table of the passes.
template <std::size_t MaxPasses, class Names>
class Decoder {
 public:
  /// Every span gets the serial and queue of `like`.
  void decode(const PassList<MaxPasses>& list, const Names& names, const FrameStamps in,
              const Span& like) noexcept {
    for (const LabelId name : std::span(seen_, seen_count_)) runs_[name] = 0;
    FrameTally tally{};
    std::uint32_t count = 0;
    std::uint32_t seen = 0;
    const std::uint32_t pairs = list.pairs();
    for (std::uint32_t pair = 1; pair < pairs; ++pair) {
      const PassRecord& record = list.records[pair];
      const std::uint8_t state = record.state.load();
      span_of_[pair] = 0;
      if (state == PassRecord::unused || (state & (PassRecord::batch | PassRecord::unnamed)) != 0) {
        tally.unnamed += (state & PassRecord::unnamed) != 0 ? 1 : 0;
        has_batches_ |= (state & PassRecord::batch) != 0;
        continue;
      }
      ++tally.passes;
      if (runs_[record.name]++ == 0) seen_[seen++] = record.name;
      if ((state & PassRecord::stamped) == 0) continue;
      ++tally.stamped;
      Span& span = spans_[1 + count] = like;
      if (!has_run(record, in.stamps + 2 * pair)) {
        ++tally.incomplete;
      } else if (!measure(record, in.stamps + 2 * pair, in, span)) {
        ++tally.invalid;
      } else {
        span.label = record.name;
        span.depth = names.depth(record.name);
        if (record.child_dropped.load()) span.own_ns = Span::unknown;
        span_of_[pair] = static_cast<std::uint16_t>(++count);
      }
    }
    tally_ = tally;
    count_ = count;
    seen_count_ = seen;
    for (Span& span : std::span(spans_ + 1, count)) {
      latest_plus_one_ns_[span.label] = span.duration_ns + std::uint64_t{1};
      span.runs = runs_[span.label];
    }
    if (count != 0) find_self_times(list);
    measure_frame(list, in, like);
  }

  /// Null if the frame as a whole has no time.
  const Span* frame() const noexcept { return has_frame_ ? spans_ : nullptr; }
  /// In the order of their slots.
  std::span<const Span> passes() const noexcept { return {spans_ + 1, count_}; }
  /// Both, the frame first.
  std::span<const Span> spans() const noexcept {
    return has_frame_ ? std::span(spans_, 1 + count_) : passes();
  }
  const FrameTally& tally() const noexcept { return tally_; }

  /// Calls `visit(name, ns)` for each span, and then for each pass of the frame that has none but
  /// was timed before, with its latest sample.
  template <class Visit>
  void for_each_latest(Visit&& visit) const {
    bool listed[1 + Names::capacity] = {};
    for (const Span& span : passes()) {
      listed[span.label] = true;
      visit(span.label, std::uint64_t{span.duration_ns});
    }
    for (const LabelId name : std::span(seen_, seen_count_)) {
      if (!listed[name] && latest_plus_one_ns_[name] != 0)
        visit(name, latest_plus_one_ns_[name] - 1);
    }
  }

 private:
  static bool has_run(const PassRecord& record, const Stamp* own) noexcept {
    return record.is(PassRecord::ended) && own[0].available != 0 &&
           own[record.start_slots].available != 0;
  }

  static bool measure(const PassRecord& record, const Stamp* own, const FrameStamps& in,
                      Span& span) noexcept {
    const std::uint64_t start = own[0].ticks;
    const std::uint64_t end = own[record.start_slots].ticks;
    if (!in.rate.is_sound(start, end)) return false;
    const std::int64_t offset = in.rate.between(in.extent.origin, start);
    const std::int64_t length = in.rate.between(start, end);
    // One outside its frame has a stamp from another queue's clock, or from an earlier frame.
    if (in.is_whole_frame && (offset < 0 || length > in.extent.length - offset)) return false;
    span.start_ns = in.origin_ns + in.rate.to_ns(offset);
    span.own_ns = static_cast<std::uint64_t>(in.rate.to_ns(length));
    span.duration_ns = span.own_ns & Span::longest_ns;
    return span.own_ns <= Span::longest_ns;
  }

  void find_self_times(const PassList<MaxPasses>& list) noexcept {
    std::size_t count = 0;
    for (std::uint32_t pair = 1, end = list.pairs(); pair < end; ++pair) {
      const PassRecord& record = list.records[pair];
      if (!record.was_begun() || span_of_[record.parent] == 0) continue;
      if (span_of_[pair] != 0) {
        children_[count++] = {span_of_[pair], span_of_[record.parent]};
      } else {
        spans_[span_of_[record.parent]].own_ns = Span::unknown;
      }
    }
    self_times_.subtract({children_, count}, spans_);
  }

  void measure_frame(const PassList<MaxPasses>& list, const FrameStamps& in,
                     const Span& like) noexcept {
    Span& whole = spans_[0] = like;
    whole.start_ns = in.origin_ns;
    whole.own_ns = Span::unknown;
    auto duration_ns = static_cast<std::uint64_t>(in.rate.to_ns(in.extent.length));
    has_frame_ = in.is_whole_frame;
    if (IntervalUnion busy; has_batches_ && unite_batches(list, in, busy)) {
      whole.own_ns = busy.busy_ns();
      if (in.is_batched) {
        whole.start_ns = busy.first_ns();
        duration_ns = busy.span_ns();
        has_frame_ = true;
      }
    }
    has_batches_ = false;
    has_frame_ = has_frame_ && duration_ns <= Span::longest_ns;
    whole.duration_ns = duration_ns & Span::longest_ns;
  }

  /// False unless every batch was measured. Batches and passes share the pairs, so the batches fit
  /// behind the passes' spans.
  bool unite_batches(const PassList<MaxPasses>& list, const FrameStamps& in,
                     IntervalUnion& busy) noexcept {
    Span* const first = spans_ + 1 + count_;
    Span* end = first;
    for (std::uint32_t pair = list.stamped.first; pair < list.stamped.end; ++pair) {
      const PassRecord& record = list.records[pair];
      if (!record.is(PassRecord::batch)) continue;
      const Stamp* const own = in.stamps + 2 * pair;
      if (!has_run(record, own) || !measure(record, own, in, *end++)) return false;
    }
    std::sort(first, end, [](const Span& a, const Span& b) { return a.start_ns < b.start_ns; });
    for (const Span& batch : std::span(first, end)) busy.add(batch.start_ns, batch.end_ns());
    return !list.batch_dropped.load();
  }

  FrameTally tally_{};
  std::uint32_t count_ = 0;
  std::uint32_t seen_count_ = 0;
  bool has_frame_ = false;
  bool has_batches_ = false;
  Span spans_[1 + MaxPasses]{};
  std::uint16_t span_of_[1 + MaxPasses]{};  // for each pair: 0 if it has none
  LabelId seen_[MaxPasses]{};               // the frame's names, each once
  std::uint16_t runs_[1 + Names::capacity]{};
  std::uint64_t latest_plus_one_ns_[1 + Names::capacity]{};
  ChildSpan children_[MaxPasses]{};
  SelfTimes<1 + MaxPasses> self_times_;
};

}  // namespace frameledger::gpu
