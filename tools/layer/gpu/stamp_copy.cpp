#include "layer/gpu/stamp_copy.hpp"

#include <atomic>
#include <bit>

namespace frameledger::layer {

std::unique_ptr<StampCopy> StampCopy::create(const CopySupport& support,
                                             const vulkan::QueryPool& pool, std::uint32_t first) {
  // The queues that can reset queries are those that can copy them.
  if (!pool.can_record_reset()) return nullptr;
  auto copy = std::make_unique<StampCopy>(support, pool.handle(), first);
  return copy->open(support.memory_types) ? std::move(copy) : nullptr;
}

StampCopy::~StampCopy() {
  next_.DestroyBuffer(device_, buffer_, nullptr);
  next_.FreeMemory(device_, memory_, nullptr);
}

bool StampCopy::open(std::uint32_t memory_types) noexcept {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = capacity * sizeof(gpu::Stamp),
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  if (next_.CreateBuffer(device_, &info, nullptr, &buffer) != VK_SUCCESS) return false;
  buffer_ = buffer;

  // Vulkan promises such a type for every buffer.
  VkMemoryRequirements needs{};
  next_.GetBufferMemoryRequirements(device_, buffer_, &needs);
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = std::uint32_t(std::countr_zero(needs.memoryTypeBits & memory_types))};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (next_.AllocateMemory(device_, &allocation, nullptr, &memory) != VK_SUCCESS) return false;
  memory_ = memory;

  void* mapped = nullptr;
  if (next_.BindBufferMemory(device_, buffer_, memory_, 0) != VK_SUCCESS ||
      next_.MapMemory(device_, memory_, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS) {
    return false;
  }
  mapped_ = static_cast<gpu::Stamp*>(mapped);
  clear({0, capacity});
  return true;
}

void StampCopy::record(VkCommandBuffer commands, std::uint32_t slots,
                       VkQueryResultFlags flags) const noexcept {
  const auto barrier = [&](VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags use) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_TRANSFER_WRITE_BIT, use};
    next_.CmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  };
  barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_ACCESS_TRANSFER_WRITE_BIT);
  for (; slots != 0; slots &= slots - 1) {
    const auto slot = static_cast<std::uint32_t>(std::countr_zero(slots));
    next_.CmdCopyQueryPoolResults(
        commands, pool_, first_ + slot, 1, buffer_, slot * sizeof(gpu::Stamp), sizeof(gpu::Stamp),
        flags | VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  }
  barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

/// The availability word is of no use here: it may arrive before its value.
gpu::Readback StampCopy::read(gpu::SlotRange slots, gpu::Stamp* out) const noexcept {
  for (std::uint32_t slot = 0; slot < slots.count; ++slot) {
    const std::uint64_t ticks = mapped_[slots.first + slot].ticks;
    out[slot] = {ticks, ticks != 0};
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  return gpu::Readback::done;
}

void StampCopy::clear(gpu::SlotRange slots) noexcept {
  for (std::uint32_t slot = 0; slot < slots.count; ++slot) mapped_[slots.first + slot].ticks = 0;
}

}  // namespace frameledger::layer
