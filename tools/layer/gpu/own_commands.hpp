// Command buffers of the layer's own, which are recorded once and submitted beside the program's.
#pragma once

#include "layer/dispatch.hpp"

namespace frameledger::layer {

class OwnCommands {
 public:
  OwnCommands(const DeviceTable& next, VkDevice device, std::uint32_t family)
      : next_(next), device_(device) {
    const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = family};
    if (next_.CreateCommandPool(device_, &info, nullptr, &pool_) != VK_SUCCESS) pool_ = {};
  }
  OwnCommands(const OwnCommands&) = delete;
  OwnCommands& operator=(const OwnCommands&) = delete;
  ~OwnCommands() { next_.DestroyCommandPool(device_, pool_, nullptr); }

  /// A buffer that `record(commands)` has filled, and that lasts as long as this. Null if the
  /// driver has no room.
  template <class Record>
  VkCommandBuffer make(Record record) {
    const VkCommandBufferAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1};
    // A stamp that has arrived does not prove that its command buffer has left the pending state.
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    if (pool_ == VK_NULL_HANDLE ||
        next_.AllocateCommandBuffers(device_, &allocation, &commands) != VK_SUCCESS ||
        next_.SetDeviceLoaderData(device_, commands) != VK_SUCCESS ||
        next_.BeginCommandBuffer(commands, &begin) != VK_SUCCESS) {
      return VK_NULL_HANDLE;
    }
    record(commands);
    return next_.EndCommandBuffer(commands) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
  }

 private:
  const DeviceTable& next_;
  VkDevice device_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

}  // namespace frameledger::layer
