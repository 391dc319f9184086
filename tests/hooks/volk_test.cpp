// The ways of loading Vulkan at run time, on a real driver.
#include <volk.h>

#include <frameledger/vulkan/timestamps.hpp>
#include <frameledger/vulkan/volk.hpp>
#include <optional>

#include "common/commands.hpp"
#include "common/resources.hpp"
#include "scripted_calls.hpp"
#include "support/catch.hpp"

using namespace frameledger;
using example::Device;

namespace {

struct Host {
  Host() { start_anchored(recorder); }

  /// True if the call is timed. It must succeed either way.
  bool is_timed(PFN_vkQueueSubmit submit, const Device& on) {
    const auto work = [&] { REQUIRE(submit(on.graphics.handle, 0, nullptr, {}) == VK_SUCCESS); };
    return frame_of(recorder, work).submit_ns != 0;
  }

  Recorder<DefaultClock, 64> recorder;
  std::optional<Device> device{std::in_place};
};

}  // namespace

TEST_CASE_METHOD(Host, "a VolkDeviceTable") {
  const VolkDeviceTable plain = device->vk;
  {
    const auto hooks = vulkan::instrument(device->vk, recorder);
    REQUIRE(hooks);
    CHECK(device->vk.vkQueuePresentKHR == nullptr);  // the device has no swapchains
    const Row row = frame_of(recorder, [&] {
      const example::Buffer buffer(*device, 4096, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
      const example::Commands commands(*device, device->graphics);
      commands.begin();
      device->vk.vkCmdFillBuffer(commands, buffer.handle, 0, VK_WHOLE_SIZE, 1);
      commands.end();
      commands.submit_and_wait();
    });
    CHECK(row.allocate_ns > 0);
    CHECK(row.end_ns > 0);
    CHECK(row.submit_ns > 0);
    CHECK(row.wait_ns > 0);
    CHECK(recorder.counters().api_failures == 0);
  }
  CHECK(std::memcmp(&plain, &device->vk, sizeof plain) == 0);
}

TEST_CASE_METHOD(Host, "volk's globals, across a reload and a new device") {
  volkLoadDevice(device->handle);
  auto hooks = vulkan::instrument_volk(recorder);
  CHECK(is_timed(vkQueueSubmit, *device));

  device.emplace();
  volkLoadDevice(device->handle);
  const PFN_vkQueueSubmit plain = vkQueueSubmit;
  CHECK(!is_timed(vkQueueSubmit, *device));
  hooks.refresh();
  CHECK(is_timed(vkQueueSubmit, *device));
  hooks.reset();
  CHECK(vkQueueSubmit == plain);
}

TEST_CASE_METHOD(Host, "volk's globals serve a GPU timer") {
  volkLoadDevice(device->handle);
  vulkan::Timer<4> timer;
  CHECK(timer.open({vulkan::VolkGlobals{},
                    {.device = device->handle,
                     .family = device->graphics.properties,
                     .timestamp_period = device->properties.limits.timestampPeriod,
                     .host_query_reset = true}}));
}

TEST_CASE_METHOD(Host, "a wrapped vkGetDeviceProcAddr keeps what volk loads wrapped") {
  auto hooks = vulkan::attach(recorder);
  for (int life = 0; life < 2; ++life) {
    // Each new instance loads vkGetDeviceProcAddr again.
    REQUIRE(hooks.hook("vkGetDeviceProcAddr", &vkGetDeviceProcAddr));
    for (int reload = 0; reload < 2; ++reload) {
      volkLoadDeviceTable(&device->vk, device->handle);
      volkLoadDevice(device->handle);
      CHECK(is_timed(device->vk.vkQueueSubmit, *device));
      CHECK(is_timed(vkQueueSubmit, *device));
    }
    CHECK(hooks.lookups_refused() == 0);
    device.emplace();
  }
}

TEST_CASE_METHOD(Host, "pointers loaded name by name, again for each device") {
  PFN_vkQueueSubmit submit = nullptr;
  auto hooks = vulkan::attach(recorder);
  for (int life = 0; life < 2; ++life) {
    device.emplace();
    submit = PFN_vkQueueSubmit(vkGetInstanceProcAddr(device->instance, "vkQueueSubmit"));
    REQUIRE(hooks.hook("vkQueueSubmit", &submit));
    CHECK(is_timed(submit, *device));
    submit = PFN_vkQueueSubmit(
        hooks.wrap("vkQueueSubmit", vkGetDeviceProcAddr(device->handle, "vkQueueSubmit")));
    CHECK(is_timed(submit, *device));
  }
}

TEST_CASE_METHOD(Host, "two devices at once, each with a tag") {
  struct SecondDevice {};
  Device second;
  Recorder<DefaultClock, 64> second_recorder;
  start_anchored(second_recorder);
  const auto hooks = vulkan::instrument(device->vk, recorder);
  CHECK(!vulkan::instrument(second.vk, second_recorder));
  const auto second_hooks = vulkan::instrument<SecondDevice>(second.vk, second_recorder);

  const Row row =
      frame_of(second_recorder, [&] { CHECK(is_timed(device->vk.vkQueueSubmit, *device)); });
  CHECK(row.submit_ns == 0);
  CHECK(frame_of(second_recorder, [&] {
          CHECK(!is_timed(second.vk.vkQueueSubmit, second));
        }).submit_ns > 0);
}

TEST_CASE_METHOD(Host, "a device destroyed and created again in one capture") {
  for (int life = 0; life < 3; ++life) {
    device.emplace();
    const auto hooks = vulkan::instrument(device->vk, recorder);
    CHECK(is_timed(device->vk.vkQueueSubmit, *device));
  }
  CHECK(recorder.row_count() == 3);
}
