// The overhead budget against a simulated GPU.
#include "frameledger/gpu/budget.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace {

using namespace frameledger::gpu;

/// What a stretch of frames came to.
struct Stretch {
  double base_ns = 0;
  double added_ns = 0;
  int frames = 0;
  int windowed_frames = 0;
  int controls = 0;
  int longest_wait = 0;
  std::uint32_t most_timed = 0;

  double percent() const { return 100 * added_ns / base_ns; }
  double mean_added_ns() const { return added_ns / frames; }
};

/// Its results come three frames late. The defaults are like 64 dispatches on an H100.
struct SimulatedGpu {
  explicit SimulatedGpu(unsigned seed = GENERATE(range(1U, 6U))) : random(seed) {}

  Stretch run(int frames) {
    Stretch stretch;
    std::vector<int> last_sampled(passes, frame);
    for (; stretch.frames < frames; ++stretch.frames, ++frame) {
      const Plan plan = budget.next(places);
      places = passes_in ? passes_in(frame) : passes;
      std::uint32_t timed = 0;
      double added_ns = 0;
      for (std::uint32_t pass = 0; pass < places; ++pass) {
        stretch.longest_wait = std::max(stretch.longest_wait, frame - last_sampled[pass]);
        if (!plan.includes(pass)) continue;
        last_sampled[pass] = frame;
        added_ns += cost_of ? cost_of(pass) : pass_cost_ns;
        ++timed;
      }
      const double base_ns =
          std::max(frame_ns + (load ? load(frame) : 0) + noise_ns * normal(random), 1000.0);
      in_flight.push_back(
          {static_cast<std::uint64_t>(base_ns + added_ns), timed, places, plan.count == 0});
      if (in_flight.size() > 3) {
        budget.observe(in_flight.front());
        in_flight.pop_front();
      }
      stretch.most_timed = std::max(stretch.most_timed, timed);
      stretch.base_ns += base_ns;
      stretch.added_ns += added_ns;
      stretch.controls += plan.count == 0 ? 1 : 0;
      stretch.windowed_frames += plan.count != 0 && plan.count != Plan::every_pass ? 1 : 0;
    }
    return stretch;
  }

  bool times_everything() const { return budget.window() == Plan::every_pass; }

  void check_stated(const Stretch& stretch) const {
    const Distortion stated = budget.distortion().value();
    CHECK(stated.mean_ns ==
          Approx(stretch.mean_added_ns()).epsilon(0.1).margin(4 * stated.error_ns));
  }

  Budget budget{0.01};
  std::uint32_t passes = 64;
  double frame_ns = 600'000;
  double noise_ns = 5000;
  double pass_cost_ns = 1200;
  std::function<double(int frame)> load;
  std::function<double(std::uint32_t pass)> cost_of;
  std::function<std::uint32_t(int frame)> passes_in;

  std::mt19937 random;
  std::normal_distribution<double> normal;
  std::deque<Observation> in_flight;
  std::uint32_t places = 0;
  int frame = 0;
};

}  // namespace

TEST_CASE("it starts by timing everything, and is within the budget by the end of warmup") {
  SimulatedGpu gpu;
  const Stretch first = gpu.run(8);
  CHECK(first.controls + first.windowed_frames == 0);
  CHECK_FALSE(gpu.budget.distortion());
  gpu.run(112);
  gpu.budget.restart_distortion();
  const Stretch steady = gpu.run(4000);
  CHECK(steady.percent() > 0.2);
  CHECK(steady.percent() < 0.8);
  CHECK(steady.longest_wait <= 128);
  CHECK_FALSE(gpu.budget.over_budget());
  gpu.check_stated(steady);
  CHECK(gpu.budget.distortion()->error_ns == Approx(250).epsilon(0.3));
}

TEST_CASE("with no budget there are no controls") {
  SimulatedGpu gpu(1);
  gpu.budget = Budget();
  gpu.budget.restart_distortion();
  const Stretch stretch = gpu.run(1000);
  CHECK(stretch.controls + stretch.windowed_frames == 0);
  CHECK_FALSE(gpu.budget.distortion());
}

TEST_CASE("a cost within the budget is left alone, whatever else moves the frame time") {
  SimulatedGpu gpu;
  gpu.frame_ns = 10'000'000;
  gpu.pass_cost_ns = 1000;  // 0.64%
  SECTION("nothing") {}
  SECTION("heavy noise") { gpu.noise_ns = 2'000'000; }
  SECTION("a rhythm") {
    const int period = GENERATE(2, 3, 4, 8, 9, 16, 60);
    gpu.load = [=](int frame) { return frame % period == 0 ? 8e6 : 0; };
  }
  SECTION("hitches") {
    gpu.load = [&](int) { return gpu.random() % 100 == 0 ? 2e8 : 0; };
  }
  SECTION("a load that falls steadily, again and again") {
    gpu.load = [](int frame) { return 400'000.0 * (199 - frame % 200); };
  }
  const Stretch stretch = gpu.run(10'000);
  CHECK(stretch.windowed_frames == 0);
  gpu.check_stated(stretch);
}

TEST_CASE("controls become rare while timing everything is cheap") {
  SimulatedGpu gpu;
  gpu.frame_ns = 16'000'000;
  CHECK(gpu.run(10'000).controls < 350);
  gpu.budget.restart_distortion();
  gpu.check_stated(gpu.run(100));
}

TEST_CASE("a cost over the budget is found through noise, rhythms and hitches") {
  SimulatedGpu gpu;
  SECTION("noise as large as the cost") { gpu.noise_ns = 80'000; }
  SECTION("a rhythm") {
    const int period = GENERATE(2, 3, 8);
    gpu.load = [=](int frame) { return frame % period == 0 ? 60'000 : 0; };
  }
  SECTION("hitches") {
    gpu.load = [&](int) { return gpu.random() % 100 == 0 ? 2e7 : 0; };
  }
  gpu.run(1500);
  gpu.budget.restart_distortion();
  const Stretch steady = gpu.run(20'000);
  CHECK(steady.mean_added_ns() < 6500);
  gpu.check_stated(steady);
  CHECK(gpu.budget.distortion()->error_ns < 4000);
}

TEST_CASE("a hitch in a control frame does not throw the window open") {
  SimulatedGpu gpu;
  gpu.run(600);
  gpu.load = [](int frame) { return frame % 101 == 0 ? 1e8 : 0; };
  CHECK(gpu.run(5000).most_timed < 10);
}

TEST_CASE("the whole-frame pair counts against the budget as one more pass") {
  SimulatedGpu gpu(1);
  gpu.passes = 2;
  gpu.noise_ns = 0;
  gpu.pass_cost_ns = GENERATE(1900, 2100);
  gpu.run(200);
  CHECK(gpu.times_everything() == (gpu.pass_cost_ns < 2000));
}

TEST_CASE("it follows the load both ways") {
  SimulatedGpu gpu;
  const bool frame_changes = GENERATE(true, false);
  for (int turn = 0; turn < 3; ++turn) {
    gpu.frame_ns = 600'000;
    gpu.pass_cost_ns = 12'000;
    gpu.run(frame_changes ? 700 : 400);
    CHECK(gpu.budget.window() == 1);
    gpu.run(2000);
    if (frame_changes) gpu.frame_ns = 120'000'000;
    if (!frame_changes) gpu.pass_cost_ns = 20;
    gpu.run(frame_changes ? 600 : 2500);
    CHECK(gpu.run(2000).windowed_frames == 0);
    CHECK_FALSE(gpu.budget.over_budget());
  }
}

TEST_CASE("the stated distortion covers a capture in which the window changes") {
  SimulatedGpu gpu;
  gpu.frame_ns = 16'000'000;
  Stretch both = gpu.run(6000);
  gpu.frame_ns = 600'000;
  const Stretch later = gpu.run(6000);
  both.added_ns += later.added_ns;
  both.frames += later.frames;
  gpu.check_stated(both);
}

TEST_CASE("every pass is sampled in 128 frames, and it says when that breaks the budget") {
  SimulatedGpu gpu(1);
  gpu.passes = GENERATE(1U, 2U, 64U, 96U, 97U, 2000U);
  gpu.frame_ns = 25'000;
  gpu.noise_ns = 500;
  gpu.pass_cost_ns = 12'000;
  gpu.run(120);
  const Stretch stretch = gpu.run(1500);
  CHECK(stretch.longest_wait < static_cast<int>(Budget::overdue_frames));
  CHECK(gpu.budget.window() == (gpu.passes + 95) / 96);
  CHECK(gpu.budget.over_budget());
}

TEST_CASE("frames with few passes or none do not upset the window") {
  SimulatedGpu gpu;
  const std::uint32_t few = GENERATE(0U, 10U);
  gpu.passes_in = [=](int frame) { return frame % 3 == 0 ? few : 64; };
  gpu.run(600);
  const Stretch stretch = gpu.run(3000);
  CHECK(stretch.percent() < 1);
  CHECK(stretch.longest_wait < 600);  // the timer covers the rest by label
}

TEST_CASE("a few costly passes among free ones do not make it flap") {
  SimulatedGpu gpu;
  gpu.noise_ns = 200;
  gpu.cost_of = [](std::uint32_t pass) { return pass < 8 ? 12'000 : 0; };
  gpu.run(200);
  gpu.budget.restart_distortion();
  const Stretch stretch = gpu.run(20'000);
  CHECK(stretch.percent() < 1);
  CHECK(gpu.budget.distortion()->mean_ns == Approx(stretch.mean_added_ns()).epsilon(0.25));
}
