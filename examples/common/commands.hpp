// Recording, submitting and waiting.
#pragma once

#include "pipelines.hpp"

namespace example {

/// Where a render pass draws. Both views are in the general layout.
struct RenderTarget {
  VkExtent2D extent;
  VkImageView color = VK_NULL_HANDLE;
  VkImageView depth = VK_NULL_HANDLE;
  VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_CLEAR;
};

/// A command buffer with a pool of its own, so that any one thread can record it.
class Commands {
 public:
  Commands(const Device& device, const Queue& queue,
           VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);

  operator VkCommandBuffer() const { return handle_; }

  /// Forgets what was recorded before, which the GPU must be done with.
  void begin(VkCommandBufferUsageFlags flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
             const VkCommandBufferInheritanceInfo* inheritance = nullptr) const;
  /// Begins a secondary buffer that continues a render pass with these formats.
  void begin_inside_rendering(VkFormat color, VkFormat depth) const;
  void end() const;

  /// All later commands wait for all earlier ones, and see what they wrote.
  void barrier() const;
  /// Such a barrier for one image, which also changes its layout.
  void transition(VkImage image, VkImageLayout from, VkImageLayout to,
                  VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT) const;

  void begin_rendering(const RenderTarget& target, VkRenderingFlags flags = 0) const;
  void end_rendering() const { vk_->vkCmdEndRendering(handle_); }
  void set_viewport(VkRect2D area) const;

  void bind(VkPipelineBindPoint point, VkPipeline pipeline, const Bindings& bindings) const;
  template <class Constants>
  void push(const Bindings& bindings, const Constants& constants) const {
    vk_->vkCmdPushConstants(handle_, bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants,
                            &constants);
  }

  struct Synchronization {
    VkSemaphore wait = VK_NULL_HANDLE;
    VkPipelineStageFlags2 wait_stage = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    VkSemaphore signal = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;  ///< Is reset first.
  };
  /// To the queue given at creation.
  void submit(const Synchronization& synchronization) const;
  void submit_and_wait() const;

 private:
  VkDevice device_;
  const VolkDeviceTable* vk_;
  VkQueue queue_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer handle_ = VK_NULL_HANDLE;
};

/// It starts signalled, as for a frame that is already done.
Owned<VkFence> create_fence(const Device& device);
void wait_for(const Device& device, VkFence fence);
Owned<VkSemaphore> create_semaphore(const Device& device);

}  // namespace example
