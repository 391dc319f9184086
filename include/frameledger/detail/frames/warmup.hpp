// Skips the first callbacks of a capture, while caches fill and shaders compile.
#pragma once

#include <cstdint>

namespace frameledger {

class WarmupSkipper {
 public:
  /// With 0, one callback is still skipped: the first interval needs an end to start from.
  constexpr void restart(std::uint32_t callbacks) noexcept {
    remaining_ = callbacks == 0 ? 1 : callbacks;
  }

  /// Call once for each completed callback. True if it belongs to the warmup.
  constexpr bool skip() noexcept {
    if (remaining_ == 0) return false;
    --remaining_;
    return true;
  }

  constexpr std::uint32_t remaining() const noexcept { return remaining_; }

 private:
  std::uint32_t remaining_ = 0;
};

}  // namespace frameledger
