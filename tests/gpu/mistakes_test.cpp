// A host's mistake spoils one frame, and is named.
#include "streamed_recording.hpp"

TEST_CASE("a full timer names the first pass that it dropped, and the size to use") {
  StreamedRecording host;
  for (const int passes : {280, 300, 10}) {
    host.frame([&] {
      for (int pass = 0; pass < passes; ++pass) host.pass("pass" + std::to_string(pass), 1);
    });
    host.drain();
  }
  CHECK_THAT(host.written(),
             contains("# warning: the timer of the queue 'graphics' was full, so 'pass256' and the "
                      "passes after it were not timed: it needs room for 300 passes"));
}

TEST_CASE("a pass before the first frame is dropped, and costs no later frame") {
  Rig rig;
  rig.pass("at load time", 1);
  rig.finish();
  gpu::Frame frames[3];
  for (std::size_t number = 0; number < 40; ++number) {
    rig.driver.run(number == 6 || number == 7 ? 1 : 2);
    rig.timer.collect(frames[number % 3]);
    frames[number % 3] =
        number == 5 ? rig.record([&] { rig.pass("work", 1); }) : rig.submit_work(1);
  }
  CHECK(rig.losses() == "frames_lost=1 passes_dropped=1");
}

TEST_CASE("the debug label of a pass that outlives its frame is closed with the frame") {
  Rig rig({.debug_labels = true});
  rig.begin_frame();
  {
    const gpu::PassScope outer(rig.timer, rig.commands, "outer");
    const gpu::PassScope inner(rig.timer, rig.commands, "inner");
    rig.timer.begin_batch(rig.commands);
    rig.end_frame();
    CHECK(rig.commands.labels() == "outer(inner())");
  }
  CHECK(rig.commands.labels() == "outer(inner())");
}

TEST_CASE("fixed passes hold when declared before open, and when the timer is opened again") {
  Rig rig({.host_query_reset = GENERATE(true, false)});
  const auto fixed = [&] { return rig.run([&] { rig.end(rig.begin(gpu::FixedPass{1})); }); };
  rig.timer.close();
  REQUIRE(rig.timer.declare({"shadow", "main"}));
  REQUIRE(rig.timer.open(rig.driver.pool()));
  CHECK(fixed() == "main=0");
  rig.timer.lose_device();
  REQUIRE(rig.timer.open(rig.driver.pool()));
  CHECK(fixed() == "main=0");
  CHECK_THAT(rig.timer.open(rig.driver.pool(), {.capacity = 2}).message(),
             contains("2 passes were declared, but the timer holds 1"));
}

TEST_CASE("an attached timer that timed nothing says why") {
  Recording host;
  Rig::Body each_frame = [] {};
  std::string reason;
  SECTION("its buffers were recorded once, as ordinary frames") {
    host.record([&] { host.pass("work", 1); });
    reason = "no GPU frame began during the capture";
  }
  SECTION("it is paused") {
    host.timer.pause(true);
    each_frame = [&] { host.run([] {}); };
    reason = "its timer was paused";
  }
  SECTION("nothing is collected") {
    each_frame = [&] { host.submit_work(1); };
    reason = "none of its frames was collected";
  }
  SECTION("everything is discarded") {
    each_frame = [&] { host.timer.discard(host.record([] {})); };
    reason = "all of its frames were discarded";
  }
  SECTION("it could not be opened") {
    CHECK_FALSE(host.timer.open(host.driver.pool(), {.frames_in_flight = 9}));
    reason = "its timer is not open";
  }
  SECTION("its device was lost") {
    host.timer.lose_device();
    reason = "its device was lost";
  }
  host.start();
  for (int frame = 0; frame < 10; ++frame) host.cpu_frame(each_frame);
  CHECK_THAT(host.capture(), contains("the queue 'graphics' has no GPU times, because " + reason));
}

TEST_CASE("a refusal names the functions and the numbers") {
  Rig rig;
  const auto message_of = [&](const gpu::TimerOptions& options) {
    return std::string(rig.timer.open(rig.driver.pool(), options).message());
  };
  CHECK_THAT(message_of({.frames_in_flight = 5}),
             contains("frames_in_flight is 5, but the timer holds 4: raise MaxFrames"));
  CHECK_THAT(message_of({.capacity = 600}), contains("300 passes, but the timer holds 256"));
  rig.driver.vk = {};
  CHECK_THAT(message_of({}),
             contains("lacks vkCreateQueryPool, vkDestroyQueryPool, "
                      "vkCmdWriteTimestamp, vkGetQueryPoolResults, vkResetQueryPool"));

  Recording host;
  for (int queue = 1; queue < 16; ++queue) {
    REQUIRE(host.timer.attach(*host.recorder, std::to_string(queue)));
  }
  CHECK_THAT(host.timer.attach(*host.recorder, "video").message(),
             contains("holds 16 queues, and has no room for the queue video"));
}

TEST_CASE("stamps that the driver has rounded are noticed and named") {
  Recording host;
  host.start();
  const std::uint64_t step = GENERATE(65'536U, 32U);
  for (std::uint64_t frame = 1; frame <= 6; ++frame) {
    host.driver.clock_ticks = frame * 255 * step;
    host.frame([&] { host.pass("work", step); });
  }
  const std::string text = host.capture();
  CHECK(host.timer.rounding_ns() == (step == 32 ? 0 : step));
  CHECK((text.find("rounds the timestamps of the queue 'graphics' to 65.5 us") !=
         std::string::npos) == (step != 32));
}
