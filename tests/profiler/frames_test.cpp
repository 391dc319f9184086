// vulkan::Profiler's frames, on the fake clock.
#include "host.hpp"

TEST_CASE_METHOD(Host, "a frame ends when its present returns") {
  static Host* host;
  host = this;
  struct {
    PFN_vkQueuePresentKHR vkQueuePresentKHR = [](VkQueue, const VkPresentInfoKHR*) {
      host->pass(2 * ms);
      return VK_SUCCESS;
    };
  } table;
  const auto hooks = frameledger::vulkan::instrument(table, profiler);
  const bool also_ends_it = GENERATE(false, true);
  profiler.start({.warmup_frames = 0, .frames = 5});
  for (const VkPresentInfoKHR info{}; !profiler.finished();) {
    {
      FRAMELEDGER_SCOPE("physics");
      pass(3 * ms);
    }
    table.vkQueuePresentKHR(nullptr, &info);
    if (also_ends_it) profiler.end_frame();
  }
  REQUIRE(profiler.row_count() == 5);
  for (std::size_t row = 0; row < 5; ++row) {
    CHECK(profiler.row(row).interval_ns == 5 * ms);
    CHECK(profiler.row(row).prepare_ns == 3 * ms);
    CHECK(profiler.row(row).present_ns == 2 * ms);
  }
  const std::string text = capture();
  CHECK(count(text, "\tscope\tphysics\t") == 5);
  CHECK(count(text, "\tpresent\tvkQueuePresentKHR\t") == 5);
}

TEST_CASE_METHOD(Host, "a host that begins frames itself may present several times in each") {
  profiler.start({.warmup_frames = 0, .frames = 2});
  while (!profiler.finished()) {
    pass(4 * ms);
    const frameledger::FrameScope frame(profiler);
    present();
    present();
  }
  CHECK(profiler.row(1).outside_ns == 4 * ms);
  CHECK(profiler.row(1).present_calls == 2);
  CHECK(profiler.counters().dropped_frames == 0);
}

TEST_CASE_METHOD(Host, "by default it holds a minute at 1,000 frames a second") {
  profiler.start({.seconds = 60});
  while (!profiler.finished()) present();
  CHECK(profiler.row_count() == 60'000);
  CHECK(profiler.counters().capacity_reached == 0);
}

TEST_CASE_METHOD(Host, "left running, it saves a hitch and its last seconds") {
  REQUIRE(profiler.arm_flight({.threshold_ms = 20}));
  profiler.start();
  for (std::size_t frame = 0; frame < Profiler::capacity + 3000; ++frame) {
    if (frame == Profiler::capacity) {
      FRAMELEDGER_SCOPE("stall");
      pass(50 * ms);
    }
    present();
  }
  REQUIRE(frameledger::save_flight(path, profiler));
  CHECK(count(read_file(path), "\tscope\tstall\t") == 1);
  REQUIRE(frameledger::write_capture(path, frameledger::Snapshot(profiler, 2)));
  CHECK_THAT(read_file(path), contains("# frames=2000 ") && !contains("\tstall\t"));
  CHECK(profiler.running());
}
