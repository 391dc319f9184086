// A gate passes only what it has checked.
#include "analysis/budget.hpp"
#include "analysis/write/tables.hpp"
#include "said.hpp"

using namespace frameledger::analysis;

namespace {

/// 10 ms frames with 3% of noise, of which a stretch takes `factor` times as long.
Runs scene(int runs, unsigned seed, double from = 0, double to = 0, double factor = 1) {
  Runs all;
  for (int run = 0; run < runs; ++run) {
    Jitter jitter(100 * seed + static_cast<unsigned>(run));
    CaptureText text;
    for (int i = 0; i < 600; ++i) {
      const bool is_slow = i >= 600 * from && i < 600 * to;
      text.add({.prepare = (10 + 0.5 * jitter()) * (is_slow ? factor : 1), .present = 0.05});
    }
    all.add(text.read());
  }
  return all;
}

Runs steady(const TestFrame& frame) { return Runs(CaptureText().add(frame, 300).read()); }

const TestFrame timed{.prepare = 2, .wait = 8, .gpu = 3, .spans = {{"shadow", 1}, {"main", 2}}};

}  // namespace

TEST_CASE("a part of the scene that grew trips the gate, and is located") {
  const auto [from, to, factor] = GENERATE(
      table<double, double, double>({{0.5, 1, 10}, {0.25, 1, 2}, {0.4, 0.6, 3}, {0, 0.1, 1.5}}));
  const Comparison result = compare(scene(1, 1), scene(1, 2, from, to, factor), 2);
  CHECK(result.gate == Gate::tripped);
  CHECK(result.stretch.value().growth.from == Approx(from));
  CHECK(result.stretch->growth.to == Approx(to));
  CHECK(result.stretch->growth.changed == Approx(factor * 10e6).epsilon(0.02));
  CHECK(result.cause.value().name() == "prepare");
  CHECK_THAT(unwrapped(full_text(result)),
             contains(fmt::format("from {:.0f}% to {:.0f}% of the run", 100 * from, 100 * to)));
  CHECK_FALSE(compare(scene(1, 1), scene(1, 2, 0, 1, factor), 2).stretch);
}

TEST_CASE("more runs narrow the interval of a change that has a shape") {
  const auto width = [](int runs) {
    const Comparison result = compare(scene(runs, 1), scene(runs, 2, 0.5, 1, 10));
    return result.changes[0].interval.value().high - result.changes[0].interval->low;
  };
  CHECK(width(6) < 0.6 * width(1));
}

TEST_CASE("a stretch in one run of several is noise between the runs") {
  Runs changed = scene(3, 2);
  changed.add(CaptureText().add({.prepare = 10}, 540).add({.prepare = 14}, 60).read());
  CHECK(compare(scene(4, 1), changed, 2).gate == Gate::passed);
}

TEST_CASE("a mean that grew by much, but within its noise, cannot be told") {
  const auto noisy = [](std::initializer_list<double> levels) {
    Runs runs;
    for (const double ms : levels) runs.add(CaptureText().add({.prepare = ms}, 100).read());
    return runs;
  };
  const Comparison result = compare(noisy({6, 14}), noisy({8, 20.6}), 2);
  CHECK(result.gate == Gate::cannot_tell);
  CHECK(describe_outcome(result) == "Cannot tell");
  CHECK_THAT(result.doubts.at(0), contains("up by 43%"));
  CHECK(result.changes[0].percent(result.changes[0].interval.value().low) == -100);
  CHECK(compare(noisy({6, 14}), noisy({8, 20.6}), 50).gate == Gate::passed);
  CHECK(compare(noisy({6, 14}), noisy({6, 14.8}), 2).gate == Gate::passed);
}

TEST_CASE("a check that the base has, and that cannot be made, is not passed") {
  const TestFrame untimed{.prepare = 2, .wait = 8};
  Runs one_lacks_it = steady(timed);
  one_lacks_it.add(CaptureText().add(untimed, 300).read());
  const Runs half(CaptureText().add(timed, 150).add(untimed, 150).read());
  const Runs few(CaptureText().add(timed, 100).read());
  const Runs all_lack_it = steady(untimed);
  for (const Runs* changed : {&all_lack_it, &std::as_const(one_lacks_it), &half, &few}) {
    CHECK(compare(steady(timed), *changed, 2).gate == Gate::cannot_tell);
  }
  CHECK(compare(half, half, 2).gate == Gate::cannot_tell);
  CHECK(compare(steady(untimed), steady(timed), 2).gate == Gate::passed);
  CHECK(compare(few, few, 2).gate == Gate::passed);
  CHECK(compare(steady(timed), steady({.prepare = 3, .wait = 8}), 2).gate == Gate::tripped);
}

TEST_CASE("hitches too rare to move the p99 are a regression") {
  CaptureText text = CaptureText().add({.prepare = 10}, 4000);
  const Runs base(text.read());
  text.frames[900].prepare = 60;
  CHECK(compare(base, Runs(text.read()), 5).gate == Gate::passed);
  for (std::size_t row = 100; row < 4000; row += 200) text.frames[row].prepare = 60;
  CHECK(compare(base, Runs(text.read()), 5).gate == Gate::tripped);
}

TEST_CASE("a scope or pass that grew is in the headline, though the frame did not") {
  const auto with = [](double scope, double shadow) {
    return steady({.prepare = 6,
                   .wait = 4,
                   .more = {{"scope_audio", scope}},
                   .gpu = 5,
                   .spans = {{"shadow", shadow}}});
  };
  CHECK(describe_outcome(compare(with(1, 1), with(1.87, 1))) ==
        "The frame did not grow, but scope_audio grew by 87%");
  CHECK_THAT(describe_outcome(compare(with(1, 1), with(1, 2))), contains("GPU pass shadow grew"));
  CHECK_THAT(describe_outcome(compare(with(1, 1), with(1.01, 1))), contains("No regression"));
}

TEST_CASE("no pass is blamed when all are longer by one share") {
  const auto gpu = [](double shadow, double main, double post) {
    const double all = shadow + main + post;
    return steady({.prepare = 1,
                   .wait = all,
                   .gpu = all,
                   .spans = {{"shadow", shadow}, {"main", main}, {"post", post}}});
  };
  const Comparison clocked = compare(gpu(2, 6, 1), gpu(2.2, 6.61, 1.09));
  CHECK(clocked.cause.value().name() == "gpu_busy");
  CHECK_THAT(unwrapped(full_text(clocked)),
             contains("All passes changed alike") && contains("GPU clock"));
  CHECK(compare(gpu(2, 6, 1), gpu(2.02, 6.9, 1)).cause.value().name() == "main");
}

TEST_CASE("many runs keep neither their samples nor all their warnings") {
  const Capture capture = CaptureText{{"warning: busy"}}.add(timed, 20).read();
  Runs runs;
  for (int i = 0; i < 1000; ++i) runs.add(capture);
  CHECK(runs.series().size() == Runs(capture).series().size());
  CHECK(runs.warnings().size() == 41);
  CHECK_THAT(runs.warnings().back(), contains("960 more"));
}

TEST_CASE("a budget on GPU times that do not cover the capture cannot be told") {
  const CaptureText half = CaptureText().add(timed, 300).add({.prepare = 2, .wait = 8}, 300);
  for (const char* budget : {"gpu:mean=4", "gpu=1", "shadow:max=2", "main=4"}) {
    CHECK(budget_on(half, budget).outcome == Gate::cannot_tell);
  }
  CHECK_THAT(budget_on(half, "gpu=4").doubt, contains("frames 300 to 599"));
  CHECK(budget_on(half, "shadow:max=0.5").outcome == Gate::tripped);
  CHECK(budget_on(half, "interval=11").outcome == Gate::passed);

  CaptureText sampled;
  for (int i = 0; i < 20; ++i) sampled.add(timed).add({.prepare = 2, .wait = 8}, 31);
  CHECK(budget_on(sampled, "gpu=4").outcome == Gate::passed);
  CHECK(budget_on(sampled, "gpu:max=4").outcome == Gate::cannot_tell);
}

TEST_CASE("a maximum is not passed over a GPU spike in which the pass was not timed") {
  CaptureText text = CaptureText().add(timed, 300);
  text.frames[40].spans.clear();
  CHECK(budget_on(text, "shadow:max=2").outcome == Gate::passed);
  text.frames[40].gpu = 9;
  CHECK_THAT(budget_on(text, "shadow:max=2").doubt, contains("not timed in frame 40"));
  text.frames[40].spans = {{"main", 8}};
  CHECK(budget_on(text, "shadow:max=2").outcome == Gate::passed);
}

TEST_CASE("a budget limits a label's time in a frame, however many runs that takes") {
  const auto lights = [](std::size_t runs) {
    const double ms = 0.5 * static_cast<double>(runs);
    return TestFrame{.prepare = 1, .wait = ms, .gpu = ms, .spans = {runs, {"light", 0.5}}};
  };
  const CaptureText text = CaptureText().add(lights(8), 100).add(lights(48)).add(lights(8), 100);
  CHECK(budget_on(text, "light=3").outcome == Gate::tripped);
  CHECK(budget_on(text, "light:max=30").measured == 24);
  const Said said(text);
  CHECK(said.at("/gpu/passes/0/mean_ms") == 0.5);
  CHECK(said.at("/gpu/passes/0/per_frame/p50_ms") == 4);
  CHECK(said.at("/gpu/passes/0/runs_per_frame") == Approx(8.2).epsilon(0.001));
  CHECK_THAT(said.text, contains("runs a frame") && contains("GPU pass light +20.00 ms"));
}

TEST_CASE("a phase that was never marked passes no gate, and hides no pass of its name") {
  const CaptureText text =
      CaptureText().add({.prepare = 2, .wait = 8, .gpu = 3, .spans = {{"texture", 1}}}, 300);
  CHECK(budget_on(text, "texture=0.1").outcome == Gate::tripped);
  CHECK_THROWS_WITH(budget_on(text, "present=1"), contains("nothing called 'present'"));
  const Runs runs(text.read());
  CHECK_THROWS_WITH(compare(runs, runs, parse_limits({"present=5"})), contains("nothing called"));
  CHECK(compare(runs, runs, parse_limits({"texture=5"})).named_gates.at(0).change.base == 1e6);
}

TEST_CASE("that the sides differ in their settings is the first warning") {
  const auto run = [](const char* resolution) {
    return Runs(CaptureText{{resolution, "warning: busy"}}.add(timed, 100).read());
  };
  CHECK_THAT(compare(run("resolution: 2x2"), run("resolution: 4x4")).warnings.at(0),
             contains("the resolution differs"));
}

TEST_CASE("a pass's maximum cannot be told in a range where no whole GPU frame was timed") {
  CaptureText text;
  text.add(timed, 10).add({.prepare = 10, .spans = {{"shadow", 1}}}, 100);
  const Capture capture = read_text(text.text(), {.range = {.from = "0.2"}});
  const BudgetResult result =
      check_budgets(summarize(capture), {parse_budget("shadow:max=2")}).at(0);
  CHECK(result.outcome == Gate::cannot_tell);
  CHECK(result.doubt == "no frame has GPU time");
}
