// One stream of frames: its recorder, and what the program's threads tell the one that writes it.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "frameledger/gpu/spans.hpp"
#include "frameledger/timeline.hpp"
#include "frameledger/zeroed.hpp"
#include "layer/add_alone.hpp"
#include "layer/beacon.hpp"
#include "layer/gpu/pass_work.hpp"
#include "layer/schedule_meter.hpp"

namespace frameledger::layer {

inline constexpr std::size_t span_capacity = 8192;
/// For each queue. A label has a name under each of its parents.
inline constexpr std::size_t pass_name_room = 2048;
/// It holds only timed calls. The program's own macros, if it has any, are not the layer's.
inline constexpr TimelineOptions call_timeline{
    .spans = 8192, .frame_spans = 4096, .thread_events = 16384, .names = 64, .calls_only = true};
using LayerRecorder = Recorder<DefaultClock, 2048, gpu::Spans<span_capacity, 2 * pass_name_room>,
                               Timeline<call_timeline>, OutlivesHooks>;

/// What a capture says of where its frames were drawn.
struct Output {
  std::string_view present_mode;  ///< a literal
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

/// What stamps were spent on a capture's frames. One thread writes, and any may read.
struct StampReport {
  struct Intervals {
    std::atomic<std::uint64_t> count = 0;
    std::atomic<std::uint64_t> total_ns = 0;
  };

  std::atomic<std::uint64_t> batches = 0;
  // These two only where some frames are skipped.
  Intervals timed;
  Intervals skipped;
};

class Capture {
 public:
  /// Starts the recorder. Use start_capture(), which starts the writer too.
  Capture(std::string device_name, std::string warning);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// Call it after each frame, and after GPU results were read, where a frame mark is allowed.
  void after_frame() noexcept {
    add_alone(frames_seen_, 1);
    elapsed_ns_.store(recorder.position().frame_start_ns, relaxed);
    if (schedule_.is_due(recorder.position().frame_start_ns)) read_schedule();
    beacon.end_frame(recorder);
    if (!recorder.capturing() || recorder.rows().end() >= wake_at_row_ ||
        recorder.gpu().ring.end() >= wake_at_span_) [[unlikely]] {
      tell_writer();
    }
  }

  /// The calling thread is now the one that ends frames.
  void note_presenting_thread() noexcept;
  void describe(const Output& output) noexcept;

  /// Ends the capture, and waits for its file, though not for ever.
  void finish() noexcept;

  LayerRecorder& recorder;
  Beacon beacon;
  pthread_t writer_thread{};
  StampReport stamps{};
  PassWork pass_work;

 private:
  friend class Writer;
  static constexpr auto relaxed = std::memory_order_relaxed;

  FRAMELEDGER_NOINLINE void read_schedule() noexcept;
  FRAMELEDGER_NOINLINE void tell_writer() noexcept;
  void cut_short() noexcept;

  // The writer is woken when either ring is half full, which its own pace mostly forestalls.
  std::uint64_t wake_at_row_ = 0;
  std::uint64_t wake_at_span_ = 0;
  std::atomic<std::uint64_t> frames_seen_ = 0;
  std::atomic<std::uint64_t> elapsed_ns_ = 0;
  std::atomic<std::uint32_t> warmup_left_ = 0;
  std::atomic<pid_t> presenting_thread_ = 0;
  std::atomic<bool> was_cut_short_ = false;
  std::atomic<bool> nothing_to_come_ = false;  ///< finished, and no GPU result is worth waiting for
  std::atomic<bool> joined_ = false;

  ScheduleMeter schedule_;
  const std::string device_name_;
  const std::string warning_;
  std::mutex output_mutex_;
  std::optional<Output> new_output_;

  sem_t wake_{};
};

}  // namespace frameledger::layer
