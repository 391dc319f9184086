// vulkan::Profiler's GPU times, on a real driver.
#include "host.hpp"
// volk comes first.
#include <frameledger/stream.hpp>
#include <thread>

TEST_CASE_METHOD(GpuHost, "it collects every frame's passes by itself") {
  if (GENERATE(false, true)) options.get_instance_proc_addr = load_as_hardware;
  REQUIRE(profiler.open(options));
  draw("shadow", 40);
  const std::string text = capture();
  CHECK(count(text, "\tshadow\t") == 40);
  CHECK_THAT(text, contains(device_note()) && !contains(" frames_") && !contains(" passes_"));
  CHECK(profiler.results()[0].duration_ns() > 0);
}

TEST_CASE_METHOD(GpuHost, "it neither waits for a stalled GPU nor takes old stamps for new") {
  draw("before", 20);
  const auto gate = device.create(device.vk.vkCreateEvent, device.vk.vkDestroyEvent,
                                  VkEventCreateInfo{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  commands.begin();
  device.vk.vkCmdWaitEvents(commands, 1, gate.address(), VK_PIPELINE_STAGE_HOST_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, nullptr, 0, nullptr, 0, nullptr);
  commands.end();
  commands.submit({});
  std::vector<example::Commands> held;
  for (int frame = 0; frame < 100; ++frame) {
    record(held.emplace_back(device, device.graphics), "held");
    held.back().submit({});
    end_frame();
  }
  CHECK(count(capture(), "\theld\t") == 0);

  device.vk.vkSetEvent(device.handle, gate);
  profiler.close();
  const std::string text = capture();
  CHECK(count(text, "\tbefore\t") == 20);
  CHECK(count(text, "\theld\t") == 7);
  CHECK_THAT(text, contains(" frames_untimed=93 "));
}

TEST_CASE_METHOD(GpuHost, "frames that are never submitted cost no others") {
  if (GENERATE(false, true)) options.get_instance_proc_addr = load_as_hardware;
  REQUIRE(profiler.open(options));
  for (int frame = 0; frame < 60; ++frame) {
    const bool submitted = frame < 20 || frame >= 40;
    record(commands, submitted ? "drawn" : "thrown away");
    if (submitted) commands.submit_and_wait();
    end_frame();
  }
  const std::string text = capture();
  CHECK(count(text, "\tdrawn\t") == 40);
  CHECK_THAT(text, !contains("\tthrown away\t") && contains(" frames_lost=20 "));
}

TEST_CASE_METHOD(GpuHost, "timing goes on after frames whose buffers are never seen again") {
  if (GENERATE(false, true)) options.get_instance_proc_addr = load_as_hardware;
  const bool has_end = GENERATE(false, true);
  REQUIRE(profiler.open(options));
  std::vector<example::Commands> thrown_away;
  for (int round = 0; round < 3; ++round) {
    for (int frame = 0; frame < 10; ++frame) {
      const example::Commands& lost = thrown_away.emplace_back(device, device.graphics);
      lost.begin();
      profiler.begin_gpu_frame(lost);
      fill(lost, "thrown away");
      if (has_end) profiler.end_gpu_frame(lost);
      end_frame();
    }
    // Until one more frame has run, this looks the same as a GPU that is far behind.
    draw("untimed", 1);
    draw("drawn", 20);
  }
  const std::string text = capture();
  CHECK(count(text, "\tdrawn\t") == 60);
  CHECK_THAT(text, !contains("\tthrown away\t") && contains(" frames_lost=21 ") &&
                       contains(" frames_untimed=12 "));
}

TEST_CASE_METHOD(GpuHost, "frames that were left without an end cost no others") {
  const example::Commands other(device, device.graphics);
  for (int frame = 0; frame < 20; ++frame) {
    const example::Commands& left = frame % 2 == 0 ? other : commands;
    left.begin();
    profiler.begin_gpu_frame(left);
    end_frame();
  }
  draw("drawn", 20);
  const std::string text = capture();
  CHECK(count(text, "\tdrawn\t") == 20);
  CHECK_THAT(text, contains(" frames_lost=20 ") && !contains(" frames_untimed="));
}

TEST_CASE_METHOD(GpuHost, "a pass goes to the queue whose frame began in its command buffer") {
  constexpr QueueId compute{1};
  REQUIRE(profiler.open_queue(compute, device.graphics.family, "compute"));
  CHECK_FALSE(profiler.open_queue(compute, device.graphics.family, "again"));
  CHECK_THAT(profiler.open_queue({2}, 63, "none").message(), contains("no queue family 63"));
  const example::Commands other(device, device.graphics);
  commands.begin();
  other.begin();
  profiler.begin_gpu_frame(commands);
  profiler.begin_gpu_frame(other, compute);
  fill(commands, "shadow");
  fill(other, "particles");
  for (const example::Commands* each : {&other, &std::as_const(commands)}) {
    profiler.end_gpu_frame(*each);
    each->end();
    each->submit_and_wait();
  }
  profiler.collect();
  REQUIRE(profiler.results().size() == 1);
  REQUIRE(profiler.results(compute).size() == 1);
  CHECK(profiler.results()[0].label == "shadow");
  CHECK(profiler.results(compute)[0].label == "particles");
}

TEST_CASE_METHOD(GpuHost, "commands that were recorded once are timed at each run") {
  for (int recording = 0; recording < 10; ++recording) {
    commands.begin(0);
    const auto reusable = profiler.begin_reusable_gpu_frame(commands);
    REQUIRE(reusable);
    fill(commands, "cube");
    profiler.end_gpu_frame(commands);
    commands.end();
    for (int run = 0; run < 3; ++run) {
      profiler.replay(reusable);
      commands.submit_and_wait();
      end_frame();
    }
    if (recording == 0) profiler.release(reusable);
  }
  CHECK(count(capture(), "\tcube\t") == 30);
}

TEST_CASE_METHOD(GpuHost, "once runs of such commands may have overlapped, the rest are counted") {
  commands.begin(0);
  const auto reusable = profiler.begin_reusable_gpu_frame(commands);
  fill(commands, "cube");
  profiler.end_gpu_frame(commands);
  commands.end();
  for (int run = 0; run < 10; ++run) {
    profiler.replay(reusable);
    if (run != 4) commands.submit_and_wait();  // so the next run seems to overlap this one
    end_frame();
  }
  const std::string text = capture();
  // Were run 4 still to come, each later run would be given the stamps of the one before.
  CHECK(count(text, "\tcube\t") == 4);
  CHECK_THAT(text, contains(" frames_lost=6 "));
}

TEST_CASE_METHOD(GpuHost, "every kind of capture names the device") {
  REQUIRE(profiler.arm_flight({.frames_after = 0}));
  profiler.trigger_flight();
  draw("shadow", 10);
  SECTION("a hitch") { REQUIRE(frameledger::save_flight(path, profiler)); }
  SECTION("a snapshot") {
    REQUIRE(frameledger::write_capture(path, frameledger::Snapshot(profiler)));
  }
  SECTION("a stream") {
    frameledger::Stream stream(profiler);
    REQUIRE(stream.start(path, {.warmup_frames = 0}));
    draw("shadow", 3);
    REQUIRE(stream.finish());
  }
  CHECK_THAT(read_file(path), contains(device_note()));
}

TEST_CASE_METHOD(GpuHost, "a capture that is written on another thread leaves the timers alone") {
  draw("shadow", 1);
  profiler.stop();
  frameledger::Result written;
  std::thread([&] { written = frameledger::write_capture(path, profiler); }).join();
  REQUIRE(written);
  CHECK(profiler.results().empty());
  CHECK_THAT(read_file(path), contains(" frames_missing=1 "));
  CHECK(count(capture(), "\tshadow\t") == 1);
}

TEST_CASE_METHOD(GpuHost, "options that lack a handle are refused by name") {
  options.physical_device = nullptr;
  CHECK_THAT(profiler.open(options).message(), contains("lack physical_device"));
  record(commands, "untimed");
  end_frame();
  CHECK(profiler.row_count() == 1);
}
