// Where each instant of a frame goes.
#include <stdexcept>

#include "frameledger/scopes.hpp"
#include "scripted_host.hpp"

using Host = ScriptedHost<>;

TEST_CASE_METHOD(Host, "each kind of call has its phase, and the rest is prepare") {
  start();
  spend(1);
  recorder.begin_texture();
  spend(20);
  recorder.end_texture();
  spend(2);
  frame_of([&] {
    call(Call::wait, 300);
    spend(4000);
    call(Call::end, 50'000);
    call(Call::submit, 600'000);
    call(Call::wait, 400);
    call(Call::present, 7'000'000);
  });
  const Row& row = last_row();
  CHECK(row.outside_ns == 3);
  CHECK(row.texture_ns == 20);
  CHECK(row.prepare_ns == 4000);
  CHECK(row.end_ns == 50'000);
  CHECK(row.submit_ns == 600'000);
  CHECK(row.present_ns == 7'000'000);
  CHECK(row.wait_ns == 700);
  CHECK(row.cpu_work_ns() == 654'023);
}

TEST_CASE_METHOD(Host, "a callback can begin and end with calls") {
  start();
  spend(1);
  for (const Call kind : {Call::wait, Call::present}) {
    const OpenCall open = recorder.begin_call(kind);
    spend(10);
    recorder.begin_frame_at_call();
    spend(200);
    recorder.end_call(open);
    spend(3000);
  }
  recorder.end_frame_at_call();
  CHECK(last_row().outside_ns == 1);
  CHECK(last_row().wait_ns == 210);
  CHECK(last_row().present_ns == 210);
  CHECK(last_row().prepare_ns == 3000);
  CHECK(last_row().outside_wait_ns == 0);
  frame_of([] {});
  CHECK(last_row().outside_ns == 3000);
}

TEST_CASE_METHOD(Host, "calls between callbacks or in a texture mark stay there") {
  start();
  call(Call::submit, 1);
  call(Call::wait, 10);
  call(Call::present, 100);
  frame_of([&] {
    const TextureScope outer(recorder);
    call(Call::submit, 1000);
    {
      const TextureScope inner(recorder);
      call(Call::wait, 10'000);
    }
    spend(100'000);
  });
  const Row& row = last_row();
  CHECK(row.outside_ns == 111);
  CHECK(row.texture_ns == 111'000);
  CHECK(row.interval_ns == 111'111);
  CHECK(row.outside_wait_ns == 10'110);
  CHECK(row.cpu_work_ns() == 101'001);
  CHECK(row.present_calls == 1);
}

TEST_CASE_METHOD(Host, "a mark that spans the end of a frame is split there") {
  start();
  frame_of([&] {
    recorder.begin_texture();
    recorder.begin_sleep();
    spend(5);
  });
  CHECK(last_row().texture_ns == 5);
  CHECK(last_row().sleep_ns == 5);
  spend(7);
  recorder.end_texture();
  recorder.end_sleep();
  recorder.end_texture();  // stray
  recorder.end_sleep();
  frame(11);
  CHECK(last_row().texture_ns == 7);
  CHECK(last_row().sleep_ns == 7);
  CHECK(last_row().prepare_ns == 11);
}

TEST_CASE_METHOD(Host, "sleep, pipelines and allocation lie inside the phases") {
  start();
  {
    const SleepScope sleep(recorder);
    spend(1);
    call(Call::wait, 10);
  }
  call(Call::allocate, 100);
  frame_of([&] { call(Call::pipeline, 1000); });
  const Row& row = last_row();
  CHECK(row.outside_ns == 111);
  CHECK(row.prepare_ns == 1000);
  CHECK(row.sleep_ns == 1);
  CHECK(row.outside_wait_ns == 10);
  CHECK(row.allocate_ns == 100);
  CHECK(row.pipeline_ns == 1000);
  frame(1);
  CHECK(last_row().sleep_ns + last_row().pipeline_ns + last_row().allocate_ns == 0);
}

TEST_CASE_METHOD(Host, "a call inside another is charged to the outer one, and presents once") {
  start();
  frame_of([&] {
    recorder.timed(Call::present, [&] { call(Call::present, 5); });
    recorder.timed(Call::wait, [&] {
      call(Call::present, 20);
      spend(100);
    });
  });
  CHECK(last_row().present_ns == 5);
  CHECK(last_row().wait_ns == 120);
  CHECK(last_row().present_calls == 2);
}

TEST_CASE_METHOD(Host, "presents are spaced from return to return") {
  recorder.start({.warmup_frames = 2});
  frame_of([&] { call(Call::present, 10); });
  frame_of([&] {
    call(Call::present, 10);
    spend(3);
  });
  frame_of([&] { call(Call::present, 20); });
  CHECK(last_row().present_interval_ns == 23);  // from the last present of the warmup

  SECTION("black-frame insertion keeps the longest gap") {
    frame_of([&] {
      for (const unsigned ns : {8, 30, 9}) call(Call::present, ns);
    });
    CHECK(last_row().present_calls == 3);
    CHECK(last_row().present_interval_ns == 30);
  }
  SECTION("a minimised window presents nothing") {
    frames(2, 100);
    CHECK(last_row().present_calls == 0);
    CHECK(last_row().present_interval_ns == 0);
    frame_of([&] { call(Call::present, 1); });
    CHECK(last_row().present_interval_ns == 201);
  }
  SECTION("a failed present is timed, but is no present") {
    frame_of([&] { call(Call::present, 40, -1); });
    CHECK(last_row().present_ns == 40);
    CHECK(last_row().present_calls == 0);
    CHECK(recorder.counters().api_failures == 1);
  }
  SECTION("the first present of a capture has no interval") {
    start();
    frame_of([&] { call(Call::present, 5); });
    CHECK(last_row().present_calls == 1);
    CHECK(last_row().present_interval_ns == 0);
  }
}

TEST_CASE_METHOD(Host, "a callback that never ends costs the next interval") {
  start();
  frame(10);
  recorder.begin_frame();
  call(Call::wait, 1000);
  frame(500);
  CHECK(recorder.row_count() == 1);
  spend(3);
  frame(20);
  const Row& row = last_row();
  CHECK(row.interval_ns == 23);
  CHECK(row.wait_ns == 0);
  CHECK(row.start_ns == 1510);
  CHECK(row.dropped_before == 2);
  CHECK(row.serial == recorder.row(0).serial + 3);  // so no row gets the lost frames' GPU spans
  CHECK(recorder.counters().abandoned_frames == 1);
  CHECK(recorder.counters().dropped_frames == 2);
  frame(1);
  CHECK(last_row().dropped_before == 0);
}

TEST_CASE_METHOD(Host, "a stray end_frame is ignored") {
  start();
  spend(5);
  recorder.end_frame();
  recorder.end_nested_frame();
  frame(7);
  CHECK(recorder.row_count() == 1);
  CHECK(last_row().outside_ns == 5);
  CHECK(recorder.counters().dropped_frames == 0);
}

TEST_CASE_METHOD(Host, "a callback that calls itself makes one row") {
  start();
  {
    const FrameScope outer(recorder);
    for (int repeat = 0; repeat < 2; ++repeat) {
      const FrameScope inner(recorder);
      call(Call::present, 10);
    }
    spend(1);
    CHECK(recorder.row_count() == 0);
  }
  CHECK(recorder.row_count() == 1);
  CHECK(last_row().prepare_ns == 1);
  CHECK(last_row().present_calls == 2);
  CHECK(recorder.counters().abandoned_frames == 0);
}

TEST_CASE_METHOD(Host, "arguments and results pass through, capture or not") {
  if (GENERATE(false, true)) start();
  int target = 1;
  int& same = recorder.timed(
      Call::wait, [](int& value) -> int& { return value; }, target);
  CHECK(&same == &target);
  const auto moved = recorder.timed(
      Call::submit, [](std::unique_ptr<int> value) { return value; }, std::make_unique<int>(7));
  CHECK(*moved == 7);
  CHECK(call(Call::end, 1, -4) == -4);
}

TEST_CASE_METHOD(Host, "a call that throws still ends") {
  start();
  frame_of([&] {
    CHECK_THROWS(recorder.timed(Call::present, [&] {
      spend(5);
      throw std::runtime_error("lost");
    }));
    spend(30);
  });
  CHECK(last_row().present_ns == 5);
  CHECK(last_row().prepare_ns == 30);
  CHECK(last_row().present_calls == 0);
}

using ScopedHost = ScriptedHost<Recorder<FakeClock, 16, Scopes<3>>>;

TEST_CASE_METHOD(ScopedHost, "scopes and counters are columns beside the phases") {
  const ScopeId physics = recorder.add_scope("physics");
  const CounterId draws = recorder.add_counter("draws");
  CHECK(recorder.add_scope("physics").column == physics.column);
  recorder.count(draws, 99);  // before the capture
  start();
  frame_of([&] {
    const CpuScope outer(recorder, physics);
    spend(10);
    const CpuScope again(recorder, physics);
    recorder.count(draws, 5);
    on_another_thread([&] {
      const CpuScope worker(recorder, physics);
      recorder.count(draws);
      spend(100);
    });
  });
  CHECK(last_row().prepare_ns == 110);
  CHECK(last_row().named[physics.column - 1] == 210);
  CHECK(last_row().named[draws.column - 1] == 6);
  frame(1);
  CHECK(last_row().named[physics.column - 1] == 0);

  CHECK(recorder.add_counter("physics"));  // a counter may share a scope's name
  const ScopeId refused = recorder.add_scope("one too many");
  CHECK_FALSE(refused);
  CHECK(recorder.columns_refused() == 1);
  frame_of([&] {
    const CpuScope scope(recorder, refused);
    spend(9);
  });
  CHECK(last_row().named[0] + last_row().named[1] + last_row().named[2] == 0);
}
