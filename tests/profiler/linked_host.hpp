// A host that calls the Vulkan loader's exports directly, and knows nothing of the profiler.
#pragma once

#include <vulkan/vulkan.h>

struct LinkedHost {
  LinkedHost();
  LinkedHost(const LinkedHost&) = delete;
  LinkedHost& operator=(const LinkedHost&) = delete;
  ~LinkedHost();

  VkResult begin() const;
  VkResult submit_and_wait() const;

  VkInstance instance = nullptr;
  VkPhysicalDevice gpu = nullptr;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;
  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBuffer commands = nullptr;
};
