// The time that a pass's children leave uncovered.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/detail/capture/span.hpp"

namespace frameledger::gpu {

/// Two indices into a frame's spans.
struct ChildSpan {
  std::uint16_t child;
  std::uint16_t parent;
};

/// Takes what its children cover off each parent's `own_ns`, unless that is unknown. Children may
/// overlap, reach outside their parent, and come in any order.
template <std::size_t MaxSpans>
class SelfTimes {
 public:
  /// It may reorder `children`.
  void subtract(std::span<ChildSpan> children, std::span<Span> spans) noexcept {
    if (sweep(children, spans)) return;
    std::sort(children.begin(), children.end(), [spans](ChildSpan a, ChildSpan b) {
      return spans[a.child].start_ns < spans[b.child].start_ns;
    });
    for (const ChildSpan each : children) {
      Span& parent = spans[each.parent];
      if (parent.own_ns != Span::unknown) parent.own_ns = parent.duration_ns;
    }
    sweep(children, spans);
  }

 private:
  /// Right if the children are sorted, or if it returns true: each began after the one before
  /// ended.
  bool sweep(std::span<const ChildSpan> children, std::span<Span> spans) noexcept {
    std::fill_n(reach_ns_, spans.size(), 0);
    bool in_order = true;
    for (const ChildSpan& each : children) {
      const Span& child = spans[each.child];
      Span& parent = spans[each.parent];
      std::int64_t& reach_ns = reach_ns_[each.parent];
      std::int64_t from_ns = child.start_ns - parent.start_ns;
      const std::int64_t to_ns = detail::smaller(child.end_ns(), parent.end_ns()) - parent.start_ns;
      if (from_ns < reach_ns) {
        in_order = false;
        from_ns = reach_ns;
      }
      if (to_ns <= from_ns || parent.own_ns == Span::unknown) continue;
      parent.own_ns -= static_cast<std::uint64_t>(to_ns - from_ns);
      reach_ns = to_ns;
    }
    return in_order;
  }

  std::int64_t reach_ns_[MaxSpans]{};  // how far its children have come, from a parent's start
};

}  // namespace frameledger::gpu
