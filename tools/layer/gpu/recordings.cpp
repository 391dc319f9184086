#include "layer/gpu/recordings.hpp"

namespace frameledger::layer {

void Recordings::add_pool(VkCommandPool pool, std::uint32_t family) {
  const std::lock_guard lock(mutex_);
  pools_[pool].family = family;
}

void Recordings::remove_pool(VkCommandPool pool) {
  const std::lock_guard lock(mutex_);
  const auto removed = pools_.extract(pool);
  if (!removed) return;
  for (const VkCommandBuffer handle : removed.mapped().buffers) remove(handle);
}

void Recordings::add_buffers(const VkCommandBufferAllocateInfo& info,
                             const VkCommandBuffer* handles) {
  const std::lock_guard lock(mutex_);
  const auto pool = pools_.find(info.commandPool);
  if (pool == pools_.end()) return;
  for (const VkCommandBuffer handle : std::span(handles, info.commandBufferCount)) {
    if (spare_.empty()) spare_.push_back(&all_.emplace_back());
    Recording& buffer = *spare_.back();
    pool->second.buffers.insert(handle);
    by_handle_[handle] = &buffer;
    spare_.pop_back();
    buffer.family = pool->second.family;
    buffer.is_secondary = info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    buffer.runs.store(0);
    buffer.turns = {};
    buffer.handle.store(handle);
    guess_for(handle) = &buffer;
  }
}

void Recordings::remove_buffers(VkCommandPool pool, std::span<const VkCommandBuffer> handles) {
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(pool);
  if (found == pools_.end()) return;
  for (const VkCommandBuffer handle : handles) {
    found->second.buffers.erase(handle);
    remove(handle);
  }
}

void Recordings::remove(VkCommandBuffer handle) {
  const auto removed = by_handle_.extract(handle);
  if (!removed) return;
  Recording& buffer = *removed.mapped();
  buffer.handle.store(VK_NULL_HANDLE);
  slots_.give_back(buffer.own_slots);
  slots_.give_back(buffer.kept_slots);
  buffer.kept_slots.clear();
  buffer.own_slots.clear();
  spare_.push_back(&buffer);
}

Recording* Recordings::look_up(VkCommandBuffer handle) {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end()) return nullptr;
  guess_for(handle) = found->second;
  return found->second;
}

}  // namespace frameledger::layer
