// Recorded resets: one serves several frames, and no frame ever shows another's stamps.
#include <deque>
#include <random>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

const fake::Features recorded_reset{.host_query_reset = false};

void record_passes(Rig& rig, std::size_t count, std::uint64_t ticks) {
  for (std::size_t pass = 0; pass < count; ++pass) rig.pass("work", ticks);
}

void begin_round(Rig& rig) {
  rig.commands.clear();
  rig.timer.reset(rig.commands);
}

struct WholeBlocks : frameledger::vulkan::QueryPool {
  static constexpr bool takes_any_range = false;
};

}  // namespace

TEST_CASE("one recorded reset serves several frames") {
  Rig rig(recorded_reset);
  std::size_t resets = 0;
  for (std::uint64_t frame = 1; frame <= 40; ++frame) {
    rig.run([&] { record_passes(rig, 64, frame); });
    resets += rig.commands.resets();
    REQUIRE(rig.timer.results().size() == 64);
    REQUIRE(rig.timer.results()[63].duration_ns() == frame);
  }
  CHECK(resets == 10);
}

TEST_CASE("spare slots never take a heap past what MoltenVK allows") {
  for (std::uint32_t blocks = 2; blocks <= 9; ++blocks) {
    for (std::uint32_t passes = 1; passes <= 1100; ++passes) {
      const gpu::BlockLayout layout{passes};
      const std::uint32_t spare = layout.spare_slots(blocks);
      REQUIRE(spare % 2 == 0);
      if (layout.first_slot(blocks) > 4096) continue;
      REQUIRE(layout.first_slot(blocks) + blocks * spare <= 4096);
    }
  }
}

TEST_CASE("frames of any size, some thrown away, read right or not at all") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const std::uint32_t capacity = 8;
  Rig rig(recorded_reset, {.capacity = 2 * capacity, .every_pass = true});
  rig.warm_up();
  struct InFlight {
    gpu::Frame frame;
    std::size_t passes;
    std::uint64_t ticks;  // 0 if it was thrown away
  };
  std::deque<InFlight> in_flight;
  std::mt19937 random(seed);
  for (std::uint64_t number = 1; number <= 600; ++number) {
    CAPTURE(seed, number);
    const std::size_t passes = 1 + random() % capacity;
    const gpu::Frame frame = rig.record([&] { record_passes(rig, passes, number); });
    const auto fate = random() % 12;
    if (fate == 0) rig.timer.discard(frame);
    if (fate > 1) rig.finish();
    in_flight.push_back({frame, passes, fate > 1 ? number : 0});
    if (in_flight.size() < 3) continue;
    const InFlight oldest = in_flight.front();
    in_flight.pop_front();
    const bool ready = rig.timer.collect(oldest.frame) == Collected::ready;
    REQUIRE((oldest.ticks != 0 || !ready));
    if (!ready) continue;
    REQUIRE(rig.timer.results().size() == oldest.passes);
    for (const gpu::PassResult& pass : rig.timer.results()) {
      REQUIRE(pass.duration_ns() == oldest.ticks);
    }
  }
  CHECK(rig.timer.losses(Loss::frames_lost) < 150);
}

TEST_CASE("a round that never ran does not show the stamps of earlier frames") {
  Rig rig(recorded_reset);
  VkFence earlier = rig.driver.submit(rig.commands);
  const std::uint64_t first_ticks = GENERATE(0U, 1U);
  rig.run([&] { rig.commands.work(first_ticks); });
  const auto round_between = GENERATE(as<std::string>{}, "none", "read", "unreadable");
  if (round_between != "none") {
    rig.driver.read_result = round_between == "read" ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    begin_round(rig);
    rig.pass("unstamped", 1, {.timing = gpu::PassOptions::Timing::never});
    rig.pass("second", 1);
    rig.timer.resolve(rig.driver.submit(rig.commands), 1000);
    rig.driver.read_result = VK_SUCCESS;
  }
  rig.run([&] { record_passes(rig, 4, 20); });
  begin_round(rig);
  for (int pass = 0; pass < 2; ++pass) {
    rig.pass("unstamped", 1, {.timing = gpu::PassOptions::Timing::never});
  }
  record_passes(rig, 4, 30);
  CHECK(rig.timer.resolve(earlier, 1000).status().error == Error::not_submitted);
}

TEST_CASE("a round is told from earlier frames, however far a narrow counter has turned") {
  constexpr std::uint64_t turn_ticks = std::uint64_t{1} << 32U;
  const std::uint64_t eighths_between_frames = GENERATE(1U, 3U, 5U);
  const std::uint64_t eighths_to_round = GENERATE(range(1U, 8U));
  const bool submitted = GENERATE(true, false);
  Rig rig({.valid_bits = 32, .host_query_reset = false});
  VkFence fence = rig.driver.submit(rig.commands);
  rig.run([&] { rig.commands.work(10); });
  rig.driver.clock_ticks += turn_ticks / 8 * eighths_between_frames;
  rig.run([&] { record_passes(rig, 4, 20); });
  rig.driver.clock_ticks += turn_ticks / 8 * eighths_to_round;
  begin_round(rig);
  rig.pass("unstamped", 0, {.timing = gpu::PassOptions::Timing::never});
  record_passes(rig, 1, 30);
  if (submitted) fence = rig.driver.submit(rig.commands);
  CHECK(text_of(rig.timer.resolve(fence, 1000)) == (submitted ? "work=30" : ""));
}

TEST_CASE("a reusable frame and live ones take turns in one block") {
  Rig rig(recorded_reset, {.capacity = 8, .every_pass = true});
  for (std::uint64_t turn = 1; turn <= 30; ++turn) {
    for (std::uint64_t frame = 0; frame < turn % 12; ++frame) {
      rig.run([&] { record_passes(rig, 1 + turn % 4, turn); });
      REQUIRE(rig.timer.results()[0].duration_ns() == turn);
    }
    rig.commands.clear();
    const gpu::ReusableFrame reusable = rig.timer.begin_reusable_frame(rig.commands);
    record_passes(rig, 1, 99);
    rig.end_frame();
    for (std::uint64_t run = 0; run < turn % 3; ++run) {
      const gpu::Frame frame = rig.timer.replay(reusable);
      rig.finish();
      REQUIRE(rig.collect(frame) == "work=99");
    }
    rig.timer.release(reusable);
  }
  CHECK(rig.losses().empty());
}

TEST_CASE("frames stay at the start of their block on a back end that needs it") {
  fake::Driver driver(recorded_reset);
  fake::Commands commands(driver);
  gpu::Timer<WholeBlocks, 4> timer;
  REQUIRE(timer.open(WholeBlocks{driver.pool()}, {.every_pass = true}));
  for (int count = 0; count < 3; ++count) {
    commands.clear();
    const gpu::Frame frame = timer.begin_frame(commands);
    commands.work(5);
    timer.end_frame(commands);
    CHECK(commands.stamps() == std::vector<std::uint32_t>{0, 1});
    CHECK(timer.collect(frame, driver.submit(commands)) == Collected::ready);
  }
}
