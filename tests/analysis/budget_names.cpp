// What a budget's name stands for, in one capture and in a folder of runs.
#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

BudgetResult budget_on_runs(const std::vector<Capture>& runs, const char* budget) {
  BudgetsOfRuns all;
  for (const Capture& run : runs) all.add(summarize(run), {parse_budget(budget)});
  return all.results().at(0);
}

TimelineText with_autosave(double ms) {
  TimelineText text = TimelineText().add({.prepare = 60}, {{"update", 0, 1}}, 100);
  if (ms > 0) text.details[50].scopes.push_back({"autosave", 2, ms});
  return text;
}

}  // namespace

TEST_CASE("every time that has a budget's name must keep it") {
  const CaptureText passes =
      CaptureText().add({.prepare = 9, .present = 1, .gpu = 9, .spans = {{"present", 8}}}, 100);
  CHECK(budget_on(passes, "present=2").outcome == Gate::tripped);
  CHECK(budget_on(passes, "present=2").budget.name == "pass:present");
  CHECK(budget_on(passes, "phase:present=2").outcome == Gate::passed);
  CHECK(budget_on(passes, "phase:present=2").budget.name == "phase:present");
  CHECK(budget_on(passes, "prepare=2").budget.name == "prepare");

  const TestFrame frame{.prepare = 9, .present = 1, .more = {{"counter_present", 500e-6}}};
  const TimelineText scopes = TimelineText().add(frame, {{"present", 0, 9}}, 100);
  CHECK(budget_on(scopes, "present=2").budget.name == "scope:present");

  // A phase's own calls are no clash, and nor is a counter, which has another unit.
  const TimelineText calls = TimelineText().add(frame, {{"present", 0, 9, 1, 1, "present"}}, 100);
  CHECK(budget_on(calls, "present=2").outcome == Gate::passed);
  CHECK(budget_on(calls, "present=2").budget.name == "present");
}

TEST_CASE("a run may lack a name that others have, if it could have seen it") {
  const Capture without = with_autosave(0).read();
  const BudgetResult over = budget_on_runs({without, with_autosave(50).read()}, "autosave:max=10");
  CHECK(over.outcome == Gate::tripped);
  CHECK(over.runs_over == 1);
  const Capture quick = with_autosave(5).read();
  CHECK(budget_on_runs({without, quick, without}, "autosave:max=10").outcome == Gate::passed);
  CHECK_THROWS_WITH(budget_on_runs({without, without}, "autosave=10"), contains("nothing called"));

  TimelineText dropped = with_autosave(0);
  dropped.rows.counters += " cpu_names_dropped=1";
  TimelineText hidden = with_autosave(0);
  hidden.details.erase(50);
  hidden.rows.frames[50].prepare = 110;
  const Capture plain = with_autosave(0).rows.read();
  for (const Capture& blind : {dropped.read(), hidden.read(), plain}) {
    CHECK(budget_on_runs({blind, quick}, "autosave=10").outcome == Gate::cannot_tell);
  }

  const auto gpu = [](const char* pass) {
    return CaptureText().add({.prepare = 9, .gpu = 3, .spans = {{pass, 1}}}, 100).read();
  };
  CHECK(budget_on_runs({gpu("shadow"), gpu("main")}, "shadow=2").outcome == Gate::passed);
  CHECK(budget_on_runs({gpu("shadow"), plain}, "shadow=2").outcome == Gate::cannot_tell);
  CHECK(budget_on_runs({gpu("shadow"), plain}, "gpu=4").outcome == Gate::cannot_tell);
}

TEST_CASE("a refused name is told apart from a refused statistic, and gets the nearest names") {
  const CaptureText text = CaptureText().add(
      {.prepare = 9, .gpu = 3, .spans = {{"shadows", 1}, {"500x500 D16", 1}, {"a:p95", 1}}}, 100);
  for (const char* budget : {"shadows:p95=3", "shadows:avg=3", "unknown:p99.9=3"}) {
    CHECK_THROWS_WITH(budget_on(text, budget), contains("Use mean, p50, p99 or max"));
  }
  CHECK(budget_on(text, "a:p95=3").outcome == Gate::passed);
  CHECK_THROWS_WITH(budget_on(text, "500x500 D16, 1 draw=3"), contains("mean '500x500 D16'?"));
  CHECK_THROWS_WITH(budget_on(text, "pass:Shadwos=3"), contains("mean 'shadows'?"));
  CHECK_THROWS_WITH(budget_on(text, "bloom=3"), contains("Name one of: interval"));
}
