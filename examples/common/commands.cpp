#include "commands.hpp"

namespace example {
namespace {

constexpr VkPipelineStageFlags2 all_stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr VkAccessFlags2 all_access = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;

VkRenderingAttachmentInfo attachment(VkImageView view, VkAttachmentLoadOp load,
                                     VkClearValue value) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = view,
          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
          .loadOp = load,
          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
          .clearValue = value};
}

}  // namespace

Commands::Commands(const Device& device, const Queue& queue, VkCommandBufferLevel level)
    : device_(device.handle), vk_(&device.vk), queue_(queue.handle) {
  pool_ = device.create(vk_->vkCreateCommandPool, vk_->vkDestroyCommandPool,
                        VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                .queueFamilyIndex = queue.family});
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_,
                                         .level = level,
                                         .commandBufferCount = 1};
  check(vk_->vkAllocateCommandBuffers(device_, &info, &handle_));
}

void Commands::begin(VkCommandBufferUsageFlags flags,
                     const VkCommandBufferInheritanceInfo* inheritance) const {
  check(vk_->vkResetCommandPool(device_, pool_, 0));
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = flags,
                                      .pInheritanceInfo = inheritance};
  check(vk_->vkBeginCommandBuffer(handle_, &info));
}

void Commands::begin_inside_rendering(VkFormat color, VkFormat depth) const {
  const VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .colorAttachmentCount = color != VK_FORMAT_UNDEFINED,
      .pColorAttachmentFormats = &color,
      .depthAttachmentFormat = depth,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkCommandBufferInheritanceInfo inheritance{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .pNext = &rendering};
  begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT |
            VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        &inheritance);
}

void Commands::end() const { check(vk_->vkEndCommandBuffer(handle_)); }

void Commands::barrier() const {
  const VkMemoryBarrier2 memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                .srcStageMask = all_stages,
                                .srcAccessMask = all_access,
                                .dstStageMask = all_stages,
                                .dstAccessMask = all_access};
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .memoryBarrierCount = 1,
                              .pMemoryBarriers = &memory};
  vk_->vkCmdPipelineBarrier2(handle_, &info);
}

void Commands::transition(VkImage image, VkImageLayout from, VkImageLayout to,
                          VkImageAspectFlags aspect) const {
  const VkImageMemoryBarrier2 change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     .srcStageMask = all_stages,
                                     .srcAccessMask = all_access,
                                     .dstStageMask = all_stages,
                                     .dstAccessMask = all_access,
                                     .oldLayout = from,
                                     .newLayout = to,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image,
                                     .subresourceRange = {aspect, 0, 1, 0, 1}};
  const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                              .imageMemoryBarrierCount = 1,
                              .pImageMemoryBarriers = &change};
  vk_->vkCmdPipelineBarrier2(handle_, &info);
}

void Commands::begin_rendering(const RenderTarget& target, VkRenderingFlags flags) const {
  const auto color = attachment(target.color, target.load, {.color = {{0, 0, 0, 1}}});
  const auto depth = attachment(target.depth, target.load, {.depthStencil = {1, 0}});
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .flags = flags,
                             .renderArea = {{0, 0}, target.extent},
                             .layerCount = 1,
                             .colorAttachmentCount = target.color != VK_NULL_HANDLE,
                             .pColorAttachments = &color,
                             .pDepthAttachment = target.depth ? &depth : nullptr};
  vk_->vkCmdBeginRendering(handle_, &info);
}

void Commands::set_viewport(VkRect2D area) const {
  const VkViewport viewport{.x = float(area.offset.x),
                            .y = float(area.offset.y),
                            .width = float(area.extent.width),
                            .height = float(area.extent.height),
                            .maxDepth = 1};
  vk_->vkCmdSetViewport(handle_, 0, 1, &viewport);
  vk_->vkCmdSetScissor(handle_, 0, 1, &area);
}

void Commands::bind(VkPipelineBindPoint point, VkPipeline pipeline,
                    const Bindings& bindings) const {
  vk_->vkCmdBindPipeline(handle_, point, pipeline);
  if (!bindings.set) return;
  vk_->vkCmdBindDescriptorSets(handle_, point, bindings.layout, 0, 1, &bindings.set, 0, nullptr);
}

void Commands::submit(const Synchronization& synchronization) const {
  const VkSemaphoreSubmitInfo wait{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = synchronization.wait,
                                   .stageMask = synchronization.wait_stage};
  const VkSemaphoreSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                     .semaphore = synchronization.signal,
                                     .stageMask = all_stages};
  const VkCommandBufferSubmitInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                         .commandBuffer = handle_};
  const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           .waitSemaphoreInfoCount = wait.semaphore != VK_NULL_HANDLE,
                           .pWaitSemaphoreInfos = &wait,
                           .commandBufferInfoCount = 1,
                           .pCommandBufferInfos = &buffer,
                           .signalSemaphoreInfoCount = signal.semaphore != VK_NULL_HANDLE,
                           .pSignalSemaphoreInfos = &signal};
  if (synchronization.fence) check(vk_->vkResetFences(device_, 1, &synchronization.fence));
  check(vk_->vkQueueSubmit2(queue_, 1, &info, synchronization.fence));
}

void Commands::submit_and_wait() const {
  submit({});
  check(vk_->vkQueueWaitIdle(queue_));
}

Owned<VkFence> create_fence(const Device& device) {
  return device.create(device.vk.vkCreateFence, device.vk.vkDestroyFence,
                       VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                                         .flags = VK_FENCE_CREATE_SIGNALED_BIT});
}

void wait_for(const Device& device, VkFence fence) {
  check(device.vk.vkWaitForFences(device.handle, 1, &fence, VK_TRUE, UINT64_MAX));
}

Owned<VkSemaphore> create_semaphore(const Device& device) {
  return device.create(device.vk.vkCreateSemaphore, device.vk.vkDestroySemaphore,
                       VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
}

}  // namespace example
