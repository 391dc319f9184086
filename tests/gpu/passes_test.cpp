// Passes within one frame: slots, nesting, multiview, queues and labels.
#include "frameledger/gpu/intervals.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace {

using Slots = std::vector<std::uint32_t>;
using Timing = gpu::PassOptions::Timing;

fake::Features either_reset() { return {.host_query_reset = GENERATE(true, false)}; }

/// As in `1:100 2:NA`: each pass's depth and self time.
std::string nesting_of(const Rig& rig) {
  std::string text;
  for (const gpu::PassResult& pass : rig.timer.results()) {
    text += (text.empty() ? "" : " ") + std::to_string(pass.depth) + ":" +
            (pass.self_ns ? std::to_string(*pass.self_ns) : "NA");
  }
  return text;
}

}  // namespace

TEST_CASE("SlotLayout puts the whole-frame pair first, and one block after another") {
  using Layout = gpu::SlotLayout<3, 2>;
  static_assert(Layout::slots_per_frame == 8 && Layout::frame_block_bytes == 64);
  static_assert(Layout::whole_frame_pair(0) == gpu::SlotPair{0, 1});
  static_assert(Layout::whole_frame_pair(1) == gpu::SlotPair{8, 9});
  static_assert(Layout::pass_pair(0, 0).start == 2 && Layout::pass_pair(0, 0).end == 3);
  static_assert(Layout::pass_pair(1, 2) == gpu::SlotPair{14, 15});
  static_assert(Layout::frame_resolve_start(1) == 8 && Layout::frame_readback_byte_offset(1) == 64);
  static_assert(gpu::SlotLayout<0, 1>::slots_per_frame == 2);

  Rig rig(either_reset(), {.capacity = 6, .frames_in_flight = 2, .every_pass = true});
  REQUIRE(rig.timer.declare({"shadow", "main", "post"}));
  gpu::Frame frames[2];
  for (std::size_t number = 0; number < 8; ++number) {
    const std::size_t block = number % 2;
    rig.driver.run();
    if (number >= 2) CHECK(rig.collect(frames[block]) == "shadow=10 post=30");
    frames[block] = rig.record([&] {
      for (const std::uint32_t index : {2U, 0U}) {
        const gpu::Pass pass = rig.begin(gpu::FixedPass{index});
        rig.commands.work(10 * (index + 1ULL));
        rig.end(pass);
      }
    });
    CHECK(rig.commands.stamps() ==
          Slots{Layout::whole_frame_pair(block).start, Layout::pass_pair(block, 2).start,
                Layout::pass_pair(block, 2).end, Layout::pass_pair(block, 0).start,
                Layout::pass_pair(block, 0).end, Layout::whole_frame_pair(block).end});
    rig.driver.submit(rig.commands);
  }
}

TEST_CASE("a fixed pass is timed once a frame, and labelled passes follow the list") {
  Rig rig({}, {.capacity = 6, .every_pass = true});
  CHECK(rig.timer.declare({"a", "b", "c", "d"}).error == Error::over_capacity);
  REQUIRE(rig.timer.declare({"a", "b"}));
  CHECK(rig.run([&] {
    CHECK(rig.pass("labelled", 5).start_slot == 6);
    rig.end(rig.begin(gpu::FixedPass{1}));
    CHECK_FALSE(rig.begin(gpu::FixedPass{1}));
    CHECK_FALSE(rig.begin(gpu::FixedPass{2}));
    CHECK_FALSE(rig.begin(gpu::FixedPass{~0U}));
    CHECK_FALSE(rig.begin(gpu::FixedPass{0}, {.view_mask = 3}));
  }) == "b=0 labelled=5");
  CHECK(rig.losses() == "passes_dropped=4");
}

TEST_CASE("a list declared in the middle of a frame holds from the next") {
  Rig rig;
  CHECK(rig.run([&] {
    rig.pass("one", 1);
    REQUIRE(rig.timer.declare({"a", "b"}));
    CHECK_FALSE(rig.begin(gpu::FixedPass{1}));
    rig.pass("two", 2);
  }) == "one=1 two=2");
  CHECK(rig.run([&] { rig.end(rig.begin(gpu::FixedPass{1})); }) == "b=0");
}

TEST_CASE("unwritten slots, and passes that never end or never run, spoil no other") {
  Rig rig(either_reset(), {.capacity = 62, .every_pass = true});
  const gpu::Frame frame = rig.record([&] {
    rig.pass("skipped", 1, {.timing = Timing::never});
    rig.pass("whole", 2);
    rig.begin("never ends");
    rig.pass("inside", 3);
    fake::Commands unsubmitted(rig.driver);
    rig.end(unsubmitted, rig.begin(unsubmitted, "never runs"));
  });
  Slots runs;
  rig.timer.for_each_written(frame, [&](gpu::SlotRange run) {
    runs.insert(runs.end(), {run.first, run.first + run.count});
  });
  CHECK(runs == Slots{0, 2, 4, 7, 8, 12});
  rig.finish();
  CHECK(rig.collect(frame) == "whole=2 inside=3");
  CHECK(rig.losses() == "passes_incomplete=2");
}

TEST_CASE("passes beyond the capacity are dropped whole") {
  Rig rig(either_reset(), {.capacity = 256, .every_pass = true});
  const auto crowd = [&] {
    for (std::uint64_t pass = 0; pass < 200; ++pass) {
      REQUIRE(static_cast<bool>(rig.pass("draw", pass)) == (pass < 128));
    }
  };
  const gpu::Frame full = rig.record(crowd);
  CHECK(rig.commands.stamps().size() == 258);
  const fake::Commands held = rig.commands;
  const gpu::Frame next = rig.submit_work(7);
  rig.driver.submit(held);
  rig.driver.run();
  REQUIRE(rig.timer.collect(full) == Collected::ready);
  REQUIRE(rig.timer.results().size() == 128);
  CHECK(rig.timer.results()[127].duration_ns() == 127);
  CHECK(rig.collect(next) == "work=7");
  CHECK(rig.losses() == "passes_dropped=72");
}

TEST_CASE("a stamp under multiview takes a slot for each view") {
  using fake::ExtraViews;
  Rig rig({.host_query_reset = GENERATE(true, false),
           .extra_views = GENERATE(ExtraViews::zeros, ExtraViews::stamps, ExtraViews::unavailable)},
          {.capacity = 14, .every_pass = true});
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(rig.run([&] {
      rig.commands.begin_rendering(0b101);
      rig.pass("inside", 300, {.view_mask = 0b101});
      rig.commands.end_rendering();
      const gpu::Pass entering = rig.begin("entering", {.end_view_mask = 0b111});
      rig.commands.begin_rendering(0b111);
      rig.commands.work(20);
      rig.end(entering);
      const gpu::Pass leaving = rig.begin("leaving", {.view_mask = 0b111, .end_view_mask = 0});
      CHECK_FALSE(rig.pass("no room", 1, {.view_mask = 0b111}));
      rig.commands.end_rendering();
      rig.end(leaving);
      rig.pass("last", 4);
    }) == "inside=300 entering=20 leaving=1 last=4");
    Slots slots = rig.commands.stamps();
    for (const std::uint32_t first = slots.front(); std::uint32_t & slot : slots) slot -= first;
    CHECK(slots == Slots{0, 2, 4, 6, 7, 10, 13, 14, 15, 1});
  }
}

TEST_CASE("compute and transfer queues are timed, each by the reset that it allows") {
  const bool transfer = GENERATE(true, false);
  Rig rig({.queue_flags = VkQueueFlags{transfer ? VK_QUEUE_TRANSFER_BIT : VK_QUEUE_COMPUTE_BIT},
           .host_query_reset = transfer,
           .synchronization2 = GENERATE(true, false)});
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(rig.run([&] { rig.pass("copy", 9); }) == "copy=9");
    CHECK(rig.commands.resets() == (transfer || frame != 0 ? 0U : 1U));
  }
  rig.commands.clear();
  CHECK(static_cast<bool>(rig.timer.begin_reusable_frame(rig.commands)) == !transfer);
}

TEST_CASE("a pass may span command buffers of one queue") {
  Rig rig(either_reset());
  rig.driver.clock_ticks = 100;
  const gpu::Frame frame = rig.begin_frame();
  const gpu::Pass pass = rig.begin("across");
  fake::Commands second(rig.driver);
  second.at(900);
  rig.end(second, pass);
  rig.end_frame(second);
  rig.driver.submit(rig.commands);
  rig.driver.submit(second);
  rig.driver.run();
  CHECK(rig.collect(frame) == "across=800");
}

TEST_CASE("a pass cannot end on another queue") {
  Rig graphics;
  SECTION("through that queue's timer") {
    Rig compute;
    const gpu::Frame frame = graphics.begin_frame();
    const gpu::Pass foreign = graphics.begin("across");
    CHECK(compute.run([&] {
      const gpu::Pass own = compute.begin("own");
      REQUIRE(own.start_slot == foreign.start_slot);
      compute.end(foreign);
      compute.commands.work(5);
      compute.end(own);
    }) == "own=5");
    graphics.end_frame();
    graphics.finish();
    CHECK(graphics.collect(frame).empty());
    CHECK(graphics.losses() == "passes_incomplete=1");
  }
  SECTION("with a stamp of that queue's clock") {
    const std::uint64_t now = graphics.driver.clock_ticks;
    CHECK(graphics
              .run([&] {
                graphics.pass_at("ends late", now, now + 5'000'000);
                graphics.pass_at("starts early", now - 5000, now + 10);
              })
              .empty());
    CHECK(graphics.losses() == "passes_invalid=2");
  }
}

TEST_CASE("a handle does nothing a second time, or in a later frame") {
  Rig rig;
  gpu::Pass old;
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(rig.run([&] {
      const gpu::Pass pass = rig.begin("work");
      rig.end(old);
      rig.commands.work(5);
      rig.end(old = pass);
      rig.commands.work(5);
      rig.end(pass);
    }) == "work=5");
  }
}

TEST_CASE("busy time is the union of overlapping work") {
  gpu::IntervalUnion work;
  work.add(0, 6);
  work.add(4, 10);
  work.add(5, 7);
  work.add(12, 13);
  CHECK(std::tuple(work.busy_ns(), work.span_ns(), work.idle_ns()) == std::tuple(11U, 13U, 2U));

  Rig rig(either_reset());
  const gpu::Frame frame = rig.timer.begin_batched_frame(rig.commands);
  for (const auto& [start, end] : {std::pair(112U, 113U), {100U, 106U}, {104U, 110U}}) {
    rig.commands.at(start);
    const gpu::Pass batch = rig.timer.begin_batch(rig.commands);
    rig.commands.at(end);
    rig.timer.end_batch(rig.commands, batch);
  }
  rig.end_frame();
  rig.finish();
  REQUIRE(rig.collect(frame).empty());
  CHECK(rig.timer.results().frame()->duration_ns() == 13);
  CHECK(rig.timer.results().frame()->self_ns == 11U);
}

TEST_CASE("self time is what no child covers") {
  Rig rig;
  rig.driver.clock_ticks = 100;
  SECTION("children that overlap") {
    CHECK(rig.run([&] {
      const gpu::Pass parent = rig.begin("parent");
      rig.pass_at("a", 100, 106);
      rig.pass_at("b", 104, 110);
      rig.end(parent);
    }) == "parent=10 a=6 b=6");
    CHECK(nesting_of(rig) == "1:0 2:6 2:6");
  }
  SECTION("scopes three deep, frame after frame") {
    for (int frame = 0; frame < 3; ++frame) {
      rig.run([&] {
        const gpu::PassScope scene(rig.timer, rig.commands, "scene");
        rig.commands.work(1);
        {
          const gpu::PassScope shadows(rig.timer, rig.commands, "shadows");
          rig.pass("sun", 20);
          rig.commands.work(300);
        }
        rig.pass("main", 4000);
        rig.pass("elsewhere", 0, {.top_level = true});
      });
      CHECK(nesting_of(rig) == "1:1 2:300 3:20 2:4000 1:0");
    }
  }
}

TEST_CASE("self time is absent where a child has no time") {
  Rig rig({}, {.capacity = 4, .every_pass = true});
  const auto nesting_around = [&](const Rig::Body& child) {
    rig.run([&] {
      const gpu::Pass parent = rig.begin("parent");
      child();
      rig.end(parent);
    });
    return nesting_of(rig);
  };
  CHECK(nesting_around([&] { rig.pass("skipped", 5, {.timing = Timing::never}); }) == "1:NA");
  CHECK(nesting_around([&] { rig.begin("never ends"); }) == "1:NA");
  CHECK(nesting_around([&] { rig.pass("dropped", 5, {.view_mask = 3}); }) == "1:NA");
  CHECK(nesting_around([&] { rig.pass("timed", 5); }) == "1:0 2:5");

  rig.run([&] {
    const gpu::Pass parent = rig.pass("parent", 9);
    rig.pass("other", 1);
    rig.pass("dropped", 0, {.parent = parent});
  });
  CHECK(nesting_of(rig) == "1:NA 1:1");
}

TEST_CASE("each pass is also a debug label, timed or not") {
  Rig rig({.debug_labels = true});
  for (int frame = 0; frame < 3; ++frame) {
    rig.run([&] {
      const gpu::Pass batch = rig.timer.begin_batch(rig.commands);
      const gpu::Pass scene = rig.begin(std::string_view("scenery").substr(0, 5));
      rig.pass("shadow", 1);
      if (frame == 2) rig.pass("skipped", 1, {.timing = Timing::never});
      rig.end(scene);
      rig.end(scene);
      rig.timer.end_batch(rig.commands, batch);
    });
    CHECK(rig.commands.labels() == (frame == 2 ? "scene(shadow()skipped())" : "scene(shadow())"));
  }
}

TEST_CASE("labels are copied, and told apart by their text") {
  Rig rig;
  const std::size_t length = GENERATE(range<std::size_t>(1, 64));
  for (std::size_t changed = 0; changed <= length; ++changed) {
    std::string expected(length, 'a');
    if (changed < length) expected[changed] = 'b';
    const gpu::Frame frame = rig.record([&] {
      auto buffer = std::make_unique<std::string>(expected);
      rig.pass(*buffer, 1);
      rig.pass(*buffer = "main", 2);
    });
    rig.finish();
    REQUIRE(rig.collect(frame) == expected + "=1 main=2");
  }
}

TEST_CASE("labels that never repeat overflow, and give their time to no other") {
  Rig rig;
  std::uint64_t named = 0;
  for (std::uint64_t frame = 0; frame < 1000; ++frame) {
    rig.run([&] {
      rig.pass("steady", 1);
      for (std::uint64_t pass = 100 * frame; pass < 100 * frame + 100; ++pass) {
        rig.pass(std::to_string(pass), pass);
      }
    });
    const Timer::ResultsType results = rig.timer.results();
    REQUIRE(results[0].label == "steady");
    for (std::size_t at = 1; at < results.size(); ++at, ++named) {
      REQUIRE(results[at].label == std::to_string(results[at].duration_ns()));
    }
  }
  CHECK(named == 4 * 512 - 1);
  CHECK(rig.timer.losses(Loss::passes_dropped) == 100'000 - named);
}

TEST_CASE("busy time is absent unless every submission was timed") {
  Rig rig({}, {.capacity = 4, .every_pass = true});
  const int batches = GENERATE(2, 3);
  rig.run([&] {
    for (int index = 0; index < batches; ++index) {
      const gpu::Pass batch = rig.timer.begin_batch(rig.commands);
      rig.commands.work(5);
      if (batches == 3 || index == 0) rig.timer.end_batch(rig.commands, batch);
    }
  });
  CHECK_FALSE(rig.timer.results().frame().value().self_ns);
}

TEST_CASE("when stamps turn costly late, the window holds from its first frame") {
  Rig rig({}, {});
  for (int frame = 0; frame < 1000; ++frame) {
    if (frame == 300) rig.driver.stamp_cost_ticks = 1000;
    const std::uint32_t window = rig.timer.budget().window();
    rig.run([&] {
      for (const char* label : {"a", "b", "c", "d"}) rig.pass(label, 1000);
    });
    REQUIRE(rig.timer.results().size() <= window);
  }
  CHECK(rig.timer.budget().window() == 1);
}
