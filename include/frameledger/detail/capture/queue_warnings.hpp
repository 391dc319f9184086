// What a capture tells the host about a GPU timer that did not do what was meant.
#pragma once

#include <string_view>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/capture/text.hpp"

namespace frameledger::detail {

/// Empty if the queue has times.
inline std::string_view why_nothing_was_timed(const QueueReport& report) noexcept {
  const auto lost = [&](Loss loss) { return report.losses[static_cast<int>(loss)].load() != 0; };
  const TimerState state = report.state.load();
  if (report.frames_read.load() != 0 || state == TimerState::unknown) return {};
  if (state == TimerState::not_open) return "its timer is not open: see what open() returned";
  if (state == TimerState::device_lost)
    return "its device was lost, and the timer not opened again";
  if (report.frames_in_flight.load() != 0) {
    return "none of its frames was collected: call collect() after each frame's fence";
  }
  if (lost(Loss::frames_lost)) return "all of its frames were discarded or never ran";
  if (lost(Loss::frames_untimed)) {
    return "its timer was full of frames from before the capture. Each frame must be collected, "
           "and "
           "a command buffer that is recorded once and submitted again needs a reusable frame";
  }
  if (state == TimerState::paused) return "its timer was paused";
  return "no GPU frame began during the capture. Each frame needs the profiler's begin_gpu_frame "
         "or a timer's begin_frame, and a command buffer that is recorded once and submitted again "
         "needs a reusable frame";
}

/// Calls `header.warn(pieces...)`.
template <class Header>
void warn_about_queue(Header& header, std::string_view queue, const QueueReport& report,
                      std::string_view first_without_slot) {
  if (const std::string_view why = why_nothing_was_timed(report); !why.empty()) {
    header.warn("the queue '", queue, "' has no GPU times, because ", why);
  }
  if (const std::uint32_t wanted = report.passes_wanted.load(); wanted != 0) {
    const std::string_view first = first_without_slot.empty() ? "(unnamed)" : first_without_slot;
    if (report.state.load() == TimerState::unknown) {
      header.warn("frames on the queue '", queue, "' had too many passes: '", first,
                  "' and later ones were not timed");
    } else {
      header.warn("the timer of the queue '", queue, "' was full, so '", first,
                  "' and the passes after it were not timed: it needs room for ", wanted,
                  " passes (MaxPasses or FRAMELEDGER_GPU_PASSES, and a capacity of ", 2 * wanted,
                  ")");
    }
  }
  if (const std::uint64_t step_ns = report.rounding_ns.load(); step_ns != 0) {
    header.warn("the driver rounds the timestamps of the queue '", queue, "' to ",
                Fixed{static_cast<double>(step_ns) / 1e3, 1},
                " us, so shorter passes mostly read 0 and only means are of use. With Dawn, "
                "disable the toggle timestamp_quantization");
  }
}

}  // namespace frameledger::detail
