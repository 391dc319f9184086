#include "analysis/hitches.hpp"

#include <random>

#include "analysis/causes.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

const TestFrame usual{.outside = 2,
                      .prepare = 3,
                      .wait = 11.667,
                      .gpu = 4,
                      .spans = {{"scene", 3}, {"shadow", 1, 2}, {"post", 1}}};

CaptureText steady(std::size_t frames = 100) { return CaptureText().add(usual, frames); }

std::vector<std::size_t> hitch_rows(const CaptureText& text) {
  std::vector<std::size_t> rows;
  for (const Hitch& hitch : find_hitches(text.read())) rows.push_back(hitch.row);
  return rows;
}

}  // namespace

TEST_CASE("a missed refresh is a hitch, wherever it is") {
  CaptureText text = steady();
  for (const std::size_t row : {0, 40, 41, 42, 99}) text.frames[row].wait += 16.6;
  CHECK(hitch_rows(text) == std::vector<std::size_t>{0, 40, 41, 42, 99});
}

TEST_CASE("noise, a step in load and a blip too short to see are no hitches") {
  CaptureText noisy = steady(2000);
  std::minstd_rand random(1);
  for (TestFrame& frame : noisy.frames) frame.wait += static_cast<double>(random() % 8);
  CHECK(hitch_rows(noisy).empty());
  CHECK(hitch_rows(steady().add({.prepare = 50}, 100).add(usual, 100)).empty());
  CHECK(hitch_rows(
            CaptureText().add({.prepare = 0.2}, 50).add({.prepare = 1}).add({.prepare = 0.2}, 50))
            .empty());
}

TEST_CASE("a hitch is blamed on the phase that grew, not the longest") {
  CaptureText text = steady();
  for (TestFrame& frame : text.frames) frame.wait = 60;
  text.frames[50].texture = 55;
  const Capture capture = text.read();
  const Hitch hitch = find_hitches(capture).at(0);
  CHECK(hitch.phase == "texture");
  CHECK(hitch.phase_growth_ns == Approx(55e6));
  CHECK(hitch.usual_ns == Approx(65e6));
  CHECK_FALSE(hitch.cause);
}

TEST_CASE("the scope or call behind a hitch is named") {
  CaptureText text = steady();
  for (const std::size_t row : {20, 60}) {
    text.frames[row].prepare += 40;
    text.frames[row].more = {{"scope_load", 39}, {"scope_audio", 1}, {"other_wait", 40}};
  }
  text.frames[60].more["pipeline"] = 38;
  const Capture capture = text.read();
  const std::vector<Hitch> hitches = find_hitches(capture);
  CHECK(hitches.at(0).cause.value().name == "load");
  CHECK(hitches[0].cause->kind == Cause::Kind::scope);
  CHECK(hitches.at(1).cause.value().name == "pipeline");
}

TEST_CASE("a wait is blamed on the innermost GPU pass of the frame that it waited for") {
  CaptureText text = steady();
  text.frames[20].gpu = 34;
  text.frames[20].spans = {{"scene", 33}, {"shadow", 31, 2}, {"post", 1}};
  text.frames[22].wait += 30;
  text.frames[50].gpu = 34;  // The pass that grew was not sampled.
  text.frames[51].wait += 30;
  text.frames[80].wait += 30;
  const Capture capture = text.read();
  const std::vector<Hitch> hitches = find_hitches(capture);
  CHECK(hitches.at(0).phase == "wait");
  CHECK(hitches[0].cause.value().name == "shadow");
  CHECK(hitches.at(1).cause.value().kind == Cause::Kind::gpu);
  CHECK_FALSE(hitches.at(2).cause);
}

TEST_CASE("a period is found among stray hitches, and not in random ones") {
  CaptureText periodic = steady(1500);
  CaptureText random = periodic;
  for (std::size_t row = 30; row < 1500; row += 120) periodic.frames[row].outside += 25;
  for (const std::size_t row : {55, 171, 200, 610, 703, 1010, 1444})
    random.frames[row].outside += 25;
  for (const std::size_t row : {55, 700}) periodic.frames[row].outside += 25;
  const Capture capture = periodic.read();
  const std::vector<CauseGroup> groups = group_by_cause(capture, find_hitches(capture));
  REQUIRE(groups.size() == 1);
  CHECK(groups[0].events.period.value().frames == 120);
  CHECK(groups[0].events.period->ns == Approx(2.03e9).epsilon(0.01));
  CHECK(groups[0].phase == "outside");
  const Capture other = random.read();
  CHECK_FALSE(group_by_cause(other, find_hitches(other)).at(0).events.period);
}

TEST_CASE("stalls that share a period and a cause are not taken for one with a shorter period") {
  const auto offsets =
      GENERATE(std::vector{10U, 35U, 60U}, std::vector{5U, 30U}, std::vector{5U, 25U, 45U, 65U});
  CaptureText text = steady(900);
  for (std::size_t row = 0; row < 900; row += 90) {
    for (const std::size_t offset : offsets) text.frames[row + offset].outside += 25;
  }
  const Capture capture = text.read();
  CHECK(group_by_cause(capture, find_hitches(capture)).at(0).events.period.value().frames == 90);
}

TEST_CASE("long hitches with no known cause keep their period among short ones") {
  CaptureText text = steady(900);
  for (std::size_t row = 50; row < 900; row += 120) text.frames[row].outside += 80;
  for (const std::size_t row : {20, 130, 150, 260, 333, 380, 470, 500, 700})
    text.frames[row].outside += 15;
  const Capture capture = text.read();
  const std::vector<CauseGroup> groups = group_by_cause(capture, find_hitches(capture));
  REQUIRE(groups.size() == 2);
  CHECK(groups[0].events.period.value().frames == 120);
}

TEST_CASE("a scope's total is not blamed if it is as long in frames that are no hitches") {
  CaptureText text = steady(400);
  for (std::size_t row = 0; row < 400; row += 7) text.frames[row].more = {{"scope_audio", 30}};
  text.frames[70].prepare += 30;
  const Capture capture = text.read();
  CHECK_FALSE(find_hitches(capture).at(0).cause);
}

TEST_CASE("a timer's period is found while the frame rate changes") {
  CaptureText text;
  for (const std::size_t frames : {50, 70, 100, 140, 200, 280}) {
    text.add({.prepare = 1000.0 / static_cast<double>(frames)}, frames)
        .add({.outside = 60, .prepare = 5});
  }
  const Capture capture = text.read();
  CHECK(group_by_cause(capture, find_hitches(capture)).at(0).events.period.value().ns ==
        Approx(1.065e9).epsilon(0.001));
}

TEST_CASE("a scope keeps the blame whatever it is called") {
  CaptureText text = steady();
  text.frames[20].prepare += 30;
  text.frames[20].more = {{"scope_cpu_cull", 30}};
  text.frames[20].gpu = 34;  // It waits for the late submit.
  const Capture capture = text.read();
  CHECK(find_hitches(capture).at(0).cause.value().name == "cpu_cull");
}
