// Timed calls and marks on the timeline, and the frame's own columns.
#include "frameledger/vulkan/hooks.hpp"
#include "host.hpp"
#include "support/null_driver.hpp"

namespace {

template <class Host>
void poll(Host& host, std::uint64_t ns, Poll::Answer answer) {
  static FunctionName name{"vkGetFenceStatus"};
  const OpenCall open = host.recorder.begin_call(Call::wait, &name);
  host.spend(ns);
  host.recorder.end_call(open, {.poll = {answer, 1}});
}

}  // namespace

TEST_CASE("hooked calls have their functions' names") {
  TimelineHost host;
  NullTable table = null_table();
  const auto hooks = vulkan::instrument(table, host.recorder);
  host.start();
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("draw");
    table.vkEndCommandBuffer(nullptr);
    host.spend(1 * ms);
    table.vkQueueSubmit(nullptr, 0, nullptr, VK_NULL_HANDLE);
  });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "draw 0+1 >vkEndCommandBuffer 0+0 >vkQueueSubmit 1+0");
  CHECK(capture.frames.at(0).back().kind == "submit");
}

TEST_CASE("texture and sleep marks are spans") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    {
      const TextureScope texture(host.recorder);
      host.call(Call::wait, 2 * ms);
    }
    const SleepScope sleep(host.recorder);
    host.spend(3 * ms);
  });
  CHECK(host.capture().story(0) == "texture 0+2 >wait 0+2 sleep 2+3");
}

TEST_CASE("a loop that spins on a poll is one span, and a poll before work is not") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    for (int spin = 0; spin < 10'000; ++spin)
      poll(host, 200, Poll::Answer::pending), host.spend(100);
    poll(host, 0, Poll::Answer::done);
    poll(host, 1 * ms, Poll::Answer::pending);
    host.spend(5 * ms);
    poll(host, 1 * ms, Poll::Answer::pending);
    host.spend(2 * ms);
  });
  host.frame(1 * ms);
  host.frame_of([&] { host.scope("next", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "vkGetFenceStatus 0+3 vkGetFenceStatus 3+1 vkGetFenceStatus 9+1");
  CHECK(capture.story(1) == "");
  CHECK(capture.story(2) == "next 0+1");
  CHECK(capture.counter("cpu_spans_dropped") == 0);
}

TEST_CASE("only a wait's own time on the frame's thread is taken from CPU work") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    on_another_thread([&] {
      FRAMELEDGER_WAIT("idle");
      host.spend(16 * ms);
    });
    {
      const SleepScope sleep(host.recorder);
      FRAMELEDGER_WAIT("limiter");
      host.spend(32 * ms);
    }
    FRAMELEDGER_WAIT("jobs");
    host.spend(1 * ms);
    host.scope("a job that it helps with", 2 * ms);
    host.call(Call::wait, 4 * ms);
    FRAMELEDGER_WAIT("lock");
    host.spend(8 * ms);
  });
  CHECK(host.last_row().thread_wait_ns == 9 * ms);
  CHECK(host.last_row().cpu_work_ns() == 18 * ms);
  host.frame(1 * ms);
  CHECK(host.last_row().thread_wait_ns == 0);
}

TEST_CASE("a frame has its thread's CPU time, unless it is very short") {
  TimelineHost host;
  host.start();
  FakeCpuClock& clock = host.recorder.clock();
  host.frame_of([&] { clock.run_ns(3 * ms), clock.advance_ns(5 * ms); });
  host.frame(4 * ms);
  host.frame_of([&] { clock.run_ns(1000); });
  host.frame_of([&] { clock.run_ns(7 * ms), clock.advance_ns(1 * ms); });
  const std::string text = host.capture().text;
  CHECK_THAT(text, contains("\tthread_cpu_ns\n0\t8000000\t"));
  for (const char* cell : {"\t3000000\n1\t", "\t0\n2\t", "\tNA\n3\t", "\t7000000\n\n"}) {
    CHECK_THAT(text, contains(cell));
  }
}

TEST_CASE("a clock with no CPU time gives no such column") {
  TimelineHost<Recorder<FakeClock, 8, Timeline<little>>> host;
  host.start();
  host.frame(1 * ms);
  CHECK_THAT(host.capture().text, !contains("thread_cpu_ns"));
}

TEST_CASE("ticks become nanoseconds on the frames' axis") {
  TimelineHost<Recorder<ScriptedCounter, 64, Timeline<little>>> host;
  host.start();
  host.frames(20, 10 * ms);
  host.frame_of([&] { host.spend(3 * ms), host.scope("step", 5 * ms), host.spend(2 * ms); });
  const std::uint64_t start_ns = host.last_row().start_ns - host.recorder.row(0).start_ns;
  const TableRow step = host.capture().frames.at(20).at(1);
  CHECK(double(step.start_ns - start_ns) == Approx(3 * ms).margin(5));
  CHECK(double(step.duration_ns) == Approx(5 * ms).margin(5));
}

TEST_CASE("among very brief frames, a layer's timeline has a slow frame from its first long call") {
  constexpr TimelineOptions layer{.spans = 256, .frame_spans = 32, .calls_only = true};
  TimelineHost<Recorder<FakeClock, 4096, Timeline<layer>>> host;
  host.start();
  CHECK(detail::running_sink() == nullptr);
  for (int frame = 0; frame < 2000; ++frame) {
    host.frame_of([&] {
      host.call(Call::end, 100);
      host.call(Call::submit, frame == 1500 ? 9 * ms : 100);
      host.call(Call::present, 100);
    });
  }
  const CpuCapture capture = host.capture();
  CHECK(capture.story(1500) == "submit 0+9 present 9+0");
  int sampled = 0;
  for (const auto& [frame, rows] : capture.frames) {
    if (capture.weight(frame) == 0) continue;
    ++sampled;
    CHECK(capture.story(frame) == "end 0+0 submit 0+0 present 0+0");
  }
  CHECK(sampled >= 2);
}
