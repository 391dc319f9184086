// Unmodified programs on lavapipe. The validation layer lies below ours, and must stay silent.
#include "layer/harness.hpp"

namespace {

/// Captures 40 frames, each of which must have GPU time.
Capture capture_of(const Words& arguments, const Words& environment = {}) {
  const Workplace place(false);
  const ProcessResult result =
      place.run(Words{"--frames", "40", "--warmup", "5"} + arguments, environment);
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK_THAT(result.out, contains("40 frames"));
  Capture capture = place.read();
  CHECK(capture.note("device").starts_with("llvmpipe"));
  const Zone& frames = pass_of(capture, "frame");
  REQUIRE(frames.row.size() == 40);
  for (std::size_t frame = 0; frame < 40; ++frame) {
    CHECK(frames.own_ns[frame] > 0);
    CHECK(frames.own_ns[frame] <= frames.duration_ns[frame]);
  }
  CHECK(capture.is_calibrated(0));
  return capture;
}

/// Of the most often timed pass that is named for the size that it draws to.
std::size_t samples_of_sized_passes(const Capture& capture, const std::string& size) {
  std::size_t samples = 0;
  for (const Zone& pass : capture.passes.zones) {
    if (pass.name.starts_with(size + " ")) samples = std::max(samples, pass.row.size());
  }
  return samples;
}

/// For the messages that a program causes with no layer of ours, under some version of validation.
Words ignoring(const std::string& messages) { return {"VK_LAYER_MESSAGE_ID_FILTER=" + messages}; }

std::string lavapipe_name() {
  const std::string text =
      run_program({"vulkaninfo", "--summary"}, {.environment = {"VK_INSTANCE_LAYERS="}}).out;
  const std::size_t start = text.find("llvmpipe (");
  REQUIRE(start != std::string::npos);
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

TEST_CASE("vkcube, whose command buffers are pre-recorded") {
  const Words cube = {"--", "vkcube", "--width", "128", "--height", "128"};
  const Words ignored = ignoring("VUID-vkQueueSubmit-pSignalSemaphores-00067");
  const Capture plain = capture_of(cube, ignored);
  CHECK(plain.passes.zones.size() == 1);
  CHECK(plain.note("present_mode") == "fifo");
  CHECK(sum_of(plain, "end_ns") == 0);
  CHECK(pass_of(capture_of(Words{"--passes"} + cube, ignored), "128x128 BGRA8+D16").row.size() ==
        40);
}

TEST_CASE("mpv, which has timestamp queries of its own") {
  const Capture capture = capture_of(
      {"--passes", "--", "mpv", "--no-config", "--ao=null", "--vo=gpu", "--gpu-api=vulkan",
       "--gpu-context=x11vk", "--vulkan-device=" + lavapipe_name(), "--framedrop=no",
       "av://lavfi:testsrc2=rate=60:size=160x120"},
      ignoring("UNASSIGNED-GeneralParameterError-ExtensionNotEnabled:"
               "SYNC-HAZARD-READ-AFTER-WRITE:SYNC-HAZARD-WRITE-AFTER-READ:"
               "VUID-vkDestroySemaphore-semaphore-01137:"
               "VUID-vkDestroySemaphore-semaphore-05149:WARNING-vkGetDeviceProcAddr-device"));
  CHECK(sum_of(capture, "present_calls") == 40);
  CHECK(samples_of_sized_passes(capture, "160x120") > 20);
}

TEST_CASE("an OpenGL program through zink, which waits on another thread") {
  const Capture capture =
      capture_of({"--passes", "--", "glxgears", "-geometry", "128x128"},
                 Words{"MESA_LOADER_DRIVER_OVERRIDE=zink", "LIBGL_ALWAYS_SOFTWARE=1"} +
                     ignoring("SYNC-HAZARD-WRITE-AFTER-READ:"
                              "Undefined-Value-ShaderOutputNotConsumed-DynamicRendering"));
  CHECK(sum_of(capture, "other_wait_ns") > 0);
  CHECK(samples_of_sized_passes(capture, "128x128") > 20);
}

TEST_CASE("labels, secondaries, multiview and suspended passes") {
  const std::string program = BUILD_FOLDER "/bin/pass-program";
  const Capture capture =
      capture_of({"--passes", "--pass-budget", "0", "--frame-end", "wait", "--", program});
  const std::pair<const char*, int> depths[] = {
      {"prerecorded", 1}, {"scene", 1},         {"64x64 RGBA8 #2", 2}, {"inside", 3},
      {"64x64 RGBA8", 1}, {"secondary", 2},     {"64x64", 1},          {"multiview", 2},
      {"two buffers", 1}, {"64x64 RGBA8 #3", 2}};
  for (const auto& [name, depth] : depths) {
    INFO(name);
    CHECK(pass_of(capture, name).row.size() == 40);
    CHECK(pass_of(capture, name).depth == depth);
  }
  CHECK(find_pass(capture, "suspended") == nullptr);
}

TEST_CASE("a program whose device is never idle runs on, and has all of its GPU time") {
  const Words ahead = {"--frame-end", "submit", "--", BUILD_FOLDER "/bin/ahead-program"};
  CHECK(capture_of(ahead).passes.zones.size() == 1);
  const Capture capture = capture_of(Words{"--passes", "--pass-budget", "0"} + ahead);
  CHECK(pass_of(capture, "64x64 RGBA8").row.size() == 40);
}

TEST_CASE("a program with many submits has a span in every frame, and a busy time in a few") {
  const Workplace place(false);
  const std::string program = BUILD_FOLDER "/bin/pass-program";
  const ProcessResult result = place.run({"--frames", "64", "--warmup", "30", "--frame-end", "wait",
                                          "--", program, "80", GENERATE("0", "40")});
  INFO(result.err);
  REQUIRE(result.status == 0);
  const Capture capture = place.read();
  const Zone& frames = pass_of(capture, "frame");
  REQUIRE(frames.row.size() == 64);
  int with_busy_time = 0;
  for (std::size_t frame = 0; frame < 64; ++frame) {
    CHECK(frames.duration_ns[frame] > 0);
    with_busy_time += frames.own_ns[frame] > 0 ? 1 : 0;
  }
  CHECK(with_busy_time == Approx(2).margin(1));
}

TEST_CASE("a program with many submits can have GPU time in only a sample of its frames") {
  const Workplace place(false);
  const std::string program = BUILD_FOLDER "/bin/pass-program";
  const ProcessResult result = place.run({"--frames", "64", "--warmup", "20", "--gpu-one-in", "32",
                                          "--frame-end", "wait", "--", program, "40"});
  INFO(result.err);
  REQUIRE(result.status == 0);
  const Capture capture = place.read();
  CHECK(pass_of(capture, "frame").row.size() == 2);
  CHECK(capture.note("gpu_sampling").starts_with("one_in=32 frames_skipped=62 "));
}
