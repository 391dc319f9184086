// A GPU timer that collects its own frames.
//
// The profiler sees none of the host's fences, and a query shows its old stamp until its reset has
// run. So each frame ends by setting an event, and is read once that is set.
//
// Two kinds of frame report to a QueueProgress in place of that: those of a transfer queue, which
// has no events, and those that found the timer full. The latter show whether the frames that fill
// it are still to run, or were thrown away.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/profiler/nonblocking_pool.hpp"
#include "frameledger/detail/profiler/queue_progress.hpp"

namespace frameledger::vulkan::detail {

template <std::size_t MaxPasses>
class TimedQueue {
 public:
  /// With 256 passes, one more would take the pool past BlockLayout::portable_heap_slots.
  static constexpr std::uint32_t frames_in_flight = 6;
  using Timer = gpu::Timer<NonblockingPool, MaxPasses, frames_in_flight>;

  explicit TimedQueue(const ProfiledDevice& device) noexcept : device_(device) {}
  TimedQueue(const TimedQueue&) = delete;
  TimedQueue& operator=(const TimedQueue&) = delete;
  FRAMELEDGER_NOINLINE ~TimedQueue() {
    timer.close();
    for (const Watch& watch : watches_) {
      if (watch.event == VK_NULL_HANDLE) continue;
      device_.vk.vkDestroyEvent(device_.options.device, watch.event, device_.options.allocator);
    }
  }

  FRAMELEDGER_NOINLINE Result open(std::uint32_t family) noexcept {
    const ProfilerOptions& options = device_.options;
    Queue queue;
    Result result = device_.describe_queue(family, queue);
    if (!result) return result;
    result = timer.open({device_, queue}, {.frames_in_flight = frames_in_flight,
                                           .budget_percent = options.budget_percent,
                                           .every_pass = options.every_pass});
    if (!result) return result;
    if (progress_.open(device_) && (!timer.device().can_record_reset() || create_events())) {
      return {};
    }
    timer.close();
    return {Error::device_failed};
  }

  /// The buffer in which the open frame began, or null. From any thread.
  VkCommandBuffer first_commands() const noexcept { return first_commands_.load(); }

  void begin_frame(VkCommandBuffer commands) noexcept {
    prepare(commands);
    recording_.frame = timer.begin_frame(commands);
    recording_.turn = ++turns_;
  }

  gpu::ReusableFrame begin_reusable_frame(VkCommandBuffer commands) noexcept {
    prepare(commands);
    return recording_.reusable = timer.begin_reusable_frame(commands);
  }

  void end_frame(VkCommandBuffer commands) noexcept {
    if (first_commands_.exchange(nullptr) == nullptr) return;
    timer.end_frame(commands);
    timer.device().show_to_host(commands);
    forget_runs_in(commands);
    if (const VkEvent event = watch_recording(commands); event != VK_NULL_HANDLE) {
      device_.vk.vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    } else if (recording_.turn != 0 && timer.enabled()) {
      progress_.report(commands, recording_.turn);
    }
  }

  /// A run that overlaps the one before it shares its slots, so neither is timed. Nor is any later
  /// one, since the event cannot tell which of several runs has set it.
  void replay(gpu::ReusableFrame reusable) noexcept {
    collect();
    Watch* const watch = watch_of(reusable);
    if (watch == nullptr) return;
    if (watch->has_run && !has_finished(*watch)) watch->runs_overlap = true;
    if (watch->runs_overlap) discard(watch->frame);
    watch->frame = timer.replay(reusable);
    if (watch->runs_overlap) return discard(watch->frame);
    device_.vk.vkResetEvent(device_.options.device, watch->event);
    watch->has_run = true;
  }

  void release(gpu::ReusableFrame reusable) noexcept {
    collect();
    timer.release(reusable);
    if (Watch* const watch = watch_of(reusable)) watch->reusable = {};
  }

  /// Reads the frames that have finished, oldest first.
  FRAMELEDGER_NOINLINE void collect() noexcept {
    for (std::uint64_t visited = 0;;) {
      const Watch* oldest = nullptr;
      for (const Watch& watch : watches_) {
        if (watch.frame.number <= visited) continue;
        if (oldest == nullptr || watch.frame.number < oldest->frame.number) oldest = &watch;
      }
      if (oldest == nullptr) return;
      visited = oldest->frame.number;
      // A frame must be submitted before so many later ones have begun.
      const bool is_overtaken =
          oldest->turn != 0 && progress_.has_reached(oldest->turn + frames_in_flight);
      read_if_finished(*oldest);
      if (is_overtaken) discard(oldest->frame);
    }
  }

  Timer timer;

 private:
  struct Watch {
    VkEvent event = VK_NULL_HANDLE;
    VkCommandBuffer commands = nullptr;  ///< sets it
    gpu::Frame frame{};
    gpu::ReusableFrame reusable{};
    std::uint64_t turn = 0;  ///< counts untimed frames too. 0 for a reusable one
    bool has_run = false;
    bool runs_overlap = false;
  };

  bool create_events() noexcept {
    const ProfilerOptions& options = device_.options;
    const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO, nullptr, 0};
    for (Watch& watch : watches_) {
      VkEvent event = VK_NULL_HANDLE;
      if (device_.vk.vkCreateEvent(options.device, &info, options.allocator, &event) < 0) {
        return false;
      }
      watch.event = event;
    }
    return true;
  }

  void prepare(VkCommandBuffer commands) noexcept {
    // The host left the frame before without an end, as it does when a swapchain is out of date.
    const VkCommandBuffer unended = first_commands_.exchange(commands);
    if (unended != nullptr && recording_.frame) watch_recording(unended);
    recording_ = {};
    collect();
    forget_runs_in(commands);
  }

  /// Returns the event that the frame is to set, if it is timed and its queue has events.
  VkEvent watch_recording(VkCommandBuffer commands) noexcept {
    if (!recording_.frame && !recording_.reusable) return VK_NULL_HANDLE;
    for (Watch& watch : watches_) {
      if (watch.reusable || timer.is_in_flight(watch.frame)) continue;
      watch = {watch.event, commands, recording_.frame, recording_.reusable, recording_.turn};
      if (watch.event != VK_NULL_HANDLE)
        device_.vk.vkResetEvent(device_.options.device, watch.event);
      return watch.event;
    }
    return VK_NULL_HANDLE;
  }

  /// A buffer that is being recorded is not running. So an earlier frame that ended in it has
  /// finished or never will, and a reusable one is gone.
  void forget_runs_in(VkCommandBuffer commands) noexcept {
    for (Watch& watch : watches_) {
      if (watch.commands != commands) continue;
      read_if_finished(watch);
      discard(watch.frame);
      timer.release(watch.reusable);
      watch = {watch.event};
    }
  }

  FRAMELEDGER_NOINLINE void read_if_finished(const Watch& watch) noexcept {
    if (timer.is_in_flight(watch.frame) && has_finished(watch)) timer.collect(watch.frame);
  }
  FRAMELEDGER_NOINLINE void discard(gpu::Frame frame) noexcept { timer.discard(frame); }

  bool has_finished(const Watch& watch) noexcept {
    if (watch.event == VK_NULL_HANDLE) return progress_.has_reached(watch.turn);
    const VkResult status = device_.vk.vkGetEventStatus(device_.options.device, watch.event);
    if (status == VK_ERROR_DEVICE_LOST) timer.lose_device();
    return status == VK_EVENT_SET;
  }

  Watch* watch_of(gpu::ReusableFrame reusable) noexcept {
    for (Watch& watch : watches_) {
      if (watch.reusable && watch.reusable.ticket == reusable.ticket) return &watch;
    }
    return nullptr;
  }

  const ProfiledDevice& device_;
  Shared<VkCommandBuffer> first_commands_{};
  std::uint64_t turns_ = 0;
  QueueProgress progress_;
  Watch recording_;
  Watch watches_[frames_in_flight + gpu::further_blocks];
};

}  // namespace frameledger::vulkan::detail
