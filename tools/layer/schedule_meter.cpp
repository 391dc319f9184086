#include "layer/schedule_meter.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "frameledger/clock.hpp"
#include "layer/thread_times.hpp"

namespace frameledger::layer {

ScheduleMeter::~ScheduleMeter() {
  if (file_ >= 0) close(file_);
}

void ScheduleMeter::read_queued(pid_t thread) noexcept {
  const int program_errno = errno;
  if (std::exchange(file_thread_, thread) != thread) {
    if (file_ >= 0) close(file_);
    file_ = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  }
  char text[64];
  const ssize_t size = file_ >= 0 ? pread(file_, text, sizeof text, 0) : 0;
  queued_ns_ = queued_ns_in({text, std::size_t(std::max<ssize_t>(size, 0))});
  off_cpu_ns_ = 0;
  errno = program_errno;
}

void ScheduleMeter::read(const FrameEnd& frame) noexcept {
  const FrameEnd before = std::exchange(last_, frame);
  const std::optional<Totals> earlier = std::exchange(totals_, std::nullopt);
  // Threads that take turns to present have no totals in common.
  if (before.thread != 0 && before.thread != frame.thread) return;
  // The file's own figure for this is a scheduler's tick old.
  const std::uint64_t cpu_ns = MonotonicClock::thread_cpu_ns();
  // The axis may have jumped in a frame that left no row.
  const bool follows_on = earlier && frame.interval_ns != 0;
  if (follows_on) {
    const std::uint64_t wall_ns = frame.now_ns - before.now_ns;
    off_cpu_ns_ += wall_ns - std::min(wall_ns, cpu_ns - earlier->cpu_ns);
  }
  if (!follows_on || off_cpu_ns_ >= resolution_ns) read_queued(frame.thread);
  if (!queued_ns_) return;
  totals_ = {cpu_ns, *queued_ns_};
  if (!earlier) return;

  // If the thread lost its CPU since the frame ended, that wait is part of the next frame.
  constexpr std::uint64_t own_work_ns = 100'000;
  const std::uint64_t late_ns = frame.now_ns - std::min(frame.now_ns, frame.end_ns + own_work_ns);
  totals_->queued_ns -= std::min(late_ns, totals_->queued_ns - earlier->queued_ns);

  const std::uint32_t made = made_.load(std::memory_order_relaxed);
  const bool has_room = made - taken_.load(std::memory_order_acquire) < readings_.size();
  if (frame.interval_ns == 0 || frame.rows <= before.rows || !has_room) return;
  readings_[made % readings_.size()] = {.thread = frame.thread,
                                        .frames = frame.rows - before.rows,
                                        .last_frame = frame.rows - 1,
                                        .last_interval_ns = frame.interval_ns,
                                        .wall_ns = frame.end_ns - before.end_ns,
                                        .cpu_ns = totals_->cpu_ns - earlier->cpu_ns,
                                        .queued_ns = totals_->queued_ns - earlier->queued_ns};
  made_.store(made + 1, std::memory_order_release);
}

std::optional<ScheduleMeter::Reading> ScheduleMeter::take() noexcept {
  const std::uint32_t taken = taken_.load(std::memory_order_relaxed);
  if (taken == made_.load(std::memory_order_acquire)) return std::nullopt;
  const Reading reading = readings_[taken % readings_.size()];
  taken_.store(taken + 1, std::memory_order_release);
  return reading;
}

}  // namespace frameledger::layer
