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
  rig.run([&] { rig.pass("unstamped", 1, {.timing = gpu::PassOptions::Timing::never}); });
  rig.run([&] { record_passes(rig, 4, 20); });
  rig.commands.clear();
  rig.timer.reset(rig.commands);
  record_passes(rig, 4, 30);
  CHECK(rig.timer.resolve(earlier, 1000).status().error == Error::not_submitted);
}
