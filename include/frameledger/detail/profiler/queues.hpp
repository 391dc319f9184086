// A profiler's device and queues, and which queue a pass belongs to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string_view>

#include "frameledger/detail/gpu/closed_queue.hpp"
#include "frameledger/detail/profiler/timed_queue.hpp"
#include "frameledger/detail/vulkan/exit.hpp"

namespace frameledger::vulkan::detail {

/// It is all zeros until it is opened.
template <std::size_t MaxQueues, std::size_t MaxPasses>
class GpuQueues {
 public:
  using Commands = VkCommandBuffer;
  using OneQueue = TimedQueue<MaxPasses>;

  GpuQueues() = default;
  GpuQueues(const GpuQueues&) = delete;
  GpuQueues& operator=(const GpuQueues&) = delete;
  /// At exit the device is usually gone, so what was not closed is left alone.
  ~GpuQueues() {
    if (!is_exiting) close();
    for (auto& queue : queues_) {
      if (queue) new (&queue) std::optional<OneQueue>;
    }
  }

  template <class Recorder>
  Result open(const ProfilerOptions& options, Recorder& recorder) noexcept {
    static_cast<void>(watches_for_exit<GpuQueues>);
    close();
    const Result found = device_.emplace().open(options);
    if (!found) device_.reset();
    return found ? open_queue({}, options.queue_family, "graphics", recorder) : found;
  }

  template <class Recorder>
  FRAMELEDGER_NOINLINE Result open_queue(QueueId id, std::uint32_t family, std::string_view name,
                                         Recorder& recorder) noexcept {
    if (!device_) return {Error::missing_function, 0, "open the profiler before its queues"};
    if (id.index >= MaxQueues) {
      return frameledger::detail::explain(Error::over_capacity, "the profiler holds ", MaxQueues,
                                          " queues, and has none with the number ", id.index);
    }
    if (queues_[id.index]) {
      return frameledger::detail::explain(Error::over_capacity, "the profiler's queue ", id.index,
                                          " is open already");
    }
    OneQueue& queue = queues_[id.index].emplace(*device_);
    const Result opened = queue.open(family);
    // Also after a failure, so that the capture says why it has no GPU times.
    const Result attached = queue.timer.attach(recorder, name);
    if (attached) {
      auto& store = recorder.gpu();
      closed_[id.index] = {&store.queues[store.queue_names.intern(name) - 1], &recorder.stage()};
    }
    return opened ? attached : opened;
  }

  FRAMELEDGER_NOINLINE void close() noexcept {
    if (in_use_) device_->vk.vkDeviceWaitIdle(device_->options.device);
    in_use_ = false;
    collect();
    for (auto& queue : queues_) queue.reset();
  }

  /// It outlasts close().
  std::string_view device_name() const noexcept {
    return device_ ? device_->properties.deviceName : "";
  }

  /// Null if it is not open.
  const OneQueue* find(QueueId id) const noexcept {
    return id.index < MaxQueues && queues_[id.index] ? &*queues_[id.index] : nullptr;
  }

  void begin_frame(Commands commands, QueueId id) noexcept {
    OneQueue* const queue = use(id);
    queue != nullptr ? queue->begin_frame(commands) : count_closed_frame(id);
  }
  ReusableGpuFrame begin_reusable_frame(Commands commands, QueueId id) noexcept {
    OneQueue* const queue = use(id);
    if (queue == nullptr) return {};
    const gpu::ReusableFrame frame = queue->begin_reusable_frame(commands);
    return {id.index, frame.block, frame.ticket};
  }
  void end_frame(Commands commands, QueueId id) noexcept {
    if (OneQueue* const queue = at(id)) queue->end_frame(commands);
  }
  void replay(ReusableGpuFrame frame) noexcept {
    OneQueue* const queue = use({frame.queue});
    queue != nullptr ? queue->replay({frame.block, frame.ticket})
                     : count_closed_frame({frame.queue});
  }
  void release(ReusableGpuFrame frame) noexcept {
    if (OneQueue* const queue = at({frame.queue})) queue->release({frame.block, frame.ticket});
  }

  void collect() noexcept {
    thread_ = frameledger::detail::this_thread();
    for (auto& queue : queues_) {
      if (queue) queue->collect();
    }
  }

  /// For a writer of captures, which may be on any thread.
  void collect_on_own_thread() noexcept {
    if (thread_ == frameledger::detail::this_thread()) collect();
  }

  /// The queue whose frame began in `commands`, or else the first that has a frame open.
  QueueId queue_of(Commands commands) const noexcept {
    std::uint32_t found = 0;
    for (std::uint32_t index = MaxQueues; index-- != 0;) {
      const Commands first = queues_[index] ? queues_[index]->first_commands() : nullptr;
      if (first == commands) return {index};
      if (first != nullptr) found = index;
    }
    return {found};
  }

  gpu::Pass begin_pass(Commands commands, std::string_view label) noexcept {
    return begin_pass(commands, label, {}, queue_of(commands));
  }
  FRAMELEDGER_NOINLINE gpu::Pass begin_pass(Commands commands, std::string_view label,
                                            const gpu::PassOptions& options, QueueId id) noexcept {
    OneQueue* const queue = at(id);
    return queue != nullptr ? queue->timer.begin_pass(commands, label, options) : gpu::Pass{};
  }

  void end_pass(Commands commands, gpu::Pass pass) noexcept {
    for (auto& queue : queues_) {
      if (queue && queue->timer.is_current(pass)) return queue->timer.end_pass(commands, pass);
    }
  }

  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    for (const auto& queue : queues_) {
      if (queue) queue->timer.for_each_pass(visit);
    }
  }

 private:
  OneQueue* at(QueueId id) noexcept { return const_cast<OneQueue*>(find(id)); }
  OneQueue* use(QueueId id) noexcept {
    thread_ = frameledger::detail::this_thread();
    in_use_ = in_use_ || at(id) != nullptr;
    return at(id);
  }

  void count_closed_frame(QueueId id) noexcept {
    if (id.index < MaxQueues) closed_[id.index].count_frame();
  }

  std::optional<ProfiledDevice> device_;
  bool in_use_ = false;
  frameledger::detail::Relaxed<frameledger::detail::ThreadId> thread_;  // that used them last
  std::optional<OneQueue> queues_[MaxQueues];
  gpu::ClosedQueue closed_[MaxQueues];  // for each that has ever been open
};

}  // namespace frameledger::vulkan::detail
