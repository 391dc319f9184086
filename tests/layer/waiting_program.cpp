// waiting-program WAY: gives the GPU far more work than the CPU, and waits for each frame in that
// way. With the way `look`, it works on the CPU instead, and looks at the fence now and then.
#include <unistd.h>

#include <frameledger/clock.hpp>
#include <optional>
#include <string>

#include "common/commands.hpp"
#include "common/resources.hpp"

namespace {

constexpr VkExtent2D extent{2048, 2048};

struct Program {
  static constexpr VkSemaphoreTypeCreateInfo timeline_type{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};

  example::Device device;
  const VolkDeviceTable& vk = device.vk;
  example::Image image{device, extent, VK_FORMAT_R8G8B8A8_UNORM,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  example::Commands commands{device, device.graphics};
  example::Owned<VkFence> fence = example::create_fence(device);
  example::Owned<VkSemaphore> timeline =
      device.create(vk.vkCreateSemaphore, vk.vkDestroySemaphore,
                    VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline_type});
  example::Owned<VkQueryPool> queries =
      device.create(vk.vkCreateQueryPool, vk.vkDestroyQueryPool,
                    VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                          .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                          .queryCount = 1});
  std::uint64_t frame = 0;

  void submit(int passes) {
    example::wait_for(device, fence);
    vk.vkResetQueryPool(device.handle, queries, 0, 1);
    commands.begin();
    commands.transition(image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (int pass = 0; pass < passes; ++pass) {
      commands.begin_rendering({extent, image.view});
      commands.end_rendering();
      commands.barrier();
    }
    vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 0);
    commands.end();

    const VkSemaphoreSubmitInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline,
                                       ++frame, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           commands};
    const VkSubmitInfo2 batch{
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 0, nullptr, 1, &buffer, 1, &signal};
    vk.vkResetFences(device.handle, 1, fence.address());
    example::check(vk.vkQueueSubmit2(device.graphics.handle, 1, &batch, fence));
  }

  bool is_signalled() const { return vk.vkGetFenceStatus(device.handle, fence) == VK_SUCCESS; }

  std::uint64_t counter() const {
    std::uint64_t value = 0;
    example::check(vk.vkGetSemaphoreCounterValue(device.handle, timeline, &value));
    return value;
  }

  void read_query() const {
    std::uint64_t stamp = 0;
    example::check(vk.vkGetQueryPoolResults(device.handle, queries, 0, 1, sizeof stamp, &stamp,
                                            sizeof stamp,
                                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  }

  /// For a value that never comes.
  void wait_ms(std::uint64_t ms) const {
    const std::uint64_t value = 1;
    const VkSemaphoreWaitInfo info{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, timeline.address(), &value};
    example::check(vk.vkWaitSemaphores(device.handle, &info, ms * 1'000'000));
  }
};

void work_ns(std::uint64_t ns) {
  const auto cpu_ns = frameledger::MonotonicClock::thread_cpu_ns;
  for (const std::uint64_t until = cpu_ns() + ns; cpu_ns() < until;) {
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string way = argv[1];
  Program program;
  std::optional<Program> second;
  if (way == "second-device") second.emplace();
  const VkDevice device = program.device.handle;
  while (program.frame < 12) {
    program.submit(way == "look" || second ? 1 : 12);
    while (way == "spin" && !program.is_signalled()) continue;
    while (way == "nap" && !program.is_signalled()) usleep(200);
    while (way == "counter" && program.counter() < program.frame) continue;
    while (way == "no-timeout" && program.vk.vkWaitForFences(device, 1, program.fence.address(),
                                                             VK_TRUE, 0) != VK_SUCCESS) {
      usleep(200);
    }
    if (way == "query") program.read_query();
    if (second) second->wait_ms(30);
    for (int item = 0; way == "look" && item < 20; ++item) {
      static_cast<void>(item % 2 == 0 ? program.is_signalled() : program.counter() != 0);
      work_ns(1'000'000);
    }
  }
  program.vk.vkDeviceWaitIdle(device);
}
