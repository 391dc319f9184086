// The benchmark's query pools.
#pragma once

#include <stdexcept>

#include "common/device.hpp"
#include "frameledger/vulkan/timestamps.hpp"

inline frameledger::vulkan::QueryPool pool_for(const example::Device& device, bool host_query_reset,
                                               bool debug_labels = false) {
  if (debug_labels && !device.has_debug_utils) throw std::runtime_error("no VK_EXT_debug_utils");
  return {device.vk,
          {.device = device.handle,
           .family = device.graphics.properties,
           .timestamp_period = device.properties.limits.timestampPeriod,
           .host_query_reset = host_query_reset,
           .synchronization2 = true,
           .calibrated_timestamps = device.has_calibrated_timestamps,
           .begin_label = debug_labels ? vkCmdBeginDebugUtilsLabelEXT : nullptr,
           .end_label = debug_labels ? vkCmdEndDebugUtilsLabelEXT : nullptr}};
}

inline void require(frameledger::Result result) {
  if (!result) throw std::runtime_error(result.message());
}
