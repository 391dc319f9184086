// Descriptor sets and pipelines.
#pragma once

#include <span>

#include "device.hpp"

namespace example {

using Spirv = std::span<const uint32_t>;

/// One whole buffer, or one image in the general layout.
struct Binding {
  VkDescriptorType type;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkImageView image = VK_NULL_HANDLE;
};

/// Set 0, with bindings numbered in the order given, and a pipeline layout for it. All stages see
/// the set and 128 bytes of push constants. Pipelines accept any Bindings with the same types.
struct Bindings {
  Bindings(const Device& device, const std::vector<Binding>& bindings);

  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> layout;
  Owned<VkDescriptorPool> pool;
  VkDescriptorSet set = VK_NULL_HANDLE;  ///< Null if there are no bindings.
};

Owned<VkPipeline> create_compute_pipeline(const Device& device, VkPipelineLayout layout,
                                          Spirv shader);

/// Triangles with no vertex input, for dynamic rendering, with a dynamic viewport and scissor.
struct GraphicsPipelineOptions {
  Spirv vertex;
  Spirv fragment = {};
  VkFormat color_format = VK_FORMAT_UNDEFINED;
  VkFormat depth_format = VK_FORMAT_UNDEFINED;
  uint32_t view_mask = 0;
};
Owned<VkPipeline> create_graphics_pipeline(const Device& device, VkPipelineLayout layout,
                                           const GraphicsPipelineOptions& options);

}  // namespace example
