// GPU timing for one device: stamps for each queue, and a timer for each queue and stream.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "layer/features.hpp"
#include "layer/gpu/batch_sampling.hpp"
#include "layer/gpu/frame_sampling.hpp"
#include "layer/gpu/pass_names.hpp"
#include "layer/gpu/pass_recorder.hpp"
#include "layer/gpu/queue_access.hpp"
#include "layer/gpu/queue_timer.hpp"

namespace frameledger::layer {

/// On one device.
inline constexpr std::size_t max_streams = 8;
/// Bit N stands for stream N.
using StreamSet = std::uint32_t;

struct TimedQueue {
  struct Stream {
    FrameWork work;
    std::unique_ptr<QueueTimer> timer;
    bool is_refused = false;  ///< it can have no timer
    PassNames names;
    bool names_are_of_capture = false;
    StampCost cost;
    LastBatchGuess last_batch;
    bool has_busy_time = false;  ///< a frame of the capture had its batches timed one by one
    bool can_close = false;      ///< the layer may submit where this frame ends
  };

  VkQueue handle = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  std::string name;
  QueueAccess access;
  std::optional<QueueStamps> stamps;  ///< from its first timed batch
  Stream streams[max_streams];
};

/// The calls down to wants_submits() take mutex() if they need it. For the rest, the caller holds
/// it.
class GpuTiming {
 public:
  GpuTiming(VkDevice device, const DeviceTable& next, const TimingSupport& support,
            BriefMutex& mutex);

  BriefMutex& mutex() const { return mutex_; }
  /// Null unless passes are timed.
  PassRecorder* passes() const { return passes_.get(); }

  void add_queue(VkQueue handle, std::uint32_t family, std::uint32_t index);

  /// Call these before the program uses a queue, but for a submit that is bracketed.
  void enter_queue(VkQueue handle) noexcept {
    if (has_spans_) note_entry(handle);
  }
  void enter_every_queue() noexcept { enter_queue(VK_NULL_HANDLE); }
  /// Call it before the call that ends these streams' frames. Where no stamp follows a frame's last
  /// batch, it submits one if it may.
  void close_spans(StreamSet ending) noexcept {
    if (has_spans_ && ending != 0) submit_ends(ending);
  }
  void before_present(VkQueue handle, StreamSet ending) noexcept {
    enter_queue(handle);
    close_spans(ending);
  }
  /// Before the device is destroyed: the program has waited only for its own submits.
  void wait_for_own_submits() const noexcept;

  /// False while submits can go straight to the driver.
  bool wants_submits() const noexcept { return wants_submits_; }

  /// Null if the queue cannot be timed.
  TimedQueue* find(VkQueue handle) const noexcept {
    for (const auto& queue : queues_) {
      if (queue->handle == handle) return queue.get();
    }
    return nullptr;
  }
  void add_stream(Capture& capture) noexcept;

  /// Counts a batch towards each open frame that is timed, and gives the stamps that those need of
  /// it. One that cannot be stamped leaves them with no GPU time.
  QueueStamps::Bracket add_batch(TimedQueue& queue, BatchKind kind, bool can_stamp) noexcept;
  /// With passes(), call it for each command buffer that is submitted, after add_batch().
  FRAMELEDGER_NOINLINE void add_commands(TimedQueue& queue, VkCommandBuffer commands,
                                         bool is_bracketed);

  /// Call these just before and just after the stream's recorder ends its frame.
  void end_frame(std::size_t stream) noexcept;
  void begin_frame(std::size_t stream) noexcept;
  /// Reads what has finished, as begin_frame() does too.
  void collect() noexcept;
  FRAMELEDGER_NOINLINE void lose_device() noexcept;

 private:
  struct Stream {
    Capture* capture = nullptr;
    bool is_timed = false;        ///< its open frame
    bool is_batch_sample = true;  ///< likewise
    FrameSampling sampling;
    FrameSampling batch_sampling{batch_sample_one_in};
    std::uint64_t rows_counted = 0;
  };

  bool wants_batch(const TimedQueue& queue, std::size_t stream) const noexcept {
    const TimedQueue::Stream& own = queue.streams[stream];
    return streams_[stream].is_timed && !own.is_refused && !own.work.is_lost;
  }
  Sides count_batch(TimedQueue& queue, std::size_t stream, BatchKind kind) noexcept;
  QueueStamps::Bracket stamp(TimedQueue& queue, Sides sides, StreamSet streams) noexcept;
  FRAMELEDGER_NOINLINE void open_stamps(TimedQueue& queue);
  FRAMELEDGER_NOINLINE void note_entry(VkQueue handle) noexcept;
  FRAMELEDGER_NOINLINE void submit_ends(StreamSet ending) noexcept;
  void submit_end(TimedQueue& queue, StreamSet streams,
                  std::unique_lock<BriefMutex>& lock) noexcept;
  void review_cost(TimedQueue& queue, std::size_t stream) noexcept;
  static void count_sampled_frame(Stream& stream) noexcept;
  void review_streams() noexcept;
  void add_frame(TimedQueue& queue, std::size_t stream);
  FRAMELEDGER_NOINLINE void name_passes(TimedQueue& queue, std::size_t stream);
  void harvest() noexcept;
  void plan_all(gpu::Plan plan) noexcept;

  std::atomic<bool> wants_submits_ = false;
  std::atomic<bool> has_spans_ = false;  ///< some frame has had, or will have, only a span
  const DeviceTable& next_;
  BriefMutex& mutex_;
  std::vector<vulkan::Queue> families_;
  std::unique_ptr<PassRecorder> passes_;
  std::vector<std::unique_ptr<TimedQueue>> queues_;
  Stream streams_[max_streams];
  std::size_t stream_count_ = 0;
  std::uint64_t frames_ended_ = 0;
  std::vector<StampId> first_ids_;   ///< scratch space of add_commands()
  std::vector<PassWork::Run> runs_;  ///< and of name_passes()
  std::uint32_t copy_memory_types_;
  bool is_lost_ = false;
};

}  // namespace frameledger::layer
