// Frames that a capture should have, and does not.
#include "analysis/coverage.hpp"
#include "analysis/warnings.hpp"
#include "said.hpp"

using namespace frameledger::analysis;

namespace {

/// 500 frames of 10 ms, with `frames` lost before each of `rows`, which took `ms`.
struct Lossy {
  std::vector<std::size_t> rows = {};
  double frames = 0;
  double ms = 0;
  ReadOptions options = {};
  std::string counters = {};
  std::size_t slow_frames = 0;  ///< The first ones take 20 ms.

  Capture read() const {
    CaptureText text = CaptureText().add({.prepare = 10, .gpu = 3, .spans = {{"shadow", 1}}}, 500);
    text.counters += counters;
    double start = 0;
    for (std::size_t row = 0; row < text.frames.size(); start += text.frames[row++].prepare) {
      if (row < slow_frames) text.frames[row].prepare = 20;
      const bool follows_hole = std::ranges::count(rows, row) > 0;
      start += follows_hole ? ms : 0;
      text.frames[row].more = {{"start", start}, {"lost", follows_hole ? frames / 1e6 : 0}};
    }
    return read_text(replaced(text.text(), "lost_ns", "dropped_before"), options);
  }
};

std::string gap_in(const Lossy& source) { return gap_in_frames(source.read()).value_or("none"); }

}  // namespace

TEST_CASE("no budget passes where a tenth of the frames or of the time was lost") {
  const Lossy half{{250}, 500, 25'000};
  for (const char* budget : {"interval:max=16", "interval=16", "gpu:mean=4", "shadow:p50=2"}) {
    CHECK(budget_on(half, budget).doubt == "500 of 1000 frames were lost");
  }
  CHECK(budget_on(half, "interval:max=5").outcome == Gate::tripped);
  CHECK(gap_in({{100, 200, 300, 400}, 25, 250}) == "100 of 600 frames were lost");
  CHECK(gap_in({{250}, 2, 5000}) == "the frames of 5.000 s of 10.000 s were lost");
  CHECK(gap_in({.counters = " overrun_frames=300"}) == "300 of 800 frames were lost");
  CHECK(gap_in({{250}, 2, 20}) == "none");
  CHECK(gap_in({{250}, 500, 25'000, {.range = {.to = "2"}}, " overrun_frames=900"}) == "none");
}

TEST_CASE("no budget passes on a sampled log") {
  std::string log = "fps,frametime,elapsed\n";
  for (long long row = 1; row <= 100; ++row) log += fmt::format("100,10,{}\n", row * 100'000'000);
  const Capture capture = read_text(log);
  CHECK_THAT(check_budgets(summarize(capture), {parse_budget("interval:max=16")}).at(0).doubt,
             contains("sampled") && contains("10%"));
}

TEST_CASE("a range that the capture does not fill gets a warning, and a tenth of it is a gap") {
  const auto part = [](const char* from, const char* to) {
    return Lossy{.options = {.range = {from, to}}};
  };
  const std::string one_of_30 = "the capture has only 1.000 s of the 30.000 s that were asked for";
  CHECK(budget_on(part("4", "34"), "interval=16").doubt == one_of_30);
  CHECK(warnings_of(part("4", "34").read()) == std::vector{one_of_30});
  CHECK_THAT(gap_in(part("-10", "")), contains("5.000 s of the 10.000 s"));
  CHECK(gap_in(part("", "5.2")) == "none");
  CHECK(warnings_of(part("", "5.2").read()).size() == 1);
  for (const Lossy& whole : {part("", "5.005"), part("1.004", "2.004"), part("-2", "")}) {
    CHECK(warnings_of(whole.read()).empty());
  }
  CHECK_THAT(gap_in({{250}, 500, 25'000, {.range = {"2", "12"}}}), contains("0.500 s of the 10"));
  CHECK_THAT(gap_in({{250}, 500, 25'000, {.range = {"20", ""}}}), contains("2.500 s of the 10"));
}

TEST_CASE("a few lost frames may hold the maximum, and more of them the p99") {
  CHECK(budget_on(Lossy{{250}, 2, 20}, "interval:max=16").outcome == Gate::cannot_tell);
  CHECK(budget_on(Lossy{{250}, 2, 20}, "interval=16").outcome == Gate::passed);
  CHECK(budget_on(Lossy{{250}, 20, 200}, "interval=16").outcome == Gate::cannot_tell);
  CHECK(budget_on(Lossy{{250}, 20, 200}, "interval=5").outcome == Gate::tripped);
  CHECK(budget_on(Lossy{{250}, 20, 200}, "interval:mean=16").outcome == Gate::passed);
}

TEST_CASE("lost frames are as long as their hole allows, and add to those that are over") {
  CHECK(budget_on(Lossy{{250}, 1, 10}, "interval:max=16").outcome == Gate::passed);
  CHECK(budget_on(Lossy{{250}, 20, 200}, "interval=100").outcome == Gate::passed);
  CHECK(budget_on(Lossy{{250}, 1, 10}, "gpu:max=16").outcome == Gate::cannot_tell);
  CHECK(budget_on(Lossy{{250}, 2, 900}, "interval:mean=11").outcome == Gate::cannot_tell);
  CHECK(budget_on(Lossy{{250}, 2, 900}, "interval:mean=12").outcome == Gate::passed);
  Lossy slow{{250}, 2, 900};
  CHECK(budget_on(slow, "interval=16").outcome == Gate::passed);
  slow.slow_frames = 5;
  CHECK(budget_on(slow, "interval=16").outcome == Gate::cannot_tell);
}

TEST_CASE("a capture that ended before its request gets a warning, and no gap") {
  const auto asked = [](const std::string& request) {
    return CaptureText{{"request: " + request}}.add({.prepare = 10}, 1000).read();
  };
  CHECK_THAT(warnings_of(asked("frames=2000")).at(0), contains("1000 frames") && contains("50%"));
  CHECK_THAT(warnings_of(asked("seconds=40")).at(0), contains("25%"));
  CHECK_FALSE(gap_in_frames(asked("frames=2000")));
  for (const char* met : {"frames=1000", "seconds=10 frames=2000", "seconds=40 capacity=1000"}) {
    CHECK(warnings_of(asked(met)).empty());
  }
}

TEST_CASE("the GPU has no headroom where a long stretch lacks its time") {
  CaptureText text = CaptureText().add({.prepare = 10, .gpu = 1}, 100);
  CHECK(Said(text).has("/verdict/gpu_headroom_ms"));
  CHECK_FALSE(Said(text.add({.prepare = 10}, 300)).has("/verdict/gpu_headroom_ms"));
}
