// Budgets on passes, scopes and counters that were timed in only some frames, or lost.
#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

/// `shadow` takes 1 ms, and is timed in one frame of 32. It spikes in each `period`, if that is not
/// 0, but never where it is timed. The rest of the frame varies by `noise_ms`.
CaptureText in_turns(std::size_t frames, std::size_t period, double noise_ms = 0.1) {
  Jitter jitter;
  CaptureText text{{"gpu_queue_0: passes=32 window=1"}};
  for (std::size_t row = 0; row < frames; ++row) {
    const double spike_ms = period > 0 && row % period == 1 ? 8 : 0;
    text.add({.prepare = 2,
              .wait = 14,
              .gpu = 7 + spike_ms + noise_ms * jitter(),
              .spans = {{row % 32 == 0 ? "shadow" : "other", 1}}});
  }
  return text;
}

/// Likewise for the scope `ai`, whose timeline is kept in one frame of 8.
TimelineText thinned(std::size_t period, int thread = 0, const char* inner_kind = nullptr) {
  TimelineText text;
  for (std::size_t row = 0; row < 4000; ++row) {
    const double spike_ms = period > 0 && row % period == 1 ? 4 : 0;
    std::vector<TestScope> scopes = {{"ai", 0, 1, 1, thread}};
    if (inner_kind != nullptr) scopes.push_back({"call", 0, 0.5, 2, thread, inner_kind});
    text.add(inner_kind != nullptr ? TestFrame{.prepare = 10, .wait = 0.5 + spike_ms}
                                   : TestFrame{.prepare = 10 + spike_ms},
             scopes);
    text.details[row].weight = 8;
    if (row % 8 != 0) text.details.erase(row);
  }
  return text;
}

}  // namespace

TEST_CASE("no statistic of a pass is passed that the frames without its turn could break") {
  CHECK_THAT(budget_on(in_turns(600, 24), "shadow=2").doubt, contains("not timed in frame"));
  CHECK(budget_on(in_turns(600, 24), "shadow:p50=2").outcome == Gate::passed);
  CHECK(budget_on(in_turns(600, 24), "shadow:mean=2").outcome == Gate::passed);
  CHECK(budget_on(in_turns(600, 24), "shadow:mean=1.2").outcome == Gate::cannot_tell);
  CHECK(budget_on(in_turns(600, 24), "shadow=10").outcome == Gate::passed);
  CHECK(budget_on(in_turns(600, 24), "shadow=0.5").outcome == Gate::tripped);
  CHECK(budget_on(in_turns(600, 200), "shadow=2").outcome == Gate::passed);
  CHECK(budget_on(in_turns(600, 200), "shadow:max=2").outcome == Gate::cannot_tell);
  CHECK(budget_on(in_turns(600, 0), "shadow=2").outcome == Gate::passed);
}

TEST_CASE("enough samples speak for slow frames like theirs, but not for a spike") {
  CHECK(budget_on(in_turns(16'000, 0, 3), "shadow=2").outcome == Gate::passed);
  CHECK(budget_on(in_turns(16'000, 0, 3), "shadow:mean=1.3").outcome == Gate::passed);
  CHECK(budget_on(in_turns(16'000, 48, 3), "shadow=2").outcome == Gate::cannot_tell);
}

TEST_CASE("the same holds for a scope whose timelines were thinned") {
  CHECK_THAT(budget_on(thinned(40), "ai=2").doubt, contains("CPU time is 4.00 ms over"));
  CHECK(budget_on(thinned(40), "ai:p50=2").outcome == Gate::passed);
  CHECK(budget_on(thinned(400), "ai=2").outcome == Gate::passed);
  CHECK(budget_on(thinned(0), "ai:max=2").outcome == Gate::passed);
  CHECK(budget_on(thinned(0, 1), "ai=2").outcome == Gate::passed);
  CHECK(budget_on(thinned(0, 1), "ai:max=2").outcome == Gate::cannot_tell);
  CHECK(budget_on(thinned(40, 0, "wait"), "ai=2").outcome == Gate::cannot_tell);
}

TEST_CASE("no gate passes a scope where the timeline dropped spans") {
  const TimelineText whole = TimelineText().add({.prepare = 10}, {{"ui", 0, 1}}, 300);
  TimelineText flooded = whole;
  flooded.rows.counters += " cpu_spans_dropped=900";
  CHECK_THAT(budget_on(flooded, "ui:max=2").doubt, contains("cpu_spans_dropped=900"));
  CHECK(budget_on(flooded, "ui:max=0.5").outcome == Gate::tripped);
  CHECK(budget_on(flooded, "interval=11").outcome == Gate::passed);
  CHECK(compare(Runs(whole.read()), Runs(flooded.read()), parse_limits({"ui=5"})).gate ==
        Gate::cannot_tell);

  TimelineText many_names = whole;
  many_names.rows.counters += " cpu_names_dropped=5";
  CHECK(budget_on(many_names, "ui:max=2").outcome == Gate::passed);
  CHECK_THROWS_WITH(budget_on(many_names, "save=2"), contains("cpu_names_dropped=5"));
}

TEST_CASE("a pass with bad timestamps may have been the one that was over") {
  CaptureText text{{"gpu_queue_0: passes_invalid=1"}};
  text.add({.prepare = 10, .gpu = 3, .spans = {{"shadow", 1}, {"main", 2}}}, 300);
  text.frames[40] = {.prepare = 10, .gpu = 9, .spans = {{"main", 2}}};
  CHECK(budget_on(text, "shadow:max=2").outcome == Gate::cannot_tell);
  CHECK(budget_on(text, "shadow=2").outcome == Gate::passed);
  CHECK(budget_on(text, "main:max=3").outcome == Gate::passed);
}

TEST_CASE("a count that is too large to read is not passed") {
  CaptureText text = CaptureText().add({.prepare = 10, .more = {{"counter_draws", 1e-6}}}, 50);
  text.frames[7].more["counter_draws"] = 777e-6;
  const Capture capture = read_text(replaced(text.text(), "\t777", "\t18446744073709551615"));
  CHECK(check_budgets(summarize(capture), {parse_budget("draws:max=5")}).at(0).outcome ==
        Gate::cannot_tell);
}
