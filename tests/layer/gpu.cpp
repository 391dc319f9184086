// GPU time, on the null driver, whose right answers are known.
#include "layer/harness.hpp"

namespace {

const Words every_pass = {"FRAMELEDGER_LAYER_GPU=passes", "FRAMELEDGER_LAYER_BUDGET=0"};

std::string queue_field(const Capture& capture, const char* name) {
  return std::string(frameledger::analysis::note_field(capture.queue_note(0), name));
}

/// Of the scenario "growing". Returns how many frames have GPU time.
std::size_t check_growing_work(const Capture& capture) {
  const Zone& graphics = pass_of(capture, "frame");
  for (std::size_t sample = 0; sample < graphics.row.size(); ++sample) {
    REQUIRE(graphics.own_ns[sample] == (graphics.row[sample] + 200) * 1000);
    REQUIRE(graphics.duration_ns[sample] == graphics.own_ns[sample] + 100'000);
  }
  return graphics.row.size();
}

/// Of the scenarios with labelled passes. Returns how many samples there are.
std::size_t check_passes(const Capture& capture, int passes, std::int64_t stamp_ns = 0) {
  std::size_t samples = 0;
  for (int number = 0; number < passes; ++number) {
    const Zone& pass = pass_of(capture, "pass " + std::to_string(number));
    for (std::size_t sample = 0; sample < pass.duration_ns.size(); ++sample, ++samples) {
      REQUIRE(pass.duration_ns[sample] == (10 + number) * 1000 + stamp_ns);
    }
  }
  return samples;
}

}  // namespace

TEST_CASE("each queue has its busy time and span, across a wrap and with the GPU behind") {
  const Workplace place;
  place.play(GENERATE("growing", "feature-off"), 300,
             {GENERATE("NULL_DRIVER_LAG=0", "NULL_DRIVER_LAG=5")});
  const Capture capture = place.read();
  CHECK(check_growing_work(capture) == 300);
  CHECK(queue_field(capture, "name") == "graphics 0.0");
  CHECK(queue_field(capture, "frames_missing").empty());
  const Zone& transfer = pass_of(capture, "frame", 1);
  CHECK(transfer.row.size() == 300);
  CHECK(transfer.own_ns[299] == 7000);
}

TEST_CASE("a GPU that is far behind costs counted frames, and never a wrong time") {
  const Workplace place;
  place.play("growing", 300, {"NULL_DRIVER_LAG=40"});
  const Capture capture = place.read();
  const std::size_t timed = check_growing_work(capture);
  CHECK(timed < 300);
  CHECK(timed + std::stoul(queue_field(capture, "frames_untimed")) == 300);
}

TEST_CASE("with GPU timing off, no query is made") {
  const Workplace place;
  place.play("growing", 10, {"FRAMELEDGER_LAYER_GPU=off", "NULL_DRIVER_NO_QUERIES=1"});
  CHECK(place.read().frames() == 10);
  CHECK(place.read().passes.zones.empty());
}

TEST_CASE("a device that cannot be timed still gives its CPU phases, and the reason") {
  const Workplace place;
  const char* const sampling = GENERATE("UNUSED=", "FRAMELEDGER_LAYER_GPU_ONE_IN=4");
  place.play("growing", 10, {"NULL_DRIVER_NO_QUERIES=1", "NULL_DRIVER_NO_TIMESTAMPS=1", sampling});
  const Capture capture = place.read();
  CHECK(capture.note("gpu_sampling").empty());
  CHECK(capture.frames() == 10);
  CHECK_THAT(std::string(capture.note("warning")), contains("no timestamps"));
}

TEST_CASE("a video queue is not timed, though it can copy") {
  const Workplace place;
  place.play("growing", 10, {"NULL_DRIVER_VIDEO=1"});
  CHECK(check_growing_work(place.read()) == 10);
  CHECK(find_pass(place.read(), "frame", 1) == nullptr);
}

TEST_CASE("a queue with flags is timed, but for a frame with a protected submit") {
  const Workplace place;
  place.play("protected", 21);
  const Capture capture = place.read();
  CHECK(pass_of(capture, "frame").row.size() == 19);
  CHECK(queue_field(capture, "frames_lost") == "1");
}

TEST_CASE("200 submits a frame are timed, and more than the limit lose the frame") {
  const Workplace place;
  const int submits = GENERATE(200, 2048, 2049);
  place.play("submits", submits);
  const Capture capture = place.read();
  if (submits > 2048) {
    CHECK(capture.passes.zones.empty());
    CHECK(queue_field(capture, "frames_lost") == "40");
  } else {
    REQUIRE(pass_of(capture, "frame").row.size() == 40);
    CHECK(pass_of(capture, "frame").own_ns[0] == submits * std::int64_t{1'000'000});
  }
}

TEST_CASE("a submit that fails loses its frame, and no other") {
  const Workplace place;
  place.play("growing", 100, {"NULL_DRIVER_FAIL_AT=150"});
  const Capture capture = place.read("game.tsv", true);
  CHECK(capture.counter("api_failures") == 1);
  CHECK(check_growing_work(capture) == 99);
}

TEST_CASE("frames in flight on a lost device are counted, and teardown returns") {
  const Workplace place;
  place.play("growing", 100, {"NULL_DRIVER_LOSE_AT=103", "NULL_DRIVER_LAG=6"});
  const Capture capture = place.read("game.tsv", true);
  CHECK(capture.frames() == 100);
  CHECK(capture.counter("api_failures") == 100);
  CHECK(check_growing_work(capture) == 47);
  CHECK(queue_field(capture, "frames_lost") == "3");
}

TEST_CASE("labels are timed in buffers that are recorded once or every frame") {
  const Workplace place;
  const std::string scenario = GENERATE("passes", "prerecorded", "simultaneous");
  place.play(scenario, 40, every_pass);
  CHECK(check_passes(place.read(), 40) == (scenario == "passes" ? 40'000 : 4000));
}

TEST_CASE("a buffer that runs again before it was read never gives another run's stamps") {
  const Workplace place;
  place.play("simultaneous", 3, every_pass + Words{"NULL_DRIVER_LAG=3"});
  const Capture capture = place.read();
  // The last four runs finish at once, so only the very last one's stamps are left.
  CHECK(check_passes(capture, 3) == 3 * 98);
  CHECK(queue_field(capture, "passes_incomplete") == "6");
}

TEST_CASE("2,000 passes are timed, and those past the limit are counted") {
  const Workplace place;
  const int passes = GENERATE(2000, 4200);
  place.play("passes", passes, every_pass + Words{"FRAMELEDGER_LAYER_FRAMES=3"});
  const Capture capture = place.read();
  CHECK(check_passes(capture, 500) == 3U * std::min(passes, 4096));
  CHECK(pass_of(capture, "frame").row.size() == 3);
  CHECK(queue_field(capture, "passes_dropped") == (passes == 2000 ? "" : "312"));
}

TEST_CASE("costly stamps rotate within the budget, and every pass is still sampled") {
  const Workplace place;
  place.play(GENERATE("passes", "passes-ahead"), 64,
             {"FRAMELEDGER_LAYER_GPU=passes", "NULL_DRIVER_STAMP_NS=1000",
              "FRAMELEDGER_LAYER_WARMUP=300"});
  const Capture capture = place.read();
  const std::size_t samples = check_passes(capture, 64, 1000);
  constexpr double work_ns = 64 * (10 + 73) / 2.0 * 1000;
  const double added_ns = 2000.0 * double(samples) / double(capture.frames());
  CHECK(added_ns <= work_ns / 100);
  CHECK(std::stod(queue_field(capture, "distortion_ns")) == Approx(added_ns).epsilon(0.25));
  for (const Zone& pass : capture.passes.zones) CHECK(pass.row.size() >= capture.frames() / 128);
}

TEST_CASE("passes that eight threads record at once are all timed, or rotate within the budget") {
  const Workplace place;
  const bool rotates = GENERATE(false, true);
  place.play("passes-on-threads", 64,
             {"FRAMELEDGER_LAYER_GPU=passes", "NULL_DRIVER_STAMP_NS=1000",
              "FRAMELEDGER_LAYER_WARMUP=300", rotates ? "UNUSED=" : "FRAMELEDGER_LAYER_BUDGET=0"});
  const Capture capture = place.read();
  const std::size_t samples = check_passes(capture, 64, 1000);
  constexpr double work_us = 64 * (10 + 73) / 2.0;
  if (rotates) CHECK(2.0 * double(samples) / double(capture.frames()) <= work_us / 100);
  if (!rotates) CHECK(samples + capture.counter("gpu_spans_dropped") >= 64 * capture.frames());
}

TEST_CASE("a buffer's earlier recording does not keep stamps from a later one") {
  const Workplace place;
  place.play("secondary-that-suspended", 11, every_pass);
  CHECK(check_passes(place.read(), 1) == 10);
}
