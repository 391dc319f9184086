// What the layer keeps for each of the program's command buffers, and how a handle leads to it.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "layer/gpu/pass_slots.hpp"
#include "layer/gpu/rotation.hpp"

namespace frameledger::layer {

/// One of the program's command buffers. Like that, it belongs to one thread at a time.
struct alignas(64) Recording {
  struct Event {
    PassMark mark;
    bool stamped;
    LabelId label;
    std::uint32_t slots_index;
    std::uint32_t slot;  ///< counted from the first of those slots
  };

  enum class Place : std::uint8_t {
    unknown,  ///< it has had no work yet, and may lie between a suspended pass and its resumption
    outside,  ///< any render pass
    inside,   ///< one whose commands are in this buffer
    unstampable,  ///< one that is made of secondary buffers, or is suspended
  };

  struct OpenLabel {
    bool stamped;
  };

  std::atomic<VkCommandBuffer> handle = VK_NULL_HANDLE;  ///< null once it is freed
  std::uint32_t family = 0;
  bool is_secondary = false;
  std::atomic<std::uint32_t> runs = 0;  ///< since it was last begun

  std::vector<Event> events;
  std::vector<UnlabelledPass> unlabelled;
  VkPipeline graphics_pipeline = VK_NULL_HANDLE;
  VkPipeline compute_pipeline = VK_NULL_HANDLE;
  std::vector<std::uint32_t> held_back;  ///< events that get their stamps once the place is known
  std::vector<PassSlots*> slots;         ///< its own, and those of the secondaries that it executes
  std::vector<PassSlots*> own_slots;
  std::vector<PassSlots*> kept_slots;  ///< from its last recording, and read: it takes these first
  std::uint32_t current_index = 0;     ///< of own_slots.back(), in `slots`
  std::vector<OpenLabel> open_labels;
  gpu::Plan plan;
  Turns turns;
  PlansFollowed plans;
  bool rotates = false;
  Place place = Place::outside;
  bool simultaneous = false;
  bool starts_by_resuming = false;
  bool will_suspend = false;
  bool is_in_dispatch_run = false;
  bool render_is_stamped = false;
};

/// For any thread. Threads that record at once mostly share no lock, and write no common memory.
class Recordings {
 public:
  /// A buffer that is freed gives its slots back to `slots`.
  explicit Recordings(PassSlotStore& slots) : slots_(slots) {}

  void add_pool(VkCommandPool pool, std::uint32_t family);
  void remove_pool(VkCommandPool pool);
  void add_buffers(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles);
  void remove_buffers(VkCommandPool pool, std::span<const VkCommandBuffer> handles);

  /// Null for a buffer of a pool that was not added.
  Recording* find(VkCommandBuffer handle) {
    Recording* guess = guess_for(handle).load(std::memory_order_acquire);
    return guess != nullptr && guess->handle == handle ? guess : look_up(handle);
  }

 private:
  static constexpr unsigned guess_bits = 12;

  struct Pool {
    std::uint32_t family = 0;
    std::unordered_set<VkCommandBuffer> buffers;
  };

  std::atomic<Recording*>& guess_for(VkCommandBuffer handle) noexcept {
    const std::uint64_t mixed = reinterpret_cast<std::uintptr_t>(handle) * 0x9E3779B97F4A7C15U;
    return guesses_[mixed >> (64 - guess_bits)];
  }
  Recording* look_up(VkCommandBuffer handle);
  void remove(VkCommandBuffer handle);

  PassSlotStore& slots_;
  std::mutex mutex_;
  std::unordered_map<VkCommandPool, Pool> pools_;
  std::unordered_map<VkCommandBuffer, Recording*> by_handle_;
  std::deque<Recording> all_;  ///< never shrinks, so that an old guess is safe to check
  std::vector<Recording*> spare_;
  alignas(64) std::atomic<Recording*> guesses_[1U << guess_bits]{};
};

}  // namespace frameledger::layer
