// The time between polls: a wait, work, or not known.
#include "scripted_host.hpp"

namespace {

constexpr std::uint64_t us = 1000;

/// A fake clock on which a thread can also sleep.
struct ThreadClock : FakeClock {
  std::uint64_t asleep_ns = 0;
  int cpu_reads = 0;
  std::uint64_t thread_cpu_ns() noexcept { return ++cpu_reads, now() - asleep_ns; }
};

template <class Clock>
struct PollingHost : ScriptedHost<Recorder<Clock, 8>> {
  PollingHost() { this->start(); }

  void poll(Poll answer) {
    this->recorder.end_call(this->recorder.begin_call(Call::wait), {.poll = answer});
  }
  void fail(std::uint64_t fence = 1) { poll({Poll::Answer::pending, fence}); }
  void succeed(std::uint64_t fence = 1) { poll({Poll::Answer::done, fence}); }
  void read_counter(std::uint64_t value) { poll({Poll::Answer::counter, 9, value}); }

  /// Falling asleep and waking take some CPU time.
  void nap(std::uint64_t ns) {
    this->spend(ns);
    this->recorder.clock().asleep_ns += ns - 15 * us;
  }

  template <class Gap>
  void fail_times(int count, Gap&& gap) {
    while (count-- > 0) fail(), gap();
  }
  void spin(int count) {
    fail_times(count, [this] { this->spend(1 * us); });
  }

  void expect(std::uint64_t wait_ns, std::uint64_t unknown_ns) const {
    CHECK(this->last_row().wait_ns == wait_ns);
    CHECK(this->last_row().between_polls_ns == unknown_ns);
  }
};

using Host = PollingHost<ThreadClock>;
using HostWithNoCpuTime = PollingHost<FakeClock>;

}  // namespace

TEST_CASE_METHOD(Host, "a spin on a fence is a wait, and seldom reads the thread's CPU time") {
  frame_of([&] {
    spend(2 * ms);
    spin(5000);
    succeed();
    spend(3 * ms);
  });
  expect(5 * ms, 0);
  CHECK(last_row().prepare_ns == 5 * ms);
  CHECK(recorder.clock().cpu_reads < 500);
}

TEST_CASE_METHOD(Host, "a loop that polls and naps is a wait") {
  const std::uint64_t nap_ns = GENERATE(60 * us, 1 * ms, 8 * ms);
  frame_of([&] {
    fail_times(2, [&] { nap(nap_ns); });
    succeed();
  });
  expect(2 * nap_ns, 0);
}

TEST_CASE_METHOD(Host, "a polling loop between callbacks is an outside wait") {
  spin(100);
  succeed();
  frame(1);
  expect(0, 0);
  CHECK(last_row().outside_ns == 100 * us);
  CHECK(last_row().outside_wait_ns == 100 * us);
}

TEST_CASE_METHOD(Host, "work between looks at a fence is work, whatever the answer") {
  const std::uint64_t work_ns = GENERATE(60 * us, 2 * ms);
  frame_of([&] {
    fail_times(50, [&] { spend(work_ns); });
    if (GENERATE(false, true)) succeed();
  });
  expect(0, 0);
}

TEST_CASE_METHOD(Host, "work that another program interrupts now and then is still work") {
  frame_of([&] {
    for (int item = 1; item < 30; ++item) {
      fail();
      spend(70 * us);
      if (item % 10 == 0) nap(4 * ms);
    }
    succeed();
  });
  expect(0, 0);
}

TEST_CASE_METHOD(Host, "only the loop is a wait where a host looks, works and then spins") {
  frame_of([&] {
    fail(GENERATE(1, 2));
    spend(4 * ms);
    spin(1000);
    succeed();
  });
  expect(1 * ms, 0);
}

TEST_CASE_METHOD(Host, "one sleep between two looks may be a frame limiter's") {
  const bool ready = GENERATE(false, true);
  frame_of([&] {
    fail();
    nap(10 * ms);
    ready ? succeed() : fail();
  });
  expect(0, ready ? 10 * ms : 0);
}

TEST_CASE_METHOD(Host, "polls that end with no answer are not known to be a wait") {
  frame_of([&] {
    spin(100);
    fail();
    call(Call::submit, 0);
    succeed();
  });
  expect(0, 100 * us);
}

TEST_CASE_METHOD(Host, "looks at many fences, each once, are no loop") {
  frame_of([&] {
    for (std::uint64_t fence = 1; fence <= 8; ++fence) fail(fence), spend(5 * us);
    succeed(100);
    for (int look = 0; look < 100; ++look) succeed(100), spend(5 * us);
  });
  CHECK(last_row().wait_ns == 0);
}

TEST_CASE_METHOD(Host, "a loop may ask about several fences") {
  frame_of([&] {
    for (int turn = 0; turn < 5; ++turn) fail(1), succeed(2), fail(3), nap(1 * ms);
    fail(1), succeed(2), succeed(3);
  });
  expect(5 * ms, 0);
}

TEST_CASE_METHOD(Host, "a counter is waited for until its last change") {
  frame_of([&] {
    for (int turn = 0; turn <= 200; ++turn) read_counter(7 + turn / 100), spend(1 * us);
    spend(5 * ms);
    read_counter(10);
  });
  expect(200 * us, 0);

  frame_of([&] {
    for (int item = 0; item < 20; ++item) read_counter(10 + item / 5), spend(500 * us);
  });
  expect(0, 0);
}

TEST_CASE_METHOD(HostWithNoCpuTime, "with no CPU time, a spin is a wait and a long gap unknown") {
  frame_of([&] { spin(100), succeed(); });
  expect(100 * us, 0);

  const bool ready = GENERATE(false, true);
  frame_of([&] {
    fail_times(4, [&] { spend(1 * ms); });
    ready ? succeed() : fail();
  });
  expect(0, ready ? 4 * ms : 0);
}

TEST_CASE_METHOD(HostWithNoCpuTime, "a marked nap in a polling loop is a wait, and no sleep") {
  frame_of([&] {
    fail_times(4, [&] {
      const SleepScope sleep(recorder);
      spend(1 * ms);
    });
    succeed();
  });
  expect(4 * ms, 0);
  CHECK(last_row().sleep_ns == 0);
}
