// A query pool whose reads never block. Where the driver's would, each frame ends by copying its
// stamps to mapped memory, and they are read there.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "frameledger/detail/profiler/device.hpp"

namespace frameledger::vulkan::detail {

class NonblockingPool : public QueryPool {
 public:
  NonblockingPool() = default;
  NonblockingPool(const ProfiledDevice& device, const Queue& queue) noexcept
      : QueryPool(device.vk, queue), device_(&device) {}

  NonblockingPool(NonblockingPool&& other) noexcept { *this = std::move(other); }
  NonblockingPool& operator=(NonblockingPool&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(copy_, other.copy_);
    QueryPool::operator=(std::move(other));
    return *this;
  }
  ~NonblockingPool() {
    if (copy_.buffer == VK_NULL_HANDLE) return;
    const ProfilerOptions& options = device_->options;
    device_->vk.vkDestroyBuffer(options.device, copy_.buffer, options.allocator);
    device_->vk.vkFreeMemory(options.device, copy_.memory, options.allocator);
  }

  Result open(std::uint32_t slot_count) noexcept {
    const Result opened = QueryPool::open(slot_count);
    if (!opened || !device_->blocks_in_query_reads() || !can_record_reset()) return opened;
    return {map_copy(slot_count * sizeof(gpu::Stamp)) ? Error::none : Error::device_failed};
  }

  void record_resolve(Commands commands, gpu::SlotRange range) noexcept {
    if (copy_.stamps == nullptr) return;
    if (!std::exchange(copy_.under_way, true)) {
      barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
              VK_ACCESS_TRANSFER_WRITE_BIT);
    }
    device_->vk.vkCmdCopyQueryPoolResults(
        commands, handle(), range.first, range.count, copy_.buffer,
        range.first * sizeof(gpu::Stamp), sizeof(gpu::Stamp),
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  }

  /// After a frame's last record_resolve().
  void show_to_host(Commands commands) noexcept {
    if (!std::exchange(copy_.under_way, false)) return;
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
  }

  gpu::Readback read(gpu::SlotRange range, gpu::Stamp* out) const noexcept {
    if (copy_.stamps == nullptr) return QueryPool::read(range, out);
    std::memcpy(out, copy_.stamps + range.first, range.count * sizeof *out);
    return gpu::Readback::done;
  }

  void recycle(gpu::SlotRange range) const noexcept {
    QueryPool::recycle(range);
    if (copy_.stamps == nullptr) return;
    std::memset(copy_.stamps + range.first, 0, range.count * sizeof(gpu::Stamp));
  }

 private:
  struct Copy {
    VkBuffer buffer;
    VkDeviceMemory memory;
    gpu::Stamp* stamps;
    bool under_way;
  };

  FRAMELEDGER_NOINLINE bool map_copy(std::size_t bytes) noexcept {
    const DeviceFunctions& vk = device_->vk;
    const ProfilerOptions& options = device_->options;
    VkBufferCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.size = bytes;
    info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer = VK_NULL_HANDLE;
    if (vk.vkCreateBuffer(options.device, &info, options.allocator, &buffer) < 0) return false;
    copy_.buffer = buffer;

    VkMemoryRequirements needs{};
    vk.vkGetBufferMemoryRequirements(options.device, buffer, &needs);
    const VkMemoryAllocateInfo wish{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    device_->mappable_type(needs.memoryTypeBits)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (vk.vkAllocateMemory(options.device, &wish, options.allocator, &memory) < 0) return false;
    copy_.memory = memory;

    void* mapped = nullptr;
    if (vk.vkBindBufferMemory(options.device, buffer, memory, 0) < 0) return false;
    if (vk.vkMapMemory(options.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped) < 0) return false;
    copy_.stamps = static_cast<gpu::Stamp*>(std::memset(mapped, 0, bytes));
    return true;
  }

  void barrier(Commands commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
               VkAccessFlags use) const noexcept {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, use};
    device_->vk.vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  const ProfiledDevice* device_ = nullptr;
  Copy copy_{};
};

}  // namespace frameledger::vulkan::detail
