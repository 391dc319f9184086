// Arithmetic on a GPU's timestamps, which wrap, and whose tick is rarely a whole nanosecond.
#pragma once

#include <cstdint>
#include <optional>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

struct TickRate {
  static constexpr double longest_ns = 4e18;
  static constexpr double half = 0.5;

  double period_ns = 0;
  std::uint32_t valid_bits = 0;

  static constexpr TickRate from_frequency(std::uint64_t hz) noexcept {
    return {hz == 0 ? 0 : 1e9 / static_cast<double>(hz), 64};
  }

  /// False for 0, NaN, and anything slower than a tick a second.
  constexpr bool has_period() const noexcept {
    return detail::is_finite(period_ns) && period_ns > 0 && period_ns <= 1e9;
  }
  constexpr bool has_bits() const noexcept { return valid_bits > 0 && valid_bits <= 64; }

  /// `to - from` across a wrap. A difference over half the range is negative. Needs has_bits().
  constexpr std::int64_t between(std::uint64_t from, std::uint64_t to) const noexcept {
    const std::uint32_t unused_bits = 64 - valid_bits;
    return static_cast<std::int64_t>((to - from) << unused_bits) >> unused_bits;
  }

  /// Scale only differences: a stamp itself has more bits than a double.
  constexpr std::int64_t to_ns(std::int64_t ticks) const noexcept {
    const double ns = static_cast<double>(ticks) * period_ns;
    return static_cast<std::int64_t>(ticks >= 0 ? detail::smaller(ns + half, longest_ns)
                                                : detail::larger(ns - half, -longest_ns));
  }
  /// `ticks`, or fewer if length_ns() cannot take so many.
  constexpr std::int64_t within_range(std::int64_t ticks) const noexcept {
    if (static_cast<double>(ticks) * period_ns < longest_ns) return ticks;
    return static_cast<std::int64_t>(longest_ns / period_ns);
  }
  /// The same as to_ns(), for ticks that are within range and not negative.
  constexpr std::int64_t length_ns(std::int64_t ticks) const noexcept {
    return static_cast<std::int64_t>(static_cast<double>(ticks) * period_ns + half);
  }

  /// False if the pair runs backwards, or a stamp is 0, which drivers give for "not written".
  constexpr bool is_sound(std::uint64_t start, std::uint64_t end) const noexcept {
    return start != 0 && end != 0 && between(start, end) >= 0;
  }

  constexpr std::optional<std::uint64_t> duration_ns(std::uint64_t start,
                                                     std::uint64_t end) const noexcept {
    if (!is_sound(start, end)) return std::nullopt;
    return static_cast<std::uint64_t>(to_ns(between(start, end)));
  }
};

/// The ticks that one run of a frame spans.
struct Extent {
  std::uint64_t origin;  ///< 0 if the driver gave nothing but zeros
  std::int64_t length;

  bool holds(std::uint64_t ticks, const TickRate& rate) const noexcept {
    const std::int64_t offset = rate.between(origin, ticks);
    return origin != 0 && offset >= 0 && (offset == 0 || offset < length);
  }
};

/// Notices a driver that clears the low bits of its stamps, as Dawn does by default.
class Rounding {
 public:
  void add(std::uint64_t ticks) noexcept {
    if (ticks != last_ && different_ < enough) ++different_;
    last_ = ticks;
    bits_ |= ticks;
  }

  /// The step that all stamps were multiples of. 0 unless it is coarse enough to hide a pass.
  std::uint64_t step_ns(const TickRate& rate) const noexcept {
    const std::uint64_t step = bits_ & (~bits_ + 1);
    if (step < 256 || different_ < enough) return 0;
    const std::int64_t ns = rate.to_ns(static_cast<std::int64_t>(step));
    return ns >= 10'000 ? static_cast<std::uint64_t>(ns) : 0;
  }

 private:
  static constexpr std::uint32_t enough = 4;  // one chance in four billion to be wrong

  std::uint64_t bits_ = 0;
  std::uint64_t last_ = 0;
  std::uint32_t different_ = 0;
};

}  // namespace frameledger::gpu
