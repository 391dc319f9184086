// Puts stamps into the program's command buffers, round its render passes, debug labels and runs of
// dispatches.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "layer/gpu/recordings.hpp"

namespace frameledger::layer {

class PassRecorder {
 public:
  /// `families` has an entry for each queue family.
  PassRecorder(const DeviceTable& next, std::span<const vulkan::Queue> families, bool may_suspend);

  /// Its buffers get recordings, if they can be timed.
  void add_pool(VkCommandPool pool, const VkCommandPoolCreateInfo& info);
  Recordings& recordings() { return recordings_; }
  Targets& targets() { return targets_; }

  /// A stamp inside a multiview pass takes a slot for each view.
  void note_view_mask(std::uint32_t mask) noexcept;

  void begin(Recording& buffer, const VkCommandBufferBeginInfo& info);
  void end(Recording& buffer) { end_dispatch_run(buffer); }
  /// Call these before the pass begins and after it ends, so that its stamps lie outside it.
  void begin_render(Recording& buffer, const Target& target, VkRenderingFlags flags);
  void end_render(Recording& buffer);
  void begin_label(Recording& buffer, const char* text);
  void end_label(Recording& buffer);
  void execute(Recording& buffer, Recording& secondary);

  /// Call these before the command.
  static void draw(Recording& buffer, std::uint32_t draws) noexcept {
    if (buffer.unlabelled.empty()) return;
    UnlabelledPass& pass = buffer.unlabelled.back();
    if (pass.draws == 0) pass.pipeline = buffer.graphics_pipeline;
    pass.draws += draws;
  }
  void dispatch(Recording& buffer);
  void barrier(Recording& buffer);
  void other_work(Recording& buffer);

  PassLabels& labels() { return labels_; }
  std::span<Rotation> rotations() { return rotations_; }

 private:
  void keep_read_slots(Recording& buffer);
  PassSlots* take_slots(Recording& buffer);
  void leave_unknown_place(Recording& buffer, bool resumes);
  void begin_unlabelled(Recording& buffer, const Target& target);
  void end_dispatch_run(Recording& buffer);
  bool is_due(Recording& buffer);
  bool mark(Recording& buffer, PassMark kind, bool wanted, LabelId label = 0);
  bool stamp(Recording& buffer, Recording::Event& event);
  bool make_room(Recording& buffer, std::uint32_t count);

  const DeviceTable& next_;
  std::span<const vulkan::Queue> families_;
  std::vector<Rotation> rotations_;
  PassLabels labels_{};
  std::atomic<std::uint32_t> most_views_ = 1;
  const bool may_suspend_;
  alignas(64) Targets targets_;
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
