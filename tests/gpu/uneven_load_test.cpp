// The overhead budget under frames that differ from one another.
#include <functional>
#include <random>

#include "frameledger/gpu/budget.hpp"
#include "support/catch.hpp"

namespace {

using namespace frameledger::gpu;

/// By default 64 passes in 600 us, and timing them all adds 13%.
struct UnevenGpu {
  std::function<std::uint32_t(int frame)> passes_in = [](int) { return 64U; };
  std::function<double(int frame)> length_ns = [](int) { return 600'000; };
  std::function<double(std::uint32_t pass)> cost_ns = [](std::uint32_t) { return 1200; };
  double spread_ns = 5000;
  std::mt19937 random{GENERATE(range(1U, 6U))};

  /// All three leave out the first frames, in which the budget finds its window.
  struct Outcome {
    double added_percent;
    double stated_over_added;
    bool ever_over_budget;
  };

  Outcome run(int frames, int first_frames = 600) {
    Budget budget(0.01);
    std::normal_distribution<double> noise_ns(0, spread_ns);
    double all_ns = 0;
    double all_added_ns = 0;
    bool ever_over = false;
    for (int frame = 0, places = 0; frame < first_frames + frames; ++frame) {
      if (frame == first_frames) budget.restart_distortion();
      const Plan plan = budget.next(static_cast<std::uint32_t>(places));
      Observation seen{0, 0, passes_in(frame), plan.count == 0};
      double added_ns = 0;
      for (std::uint32_t pass = 0; pass < seen.passes; ++pass) {
        if (!plan.includes(pass)) continue;
        added_ns += cost_ns(pass);
        ++seen.timed;
      }
      seen.frame_ns = static_cast<std::uint64_t>(length_ns(frame) + noise_ns(random) + added_ns);
      budget.observe(seen);
      places = static_cast<int>(seen.passes);
      if (frame < first_frames) continue;
      all_ns += length_ns(frame);
      all_added_ns += added_ns;
      ever_over = ever_over || budget.over_budget();
    }
    return {100 * all_added_ns / all_ns,
            budget.distortion().value().mean_ns * frames / all_added_ns, ever_over};
  }
};

}  // namespace

TEST_CASE("the budget holds when some frames have few passes and the others many") {
  UnevenGpu gpu;
  const std::uint32_t few = GENERATE(1U, 2U);
  SECTION("in turn") {
    gpu.passes_in = [=](int frame) { return frame % 2 == 0 ? few : 64; };
  }
  SECTION("many in every fourth") {
    gpu.passes_in = [=](int frame) { return frame % 4 != 0 ? few : 64; };
  }
  SECTION("at random") {
    gpu.passes_in = [&](int) { return gpu.random() % 2 == 0 ? few : 64; };
  }
  CHECK(gpu.run(6000).added_percent < 1);
}

TEST_CASE("the budget holds when every second, third or fourth frame is twice as long") {
  UnevenGpu gpu;
  const int period = GENERATE(2, 3, 4);
  gpu.length_ns = [=](int frame) { return frame % period == 0 ? 1'200'000 : 600'000; };
  const UnevenGpu::Outcome outcome = gpu.run(6000);
  CHECK(outcome.added_percent < 1);
  CHECK(outcome.stated_over_added == Approx(1).margin(0.25));
}

TEST_CASE("one frame with very many passes is not reported as breaking the budget") {
  UnevenGpu gpu;
  const int crowded = GENERATE(3, 300);
  gpu.passes_in = [=](int frame) { return frame == crowded ? 2000U : 64U; };
  CHECK_FALSE(gpu.run(600, 0).ever_over_budget);
}

TEST_CASE("a cost that lies all in one pass is held to the budget, and stated") {
  UnevenGpu gpu;
  gpu.spread_ns = 500;
  gpu.cost_ns = [](std::uint32_t pass) { return pass == 20 ? 200'000 : 0; };
  const UnevenGpu::Outcome outcome = gpu.run(40'000);
  CHECK(outcome.added_percent < 1);
  CHECK(outcome.stated_over_added == Approx(1).margin(0.25));
}
