// Which frames keep their timelines when they do not all fit.
#include "frameledger/flight_file.hpp"
#include "frameledger/snapshot.hpp"
#include "host.hpp"
#include "support/files.hpp"

namespace {

constexpr int scopes = 30;  // so a frame takes 32 spans, and 512 frames fit

/// The frames that the even sample stands for, from `first` up to `end`.
int stands_for(const CpuCapture& capture, int first, int end) {
  int sum = 0;
  for (int frame = first; frame < end; ++frame) {
    sum += capture.frames.contains(frame) ? capture.weight(frame) : 0;
  }
  return sum;
}

bool is_whole(const CpuCapture& capture, int frame) {
  return capture.frames.contains(frame) && capture.frames.at(frame).size() == 1 + scopes;
}

bool has_neighbours(const CpuCapture& capture, int frame) {
  return is_whole(capture, frame - 2) && is_whole(capture, frame - 1) &&
         is_whole(capture, frame + 1);
}

}  // namespace

TEST_CASE("while there is room, every frame keeps its timeline") {
  TimelineHost host;
  host.start();
  for (int frame = 0; frame < 512; ++frame) host.busy_frame(3 * ms, scopes);
  const CpuCapture capture = host.capture();
  CHECK(capture.frames.size() == 512);
  CHECK(stands_for(capture, 0, 512) == 512);
}

TEST_CASE("ordinary frames are thinned evenly, and slow ones stay with their neighbours") {
  TimelineHost host;
  host.start();
  for (int frame = 0; frame < 4000; ++frame)
    host.busy_frame(frame % 200 == 99 ? 30 * ms : 3 * ms, scopes);
  const CpuCapture capture = host.capture();
  for (int frame = 99; frame < 4000; frame += 200) {
    CHECK(is_whole(capture, frame));
    CHECK(has_neighbours(capture, frame));
  }
  for (int first = 0; first < 4000; first += 1000) {
    CHECK(stands_for(capture, first, first + 1000) == Approx(1000).epsilon(0.15));
  }
  CHECK(capture.frames.size() > 256);
  CHECK(capture.counter("cpu_spans_dropped") == 0);
}

TEST_CASE("where the slow frames do not fit either, the worst stay") {
  TimelineHost host;
  host.start();
  const auto hitch_ms = [](int frame) { return 30 + frame / 10 * 7919 % 400; };  // each once
  for (int frame = 0; frame < 4000; ++frame) {
    host.busy_frame(frame % 10 == 5 ? hitch_ms(frame) * ms : 3 * ms, scopes);
  }
  const CpuCapture capture = host.capture();
  for (int frame = 5; frame < 4000; frame += 10) {
    if (hitch_ms(frame) >= 430 - 100) CHECK(is_whole(capture, frame));
    if (hitch_ms(frame) >= 430 - 20) CHECK(has_neighbours(capture, frame));
  }
  CHECK(stands_for(capture, 0, 4000) == Approx(4000).epsilon(0.15));
}

TEST_CASE("the longest frames stay, also where none is slow beside those before it") {
  TimelineHost host;
  host.start();
  for (int frame = 0; frame < 4000; ++frame)
    host.busy_frame(9 * ms - 300 * std::abs(frame - 2000), scopes);
  const CpuCapture capture = host.capture();
  for (int frame = 1950; frame < 2050; ++frame) CHECK(is_whole(capture, frame));
}

TEST_CASE("when rows are overwritten, old hitches make way for lesser new ones") {
  TimelineHost host;
  host.start({.when_full = WhenFull::overwrite});
  for (int frame = 0; frame < 3000; ++frame)
    host.busy_frame(frame % 10 == 5 ? 900 * ms : 3 * ms, scopes);
  for (int frame = -6000; frame < 4096; ++frame) {
    host.busy_frame(frame % 400 == 99 ? 9 * ms : 3 * ms, scopes);
  }
  const CpuCapture capture = host.capture();
  for (int frame = 99; frame < 4096; frame += 400) CHECK(has_neighbours(capture, frame));
  CHECK(stands_for(capture, 0, 2048) == Approx(2048).epsilon(0.15));
  CHECK(stands_for(capture, 2048, 4096) == Approx(2048).epsilon(0.15));
}

TEST_CASE("when frames become smaller, more of them are kept again") {
  TimelineHost<Recorder<FakeClock, 256, Timeline<little>>> host;
  host.start({.when_full = WhenFull::overwrite});
  for (int frame = 0; frame < 1000; ++frame) host.busy_frame(3 * ms, 300);
  for (int frame = 0; frame < 2000; ++frame) host.busy_frame(3 * ms, 3);
  CHECK(host.capture().frames.size() == 256);
}

TEST_CASE("the flight recorder saves its trigger's timeline, slow or not") {
  TimelineHost<SmallRecorder<Flight<600>>> host;
  const bool requested = GENERATE(false, true);
  REQUIRE(host.recorder.arm_flight({.threshold_ms = 20, .frames_after = 10}));
  host.start({.when_full = WhenFull::overwrite});
  for (int frame = 0; frame < 5000; ++frame) host.busy_frame(3 * ms, scopes);
  if (requested) host.recorder.trigger_flight();
  host.busy_frame(requested ? 3 * ms : 30 * ms, scopes);
  for (int frame = 0; frame < 5000; ++frame) host.busy_frame(3 * ms, scopes);
  const ScratchFolder folder;
  REQUIRE(save_flight(folder / "hitch.tsv", host.recorder));
  const CpuCapture capture(read_file(folder / "hitch.tsv"));
  CHECK_THAT(capture.text, contains("# trigger: frame=589 "));
  CHECK(is_whole(capture, 589));
  CHECK(has_neighbours(capture, 589));
  CHECK(stands_for(capture, 0, 600) == Approx(600).epsilon(0.25));
}

TEST_CASE("a snapshot with no frames says why") {
  TimelineHost host;
  CHECK(Snapshot(host.recorder, 1).result().error == Error::not_started);
  host.start();
  CHECK(Snapshot(host.recorder, 1).result().error == Error::no_frames);
  host.frame(1 * ms);
  CHECK(Snapshot(host.recorder, -1).result().error == Error::bad_seconds);
  CHECK(Snapshot(host.recorder).result());
}
