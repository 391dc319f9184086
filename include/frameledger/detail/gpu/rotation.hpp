// Decides, pass by pass, which ones the open frame times.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/budget.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// A pass is timed when the budget's window is at its place. Passes can change places and dodge
/// the window, so one that has waited too long is timed anyway.
template <std::size_t Names>
class Rotation {
 public:
  void begin_frame(Plan plan) noexcept {
    plan_ = plan;
    ++frame_;
    if (plan.count == Plan::every_pass) all_timed_in_ = frame_;
  }

  /// For any thread.
  bool is_due(std::uint32_t place, LabelId name) noexcept {
    if (plan_.count == Plan::every_pass) return true;
    if (plan_.count == 0) return false;
    const std::uint32_t waited =
        detail::smaller(frame_ - last_timed_in_[name].load(), frame_ - all_timed_in_);
    if (!plan_.includes(place) && waited < Budget::overdue_frames) return false;
    last_timed_in_[name].store(frame_);
    return true;
  }

 private:
  Plan plan_{0, 0};
  std::uint32_t frame_ = 0;
  std::uint32_t all_timed_in_ = 0;
  detail::Shared<std::uint32_t> last_timed_in_[1 + Names]{};
};

}  // namespace frameledger::gpu
