// Puts stamps into the program's command buffers, round its render passes and debug labels.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "layer/gpu/recordings.hpp"

namespace frameledger::layer {

class PassRecorder {
 public:
  /// `families` has an entry for each queue family.
  PassRecorder(const DeviceTable& next, std::span<const vulkan::Queue> families);

  /// Its buffers get recordings, if they can be timed.
  void add_pool(VkCommandPool pool, const VkCommandPoolCreateInfo& info);
  Recordings& recordings() { return recordings_; }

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
  void keep_read_slots(Recording& buffer);
  PassSlots* take_slots(Recording& buffer);
  bool is_due(Recording& buffer);
  bool mark(Recording& buffer, PassMark kind, bool wanted, LabelId label = 0);
  bool make_room(Recording& buffer, std::uint32_t count);

  const DeviceTable& next_;
  std::span<const vulkan::Queue> families_;
  std::vector<Rotation> rotations_;
  PassLabels labels_{};
  detail::Shared<std::uint32_t> most_views_{};
  std::atomic<bool> program_suspends_ = false;
  alignas(64) PassSlotStore slots_;
  Recordings recordings_{slots_};
};

/// Whether a family's queues take stamps, and are not there for video.
inline bool can_be_timed(const vulkan::Queue& queue) {
  constexpr VkQueueFlags video = 0x20 | 0x40;  // decode and encode, which older headers lack
  const VkQueueFlags flags = queue.family.queueFlags;
  const bool runs_shaders = (flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
  const bool only_copies = (flags & VK_QUEUE_TRANSFER_BIT) != 0 && (flags & video) == 0;
  return queue.family.timestampValidBits != 0 && (runs_shaders || only_copies);
}

}  // namespace frameledger::layer
