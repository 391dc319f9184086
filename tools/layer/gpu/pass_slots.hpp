// The query slots that the program's command buffers borrow, for the stamps of their passes.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <span>

#include "layer/gpu/stamp_copy.hpp"

namespace frameledger::layer {

/// Slots that one command buffer has to itself. They last as long as the device.
struct alignas(64) PassSlots {
  static constexpr std::uint32_t capacity = StampCopy::capacity;

  const vulkan::QueryPool* pool = nullptr;
  std::uint32_t first = 0;
  std::uint32_t used = 0;
  std::uint32_t stamped = 0;  ///< a bit for each slot that is surely written
  bool reset_by_commands = false;
  /// Changed only under the device's mutex.
  std::atomic<std::uint32_t> unread_runs = 0;
};

/// For any thread.
class PassSlotStore {
 public:
  explicit PassSlotStore(const DeviceTable& next) : next_(next) {}

  /// Null if there are no more.
  PassSlots* take(const vulkan::Queue& family) {
    const std::lock_guard lock(mutex_);
    const bool has_read_one = !free_.empty() && free_.back()->unread_runs.load() == 0;
    if (!has_read_one && pools_.size() < most_pools) add_pool(family);
    if (free_.empty()) return nullptr;
    PassSlots* slots = free_.back();
    free_.pop_back();
    return slots;
  }

  void give_back(std::span<PassSlots* const> slots) {
    if (slots.empty()) return;
    const std::lock_guard lock(mutex_);
    for (PassSlots* each : slots) free_.push_front(each);
  }

 private:
  static constexpr std::uint32_t slots_in_pool = 1024;
  static constexpr std::size_t most_pools = 256;

  void add_pool(const vulkan::Queue& family) {
    vulkan::QueryPool pool(next_, family);
    if (!pool.open(slots_in_pool)) return;
    pools_.push_back(std::move(pool));
    for (std::uint32_t first = 0; first < slots_in_pool; first += PassSlots::capacity) {
      PassSlots& slots = all_.emplace_back();
      slots.pool = &pools_.back();
      slots.first = first;
      free_.push_back(&slots);
    }
  }

  const DeviceTable& next_;
  std::mutex mutex_;
  std::deque<vulkan::QueryPool> pools_;
  std::deque<PassSlots> all_;
  std::deque<PassSlots*> free_;  ///< oldest last
};

}  // namespace frameledger::layer
