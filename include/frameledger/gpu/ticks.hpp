// Arithmetic on a GPU's timestamps, which wrap, and whose tick is rarely a whole nanosecond.
#pragma once

#include <cstdint>
#include <optional>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

struct TickRate {
  double period_ns = 0;
  std::uint32_t valid_bits = 0;

  static constexpr TickRate from_frequency(std::uint64_t hz) noexcept {
    return {hz == 0 ? 0 : 1e9 / static_cast<double>(hz), 64};
  }

  /// False for 0, NaN, and anything slower than a tick a second.
  constexpr bool has_period() const noexcept { return period_ns > 0 && period_ns <= 1e9; }
  constexpr bool has_bits() const noexcept { return valid_bits > 0 && valid_bits <= 64; }

  /// `to - from` across a wrap. A difference over half the range is negative. Needs has_bits().
  FRAMELEDGER_INLINE constexpr std::int64_t between(std::uint64_t from,
                                                    std::uint64_t to) const noexcept {
    const std::uint32_t unused_bits = 64 - valid_bits;
    return static_cast<std::int64_t>((to - from) << unused_bits) >> unused_bits;
  }

  /// Scale only differences: a stamp itself has more bits than a double.
  FRAMELEDGER_INLINE constexpr std::int64_t to_ns(std::int64_t ticks) const noexcept {
    constexpr double longest_ns = 4e18;
    constexpr double half = 0.5;
    const double ns = static_cast<double>(ticks) * period_ns;
    if (FRAMELEDGER_LIKELY(ticks >= 0) && FRAMELEDGER_LIKELY(ns < longest_ns)) {
      return static_cast<std::int64_t>(ns + half);
    }
    return static_cast<std::int64_t>(ns < 0 ? detail::larger(ns, -longest_ns) - half : longest_ns);
  }

  /// False if the pair runs backwards, or a stamp is 0, which drivers give for "not written".
  FRAMELEDGER_INLINE constexpr bool is_sound(std::uint64_t start,
                                             std::uint64_t end) const noexcept {
    return FRAMELEDGER_LIKELY(start != 0) && FRAMELEDGER_LIKELY(end != 0) &&
           FRAMELEDGER_LIKELY(between(start, end) >= 0);
  }

  FRAMELEDGER_INLINE constexpr std::optional<std::uint64_t> duration_ns(
      std::uint64_t start, std::uint64_t end) const noexcept {
    if (!is_sound(start, end)) return std::nullopt;
    return static_cast<std::uint64_t>(to_ns(between(start, end)));
  }
};

}  // namespace frameledger::gpu
