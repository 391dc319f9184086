// Frames in flight: read late, out of order, never, many times, or with the device gone.
#include <deque>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

fake::Features either_reset() { return {.host_query_reset = GENERATE(true, false)}; }

std::string work(std::uint64_t ns) { return "work=" + std::to_string(ns); }

gpu::ReusableFrame record_reusable(Rig& rig, std::string_view label, std::uint64_t ticks) {
  rig.commands.clear();
  const gpu::ReusableFrame reusable = rig.timer.begin_reusable_frame(rig.commands);
  rig.pass(label, ticks);
  rig.end_frame();
  return reusable;
}

}  // namespace

TEST_CASE("a frame that is thrown away is the only one lost") {
  enum Host { says_so, collects_it, forgets_it };
  const Host host = GENERATE(says_so, collects_it, forgets_it);
  Rig rig(either_reset());
  gpu::Frame frames[3];
  std::uint64_t right = 0;
  for (std::uint64_t number = 0; number < 10'003; ++number) {
    gpu::Frame& frame = frames[number % 3];
    rig.driver.run(number == 6 || number == 7 ? 1 : number < 10'000 ? 2 : 0);
    if (rig.collect(frame) == work(number - 2)) ++right;
    if (number >= 10'000) continue;
    frame = rig.record([&] { rig.pass("work", number + 1); });
    if (number != 5) rig.driver.submit(rig.commands);
    if (number == 5 && host == says_so) rig.timer.discard(frame);
    if (number == 5 && host == forgets_it) frame = {};
  }
  CHECK(right == 9999);
  CHECK(rig.losses() == "frames_lost=1");
  CHECK(rig.driver.waits == 0);
}

TEST_CASE("the ring recovers when every frame in it was thrown away") {
  Rig rig(either_reset());
  rig.warm_up();
  for (int frame = 0; frame < 4; ++frame) {
    CHECK(rig.collect(rig.record([&] { rig.pass("work", 7); })) == "pending");
  }
  std::string last;
  for (int frame = 0; frame < 70; ++frame) last = rig.run([&] { rig.pass("work", 9); });
  CHECK(last == work(9));
  CHECK(rig.losses() == "frames_untimed=63 frames_lost=4");
}

TEST_CASE("frames may be submitted in another order than they were recorded") {
  Rig rig(either_reset());
  const gpu::Frame first = rig.record([&] { rig.pass("work", 100); });
  const fake::Commands held = rig.commands;
  const gpu::Frame second = rig.submit_work(200);
  const gpu::Frame third = rig.submit_work(300);
  rig.driver.submit(held);
  const gpu::Frame fourth = rig.submit_work(400);

  rig.driver.run(2);
  CHECK(rig.collect(second) == work(200));
  CHECK(rig.collect(third) == work(300));
  rig.driver.run();
  CHECK(rig.collect(fourth) == work(400));
  CHECK(rig.collect(first) == work(100));
  CHECK(rig.losses().empty());
}

TEST_CASE("a frame that ran and was never collected is read in passing") {
  Rig rig(either_reset());
  rig.warm_up();
  const gpu::Frame forgotten = rig.submit_work(5);
  for (std::uint64_t ticks = 10; ticks < 20; ++ticks) {
    REQUIRE(rig.run([&] { rig.pass("work", ticks); }) == work(ticks));
  }
  CHECK(rig.collect(forgotten) == "none");
  CHECK(rig.losses().empty());
}

TEST_CASE("frames go untimed while the GPU is too far behind") {
  Rig rig(either_reset());
  std::deque<std::pair<gpu::Frame, std::uint64_t>> in_flight;
  std::uint64_t untimed = 0;
  for (std::uint64_t ticks = 1; ticks <= 300; ++ticks) {
    const gpu::Frame frame = in_flight.emplace_back(rig.submit_work(ticks), ticks).first;
    untimed += frame ? 0 : 1;
    REQUIRE(rig.commands.stamps().size() == (frame ? 4U : 0U));
    if (in_flight.size() <= 5) continue;
    rig.driver.run(5);
    const auto [oldest, expected] = in_flight.front();
    REQUIRE(rig.collect(oldest) == (oldest ? work(expected) : "none"));
    in_flight.pop_front();
  }
  CHECK(untimed == 100);
  CHECK(rig.losses() == "frames_untimed=100");
  CHECK(rig.driver.waits == 0);
}

TEST_CASE("a frame is pending until it has run, whatever its slots still show") {
  Rig rig(either_reset());
  CHECK(rig.run([&] { rig.pass("work", 2'000'000); }) == work(2'000'000));
  const gpu::Frame frame = rig.record([&] { rig.pass("work", 5'000'000); });
  CHECK(rig.collect(frame) == "pending");
  rig.driver.submit(rig.commands);
  CHECK(rig.collect(frame) == "pending");
  rig.driver.run();
  CHECK(rig.collect(frame) == work(5'000'000));
  CHECK(rig.timer.results_frame().number == frame.number);
  CHECK(rig.collect(frame) == "none");
}

TEST_CASE("a frame whose last command buffer has not run is pending") {
  Rig rig(either_reset());
  const gpu::Frame frame = rig.begin_frame();
  rig.pass("work", 10);
  fake::Commands last(rig.driver);
  rig.end_frame(last);
  rig.finish();
  CHECK(rig.collect(frame) == "pending");
  rig.driver.submit(last);
  rig.driver.run();
  const gpu::Frame next = rig.submit_work(20);
  rig.driver.run();
  CHECK(rig.collect(next) == work(20));
  CHECK(rig.collect(frame) == "none");  // it was read on the way
  CHECK(rig.losses().empty());
}

TEST_CASE("given a fence, it reads only what has finished") {
  Rig rig(either_reset());
  const gpu::Frame frame = rig.record([&] { rig.pass("work", 10); });
  VkFence fence = rig.driver.submit(rig.commands);
  rig.driver.hung = true;
  CHECK(rig.timer.collect(frame, fence) == Collected::pending);
  CHECK(rig.timer.collect_all(fence, 1).error == Error::timeout);
  CHECK(rig.driver.reads == 0);
  rig.driver.hung = false;
  CHECK(rig.timer.collect_all(fence, 1));
  CHECK(text_of(rig.timer.results()) == work(10));
}

TEST_CASE("only the slots that were used are reset, and all of those") {
  Rig rig({.host_query_reset = false});
  const auto passes = [&](int count) {
    return [&rig, count] {
      for (int pass = 0; pass < count; ++pass) rig.pass("work", 1);
    };
  };
  rig.run(passes(1));
  const gpu::Frame unread = rig.record(passes(9));
  rig.finish();
  rig.driver.read_result = VK_ERROR_OUT_OF_HOST_MEMORY;
  CHECK(rig.collect(unread) == "none");
  rig.driver.read_result = VK_SUCCESS;
  rig.timer.discard(rig.record(passes(2)));
  rig.run(passes(12));
  CHECK(rig.timer.results().size() == 12);
  CHECK(rig.losses() == "frames_lost=2");
}

TEST_CASE("a paused timer records nothing and loses nothing") {
  Rig rig(either_reset());
  rig.timer.pause(true);
  CHECK(rig.run([&] { rig.pass("work", 1); }) == "none");
  CHECK(rig.commands.stamps().size() + rig.commands.resets() == 0);
  rig.timer.pause(false);
  CHECK(rig.run([&] { rig.pass("work", 2); }) == work(2));
  CHECK(rig.losses().empty());
}

TEST_CASE("pre-recorded frames give a right sample for each submission") {
  Rig rig(either_reset(), {});
  const std::string labels[] = {"red", "green", "blue"};
  std::vector<gpu::ReusableFrame> reusable;
  std::vector<fake::Commands> buffers;
  for (const std::string& label : labels) {
    reusable.push_back(record_reusable(rig, label, 0));
    buffers.push_back(rig.commands);
  }
  std::deque<gpu::Frame> runs;
  for (std::uint64_t run = 0; run < 303; ++run) {
    if (run >= 3) {
      // A pass with no work is as long as its first stamp takes.
      rig.driver.stamp_cost_ticks = 1000 * (run - 2);
      rig.driver.run(std::min<std::size_t>(2, 302 - run));
      REQUIRE(rig.collect(runs[run - 3]) ==
              labels[run % 3] + "=" + std::to_string(1000 * (run - 2)));
    }
    if (run >= 300) continue;
    runs.push_back(rig.timer.replay(reusable[run % 3]));
    if (run >= 3) REQUIRE(rig.collect(runs.back()) == "pending");
    rig.driver.submit(buffers[run % 3]);
  }
  CHECK(rig.losses().empty());
}

TEST_CASE("a run that is overwritten unread is lost, and never stands in for the next") {
  Rig rig(either_reset());
  rig.warm_up();
  const gpu::ReusableFrame reusable = record_reusable(rig, "work", 50);
  const gpu::Frame overwritten = rig.timer.replay(reusable);
  rig.finish();
  const gpu::Frame next = rig.timer.replay(reusable);
  CHECK(rig.collect(overwritten) == "none");
  CHECK(rig.collect(next) == "pending");
  rig.finish();
  CHECK(rig.collect(next) == work(50));
  CHECK(rig.losses() == "frames_lost=1");
}

TEST_CASE("a released frame frees its block, and its handle goes dead") {
  Rig rig(either_reset(), {.frames_in_flight = 1, .every_pass = true});
  const gpu::ReusableFrame old = record_reusable(rig, "old", 1);
  rig.timer.replay(old);
  rig.finish();
  rig.timer.collect_all();
  CHECK(record_reusable(rig, "second", 1));
  CHECK_FALSE(record_reusable(rig, "one too many", 1));
  rig.timer.release(old);
  CHECK(rig.run([&] { rig.pass("work", 3); }) == work(3));
  CHECK(record_reusable(rig, "new", 1).block == old.block);
  CHECK_FALSE(rig.timer.replay(old));
}

TEST_CASE("a secondary buffer can be recorded once, as part of a pre-recorded frame") {
  Rig rig(either_reset());
  const gpu::ReusableFrame reusable = rig.timer.begin_reusable_frame(rig.commands);
  fake::Commands secondary(rig.driver);
  secondary.begin_rendering();
  const gpu::Pass pass = rig.begin(secondary, "work");
  secondary.work(40);
  rig.end(secondary, pass);
  rig.commands.begin_rendering(0, true);
  rig.commands.execute(secondary);
  rig.commands.end_rendering();
  rig.end_frame();
  for (int run = 0; run < 5; ++run) {
    const gpu::Frame frame = rig.timer.replay(reusable);
    rig.finish();
    CHECK(rig.collect(frame) == work(40));
  }
}

TEST_CASE("a secondary buffer that outlives frames gets no stamps, and is timed from outside") {
  Rig rig(either_reset());
  rig.run([&] { rig.pass("work", 1); });
  fake::Commands cached(rig.driver);
  const gpu::Pass refused = rig.begin(cached, "between frames");
  cached.work(40);
  rig.end(cached, refused);
  CHECK_FALSE(refused);
  rig.run([&] {
    rig.end(cached, rig.begin(cached, "named", {.timing = gpu::PassOptions::Timing::never}));
  });
  CHECK(cached.stamps().empty());
  for (int frame = 0; frame < 10; ++frame) {
    CHECK(rig.run([&] {
      const gpu::Pass around = rig.begin("work");
      rig.commands.execute(cached);
      rig.end(around);
    }) == work(40));
  }
  CHECK(rig.losses() == "passes_dropped=1");
}

TEST_CASE("stamps recorded before the first frame never reach the slots of a frame") {
  Rig rig;
  const gpu::Pass early = rig.pass("at load time", 1);
  for (int frame = 0; frame < 20; ++frame) {
    rig.run([&] { REQUIRE(rig.pass("work", 5).start_slot > early.start_slot + 500); });
  }
}

TEST_CASE("frames in flight are lost with the device, and a new device can be timed") {
  const bool host_noticed = GENERATE(true, false);
  Rig rig(either_reset());
  rig.warm_up();
  const gpu::Frame frames[] = {rig.submit_work(1), rig.submit_work(2), rig.submit_work(3)};
  rig.driver.run(2);
  rig.driver.lose_device();
  if (host_noticed) rig.timer.lose_device();
  for (const gpu::Frame frame : frames) CHECK(rig.collect(frame) == "none");
  CHECK_FALSE(rig.timer.enabled());
  CHECK(rig.run([&] { rig.pass("work", 4); }) == "none");
  CHECK(rig.losses() == "frames_lost=3");
  CHECK(rig.driver.waits == 0);

  fake::Driver fresh(rig.driver.features);
  REQUIRE(rig.timer.open(fresh.pool(), {.capacity = 2, .frames_in_flight = 1}));
  fake::Commands commands(fresh);
  const gpu::Frame frame = rig.timer.begin_frame(commands);
  const gpu::Pass pass = rig.begin(commands, "work");
  commands.work(5);
  rig.end(commands, pass);
  rig.end_frame(commands);
  fresh.submit(commands);
  fresh.run();
  CHECK(rig.collect(frame) == work(5));
  rig.timer.close();
}

TEST_CASE("queries that were never reset are not read, though their frame is never heard of") {
  Rig rig({.host_query_reset = false});
  rig.record([&] { rig.pass("work", 1); });
  rig.timer.reset(rig.commands);
  rig.pass("work", 3);
  rig.timer.reset(rig.commands);
  for (int frame = 0; frame < 6; ++frame) CHECK(rig.run([&] { rig.pass("work", 2); }) == work(2));
  CHECK(rig.losses() == "frames_lost=2");
}

TEST_CASE("frames are waited for however long the GPU takes") {
  Rig rig(either_reset());
  const gpu::Frame first = rig.submit_work(1);
  for (int frame = 0; frame < 203; ++frame) rig.submit_work(2);
  rig.driver.run();
  CHECK(rig.collect(first) == work(1));
  CHECK(rig.losses() == "frames_untimed=200");
}

TEST_CASE("pre-recorded frames are timed while paused, and do not sway the budget") {
  Rig rig(either_reset(), {});
  rig.timer.pause(true);
  const gpu::ReusableFrame reusable = record_reusable(rig, "work", 9'000'000);
  const fake::Commands recorded = rig.commands;
  rig.timer.pause(false);
  for (int frame = 0; frame < 200; ++frame) {
    rig.run([&] { rig.pass("work", 1000); });
    const gpu::Frame run = rig.timer.replay(reusable);
    rig.driver.submit(recorded);
    rig.driver.run();
    REQUIRE(rig.collect(run) == work(9'000'000));
  }
  CHECK(rig.timer.budget().distortion().value().mean_ns == 0);
}
