// From ticks to nanoseconds, and which devices can be timed at all.
#include <cmath>
#include <limits>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

constexpr std::uint64_t turn_36 = std::uint64_t{1} << 36U;
constexpr std::uint64_t uptime = 1'291'647'281'773'750;

}  // namespace

TEST_CASE("a pass is right across a wrap of the counter") {
  Rig rig({.valid_bits = 36, .period_ns = 52.0833F});
  rig.driver.clock_ticks = turn_36 - 100;
  CHECK(rig.run([&] { rig.pass("wraps", 150); }) == "wraps=7812");
  CHECK(gpu::TickRate{1, 36}.between(turn_36 - 100, 50) == 150);
  CHECK(gpu::TickRate{1, 64}.between(~std::uint64_t{0} - 99, 50) == 150);
}

TEST_CASE("the timeline keeps rising across three wraps") {
  const std::uint32_t bits = GENERATE(32U, 36U);
  const std::uint64_t step = (std::uint64_t{1} << bits) / 10 * GENERATE(1U, 7U);
  Rig rig({.valid_bits = bits});
  for (std::uint64_t frame = 0; frame < 35; ++frame) {
    REQUIRE(rig.run([&] { rig.pass("work", 1000); }) == "work=1000");
    REQUIRE(rig.timer.results()[0].start_ns == static_cast<std::int64_t>(frame * step));
    rig.driver.clock_ticks += step - 1000;
  }
}

TEST_CASE("stamps that run backwards or are zero are invalid, and equal ones are 0 ns") {
  Rig rig({.valid_bits = GENERATE(52U, 64U)});
  rig.driver.clock_ticks = uptime;
  CHECK(rig.run([&] {
    rig.pass_at("backwards", uptime + 1000, uptime + 990);
    rig.pass_at("ends at zero", uptime, 0);
    rig.pass_at("starts at zero", 0, uptime);
    rig.pass_at("instant", uptime + 5, uptime + 5);
    rig.pass_at("sound", uptime + 5, uptime + 2000);
  }) == "instant=0 sound=1995");
  CHECK(rig.losses() == "passes_invalid=3");
  CHECK(rig.timer.results()[1].start_ns == 5);
}

TEST_CASE("a zero is no stamp, even where the counter wraps inside the frame") {
  Rig rig({.valid_bits = 36});
  rig.driver.clock_ticks = turn_36 - 100;
  CHECK(rig.run([&] {
             rig.pass_at("ends at zero", turn_36 - 50, 0);
             rig.pass_at("starts at zero", 0, 50);
           })
            .empty());
  CHECK(rig.losses() == "passes_invalid=2");
}

TEST_CASE("a zero never becomes the origin of the timeline") {
  Rig rig;
  rig.driver.clock_ticks = 0;
  CHECK(rig.run([&] { rig.pass_at("first", uptime, uptime + 10); }) == "first=10");
  CHECK_FALSE(rig.timer.results().frame());
  CHECK(rig.run([&] { rig.pass("second", 20); }) == "second=20");
  CHECK(rig.timer.results()[0].start_ns == 10);

  rig.driver.clock_ticks = 0;
  CHECK(rig.run([&] { rig.pass("all zeros", 0); }) == "none");
  CHECK(rig.losses() == "frames_lost=2");
}

TEST_CASE("a fractional period is kept") {
  Rig rig({.period_ns = 52.0833F});
  CHECK(rig.run([&] { rig.pass("main", 192'000); }) == "main=9999994");
  CHECK(rig.timer.results().frame()->duration_ns() == 9'999'994);
  CHECK(rig.run([&] { rig.pass("long", 192'000'000); }) == "long=9999993896");
  CHECK(gpu::TickRate::from_frequency(25'000'000).duration_ns(1, 25'001) == 1'000'000);
}

TEST_CASE("large stamps lose no precision") {
  Rig rig;
  rig.driver.clock_ticks = uptime;
  CHECK(rig.run([&] { rig.pass("main", 1'000'000); }) == "main=1000000");
  rig.driver.clock_ticks = 1'700'000'000'000'000'000;
  CHECK(rig.run([&] { rig.pass("main", 100); }) == "main=100");
  rig.driver.clock_ticks = 5;
  CHECK(rig.run([&] { rig.pass("main", 100); }) == "main=100");
}

TEST_CASE("a device that cannot be timed is refused by name, and gets no command") {
  constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto [features, error] = GENERATE_COPY(table<fake::Features, Error>({
      {{.valid_bits = 0}, Error::no_timestamps},
      {{.period_ns = 0}, Error::bad_period},
      {{.period_ns = -1}, Error::bad_period},
      {{.period_ns = not_a_number}, Error::bad_period},
      {{.period_ns = infinity}, Error::bad_period},
      {{.queue_flags = VK_QUEUE_TRANSFER_BIT, .host_query_reset = false}, Error::needs_host_reset},
  }));
  Rig rig(features);
  CHECK(rig.opened.error == error);
  CHECK_FALSE(rig.timer.enabled());
  CHECK_FALSE(Timer::create(rig.driver.pool()));
  CHECK(rig.run([&] { CHECK_FALSE(rig.pass("main", 5)); }) == "none");
  CHECK(rig.commands.stamps().size() + rig.commands.resets() + rig.driver.pools_created == 0);
  CHECK(rig.losses().empty());
}

TEST_CASE("bad options, a missing function and a failed pool are refused by name") {
  Rig rig;
  const auto error_of = [&](const gpu::TimerOptions& options) {
    return rig.timer.open(rig.driver.pool(), options).error;
  };
  CHECK(error_of({.capacity = 513}) == Error::over_capacity);
  CHECK(error_of({.frames_in_flight = 5}) == Error::over_capacity);
  CHECK(error_of({.frames_in_flight = 0}) == Error::bad_frames);
  CHECK(error_of({.budget_percent = 0}) == Error::bad_budget);
  CHECK(error_of({.budget_percent = std::nan("")}) == Error::bad_budget);
  rig.driver.create_result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  CHECK(error_of({}) == Error::device_failed);
  rig.driver.vk.vkResetQueryPool = nullptr;
  CHECK(error_of({}) == Error::missing_function);
  CHECK_FALSE(rig.timer.enabled());
}

TEST_CASE("the period can be refreshed") {
  Rig rig({.period_ns = 2});
  CHECK(rig.run([&] { rig.pass("main", 100); }) == "main=200");
  CHECK(rig.timer.set_period(std::nan("")).error == Error::bad_period);
  CHECK(rig.timer.period_ns() == 2);
  CHECK(rig.timer.set_period(0.5));
  CHECK(rig.run([&] { rig.pass("main", 100); }) == "main=50");
}

TEST_CASE("the fake driver notices broken rules") {
  Rig rig({.host_query_reset = false});
  auto& pool = rig.timer.device();
  gpu::Stamp stamp{};
  pool.read({0, 1}, &stamp);
  pool.stamp(rig.commands, 0);
  pool.stamp(rig.commands, 1'000'000);
  rig.commands.begin_rendering();
  pool.record_reset(rig.commands, {0, 1});
  rig.driver.submit(rig.commands);
  rig.driver.vk.vkResetQueryPool(rig.driver.device(), pool.handle(), 0, 1);
  pool.stamp(rig.commands, 1);
  rig.finish();
  CHECK(rig.driver.take_violations() ==
        std::vector<std::string>{
            "a read of a query never reset", "queries beyond the end of the pool",
            "a reset inside a render pass", "host reset is not enabled",
            "host reset of a query in flight", "a stamp on a query that was not reset"});
}
