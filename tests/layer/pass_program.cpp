// pass-program [SUBMITS [FEWER]]: every shape of pass that the layer must stamp legally, off screen
// on a real driver. Each frame begins with that many further submits, or up to FEWER less, and then
// waits for the queue instead of a fence.
#include <cstdlib>

#include "common/commands.hpp"
#include "common/resources.hpp"

namespace {

using example::Commands;
constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkExtent2D extent{64, 64};

class Label {
 public:
  Label(VkCommandBuffer commands, const char* name) : commands_(commands) { begin(commands, name); }
  Label(const Label&) = delete;
  Label& operator=(const Label&) = delete;
  ~Label() { vkCmdEndDebugUtilsLabelEXT(commands_); }

  static void begin(VkCommandBuffer commands, const char* name) {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name};
    vkCmdBeginDebugUtilsLabelEXT(commands, &label);
  }

 private:
  VkCommandBuffer commands_;
};

struct Program {
  example::Device device;
  example::Image image{device, extent, format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  example::RenderTarget target{extent, image.view};
  Commands first{device, device.graphics};
  Commands second{device, device.graphics};
  Commands prerecorded{device, device.graphics};
  Commands secondary{device, device.graphics, VK_COMMAND_BUFFER_LEVEL_SECONDARY};
  example::Owned<VkFence> fence = example::create_fence(device);

  Program() {
    prerecorded.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    {
      const Label label(prerecorded, "prerecorded");
      prerecorded.transition(image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    }
    prerecorded.end();
  }

  void plain_pass() const {
    const Label label(first, "scene");
    first.begin_rendering(target);
    { const Label inner(first, "inside"); }
    first.end_rendering();
    first.barrier();
  }

  void pass_of_secondaries() const {
    secondary.begin_inside_rendering(format, VK_FORMAT_UNDEFINED);
    { const Label label(secondary, "secondary"); }
    secondary.end();
    first.begin_rendering(target, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    const VkCommandBuffer handle = secondary;
    device.vk.vkCmdExecuteCommands(first, 1, &handle);
    first.end_rendering();
    first.barrier();
  }

  void multiview_pass() const {
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {{}, extent},
                               .layerCount = 1,
                               .viewMask = 0b101};
    device.vk.vkCmdBeginRendering(first, &info);
    { const Label label(first, "multiview"); }
    first.end_rendering();
  }

  /// The label "suspended" lies where no stamp may be.
  void suspend_pass() const {
    Label::begin(first, "two buffers");
    first.begin_rendering(target, VK_RENDERING_SUSPENDING_BIT);
    first.end_rendering();
    { const Label label(first, "suspended"); }
  }

  void resume_pass() const {
    {
      const Label label(second, "suspended");
      second.begin_rendering(target, VK_RENDERING_RESUMING_BIT);
    }
    second.end_rendering();
    vkCmdEndDebugUtilsLabelEXT(second);
    second.barrier();
  }

  void frame(int further_submits, bool has_fence) const {
    const VkCommandBuffer again = prerecorded;
    const VkSubmitInfo further{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &again};
    for (int done = 0; done < further_submits; ++done) {
      example::check(device.vk.vkQueueSubmit(device.graphics.handle, 1, &further, {}));
    }
    first.begin();
    second.begin();
    resume_pass();
    pass_of_secondaries();
    plain_pass();
    multiview_pass();
    suspend_pass();
    first.end();
    second.end();
    const VkCommandBuffer buffers[] = {prerecorded, first, second};
    const VkSubmitInfo batches[] = {{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     .commandBufferCount = 1,
                                     .pCommandBuffers = buffers},
                                    {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO},
                                    {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     .commandBufferCount = 2,
                                     .pCommandBuffers = buffers + 1}};
    if (!has_fence) {
      example::check(device.vk.vkQueueSubmit(device.graphics.handle, 3, batches, {}));
      return example::check(device.vk.vkQueueWaitIdle(device.graphics.handle));
    }
    device.vk.vkResetFences(device.handle, 1, fence.address());
    example::check(device.vk.vkQueueSubmit(device.graphics.handle, 3, batches, fence));
    example::wait_for(device, fence);
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Program program;
  const int submits = argc > 1 ? std::atoi(argv[1]) : 0;
  const int fewer = argc > 2 ? std::atoi(argv[2]) : 0;
  for (int frame = 0; frame < 100; ++frame)
    program.frame(submits - frame * 17 % (fewer + 1), fewer == 0);
}
