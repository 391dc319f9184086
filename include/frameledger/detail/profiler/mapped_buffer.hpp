// Memory that the GPU writes with transfer commands, and that the CPU reads with no Vulkan call.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "frameledger/detail/profiler/device.hpp"

namespace frameledger::vulkan::detail {

class MappedBuffer {
 public:
  MappedBuffer() = default;
  MappedBuffer(MappedBuffer&& other) noexcept { *this = std::move(other); }
  MappedBuffer& operator=(MappedBuffer&& other) noexcept {
    std::swap(objects_, other.objects_);
    return *this;
  }
  ~MappedBuffer() {
    if (objects_.buffer == VK_NULL_HANDLE) return;
    const ProfilerOptions& options = objects_.device->options;
    objects_.device->vk.vkDestroyBuffer(options.device, objects_.buffer, options.allocator);
    objects_.device->vk.vkFreeMemory(options.device, objects_.memory, options.allocator);
  }

  /// Once. It starts as zeros.
  FRAMELEDGER_NOINLINE bool open(const ProfiledDevice& device, std::size_t bytes) noexcept {
    const DeviceFunctions& vk = device.vk;
    const ProfilerOptions& options = device.options;
    objects_.device = &device;
    VkBufferCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.size = bytes;
    info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer = VK_NULL_HANDLE;
    if (vk.vkCreateBuffer(options.device, &info, options.allocator, &buffer) < 0) return false;
    objects_.buffer = buffer;

    VkMemoryRequirements needs{};
    vk.vkGetBufferMemoryRequirements(options.device, buffer, &needs);
    const VkMemoryAllocateInfo wish{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    device.mappable_type(needs.memoryTypeBits)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (vk.vkAllocateMemory(options.device, &wish, options.allocator, &memory) < 0) return false;
    objects_.memory = memory;

    void* mapped = nullptr;
    if (vk.vkBindBufferMemory(options.device, buffer, memory, 0) < 0) return false;
    if (vk.vkMapMemory(options.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped) < 0) return false;
    objects_.data = std::memset(mapped, 0, bytes);
    return true;
  }

  VkBuffer handle() const noexcept { return objects_.buffer; }
  /// Null unless it is open.
  void* data() const noexcept { return objects_.data; }

  /// The writes between these two wait for all earlier work on the queue, and reach the CPU.
  void begin_writes(VkCommandBuffer commands) const noexcept {
    barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
            VK_ACCESS_TRANSFER_WRITE_BIT);
  }
  void end_writes(VkCommandBuffer commands) const noexcept {
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
  }

 private:
  struct Objects {
    const ProfiledDevice* device;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void* data;
  };

  void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
               VkAccessFlags use) const noexcept {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, use};
    objects_.device->vk.vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0,
                                             nullptr);
  }

  Objects objects_{};
};

}  // namespace frameledger::vulkan::detail
