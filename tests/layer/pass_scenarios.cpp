// The scenarios of null-program whose passes have no labels, or are suspended.
#include <dlfcn.h>

#include "scenarios.hpp"

namespace {

/// The null driver makes nothing of a pipeline but its handle.
VkPipeline pipeline(std::uintptr_t number) {
  return (VkPipeline)number;  // NOLINT(performance-no-int-to-ptr): a pointer or an integer
}

struct Attachment {
  VkImage image = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
};

struct Renderer {
  VkPhysicalDeviceDynamicRenderingFeatures features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, nullptr, VK_TRUE};
  NullApp app{{.features = &features}};
  const VolkDeviceTable& vk = app.vk;
  VkSwapchainKHR swapchain = app.create_swapchain();
  VkCommandBuffer commands = app.commands;

  Attachment attachment(VkFormat format, std::uint32_t mip_level = 0) const {
    const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .format = format,
                                  .extent = {1920, 1080, 1},
                                  .samples = VK_SAMPLE_COUNT_1_BIT};
    Attachment made;
    vk.vkCreateImage(app.device, &image, nullptr, &made.image);
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = made.image,
                                     .format = format,
                                     .subresourceRange = {.baseMipLevel = mip_level}};
    vk.vkCreateImageView(app.device, &view, nullptr, &made.view);
    return made;
  }

  void begin_rendering(VkCommandBuffer buffer, Attachment colour, Attachment depth = {},
                       VkRenderingFlags flags = 0, std::uint32_t drawn_width = 100) const {
    const auto cleared = [](Attachment each) {
      return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = each.view,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    };
    const VkRenderingAttachmentInfo attachments[] = {cleared(colour), cleared(depth)};
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .flags = flags,
                               .renderArea = {{}, {drawn_width, 100}},
                               .colorAttachmentCount = 1,
                               .pColorAttachments = attachments,
                               .pDepthAttachment = attachments + 1};
    vk.vkCmdBeginRendering(buffer, &info);
  }

  /// Each takes 1 µs.
  void draw(VkCommandBuffer buffer, std::uintptr_t with, int draws) const {
    vk.vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline(with));
    for (int done = 0; done < draws; ++done) vk.vkCmdDraw(buffer, 1, 1, 0, 0);
  }

  void pass(Attachment target, std::uintptr_t with, int draws) const {
    begin_rendering(commands, target);
    draw(commands, with, draws);
    vk.vkCmdEndRendering(commands);
  }

  /// Each takes 2 µs.
  void dispatch(std::uintptr_t with, int dispatches) const {
    vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline(with));
    for (int done = 0; done < dispatches; ++done) {
      vk.vkCmdDispatch(commands, 2, 1, 1);
      vk.vkCmdPipelineBarrier(commands, 0, 0, 0, 0, nullptr, 0, nullptr, 0, nullptr);
    }
  }

  void finish_frame() const {
    vk.vkEndCommandBuffer(commands);
    app.submit(commands);
    app.present({swapchain});
  }
};

/// From frame `count` on, a further pass and a further run of dispatches come first.
void changing_frames() {
  const Renderer renderer;
  const Attachment colour = renderer.attachment(VK_FORMAT_R16G16B16A16_SFLOAT);
  const Attachment depth = renderer.attachment(VK_FORMAT_D32_SFLOAT);
  const auto half_size = [&] { return renderer.attachment(VK_FORMAT_R8G8B8A8_UNORM, 1); };
  Attachment swapped[] = {half_size(), half_size()};
  Attachment replaced = half_size();
  const Attachment further = half_size();
  const VkCommandBuffer commands = renderer.commands;
  for (int frame = -1; frame < 100; ++frame) {
    renderer.app.begin(commands);
    if (frame >= count) renderer.pass(further, 1, 7);
    if (frame >= count && count > 0) renderer.dispatch(9, 5);

    renderer.begin_rendering(commands, colour, depth, 0, 1000 + frame);
    renderer.draw(commands, 100 + frame, 400 + (frame + 25) % 25);
    renderer.vk.vkCmdEndRendering(commands);

    renderer.pass(swapped[0], 1, 10);
    renderer.pass(swapped[1], 2, 20);
    if (frame >= 0) std::swap(swapped[0], swapped[1]);
    if (frame == 60) {
      renderer.vk.vkDestroyImage(renderer.app.device, replaced.image, nullptr);
      replaced = half_size();
    }
    renderer.pass(replaced, frame < 60 ? 3 : 4, 30);

    renderer.dispatch(5, 8);
    renderer.dispatch(6, 4);
    renderer.vk.vkCmdFillBuffer(commands, VK_NULL_HANDLE, 0, 4, 0);
    renderer.dispatch(7, 2);
    renderer.finish_frame();
  }
}

/// A multisampled VkRenderPass, whose 50 draws are indirect or in a secondary buffer.
void render_pass_object() {
  const Renderer renderer;
  const auto& vk = renderer.vk;
  const VkAttachmentDescription attachments[] = {
      {0, VK_FORMAT_D24_UNORM_S8_UINT, VK_SAMPLE_COUNT_4_BIT, VK_ATTACHMENT_LOAD_OP_CLEAR},
      {0, VK_FORMAT_B8G8R8A8_SRGB, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_DONT_CARE},
      {0, VK_FORMAT_B8G8R8A8_SRGB, VK_SAMPLE_COUNT_4_BIT, VK_ATTACHMENT_LOAD_OP_LOAD}};
  const VkAttachmentReference uses[] = {{0}, {1}, {2}};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1,
                                     .pColorAttachments = uses + 2,
                                     .pResolveAttachments = uses + 1,
                                     .pDepthStencilAttachment = uses};
  const VkSubpassDescription subpasses[] = {subpass, subpass};
  const VkRenderPassCreateInfo pass{
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 3, attachments, 2, subpasses};
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .flags = VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                            .attachmentCount = 3,
                                            .width = 800,
                                            .height = 600};
  VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO};
  vk.vkCreateRenderPass(renderer.app.device, &pass, nullptr, &begin.renderPass);
  vk.vkCreateFramebuffer(renderer.app.device, &framebuffer, nullptr, &begin.framebuffer);

  const VkCommandBuffer secondary =
      renderer.app.allocate_commands(0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo inside{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                        &inherited};
  vk.vkBeginCommandBuffer(secondary, &inside);
  renderer.draw(secondary, 1, 20);
  for (int frame = 0; frame <= count; ++frame) {
    renderer.app.begin(renderer.commands);
    vk.vkCmdBeginRenderPass(renderer.commands, &begin,
                            VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vk.vkCmdExecuteCommands(renderer.commands, 1, &secondary);
    vk.vkCmdNextSubpass(renderer.commands, VK_SUBPASS_CONTENTS_INLINE);
    vk.vkCmdDrawIndirect(renderer.commands, VK_NULL_HANDLE, 0, 30, 16);
    vk.vkCmdEndRenderPass(renderer.commands);
    renderer.finish_frame();
  }
}

/// One pass in two buffers, with a third that has only a label between them. They are recorded
/// last first, and the one that resumes may be a secondary.
void resumed_before_suspended(bool in_secondary) {
  const Renderer renderer;
  const NullApp& app = renderer.app;
  const Attachment target = renderer.attachment(VK_FORMAT_R8_UNORM);
  const VkCommandBuffer buffers[] = {app.commands, app.allocate_commands(0),
                                     app.allocate_commands(0)};
  const VkCommandBuffer secondary = app.allocate_commands(0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const VkCommandBuffer resumer = in_secondary ? secondary : buffers[2];
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "between"};
  for (int frame = 0; frame <= count; ++frame) {
    for (const VkCommandBuffer buffer : {secondary, buffers[2], buffers[1]}) app.begin(buffer);
    vkCmdBeginDebugUtilsLabelEXT(buffers[2], &label);
    renderer.begin_rendering(resumer, target, {}, VK_RENDERING_RESUMING_BIT);
    renderer.draw(resumer, 1, 5);
    app.vk.vkCmdEndRendering(resumer);
    if (in_secondary) app.vk.vkCmdExecuteCommands(buffers[2], 1, &secondary);
    vkCmdEndDebugUtilsLabelEXT(buffers[2]);
    app.labelled_work(buffers[2], "after", 11);

    vkCmdBeginDebugUtilsLabelEXT(buffers[1], &label);
    vkCmdEndDebugUtilsLabelEXT(buffers[1]);

    app.begin(buffers[0]);
    app.labelled_work(buffers[0], "before", 10);
    renderer.begin_rendering(buffers[0], target, {}, VK_RENDERING_SUSPENDING_BIT);
    renderer.draw(buffers[0], 1, 3);
    app.vk.vkCmdEndRendering(buffers[0]);
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 3,
                             .pCommandBuffers = buffers};
    app.vk.vkQueueSubmit(app.queues[0], 1, &batch, VK_NULL_HANDLE);
    app.present({renderer.swapchain});
  }
}

/// Prints the libraries that the program's commands lead to.
void who_draws() {
  const NullApp app;
  for (const char* name : {"vkCmdDraw", "vkCmdDispatch", "vkCmdBindPipeline", "vkCreateImage"}) {
    Dl_info library{};
    expect(dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(app.device, name)), &library) != 0);
    std::fprintf(stderr, "%s\n", library.dli_fname);
  }
}

}  // namespace

const Scenarios pass_scenarios = {
    {"changing-frames", changing_frames},
    {"who-draws", who_draws},
    {"render-pass-object", render_pass_object},
    {"resumed-first", [] { resumed_before_suspended(false); }},
    {"resumed-first-in-secondary", [] { resumed_before_suspended(true); }},
};
