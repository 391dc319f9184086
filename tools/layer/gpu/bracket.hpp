// Submits a copy of the program's batches, with stamps before and after their command buffers.
// A whole batch is bracketed, since nothing may come between a suspended pass and its resumption.
#pragma once

#include <fmt/format.h>

#include <span>

#include "layer/gpu/timing.hpp"
#include "layer/host.hpp"

namespace frameledger::layer {

/// What differs between VkSubmitInfo and VkSubmitInfo2.
template <class Batch>
struct BatchLayout;

template <>
struct BatchLayout<VkSubmitInfo> {
  using Entry = VkCommandBuffer;
  static constexpr auto count = &VkSubmitInfo::commandBufferCount;
  static constexpr auto entries = &VkSubmitInfo::pCommandBuffers;

  static Entry entry_for(VkCommandBuffer commands) { return commands; }
  static VkCommandBuffer commands_of(Entry entry) { return entry; }

  static bool signals(const VkSubmitInfo& batch) { return batch.signalSemaphoreCount != 0; }
  static bool can_stamp(const VkSubmitInfo& batch) {
    const auto* protection =
        find_in_chain<VkProtectedSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    // This one has a list that must be as long as that of the command buffers.
    const auto* group = find_in_chain<VkDeviceGroupSubmitInfo>(
        batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    return group == nullptr && (protection == nullptr || protection->protectedSubmit == VK_FALSE);
  }
};

template <>
struct BatchLayout<VkSubmitInfo2> {
  using Entry = VkCommandBufferSubmitInfo;
  static constexpr auto count = &VkSubmitInfo2::commandBufferInfoCount;
  static constexpr auto entries = &VkSubmitInfo2::pCommandBufferInfos;

  static Entry entry_for(VkCommandBuffer commands) {
    return {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands, 0};
  }
  static VkCommandBuffer commands_of(const Entry& entry) { return entry.commandBuffer; }

  static bool signals(const VkSubmitInfo2& batch) { return batch.signalSemaphoreInfoCount != 0; }
  static bool can_stamp(const VkSubmitInfo2& batch) {
    return (batch.flags & VK_SUBMIT_PROTECTED_BIT) == 0;
  }
};

template <class Batch>
class BracketedBatches {
 public:
  /// Needs the timing's mutex.
  void fill(GpuTiming& timing, TimedQueue& queue, std::span<const Batch> batches, VkFence fence) {
    for (std::size_t index = 0; index < batches.size(); ++index) {
      const Batch& batch = batches[index];
      if (batch.*Layout::count == 0) continue;
      const bool is_last = index + 1 == batches.size();
      const BatchKind kind{is_last, is_last && fence != VK_NULL_HANDLE, Layout::signals(batch)};
      const QueueStamps::Bracket bracket = timing.add_batch(queue, kind, Layout::can_stamp(batch));
      if (bracket.id != 0 && bracketed_.count++ == 0) bracketed_.first = bracket.id;
      if (timing.passes() != nullptr) {
        for (const Entry& entry : entries_of(batch)) {
          timing.add_commands(queue, Layout::commands_of(entry), bracket.id != 0);
        }
      }
      if (bracket.id != 0) add_stamps(batches, index, bracket, queue.stamps->copiers());
    }
    const Entry* next = entries_.data();
    for (Batch& batch : batches_) {
      if (batch.*Layout::entries != nullptr) continue;
      batch.*Layout::entries = next;
      next += batch.*Layout::count;
    }
  }

  /// Null if no batch has a stamp.
  const Batch* data() const { return batches_.size() != 0 ? batches_.data() : nullptr; }

  /// Needs the timing's mutex.
  void cancel(TimedQueue& queue) const noexcept {
    if (bracketed_.count != 0) queue.stamps->cancel(bracketed_);
  }

 private:
  using Layout = BatchLayout<Batch>;
  using Entry = typename Layout::Entry;

  static std::span<const Entry> entries_of(const Batch& batch) {
    return {batch.*Layout::entries, batch.*Layout::count};
  }

  void add_stamps(std::span<const Batch> batches, std::size_t index, QueueStamps::Bracket bracket,
                  std::span<const VkCommandBuffer> copiers) {
    if (batches_.size() == 0) {
      for (const Batch& batch : batches) batches_.push_back(batch);
    }
    Batch& copy = batches_[index];
    const std::size_t first_entry = entries_.size();
    if (bracket.before != VK_NULL_HANDLE) entries_.push_back(Layout::entry_for(bracket.before));
    for (const Entry& entry : entries_of(copy)) entries_.push_back(entry);
    if (bracket.after != VK_NULL_HANDLE) entries_.push_back(Layout::entry_for(bracket.after));
    for (const VkCommandBuffer copier : copiers) entries_.push_back(Layout::entry_for(copier));
    copy.*Layout::count = static_cast<std::uint32_t>(entries_.size() - first_entry);
    copy.*Layout::entries = nullptr;  // until `entries_` has stopped growing
  }

  // Vectors that start on the stack.
  fmt::basic_memory_buffer<Batch, 8> batches_;
  fmt::basic_memory_buffer<Entry, 64> entries_;
  BatchRange bracketed_;
};

template <class Submit, class Batch>
[[gnu::hot, gnu::flatten, gnu::noinline]] VkResult submit_bracketed(GpuTiming& timing,
                                                                    Submit submit, VkQueue handle,
                                                                    std::span<const Batch> batches,
                                                                    VkFence fence) {
  BracketedBatches<Batch> bracketed;
  std::unique_lock lock(timing.mutex());
  TimedQueue* queue = timing.find(handle);
  if (queue != nullptr) queue->access.enter();
  const bool filled =
      queue != nullptr && guarded([&] { bracketed.fill(timing, *queue, batches, fence); });
  // With no memory for the copy, the batches run with no stamps.
  if (queue != nullptr && !filled) timing.add_batch(*queue, {}, false);
  lock.unlock();
  if (queue != nullptr) queue->access.wait_for_layer();

  const auto count = static_cast<std::uint32_t>(batches.size());
  const Batch* const stamped = filled ? bracketed.data() : nullptr;
  const VkResult result =
      submit(handle, count, stamped != nullptr ? stamped : batches.data(), fence);
  if (queue != nullptr && (result != VK_SUCCESS || !filled)) [[unlikely]] {
    lock.lock();
    bracketed.cancel(*queue);
  }
  return result;
}

}  // namespace frameledger::layer
