// GPU pass timing on Vulkan: the adapter between gpu::Timer and a query pool.
//
//   static frameledger::vulkan::Timer<> timer;
//   timer.open({table, {.device = device, .family = family, .timestamp_period = period}});
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "frameledger/detail/vulkan/chain.hpp"
#include "frameledger/gpu/timer.hpp"
#include "frameledger/vulkan/entry_points.hpp"

namespace frameledger::vulkan {

/// The queue that a timer serves. Set a feature only if the device was created with it enabled: a
/// function pointer does not prove that.
struct Queue {
  VkDevice device = VK_NULL_HANDLE;
  VkQueueFamilyProperties family{};
  float timestamp_period = 0;  ///< from VkPhysicalDeviceLimits
  bool host_query_reset = false;
  bool synchronization2 = false;
  /// The EXT or KHR extension, with the device's time domain among those that it lists.
  bool calibrated_timestamps = false;
  /// With both, each pass is also a VK_EXT_debug_utils label, as RenderDoc shows.
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label = nullptr;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label = nullptr;
  const VkAllocationCallbacks* allocator = nullptr;
};

/// Owns one timestamp query pool. It copies the pointers that it needs from the table.
class QueryPool {
 public:
  using Commands = VkCommandBuffer;
  using Fence = VkFence;
  static constexpr bool takes_any_range = true;

  QueryPool() = default;

  template <class Table>
  QueryPool(const Table& table, const Queue& queue) noexcept : queue_(queue) {
    load(vk_.create, FRAMELEDGER_VULKAN_MEMBER(table, CreateQueryPool));
    load(vk_.destroy, FRAMELEDGER_VULKAN_MEMBER(table, DestroyQueryPool));
    load(vk_.record_reset, FRAMELEDGER_VULKAN_MEMBER(table, CmdResetQueryPool));
    load(vk_.stamp, FRAMELEDGER_VULKAN_MEMBER(table, CmdWriteTimestamp));
    load(vk_.read, FRAMELEDGER_VULKAN_MEMBER(table, GetQueryPoolResults));
    load(vk_.wait, FRAMELEDGER_VULKAN_MEMBER(table, WaitForFences));
    // An extension's name comes first: for a core call above the host's version, a driver may
    // give a pointer that must not be called.
    if (queue.host_query_reset) {
      load(vk_.host_reset, FRAMELEDGER_VULKAN_MEMBER(table, ResetQueryPoolEXT));
      load(vk_.host_reset, FRAMELEDGER_VULKAN_MEMBER(table, ResetQueryPool));
    }
#if defined(VK_KHR_synchronization2)
    if (queue.synchronization2) {
      load(vk_.stamp2, FRAMELEDGER_VULKAN_MEMBER(table, CmdWriteTimestamp2KHR));
      load(vk_.stamp2, FRAMELEDGER_VULKAN_MEMBER(table, CmdWriteTimestamp2));
    }
#endif
    if (queue.calibrated_timestamps) {
      load(vk_.calibrate, FRAMELEDGER_VULKAN_MEMBER(table, GetCalibratedTimestampsEXT));
      load(vk_.calibrate, FRAMELEDGER_VULKAN_MEMBER(table, GetCalibratedTimestampsKHR));
    }
    if (queue.end_label != nullptr) vk_.begin_label = queue.begin_label;
    vk_.end_label = queue.end_label;
  }

  QueryPool(QueryPool&& other) noexcept { *this = std::move(other); }
  QueryPool& operator=(QueryPool&& other) noexcept {
    std::swap(vk_, other.vk_);
    std::swap(queue_, other.queue_);
    std::swap(pool_, other.pool_);
    return *this;
  }
  ~QueryPool() {
    if (pool_ != VK_NULL_HANDLE) vk_.destroy(queue_.device, pool_, queue_.allocator);
  }

  Result open(std::uint32_t slot_count) noexcept {
    if (!queue_.host_query_reset && !family_can_reset()) return {Error::needs_host_reset};
    if (const Result complete = find_missing_functions(); !complete) return complete;
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     nullptr,
                                     0,
                                     VK_QUERY_TYPE_TIMESTAMP,
                                     slot_count,
                                     0};
    VkQueryPool pool = VK_NULL_HANDLE;
    if (vk_.create(queue_.device, &info, queue_.allocator, &pool) != VK_SUCCESS) {
      return {Error::device_failed};
    }
    pool_ = pool;
    vk_.read = detail::unhooked(vk_.read);  // or the hooks would take it for a poll of the host's
    recycle({0, slot_count});
    return {};
  }

  gpu::TickRate rate() const noexcept {
    return {queue_.timestamp_period, queue_.family.timestampValidBits};
  }
  gpu::Reset reset_kind() const noexcept {
    return queue_.host_query_reset ? gpu::Reset::host : gpu::Reset::commands;
  }
  bool can_record_reset() const noexcept { return family_can_reset() && vk_.record_reset; }

  void record_reset(Commands commands, gpu::SlotRange range) const noexcept {
    vk_.record_reset(commands, pool_, range.first, range.count);
  }

  void recycle(gpu::SlotRange range) const noexcept {
    if (queue_.host_query_reset) vk_.host_reset(queue_.device, pool_, range.first, range.count);
  }

  /// Both ends wait for all earlier work. A top-of-pipe start would take in the tail of the pass
  /// before, and a top-of-pipe end would measure almost nothing.
  void stamp(Commands commands, std::uint32_t slot) const noexcept {
#if defined(VK_KHR_synchronization2)
    if (vk_.stamp2 != nullptr) {
      vk_.stamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT_KHR, pool_, slot);
      return;
    }
#endif
    vk_.stamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_, slot);
  }

  /// VK_NOT_READY only says that some slots were not written, so each is judged by itself.
  gpu::Readback read(gpu::SlotRange range, gpu::Stamp* out) const noexcept {
    const VkResult result =
        vk_.read(queue_.device, pool_, range.first, range.count, range.count * sizeof *out, out,
                 sizeof *out, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    if (result == VK_ERROR_DEVICE_LOST) return gpu::Readback::device_lost;
    return result < 0 ? gpu::Readback::failed : gpu::Readback::done;
  }

  Result wait(Fence fence, std::uint64_t timeout_ns) const noexcept {
    if (vk_.wait == nullptr) {
      return {Error::missing_function, 0, "the dispatch table lacks vkWaitForFences"};
    }
    switch (vk_.wait(queue_.device, 1, &fence, VK_TRUE, timeout_ns)) {
      case VK_SUCCESS:
        return {};
      case VK_TIMEOUT:
        return {Error::timeout};
      case VK_ERROR_DEVICE_LOST:
        return {Error::device_lost};
      default:
        return {Error::device_failed};
    }
  }

  std::optional<gpu::GpuTime> gpu_time() const noexcept {
    const VkCalibratedTimestampInfoEXT domain{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                              nullptr, VK_TIME_DOMAIN_DEVICE_EXT};
    gpu::GpuTime time{};
    if (vk_.calibrate == nullptr ||
        vk_.calibrate(queue_.device, 1, &domain, &time.ticks, &time.deviation_ns) != VK_SUCCESS) {
      return std::nullopt;
    }
    return time;
  }

  bool has_markers() const noexcept { return vk_.begin_label != nullptr; }
  void begin_marker(Commands commands, const char* name) const noexcept {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name, {}};
    vk_.begin_label(commands, &label);
  }
  void end_marker(Commands commands) const noexcept { vk_.end_label(commands); }

  VkQueryPool handle() const noexcept { return pool_; }

 private:
  struct Functions {
    PFN_vkCmdWriteTimestamp stamp;
#if defined(VK_KHR_synchronization2)
    PFN_vkCmdWriteTimestamp2KHR stamp2;
#endif
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
    PFN_vkGetQueryPoolResults read;
    PFN_vkResetQueryPoolEXT host_reset;
    PFN_vkCmdResetQueryPool record_reset;
    PFN_vkCreateQueryPool create;
    PFN_vkDestroyQueryPool destroy;
    PFN_vkWaitForFences wait;
    PFN_vkGetCalibratedTimestampsEXT calibrate;
  };

  template <class Pointer, class Member>
  static void load(Pointer& into, [[maybe_unused]] Member member) noexcept {
    if constexpr (!std::is_null_pointer_v<Member>) {
      if (into == nullptr) into = *member;
    }
  }

  Result find_missing_functions() const noexcept {
    const bool by_host = queue_.host_query_reset;
    const std::pair<const char*, bool> needed[] = {
        {" vkCreateQueryPool", vk_.create != nullptr},
        {" vkDestroyQueryPool", vk_.destroy != nullptr},
        {" vkCmdWriteTimestamp", vk_.stamp != nullptr},
        {" vkGetQueryPoolResults", vk_.read != nullptr},
        {by_host ? " vkResetQueryPool (for host_query_reset)" : " vkCmdResetQueryPool",
         by_host ? vk_.host_reset != nullptr : vk_.record_reset != nullptr}};
    std::optional<frameledger::detail::Explanation> text;
    for (const auto& [name, present] : needed) {
      if (!present) (text ? *text << "," : text.emplace() << "the dispatch table lacks") << name;
    }
    if (!text) return {};
    *text << ": load it first, and set only features that the device was created with";
    return text->of(Error::missing_function);
  }

  bool family_can_reset() const noexcept {
    return (queue_.family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
  }

  VkQueryPool pool_ = VK_NULL_HANDLE;
  Functions vk_{};
  Queue queue_;
};

/// Close or destroy it before the device.
template <std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
using Timer = gpu::Timer<QueryPool, MaxPasses, MaxFrames, LabelCount>;

}  // namespace frameledger::vulkan
