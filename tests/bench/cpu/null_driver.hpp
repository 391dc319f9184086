// A Vulkan driver that does nothing, in a file of its own so that no call to it is inlined.
#pragma once

#include <vulkan/vulkan_core.h>

struct NullTable {
  PFN_vkWaitForFences vkWaitForFences;
  PFN_vkAcquireNextImageKHR vkAcquireNextImageKHR;
  PFN_vkEndCommandBuffer vkEndCommandBuffer;
  PFN_vkQueueSubmit vkQueueSubmit;
  PFN_vkQueuePresentKHR vkQueuePresentKHR;
  PFN_vkCreateQueryPool vkCreateQueryPool;
  PFN_vkDestroyQueryPool vkDestroyQueryPool;
  PFN_vkResetQueryPool vkResetQueryPool;
  PFN_vkCmdWriteTimestamp vkCmdWriteTimestamp;
  PFN_vkGetQueryPoolResults vkGetQueryPoolResults;
};

/// Each read gives stamps that rise, all available.
NullTable null_table();
