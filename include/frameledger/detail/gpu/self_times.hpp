// The time that a pass's children leave uncovered.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/detail/capture/span.hpp"

namespace frameledger::gpu {

/// Takes what its children cover off each parent's `own_ns`, unless that is unknown. Children may
/// overlap, reach outside their parent, and come in any order.
template <std::size_t MaxSpans>
class SelfTimes {
 public:
  /// `for_each_child(visit)` calls `visit(child, parent)` with indices into `spans`.
  template <class ForEachChild>
  void subtract(ForEachChild&& for_each_child, std::span<Span> spans) noexcept {
    if (!sweep(for_each_child, spans)) sort_and_sweep(for_each_child, spans);
  }

 private:
  struct Child {
    std::uint16_t index;
    std::uint16_t parent;
  };

  template <class ForEachChild>
  FRAMELEDGER_NOINLINE void sort_and_sweep(ForEachChild for_each_child,
                                           std::span<Span> spans) noexcept {
    Child* end = children_;
    for_each_child([&](std::uint16_t child, std::uint16_t parent) {
      *end++ = {child, parent};
      if (spans[parent].own_ns != Span::unknown) spans[parent].own_ns = spans[parent].duration_ns;
    });
    std::sort(children_, end, [spans](Child a, Child b) {
      return spans[a.index].start_ns < spans[b.index].start_ns;
    });
    const auto for_each_sorted = [&](auto&& visit) {
      for (const Child child : std::span(children_, end)) visit(child.index, child.parent);
    };
    sweep(for_each_sorted, spans);
  }

  /// Right if the children are sorted, or if it returns true: each began after the one before
  /// ended.
  template <class ForEachChild>
  bool sweep(ForEachChild&& for_each_child, std::span<Span> spans) noexcept {
    std::fill_n(reach_ns_, spans.size(), 0);
    bool in_order = true;
    for_each_child([&](std::size_t child_index, std::size_t parent_index) {
      const Span& child = spans[child_index];
      Span& parent = spans[parent_index];
      std::int64_t& reach_ns = reach_ns_[parent_index];
      std::int64_t from_ns = child.start_ns - parent.start_ns;
      const std::int64_t to_ns =
          detail::smaller(from_ns + static_cast<std::int64_t>(child.duration_ns),
                          static_cast<std::int64_t>(parent.duration_ns));
      if (from_ns < reach_ns) [[unlikely]] {
        in_order = false;
        from_ns = reach_ns;
      }
      if (to_ns <= from_ns || parent.own_ns == Span::unknown) [[unlikely]] {
        return;
      }
      parent.own_ns -= static_cast<std::uint64_t>(to_ns - from_ns);
      reach_ns = to_ns;
    });
    return in_order;
  }

  std::int64_t reach_ns_[MaxSpans]{};  // how far its children have come, from a parent's start
  Child children_[MaxSpans]{};
};

}  // namespace frameledger::gpu
