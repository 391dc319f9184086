// The scenarios of null-program whose GPU times are known.
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "scenarios.hpp"

namespace {

/// Frame N takes the graphics queue N + 200 µs in two batches, and the transfer queue 7 µs.
void growing_work(const NullApp::Options& options) {
  const NullApp app(options);
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkCommandBuffer copy = app.allocate_commands(1);
  for (int frame = -1; frame < count; ++frame) {
    app.record(app.commands, frame + 1);
    app.submit(app.commands);
    app.record(app.commands, 199);
    app.submit(app.commands);
    app.record(copy, 7);
    app.submit(copy, 1);
    app.present({swapchain});
  }
}

void protected_submits() {
  const NullApp app({.queue_flags = VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT});
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkProtectedSubmitInfo secret{VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, nullptr, VK_TRUE};
  for (int frame = 0; frame < count; ++frame) {
    if (frame == 5) app.submit(app.commands, 0, &secret);
    app.frame(swapchain);
  }
}

constexpr VkCommandBufferUsageFlags once = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;

void record_passes(const NullApp& app, VkCommandBuffer buffer, VkCommandBufferUsageFlags usage,
                   int first, int end) {
  app.begin(buffer, usage);
  for (int pass = first; pass < end; ++pass) {
    app.labelled_work(buffer, ("pass " + std::to_string(pass % 500)).c_str(), 10 + pass % 500);
  }
  app.vk.vkEndCommandBuffer(buffer);
}

/// `count` labelled passes a frame, of 10, 11, 12... µs.
void labelled_passes(VkCommandBufferUsageFlags usage, int frame_count) {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  for (int frame = 0; frame < frame_count; ++frame) {
    if (frame == 0 || usage == once) record_passes(app, app.commands, usage, 0, count);
    app.submit(app.commands);
    app.present({swapchain});
    usleep(count);  // for the writer
  }
}

/// The same, but the first half of each frame's passes is recorded during the frame before.
void passes_recorded_ahead() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkCommandBuffer ahead = app.allocate_commands(0);
  record_passes(app, ahead, once, 0, count / 2);
  for (int frame = 0; frame < 1001; ++frame) {
    record_passes(app, app.commands, once, count / 2, count);
    app.submit(ahead);
    app.submit(app.commands);
    record_passes(app, ahead, once, 0, count / 2);
    app.present({swapchain});
    usleep(count);
  }
}

/// Eight threads record an eighth each of those passes. Every tenth frame has new pools.
void passes_on_threads() {
  constexpr int threads = 8;
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  VkCommandPool pools[threads]{};
  VkCommandBuffer buffers[threads]{};
  for (int frame = 0; frame < 1001; ++frame) {
    const auto record = [&](int part) {
      if (frame % 10 == 0) {
        app.vk.vkDestroyCommandPool(app.device, pools[part], nullptr);
        buffers[part] = app.allocate_from(pools[part] = app.create_pool());
      }
      record_passes(app, buffers[part], once, count * part / threads, count * (part + 1) / threads);
    };
    std::vector<std::thread> workers;
    workers.reserve(threads);
    for (int part = 0; part < threads; ++part) workers.emplace_back(record, part);
    for (std::thread& worker : workers) worker.join();
    for (VkCommandBuffer buffer : buffers) app.submit(buffer);
    app.present({swapchain});
  }
  for (VkCommandPool pool : pools) app.vk.vkDestroyCommandPool(app.device, pool, nullptr);
}

/// A secondary buffer that once suspended a pass is recorded again with none.
void secondary_that_suspended() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkCommandBuffer secondary = app.allocate_commands(0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const auto render = [&app](VkCommandBuffer buffer, VkRenderingFlags flags) {
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags};
    app.begin(buffer);
    app.vk.vkCmdBeginRendering(buffer, &info);
    app.vk.vkCmdEndRendering(buffer);
  };
  render(secondary, VK_RENDERING_SUSPENDING_BIT);
  for (int frame = 0; frame < count; ++frame) {
    app.record(secondary, 1);
    render(app.commands, 0);
    app.vk.vkCmdExecuteCommands(app.commands, 1, &secondary);
    app.labelled_work(app.commands, "pass 0", 10);
    app.submit(app.commands);
    app.present({swapchain});
  }
}

/// The features, which leave hostQueryReset off, follow a structure that no header knows. Both are
/// in read-only memory, right before the end of what is mapped.
void read_only_features() {
  struct Chain {
    VkPhysicalDeviceVulkan12Features features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkBaseInStructure unknown{VkStructureType(1'000'999'000),
                              reinterpret_cast<VkBaseInStructure*>(&features)};
  };
  const std::size_t page = getpagesize();
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const Chain* chain = new (pages + page - sizeof(Chain)) Chain;
  expect(mprotect(pages, page, PROT_READ) == 0 && mprotect(pages + page, page, PROT_NONE) == 0);
  growing_work({.features = &chain->unknown});
}

}  // namespace

const Scenarios gpu_scenarios = {
    {"growing", [] { growing_work({}); }},
    {"feature-off", read_only_features},
    {"protected", protected_submits},
    {"submits",
     [] {
       const NullApp app;
       const VkSwapchainKHR swapchain = app.create_swapchain();
       for (int frame = 0; frame <= 40; ++frame) app.frame(swapchain, count);
     }},
    {"passes", [] { labelled_passes(once, count < 100 ? 1001 : 4); }},
    {"passes-ahead", passes_recorded_ahead},
    {"prerecorded", [] { labelled_passes(0, 101); }},
    {"simultaneous", [] { labelled_passes(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, 101); }},
    {"passes-on-threads", passes_on_threads},
    {"secondary-that-suspended", secondary_that_suspended},
};
