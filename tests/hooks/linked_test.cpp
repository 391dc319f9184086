// Hosts that link Vulkan and call its prototypes, on a real driver.
#define VULKAN_HPP_DISPATCH_LOADER_DYNAMIC 1
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_STRUCT_SETTERS
#define VULKAN_HPP_NO_TO_STRING
#include <vulkan/vulkan.hpp>

#include "scripted_calls.hpp"
#include "support/catch.hpp"

VULKAN_HPP_DEFAULT_DISPATCH_LOADER_DYNAMIC_STORAGE

using namespace frameledger;

namespace {

struct Host {
  Host() {
    VULKAN_HPP_DEFAULT_DISPATCHER.init(vkGetInstanceProcAddr);
    instance = vk::createInstance({});
    VULKAN_HPP_DEFAULT_DISPATCHER.init(instance);
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queues({}, 0, 1, &priority);
    device = instance.enumeratePhysicalDevices().at(0).createDevice({{}, queues});
    VULKAN_HPP_DEFAULT_DISPATCHER.init(device);
    queue = device.getQueue(0, 0);
    start_anchored(recorder);
  }
  ~Host() {
    device.destroy();
    instance.destroy();
  }

  Recorder<DefaultClock, 64> recorder;
  vk::Instance instance;
  vk::Device device;
  vk::Queue queue;
};

}  // namespace

TEST_CASE_METHOD(Host, "Vulkan-Hpp's dynamic dispatcher, across a reload") {
  auto hooks = vulkan::instrument(VULKAN_HPP_DEFAULT_DISPATCHER, recorder);
  const auto wait_ns = [&] { return frame_of(recorder, [&] { queue.waitIdle(); }).wait_ns; };
  CHECK(wait_ns() > 0);
  VULKAN_HPP_DEFAULT_DISPATCHER.init(device);
  CHECK(wait_ns() == 0);
  hooks.refresh();
  CHECK(wait_ns() > 0);

  REQUIRE(hooks.hook("vkGetDeviceProcAddr", &VULKAN_HPP_DEFAULT_DISPATCHER.vkGetDeviceProcAddr));
  VULKAN_HPP_DEFAULT_DISPATCHER.init(device);
  CHECK(wait_ns() > 0);
  hooks.reset();
  CHECK(wait_ns() == 0);
}

TEST_CASE_METHOD(Host, "a linked driver, timed call by call") {
  const Row row = frame_of(recorder, [&] {
    CHECK(recorder.timed(Call::submit, vkQueueSubmit, queue, 0U, nullptr, VK_NULL_HANDLE) ==
          VK_SUCCESS);
    CHECK(recorder.timed(Call::wait, vkQueueWaitIdle, queue) == VK_SUCCESS);
  });
  CHECK(row.submit_ns > 0);
  CHECK(row.wait_ns > 0);
}

TEST_CASE_METHOD(Host, "a linked driver, through a table of the host's") {
  struct {
    PFN_vkQueueWaitIdle QueueWaitIdle = vkQueueWaitIdle;
  } table;
  const auto hooks = vulkan::instrument(table, recorder);
  CHECK(frame_of(recorder, [&] { table.QueueWaitIdle(queue); }).wait_ns > 0);
}
