// A game engine's frame, with its GPU passes timed.
#pragma once

#include "common/profiling.hpp"
#include "scene.hpp"

namespace example {

class Renderer {
 public:
  Renderer(const Device& device, Recorder& recorder);
  ~Renderer() { device_.vk.vkDeviceWaitIdle(device_.handle); }

  void draw_frame();
  /// Waits for the frames in flight, and reads their GPU times.
  void finish();

  VkExtent2D extent() const { return scene_.extent(); }
  /// Calls `visit(label, ns)` for the passes of both queues, as frameledger::hud_text needs.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    compute_timer_.for_each_pass(visit);
    graphics_timer_.for_each_pass(visit);
  }

 private:
  struct FrameInFlight {
    explicit FrameInFlight(const Device& device);

    Commands graphics;
    std::optional<Commands> compute;  // where the device has a queue for it
    std::vector<Commands> batches;
    Owned<VkSemaphore> simulated;
    Owned<VkFence> done;
    frameledger::gpu::Frame graphics_times, compute_times;
  };

  void simulate_on_compute_queue(FrameInFlight& frame, Moment moment);
  void record_particles(GpuTimer& timer, const Commands& commands, Moment moment);
  void record_shadows(const Commands& commands, Moment moment);
  void record_geometry(const FrameInFlight& frame, Moment moment);
  void record_post_processing(const Commands& commands, Moment moment);

  const Device& device_;
  Recorder& recorder_;
  frameledger::ScopeId recording_batches_;
  Scene scene_;
  std::vector<FrameInFlight> frames_;
  uint64_t frames_drawn_ = 0;
  GpuTimer graphics_timer_, compute_timer_;  // A timer serves one queue.
};

}  // namespace example
