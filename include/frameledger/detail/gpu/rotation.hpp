// Decides, pass by pass, which ones the open frame times.
#pragma once

#include <cstdint>

#include "frameledger/gpu/budget.hpp"

namespace frameledger::gpu {

/// A pass is timed when the budget's window is at its place. Passes can change places and dodge
/// the window, so one that has waited too long is timed anyway.
class Rotation {
 public:
  /// The frame in which a pass was last timed. Each name needs one, which starts as 0.
  using LastTimed = detail::Shared<std::uint32_t>;

  void begin_frame(Plan plan) noexcept {
    plan_ = plan;
    ++frame_;
    if (plan.count == Plan::every_pass) all_timed_in_ = frame_;
    const bool none_overdue = plan.count == 0 || frame_ - all_timed_in_ < Budget::overdue_frames;
    longest_wait_ = none_overdue ? UINT32_MAX : Budget::overdue_frames - 1;
  }

  /// For any thread.
  bool is_due(std::uint32_t place, LastTimed& last_timed) const noexcept {
    if (plan_.count == Plan::every_pass) return true;
    if (!plan_.includes(place) && frame_ - last_timed.load() <= longest_wait_) return false;
    last_timed.store(frame_);
    return true;
  }

 private:
  Plan plan_{0, 0};
  std::uint32_t frame_ = 0;
  std::uint32_t all_timed_in_ = 0;
  std::uint32_t longest_wait_ = 0;
};

}  // namespace frameledger::gpu
