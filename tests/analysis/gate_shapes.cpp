// Gates on scenes that run by the clock, on limiters, and on passes that do not run in every frame.
#include "analysis/budget.hpp"
#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

/// Thirty seconds, in which `ms_at(seconds)` is the length of a frame.
template <class Length>
Runs by_the_clock(unsigned seed, Length ms_at) {
  Jitter jitter(seed);
  CaptureText text;
  for (double ms = 0; ms < 30'000; ms += text.frames.back().prepare) {
    text.add({.prepare = ms_at(ms / 1000) * (1 + 0.04 * jitter())});
  }
  return Runs(text.read());
}

/// Frames of 16 ms under a limiter that nobody marked. Its own jitter decides whether it shows.
CaptureText limited(double work_ms, double limiter_jitter_ms) {
  Jitter jitter;
  CaptureText text;
  double last_ms = work_ms;
  for (int i = 0; i < 600; ++i) {
    const double ms = work_ms + 0.2 * jitter();
    text.add({.outside = 16 - last_ms + limiter_jitter_ms * jitter(), .prepare = ms});
    last_ms = ms;
  }
  return text;
}

Gate gate_on(const CaptureText& base, const CaptureText& changed, const char* limit) {
  return compare(Runs(base.read()), Runs(changed.read()), parse_limits({limit})).gate;
}

const TestFrame plain{.prepare = 2, .wait = 8, .gpu = 3, .spans = {{"main", 2}}};
const TestFrame shadowed{.prepare = 2, .wait = 8, .gpu = 3, .spans = {{"main", 2}, {"shadow", 1}}};

CaptureText shadow_in_one_of(std::size_t frames) {
  CaptureText text;
  while (text.frames.size() < 600) text.add(shadowed).add(plain, frames - 1);
  return text;
}

}  // namespace

TEST_CASE("a stretch of a scene that runs by the clock is found at its time") {
  const auto scene = [](double last_ms) {
    return [last_ms](double seconds) { return seconds < 5 ? 30 : seconds < 24 ? 3 : last_ms; };
  };
  const Comparison result = compare(by_the_clock(1, scene(10)), by_the_clock(2, scene(100)), 10);
  CHECK(result.gate == Gate::tripped);
  CHECK(result.stretch.value().from.seconds == Approx(24).margin(0.5));
  CHECK(result.stretch->to.seconds == Approx(30).margin(0.5));
}

TEST_CASE("a heavy part that only comes later is no regression") {
  const auto heavy_from = [](double start) {
    return [start](double seconds) { return seconds >= start && seconds < start + 8 ? 20 : 10; };
  };
  const Comparison result =
      compare(by_the_clock(1, heavy_from(10)), by_the_clock(2, heavy_from(12)), 5);
  CHECK(result.gate == Gate::passed);
  CHECK_FALSE(result.stretch);
}

TEST_CASE("a limiter that nobody marked neither makes nor hides a regression") {
  REQUIRE(Said(limited(2, 0)).limit() == "pacing");
  REQUIRE(Said(limited(2, 1)).limit() == "unknown");
  CHECK(gate_on(limited(2, 0), limited(2, 1), "10") == Gate::passed);
  CHECK(gate_on(limited(2, 1), limited(12, 1), "10") == Gate::tripped);
  CHECK(budget_on(limited(2, 1), "cpu_work=10").outcome == Gate::cannot_tell);
  CHECK(budget_on(limited(12, 1), "cpu_work=10").outcome == Gate::tripped);
  CHECK(budget_on(limited(2, 1), "cpu_work=20").outcome == Gate::passed);
}

TEST_CASE("a pass that runs in more frames has grown, unless passes took turns") {
  CHECK(gate_on(shadow_in_one_of(10), shadow_in_one_of(1), "shadow=10") == Gate::tripped);
  CHECK(gate_on(shadow_in_one_of(600), shadow_in_one_of(600), "shadow=10") == Gate::passed);
  CaptureText rotated = shadow_in_one_of(2);
  for (std::size_t row = 0; row < 600; row += 2) rotated.frames[row].spans = {{"shadow", 1}};
  CHECK(gate_on(rotated, shadow_in_one_of(1), "shadow=10") == Gate::cannot_tell);
  rotated.notes = {"gpu_queue_0: passes=2 window=1"};
  CHECK(gate_on(rotated, shadow_in_one_of(1), "shadow=10") == Gate::passed);
}

TEST_CASE("a queue's only pass is not passed when it is in more frames") {
  const auto only_shadow_in_one_of = [](std::size_t frames) {
    CaptureText text = shadow_in_one_of(frames);
    for (TestFrame& frame : text.frames) frame.spans.erase(frame.spans.begin());
    return text;
  };
  CHECK(gate_on(only_shadow_in_one_of(10), only_shadow_in_one_of(1), "shadow=10") ==
        Gate::cannot_tell);
  CHECK(gate_on(only_shadow_in_one_of(10), only_shadow_in_one_of(10), "shadow=10") == Gate::passed);
}

TEST_CASE("passes or a queue's frames that the timer lost are not passed") {
  CaptureText dropped = CaptureText().add(shadowed, 300).add(plain, 300);
  CHECK(budget_on(dropped, "shadow:max=2").outcome == Gate::passed);
  dropped.notes = {"gpu_queue_0: passes_dropped=300"};
  CHECK(budget_on(dropped, "shadow:max=2").outcome == Gate::cannot_tell);
  CHECK(gate_on(shadow_in_one_of(1), dropped, "shadow=5") == Gate::cannot_tell);

  TestFrame two_queues = plain;
  two_queues.spans.push_back({"frame", 4, 0, 4, 1});
  CaptureText lost = CaptureText().add(two_queues, 100).add(plain, 500);
  CHECK(budget_on(lost, "gpu:mean=6").outcome == Gate::passed);
  lost.notes = {"gpu_queue_1: frames_lost=500 name=compute"};
  CHECK_THAT(budget_on(lost, "gpu:mean=6").doubt, contains("no GPU time on compute"));

  CaptureText few;
  for (int i = 0; i < 4; ++i) few.add(plain).add({.prepare = 2, .wait = 8}, 299);
  CHECK(budget_on(few, "gpu=4").outcome == Gate::cannot_tell);
}

TEST_CASE("slow frames that were kept out of turn bound a scope's p99") {
  TimelineText text;
  for (std::size_t row = 0; row < 1600; ++row) {
    const bool is_slow = row % 50 == 7;
    text.add({.prepare = is_slow ? 30.0 : 10.0}, {{"load", 0, is_slow ? 21.0 : 1.0}});
    text.details[row].weight = is_slow ? 0 : 16;
    if (!is_slow && row % 16 != 0) text.details.erase(row);
  }
  CHECK(budget_on(text, "load=5").measured == 21);
  CHECK(budget_on(text, "load:p50=5").measured == 1);
}

TEST_CASE("growth from nothing is given as a time") {
  CaptureText text = CaptureText().add({.prepare = 10}, 4000);
  const Runs base(text.read());
  for (std::size_t row = 100; row < 4000; row += 200) text.frames[row].prepare = 50;
  CHECK_THAT(unwrapped(full_text(compare(base, Runs(text.read())))),
             contains("time in hitches +0.200 ms a frame"));
}
