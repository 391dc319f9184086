// One-shot rounds, the disabled timer, and text about passes.
#include <algorithm>
#include <cstring>

#include "frameledger/gpu/format.hpp"
#include "frameledger/hud.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace {

constexpr std::uint64_t timeout_ns = 1'000'000;

fake::Features either_reset() { return {.host_query_reset = GENERATE(true, false)}; }

void begin_round(Rig& rig) {
  rig.commands.clear();
  rig.timer.reset(rig.commands);
}

Timer::ResultsType resolve(Rig& rig) {
  return rig.timer.resolve(rig.driver.submit(rig.commands), timeout_ns);
}

std::string hud_of(const Timer& timer) {
  char buffer[frameledger::hud_buffer_size];
  const frameledger::HudText hud = frameledger::hud_text(buffer, timer);
  CHECK(std::strlen(buffer) == hud.text.size());
  CHECK_FALSE(hud.truncated);
  return std::string(hud.text);
}

std::string hud_after(const std::vector<std::pair<std::string, std::uint64_t>>& passes) {
  Rig rig;
  rig.run([&] {
    for (const auto& [label, ns] : passes) rig.pass(label, ns);
  });
  return hud_of(rig.timer);
}

}  // namespace

TEST_CASE("capacity is in slots, even, at least 2, and holds half as many passes") {
  const auto [asked, given] =
      GENERATE(table<std::uint32_t, std::uint32_t>({{0, 2}, {1, 2}, {2, 2}, {3, 4}, {7, 8}}));
  Rig rig({.period_ns = 2.5F}, {.capacity = asked});
  CHECK(rig.timer.enabled());
  CHECK(rig.timer.period_ns() == 2.5);
  CHECK(rig.timer.capacity() == given);
  for (std::uint32_t slot = 2; slot <= given; slot += 2) {
    CHECK(rig.timer.next_slot() == slot);
    CHECK(rig.pass("fits", 1).start_slot == slot);
  }
  CHECK_FALSE(rig.pass("full", 1));
  CHECK(resolve(rig).size() == given / 2);
}

TEST_CASE("resolve waits, and gives each pass's label, depth and times") {
  Rig rig(either_reset());
  begin_round(rig);
  const gpu::Pass scene = rig.begin("scene");
  rig.commands.work(500);
  rig.pass("shadow", 1500);
  rig.end(scene);
  const Timer::ResultsType results = resolve(rig);
  REQUIRE(text_of(results) == "scene=2000 shadow=1500");
  CHECK(std::tuple(results[1].depth, results[1].start_ns, results[1].end_ns) ==
        std::tuple(2U, 500, 2000));
  CHECK(results[1].duration_us() == 1.5);
  CHECK_FALSE(results.frame());
  CHECK(text_of(rig.timer.resolve({}, timeout_ns)) == "scene=2000 shadow=1500");
  CHECK(rig.driver.waits == 1);
  CHECK(rig.losses().empty());
}

TEST_CASE("rounds reuse the pool, and have no budget however much their stamps cost") {
  Rig rig(either_reset(), {});
  rig.driver.stamp_cost_ticks = 1000;
  for (std::uint64_t round = 0; round < 200; ++round) {
    begin_round(rig);
    REQUIRE(rig.timer.next_slot() == 2);
    for (int pass = 0; pass < 4; ++pass) rig.pass("work", round);
    const Timer::ResultsType results = resolve(rig);
    REQUIRE(results.size() == 4);
    REQUIRE(results[3].duration_ns() == 1000 + round);
  }
  CHECK(rig.driver.pools_created == 1);
}

TEST_CASE("an empty round succeeds with no results and no wait") {
  Rig rig(either_reset());
  begin_round(rig);
  rig.pass("earlier", 1);
  resolve(rig);
  begin_round(rig);
  const Timer::ResultsType results = resolve(rig);
  CHECK((results && results.empty()));
  CHECK(rig.driver.waits == 1);
}

TEST_CASE("resolve names what went wrong") {
  Rig rig(either_reset());
  begin_round(rig);
  rig.pass("earlier", 1);
  REQUIRE(resolve(rig));
  begin_round(rig);
  rig.pass("work", 7);

  SECTION("a timeout, after which it may be tried again") {
    rig.driver.hung = true;
    VkFence fence = rig.driver.submit(rig.commands);
    CHECK(rig.timer.resolve(fence, timeout_ns).status().error == Error::timeout);
    rig.driver.hung = false;
    CHECK(text_of(rig.timer.resolve(fence, timeout_ns)) == "work=7");
  }
  SECTION("a lost device") {
    rig.driver.lose_device();
    CHECK(resolve(rig).status().error == Error::device_lost);
    CHECK(resolve(rig).status().error == Error::device_lost);
    CHECK(rig.losses() == "frames_lost=1");
    rig.timer.close();
    CHECK(resolve(rig));
  }
  SECTION("a failed read") {
    rig.driver.read_result = VK_ERROR_OUT_OF_HOST_MEMORY;
    CHECK(resolve(rig).status().error == Error::device_failed);
  }
  SECTION("commands that were never submitted") {
    if (GENERATE(false, true)) {  // after a round that ran, and was not resolved
      rig.finish();
      begin_round(rig);
      rig.pass("other", 9);
    }
    rig.commands.clear();
    CHECK(resolve(rig).status().error == Error::not_submitted);
  }
}

TEST_CASE("a pass that never ran does not get the time of the round before") {
  Rig rig(either_reset());
  for (const bool runs : {true, false}) {
    begin_round(rig);
    fake::Commands second(rig.driver);
    rig.pass("first", 5);
    rig.end(second, rig.begin(second, "second"));
    if (runs) rig.commands.execute(second);
    CHECK(text_of(resolve(rig)) == (runs ? "first=5 second=0" : "first=5"));
  }
}

TEST_CASE("a disabled timer needs no device, keeps its period and does nothing") {
  const auto timer = std::make_unique<Timer>(Timer::disabled(41.5));
  CHECK_FALSE(timer->enabled());
  CHECK(timer->period_ns() == 41.5);
  CHECK_FALSE(timer->reset(nullptr));
  CHECK_FALSE(timer->begin_frame(nullptr));
  const gpu::Pass pass = timer->begin_pass(nullptr, "main");
  CHECK_FALSE(pass);
  timer->end_pass(nullptr, pass);
  timer->end_frame(nullptr);
  const Timer::ResultsType results = timer->resolve({}, 0);
  CHECK((results && results.empty()));
  CHECK(hud_of(*timer).empty());
  CHECK(fmt::format("{}", *timer) ==
        "Timer(enabled=false, period_ns=41.5, capacity=0, next_slot=0, labels=[])");
}

TEST_CASE("a created timer can be moved, and formats its labels in order") {
  Rig rig;
  std::optional<Timer> created = Timer::create(rig.driver.pool(), {.capacity = 7});
  REQUIRE(created);
  rig.timer = std::move(*created);
  rig.pass("shadow", 1);
  rig.pass("a\nb", 2);
  CHECK(fmt::format("{}", rig.timer) ==
        "Timer(enabled=true, period_ns=1, capacity=8, next_slot=6, labels=[shadow, a\\nb])");
  CHECK(text_of(resolve(rig)) == "shadow=1 a\nb=2");
  rig.timer.close();
  CHECK(rig.timer.resolve({}, timeout_ns).empty());
}

TEST_CASE("a timer can be moved in the middle of a frame") {
  Rig rig;
  const int frames_before = GENERATE(0, 2);
  const auto frame = [&](const Rig::Body& midway) {
    return rig.run([&] {
      const gpu::Pass outer = rig.begin("outer");
      rig.pass("first", 1);
      midway();
      rig.pass("second", 2);
      rig.end(outer);
    });
  };
  for (int count = 0; count < frames_before; ++count) frame([] {});
  auto other = std::make_unique<Timer>();
  const auto there_and_back = [&] {
    *other = std::move(rig.timer);
    const gpu::Pass pass = other->begin_pass(rig.commands, "moved");
    rig.timer = std::move(*other);
    other.reset();
    rig.end(pass);
  };
  CHECK(frame(there_and_back) == "outer=3 first=1 moved=0 second=2");
  CHECK(frame([] {}) == "outer=3 first=1 second=2");
  CHECK(rig.losses().empty());
}

TEST_CASE("an unopened timer is all zeros, so a static one adds nothing to the executable") {
  static constinit Timer timer;
  const auto* bytes = reinterpret_cast<const unsigned char*>(&timer);
  CHECK(std::all_of(bytes, bytes + sizeof timer, [](unsigned char byte) { return byte == 0; }));
}

TEST_CASE("the HUD lists the six longest passes, longest first, and ties in order") {
  CHECK(hud_after({{"shadow", 380'000}, {"idle", 0}, {"main", 1'400'000}}) ==
        "PASSES\nmain 1.4 ms\nshadow 380 us\n");
  CHECK(hud_after({{"a", 1000},
                   {"b", 5000},
                   {"c", 5000},
                   {"d", 2000},
                   {"e", 9000},
                   {"f", 2000},
                   {"g", 5000},
                   {"h", 2000}}) == "PASSES\ne 9 us\nb 5 us\nc 5 us\ng 5 us\nd 2 us\nf 2 us\n");
  CHECK(hud_after({{"at", 1'000'000}, {"rounds up", 999'600}, {"under", 999'000}, {"tiny", 32}}) ==
        "PASSES\nat 1.0 ms\nrounds up 1.0 ms\nunder 999 us\ntiny <1 us\n");
  CHECK(hud_after({{"red\x1b[31m\n", 1000}}) == "PASSES\nred\\x1b[31m\\n 1 us\n");
  CHECK(hud_after({{"idle", 0}}).empty());
  CHECK(hud_after({}).empty());
}

TEST_CASE("a small HUD buffer gets whole lines, and the size that it needs") {
  Rig rig;
  rig.run([&] {
    rig.pass("main", 2000);
    rig.pass("post", 1000);
  });
  const std::string whole = "PASSES\nmain 2 us\npost 1 us\n";
  for (std::size_t size = 0; size <= whole.size() + 1; ++size) {
    std::vector<char> buffer(size);
    const frameledger::HudText hud = frameledger::hud_text(buffer, rig.timer);
    CHECK(hud.text == whole.substr(0, size > 27 ? 27 : size > 17 ? 17 : size > 7 ? 7 : 0));
    CHECK(hud.needed == whole.size() + 1);
    CHECK(hud.truncated == (size < hud.needed));
  }
}

TEST_CASE("the HUD shows a skipped pass by its own latest sample") {
  Rig rig({}, {});
  for (std::uint64_t frame = 1; frame <= 8; ++frame) {
    rig.run([&] {
      rig.pass("main", 1000 * frame);
      rig.pass("gone", 8000);
    });
  }
  REQUIRE(rig.run([&] {  // the first control frame
               rig.pass("never sampled", 7000);
               rig.pass("main", 1000);
             })
              .empty());
  CHECK(hud_of(rig.timer) == "PASSES\nmain 8 us\n");
}
