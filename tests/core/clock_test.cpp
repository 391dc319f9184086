#include <chrono>

#include "scripted_host.hpp"

namespace {

using CounterHost = ScriptedHost<Recorder<ScriptedCounter, 40'000>>;

template <class Recorder>
std::uint64_t elapsed_ns(const Recorder& recorder) {
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < recorder.row_count(); ++index) {
    total += recorder.row(index).interval_ns;
  }
  return total;
}

template <bool Trusted>
struct CountingCounter {
  static inline int reads = 0;
  static Ticks read() { return static_cast<Ticks>(++reads); }
  static bool trusted() { return Trusted; }
};

}  // namespace

TEST_CASE("the x86 counter is trusted only if it is invariant and the kernel uses it") {
  CHECK(CpuCounter::x86_is_trusted(true, "tsc\n"));
  CHECK_FALSE(CpuCounter::x86_is_trusted(false, "tsc\n"));
  CHECK_FALSE(CpuCounter::x86_is_trusted(true, "hpet\n"));
  CHECK_FALSE(CpuCounter::x86_is_trusted(true, "tsc-early\n"));
}

TEST_CASE("a counter that is not trusted, or is turned off, is never read") {
  CounterClock<CountingCounter<false>> untrusted;
  const Ticks before = MonotonicClock::now();
  CHECK(untrusted.now() >= before);
  CHECK(CountingCounter<false>::reads == 0);
  CHECK(untrusted.name() == std::string("monotonic"));

  CounterClock<CountingCounter<true>> trusted;
  CHECK(trusted.now() == 1);
  CHECK(trusted.name() == std::string("cpu-counter"));
  trusted.use_monotonic();
  CHECK(trusted.now() >= before);
  CHECK(CountingCounter<true>::reads == 1);
}

TEST_CASE("raw ticks become nanoseconds from the first row on") {
  CounterHost host;
  host.start();
  host.frames(300, 10 * ms);
  REQUIRE(host.recorder.row_count() == 300);
  for (std::size_t index = 0; index < 300; ++index) {
    CHECK(host.recorder.row(index).interval_ns == Approx(10 * ms).margin(3));
  }
}

TEST_CASE("rounding does not add up over many short frames") {
  CounterHost host;
  host.start();
  host.frames(30'000, 150);
  CHECK(elapsed_ns(host.recorder) == Approx(30'000 * 150).epsilon(1e-4));
}

TEST_CASE("the scale follows a monotonic clock that is being slewed") {
  CounterHost host;
  host.start();
  host.frames(3000, 10 * ms);
  host.recorder.clock().ticks_per_ns *= 1.0005;
  host.frames(3000, 10 * ms);
  CHECK(host.recorder.counters().clock_faults == 0);
  CHECK(elapsed_ns(host.recorder) == Approx(60e9).epsilon(2e-5));
}

TEST_CASE("a frame in which the counter jumps is dropped, and the others stay right") {
  const double jump_seconds = GENERATE(60.0, -60.0, 0.2);
  CounterHost host;
  host.start();
  host.frames(150, 10 * ms);
  host.recorder.clock().ticks += jump_seconds * 2.596e9;
  host.frames(150, 10 * ms);

  REQUIRE(host.recorder.row_count() == 299);
  CHECK(host.recorder.counters().clock_faults == 1);
  CHECK(host.recorder.counters().dropped_frames == 1);
  CHECK(host.recorder.row(150).dropped_before == 1);
  CHECK(host.recorder.row(150).start_ns == Approx(1510 * ms).margin(100).epsilon(0));
  for (std::size_t index = 0; index < 299; ++index) {
    CHECK(host.recorder.row(index).interval_ns == Approx(10 * ms).margin(3).epsilon(0));
  }
}

TEST_CASE("a jump before the scale is known spoils no row") {
  const int frames_before = GENERATE(0, 1, 2);
  CounterHost host;
  host.recorder.start({.warmup_frames = 0});
  host.frames(frames_before, 10 * ms);
  host.recorder.clock().ticks += 60 * 2.596e9;
  host.frames(100, 10 * ms);
  CHECK(host.recorder.row_count() >= 97);
  for (std::size_t index = 0; index < host.recorder.row_count(); ++index) {
    CHECK(host.recorder.row(index).interval_ns == Approx(10 * ms).margin(3).epsilon(0));
  }
}

TEST_CASE("a pause in a debugger, which both clocks see, is a long frame") {
  CounterHost host;
  host.start();
  host.frames(10, 10 * ms);
  host.frame(600'000 * ms);
  CHECK(host.last_row().interval_ns == Approx(600e9).epsilon(1e-6));
  CHECK(host.recorder.counters().clock_faults == 0);
}

TEST_CASE("a clock that steps back costs that frame alone") {
  ScriptedHost host;
  host.recorder.clock().set_ns(1000);
  host.start();
  host.frame_of([&] {
    host.call(Call::present, 1);
    host.recorder.clock().set_ns(400);
    host.call(Call::wait, 5000);  // the frame as a whole still runs forwards
  });
  CHECK(host.recorder.row_count() == 0);
  CHECK(host.recorder.counters().clock_faults == 1);
  host.frame_of([&] { host.call(Call::present, 70); });
  CHECK(host.last_row().interval_ns == 70);
  CHECK(host.last_row().dropped_before == 1);
  CHECK(host.last_row().present_interval_ns == 0);
}

TEST_CASE("a std::chrono clock will do") {
  struct Microseconds {
    std::chrono::microseconds time{};
    auto now() const {
      return std::chrono::time_point<std::chrono::steady_clock, decltype(time)>(time);
    }
    void advance_ns(std::uint64_t ns) { time += std::chrono::microseconds(ns / 1000); }
  };
  ScriptedHost<Recorder<Microseconds, 4>> host;
  host.start();
  host.frame(3 * ms);
  CHECK(host.last_row().prepare_ns == 3 * ms);
}

TEST_CASE("a capture on the default clock agrees with the monotonic clock within 0.01%") {
  const auto recorder = std::make_unique<Recorder<>>();
  // Each end is bracketed, so a busy machine widens the bounds and cannot fail the test.
  const auto frame = [&] {
    recorder->begin_frame();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const auto before = static_cast<double>(MonotonicClock::now());
    recorder->end_frame();
    return std::pair(before, static_cast<double>(MonotonicClock::now()));
  };
  recorder->start({.seconds = 0.3, .warmup_frames = 0});
  const auto first = frame();
  auto last = first;
  while (!recorder->finished()) last = frame();
  const auto elapsed = static_cast<double>(elapsed_ns(*recorder));
  CHECK(elapsed >= (last.first - first.second) * 0.9999);
  CHECK(elapsed <= (last.second - first.first) * 1.0001);
}

TEST_CASE("a month of uptime loses no nanosecond") {
  ScriptedHost<Recorder<FakeClock, 16>> host;
  host.recorder.clock().set_ns(~Ticks{0} - 1'000'000'000'000'000);  // it wraps on the way
  host.start({.when_full = WhenFull::overwrite});
  constexpr std::uint64_t frame_ns = 25'920'000'001;
  host.frames(100'000, frame_ns);
  CHECK(host.last_row().start_ns == 99'999 * frame_ns);
  CHECK(host.last_row().interval_ns == frame_ns);
  CHECK(host.recorder.counters().dropped_frames == 0);
}
