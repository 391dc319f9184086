// Puts stamps into the program's command buffers, round its render passes and debug labels.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "layer/gpu/rotation.hpp"

namespace frameledger::layer {

/// One of the program's command buffers. Like that, it belongs to one thread at a time.
struct Recording {
  struct Event {
    PassMark mark;
    bool stamped;
    LabelId label;
    std::uint32_t slots_index;
    std::uint32_t slot;  ///< counted from the first of those slots
  };

  enum class Place : std::uint8_t {
    outside,      ///< any render pass
    inside,       ///< one whose commands are in this buffer
    unstampable,  ///< one that is made of secondary buffers, or is or may be suspended
  };

  VkCommandBuffer handle = VK_NULL_HANDLE;
  VkCommandPool pool = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  bool is_secondary = false;
  std::atomic<std::uint32_t> runs = 0;  ///< since it was last begun

  std::vector<Event> events;
  std::vector<PassSlots*> slots;  ///< its own, and those of the secondaries that it executes
  std::vector<PassSlots*> own_slots;
  std::uint32_t current_index = 0;  ///< of own_slots.back(), in `slots`
  std::vector<bool> open_labels;    ///< whether each was stamped
  gpu::Plan plan;
  PlansFollowed plans;
  bool rotates = false;
  Place place = Place::outside;
  bool place_is_known = false;
  bool simultaneous = false;
  bool will_suspend = false;
  bool render_is_stamped = false;
};

class PassRecorder {
 public:
  /// `families` has an entry for each queue family.
  PassRecorder(const DeviceTable& next, std::span<const vulkan::Queue> families);

  void add_pool(VkCommandPool pool, const VkCommandPoolCreateInfo& info);
  void remove_pool(VkCommandPool pool);
  void add_buffers(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles);
  void remove_buffers(std::span<const VkCommandBuffer> handles);
  /// Null for a buffer that cannot be timed.
  Recording* find(VkCommandBuffer handle) const;

  /// A stamp inside a multiview pass takes a slot for each view.
  void note_view_mask(std::uint32_t mask) noexcept;

  void begin(Recording& buffer, const VkCommandBufferBeginInfo& info);
  /// Call these before the pass begins and after it ends, so that its stamps lie outside it.
  void begin_render(Recording& buffer, VkRenderingFlags flags);
  void end_render(Recording& buffer);
  void begin_label(Recording& buffer, const char* text);
  void end_label(Recording& buffer);
  static void execute(Recording& buffer, Recording& secondary);

  const PassLabels& labels() const { return labels_; }
  std::span<Rotation> rotations() { return rotations_; }

 private:
  bool is_due(Recording& buffer);
  bool mark(Recording& buffer, PassMark kind, bool wanted, LabelId label = 0);
  bool make_room(Recording& buffer, std::uint32_t count);
  PassSlots* take_slots(std::uint32_t family);
  void give_back_slots(Recording& buffer);

  const DeviceTable& next_;
  std::span<const vulkan::Queue> families_;
  std::vector<Rotation> rotations_;
  PassLabels labels_{};
  detail::Shared<std::uint32_t> most_views_{};
  std::atomic<bool> program_suspends_ = false;

  mutable std::shared_mutex buffers_mutex_;
  std::unordered_map<VkCommandPool, std::uint32_t> pool_families_;
  std::unordered_map<VkCommandBuffer, Recording> buffers_;

  std::mutex slots_mutex_;
  std::deque<vulkan::QueryPool> query_pools_;
  std::deque<PassSlots> all_slots_;
  std::deque<PassSlots*> free_slots_;  ///< oldest last
};

/// Whether a family's queues can take stamps outside a video session.
inline bool can_be_timed(const vulkan::Queue& queue) {
  constexpr VkQueueFlags kinds =
      VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
  return queue.family.timestampValidBits != 0 && (queue.family.queueFlags & kinds) != 0;
}

}  // namespace frameledger::layer
