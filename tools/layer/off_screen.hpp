// Where the frames of a program that does not present end: at each submit, or at the first wait
// that succeeds after a submit.
#pragma once

#include <atomic>
#include <cstdint>

#include "frameledger/vulkan/entry_points.hpp"
#include "layer/settings.hpp"

namespace frameledger::layer {

class OffScreenFrames {
 public:
  /// Before a timed call: true if it ends a frame should it succeed.
  bool may_end(FrameBoundary boundary, vulkan::EntryPoint entry, Call kind) noexcept {
    if (boundary == FrameBoundary::submit) return kind == Call::submit;
    if (kind == Call::submit) {
      submitted_ = true;
      polled_in_vain_ = false;
    }
    return kind == Call::wait && submitted_ && (polled_in_vain_ || !only_looks(entry));
  }

  /// After it, with what may_end() gave.
  bool ends(bool might_end, VkResult result, const Poll& poll) noexcept {
    const bool pending = poll.answer == Poll::Answer::counter
                             ? counter_value_.exchange(poll.value) == poll.value
                             : poll.answer == Poll::Answer::pending;
    if (pending) polled_in_vain_ = true;
    if (!might_end || pending || (result != VK_SUCCESS && result != VK_EVENT_SET)) return false;
    submitted_ = false;
    return true;
  }

 private:
  /// A program makes these between its submits too, so they end a frame only as it polls.
  static constexpr bool only_looks(vulkan::EntryPoint entry) noexcept {
    using enum vulkan::EntryPoint;
    return entry == GetFenceStatus || entry == GetEventStatus || entry == GetQueryPoolResults ||
           entry == GetSemaphoreCounterValue || entry == GetSemaphoreCounterValueKHR;
  }

  std::atomic<bool> submitted_ = false;
  std::atomic<bool> polled_in_vain_ = false;
  std::atomic<std::uint64_t> counter_value_ = 0;
};

}  // namespace frameledger::layer
