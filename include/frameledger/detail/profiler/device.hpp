// What the profiler finds out about a device, and the functions that it calls there.
#pragma once

#include <cstdint>

#include "frameledger/detail/explain.hpp"
#include "frameledger/detail/profiler/options.hpp"
#include "frameledger/vulkan/timestamps.hpp"

namespace frameledger::vulkan::detail {

// clang-format off
#define FRAMELEDGER_PROFILER_CALLS(X)                                            \
  FRAMELEDGER_VULKAN_TIMER_CALLS(X) X(DeviceWaitIdle)                            \
  X(CreateEvent) X(DestroyEvent) X(ResetEvent) X(GetEventStatus) X(CmdSetEvent)  \
  X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements)                \
  X(AllocateMemory) X(FreeMemory) X(BindBufferMemory) X(MapMemory)               \
  X(CmdPipelineBarrier) X(CmdCopyQueryPoolResults) X(CmdUpdateBuffer)
// clang-format on

/// They come from the loader and not from the host, so no hook takes them for the host's calls.
struct DeviceFunctions {
#define FRAMELEDGER_X(Name) PFN_vk##Name vk##Name;
  FRAMELEDGER_PROFILER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X

  static DeviceFunctions of(VkDevice device, PFN_vkGetDeviceProcAddr load) noexcept {
#define FRAMELEDGER_X(Name) reinterpret_cast<PFN_vk##Name>(load(device, "vk" #Name)),
    return {FRAMELEDGER_PROFILER_CALLS(FRAMELEDGER_X)};
#undef FRAMELEDGER_X
  }
};

#undef FRAMELEDGER_PROFILER_CALLS

class ProfiledDevice {
 public:
  FRAMELEDGER_NOINLINE Result open(const ProfilerOptions& given) noexcept {
    const char* const missing = !given.instance                 ? "instance"
                                : !given.physical_device        ? "physical_device"
                                : !given.device                 ? "device"
                                : !given.get_instance_proc_addr ? "get_instance_proc_addr"
                                                                : nullptr;
    if (missing != nullptr) {
      return frameledger::detail::explain(Error::missing_function, "the profiler's options lack ",
                                          missing);
    }
    options = given;
    const auto load_from_device = load<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr");
    const auto describe = load<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties");
    if (load_from_device == nullptr || describe == nullptr) {
      return {Error::missing_function, 0, "get_instance_proc_addr gave none of Vulkan's functions"};
    }
    vk = DeviceFunctions::of(options.device, load_from_device);
    describe(options.physical_device, &properties);
    return {};
  }

  FRAMELEDGER_NOINLINE Result describe_queue(std::uint32_t family, Queue& queue) const noexcept {
    VkQueueFamilyProperties families[64];
    std::uint32_t count = sizeof families / sizeof *families;
    load<PFN_vkGetPhysicalDeviceQueueFamilyProperties>("vkGetPhysicalDeviceQueueFamilyProperties")(
        options.physical_device, &count, families);
    if (family >= count) {
      return frameledger::detail::explain(Error::no_timestamps, "there is no queue family ", family,
                                          ": the device has ", count);
    }
    const VkQueueFlags abilities = families[family].queueFlags;
    const bool only_transfers = (abilities & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0;
    if (only_transfers && (abilities & VK_QUEUE_TRANSFER_BIT) == 0) {
      return frameledger::detail::explain(Error::no_timestamps, "the queue family ", family,
                                          " cannot draw, compute or transfer");
    }
    // A validation layer learns that a frame is over only from the host's fence, and would take an
    // earlier reset from the CPU for a mistake. So resets are recorded wherever they can be.
    queue = {.device = options.device,
             .family = families[family],
             .timestamp_period = properties.limits.timestampPeriod,
             .host_query_reset = options.host_query_reset && only_transfers,
             .calibrated_timestamps = can_calibrate(),
             .allocator = options.allocator};
    if (options.debug_labels) {
      queue.begin_label = load<PFN_vkCmdBeginDebugUtilsLabelEXT>("vkCmdBeginDebugUtilsLabelEXT");
      queue.end_label = load<PFN_vkCmdEndDebugUtilsLabelEXT>("vkCmdEndDebugUtilsLabelEXT");
    }
    return {};
  }

  /// lavapipe answers a query only once the whole device is idle.
  bool blocks_in_query_reads() const noexcept {
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }

  /// Vulkan promises a host-visible, coherent type among those that any buffer allows.
  std::uint32_t mappable_type(std::uint32_t allowed_types) const noexcept {
    constexpr VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory{};
    load<PFN_vkGetPhysicalDeviceMemoryProperties>("vkGetPhysicalDeviceMemoryProperties")(
        options.physical_device, &memory);
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const bool allowed = (allowed_types >> type & 1U) != 0;
      if (allowed && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
    return 0;
  }

  ProfilerOptions options;
  VkPhysicalDeviceProperties properties{};
  DeviceFunctions vk{};

 private:
  template <class Pointer>
  Pointer load(const char* name) const noexcept {
    return reinterpret_cast<Pointer>(options.get_instance_proc_addr(options.instance, name));
  }

  /// vkGetDeviceProcAddr gives an extension's function only if the device has it enabled.
  bool can_calibrate() const noexcept {
    const char* name = nullptr;
#if defined(VK_KHR_calibrated_timestamps)
    if (vk.vkGetCalibratedTimestampsKHR) name = "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR";
#endif
    if (vk.vkGetCalibratedTimestampsEXT) name = "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT";
    const auto list =
        name ? load<PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT>(name) : nullptr;
    VkTimeDomainEXT domains[16];
    std::uint32_t count = sizeof domains / sizeof *domains;
    if (list == nullptr || list(options.physical_device, &count, domains) < 0) return false;
    while (count != 0 && domains[count - 1] != VK_TIME_DOMAIN_DEVICE_EXT) --count;
    return count != 0;
  }
};

}  // namespace frameledger::vulkan::detail
