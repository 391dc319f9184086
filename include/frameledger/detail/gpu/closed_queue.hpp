// Counts the frames that a host begins on a queue whose timer is closed.
#pragma once

#include <cstddef>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger::gpu {

/// It may outlast the timer. With no report, it counts nothing.
struct ClosedQueue {
  QueueReport* report = nullptr;
  const detail::Shared<Stage>* stage = nullptr;

  FRAMELEDGER_NOINLINE void count_frame() const noexcept {
    if (report == nullptr || stage->load() != Stage::capturing) return;
    report->losses[static_cast<std::size_t>(Loss::frames_untimed)].add_alone(1);
    // Not at the close itself, which is how every sound capture ends.
    if (report->state.load() != TimerState::device_lost) report->state.store(TimerState::not_open);
  }
};

}  // namespace frameledger::gpu
