// How captures begin and end in C.
#include <cstdlib>

#include "c_device_host.hpp"
#include "frameledger/control.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

struct Drawing : DeviceHost {
  void draw(int frames) {
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &vulkan.commands};
    for (; frames > 0; --frames) {
      vulkan.begin();
      frameledger_begin_gpu_frame(profiler, vulkan.commands, 0);
      frameledger_end_gpu_frame(profiler, vulkan.commands, 0);
      vkEndCommandBuffer(vulkan.commands);
      vkQueueSubmit(vulkan.queue, 1, &submit, VK_NULL_HANDLE);
      vkQueueWaitIdle(vulkan.queue);
      frameledger_end_frame(profiler);
    }
  }
};

}  // namespace

TEST_CASE("no loop waits for a null profiler") { CHECK(frameledger_finished(nullptr)); }

TEST_CASE_METHOD(Drawing, "a control file's warmup in seconds reaches a C capture") {
  write_file(path, "2");
  setenv(frameledger::control_warmup_variable, "4s", 1);
  frameledger_request request{};
  CHECK(frameledger_take_control(profiler, path.c_str(), &request));
  unsetenv(frameledger::control_warmup_variable);
  CHECK(request.warmup_seconds == 4);
  request.warmup_seconds = 1000;
  REQUIRE(frameledger_start(profiler, request).ok);
  draw(130);
  CHECK(frameledger_row_count(profiler) == 0);
}

TEST_CASE_METHOD(Drawing, "a C stream reads its last GPU frame as it finishes") {
  REQUIRE(frameledger_stream_start(profiler, path.c_str(), {.frames = 5}, nullptr).ok);
  draw(6);
  REQUIRE(frameledger_stream_finish(profiler).ok);
  CHECK_THAT(read_file(path), contains(" gpu_spans=5") && !contains("frames_missing"));
}

TEST_CASE_METHOD(Drawing, "C counts the GPU frames that begin after the device is closed") {
  REQUIRE(frameledger_start(profiler, {.frames = 5}).ok);
  draw(3);
  frameledger_close_device(profiler);
  draw(3);
  REQUIRE(frameledger_write_capture(profiler, path.c_str(), nullptr).ok);
  CHECK_THAT(read_file(path), contains(" frames_untimed=3"));
}

TEST_CASE_METHOD(Drawing, "C saves a hitch in a capture's last frames") {
  REQUIRE(frameledger_start(profiler, {.frames = 100}).ok);
  draw(3);
  frameledger_trigger_flight(profiler);
  draw(3);
  REQUIRE_FALSE(frameledger_flight_frozen(profiler));
  GENERATE(&frameledger_stop, &frameledger_close_device, &frameledger_freeze_waiting)(profiler);
  CHECK(frameledger_save_flight(profiler, path.c_str(), nullptr).ok);
}
