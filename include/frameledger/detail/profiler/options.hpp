// What a host tells the profiler.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace frameledger::vulkan {

/// The first five are required. The profiler asks the device for the rest of what it needs.
struct ProfilerOptions {
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  std::uint32_t queue_family = 0;

  /// A transfer-only queue needs it. Set it only if the device was created with hostQueryReset.
  bool host_query_reset = false;
  /// Makes each pass a VK_EXT_debug_utils label too, if the instance has that extension.
  bool debug_labels = false;
  /// The share of the GPU's frame time that timing passes may add.
  double budget_percent = 1;
  bool every_pass = false;
  const VkAllocationCallbacks* allocator = nullptr;
};

/// One of a profiler's queues. By default it is the one that open() was given.
struct QueueId {
  std::uint32_t index = 0;
};

/// GPU commands that were recorded once, to be submitted many times.
struct ReusableGpuFrame {
  std::uint32_t queue = 0;
  std::uint32_t block = 0;
  std::uint32_t ticket = 0;
  explicit operator bool() const noexcept { return block != 0; }
};

}  // namespace frameledger::vulkan
