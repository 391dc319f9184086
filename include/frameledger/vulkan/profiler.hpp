// The short way in: a recorder, its timeline and GPU timers in one object. See docs/profiler.md.
//
//   static frameledger::vulkan::Profiler<> profiler;
//   profiler.open({.instance = instance, .physical_device = gpu, .device = device,
//                  .get_instance_proc_addr = vkGetInstanceProcAddr, .queue_family = family});
//   auto hooks = frameledger::vulkan::instrument(table, profiler);  // or include vulkan/loader.hpp
//   profiler.start({.seconds = 10});
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/capture.hpp"
#include "frameledger/detail/profiler/null_profiler.hpp"
#include "frameledger/detail/profiler/present_frames.hpp"
#include "frameledger/detail/profiler/queues.hpp"
#include "frameledger/flight_file.hpp"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/live.hpp"
#include "frameledger/snapshot.hpp"
#include "frameledger/timeline.hpp"
#include "frameledger/vulkan/hooks.hpp"

namespace frameledger::vulkan {

/// Memory that is never used is never touched.
struct ProfilerSizes {
  std::size_t frames = 65536;
  std::size_t gpu_spans = 262144;
  std::size_t columns = 16;  ///< counters and registered scopes together
  std::size_t queues = 4;
  std::size_t passes = 256;  ///< in one frame of one queue
  std::size_t flight_frames = 600;
  TimelineOptions timeline{};
};

#if defined(FRAMELEDGER_DISABLE)

template <class Clock = DefaultClock, ProfilerSizes Sizes = ProfilerSizes{}>
class Profiler : public detail::NullProfiler {};

#else

/// It is a Recorder, so all that takes one takes it. Make it static: it is large, and all zeros.
///
/// Passes and the macros may come from any thread. The rest belongs to the thread that presents.
template <class Clock = DefaultClock, ProfilerSizes Sizes = ProfilerSizes{}>
class Profiler : public frameledger::detail::PresentFrames<
                     Recorder<Clock, Sizes.frames, Timeline<Sizes.timeline>, Scopes<Sizes.columns>,
                              gpu::Spans<Sizes.gpu_spans>, Flight<Sizes.flight_frames>, Live<> > > {
  using Queues = detail::GpuQueues<Sizes.queues, Sizes.passes>;

 public:
  using Commands = VkCommandBuffer;

  ~Profiler() { this->leave_linked_calls(); }

  /// Sets up GPU timing. After a failure, or with no call at all, the CPU is still measured. No
  /// other thread may record a pass during this, open_queue() or close().
  Result open(const ProfilerOptions& options) noexcept {
    const Result opened = queues_.open(options, *this);
    this->route_passes(queues_);
    return opened;
  }

  /// Times a further queue, under a number of the host's choice from 1 on.
  Result open_queue(QueueId queue, std::uint32_t family, std::string_view name) noexcept {
    return queues_.open_queue(queue, family, name, *this);
  }

  /// Before the device is destroyed. It calls vkDeviceWaitIdle, and reads the last frames. The
  /// capture stays, and goes on if it is running. A hitch that waits for later frames is frozen.
  void close() noexcept {
    queues_.close();
    this->freeze_waiting(*this);
  }

  /// At the start of the frame's first command buffer on that queue, outside any render pass. It
  /// also reads the earlier frames that have finished, and never waits.
  void begin_gpu_frame(Commands commands, QueueId queue = {}) noexcept {
    this->running() ? queues_.begin_frame(commands, queue) : queues_.collect();
  }
  /// At the end of its last, outside any render pass. With no queue given, it is found as a pass's.
  void end_gpu_frame(Commands commands) noexcept {
    end_gpu_frame(commands, queues_.queue_of(commands));
  }
  void end_gpu_frame(Commands commands, QueueId queue) noexcept {
    queues_.end_frame(commands, queue);
  }

  /// FRAMELEDGER_PASS in two halves, which gpu::PassScope takes too. With no queue given, it is
  /// the one whose frame began in `commands`, or else the first that has a frame open.
  gpu::Pass begin_pass(Commands commands, std::string_view label,
                       const gpu::PassOptions& options = {}) noexcept {
    return begin_pass(commands, label, options, queues_.queue_of(commands));
  }
  gpu::Pass begin_pass(Commands commands, std::string_view label, const gpu::PassOptions& options,
                       QueueId queue) noexcept {
    return queues_.begin_pass(commands, label, options, queue);
  }
  void end_pass(Commands commands, gpu::Pass pass) noexcept { queues_.end_pass(commands, pass); }

  /// In place of begin_gpu_frame(), for commands that are recorded once.
  ReusableGpuFrame begin_reusable_gpu_frame(Commands commands, QueueId queue = {}) noexcept {
    return queues_.begin_reusable_frame(commands, queue);
  }
  /// Before each submission of them.
  void replay(ReusableGpuFrame frame) noexcept { queues_.replay(frame); }
  /// Once they have finished for the last time.
  void release(ReusableGpuFrame frame) noexcept { queues_.release(frame); }

  /// Reads the GPU frames that have finished. It never waits.
  void collect() noexcept { queues_.collect(); }
  /// The same on the thread that begins the GPU frames. On any other it does nothing.
  void collect_on_own_thread() noexcept { queues_.collect_on_own_thread(); }

  /// The GPU frame that was read last. It is valid until the next is read.
  typename Queues::OneQueue::Timer::ResultsType results(QueueId queue = {}) const noexcept {
    const auto* const found = queues_.find(queue);
    if (found == nullptr) return {};
    return found->timer.results();
  }
  /// Calls `visit(label, ns)` for the latest sample of each pass on each queue, as hud_text needs.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    queues_.for_each_pass(visit);
  }

  std::string_view device_name() const noexcept { return queues_.device_name(); }

 private:
  Queues queues_;
};

#endif

}  // namespace frameledger::vulkan

namespace frameledger {

#if !defined(FRAMELEDGER_DISABLE)
/// On the frame's thread, it first reads the GPU frames that have finished.
template <class Clock, vulkan::ProfilerSizes Sizes>
[[nodiscard]] Result write_capture(const std::filesystem::path& path,
                                   vulkan::Profiler<Clock, Sizes>& profiler,
                                   const CaptureInfo& info = {}) {
  profiler.collect_on_own_thread();
  return write_capture(path, std::as_const(profiler), info);
}
#endif

}  // namespace frameledger
