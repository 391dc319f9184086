// Scopes on many threads, and on fibers. These run under ThreadSanitizer too.
#include <atomic>
#include <latch>
#include <optional>

#include "frameledger/flight_file.hpp"
#include "frameledger/snapshot.hpp"
#include "frameledger/stream.hpp"
#include "host.hpp"
#include "support/files.hpp"

TEST_CASE("a job that spans frames is in each of them, under its thread's name") {
  TimelineHost host;
  host.start();
  std::latch began(1), may_end(1);
  std::thread worker([&] {
    FRAMELEDGER_THREAD("worker");
    FRAMELEDGER_SCOPE("job");
    began.count_down();
    may_end.wait();
  });
  began.wait();
  host.frames(2, 3 * ms);
  host.frame_of([&] {
    {
      FRAMELEDGER_WAIT("jobs");
      host.spend(2 * ms);
      may_end.count_down();
      worker.join();
    }
    host.spend(1 * ms);
  });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "| worker: job 0+3>");
  CHECK(capture.story(1) == "| worker: job <0+3>");
  CHECK(capture.story(2) == "jobs 0+2 | worker: job <0+2");
}

TEST_CASE("a thread keeps the name that it gave before the capture") {
  TimelineHost host;
  std::latch named(1), started(1);
  std::thread worker([&] {
    FRAMELEDGER_THREAD("early");
    named.count_down();
    started.wait();
    host.scope("job", 1 * ms);
  });
  named.wait();
  host.start();
  host.frame_of([&] { started.count_down(), worker.join(); });
  CHECK(host.capture().story(0) == "| early: job 0+1");
}

#if defined(__linux__)
TEST_CASE("far more threads than rings come and go, and each has the system's name for it") {
  TimelineHost host;
  host.start();
  for (int frame = 0; frame < 30; ++frame) {
    host.frame_of([&] {
      for (int thread = 0; thread < 10; ++thread) {
        on_another_thread([&] {
          pthread_setname_np(pthread_self(), std::to_string(thread).c_str());
          host.scope(std::to_string(thread), 1 * ms);
        });
      }
    });
  }
  const CpuCapture capture = host.capture();
  std::set<int> threads;
  for (const auto& [frame, rows] : capture.frames) {
    for (const TableRow& row : std::span(rows).subspan(1)) {
      CHECK(capture.thread_name(row.thread) == row.label);
      threads.insert(row.thread);
    }
  }
  CHECK(threads.size() == 300);
}
#endif

TEST_CASE("a thread that finds no ring has its scopes counted as dropped") {
  constexpr TimelineOptions two{
      .spans = 512, .frame_spans = 64, .threads = 2, .thread_events = 256};
  TimelineHost<Recorder<FakeClock, 8, Timeline<two>>> host;
  host.start();
  host.frame_of([&] {
    on_another_thread([&] {
      FRAMELEDGER_THREAD("second");
      FRAMELEDGER_SCOPE("kept");
      on_another_thread([&] { host.scope("lost", 1 * ms), host.scope("lost", 1 * ms); });
    });
  });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "| second: kept 0+2");
  CHECK(capture.counter("cpu_spans_dropped") == 2);
}

TEST_CASE("a scope that ends on another thread keeps its time, and takes no false children") {
  TimelineHost host;
  host.start();
  std::optional<Scope> fiber;
  host.frame_of([&] {
    fiber.emplace(host.recorder, "fiber");
    host.scope("other work", 2 * ms);
    on_another_thread([&] { host.spend(1 * ms), fiber.reset(); });
    host.scope("later", 1 * ms);
  });
  host.frame_of([&] { host.scope("next", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "other work 0+2 later 3+1 | fibers: fiber 0+3");
  CHECK(capture.story(1) == "next 0+1");
}

TEST_CASE("fibers that take turns on one thread each keep their time") {
  TimelineHost host;
  host.start();
  std::optional<Scope> fibers[3];
  host.frame_of([&] {
    for (int at = 0; at < 3; ++at)
      fibers[at].emplace(host.recorder, std::to_string(at)), host.spend(ms);
    for (auto& fiber : fibers) fiber.reset(), host.spend(1 * ms);
  });
  host.frame(1 * ms);
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "0 0+3 | fibers: 1 1+3 | fibers: 2 2+3");
  CHECK(capture.story(1) == "");
}

TEST_CASE("a frame that moves between threads has a row for each stretch") {
  TimelineHost host;
  host.start();
  host.recorder.begin_frame();
  host.spend(2 * ms);
  on_another_thread([&] {
    FRAMELEDGER_THREAD("render");
    host.recorder.adopt_frame();
    {
      FRAMELEDGER_WAIT("jobs");
      host.spend(3 * ms);
    }
    host.recorder.end_frame();
  });
  CHECK(host.last_row().thread_wait_ns == 3 * ms);
  CHECK(host.last_row().thread_cpu_cell == 0);
  const CpuCapture capture = host.capture();
  const std::vector<TableRow>& rows = capture.frames.at(0);
  CHECK(rows[0].duration_ns == 2 * ms);
  CHECK(rows[1].duration_ns == 3 * ms);
  CHECK(capture.thread_name(rows[1].thread) == "render");
}

TEST_CASE("threads mark, poll and pass scopes on while frames end and captures are written") {
  using Everything = Recorder<DefaultClock, 1024, Timeline<little>, Scopes<4>, Flight<16>>;
  const auto recorder = std::make_unique<Everything>();
  const ScratchFolder folder;
  const auto stream = std::make_unique<Stream<Everything>>(*recorder);
  REQUIRE(recorder->arm_flight({.frames_after = 2}));
  std::atomic<Scope*> passed = nullptr;
  const auto work = [&] {
    FRAMELEDGER_THREAD("worker");
    for (int job = 0; job < 20; ++job) {
      FRAMELEDGER_SCOPE("job");
      FRAMELEDGER_COUNT("jobs", 1);
      recorder->end_call(recorder->begin_call(Call::wait), {.poll = {Poll::Answer::pending}});
      delete passed.exchange(new Scope(*recorder, "fiber"));
      std::this_thread::yield();
    }
  };
  REQUIRE(stream->start(folder / "a.tsv", {.warmup_frames = 0}));
  std::atomic<bool> done = false;
  std::thread pool([&] {
    for (int round = 0; round < 3; ++round) {
      std::vector<std::thread> workers(64);
      for (std::thread& worker : workers) worker = std::thread(work);
      for (std::thread& worker : workers) worker.join();
    }
    done = true;
  });
  std::vector<std::string> flights;
  std::thread writer([&] {
    while (!done && stream->drain()) {
      if (flights.size() < 5 && save_flight(folder / "hitch.tsv", *recorder)) {
        flights.push_back(read_file(folder / "hitch.tsv"));
      }
      std::this_thread::yield();
    }
  });
  for (int frame = 0; !done || frame < 10; ++frame) {
    const FrameScope callback(*recorder);
    recorder->trigger_flight();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  pool.join();
  writer.join();
  delete passed.load();
  REQUIRE(stream->finish());
  for (const std::string& flight : flights) CHECK_FALSE(CpuCapture(flight).frames.empty());
  CHECK_THAT(CpuCapture(read_file(folder / "a.tsv")).text, contains("\tcounter_jobs"));
}

TEST_CASE("a snapshot is written on another thread while frames go on") {
  TimelineHost host;
  host.start({.when_full = WhenFull::overwrite});
  for (int frame = 0; frame < 50; ++frame) host.busy_frame(10 * ms, 2);
  const Snapshot snapshot(host.recorder, 0.2);
  const ScratchFolder folder;
  Result written;
  std::thread writer([&] { written = write_capture(folder / "last.tsv", snapshot); });
  for (int frame = 0; frame < 5000; ++frame) host.busy_frame(6 * ms, 3);
  writer.join();
  REQUIRE(written);
  const CpuCapture capture(read_file(folder / "last.tsv"));
  CHECK(capture.counter("frames") == 20);
  CHECK(capture.story(19) == "work 0+5 work 5+5");
}
