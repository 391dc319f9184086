// A full table drops and counts, and one mistake spoils one frame.
#include <atomic>

#include "host.hpp"

TEST_CASE("a scope whose name finds no room is dropped, and its time goes to no other name") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    for (int index = 0; index < 100; ++index) host.scope(std::to_string(index), (index + 1) * ms);
  });
  const CpuCapture capture = host.capture();
  CHECK(capture.counter("cpu_names_dropped") == 100 - little.names);
  REQUIRE(capture.frames.at(0).size() == 1 + little.names);
  for (const TableRow& row : std::span(capture.frames.at(0)).subspan(1)) {
    CHECK(row.duration_ns == (std::stoul(row.label) + 1) * ms);
  }
}

TEST_CASE("a full ring drops scopes and counts them, and the scope around them still ends") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("outer");
    for (int index = 0; index < 2000; ++index) host.scope("inner", 1 * ms);
  });
  host.frame_of([&] { host.scope("next", 1 * ms); });
  const CpuCapture capture = host.capture();
  const std::vector<TableRow>& rows = capture.frames.at(0);
  CHECK(rows.size() - 2 + capture.counter("cpu_spans_dropped") == 2000);
  CHECK(rows[1].duration_ns == 2000 * ms);
  CHECK(rows.back().duration_ns == 1 * ms);
  CHECK(capture.story(1) == "next 0+1");
}

TEST_CASE("a full frame drops scopes and counts them") {
  TimelineHost host;
  host.start();
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("outer");
    std::vector<std::thread> threads;
    threads.reserve(4);
    std::atomic<int> turn = 0;  // all are alive at once, so each has a ring of its own
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        while (turn != thread) std::this_thread::yield();
        for (int index = 0; index < 500; ++index) host.scope("inner", 1 * ms);
        for (++turn; turn != 4;) std::this_thread::yield();
      });
    }
    for (std::thread& thread : threads) thread.join();
  });
  host.frame_of([&] { host.scope("next", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.frames.at(0).size() - 2 + capture.counter("cpu_spans_dropped") == 2000);
  CHECK(capture.story(1) == "next 0+1");
}

TEST_CASE("a scope with no end spoils its own frame alone, and is named") {
  TimelineHost host;
  host.start();
  const bool inside_another = GENERATE(false, true);
  host.frame_of([&] {
    const OpenMark outer = inside_another ? begin_scope(host.recorder, "outer") : OpenMark{};
    begin_scope(host.recorder, "forgotten");
    host.scope("step", 1 * ms);
    end_scope(outer);
  });
  for (int frame = 0; frame < 2; ++frame) host.frame_of([&] { host.scope("step", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == (inside_another ? "outer 0+1 >step 0+1" : "forgotten 0+1> >step 0+1"));
  CHECK(capture.story(1) == "step 0+1");
  CHECK(capture.story(2) == "step 0+1");
  CHECK_THAT(capture.text, contains("# warning: the scope 'forgotten' had no"));
}

TEST_CASE("a texture mark with no end, or no begin, does not reach the next frame") {
  TimelineHost host;
  host.start();
  host.frame_of(
      [&] { host.recorder.end_texture(), host.recorder.begin_texture(), host.spend(ms); });
  host.frame_of([&] { host.scope("step", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.story(0) == "texture 0+1>");
  CHECK(capture.story(1) == "step 0+1");
}

TEST_CASE("a clock that steps back, or a callback with no end, loses that frame alone") {
  TimelineHost host;
  host.recorder.clock().set_ns(1000 * ms);
  host.start();
  FRAMELEDGER_SCOPE("program");
  host.frame_of([&] { host.scope("step", 1 * ms); });
  if (GENERATE(false, true)) {
    host.frame_of([&] { host.scope("lost", -500 * ms); });
  } else {
    host.recorder.begin_frame();
    host.scope("lost", 1 * ms);
    host.frame(1 * ms);
  }
  host.frame_of([&] { host.scope("step", 2 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.frames.size() == 2);
  CHECK(capture.story(1) == "program <0+2> >step 0+2");
}

TEST_CASE("scopes nested past the format's depth are left out, and counted") {
  TimelineHost host;
  host.start();
  const auto recurse = [&](const auto& again, int left) -> void {
    FRAMELEDGER_SCOPE("level");
    left > 1 ? again(again, left - 1) : host.spend(1 * ms);
  };
  host.frame_of([&] { recurse(recurse, 300), host.scope("after", 1 * ms); });
  const CpuCapture capture = host.capture();
  CHECK(capture.frames.at(0).size() == 1 + 255 + 1);
  CHECK(capture.frames.at(0).back().depth == 1);
  CHECK(capture.counter("cpu_spans_dropped") == 300 - 255);
}

TEST_CASE("the deepest scope that fits is not counted as lost, and its children are") {
  TimelineHost host;
  host.start();
  const int depth = GENERATE(254, 255);
  const auto recurse = [&](const auto& again, int left) -> void {
    FRAMELEDGER_SCOPE("level");
    if (left > 1) return again(again, left - 1);
    for (int leaf = 0; leaf < 3; ++leaf) host.scope("leaf", 1 * ms);
  };
  host.frame_of([&] { recurse(recurse, depth); });
  CHECK(host.capture().counter("cpu_spans_dropped") == (depth == 255 ? 3 : 0));
}

TEST_CASE("scopes that found no room in the warmup are no loss to the capture") {
  TimelineHost host;
  host.recorder.start({.warmup_frames = 2});
  host.busy_frame(2000 * ms, 2000);
  while (host.recorder.row_count() == 0) host.busy_frame(1 * ms, 1);
  CHECK(host.capture().counter("cpu_spans_dropped") == 0);
}

TEST_CASE("a counter that comes to less than zero is named in a warning") {
  TimelineHost host;
  host.start();
  for (const int taken : {3, 8}) {
    host.frame_of([&] {
      FRAMELEDGER_COUNT("balance", 5);
      FRAMELEDGER_COUNT("balance", -taken);
      host.spend(1 * ms);
    });
  }
  CHECK(host.recorder.row(0).named[0] == 2);
  CHECK(host.recorder.row(1).named[0] == 0);
  CHECK_THAT(host.capture().text, contains("the counter 'balance' came to less than zero"));
}
