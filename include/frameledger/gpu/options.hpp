// What a host tells a GPU timer, and the handles that it gets for frames.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/explain.hpp"

namespace frameledger::gpu {

struct TimerOptions {
  static constexpr std::uint32_t all_slots = ~std::uint32_t{0};

  /// Slots for passes in each frame, two a pass. Rounded up to even, and at least 2.
  std::uint32_t capacity = all_slots;
  /// A frame is collected, or at least submitted, before this many later ones have begun.
  std::uint32_t frames_in_flight = 3;
  /// The share of the GPU frame time that pass timing may add.
  double budget_percent = 1;
  /// Times every pass in every frame, whatever it costs.
  bool every_pass = false;

  /// How many passes `capacity` stands for.
  constexpr std::uint32_t passes(std::size_t max_passes) const noexcept {
    return capacity == all_slots ? static_cast<std::uint32_t>(max_passes)
                                 : detail::larger((capacity + 1) / 2, 1U);
  }

  /// For a timer with these template arguments.
  Result validate(std::size_t max_passes, std::size_t max_frames) const noexcept {
    if (passes(max_passes) > max_passes) {
      return detail::explain(Error::over_capacity, "capacity is ", capacity, " slots, which is ",
                             passes(max_passes), " passes, but the timer holds ", max_passes,
                             ": raise MaxPasses, or FRAMELEDGER_GPU_PASSES in C");
    }
    if (frames_in_flight > max_frames) {
      return detail::explain(Error::over_capacity, "frames_in_flight is ", frames_in_flight,
                             ", but the timer holds ", max_frames,
                             ": raise MaxFrames, or FRAMELEDGER_GPU_FRAMES in C");
    }
    if (frames_in_flight == 0) return {Error::bad_frames, 0, "frames_in_flight must be above zero"};
    if (!every_pass && !(detail::is_finite(budget_percent) && budget_percent > 0)) {
      return {Error::bad_budget};
    }
    return {};
  }
};

/// Whether a list of `count` fixed passes fits in a frame with room for `passes`.
inline Result check_fixed(std::size_t count, std::size_t passes) noexcept {
  if (count <= passes) return {};
  return detail::explain(Error::over_capacity, count, " passes were declared, but the timer holds ",
                         passes, ": raise its capacity or MaxPasses");
}

/// One run of a frame's commands. Converts to false if it is not timed.
struct Frame {
  std::uint64_t number = 0;
  explicit operator bool() const noexcept { return number != 0; }
};

/// A frame that was recorded once, to be submitted many times.
struct ReusableFrame {
  std::uint32_t block = 0;   ///< its index plus 1
  std::uint32_t ticket = 0;  ///< ties it to one recording
  explicit operator bool() const noexcept { return block != 0; }
};

enum class Collected : std::uint8_t {
  ready,    ///< results() has it
  pending,  ///< its stamps are not there; later calls look again
  none,     ///< it was not timed, was lost, or has been read before
};

}  // namespace frameledger::gpu
