// Several threads record one frame. Built with ThreadSanitizer.
#include <atomic>
#include <deque>
#include <thread>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

/// Runs `work(index)` on new threads and `own()` on this one, all alive at the same time.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work,
                 const Rig::Body& own = {}) {
  std::atomic<std::size_t> started = 0;
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      started.fetch_add(1, std::memory_order_relaxed);
      while (started.load(std::memory_order_relaxed) != count) std::this_thread::yield();
      work(index);
    });
  }
  if (own) own();
  for (std::thread& thread : threads) thread.join();
}

/// Its label is its length, so a result can be checked by itself.
void record_pass(Rig& rig, fake::Commands& commands, std::uint64_t ticks,
                 const gpu::PassOptions& options = {}) {
  const gpu::Pass pass = rig.begin(commands, std::to_string(ticks), options);
  commands.work(ticks);
  rig.end(commands, pass);
}

bool is_right(const gpu::PassResult& pass) {
  return pass.label == std::to_string(pass.duration_ns());
}

std::deque<fake::Commands> buffers(Rig& rig, std::size_t count) {
  return {count, fake::Commands(rig.driver)};
}

}  // namespace

TEST_CASE("eight threads record secondary buffers under one parent") {
  Rig rig({.host_query_reset = GENERATE(true, false)});
  for (int frame = 0; frame < 12; ++frame) {
    auto secondaries = buffers(rig, 8);
    rig.run([&] {
      const gpu::Pass scene = rig.begin("scene");
      in_parallel(8, [&](std::size_t thread) {
        fake::Commands& commands = secondaries[thread];
        const gpu::Pass bucket = rig.begin(commands, "bucket", {.parent = scene});
        for (std::uint64_t draw = 1; draw <= 20; ++draw) {
          record_pass(rig, commands, draw + thread % 2 * 20);
        }
        commands.work(7);
        rig.end(commands, bucket);
      });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
      rig.end(scene);
    });
    REQUIRE(rig.timer.results().size() == 1 + 8 * 21);
    for (const gpu::PassResult& pass : rig.timer.results()) {
      if (pass.label == "scene") REQUIRE((pass.depth == 1 && pass.self_ns == 0U));
      if (pass.label == "bucket") REQUIRE((pass.depth == 2 && pass.self_ns == 7U));
      if (pass.label[0] <= '9') REQUIRE((pass.depth == 3 && is_right(pass)));
    }
  }
  CHECK(rig.losses().empty());
}

TEST_CASE("threads join in while the frame's own thread records") {
  const std::uint64_t own_passes = GENERATE(5U, 10U, 15U);
  Rig rig;
  const auto routine = [&](std::uint64_t count) {
    for (std::uint64_t ticks = 1; ticks <= count; ++ticks) record_pass(rig, rig.commands, ticks);
  };
  for (int frame = 0; frame < 6; ++frame) {
    const std::size_t threads = frame % 3 == 2 ? 4 : 0;
    auto secondaries = buffers(rig, threads);
    rig.run([&] {
      in_parallel(
          threads, [&](std::size_t thread) { record_pass(rig, secondaries[thread], 100 + thread); },
          [&] { routine(threads != 0 ? own_passes : 10); });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
    });
    REQUIRE(rig.timer.results().size() == (threads != 0 ? own_passes + threads : 10));
    for (const gpu::PassResult& pass : rig.timer.results()) REQUIRE(is_right(pass));
  }
}

TEST_CASE("a pass may end on another thread") {
  Rig rig;
  for (int frame = 0; frame < 6; ++frame) {
    CHECK(rig.run([&] {
      const gpu::Pass pass = rig.begin("handed over");
      rig.commands.work(5);
      if (frame % 3 == 2) {
        in_parallel(1, [&](std::size_t) { rig.end(pass); });
      } else {
        rig.end(pass);
      }
      rig.pass("after", 6);
    }) == "handed over=5 after=6");
    CHECK(rig.timer.results()[1].depth == 1);
  }
}

TEST_CASE("threads that race for the last slots, under a budget, count every pass") {
  const bool every_pass = GENERATE(true, false);
  Rig rig({}, {.capacity = 100, .every_pass = every_pass});
  rig.driver.stamp_cost_ticks = every_pass ? 0 : 1000;
  constexpr std::uint64_t frames = 100;
  for (std::uint64_t frame = 0; frame < frames; ++frame) {
    auto secondaries = buffers(rig, 4);
    rig.run([&] {
      in_parallel(4, [&](std::size_t thread) {
        for (std::uint64_t ticks = 1; ticks <= 20; ++ticks) {
          record_pass(rig, secondaries[thread], ticks);
        }
      });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
    });
    if (every_pass) REQUIRE(rig.timer.results().size() == 50);
    for (const gpu::PassResult& pass : rig.timer.results()) {
      REQUIRE(pass.label == std::to_string(pass.duration_ns() - rig.driver.stamp_cost_ticks));
    }
  }
  CHECK(rig.timer.losses(Loss::passes_dropped) == 30 * frames);
  CHECK((rig.timer.budget().window() == gpu::Plan::every_pass) == every_pass);
}

TEST_CASE("a timer holds its whole capacity, however unevenly threads share the passes") {
  const std::vector<std::uint64_t> shares{1, 1, 2, 3, 5, 17, 21};
  Rig rig({}, {.capacity = 100, .every_pass = true});
  for (int frame = 0; frame < 50; ++frame) {
    auto secondaries = buffers(rig, shares.size());
    rig.run([&] {
      in_parallel(shares.size(), [&](std::size_t thread) {
        for (std::uint64_t ticks = 1; ticks <= shares[thread]; ++ticks) {
          record_pass(rig, secondaries[thread], ticks);
        }
      });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
    });
    REQUIRE(rig.timer.results().size() == 50);
    for (const gpu::PassResult& pass : rig.timer.results()) REQUIRE(is_right(pass));
  }
  CHECK(rig.losses().empty());
}

TEST_CASE("many threads find room for passes under multiview") {
  constexpr std::size_t threads = 8;
  Rig rig({}, {.capacity = 2 * 48, .every_pass = true});
  for (int frame = 0; frame < 20; ++frame) {
    auto secondaries = buffers(rig, threads);
    rig.run([&] {
      in_parallel(threads, [&](std::size_t thread) {
        secondaries[thread].begin_rendering(0b11);
        record_pass(rig, secondaries[thread], 1 + thread, {.view_mask = 0b11});
        secondaries[thread].end_rendering();
      });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
    });
    REQUIRE(rig.timer.results().size() == threads);
    for (const gpu::PassResult& pass : rig.timer.results()) REQUIRE(is_right(pass));
  }
}

TEST_CASE("a thread that runs out of slots leaves those of fixed passes alone") {
  Rig rig({}, {.capacity = 4, .every_pass = true});
  REQUIRE(rig.timer.declare({"fixed"}));
  CHECK(rig.run([&] {
    in_parallel(1, [&](std::size_t) {
      record_pass(rig, rig.commands, 1);
      record_pass(rig, rig.commands, 2);
    });
    rig.end(rig.begin(gpu::FixedPass{0}));
  }) == "fixed=0 1=1");
}

TEST_CASE("threads leave no slot unused in a frame whose size is not known") {
  const std::uint64_t each = GENERATE(2U, 5U, 20U);
  Rig rig;
  auto secondaries = buffers(rig, 8);
  rig.run([&] {
    in_parallel(8, [&](std::size_t thread) {
      for (std::uint64_t pass = 1; pass <= each; ++pass)
        record_pass(rig, secondaries[thread], pass);
    });
    CHECK(rig.timer.next_slot() / 2 - 1 == 8 * each);
    for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
  });
  CHECK(rig.timer.results().size() == 8 * each);
}

TEST_CASE("threads that claim slots ahead, as they do in a roomy timer, lose no pass") {
  Rig rig;
  for (std::uint64_t frame = 0; frame < 40; ++frame) {
    auto secondaries = buffers(rig, 4);
    rig.run([&] {
      in_parallel(4, [&](std::size_t thread) {
        for (std::uint64_t pass = 1; pass <= frame; ++pass) {
          const std::uint32_t view_mask = pass % 3 == 0 ? 0b11 : 0;
          secondaries[thread].begin_rendering(view_mask);
          record_pass(rig, secondaries[thread], pass, {.view_mask = view_mask});
          secondaries[thread].end_rendering();
        }
      });
      for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
    });
    REQUIRE(rig.timer.results().size() == 4 * frame);
    for (const gpu::PassResult& pass : rig.timer.results()) REQUIRE(is_right(pass));
  }
}

TEST_CASE("threads beyond the limit have their passes dropped and counted") {
  constexpr std::size_t threads = gpu::max_recording_threads + 3;
  Rig rig;
  auto secondaries = buffers(rig, threads);
  rig.run([&] {
    in_parallel(threads, [&](std::size_t thread) { record_pass(rig, secondaries[thread], 1); });
    for (const fake::Commands& commands : secondaries) rig.commands.execute(commands);
  });
  CHECK(rig.timer.results().size() == gpu::max_recording_threads);
  CHECK(rig.losses() == "passes_dropped=3");
}

TEST_CASE("ever new threads are timed, a few in each frame") {
  constexpr std::size_t threads = 5 * gpu::max_recording_threads;
  Rig rig;
  std::vector<std::thread> workers;  // none is joined early, so no two have the same id
  for (std::size_t frame = 0; frame < threads; ++frame) {
    rig.run([&] {
      std::atomic<bool> done = false;
      workers.emplace_back([&] {
        rig.pass("new", 1);
        done = true;
      });
      while (!done) std::this_thread::yield();
    });
    CHECK(rig.timer.results().size() == 1);
  }
  for (std::thread& worker : workers) worker.join();
  CHECK(rig.losses().empty());
}
