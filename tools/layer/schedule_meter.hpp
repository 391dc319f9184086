// Splits frames into running, runnable and blocked time. The kernel keeps only totals, so the
// frame's own thread must read them, as a frame ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace frameledger::layer {

class ScheduleMeter {
 public:
  /// Shorter frames share a reading, which keeps its system calls to a thousandth of the time.
  static constexpr std::uint64_t period_ns = 2'000'000;
  /// A thread is runnable only while it is off its CPU. So the kernel's file, which is most of the
  /// cost, is left unread until the thread has been off for this long.
  static constexpr std::uint64_t resolution_ns = 50'000;

  /// From the end of one frame to the end of a later one.
  struct Reading {
    pid_t thread = 0;
    std::uint64_t frames = 0;
    std::uint64_t last_frame = 0;
    std::uint64_t last_interval_ns = 0;
    std::uint64_t wall_ns = 0;
    std::uint64_t cpu_ns = 0;
    std::uint64_t queued_ns = 0;
  };

  /// Times are on the frames' axis.
  struct FrameEnd {
    pid_t thread = 0;
    std::uint64_t rows = 0;
    std::uint64_t interval_ns = 0;  ///< 0 if the frame left no row
    std::uint64_t end_ns = 0;
    std::uint64_t now_ns = 0;
  };

  ScheduleMeter() = default;
  ScheduleMeter(const ScheduleMeter&) = delete;
  ScheduleMeter& operator=(const ScheduleMeter&) = delete;
  ~ScheduleMeter();

  /// These two are for the frame's thread. The axis starts again after warmup, which makes one due.
  bool is_due(std::uint64_t end_ns) const noexcept { return end_ns - last_.end_ns >= period_ns; }
  void read(const FrameEnd& frame) noexcept;

  /// For one other thread: the oldest reading that it has not had.
  std::optional<Reading> take() noexcept;

 private:
  struct Totals {
    std::uint64_t cpu_ns = 0;
    std::uint64_t queued_ns = 0;
  };

  void read_queued(pid_t thread) noexcept;

  FrameEnd last_{.end_ns = ~std::uint64_t{0} / 2};
  std::optional<Totals> totals_;
  std::optional<std::uint64_t> queued_ns_;  ///< as the file last gave it
  std::uint64_t off_cpu_ns_ = 0;            ///< since then
  int file_ = -1;
  pid_t file_thread_ = 0;
  std::atomic<std::uint32_t> made_ = 0;
  std::atomic<std::uint32_t> taken_ = 0;
  std::array<Reading, 256> readings_;
};

}  // namespace frameledger::layer
