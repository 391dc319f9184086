// Hosts with several threads. This file is also built with ThreadSanitizer.
#include <atomic>
#include <mutex>
#include <vector>

#include "frameledger/flight_file.hpp"
#include "frameledger/live.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "scripted_host.hpp"
#include "support/files.hpp"

using Host = ScriptedHost<>;

namespace {

/// Runs `body` again and again on a thread of its own, for as long as it lives.
class Busy {
 public:
  template <class Body>
  explicit Busy(Body body)
      : thread_([this, body]() mutable {
          do {
            body();
            std::this_thread::yield();
          } while (!done_);
        }) {}
  ~Busy() {
    done_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

void wait_until(const std::atomic<bool>& flag) {
  while (!flag) std::this_thread::yield();
}

}  // namespace

TEST_CASE_METHOD(Host, "other threads' calls get columns of their own") {
  start();
  frame_of([&] {
    on_another_thread([&] {
      call(Call::end, 1);
      call(Call::submit, 20);
      call(Call::wait, 300);
      call(Call::pipeline, 4000);
      call(Call::allocate, 50'000, -2);
      recorder.timed(Call::present, [&] { call(Call::present, 600'000); });
      const SleepScope sleep(recorder);
      const TextureScope outer(recorder);
      const TextureScope inner(recorder);
      call(Call::submit, 7'000'000);
    });
  });
  const Row& row = last_row();
  CHECK(row.prepare_ns == row.interval_ns);
  CHECK(row.sleep_ns == 0);
  CHECK(row.other_end_ns == 1);
  CHECK(row.other_submit_ns == 20);
  CHECK(row.other_wait_ns == 300);
  CHECK(row.other_pipeline_ns == 4000);
  CHECK(row.other_allocate_ns == 50'000);
  CHECK(row.other_present_ns == 600'000);
  CHECK(row.other_texture_ns == 7'000'000);
  CHECK(row.present_calls == 1);
  CHECK(recorder.counters().incidents[1] == 1);  // the allocation that failed

  frame_of([&] { call(Call::present, 2); });
  CHECK(last_row().present_interval_ns == 7'000'002);
  CHECK(last_row().other_wait_ns == 0);
}

TEST_CASE_METHOD(Host, "threaded video charges the thread that begins the frame") {
  start();
  on_another_thread([&] { frame_of([&] { call(Call::submit, 5); }); });
  CHECK(last_row().submit_ns == 5);
  CHECK_FALSE(recorder.owns_frame());
  call(Call::wait, 7);
  frame(1);
  CHECK(last_row().other_wait_ns == 7);
  CHECK(last_row().outside_wait_ns == 0);
}

TEST_CASE_METHOD(Host, "a job system hands the frame from thread to thread") {
  start();
  recorder.begin_frame();
  call(Call::wait, 1);
  on_another_thread([&] {
    call(Call::end, 20);
    recorder.adopt_frame();
    call(Call::submit, 300);
  });
  call(Call::end, 4000);
  recorder.end_frame();
  const Row& row = last_row();
  CHECK(row.wait_ns == 1);
  CHECK(row.submit_ns == 300);
  CHECK(row.prepare_ns == 4020);
  CHECK(row.other_end_ns == 4020);
}

TEST_CASE_METHOD(Host, "a frame that changes hands keeps all that it had") {
  start();
  frame_of([&] { call(Call::present, 1); });
  recorder.begin_frame();
  call(Call::pipeline, 20);
  call(Call::present, 300);
  on_another_thread([&] { recorder.end_frame(); });
  CHECK(last_row().pipeline_ns == 20);
  CHECK(last_row().present_calls == 1);
  CHECK(last_row().present_interval_ns == 320);

  recorder.begin_frame();
  recorder.timed(Call::wait, [&] { recorder.clock().advance_ns(-5); });
  spend(100);
  on_another_thread([&] { recorder.end_frame(); });
  CHECK(recorder.counters().clock_faults == 1);
}

TEST_CASE_METHOD(Host, "the longest gap between presents is kept, whichever thread ended it") {
  start();
  frame_of([&] { call(Call::present, 1); });
  const std::uint64_t own_ns = GENERATE(5, 50);
  frame_of([&] {
    call(Call::present, own_ns);
    on_another_thread([&] {
      call(Call::present, 30);
      call(Call::present, 2);
    });
  });
  CHECK(last_row().present_calls == 3);
  CHECK(last_row().present_interval_ns == std::max<std::uint64_t>(own_ns, 30));
}

TEST_CASE_METHOD(Host, "another thread's clock that steps back adds nothing") {
  start();
  frame_of([&] {
    spend(100);
    on_another_thread(
        [&] { recorder.timed(Call::wait, [&] { recorder.clock().advance_ns(-5); }); });
  });
  CHECK(last_row().other_wait_ns == 0);
}

TEST_CASE_METHOD(Host, "a texture mark left open on another thread ends with its capture") {
  start();
  on_another_thread([&] { frame(1); });
  recorder.begin_texture();
  recorder.stop();
  recorder.end_texture();
  on_another_thread([&] { start(); });
  call(Call::submit, 7);
  frame(1);
  CHECK(last_row().other_submit_ns == 7);
}

TEST_CASE_METHOD(Host, "a thread that loses the frame during a call is charged up to that moment") {
  start();
  std::atomic<bool> waiting = false;
  std::atomic<bool> released = false;
  std::thread first([&] {
    recorder.begin_frame();
    recorder.timed(Call::wait, [&] {
      waiting = true;
      wait_until(released);
    });
  });
  wait_until(waiting);
  spend(10);
  recorder.adopt_frame();
  spend(200);
  released = true;
  first.join();
  recorder.end_frame();
  CHECK(last_row().wait_ns == 10);
  CHECK(last_row().prepare_ns == 200);
  CHECK(last_row().other_wait_ns == 200);
}

TEST_CASE_METHOD(Host, "a wait is counted in full however often the frame changes hands") {
  start();
  recorder.begin_frame();
  recorder.timed(Call::wait, [&] {
    spend(1 * ms);
    on_another_thread([&] {
      recorder.adopt_frame();
      spend(10 * ms);
      on_another_thread([&] { recorder.adopt_frame(); });
    });
    spend(1 * ms);
  });
  recorder.end_frame();
  CHECK(last_row().wait_ns == 1 * ms);
  CHECK(last_row().other_wait_ns == 11 * ms);
}

TEST_CASE_METHOD(Host, "any number of threads may own the frame in turn, and go on calling") {
  constexpr int threads = 40;
  start();
  std::mutex frame_marks;
  std::atomic<int> finished = 0;
  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (int worker = 0; worker < threads; ++worker) {
    workers.emplace_back([&] {
      {
        const std::lock_guard lock(frame_marks);
        frame(10);
      }
      recorder.timed(Call::end, [] {});
      // Relaxed, so that nothing orders that call before the next owner's marks.
      finished.fetch_add(1, std::memory_order_relaxed);
      while (finished.load(std::memory_order_relaxed) != threads) std::this_thread::yield();
    });
    while (finished.load(std::memory_order_relaxed) != worker + 1) std::this_thread::yield();
  }
  for (std::thread& worker : workers) worker.join();
  REQUIRE(recorder.row_count() == threads);
  for (int index = 0; index < threads; ++index) CHECK(recorder.row(index).prepare_ns == 10);
}

TEST_CASE("a hitch keeps its own request while the next capture starts") {
  ScriptedHost<Recorder<FakeClock, 16, Flight<8>>> host;
  const ScratchFolder folder;
  REQUIRE(host.recorder.arm_flight({.threshold_ms = 5, .frames_after = 0}));
  host.start({.seconds = 77});
  host.frame(10 * ms);
  Result saved;
  std::thread saver([&] { saved = save_flight(folder / "hitch.tsv", host.recorder); });
  host.start({.seconds = 5});
  saver.join();
  REQUIRE(saved);
  CHECK_THAT(read_file(folder / "hitch.tsv"), contains("# request: seconds=77 "));
}

TEST_CASE("phases sum while workers race for the frame and keep calling") {
  constexpr std::size_t frames = 3000;
  const auto recorder = std::make_unique<Recorder<MonotonicClock, frames, Scopes<2>>>();
  std::mutex frame_marks;
  recorder->start({.warmup_frames = 0, .frames = frames});
  const auto work = [&] {
    const ScopeId job = recorder->add_scope("job");
    while (!recorder->finished()) {
      {
        const std::lock_guard lock(frame_marks);
        recorder->in_frame() ? recorder->end_frame() : recorder->begin_frame();
      }
      const CpuScope scope(*recorder, job);
      recorder->timed(Call::wait, [] { std::this_thread::yield(); });
      recorder->timed(Call::present, [] {});
      const TextureScope texture(*recorder);
    }
  };
  std::vector<std::thread> workers;
  workers.reserve(6);
  for (int worker = 0; worker < 6; ++worker) workers.emplace_back(work);
  for (std::thread& worker : workers) worker.join();

  REQUIRE(recorder->row_count() == frames);
  CHECK(recorder->counters().dropped_frames == 0);
  for (std::size_t index = 0; index + 1 < frames; ++index) {
    const Row& row = recorder->row(index);
    REQUIRE(sum_of_phases(row) == row.interval_ns);
    REQUIRE(row.start_ns + row.interval_ns == recorder->row(index + 1).start_ns);
  }
}

TEST_CASE("a stream, a flight recorder and an overlay read while frames run") {
  using Everything = Recorder<FakeClock, 64, Scopes<1>, Flight<16>, Live<8>>;
  ScriptedHost<Everything> host;
  Everything& recorder = host.recorder;
  const ScratchFolder folder;
  const auto stream = std::make_unique<Stream<Everything>>(recorder);
  REQUIRE(recorder.arm_flight({.threshold_ms = 900, .frames_after = 2}));
  REQUIRE(stream->start(folder / "long.tsv", {.warmup_frames = 0}));
  std::atomic<int> faults = 0;
  std::atomic<int> saved = 0;
  std::uint64_t frames = 0;
  {
    const Busy drain([&] { faults += stream->drain() ? 0 : 1; });
    const Busy mailbox([&] { recorder.timed(Call::wait, [] {}); });
    const Busy saver([&] { saved += save_flight(folder / "hitch.tsv", recorder) ? 1 : 0; });
    const Busy overlay([&] {
      const auto recent = recorder.recent_frames();
      for (std::size_t at = 1; at < recent.count; ++at) {
        faults += recent.storage[at] == recent.storage[at - 1] + 1 ? 0 : 1;
      }
      const std::optional<Window> window = recorder.last_window();
      faults += window && window->total_ns[0] != window->total_ns[3] ? 1 : 0;
    });
    for (; frames < 2000 || saved < 2; ++frames) {
      host.frame(1000 * ms + frames);
      if (frames % 16 == 0) std::this_thread::yield();
    }
    on_another_thread([&] { recorder.stop(); });
  }
  CHECK(faults == 0);
  REQUIRE(stream->finish());
  CHECK(stream->rows_written() + recorder.counters().overrun_frames == frames - 1);
}
