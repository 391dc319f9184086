// Turns one frame's stamps into spans, and tallies the passes that have none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "frameledger/detail/gpu/pass_list.hpp"
#include "frameledger/detail/gpu/prefetch.hpp"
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

/// Puts pairs of a frame's stamps on its axis.
class Ruler {
 public:
  struct Interval {
    std::int64_t start_ns;
    std::uint64_t duration_ns;
  };

  explicit Ruler(const FrameStamps& in) noexcept
      : rate_(in.rate),
        origin_(in.extent.origin),
        origin_ns_(in.origin_ns),
        mask_(~std::uint64_t{0} >> (64 - in.rate.valid_bits)),
        room_(static_cast<std::uint64_t>(in.rate.within_range(
            in.is_whole_frame ? in.extent.length : static_cast<std::int64_t>(mask_ / 2)))) {}

  /// Nothing unless both lie in the frame, in order. A stamp outside it is from another queue's
  /// clock, or from an earlier frame.
  std::optional<Interval> measure(std::uint64_t start, std::uint64_t end) const noexcept {
    if (start == 0 || end == 0) [[unlikely]] {
      return std::nullopt;
    }
    const std::uint64_t from = (start - origin_) & mask_;
    const std::uint64_t to = (end - origin_) & mask_;
    if (from > to || to > room_) [[unlikely]] {
      return std::nullopt;
    }
    const auto duration_ns = static_cast<std::uint64_t>(to_ns(to - from));
    if (duration_ns > Span::longest_ns) [[unlikely]] {
      return std::nullopt;
    }
    return Interval{origin_ns_ + to_ns(from), duration_ns};
  }

 private:
  std::int64_t to_ns(std::uint64_t ticks) const noexcept {
    return rate_.length_ns(static_cast<std::int64_t>(ticks));
  }

  TickRate rate_;
  std::uint64_t origin_;
  std::int64_t origin_ns_;
  std::uint64_t mask_;
  std::uint64_t room_;
};

/// What became of one frame's passes.
struct FrameTally {
  std::uint32_t passes;   ///< that found a slot and a name
  std::uint32_t stamped;  ///< of those, the ones that the budget let through
  std::uint32_t unnamed;
  std::uint32_t invalid;
  std::uint32_t incomplete;
};

/// Holds the frame that it decoded last. Passes have names up to `MaxName`.
template <std::size_t MaxPasses, std::size_t MaxName>
class Decoder {
 public:
  /// Every span gets the serial and queue of `like`.
  FRAMELEDGER_INLINE void decode(const PassList<MaxPasses>& list, const FrameStamps& in,
                                 const Span& like) noexcept {
    const Survey survey = count_runs(list);
    tally_ = {survey.passes, 0, survey.unnamed, 0, 0};
    const bool nested = survey.has_children || list.dropped.load() != 0;
    if (nested) std::fill_n(span_of_, list.pairs(), 0);
    measure_passes(list, Ruler(in), in.stamps, like);
    if (nested && count_ != 0) find_self_times(list);
    measure_frame(list, in, like, survey.has_batches);
  }

  FRAMELEDGER_INLINE void prefetch() const noexcept {
    prefetch_code<768>(&Decoder::measure_passes);
    detail::prefetch(&tally_);
    prefetch_front<6 * sizeof(Span)>(spans_);
    prefetch_names(runs_);
    detail::prefetch(latest_plus_one_ns_);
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
  /// was timed before, with its latest sample. No name is above `highest`.
  template <class Visit>
  void for_each_latest(LabelId highest, Visit&& visit) const {
    bool listed[1 + MaxName] = {};
    for (const Span& span : passes()) {
      listed[span.label] = true;
      visit(span.label, std::uint64_t{span.duration_ns});
    }
    for (LabelId name = 1; name <= highest; ++name) {
      if (runs_[name] > no_runs_ && !listed[name] && latest_plus_one_ns_[name] != 0)
        visit(name, latest_plus_one_ns_[name] - 1);
    }
  }

 private:
  struct Survey {
    std::uint32_t passes;
    std::uint32_t unnamed;
    bool has_batches;
    bool has_children;
  };

  FRAMELEDGER_INLINE Survey count_runs(const PassList<MaxPasses>& list) noexcept {
    if (no_runs_ > UINT32_MAX - 2 * MaxPasses) [[unlikely]] {
      std::fill(std::begin(runs_), std::end(runs_), no_runs_ = 0);
    }
    const std::uint32_t none = no_runs_ += tally_.passes;
    Survey survey{list.pairs() - 1, 0, false, false};
    PairIndex parents = 0;
    for (const PassRecord& record : std::span(list.records + 1, list.pairs() - 1)) {
      parents |= record.parent;
      if (record.is(PassRecord::named)) [[likely]] {
        runs_[record.name] = detail::larger(runs_[record.name], none) + 1;
        continue;
      }
      --survey.passes;
      if (record.is(PassRecord::batch)) {
        survey.has_batches = true;
      } else if (record.was_begun()) {
        ++survey.unnamed;
      }
    }
    survey.has_children = parents != 0;
    return survey;
  }

  /// A function of its own, so that its loop has the registers to itself.
  FRAMELEDGER_NOINLINE void measure_passes(const PassList<MaxPasses>& list, const Ruler ruler,
                                           const Stamp* stamps, const Span like) noexcept {
    static constexpr Stamp no_stamp{};
    constexpr std::uint8_t timed = PassRecord::named | PassRecord::stamped;
    const std::uint32_t no_runs = no_runs_;
    Span* span = spans_;
    std::uint16_t count = 0;
    for (std::size_t pair = list.stamped.first, end = list.stamped.end; pair < end; ++pair) {
      const PassRecord& record = list.records[pair];
      const std::uint8_t state = record.state.load();
      const Stamp* const start = stamps + 2 * pair;
      const Stamp* stop = start + 1;
      if (state != (timed | PassRecord::ended)) [[unlikely]] {
        if ((state & timed) != timed) continue;
        stop = (state & PassRecord::ended) != 0 ? start + list.slots_of(pair).start : &no_stamp;
      }
      if (!has_run(*start, *stop)) [[unlikely]] {
        ++tally_.incomplete;
        continue;
      }
      const auto time = ruler.measure(start->ticks, stop->ticks);
      if (!time) [[unlikely]] {
        ++tally_.invalid;
        continue;
      }
      const auto [start_ns, duration_ns] = *time;
      const LabelId name = record.name;
      latest_plus_one_ns_[name] = duration_ns + 1;
      span_of_[pair] = ++count;
      *++span = {start_ns,
                 duration_ns & Span::longest_ns,
                 (runs_[name] - no_runs) & 0xFFFFU,
                 duration_ns,
                 like.serial,
                 name,
                 record.depth,
                 like.queue,
                 0};
    }
    count_ = count;
    tally_.stamped = count_ + tally_.incomplete + tally_.invalid;
  }

  static bool has_run(const Stamp& start, const Stamp& end) noexcept {
    return start.available != 0 && end.available != 0;
  }

  FRAMELEDGER_NOINLINE void find_self_times(const PassList<MaxPasses>& list) noexcept {
    for (std::uint32_t pair = 1; list.dropped.load() != 0 && pair < list.pairs(); ++pair) {
      if (list.child_dropped[pair].load()) spans_[span_of_[pair]].own_ns = Span::unknown;
    }
    // A child with no span leaves its parent's self time unknown.
    const auto for_each_child = [this, &list](auto&& visit) {
      for (std::size_t pair = 1, end = list.pairs(); pair < end; ++pair) {
        const std::uint16_t parent = span_of_[list.records[pair].parent];
        if (parent == 0) continue;
        if (span_of_[pair] != 0) {
          visit(span_of_[pair], parent);
        } else {
          spans_[parent].own_ns = Span::unknown;
        }
      }
    };
    self_times_.subtract(for_each_child, {spans_, 1 + count_});
  }

  FRAMELEDGER_INLINE void measure_frame(const PassList<MaxPasses>& list, const FrameStamps& in,
                                        const Span& like, bool has_batches) noexcept {
    Span& whole = spans_[0] = like;
    whole.start_ns = in.origin_ns;
    whole.own_ns = Span::unknown;
    auto duration_ns = static_cast<std::uint64_t>(in.rate.to_ns(in.extent.length));
    has_frame_ = in.is_whole_frame;
    if (IntervalUnion busy; has_batches && unite_batches(list, in, busy)) {
      whole.own_ns = busy.busy_ns();
      if (in.is_batched) {
        whole.start_ns = busy.first_ns();
        duration_ns = busy.span_ns();
        has_frame_ = true;
      }
    }
    has_frame_ = has_frame_ && duration_ns <= Span::longest_ns;
    whole.duration_ns = duration_ns & Span::longest_ns;
  }

  /// False unless every batch was measured. Batches and passes share the pairs, so the batches fit
  /// behind the passes' spans.
  FRAMELEDGER_NOINLINE bool unite_batches(const PassList<MaxPasses>& list, const FrameStamps& in,
                                          IntervalUnion& busy) noexcept {
    Span* const first = spans_ + 1 + count_;
    Span* end = first;
    for (std::uint32_t pair = list.stamped.first; pair < list.stamped.end; ++pair) {
      const PassRecord& record = list.records[pair];
      if (!record.is(PassRecord::batch)) continue;
      const Stamp* const own = in.stamps + 2 * pair;
      if (!record.is(PassRecord::ended) || !has_run(own[0], own[1])) return false;
      const auto time = Ruler(in).measure(own[0].ticks, own[1].ticks);
      if (!time) return false;
      Span& span = *end++ = {};
      span.start_ns = time->start_ns;
      span.duration_ns = time->duration_ns & Span::longest_ns;
    }
    std::sort(first, end, [](const Span& a, const Span& b) { return a.start_ns < b.start_ns; });
    for (const Span& batch : std::span(first, end)) busy.add(batch.start_ns, batch.end_ns());
    return !list.batch_dropped.load();
  }

  FrameTally tally_{};
  std::uint32_t count_ = 0;
  std::uint32_t no_runs_ = 0;  // runs count on from here, so that they need no clearing
  bool has_frame_ = false;
  std::uint16_t span_of_[1 + MaxPasses]{};  // for each pair of a nested frame: 0 if it has none
  Span spans_[1 + MaxPasses]{};
  std::uint32_t runs_[1 + MaxName]{};
  std::uint64_t latest_plus_one_ns_[1 + MaxName]{};
  SelfTimes<1 + MaxPasses> self_times_;
};

}  // namespace frameledger::gpu
