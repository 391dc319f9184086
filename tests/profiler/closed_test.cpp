// The last frames of a capture, and those that come while the profiler is closed.
#include "frameledger/stream.hpp"
#include "host.hpp"

TEST_CASE_METHOD(GpuHost, "GPU frames that begin while the profiler is closed are counted") {
  draw("open", 3);
  profiler.close();
  draw("closed", 5);
  SECTION("to the end") {}
  SECTION("until it opens again") {
    REQUIRE(profiler.open(options));
    draw("open", 2);
  }
  CHECK_THAT(capture(), contains(" frames_untimed=5") && !contains("has no GPU times"));
}

TEST_CASE_METHOD(GpuHost, "a capture that began after the close says why it has no GPU times") {
  profiler.close();
  profiler.start({.warmup_frames = 2});
  draw("closed", 5);
  CHECK_THAT(capture(), contains(" frames_untimed=3") && contains("its timer is not open"));
}

TEST_CASE_METHOD(GpuHost, "a stream reads the profiler's last GPU frame as it finishes") {
  const auto stream = std::make_unique<frameledger::Stream<Profiler>>(profiler);
  REQUIRE(stream->start(path, {.warmup_frames = 1, .frames = 3}));
  draw("streamed", 4);
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(path), contains(" gpu_spans=6") && !contains("frames_missing"));
}

TEST_CASE_METHOD(GpuHost, "closing freezes a hitch that waits, with its GPU times") {
  profiler.trigger_flight();
  draw("last", 2);
  profiler.close();
  REQUIRE(frameledger::save_flight(path, profiler));
  CHECK_THAT(read_file(path), contains("\n0\t0\t1\tlast\t") && !contains("frames_missing"));
}
