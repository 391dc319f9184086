// Packed frames: what may not be packed, and how they lie in a recorder's ring.
#include <vector>

#include "frameledger/gpu/spans.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace {

using frameledger::Span;
using frameledger::WhenFull;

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

/// Two timers, which know the same labels by different ids, on a recorder with a small ring.
struct TwoQueues {
  static constexpr std::size_t ring_cells = 23;

  explicit TwoQueues(WhenFull when_full) {
    REQUIRE(rigs[0].timer.attach(recorder, "first"));
    REQUIRE(rigs[1].timer.attach(recorder, "second"));
    REQUIRE(recorder.start({.warmup_frames = 0, .when_full = when_full}));
    recorder.begin_frame();
    recorder.end_frame();
  }

  /// Returns its spans. A pass that the script does not take keeps a frame from being packed.
  std::string frame(std::size_t queue, std::uint64_t passes, bool packed) {
    Rig& rig = rigs[queue];
    std::string spans = " frame";
    recorder.begin_frame();
    rig.run([&] {
      for (std::uint64_t index = 0; index < passes; ++index) {
        const std::string label = "pass" + std::to_string(queue == 0 ? index : 30 - index);
        rig.pass(label, ++ticks, {.top_level = !packed});
        spans += " " + label + "=" + std::to_string(ticks);
      }
    });
    recorder.clock().advance_ns(1000);
    recorder.end_frame();
    return spans;
  }

  std::string spans_from(std::uint64_t cell) {
    const auto& store = recorder.gpu();
    std::string spans;
    store.for_each_span(cell, store.ring.end(), [&](const Span& span) {
      if (span.depth == 0) {
        spans += " frame";
      } else {
        spans.append(" ").append(store.labels[span.label]);
        spans += "=" + std::to_string(span.duration_ns);
      }
    });
    return spans;
  }

  frameledger::Recorder<frameledger::FakeClock, 256, gpu::Spans<ring_cells, 64>> recorder;
  Rig rigs[2];
  std::uint64_t ticks = 0;
};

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

TEST_CASE("children that start out of order across two groups give the right self time") {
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

TEST_CASE("frames of two queues keep their labels and times where the ring wraps inside them") {
  const auto queues = std::make_unique<TwoQueues>(WhenFull::overwrite);
  const auto& store = queues->recorder.gpu();
  std::vector<std::string> frames;
  for (std::uint64_t number = 0; number < 200; ++number) {
    CAPTURE(number);
    frames.push_back(queues->frame(number % 2, number * 7 % 19, number % 5 != 0));
    std::string expected;
    std::size_t cells = 0;
    auto newer = frames.end();
    const std::uint64_t first = store.go_back([&](const gpu::FrameHead& head) {
      expected.insert(0, *--newer);
      cells += head.cells();
      return true;
    });
    REQUIRE(cells != 0);
    REQUIRE(cells <= TwoQueues::ring_cells);
    REQUIRE(queues->spans_from(first) == expected);
  }
  CHECK(store.dropped.load() == 0);
}

TEST_CASE("a frame that the ring cannot hold is counted span by span") {
  const auto queues = std::make_unique<TwoQueues>(GENERATE(WhenFull::overwrite, WhenFull::drop));
  const std::string kept = queues->frame(0, 3, true);
  queues->frame(0, 60, GENERATE(true, false));
  CHECK(queues->spans_from(0) == kept);
  CHECK(queues->recorder.gpu().dropped.load() == 61);
}

TEST_CASE("a frame takes no more of the ring than a span for each pass") {
  const std::uint64_t passes = GENERATE(range(0U, 11U));
  const auto queues = std::make_unique<TwoQueues>(WhenFull::drop);
  queues->frame(0, passes, true);
  CHECK(queues->recorder.gpu().ring.end() <= 1 + passes);
}

#if defined(__x86_64__) && !defined(_WIN32)
TEST_CASE("an ordinary frame is packed") {
  const auto queues = std::make_unique<TwoQueues>(WhenFull::drop);
  queues->frame(0, 16, true);
  CHECK(queues->recorder.gpu().ring.end() == (__builtin_cpu_supports("avx2") ? 7 : 17));
}
#endif
