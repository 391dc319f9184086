// What a host tells a GPU timer, and the handles that it gets for frames.
#pragma once

#include <cstdint>

namespace frameledger::gpu {

enum class FrameRole : std::uint8_t {
  timed,
  control,  ///< none of the passes that the budget decides on was timed
  mixed,    ///< partly a control, and so of no use to the budget
};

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
};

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
