// The time that a pass's children leave uncovered, and that a frame's submissions cover.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/block.hpp"
#include "frameledger/gpu/frame_spans.hpp"
#include "frameledger/gpu/intervals.hpp"

namespace frameledger::gpu {

/// Time that is covered in the span at cell `owner`.
struct Cover {
  std::int64_t start_ns;
  std::int64_t end_ns;
  PairIndex owner;
};

inline void sort_covers(Cover* first, Cover* end) noexcept {
  const auto in_order = [](const Cover& a, const Cover& b) {
    return a.owner != b.owner ? a.owner < b.owner : a.start_ns < b.start_ns;
  };
  if (!std::is_sorted(first, end, in_order)) std::sort(first, end, in_order);
}

template <std::size_t MaxPasses>
class Batches {
 public:
  FRAMELEDGER_INLINE void restart(bool none_dropped) noexcept {
    count_ = 0;
    whole_ = none_dropped;
  }
  void add(const Span& batch) noexcept { covers_[count_++] = {batch.start_ns, batch.end_ns(), 0}; }
  void lose_one() noexcept { whole_ = false; }

  /// True if there are some, and all were measured.
  FRAMELEDGER_INLINE bool are_whole() const noexcept { return count_ != 0 && whole_; }

  IntervalUnion cover() noexcept {
    if (count_ > 1) sort_covers(covers_, covers_ + count_);
    IntervalUnion covered;
    for (std::size_t at = 0; at < count_; ++at)
      covered.add(covers_[at].start_ns, covers_[at].end_ns);
    return covered;
  }

 private:
  std::uint32_t count_;
  bool whole_;
  Cover covers_[MaxPasses];
};

template <std::size_t MaxPasses>
class SelfTimes {
 public:
  /// `cell_of` tells where each timed pair's span is in `cells`, or 0. Children that follow one
  /// another inside their parent are simply taken off it. If any do not, all are sorted and merged.
  FRAMELEDGER_HOT void set(const Block<MaxPasses>& block, const PairIndex* cell_of,
                           SpanCell* cells) noexcept {
    for (std::uint32_t pair = block.timed.first; pair < block.timed.end; ++pair) {
      const PairIndex own = cell_of[pair];
      if (own == 0) continue;
      reach_ns_[own] = cells[own].span.start_ns;
      if (block.details[pair].child_dropped.load()) cells[own].span.own_ns = Span::unknown;
    }
    bool in_sequence = true;
    for_each_child(block, cell_of, cells, [&](PairIndex owner, const Span& child) {
      Span& parent = cells[owner].span;
      in_sequence &= child.start_ns >= reach_ns_[owner] && child.end_ns() <= parent.end_ns();
      reach_ns_[owner] = child.end_ns();
      parent.own_ns -= detail::smaller(child.duration_ns, parent.own_ns);
    });
    if (!in_sequence) merge_overlaps(block, cell_of, cells);
  }

 private:
  /// Visits the timed children of timed passes. A pass with any other child loses its self time,
  /// and is visited no more.
  template <class Visit>
  FRAMELEDGER_INLINE static void for_each_child(const Block<MaxPasses>& block,
                                                const PairIndex* cell_of, SpanCell* cells,
                                                Visit&& visit) noexcept {
    const std::uint32_t first = block.timed.first;
    const std::uint32_t timed = block.timed.end - first;
    for (std::uint32_t pair = 1, end = block.pairs; pair < end; ++pair) {
      const PairIndex parent = block.details[pair].parent;
      if (parent - first >= timed || !block.records[pair].was_begun()) continue;
      const PairIndex owner = cell_of[parent];
      if (owner == 0 || cells[owner].span.own_ns == Span::unknown) continue;
      if (pair - first < timed && cell_of[pair] != 0) {
        visit(owner, cells[cell_of[pair]].span);
      } else {
        cells[owner].span.own_ns = Span::unknown;
      }
    }
  }

  FRAMELEDGER_NOINLINE void merge_overlaps(const Block<MaxPasses>& block, const PairIndex* cell_of,
                                           SpanCell* cells) noexcept {
    Cover* end = covers_;
    for_each_child(block, cell_of, cells, [&end](PairIndex owner, const Span& child) {
      *end++ = {child.start_ns, child.end_ns(), owner};
    });
    sort_covers(covers_, end);
    for (const Cover* next = covers_; next != end;) {
      const PairIndex owner = next->owner;
      Span& parent = cells[owner].span;
      IntervalUnion covered;
      for (; next != end && next->owner == owner; ++next) {
        covered.add_within(next->start_ns, next->end_ns, parent.start_ns, parent.end_ns());
      }
      parent.own_ns = parent.duration_ns - covered.busy_ns();
    }
  }

  std::int64_t reach_ns_[1 + MaxPasses];  // for each span, where its last child ended
  Cover covers_[MaxPasses];
};

}  // namespace frameledger::gpu
