// GPU spans beside the CPU's frames, and what a capture says about them.
#include <cmath>
#include <random>
#include <sstream>

#include "frameledger/capture.hpp"
#include "frameledger/gpu/spans.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

namespace {

using Recorder = frameledger::GpuRecorder<frameledger::FakeClock, 8192>;
constexpr std::int64_t ms = 1'000'000;

/// A program whose GPU starts on each frame 1 ms after the CPU does.
struct Program : Rig {
  explicit Program(const fake::Features& features = {.calibrated_timestamps = true},
                   const gpu::TimerOptions& options = {.every_pass = true},
                   std::uint32_t warmup_frames = 0)
      : Rig(features, options) {
    REQUIRE(timer.attach(*recorder, "graphics"));
    REQUIRE(recorder->start({.warmup_frames = warmup_frames}));
    frame();  // the anchor
    origin_ns = now_ns;
  }

  void pass_time(std::int64_t ns) {
    recorder->clock().advance_ns(ns);
    now_ns += ns;
    const double ticks = static_cast<double>(now_ns) * (1 + drift) / driver.features.period_ns;
    driver.clock_ticks = 987'654'321'000 + static_cast<std::uint64_t>(ticks);
  }

  std::string frame(const Body& body) {
    pass_time(0);
    recorder->begin_frame();
    const gpu::Frame recorded = record(body);
    pass_time(ms);
    started_ns = now_ns - origin_ns;
    finish();
    pass_time(interval_ns - ms);
    recorder->end_frame();
    return collect(recorded);
  }
  std::string frame() {
    return frame([this] { pass("main", 1000); });
  }

  /// Of the last frame.
  std::int64_t misplaced_ns() { return std::abs(timer.results().frame()->start_ns - started_ns); }

  std::string capture() {
    recorder->stop();
    std::string text;
    REQUIRE(frameledger::render_capture([&](std::string_view piece) { text += piece; }, *recorder));
    return text;
  }

  double stated(const std::string& field) {
    const std::string text = capture();
    REQUIRE_THAT(text, contains(" " + field + "="));
    return std::stod(text.substr(text.find(" " + field + "=") + field.size() + 2));
  }

  std::string spans() {
    const std::string text = capture();
    return text.substr(text.find("\n\n") + 2);
  }

  std::unique_ptr<Recorder> recorder = std::make_unique<Recorder>();
  double drift = 0;
  std::int64_t interval_ns = 10 * ms;
  std::int64_t now_ns = 0;
  std::int64_t origin_ns = 0;
  std::int64_t started_ns = 0;
};

}  // namespace

TEST_CASE("calibrated spans lie on the frames' axis") {
  Program program;
  for (int frame = 0; frame < 2; ++frame) {
    program.frame([&] {
      const gpu::Pass scene = program.begin("scene");
      program.commands.work(50);
      program.pass("shadow", 300);
      program.end(scene);
    });
  }
  CHECK_THAT(program.capture(), contains("period_ns=1 valid_bits=64 placement=calibrated"));
  CHECK_THAT(program.capture(), contains(" passes=2 window=2 control_frames=0 name=graphics\n"));
  CHECK(program.spans() ==
        "frame\tqueue\tdepth\tlabel\tstart_ns\tduration_ns\tself_ns\tparent\n"
        "0\t0\t0\tframe\t1000000\t350\tNA\tNA\n"
        "0\t0\t1\tscene\t1000000\t350\t50\tframe\n"
        "0\t0\t2\tshadow\t1000050\t300\t300\tframe>scene\n"
        "1\t0\t0\tframe\t11000000\t350\tNA\tNA\n"
        "1\t0\t1\tscene\t11000000\t350\t50\tframe\n"
        "1\t0\t2\tshadow\t11000050\t300\t300\tframe>scene\n");
}

TEST_CASE("a drifting clock stays within 0.1 ms, and within the stated uncertainty") {
  Program program({.valid_bits = GENERATE(32U, 64U), .calibrated_timestamps = true});
  program.drift = 50e-6;
  program.interval_ns = 100 * ms;
  const int frames = GENERATE(5, 6000);
  std::int64_t worst_ns = 0;
  for (int frame = 0; frame < frames; ++frame) {
    REQUIRE(program.frame() == "main=1000");
    worst_ns = std::max(worst_ns, program.misplaced_ns());
  }
  CHECK(worst_ns < ms / 10);
  CHECK(worst_ns <= program.stated("uncertainty_ns") + 2);
  CHECK(program.stated("uncertainty_ns") < 100'000);
}

TEST_CASE("a narrow counter is placed right after a pause of several turns") {
  Program program({.valid_bits = 32, .calibrated_timestamps = true});
  program.frame();
  program.pass_time(20'000 * ms);
  program.frame();
  CHECK(program.timer.results()[0].duration_ns() == 1000);
  program.frame();
  CHECK(program.misplaced_ns() == 0);
}

TEST_CASE("calibration takes few calls, keeps its best sample, and survives errors") {
  Program program;
  const auto run_until = [&](std::size_t calls) {
    while (program.driver.calibrations < calls) {
      const std::size_t before = program.driver.calibrations;
      program.frame();
      REQUIRE(program.driver.calibrations - before <= 8);
    }
  };
  std::function<VkResult(std::uint64_t&, std::uint64_t&)>& script = program.driver.on_calibrate;
  program.interval_ns = 100 * ms;
  script = [&](std::uint64_t& ticks, std::uint64_t& deviation_ns) {
    deviation_ns = program.driver.calibrations % 4 == 2 ? 1000 : 40'000;
    ticks += deviation_ns - 1000;
    return VK_SUCCESS;
  };
  run_until(32);
  CHECK(program.misplaced_ns() == 0);

  SECTION("the deviation gets worse for good") {
    script = [](std::uint64_t&, std::uint64_t& deviation_ns) {
      deviation_ns = 50'000;
      return VK_SUCCESS;
    };
    run_until(64);
    // Such samples cannot rule out a drift of 100 ppm, in the 0.9 s until the next.
    CHECK(program.stated("uncertainty_ns") == Approx(50'000 + 90'000).margin(200));
  }
  SECTION("samples so bad that the old one is better") {
    script = [](std::uint64_t& ticks, std::uint64_t& deviation_ns) {
      ticks += deviation_ns = 900'000;
      return VK_SUCCESS;
    };
    run_until(40);
    CHECK(program.misplaced_ns() == 0);
  }
  SECTION("errors") {
    script = [](std::uint64_t& ticks, std::uint64_t&) {
      ticks = 5;
      return VK_ERROR_OUT_OF_HOST_MEMORY;
    };
    run_until(40);
    CHECK(program.misplaced_ns() == 0);
    CHECK(program.stated("uncertainty_ns") > 400'000);  // it grows with the mapping's age
  }
}

TEST_CASE("with no calibration, or a wrong one, durations are right and placement is untrusted") {
  const std::int64_t offset_ns = GENERATE(0, 11'850 * ms, -11'850 * ms);
  Program program({.calibrated_timestamps = offset_ns != 0});
  program.driver.on_calibrate = [=](std::uint64_t& ticks, std::uint64_t&) {
    ticks += static_cast<std::uint64_t>(offset_ns);
    return VK_SUCCESS;
  };
  for (int frame = 0; frame < 300; ++frame) {
    REQUIRE(program.frame() == "main=1000");
    REQUIRE(program.misplaced_ns() < program.interval_ns);
  }
  CHECK_THAT(program.capture(), contains(" placement=untrusted passes=1"));
}

TEST_CASE("a queue with no timestamps leaves a capture of the CPU alone") {
  Program program({.valid_bits = 0});
  program.frame();
  CHECK_THAT(program.capture(), contains("# frames=1 "));
  CHECK_THAT(program.capture(), !contains("gpu_"));
}

TEST_CASE("queues share a capture, each with its own period") {
  Program program;
  Rig compute({.period_ns = 52.0833F});
  REQUIRE(compute.timer.attach(*program.recorder, "compute"));
  program.frame([&] { compute.run([&] { compute.pass("particles", 192); }); });
  CHECK_THAT(program.capture(), contains("# gpu_queue_1: period_ns=52.0833015 "));
  CHECK_THAT(program.spans(), contains("\n0\t1\t1\tparticles\t0\t10000\n"));
}

TEST_CASE("a capture counts what was lost in it, and not what was lost in warmup") {
  Program program({}, {.capacity = 4, .every_pass = true}, 3);
  const auto faulty = [&] {
    program.pass_at("backwards", program.driver.clock_ticks + 9, program.driver.clock_ticks);
    program.begin("never ends");
    program.pass("no room", 2 * ms);
  };
  for (int frame = 0; frame < 4; ++frame) program.frame(faulty);
  program.recorder->begin_frame();
  program.timer.discard(program.record([] {}));
  for (int frame = 0; frame < 5; ++frame) program.submit_work(1);
  program.recorder->end_frame();
  CHECK_THAT(program.capture(),
             contains(" frames_missing=4 frames_untimed=1 frames_lost=1 passes_dropped=2 "
                      "passes_invalid=2 passes_incomplete=2 name="));

  program.driver.run();
  program.timer.collect_all();
  CHECK_THAT(program.capture(), !contains("frames_missing"));
  CHECK(program.stated("gpu_spans") == 2 + 4 * 2);
}

TEST_CASE("a capture states the budget, the window and the distortion") {
  Program program({}, {}, 120);
  const bool affordable = GENERATE(true, false);
  const bool insists = GENERATE(false, true);
  const std::uint64_t pass_ticks = affordable ? 50'000 : 1000;
  program.driver.stamp_cost_ticks = 1000;
  std::vector<int> last_sampled(32);
  int longest_wait = 0;
  double timed = 0;
  for (int frame = 0; frame < 1120; ++frame) {
    program.frame([&] {
      // Passes change places in every frame.
      for (int place = 0; place < 32; ++place) {
        program.pass(std::to_string(frame % 2 == 0 ? place : (place + frame) % 32), pass_ticks);
      }
      if (insists) program.pass("32", 0, {.timing = gpu::PassOptions::Timing::always});
    });
    REQUIRE(program.timer.results().frame());
    for (const gpu::PassResult& pass : program.timer.results()) {
      if (pass.label == "32") continue;
      REQUIRE(pass.duration_ns() == pass_ticks + 1000);
      last_sampled[std::stoul(std::string(pass.label))] = frame;
      timed += frame >= 120 ? 1 : 0;
    }
    for (const int last : last_sampled) longest_wait = std::max(longest_wait, frame - last);
  }
  CHECK(longest_wait < 128);
  CHECK(program.stated("budget_percent") == 1);
  CHECK(program.stated("window") == (affordable ? 4 : 1));
  CHECK(program.stated("control_frames") == Approx(118).margin(12));
  CHECK(program.stated("distortion_ns") == Approx(2000 * timed / 1000).epsilon(0.15));
  CHECK((program.capture().find("over_budget=1") == std::string::npos) == affordable);
}

TEST_CASE("awkward labels stay one cell, and long ones are cut between characters") {
  Program program;
  const std::string start(53, 'x');
  program.frame([&] {
    for (const char* label : {"a\"b", "a\tb", "a\nb", "a,b", "</script>", "=1+1", "\xFF", ""}) {
      program.pass(label, 1);
    }
    for (const char* end : {"1", "2"}) program.pass(start + "\xE2\x82\xAC and more " + end, 1);
  });
  std::istringstream lines(program.spans());
  std::vector<std::string> labels;
  for (std::string line; std::getline(lines, line);) {
    REQUIRE(std::count(line.begin(), line.end(), '\t') == 5);
    std::istringstream cells(line);
    for (int cell = 0; cell < 4; ++cell) std::getline(cells, line, '\t');
    labels.push_back(line);
  }
  REQUIRE(labels.size() == 12);
  CHECK(program.stated("gpu_spans") == 11);
  CHECK(std::vector(labels.begin() + 2, labels.end() - 2) ==
        std::vector<std::string>{"a\\x22b", "a\\tb", "a\\nb", "a,b", "</script>", "\\x3d1+1",
                                 "\\xff", "(unnamed)"});
  CHECK(labels[10].substr(0, 54) == start + "~");
  CHECK(labels[10] != labels[11]);
}

TEST_CASE("the best of a calibration's attempts is the one kept") {
  Program program;
  program.driver.on_calibrate = [&](std::uint64_t& ticks, std::uint64_t& deviation_ns) {
    deviation_ns = program.driver.calibrations == 2 ? 1000 : 40'000;
    ticks += deviation_ns - 1000;
    return VK_SUCCESS;
  };
  program.frame();
  CHECK(program.misplaced_ns() == 0);
}

TEST_CASE("a mapping lasts over turns of a narrow counter while calibration gives zeros") {
  Program program({.valid_bits = 32, .calibrated_timestamps = true});
  program.interval_ns = 100 * ms;
  program.frame();
  program.driver.on_calibrate = [](std::uint64_t& ticks, std::uint64_t&) {
    ticks = 0;
    return VK_SUCCESS;
  };
  for (int frame = 0; frame < 150; ++frame) program.frame();
  CHECK(program.misplaced_ns() == 0);
  CHECK_THAT(program.capture(), contains("placement=calibrated"));
}

TEST_CASE("a frame in flight across a fault of the CPU's clock is not trusted") {
  Program program;
  program.frame();
  program.recorder->begin_frame();
  const gpu::Frame across = program.submit_work(5);
  program.driver.run();
  program.recorder->clock().advance_ns(-1000);
  program.recorder->end_frame();
  program.recorder->begin_frame();
  program.submit_work(6);
  CHECK(program.collect(across) == "work=5");
  CHECK_THAT(program.capture(), contains("placement=untrusted"));
}

TEST_CASE("a frame of an earlier capture does not count in the next") {
  Program program;
  const gpu::Frame earlier = program.submit_work(5);
  REQUIRE(program.recorder->start({.warmup_frames = 0}));
  program.frame();
  program.frame();
  program.submit_work(6);
  program.driver.run();
  program.timer.discard(earlier);
  CHECK_THAT(program.capture(), contains(" frames_missing=1 name="));
}

TEST_CASE("the stated uncertainty covers drift that slow calibration calls have hidden") {
  const double drift = GENERATE(20e-6, 50e-6, 95e-6);
  const gpu::TickRate rate{1, 64};
  const auto ticks_at = [drift](std::int64_t ns) {
    return static_cast<std::uint64_t>(1e12 + static_cast<double>(ns) * (1 + drift));
  };
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    gpu::Placement placement;
    std::int64_t now_ns = 0;
    const auto ask = [&] {
      const std::uint64_t ticks = ticks_at(now_ns + static_cast<std::int64_t>(random() % 20'000));
      now_ns += 20'000;
      return std::optional<gpu::GpuTime>({ticks, 0});
    };
    for (std::int64_t start_ns = 0; start_ns < 3000 * ms; start_ns += 16 * ms) {
      now_ns = start_ns;
      if (placement.calibration_due(now_ns)) placement.calibrate(rate, ask, [&] { return now_ns; });
      const std::int64_t true_ns = start_ns + 5 * ms;
      const auto placed =
          placement.place(rate, ticks_at(true_ns), 0, start_ns, gpu::Placement::no_limit);
      REQUIRE(std::abs(placed.ns - true_ns) <= static_cast<std::int64_t>(placed.uncertainty_ns));
    }
  }
}
