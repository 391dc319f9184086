// An emulator frontend's video driver: one callback uploads the menu, another draws a frame.
#pragma once

#include "common/commands.hpp"
#include "common/profiling.hpp"
#include "common/resources.hpp"
#include "menu.hpp"
#include "swapchain.hpp"

namespace example {

class VideoDriver {
 public:
  VideoDriver(const Device& device, Recorder& recorder);
  ~VideoDriver() { device_.vk.vkDeviceWaitIdle(device_.handle); }

  /// Called between frames.
  void set_menu_texture(const Menu::Pixels& pixels);
  /// The video callback. It presents nothing while the window is minimised.
  void frame(VkExtent2D window_size, float game_seconds);
  /// Waits for the frames in flight, and reads their GPU times.
  void collect_gpu_times();

  const GpuTimer& timer() const { return timer_; }
  VkExtent2D extent() const { return swapchain_.extent(); }

 private:
  static constexpr uint32_t frames_in_flight = 2;

  struct Upload {
    Buffer staging;
    Commands commands;
    Owned<VkFence> done;
  };
  struct FrameInFlight {
    Commands commands;
    Owned<VkSemaphore> acquired;
    Owned<VkFence> done;
    frameledger::gpu::Frame times = {};
  };

  void draw(const Commands& commands, const Swapchain::Target& target, float game_seconds);

  const Device& device_;
  Recorder& recorder_;
  Swapchain swapchain_;
  Image menu_texture_;
  Bindings bindings_;
  Owned<VkPipeline> game_pipeline_, menu_pipeline_;
  std::vector<Upload> uploads_;
  std::vector<FrameInFlight> frames_;
  uint64_t uploads_made_ = 0;
  uint64_t frames_begun_ = 0;
  GpuTimer timer_;
};

}  // namespace example
