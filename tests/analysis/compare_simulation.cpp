// The error rates of `compare`, under the noise model that docs/analysis.md states.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "analysis/compare.hpp"
#include "analysis/derive.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

enum class Bound { cpu, gpu, display };

struct Model {
  Bound bound = Bound::cpu;
  double wander = 0;          ///< Standard deviation of the load.
  double wander_seconds = 1;  ///< Its correlation time.
  double scene = 0;           ///< Amplitude of a slow swing that all runs share.
  double between_runs = 0;    ///< Standard deviation of a whole run's level.
  int runs = 1;
  double hitches = 0;  ///< The share of frames with a hitch of 50 ms.
};

/// What is worse in the new runs.
struct Regression {
  std::string name = "";
  std::string grown = "";  ///< The phase or pass that takes 3% of its processor's time more.
  double from = 0;         ///< A stretch, as shares of the run, in which all work takes
  double to = 0;
  double factor = 1;     ///< this many times as long,
  bool is_ramp = false;  ///< or grows evenly to that.
  double hitches = 0;    ///< The share of frames with a new hitch of 50 ms.

  double factor_at(double place) const {
    if (place < from || place >= to) return 1;
    return is_ramp ? 1 + (factor - 1) * (place - from) / (to - from) : factor;
  }
};

constexpr int frames = 3600;
constexpr double refresh_ns = 1e9 / 60;

/// The same numbers with every standard library, which std::normal_distribution is not.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : bits_(seed) {}
  double uniform() { return (static_cast<double>(bits_() >> 11U) + 0.5) * 0x1p-53; }
  /// Nearly normal: the sum of four uniform numbers.
  double normal() {
    const std::uint64_t bits = bits_();
    const std::uint64_t sum =
        (bits & 0xffffU) + (bits >> 16U & 0xffffU) + (bits >> 32U & 0xffffU) + (bits >> 48U);
    return (static_cast<double>(sum) / 0xffff - 2) * std::sqrt(3.0);
  }

 private:
  std::mt19937_64 bits_;
};

/// One minute.
Capture simulate(const Model& model, const Regression& regression, Noise& noise) {
  const std::string_view grown = regression.grown;
  const double cpu_ns = model.bound == Bound::cpu ? refresh_ns : 8e6;
  const double gpu_ns = model.bound == Bound::gpu ? refresh_ns : 6e6;
  constexpr std::array<double, 5> phase_parts = {0.4, 0.1, 0.4, 0.02, 0.08};
  constexpr std::array<double, 4> pass_parts = {0.2, 0.5, 0.2, 0.1};
  Capture capture;
  capture.columns.push_back({"interval_ns"});
  for (const auto name : phase_names) capture.columns.push_back({std::string(name) + "_ns"});
  for (const char* name : {"shadow", "main", "post", "ui"})
    capture.passes.zones.push_back({.name = name, .depth = 1, .runs_a_frame = 1});

  const double kept = std::exp(-1 / (60 * model.wander_seconds));
  const double level = 1 + model.between_runs * noise.normal();
  std::array<double, 2> wander = {noise.normal(), noise.normal()};
  std::int64_t elapsed_ns = 0;
  for (int frame = 0; frame < frames; ++frame) {
    for (double& each : wander) each = kept * each + std::sqrt(1 - kept * kept) * noise.normal();
    const double scene = level * (1 + model.scene * std::sin(frame / 300.0)) *
                         regression.factor_at(static_cast<double>(frame) / frames);
    const auto draw = [&](double whole_ns, double part, double load, std::string_view name) {
      return std::llround(whole_ns * scene * (part + (name == grown ? 0.03 : 0)) *
                          (1 + model.wander * load) * (1 + 0.08 * noise.normal()));
    };
    std::array<std::int64_t, 7> phases{};
    for (std::size_t i = 0; i < phase_parts.size(); ++i) {
      phases[i] = draw(cpu_ns, phase_parts[i], wander[0], phase_names[i]);
    }
    if (noise.uniform() < 0.002) phases[0] += std::llround(-8e6 * std::log(noise.uniform()));
    const double hitches = model.hitches + regression.hitches;
    if (hitches > 0 && noise.uniform() < hitches) phases[2] += 50'000'000;
    std::int64_t gpu = 0;
    for (std::size_t i = 0; i < pass_parts.size(); ++i) {
      Zone& pass = capture.passes.zones[i];
      pass.row.push_back(frame);
      pass.frame_ns.push_back(draw(gpu_ns, pass_parts[i], wander[1], pass.name));
      gpu += pass.frame_ns[static_cast<std::size_t>(frame)];
    }
    const std::int64_t work = std::accumulate(phases.begin(), phases.end(), std::int64_t{0});
    const double refreshes = std::ceil(static_cast<double>(work) / refresh_ns);
    const std::int64_t interval = std::max<std::int64_t>(
        work, model.bound == Bound::display
                  ? std::llround(refreshes * refresh_ns + 1e5 * noise.normal())
                  : gpu);
    phases[6] = interval - work;
    capture.columns[0].values.push_back(interval);
    for (std::size_t i = 0; i < phases.size(); ++i)
      capture.columns[i + 1].values.push_back(phases[i]);
    capture.account.work_ns.push_back(work);
    capture.start_ns.push_back(std::exchange(elapsed_ns, elapsed_ns + interval));
    capture.gpu_busy_ns.push_back(gpu);
    capture.passes.detailed_rows[0].push_back(frame);
  }
  return capture;
}

/// The share of comparisons that `counts`.
template <class Counts>
double rate(const Model& model, const Regression& regression, int trials, Counts counts,
            double limit_percent = 0) {
  Noise noise(20240607);
  int counted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Runs base;
    Runs changed;
    for (int run = 0; run < model.runs; ++run) {
      base.add(simulate(model, {}, noise));
      changed.add(simulate(model, regression, noise));
    }
    counted += counts(compare(base, changed, limit_percent)) ? 1 : 0;
  }
  const double found = static_cast<double>(counted) / trials;
  fmt::print(
      "{:<7} bound, wander {:g}% over {:g} s, scene {:g}%, {} runs {:g}% apart: {} {:.1f}% of {}\n",
      std::array{"cpu", "gpu", "display"}[static_cast<std::size_t>(model.bound)],
      100 * model.wander, model.wander_seconds, 100 * model.scene, model.runs,
      100 * model.between_runs, regression.name, 100 * found, trials);
  return found;
}

const Regression equal{"false alarms"};

/// The strictest gate, or any row at all that is marked as longer.
bool raises_alarm(const Comparison& result) {
  return result.gate == Gate::tripped ||
         std::any_of(result.changes.begin(), result.changes.end(),
                     [](const Change& change) { return change.grew(); });
}

}  // namespace

TEST_CASE("equal runs raise a false alarm at most 1 time in 20, over all that is checked") {
  const Model model =
      GENERATE(Model{Bound::cpu, 0}, Model{Bound::cpu, 0.02, 1}, Model{Bound::gpu, 0.05, 2},
               Model{Bound::display, 0.05, 2}, Model{Bound::cpu, 0.05, 5},
               Model{Bound::cpu, 0.10, 10}, Model{Bound::cpu, 0.02, 1, 0.25});
  CHECK(rate(model, equal, 400, raises_alarm) <= 0.05);
}

TEST_CASE("a 3% regression in one minute is caught 9 times in 10, with its cause") {
  const auto [model, grown] = GENERATE(table<Model, std::string>({
      {Model{Bound::cpu, 0.02, 1}, "prepare"},
      {Model{Bound::cpu, 0.02, 1}, "submit"},
      {Model{Bound::gpu, 0.02, 1}, "shadow"},
      {Model{Bound::display, 0.02, 1}, "prepare"},
      {Model{Bound::display, 0.02, 1}, "post"},
      {Model{Bound::cpu, 0.02, 1, 0.25}, "prepare"},
  }));
  const auto names_cause = [cause = grown](const Comparison& result) {
    return result.regressed() && result.cause && result.cause->name() == cause;
  };
  CHECK(rate(model, {"caught " + grown, grown}, 200, names_cause) >= 0.9);
}

TEST_CASE("runs that differ as a whole fool one pair, but not folders of runs") {
  CHECK(rate({.wander = 0.02, .between_runs = 0.02}, equal, 100, raises_alarm) > 0.05);
  CHECK(rate({.wander = 0.02, .between_runs = 0.02, .runs = 4}, equal, 200, raises_alarm) <= 0.05);
}

TEST_CASE("equal runs with ordinary wander are passed, not doubted") {
  const auto is_doubted = [](const Comparison& result) { return !result.doubts.empty(); };
  CHECK(rate({.wander = 0.02}, {"cannot tell"}, 300, is_doubted) <= 0.01);
}

TEST_CASE("a stretch that is twice as slow is caught and located 99 times in 100") {
  const auto [model, from, to] = GENERATE(table<Model, double, double>({
      {Model{Bound::cpu, 0.02, 1}, 0.41, 0.61},
      {Model{Bound::gpu, 0.02, 1}, 0.0, 0.2},
      {Model{Bound::display, 0.02, 1}, 0.8, 1.0},
      {Model{Bound::cpu, 0.02, 1, 0.25}, 0.5, 1.0},
      {Model{Bound::cpu, 0.05, 2}, 0.1, 0.9},
  }));
  const Regression stretch{fmt::format("located {} to {}", from, to), "", from, to, 2};
  const auto is_located = [&stretch](const Comparison& result) {
    return result.gate == Gate::tripped && result.stretch &&
           std::abs(result.stretch->growth.from - stretch.from) <= 0.03 &&
           std::abs(result.stretch->growth.to - stretch.to) <= 0.03;
  };
  CHECK(rate(model, stretch, 200, is_located, 2) >= 0.99);
}

TEST_CASE("ramps and new hitches trip the gate") {
  const auto trips = [](const Comparison& result) { return result.gate == Gate::tripped; };
  const auto is_stopped = [](const Comparison& result) { return result.gate != Gate::passed; };
  const Model one_pair{.wander = 0.02};
  const Model three_runs{.wander = 0.02, .runs = 3};
  const Regression gentle{"caught a ramp to +20%", "", 0, 1, 1.2, true};
  CHECK(rate(one_pair, {"caught a ramp to +100%", "", 0, 1, 2, true}, 100, trips, 2) >= 0.99);
  CHECK(rate(one_pair, gentle, 100, is_stopped, 2) >= 0.99);
  CHECK(rate(three_runs, gentle, 50, trips, 2) >= 0.98);
  CHECK(rate(one_pair, {.name = "caught new hitches", .hitches = 0.005}, 100, trips, 5) >= 0.98);
  CHECK(rate(three_runs, {.name = "caught new hitches", .hitches = 0.005}, 50, trips, 5) >= 0.98);
  const Regression rare{.name = "caught rare hitches", .hitches = 0.001};
  CHECK(rate({.wander = 0.02, .runs = 5}, rare, 50, trips, 3) >= 0.9);
}

TEST_CASE("equal runs with long hitches of one length are passed") {
  const Model model =
      GENERATE(Model{.wander = 0.02, .hitches = 0.0008}, Model{.wander = 0.02, .hitches = 0.005},
               Model{.wander = 0.02, .runs = 3, .hitches = 0.0003});
  const auto is_stopped = [](const Comparison& result) { return result.gate != Gate::passed; };
  CHECK(rate(model, {"stopped with hitches on both sides"}, 200, is_stopped, 3) <= 0.05);
}
