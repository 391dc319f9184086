// Stamps that are missing, odd or out of order, among sound ones.
#include <algorithm>
#include <vector>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

constexpr std::uint64_t frame_start = 1'000'000;

/// A frame of 10 passes of 10 ticks, of which `odd_pass` records the one at `place`.
void run_with(Rig& rig, int place, const Rig::Body& odd_pass, std::uint64_t frame_ticks = 1000) {
  rig.driver.clock_ticks = frame_start;
  rig.run([&] {
    for (int index = 0; index < 10; ++index) {
      index == place ? odd_pass() : rig.pass_at("sound", frame_start + 20, frame_start + 30);
    }
    rig.commands.at(frame_start + frame_ticks);
  });
}

}  // namespace

TEST_CASE("one bad pass among many is left out, wherever it is") {
  const int place = GENERATE(0, 3, 4, 7, 8, 9);
  struct Stamps {
    std::uint64_t start;
    std::uint64_t end;
  };
  constexpr std::uint64_t far = std::uint64_t{1} << 32U;
  const Stamps bad = GENERATE_COPY(values<Stamps>({
      {frame_start + 30, frame_start + 20},
      {frame_start - 1, frame_start + 20},
      {frame_start + 20, frame_start + 1002},
      {frame_start + 20, frame_start + 30 + far},
      {frame_start + 20 + far, frame_start + 30},
      {0, frame_start + 30},
  }));
  CAPTURE(place, bad.start, bad.end);
  Rig rig;
  run_with(rig, place, [&] { rig.pass_at("bad", bad.start, bad.end); });
  CHECK(rig.timer.results().size() == 9);
  CHECK(rig.losses() == "passes_invalid=1");
}

TEST_CASE("a pass that did not run is not given the stamp that its slot held before") {
  Rig rig;
  const bool start_runs = GENERATE(true, false);
  run_with(rig, -1, {});
  fake::Commands never_submitted(rig.driver);
  run_with(rig, 5, [&] {
    rig.commands.at(frame_start + 20);
    const gpu::Pass pass = rig.begin(start_runs ? rig.commands : never_submitted, "sound");
    rig.end(start_runs ? never_submitted : rig.commands, pass);
  });
  CHECK(rig.timer.results().size() == 9);
  CHECK(rig.losses() == "passes_incomplete=1");
}

TEST_CASE("a frame of more than 32 bits of ticks keeps its passes' times") {
  const std::uint64_t ticks = std::uint64_t{1} << GENERATE(30U, 31U, 32U, 33U);
  Rig rig;
  run_with(
      rig, 9, [&] { rig.pass_at("long", frame_start + 40, frame_start + 40 + ticks); }, ticks + 50);
  REQUIRE(rig.timer.results().size() == 10);
  CHECK(rig.timer.results()[9].duration_ns() == ticks);
  CHECK(rig.timer.results().frame()->duration_ns() == ticks + 50);
}

TEST_CASE("a zero among many passes is no stamp, where all 64 bits wrap inside the frame") {
  Rig rig;
  rig.driver.clock_ticks = ~std::uint64_t{0} - 99;
  rig.run([&] {
    for (int index = 0; index < 4; ++index) rig.pass("work", 50);
  });
  CHECK(rig.losses() == "passes_invalid=2");
}

TEST_CASE("a frame too long to be stored has no time, and its passes keep theirs") {
  Rig rig({.period_ns = 1e9F});
  run_with(rig, -1, {}, std::uint64_t{1} << 30U);
  CHECK_FALSE(rig.timer.results().frame());
  CHECK(rig.timer.results().size() == 10);
}

TEST_CASE("a control frame does not show the stamps of the frame before") {
  Rig rig({}, {});
  std::size_t controls = 0;
  for (int frame = 0; frame < 30; ++frame) {
    run_with(rig, -1, {});
    REQUIRE(2 + 2 * rig.timer.results().size() == rig.commands.stamps().size());
    controls += rig.timer.results().empty() ? 1U : 0U;
  }
  CHECK(controls != 0);
}

TEST_CASE("a frame that never ended does not take the end of the frame before") {
  Rig rig;
  run_with(rig, -1, {});
  rig.driver.clock_ticks = frame_start;
  const gpu::Frame unended = rig.begin_frame();
  for (int index = 0; index < 3; ++index) rig.pass("work", 10);
  rig.finish();
  rig.record([] {});
  CHECK(rig.collect(unended) == "work=10 work=10 work=10");
  CHECK_FALSE(rig.timer.results().frame());
}

TEST_CASE("a parent among many passes has no self time if a child was dropped") {
  Rig rig({}, {.capacity = 8, .every_pass = true});
  rig.run([&] {
    const gpu::Pass parent = rig.begin("parent");
    for (int index = 0; index < 4; ++index) rig.pass("child", 10);
    rig.end(parent);
  });
  REQUIRE(rig.timer.results().size() == 4);
  CHECK_FALSE(rig.timer.results()[0].self_ns);
}

TEST_CASE("a fixed pass has its self time where its child is declared before it") {
  Rig rig;
  REQUIRE(rig.timer.declare({"child", "parent", "last"}));
  rig.run([&] {
    const gpu::Pass parent = rig.begin(gpu::FixedPass{1});
    const gpu::Pass child = rig.begin(gpu::FixedPass{0});
    rig.commands.work(10);
    rig.end(child);
    rig.commands.work(5);
    rig.end(parent);
    rig.end(rig.begin(gpu::FixedPass{2}));
  });
  CHECK(rig.timer.results()[1].self_ns == 5U);
}

TEST_CASE("children that start out of order give the right self time") {
  Rig rig;
  rig.run([&] {
    const gpu::Pass parent = rig.begin("parent");
    for (std::uint64_t child = 1; child <= 7; ++child) {
      rig.pass_at("late", frame_start + 100 * child, frame_start + 100 * child + 10);
    }
    rig.pass_at("early", frame_start + 10, frame_start + 40);
    rig.commands.at(frame_start + 1000);
    rig.end(parent);
  });
  CHECK(rig.timer.results()[0].self_ns == 900U);
}

TEST_CASE("children that ran in another order than they were recorded still give a self time") {
  Rig rig;
  rig.run([&] {
    rig.commands.at(2'000'000);
    const gpu::Pass parent = rig.begin("parent");
    rig.pass_at("last", 2'000'500, 2'000'600);
    rig.pass_at("first", 2'000'100, 2'000'300);
    rig.pass_at("overlapping", 2'000'200, 2'000'400);
    rig.commands.at(2'001'000);
    rig.end(parent);
  });
  CHECK(rig.timer.results()[0].self_ns == 600U);
}

TEST_CASE("passes that change places with their window are still sampled in time") {
  constexpr std::size_t passes = 80;
  Rig rig({}, {});
  rig.driver.stamp_cost_ticks = 400;
  std::vector<std::uint32_t> last_sampled(passes);
  std::size_t shift = 0;
  for (std::uint32_t frame = 0; frame < 900; ++frame) {
    if (frame % 60 == 0) shift += 55;
    rig.run([&] {
      for (std::size_t place = 0; place < passes; ++place) {
        rig.pass(std::to_string((place + shift) % passes), 100);
      }
    });
    for (const gpu::PassResult& pass : rig.timer.results()) {
      last_sampled[std::stoul(std::string(pass.label))] = frame;
    }
    CAPTURE(frame);
    REQUIRE(frame - *std::min_element(last_sampled.begin(), last_sampled.end()) <
            gpu::Budget::coverage_frames);
  }
  CHECK(rig.timer.budget().window() == 1);
}
