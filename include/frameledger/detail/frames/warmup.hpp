// Skips the first callbacks of a capture, while caches fill and shaders compile.
#pragma once

#include <cstdint>

namespace frameledger {

class WarmupSkipper {
 public:
  /// With 0, one callback is still skipped: the first interval needs an end to start from. A time
  /// above 0 takes the place of the count.
  constexpr void restart(std::uint32_t callbacks, std::uint64_t until_ns = 0) noexcept {
    remaining_ = callbacks == 0 || until_ns != 0 ? 1 : callbacks;
    until_ns_ = until_ns;
  }

  /// Call once for each completed callback. True if it belongs to the warmup.
  constexpr bool skip(std::uint64_t elapsed_ns = 0) noexcept {
    if (remaining_ == 0) return false;
    if (elapsed_ns >= until_ns_) --remaining_;
    return true;
  }

  constexpr std::uint32_t remaining() const noexcept { return remaining_; }

 private:
  std::uint32_t remaining_ = 0;
  std::uint64_t until_ns_ = 0;
};

}  // namespace frameledger
