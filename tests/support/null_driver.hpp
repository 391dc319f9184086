// A Vulkan driver that does nothing, in a file of its own so that no call to it is inlined.
#pragma once

#include "frameledger/vulkan/timestamps.hpp"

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

/// Each read gives a frame of stamps that rise, all available, and cost the GPU nothing. With
/// `nested`, every fourth pass ends after the three that follow it.
NullTable null_table(bool nested = false);

VKAPI_ATTR void VKAPI_CALL null_begin_label(VkCommandBuffer, const VkDebugUtilsLabelEXT*);
VKAPI_ATTR void VKAPI_CALL null_end_label(VkCommandBuffer);

inline frameledger::vulkan::Queue null_queue(bool debug_labels = false) {
  // A fractional period and a narrow counter, so that no arithmetic is spared.
  return {.family = {VK_QUEUE_GRAPHICS_BIT, 1, 48, {}},
          .timestamp_period = 52.0833F,
          .host_query_reset = true,
          .begin_label = debug_labels ? null_begin_label : nullptr,
          .end_label = debug_labels ? null_end_label : nullptr};
}
