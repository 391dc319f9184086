// ahead-program: each frame waits for a semaphore that the host signals only after it has submitted
// the next frame. So the device is never idle, and whoever waits for that hangs.
#include "common/commands.hpp"
#include "common/resources.hpp"

namespace {

constexpr VkExtent2D extent{64, 64};
constexpr std::uint64_t frames_in_flight = 3;

struct Frame {
  explicit Frame(const example::Device& device)
      : commands(device, device.graphics), fence(example::create_fence(device)) {}

  example::Commands commands;
  example::Owned<VkFence> fence;
};

struct Program {
  static constexpr VkSemaphoreTypeCreateInfo timeline_type{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};

  example::Device device;
  example::Image image{device, extent, VK_FORMAT_R8G8B8A8_UNORM,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  example::Owned<VkSemaphore> timeline =
      device.create(device.vk.vkCreateSemaphore, device.vk.vkDestroySemaphore,
                    VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline_type});
  Frame frames[frames_in_flight] = {Frame(device), Frame(device), Frame(device)};

  void submit(std::uint64_t number) const {
    const auto& [commands, fence] = frames[number % frames_in_flight];
    example::wait_for(device, fence);
    commands.begin();
    commands.transition(image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    commands.begin_rendering({extent, image.view});
    commands.end_rendering();
    commands.end();

    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline,
                                     number, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           commands};
    const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &buffer};
    device.vk.vkResetFences(device.handle, 1, fence.address());
    example::check(device.vk.vkQueueSubmit2(device.graphics.handle, 1, &batch, fence));
  }

  void release(std::uint64_t number) const {
    const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline,
                                       number};
    example::check(device.vk.vkSignalSemaphore(device.handle, &signal));
  }
};

}  // namespace

int main() {
  constexpr std::uint64_t last = 100;
  const Program program;
  program.submit(1);
  for (std::uint64_t number = 2; number <= last; ++number) {
    program.submit(number);
    program.release(number - 1);
  }
  program.release(last);
  program.device.vk.vkDeviceWaitIdle(program.device.handle);
}
