// What GPU timing adds to a timed call, on its way down to the driver.
#pragma once

#include <type_traits>

#include "layer/device.hpp"
#include "layer/gpu/bracket.hpp"
#include "layer/pass_hooks.hpp"

namespace frameledger::layer {

template <class Next, class... Args>
VkResult call_next(Device& /*device*/, Next next, Args... arguments) {
  return next(arguments...);
}

template <class Next, class... Args>
VkResult call_next(Device& device, Next next, VkQueue queue, Args... arguments) {
  if (device.gpu) device.gpu->enter_queue(queue);
  return next(queue, arguments...);
}

inline VkResult call_next(Device& device, PFN_vkDeviceWaitIdle next, VkDevice handle) {
  if (device.gpu) device.gpu->enter_every_queue();
  return next(handle);
}

inline VkResult call_next(Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  with_recording(device, commands,
                 [](PassRecorder& passes, Recording& buffer) { passes.end(buffer); });
  return next(commands);
}

template <class Batch>
concept SubmitInfo = std::is_same_v<Batch, VkSubmitInfo> || std::is_same_v<Batch, VkSubmitInfo2>;

template <class Next, SubmitInfo Batch>
VkResult call_next(Device& device, Next next, VkQueue queue, std::uint32_t count,
                   const Batch* batches, VkFence fence) {
  if (!device.gpu || !device.gpu->wants_submits()) return next(queue, count, batches, fence);
  return submit_bracketed(*device.gpu, next, queue, std::span(batches, count), fence);
}

}  // namespace frameledger::layer
