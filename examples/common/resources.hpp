// Buffers and images, each with memory of its own.
#pragma once

#include "device.hpp"

namespace example {

enum class Memory { device, host };

/// Usable on every queue of the device.
struct Buffer {
  Buffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage,
         Memory where = Memory::device);

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  void* mapped = nullptr;  ///< Coherent; only for Memory::host.
};

/// Two-dimensional, with one mip level. It starts in the undefined layout.
struct Image {
  Image(const Device& device, VkExtent2D size, VkFormat format, VkImageUsageFlags usage);

  VkExtent2D extent;
  VkImageAspectFlags aspect;  ///< Depth if it is a depth attachment, or else colour.
  Owned<VkDeviceMemory> memory;
  Owned<VkImage> handle;
  Owned<VkImageView> view;
};

Owned<VkImageView> create_view(const Device& device, VkImage image, VkFormat format,
                               VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT);

}  // namespace example
