// What every back end must do on its real driver. Define `Rig` first, with these members:
//
//   using Timer = ...;                   with room for at least 8 passes
//   static constexpr int variants;       ways to set the device up; each case runs on all
//   explicit Rig(int variant);
//   Device device();                     for Timer::open
//   Timer::Commands begin();             three recordings may be in flight
//   void work(Timer::Commands, int units);
//   Fence submit();                      ends the recording, and runs it
//   void throw_away();                   ends the recording, and never runs it
//   void wait();                         for all that was submitted
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "frameledger/capture.hpp"
#include "frameledger/gpu/format.hpp"
#include "frameledger/hud.hpp"
#include "support/catch.hpp"

namespace conformance {

namespace gpu = frameledger::gpu;
using frameledger::Error;
using frameledger::Loss;
using Strings = std::vector<std::string>;

inline constexpr std::uint64_t patience_ns = 120 * frameledger::ns_per_second;

template <class Results>
Strings labels_of(const Results& results) {
  Strings labels;
  for (const gpu::PassResult pass : results) labels.emplace_back(pass.label);
  return labels;
}

template <class Timer>
std::string hud_of(const Timer& timer) {
  char buffer[frameledger::hud_buffer_size];
  return std::string(frameledger::hud_text(buffer, timer).text);
}

struct Session {
  explicit Session(int variant, std::uint32_t capacity = 16) : rig(variant) {
    REQUIRE(timer.open(rig.device(), {.capacity = capacity, .every_pass = true}));
  }
  ~Session() { rig.wait(); }

  template <class Label>
  void pass(Label label, int units = 1) {
    const gpu::PassScope scope(timer, commands, label);
    rig.work(commands, units);
  }

  void begin_round() { timer.reset(commands = rig.begin()); }
  Rig::Timer::ResultsType resolve() {
    timer.end_frame(commands);
    return timer.resolve(rig.submit(), patience_ns);
  }

  gpu::Frame begin_frame() { return timer.begin_frame(commands = rig.begin()); }
  auto submit_frame() {
    timer.end_frame(commands);
    return rig.submit();
  }
  void finish_frame() { REQUIRE(timer.collect_all(submit_frame(), patience_ns)); }

  Rig rig;
  Rig::Timer timer;
  Rig::Timer::Commands commands{};
};

inline int each_variant() { return GENERATE(range(0, Rig::variants)); }

TEST_CASE("a pass with four times the work reads clearly longer") {
  Session session(each_variant());
  // Other programs can only lengthen a pass, so the shortest of many is its own time.
  std::uint64_t shortest_ns[2] = {~0ULL, ~0ULL};
  for (int round = 0; round < 30; ++round) {
    session.begin_round();
    session.pass("warm");
    session.pass("light", 1);
    session.pass("heavy", 4);
    const auto results = session.resolve();
    REQUIRE(results.size() == 3);
    for (const std::size_t at : {0U, 1U}) {
      shortest_ns[at] = std::min(shortest_ns[at], results[1 + at].duration_ns());
    }
  }
  CHECK(shortest_ns[0] > 0);
  CHECK(shortest_ns[1] > 2 * shortest_ns[0]);
}

TEST_CASE("ticks become nanoseconds: a frame fits in the time that the CPU waited for it") {
  Session session(each_variant());
  double best_share = 0;
  for (int frame = 0; frame < 200 && best_share < 0.5; ++frame) {
    const std::uint64_t before_ns = frameledger::MonotonicClock::now();
    session.begin_frame();
    session.pass("long", 32);
    session.finish_frame();
    const auto waited_ns = static_cast<double>(frameledger::MonotonicClock::now() - before_ns);
    const auto gpu_ns = static_cast<double>(session.timer.results().frame().value().duration_ns());
    REQUIRE(gpu_ns <= waited_ns);
    best_share = std::max(best_share, gpu_ns / waited_ns);
  }
  CHECK(best_share >= 0.5);
}

TEST_CASE("labels come in order, with their depths, inside their frame") {
  Session session(each_variant());
  session.begin_frame();
  session.pass("shadow");
  const gpu::Pass main = session.timer.begin_pass(session.commands, "main");
  session.pass(std::string("opaque"));
  session.timer.end_pass(session.commands, main);
  session.pass("post");
  CHECK_THAT(fmt::format("{}", session.timer), contains("labels=[shadow, main, opaque, post]"));
  session.finish_frame();

  const auto results = session.timer.results();
  REQUIRE(labels_of(results) == Strings{"shadow", "main", "opaque", "post"});
  CHECK(results[1].depth == 1);
  CHECK(results[2].depth == 2);
  const gpu::PassResult frame = results.frame().value();
  const std::int64_t rounding_ns = 1;
  CHECK(frame.start_ns <= results[0].start_ns);
  CHECK(results[0].end_ns <= results[1].start_ns + rounding_ns);
  CHECK(results[1].start_ns <= results[2].start_ns);
  CHECK(results[2].end_ns <= results[1].end_ns + rounding_ns);
  CHECK(results[3].end_ns <= frame.end_ns + rounding_ns);
}

TEST_CASE("a full timer drops passes and counts them") {
  Session session(each_variant(), 3);
  CHECK(session.timer.capacity() == 4);
  session.begin_round();
  session.pass("first");
  session.pass("second");
  for (int extra = 0; extra < 3; ++extra) {
    const gpu::Pass dropped = session.timer.begin_pass(session.commands, "extra");
    CHECK_FALSE(dropped);
    session.timer.end_pass(session.commands, dropped);
  }
  CHECK(labels_of(session.resolve()) == Strings{"first", "second"});
  CHECK(session.timer.losses(Loss::passes_dropped) == 3);
}

TEST_CASE("reset gives another round on the same slots") {
  Session session(each_variant());
  session.begin_round();
  const std::uint32_t first_slot = session.timer.next_slot();
  session.pass("one");
  session.pass("two");
  CHECK(session.timer.next_slot() == first_slot + 4);
  const auto first = session.resolve();
  REQUIRE(first.size() == 2);
  const std::int64_t ended_ns = first[1].end_ns;

  session.begin_round();
  CHECK(session.timer.next_slot() == first_slot);
  session.pass("three");
  const auto second = session.resolve();
  REQUIRE(labels_of(second) == Strings{"three"});
  CHECK(second[0].start_ns >= ended_ns);

  session.begin_round();
  const auto empty = session.resolve();
  CHECK(empty);
  CHECK(empty.empty());
}

TEST_CASE("a disabled timer does nothing") {
  Rig rig(0);
  auto timer = Rig::Timer::disabled(2.5);
  CHECK_FALSE(timer.enabled());
  CHECK(timer.period_ns() == 2.5);
  // Any use of these null commands would crash.
  const gpu::Frame frame = timer.begin_frame({});
  const gpu::Pass pass = timer.begin_pass({}, "pass");
  timer.end_pass({}, pass);
  timer.end_frame({});
  CHECK_FALSE(frame);
  CHECK_FALSE(pass);
  CHECK(timer.next_slot() == 0);
  CHECK(timer.collect(frame) == gpu::Collected::none);
  rig.begin();
  const auto fence = rig.submit();
  CHECK(timer.collect_all(fence, patience_ns));
  const auto results = timer.resolve(fence, patience_ns);
  CHECK(results);
  CHECK(results.empty());
  CHECK(hud_of(timer).empty());
  rig.wait();
}

TEST_CASE("a fixed pass that a frame leaves out is in neither its results nor the HUD") {
  Session session(each_variant());
  REQUIRE(session.timer.declare({"shadow", "fog", "main"}));
  for (int frame = 0; frame < 8; ++frame) {  // fills every block's slots
    session.begin_frame();
    for (std::uint32_t index = 0; index < 3; ++index) session.pass(gpu::FixedPass{index});
    session.finish_frame();
  }
  CHECK_THAT(hud_of(session.timer), contains("fog"));

  session.begin_frame();
  session.pass(gpu::FixedPass{0});
  session.pass(gpu::FixedPass{2});
  session.pass("labelled");
  session.finish_frame();
  CHECK(labels_of(session.timer.results()) == Strings{"shadow", "main", "labelled"});
  CHECK_THAT(hud_of(session.timer), contains("main") && !contains("fog"));
}

TEST_CASE("a pass with no end is counted, and the others survive") {
  Session session(each_variant());
  session.begin_frame();
  session.pass("before");
  session.timer.begin_pass(session.commands, "open");
  session.pass("after");
  session.finish_frame();
  CHECK(labels_of(session.timer.results()) == Strings{"before", "after"});
  CHECK(session.timer.losses(Loss::passes_incomplete) == 1);
}

TEST_CASE("a frame that never ran is lost, and does not show an older frame's stamps") {
  Session session(each_variant());
  for (int number = 0; number < 24; ++number) {
    const gpu::Frame frame = session.begin_frame();
    session.pass("pass");
    if (number == 9) {
      session.timer.end_frame(session.commands);
      session.rig.throw_away();
      for (int attempt = 0; attempt < 3; ++attempt) {
        CHECK(session.timer.collect(frame) == gpu::Collected::pending);
        session.rig.wait();
      }
    } else {
      session.finish_frame();
      REQUIRE(session.timer.results_frame().number == frame.number);
    }
  }
  CHECK(session.timer.losses(Loss::frames_lost) == 1);
  CHECK(session.timer.losses(Loss::frames_untimed) == 0);
}

TEST_CASE("with frames in flight, every frame's spans reach the capture") {
  constexpr int frames = 30;
  Session session(each_variant());
  const auto recorder = std::make_unique<frameledger::GpuRecorder<frameledger::DefaultClock, 64>>();
  REQUIRE(session.timer.attach(*recorder, "queue"));
  REQUIRE(recorder->start({.warmup_frames = 1, .frames = frames}));
  std::vector<std::pair<gpu::Frame, decltype(session.submit_frame())>> in_flight;
  while (!recorder->finished()) {
    recorder->begin_frame();
    if (in_flight.size() == 3) {
      session.rig.wait();
      for (const auto& [frame, fence] : in_flight) session.timer.collect(frame, fence);
      in_flight.clear();
    }
    const gpu::Frame frame = session.begin_frame();
    session.pass("shadow");
    session.pass("main");
    in_flight.emplace_back(frame, session.submit_frame());
    session.timer.collect(frame, in_flight.back().second);
    recorder->end_frame();
  }
  REQUIRE(session.timer.collect_all(in_flight.back().second, patience_ns));

  std::string capture;
  REQUIRE(frameledger::render_capture([&](std::string_view text) { capture += text; }, *recorder));
  CHECK_THAT(capture, contains(fmt::format("gpu_spans={}", 3 * frames)));
  for (const Loss loss : {Loss::frames_lost, Loss::frames_untimed, Loss::passes_invalid}) {
    CHECK(session.timer.losses(loss) == 0);
  }
}

}  // namespace conformance
