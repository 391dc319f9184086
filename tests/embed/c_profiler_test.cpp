// The profiler from C, in a program that links the Vulkan loader.
#include "c_device_host.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

struct Host : DeviceHost {
  Host() { REQUIRE(frameledger_start(profiler, frameledger_default_request()).ok); }
};

}  // namespace

TEST_CASE_METHOD(Host, "C's macros reach a capture of the last seconds, and a saved hitch") {
  REQUIRE(frameledger_arm_flight(profiler, 0).ok);
  for (int frame = 0; frame < 220; ++frame) {
    c_update(frame % 2 == 0 ? "even" : "odd");
    if (frame == 130) frameledger_trigger_flight(profiler);
    frameledger_end_frame(profiler);
  }
  CHECK(frameledger_row_count(profiler) == 100);
  frameledger_row row{};
  CHECK_FALSE(frameledger_get_row(profiler, 100, &row));
  REQUIRE(frameledger_get_row(profiler, 99, &row));
  CHECK(row.interval_ns > 0);
  CHECK(row.prepare_ns == row.interval_ns);

  REQUIRE(frameledger_flight_frozen(profiler));
  SECTION("hitch") { REQUIRE(frameledger_save_flight(profiler, path.c_str(), nullptr).ok); }
  SECTION("last seconds") {
    REQUIRE(frameledger_write_last_seconds(profiler, path.c_str(), 100, nullptr).ok);
  }
  CHECK_THAT(read_file(path),
             contains("\t1\tscope\tupdate\t") && contains("\t2\tthread_wait\tjobs\t") &&
                 contains("\t2\tscope\teven\t") && contains("\t2\tscope\todd\t") &&
                 contains("\t3\tscope\tby hand\t") && contains("counter_draws") &&
                 contains("name=game") && contains("warmup_frames=120 capacity=65536"));
}

TEST_CASE_METHOD(Host, "in C a block's scope may last, and a forgotten mark spoils one frame") {
  frameledger_start(profiler, {.frames = 3});
  frameledger_end_frame(profiler);
  c_play(profiler, "level");
  REQUIRE(frameledger_write_capture(profiler, path.c_str(), nullptr).ok);
  CHECK_THAT(read_file(path), contains("\n2\t0\t1\tscope\tlevel\t") && !contains("'level'") &&
                                  contains("\n0\t0\t2\tscope\tforgotten\t") &&
                                  !contains("\n1\t0\t2\tscope\tforgotten\t") &&
                                  contains("'forgotten' had no end"));
}

TEST_CASE_METHOD(Host, "C times commands that were recorded once, and the loader's calls") {
  vulkan.begin();
  const frameledger_reusable_frame frame = c_record_once(profiler, vulkan.commands);
  vkEndCommandBuffer(vulkan.commands);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &vulkan.commands};
  frameledger_start(profiler, {.frames = 5});
  while (!frameledger_finished(profiler)) {
    frameledger_replay(profiler, frame);
    vkQueueSubmit(vulkan.queue, 1, &submit, VK_NULL_HANDLE);
    vkQueueWaitIdle(vulkan.queue);
    frameledger_end_frame(profiler);
  }
  REQUIRE(frameledger_write_capture(profiler, path.c_str(), nullptr).ok);
  CHECK_THAT(read_file(path), contains(" gpu_spans=15") && contains("\tsubmit\tvkQueueSubmit\t"));

  frameledger_pass_result results[3] = {};
  CHECK(frameledger_results(profiler, 0, results, 1) == 3);
  CHECK(results[1].label == nullptr);
  frameledger_results(profiler, 0, results, 3);
  CHECK(std::string(results[2].label) == "faces");
  CHECK(results[2].depth == 2);
  frameledger_release(profiler, frame);
}
