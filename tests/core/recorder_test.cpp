// When a capture begins and ends.
#include <cmath>
#include <vector>

#include "frameledger/scopes.hpp"
#include "scripted_host.hpp"

using Host = ScriptedHost<>;
using SmallHost = ScriptedHost<Recorder<FakeClock, 4>>;

TEST_CASE("off is the default, and reads no clock") {
  struct CountingClock {
    int reads = 0;
    Ticks now() { return static_cast<Ticks>(++reads); }
  };
  Recorder<CountingClock, 4, Scopes<1>> recorder;
  const auto everything = [&] {
    const TextureScope texture(recorder);
    const FrameScope frame(recorder);
    const SleepScope sleep(recorder);
    const CpuScope scope(recorder, recorder.add_scope("a"));
    recorder.adopt_frame();
    recorder.timed(Call::present, [] {});
  };
  everything();
  recorder.stop();
  CHECK(recorder.clock().reads == 0);
  CHECK_FALSE(recorder.running());
  CHECK_FALSE(recorder.finished());

  recorder.start();
  recorder.stop();
  recorder.clock().reads = 0;
  everything();
  CHECK(recorder.clock().reads == 0);
}

TEST_CASE_METHOD(Host, "row 0 is the 121st completed callback") {
  recorder.start({.seconds = 10});
  recorder.begin_frame();  // never ends, so it is not one of the 120
  frames(119, 5);
  call(Call::submit, 1, -1);
  CHECK_FALSE(recorder.capturing());
  frame(5);
  CHECK(recorder.capturing());
  CHECK(recorder.row_count() == 0);
  spend(2);
  frame(7);
  CHECK(recorder.row_count() == 1);
  CHECK(last_row().interval_ns == 9);
  CHECK(last_row().start_ns == 0);
  CHECK(last_row().dropped_before == 0);
  CHECK(recorder.counters().abandoned_frames == 0);
  CHECK(recorder.counters().api_failures == 0);
}

TEST_CASE_METHOD(Host, "a capture stops after the frame that reaches its time") {
  const auto [frame_ms, rows] = GENERATE(table<unsigned, unsigned>({{100, 3}, {99, 4}, {500, 1}}));
  start({.seconds = 0.3});
  frames(10, frame_ms * ms);
  CHECK(recorder.finished());
  CHECK(recorder.row_count() == rows);
  CHECK(recorder.counters().capacity_reached == 0);
}

TEST_CASE_METHOD(Host, "a capture can be counted in frames") {
  start({.frames = 7});
  frames(10, ms);
  CHECK(recorder.finished());
  CHECK(recorder.row_count() == 7);
}

TEST_CASE_METHOD(SmallHost, "rows that run out end the capture") {
  const auto [frames_wanted, reached] = GENERATE(table<unsigned, unsigned>({{4, 0}, {5, 1}}));
  start({.seconds = frames_wanted * 1e-3});
  frames(4, ms);
  CHECK(recorder.finished());
  frame(9);
  CHECK(recorder.row_count() == 4);
  CHECK(last_row().interval_ns == ms);
  CHECK(recorder.counters().capacity_reached == reached);
}

TEST_CASE_METHOD(SmallHost, "overwriting keeps the newest rows") {
  start({.when_full = WhenFull::overwrite});
  for (unsigned ns = 1; ns <= 11; ++ns) frame(ns);
  REQUIRE(recorder.row_count() == 4);
  for (unsigned index = 0; index < 4; ++index) CHECK(recorder.row(index).interval_ns == 8 + index);
  CHECK(recorder.running());
}

TEST_CASE_METHOD(Host, "stop leaves the open callback out, and a restart forgets everything") {
  start();
  frame_of([&] { call(Call::present, 10, -1); });
  recorder.begin_frame();
  recorder.begin_frame();
  recorder.end_call(recorder.begin_call(Call::present), {false, false, true});
  CHECK(recorder.counters().swapchain_changes == 1);
  recorder.begin_texture();
  on_another_thread([&] { call(Call::wait, 5); });
  recorder.stop();
  recorder.end_frame();
  CHECK(recorder.finished());
  CHECK(recorder.row_count() == 1);

  start();
  CHECK_FALSE(recorder.finished());
  CHECK(recorder.row_count() == 0);
  CHECK(recorder.counters().api_failures == 0);
  frame(3);
  CHECK(last_row().prepare_ns == 3);
  CHECK(last_row().other_wait_ns == 0);
  CHECK(last_row().dropped_before == 0);
  CHECK(last_row().start_ns == 0);
}

TEST_CASE_METHOD(Host, "bad requests get a named error, and cost no rows") {
  const double seconds = GENERATE(0.0, -1.0, std::nan(""));
  CHECK(recorder.start({.seconds = seconds}).error == Error::bad_seconds);
  CHECK(recorder.finished());  // a loop that waits for it ends
  CHECK(recorder.start({.frames = 0}).error == Error::bad_frames);

  start();
  frame(1);
  CHECK_THAT(recorder.start({.seconds = seconds}).message(), contains("seconds"));
  CHECK(recorder.running());
  CHECK(recorder.row_count() == 1);
}

TEST_CASE_METHOD(Host, "the recorder's windows include the last, partial one") {
  start({.seconds = 12});
  frames(2000, 10 * ms);
  std::vector<std::uint64_t> sizes;
  recorder.for_each_window([&](const Window& window) { sizes.push_back(window.frames); });
  CHECK(sizes == std::vector<std::uint64_t>{500, 500, 200});
}

TEST_CASE_METHOD(Host, "a request in braces takes numbers of any type") {
  int whole = 3;
  const std::size_t size = 7;
  REQUIRE(recorder.start({.seconds = whole, .warmup_frames = size, .frames = whole}));
  CHECK(recorder.request().seconds == 3);
  CHECK(recorder.request().warmup_frames == 7);
  CHECK(recorder.request().frames == 3);

  whole = -1;
  CHECK(recorder.start({.frames = whole}).error == Error::bad_frames);
  REQUIRE(recorder.start({.seconds = 0.5F, .warmup_frames = whole}));
  CHECK(recorder.request().warmup_frames == 0);
  REQUIRE(recorder.start({.warmup_frames = 1LL << 32}));
  CHECK(recorder.request().warmup_frames == 0xFFFFFFFF);
}
