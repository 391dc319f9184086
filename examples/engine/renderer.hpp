// A game engine's frame, with its GPU passes timed.
#pragma once

#include "scene.hpp"  // volk comes before the Vulkan headers below

#include <frameledger/vulkan/profiler.hpp>

namespace example {

using Profiler = frameledger::vulkan::Profiler<>;

class Renderer {
 public:
  Renderer(const Device& device, Profiler& profiler);
  ~Renderer();

  void draw_frame();

  VkExtent2D extent() const { return scene_.extent(); }

 private:
  struct FrameInFlight {
    explicit FrameInFlight(const Device& device);

    Commands graphics;
    std::optional<Commands> compute;  // where the device has a queue for it
    std::vector<Commands> batches;
    Owned<VkSemaphore> simulated;
    Owned<VkFence> done;
  };

  void simulate_on_compute_queue(FrameInFlight& frame, Moment moment);
  void record_particles(const Commands& commands, Moment moment);
  void record_shadows(const Commands& commands, Moment moment);
  void record_geometry(const FrameInFlight& frame, Moment moment);
  void record_post_processing(const Commands& commands, Moment moment);

  const Device& device_;
  Profiler& profiler_;
  Scene scene_;
  std::vector<FrameInFlight> frames_;
  uint64_t frames_drawn_ = 0;
};

}  // namespace example
