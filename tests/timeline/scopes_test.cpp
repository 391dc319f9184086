// Scopes, waits, counters and the macros, on one thread.
#include <cstring>

#include "frameledger/vulkan/timestamps.hpp"
#include "host.hpp"
#include "support/null_driver.hpp"

TEST_CASE("nested scopes are rows of the CPU table, in order") {
  TimelineHost host;
  name_thread(host.recorder, "main");
  host.start();
  host.frame(10 * ms);
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("update");
    host.spend(1 * ms);
    {
      FRAMELEDGER_WAIT("jobs");
      host.spend(2 * ms);
    }
    host.call(Call::submit, 3 * ms);
  });
  const CpuCapture capture = host.capture();
  CHECK_THAT(capture.text,
             contains("\n\nframe\tthread\tdepth\tkind\tlabel\tstart_ns\tduration_ns\tcut\tweight\n"
                      "0\t0\t0\tframe\tframe\t0\t10000000\t0\t1\n"
                      "1\t0\t0\tframe\tframe\t10000000\t6000000\t0\t1\n"
                      "1\t0\t1\tscope\tupdate\t10000000\t6000000\t0\tNA\n"
                      "1\t0\t2\tthread_wait\tjobs\t11000000\t2000000\t0\tNA\n"
                      "1\t0\t2\tsubmit\tsubmit\t13000000\t3000000\t0\tNA\n"));
  CHECK(capture.thread_name(0) == "main");
}

TEST_CASE("a scope that reaches outside a frame is cut to each frame that it overlaps") {
  TimelineHost host;
  host.start();
  host.spend(1 * ms);
  {
    FRAMELEDGER_SCOPE("level");
    host.frame(2 * ms);
    host.frame_of([&] { host.scope("step", 4 * ms); });
    host.spend(1 * ms);
  }
  host.frame(2 * ms);
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "level 1+2>");
  CHECK(capture.story(1) == "level <0+4> >step 0+4");
  CHECK(capture.story(2) == "level <0+1");
}

TEST_CASE("a macro's name may change from one run to the next") {
  TimelineHost host;
  host.start();
  struct Job {
    char name[8];
  } job{};
  host.frame_of([&] {
    for (const char* name : {"first", "second"}) {
      std::strcpy(job.name, name);
      const Job& fixed = job;
      FRAMELEDGER_SCOPE(name);
      FRAMELEDGER_SCOPE(fixed.name);
      FRAMELEDGER_SCOPE(std::string(name) + "!");
      host.spend(1 * ms);
    }
  });
  CHECK(host.capture().story(0) ==
        "first 0+1 >first 0+1 >>first! 0+1 second 1+1 >second 1+1 >>second! 1+1");
}

TEST_CASE("a name that only begins and ends like a literal is not taken for one") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    for (const std::string name : {"a", "b"}) {
      FRAMELEDGER_SCOPE("job '" + name + "'");
      FRAMELEDGER_WAIT("a" == name ? "yes" : "no");
      host.spend(1 * ms);
    }
  });
  CHECK(host.capture().story(0) == "job 'a' 0+1 >yes 0+1 job 'b' 1+1 >no 1+1");
  static_assert(detail::is_fixed_name(R"("say \"" "hello\\")"));
}

TEST_CASE("the macros go to the recorder that is running, and otherwise nowhere") {
  const auto marked = [](auto& host) {
    FRAMELEDGER_SCOPE("marked");
    FRAMELEDGER_COUNT("draws", 2);
    host.spend(1 * ms);
  };
  for (const char* earlier_name : {"a", "marked"}) {
    TimelineHost host;
    marked(host);
    host.start();
    host.frame_of([&] { host.scope(earlier_name, 0), marked(host), marked(host); });
    CHECK(host.last_row().named[0] == 4);
    host.recorder.stop();
    marked(host);
    const CpuCapture capture = host.capture();
    CHECK(capture.story(0) == earlier_name + std::string(" 0+0 marked 0+1 marked 1+1"));
    CHECK_THAT(capture.text, contains("\tcounter_draws\n"));
  }
  TimelineHost().start();  // and destroyed while it runs
  CHECK(detail::running_sink() == nullptr);
}

TEST_CASE("a recorder that is started again forgets its frames, and keeps open scopes") {
  TimelineHost host;
  host.start();
  FRAMELEDGER_SCOPE("program");
  host.frames(5, 1 * ms);
  host.recorder.stop();
  host.start();
  host.frame_of([&] { host.scope("step", 2 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.frames.size() == 1);
  CHECK(capture.story(0) == "program <0+2> >step 0+2");
}

TEST_CASE("a registered scope is on the timeline, and has its column") {
  TimelineHost host;
  const ScopeId physics = host.recorder.add_scope("physics");
  host.start();
  host.frame_of([&] {
    const CpuScope scope(host.recorder, physics);
    host.scope("solve", 3 * ms);
  });
  CHECK(host.last_row().named[0] == 3 * ms);
  CHECK(host.capture().story(0) == "physics 0+3 >solve 0+3");
}

TEST_CASE("a counter with no column to go to is named in a warning") {
  TimelineHost<Recorder<FakeClock, 8, Timeline<little>>> host;
  host.start();
  host.frame_of([&] { count(host.recorder, "draws"), host.spend(1); });
  CHECK_THAT(host.capture().text, contains("counters need columns"));
}

TEST_CASE("a pass goes to the timer that passes are routed to") {
  TimelineHost host;
  const auto timer = std::make_unique<vulkan::Timer<>>();
  const NullTable table = null_table();
  REQUIRE(timer->open({table, null_queue()}, {.every_pass = true}));
  host.start();
  const VkCommandBuffer commands = nullptr;
  const gpu::Frame frame = timer->begin_frame(commands);
  { FRAMELEDGER_PASS(commands, "before the route"); }
  host.recorder.route_passes(*timer);
  { FRAMELEDGER_PASS(commands, "shadow"); }
  { const RoutedPass pass(host.recorder, commands, std::string("bloom")); }
  timer->end_frame(commands);
  timer->collect(frame);
  std::string passes;
  timer->for_each_pass([&](std::string_view name, std::uint64_t) { (passes += name) += ' '; });
  CHECK(passes == "shadow bloom ");
}

TEST_CASE("an overlay reads the last frame, and the last hitch") {
  TimelineHost host;
  host.start();
  std::string seen;
  const auto list = [&](const CpuSpan& span) {
    seen += fmt::format("{} {}+{} {};", span.name, span.offset_ns / ms, span.duration_ns / ms,
                        span.on_frame_thread);
  };
  CHECK_FALSE(host.recorder.read_last_frame(list));
  host.frames(10, 4 * ms);
  CHECK_FALSE(host.recorder.read_last_hitch(list));
  host.frame_of([&] { host.spend(1 * ms), host.scope("load", 29 * ms); });
  host.frames(10, 4 * ms);
  host.frame_of([&] { host.scope("draw", 4 * ms); });
  CHECK(host.recorder.read_last_frame(list).serial == host.last_row().serial);
  CHECK(host.recorder.read_last_hitch(list).interval_ns == 30 * ms);
  CHECK(seen == "draw 0+4 true;load 1+29 true;");
}

TEST_CASE("the plain forms take the null recorder") {
  NullRecorder recorder;
  const Scope scope(recorder, "a");
  const Wait wait(recorder, "b");
  const RoutedPass pass(recorder, nullptr, "c");
  end_scope(begin_scope(recorder, "d"));
  count(recorder, "e");
  name_thread(recorder, "f");
  CHECK_FALSE(recorder.read_last_frame([](const CpuSpan&) {}));
}
