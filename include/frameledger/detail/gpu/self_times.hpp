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

template <std::size_t MaxSpans>
class SelfTimes {
 public:
  /// Takes what its children cover off each parent's `own_ns`, unless that is unknown. Children may
  /// overlap, reach outside their parent, and come in any order. `children` is used up.
  void subtract(std::span<ChildSpan> children, Span* spans) noexcept {
    while (!sweep(children, spans)) {
      // Those of a parent whose children ran in another order are sorted, and go round once more.
      const auto end = std::remove_if(children.begin(), children.end(), [this](ChildSpan each) {
        return !covers_[each.parent].out_of_order;
      });
      children = {children.begin(), end};
      std::sort(children.begin(), children.end(), [spans](ChildSpan a, ChildSpan b) {
        return spans[a.child].start_ns < spans[b.child].start_ns;
      });
    }
  }

 private:
  /// How far a parent's children have come.
  struct Cover {
    std::int64_t last_start_ns;
    std::int64_t reach_ns;
    bool out_of_order;
  };

  /// False if some parent's children were out of order.
  bool sweep(std::span<const ChildSpan> children, Span* spans) noexcept {
    for (const ChildSpan each : children) {
      Span& parent = spans[each.parent];
      covers_[each.parent] = {INT64_MIN, parent.start_ns, false};
      if (parent.own_ns != Span::unknown) parent.own_ns = parent.duration_ns;
    }
    bool in_order = true;
    for (const ChildSpan each : children) {
      const Span& child = spans[each.child];
      Span& parent = spans[each.parent];
      Cover& cover = covers_[each.parent];
      if (child.start_ns < cover.last_start_ns) {
        cover.out_of_order = true;
        in_order = false;
      }
      cover.last_start_ns = child.start_ns;
      const std::int64_t from_ns = detail::larger(child.start_ns, cover.reach_ns);
      const std::int64_t to_ns = detail::smaller(child.end_ns(), parent.end_ns());
      if (to_ns <= from_ns || parent.own_ns == Span::unknown) continue;
      parent.own_ns -= static_cast<std::uint64_t>(to_ns - from_ns);
      cover.reach_ns = to_ns;
    }
    return in_order;
  }

  Cover covers_[MaxSpans]{};
};

}  // namespace frameledger::gpu
