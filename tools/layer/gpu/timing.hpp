// GPU timing for one device: stamps for each queue, and a timer for each queue and stream.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "layer/features.hpp"
#include "layer/gpu/frame_sampling.hpp"
#include "layer/gpu/pass_recorder.hpp"
#include "layer/gpu/queue_timer.hpp"

namespace frameledger::layer {

/// On one device.
inline constexpr std::size_t max_streams = 8;

struct TimedQueue {
  struct Stream {
    FrameWork work;
    std::unique_ptr<QueueTimer> timer;
    bool is_refused = false;  ///< it can have no timer
  };

  VkQueue handle = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  std::string name;
  std::optional<QueueStamps> stamps;  ///< from its first timed batch
  Stream streams[max_streams];
};

/// Only add_queue(), passes() and wants_submits() may be called without holding mutex().
class GpuTiming {
 public:
  GpuTiming(VkDevice device, const DeviceTable& next, const TimingSupport& support,
            std::mutex& mutex);

  std::mutex& mutex() const { return mutex_; }
  /// Null unless passes are timed.
  PassRecorder* passes() const { return passes_.get(); }

  void add_queue(VkQueue handle, std::uint32_t family, std::uint32_t index);
  /// Null if the queue cannot be timed.
  TimedQueue* find(VkQueue handle) const noexcept {
    for (const auto& queue : queues_) {
      if (queue->handle == handle) return queue.get();
    }
    return nullptr;
  }
  void add_stream(Capture& capture) noexcept;

  /// False while submits can go straight to the driver.
  bool wants_submits() const noexcept { return wants_submits_.load(); }

  /// Counts a batch towards each open frame that is timed. It gets no bracket if there is none, or
  /// if it cannot be stamped, which leaves those frames with no GPU time.
  FRAMELEDGER_INLINE QueueStamps::Bracket add_batch(TimedQueue& queue, bool can_stamp) {
    QueueStamps::Bracket bracket;
    for (std::size_t stream = 0; stream < stream_count_; ++stream) {
      if (!wants_batch(queue, stream)) continue;
      if (!queue.stamps) open_stamps(queue);
      FrameWork& work = queue.streams[stream].work;
      work.is_lost = true;  // until it has its stamps, which may throw
      if (++work.batches.count > most_batches || !can_stamp) continue;
      if (bracket.id == 0) bracket = queue.stamps->open_batch(frames_ended_);
      if (work.batches.count == 1) work.batches.first = bracket.id;
      work.is_lost = bracket.id == 0;
    }
    return bracket;
  }
  /// With passes(), call it for each command buffer that is submitted, after add_batch().
  void add_commands(TimedQueue& queue, VkCommandBuffer commands, bool is_bracketed);

  /// Call these just before and just after the stream's recorder ends its frame.
  void end_frame(std::size_t stream) noexcept;
  void begin_frame(std::size_t stream) noexcept;
  /// Reads what has finished, as begin_frame() does too.
  void collect() noexcept;
  void lose_device() noexcept;

 private:
  struct Stream {
    Capture* capture = nullptr;
    bool is_timed = false;  ///< its open frame
    FrameSampling sampling;
    std::uint64_t rows_counted = 0;
  };

  bool wants_batch(const TimedQueue& queue, std::size_t stream) const noexcept {
    const TimedQueue::Stream& own = queue.streams[stream];
    return streams_[stream].is_timed && !own.is_refused && !own.work.is_lost;
  }
  void open_stamps(TimedQueue& queue);
  static void count_sampled_frame(Stream& stream) noexcept;
  void review_streams() noexcept;
  void add_frame(TimedQueue& queue, std::size_t stream);
  void harvest() noexcept;
  void plan_all(gpu::Plan plan) noexcept;

  detail::Shared<bool> wants_submits_{};
  const DeviceTable& next_;
  std::mutex& mutex_;
  std::vector<vulkan::Queue> families_;
  std::unique_ptr<PassRecorder> passes_;
  std::vector<std::unique_ptr<TimedQueue>> queues_;
  Stream streams_[max_streams];
  std::size_t stream_count_ = 0;
  std::uint64_t frames_ended_ = 0;
  std::vector<StampId> first_ids_;  ///< scratch space of add_commands()
  std::uint32_t copy_memory_types_;
  bool is_lost_ = false;
};

}  // namespace frameledger::layer
