// Captures that start and stop while other threads are busy. These run under ThreadSanitizer too.
#include <atomic>
#include <functional>
#include <thread>

#include "frameledger/detail/profiler/present_frames.hpp"
#include "frameledger/flight.hpp"
#include "host.hpp"

namespace {

/// Runs `when_read` at each reading, as another thread could at that moment.
struct NosyClock : FakeClock {
  Ticks now() {
    if (when_read) when_read();
    return FakeClock::now();
  }
  std::function<void()> when_read;
};

}  // namespace

TEST_CASE("the timeline is ready by the time that a recorder lets other threads in") {
  const auto recorder = std::make_unique<Recorder<NosyClock, 8, Timeline<little>>>();
  bool was_ready = false;
  // The clock is read just before running() turns true.
  recorder->clock().when_read = [&] { was_ready = recorder->timeline().sink().id != 0; };
  REQUIRE(recorder->start());
  CHECK(was_ready);
}

TEST_CASE("threads may mark and call while captures start, start again and stop") {
  using Frames = frameledger::detail::PresentFrames<
      Recorder<DefaultClock, 64, Timeline<little>, Scopes<4>, Flight<8>>>;
  const auto storage = std::make_unique<Frames>();
  Frames& recorder = *storage;
  const ScopeId job = recorder.add_scope("job");
  const std::function<void()> kinds[] = {
      [&] { recorder.timed(Call::wait, [] {}); },
      [&] { recorder.begin_texture(), recorder.end_texture(); },
      [&] { const CpuScope scope(recorder, job); },
      [&] { const Scope scope(recorder, "named"); },
      [] { FRAMELEDGER_SCOPE("macro"); },
      [] { FRAMELEDGER_COUNT("draws", 1); },
  };
  const std::function<void()>& work = kinds[GENERATE(0, 1, 2, 3, 4, 5)];

  // Relaxed, so that only the recorder orders the two threads.
  std::atomic<int> rounds = 0;
  std::atomic<bool> quit = false;
  std::thread worker([&] {
    for (; !quit; rounds.fetch_add(1, std::memory_order_relaxed)) {
      work();
      std::this_thread::yield();
    }
  });
  const auto let_it_work = [&] {
    const int until = rounds.load(std::memory_order_relaxed) + 2;
    while (rounds.load(std::memory_order_relaxed) < until) std::this_thread::yield();
  };
  for (int capture = 0; capture < 6; ++capture) {
    let_it_work();
    CHECK(recorder.start({.warmup_frames = 0}));
    for (int frame = 0; frame < 3; ++frame) let_it_work(), recorder.end_frame();
    if (capture % 2 != 0) recorder.stop();
  }
  quit = true;
  worker.join();
  recorder.leave_linked_calls();
  CHECK(recorder.row_count() == 2);
}
