// GPU work overlaps, so busy time and self time are unions of intervals, never sums.
#pragma once

#include <cstdint>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

class IntervalUnion {
 public:
  /// Add intervals in order of their starts. One that ends before it starts is ignored.
  constexpr void add(std::int64_t start_ns, std::int64_t end_ns) noexcept {
    if (end_ns < start_ns) return;
    if (empty_) first_ns_ = reach_ns_ = start_ns;
    empty_ = false;
    if (end_ns <= reach_ns_) return;
    busy_ns_ += static_cast<std::uint64_t>(end_ns - detail::larger(start_ns, reach_ns_));
    reach_ns_ = end_ns;
  }

  /// Only the part from `from_ns` to `to_ns` counts.
  constexpr void add_within(std::int64_t start_ns, std::int64_t end_ns, std::int64_t from_ns,
                            std::int64_t to_ns) noexcept {
    add(detail::larger(start_ns, from_ns), detail::smaller(end_ns, to_ns));
  }

  constexpr std::int64_t first_ns() const noexcept { return first_ns_; }
  constexpr std::uint64_t busy_ns() const noexcept { return busy_ns_; }
  /// From the first start to the last end.
  constexpr std::uint64_t span_ns() const noexcept {
    return static_cast<std::uint64_t>(reach_ns_ - first_ns_);
  }
  constexpr std::uint64_t idle_ns() const noexcept { return span_ns() - busy_ns_; }

 private:
  std::int64_t first_ns_ = 0;
  std::int64_t reach_ns_ = 0;
  std::uint64_t busy_ns_ = 0;
  bool empty_ = true;
};

}  // namespace frameledger::gpu
