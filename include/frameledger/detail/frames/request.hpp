// What a capture is asked for.
#pragma once

#include <cstdint>
#include <type_traits>

#include "frameledger/detail/platform.hpp"
#include "frameledger/result.hpp"

namespace frameledger {

enum class WhenFull : std::uint8_t {
  stop,       ///< end the capture, and set capacity_reached
  drop,       ///< count new frames as lost until a reader makes room: for streaming
  overwrite,  ///< keep the newest frames: for the flight recorder and live figures
};

namespace detail {

template <class From, class To>
concept NumberFor = std::is_integral_v<From> ||
    (std::is_floating_point_v<From>&& std::is_floating_point_v<To>);

/// A field that takes any number in braces, where C++ would refuse an `int` as narrowing. A count
/// that is out of range becomes the nearest one that is not.
template <class T>
struct AnyNumber {
  template <NumberFor<T> From>
  constexpr AnyNumber(From number) noexcept  // NOLINT(google-explicit-constructor)
      : value(static_cast<T>(number)) {
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t count = number > 0 ? static_cast<std::uint64_t>(number) : 0;
      value = static_cast<T>(smaller<std::uint64_t>(count, ~T{0}));
    }
  }
  constexpr operator T() const noexcept { return value; }  // NOLINT(google-explicit-constructor)

  T value;
};

}  // namespace detail

/// A capture ends at whichever limit it meets first, or on stop().
template <bool TakesAnyNumber>
struct BasicRequest {
  template <class T>
  using Field = std::conditional_t<TakesAnyNumber, detail::AnyNumber<T>, T>;

  static constexpr double no_time_limit = 1e300;
  static constexpr std::uint64_t no_frame_limit = ~std::uint64_t{0};

  Field<double> seconds = no_time_limit;
  Field<std::uint32_t> warmup_frames = 120;
  Field<std::uint64_t> frames = no_frame_limit;
  WhenFull when_full = WhenFull::stop;
  /// If above 0, it takes the place of warmup_frames, and counts from start().
  Field<double> warmup_seconds = 0;

  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr operator BasicRequest<!TakesAnyNumber>() const noexcept {
    return {seconds, warmup_frames, frames, when_full, warmup_seconds};
  }

  constexpr Result validate() const noexcept {
    const double asked = seconds;
    if (detail::is_nan(asked) || asked <= 0) return {Error::bad_seconds};
    if (detail::is_nan(warmup_seconds) || warmup_seconds < 0) return {Error::bad_seconds};
    if (frames == 0) return {Error::bad_frames};
    return {};
  }

  constexpr std::uint64_t duration_ns() const noexcept {
    constexpr double longest_seconds = 9e9;
    const double limited = detail::smaller<double>(seconds, longest_seconds);
    return static_cast<std::uint64_t>(limited * 1e9 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  }
};

using Request = BasicRequest<false>;
/// What start() takes: a Request, or its fields in braces, as numbers of any type.
using RequestArgument = BasicRequest<true>;

/// When the flight recorder (flight.hpp) freezes frames.
struct FlightOptions {
  /// A longer frame is a trigger. With 0, only trigger_flight() is.
  double threshold_ms = 0;
  /// Frames to keep after the trigger. The rest of the frozen frames come before it.
  std::uint32_t frames_after = 60;
};

}  // namespace frameledger
