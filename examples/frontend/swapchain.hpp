// A FIFO swapchain that follows its window's size.
#pragma once

#include "common/device.hpp"

namespace example {

class Swapchain {
 public:
  struct Target {
    uint32_t index;
    VkImage image;
    Owned<VkImageView> view;
    Owned<VkSemaphore> drawn;  ///< Signal this; `present` waits for it.
  };

  explicit Swapchain(const Device& device);

  VkFormat format() const { return format_.format; }
  VkExtent2D extent() const { return extent_; }

  /// The next image, which is free once `acquired` is signalled. Null if there is nothing to draw
  /// to this time, as in the middle of a resize.
  const Target* acquire(VkExtent2D window_size, VkSemaphore acquired);
  void present(const Target& target);

 private:
  bool recreate(VkExtent2D window_size);
  bool usable(VkResult result);

  const Device& device_;
  VkSurfaceFormatKHR format_;
  VkExtent2D window_size_ = {};
  VkExtent2D extent_ = {};
  bool stale_ = true;
  Owned<VkSwapchainKHR> handle_;
  std::vector<Target> targets_;
};

}  // namespace example
