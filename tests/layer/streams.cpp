// Where frames begin and end, and which file they go to.
#include <vulkan/vulkan_core.h>

#include "layer/harness.hpp"

TEST_CASE("environment variables alone give a capture that says what it is of") {
  const Workplace place;
  CHECK_THAT(place.play("frames", 101), contains("wrote 100 frames to " + place / "game.tsv"));
  CHECK(place.files() == Words{"game.tsv"});
  const Capture capture = place.read();
  CHECK(capture.frames() == 100);
  CHECK(sum_of(capture, "present_calls") == 100);
  for (const char* phase :
       {"outside_ns", "prepare_ns", "end_ns", "submit_ns", "present_ns", "wait_ns"}) {
    CHECK(sum_of(capture, phase) > 0);
  }
  CHECK(capture.note("build") == "feed0123");
  CHECK(capture.note("device") == "null driver");
  CHECK(capture.note("present_mode") == "mailbox");
  CHECK(capture.note("resolution") == "640x480");
  CHECK(capture.note("process").ends_with(" name=null-program"));
}

TEST_CASE("the layer is inert unless it is asked for") {
  const Workplace place;
  const Words forced_in = {"FRAMELEDGER_LAYER=0", "VK_LOADER_LAYERS_ENABLE=*FRAMELEDGER*"};
  const Words way = GENERATE_COPY(Words{"FRAMELEDGER_LAYER="}, Words{"FRAMELEDGER_LAYER_DISABLE=1"},
                                  Words{"FRAMELEDGER_LAYER_PROCESS=another"}, forced_in);
  CHECK(place.play("frames", 20, way + Words{"NULL_DRIVER_NO_QUERIES=1"}).empty());
  CHECK(place.files().empty());
}

TEST_CASE("the capture ends at its limit, and the program runs on") {
  const Workplace place;
  place.play("frames", 200, {"FRAMELEDGER_LAYER_FRAMES=30", "FRAMELEDGER_LAYER_WARMUP=10"});
  CHECK(place.read().frames() == 30);
  CHECK(pass_of(place.read(), "frame").row.size() == 30);
}

TEST_CASE("time before the first call of a frame is outside") {
  const Workplace place;
  place.play("paced", 21);
  const Capture capture = place.read();
  CHECK(sum_of(capture, "outside_ns") >= 20 * 2'000'000);
}

TEST_CASE("two windows are two streams") {
  const Workplace place;
  place.play("two-windows", 31);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  CHECK(captures[0].note("resolution") == "320x480");
  CHECK(captures[0].frames() == 30);
  CHECK(captures[1].frames() == 61);
  for (const Capture& capture : captures) {
    CHECK(sum_of(capture, "present_calls") == std::int64_t(capture.frames()));
  }
  // Each has all that the GPU did during its frame.
  CHECK(pass_of(captures[0], "frame").own_ns[5] == 3'000'000);
}

TEST_CASE("swapchains that were created in one call are streams like any other") {
  const Workplace place;
  place.play("shared", 11);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  CHECK(captures[0].frames() == 10);
  CHECK(captures[0].note("resolution") == "800x600");
  CHECK(captures[1].frames() == 21);
  CHECK(captures[1].note("resolution") == "801x600");
}

#if defined(VK_EXT_swapchain_maintenance1)
TEST_CASE("a present mode that is changed with no new swapchain is noted") {
  const Workplace place;
  place.play("switch-to-vsync", 10);
  CHECK(place.read().note("present_mode") == "fifo");
}
#endif

TEST_CASE("swapchains that are only presented together are one stream") {
  const Workplace place;
  place.play("together", 0);
  CHECK(place.files() == Words{"game.tsv"});
  CHECK(sum_of(place.read(), "present_calls") == 9);
  CHECK(place.read().counter("swapchain_changes") == 9);
}

TEST_CASE("one present can show one stream's image and fail for another's") {
  const Workplace place;
  place.play("together", 1);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  for (const Capture& capture : captures) {
    CHECK(capture.frames() == 10);
    CHECK(sum_of(capture, "present_calls") == (capture.note("resolution") == "1x480" ? 0 : 10));
  }
}

TEST_CASE("a swapchain that replaces another continues its stream") {
  const Workplace place;
  const bool window_changes = GENERATE(false, true);
  place.play("recreate", window_changes ? 51 : -1);
  CHECK(place.files() == Words{"game.tsv"});
  const Capture capture = place.read();
  CHECK(capture.frames() == (window_changes ? 199 : 200));
  CHECK(capture.counter("dropped_frames") == (window_changes ? 2 : 0));
  CHECK(capture.note("resolution") == "800x480");
}

TEST_CASE("a suboptimal present is a frame, and an acquire that times out is only a wait") {
  const Workplace place;
  place.play("suboptimal", 11);
  const Capture capture = place.read();
  CHECK(capture.frames() == 10);
  CHECK(sum_of(capture, "present_calls") == 10);
  CHECK(sum_of(capture, "wait_ns") > 0);
}

TEST_CASE("a frame belongs to the thread that presents it") {
  const Workplace place;
  place.play("threads", 201);
  const Capture capture = place.read();
  CHECK(capture.frames() == 200);
  CHECK(sum_of(capture, "present_calls") == 200);
  CHECK(sum_of(capture, "other_wait_ns") > 0);
  CHECK(sum_of(capture, "other_present_ns") == 0);
  CHECK(pass_of(capture, "frame").row.size() == 200);
}

TEST_CASE("the threads' CPU time tells work from sleep") {
  const Workplace place;
  place.play("busy-worker", 120);
  std::int64_t presenting_ns = 0;
  std::int64_t worker_ns = 0;
  std::int64_t next_frame = 0;
  for (const auto& sample : place.read().thread_samples) {
    CHECK(sample.name == (sample.presenting ? "null-program" : "busy worker"));
    (sample.presenting ? presenting_ns : worker_ns) += sample.cpu_ns;
    if (!sample.presenting) continue;
    if (next_frame != 0) CHECK(sample.first_frame == next_frame);
    next_frame = sample.first_frame + sample.frames;
  }
  CHECK(next_frame > 0);
  CHECK(next_frame <= 119);
  CHECK(worker_ns > 2 * presenting_ns);
}

TEST_CASE("off screen, frames end at a submit, or at the first wait after one") {
  const Workplace place;
  const bool at_submit = GENERATE(false, true);
  place.play("off-screen", 21,
             {std::string("FRAMELEDGER_LAYER_FRAME_END=") + (at_submit ? "submit" : "wait")});
  const Capture capture = place.read();
  CHECK(capture.frames() == (at_submit ? 41 : 20));
  CHECK(pass_of(capture, "frame").own_ns[7] == (at_submit ? 300'000 : 600'000));
}

TEST_CASE("a program that has the library's hooks too gets each frame once in each capture") {
  const Workplace place;
  place.play("own-hooks", 0);
  REQUIRE(place.files() == Words{"game.tsv", "own.tsv"});
  for (const Capture& capture : place.captures()) {
    CHECK(capture.frames() == 100);
    CHECK(sum_of(capture, "present_calls") == 100);
  }
}
