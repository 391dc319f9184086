#include "analysis/write/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/text.hpp"
#include "analysis/write/mark_table.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/thread_tables.hpp"
#include "analysis/write/time_lines.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_causes = 5;

Table list_of(std::string title, std::vector<std::string> sentences) {
  return {.title = std::move(title), .notes = std::move(sentences)};
}

Passage warnings_passage(std::vector<std::string> warnings) {
  for (std::string& text : warnings) text += text.ends_with('.') ? "" : ".";
  Passage passage{"Warnings"};
  passage.add({"warning", "warnings", {Weight::answer, Weight::alarm}, Tone::doubtful, 3},
              warnings);
  return passage;
}

/// Empty if the passage can have them all.
Table all_warnings(const std::vector<std::string>& warnings, const Passage& passage) {
  return warnings.size() > passage.lines.size() ? list_of("All warnings", warnings) : Table();
}

std::string describe_budget(const BudgetResult& result, const ManyRuns* many) {
  const char* unit = result.is_count || !result.measured ? "" : " ms";
  std::string text =
      fmt::format("{} {} is {}{}, against {}", printable(result.budget.name),
                  result.budget.statistic, describe_measured(result), unit, result.budget.limit);
  if (many != nullptr) text += ", in " + result.run;
  if (many != nullptr && result.runs_over > 0) {
    text += fmt::format(" ({} of {} runs are over)", result.runs_over, many->runs().size());
  }
  if (result.outcome == Gate::cannot_tell)
    return fmt::format("CANNOT TELL: {}{} {}.", text, result.measured ? ", but" : ":",
                       result.doubt);
  return fmt::format("{}: {}.", result.outcome == Gate::tripped ? "OVER BUDGET" : "Within budget",
                     text);
}

Passage gates_passage(std::vector<BudgetResult> budgets, const ManyRuns* many) {
  std::stable_sort(
      budgets.begin(), budgets.end(),
      [](const BudgetResult& a, const BudgetResult& b) { return a.outcome > b.outcome; });
  std::vector<std::string> failed;
  std::vector<std::string> passed;
  for (const BudgetResult& result : budgets) {
    (result.outcome == Gate::passed ? passed : failed).push_back(describe_budget(result, many));
  }
  Passage passage{"Budgets"};
  passage.add({"budget that did not pass",
               "budgets that did not pass",
               {Weight::answer, Weight::alarm, Weight::alarm, Weight::alarm, Weight::context},
               Tone::bad,
               8},
              failed);
  if (budgets.size() > 3 && passed.size() > 1)
    passed = {fmt::format("{} budgets are kept.", passed.size())};
  passage.add({"budget that is kept",
               "budgets that are kept",
               {failed.empty() ? Weight::answer : Weight::context, Weight::context},
               Tone::good},
              passed);
  return passage;
}

Passage verdict_passage(const Subject& subject) {
  Passage passage{.heading = "Verdict",
                  .answer = std::string(describe_limit(subject.summary().verdict.limited_by))};
  for (std::string& text : describe_verdict(subject.summary())) {
    const bool is_reason = passage.lines.empty();
    passage.lines.push_back({.text = std::move(text),
                             .weight = is_reason ? Weight::answer : Weight::context,
                             .runs_on = !is_reason,
                             .is_next = !is_reason});
  }
  if (subject.many() != nullptr) passage.lines.push_back({subject.describe_typical()});
  return passage;
}

Passage hitches_passage(const Subject& subject) {
  const Summary& summary = subject.summary();
  Passage passage{"Hitches"};
  const auto add = [&passage](std::string text, Weight weight) {
    if (!text.empty()) passage.lines.push_back({std::move(text), weight});
  };
  passage.add({"cause",
               "causes",
               {Weight::answer, Weight::context, Weight::detail, Weight::further_detail}},
              describe_causes(subject, most_causes), subject.cause_count());
  // Where the costliest cause has no name, the hint is all that says where to look.
  const std::vector<SharedCause> first = subject.causes(1);
  const bool lacks_name = !first.empty() && first[0].group.cause.kind == Cause::Kind::unknown;
  add(suggest_stacks(subject.stacks_advice()), lacks_name ? Weight::context : Weight::aside);
  Weight weight = Weight::answer;
  for (std::string& text : describe_slow_stretches(subject, 1))
    add(std::move(text), std::exchange(weight, Weight::further_detail));
  if (passage.lines.empty()) passage.answer = "None";
  if (subject.many() == nullptr) add(describe_trigger(summary), Weight::answer);
  if (!summary.spikes.empty()) {
    add(fmt::format("{} (made no hitch){}", describe_spikes(summary.spikes[0]),
                    subject.in_run(subject.typical())),
        Weight::aside);
  }
  return passage;
}

Passage marks_passage(const Subject& subject) {
  const Summary& summary = subject.summary();
  Passage passage{"Marks, with the longest hitch in the 5 s before each"};
  if (subject.many() != nullptr) return passage;
  passage.add({"mark", "marks", {Weight::alarm, Weight::detail, Weight::further_detail}},
              describe_marks(summary, most_table_rows), summary.capture.marks.size());
  return passage;
}

Passage time_passage(const Subject& subject) {
  Passage passage{subject.many() != nullptr ? "Where the time goes in the typical run"
                                            : "Where the time goes"};
  for (std::string& text : describe_where_time_goes(subject.summary())) {
    passage.lines.push_back(
        {std::move(text), passage.lines.empty() ? Weight::context : Weight::detail});
  }
  return passage;
}

}  // namespace

Document document_of(const Summary& summary, const std::vector<BudgetResult>& budgets,
                     const ManyRuns* many) {
  const Capture& capture = summary.capture;
  const Subject subject(summary, many);
  const std::vector<std::string> warnings = subject.warnings();
  Document document{fmt::format("{}{}: {}", subject.path(),
                                subject.is_partial() ? " (PARTIAL)" : "",
                                describe_length(subject))};
  document.brief = {gates_passage(budgets, many),
                    verdict_passage(subject),
                    hitches_passage(subject),
                    marks_passage(subject),
                    time_passage(subject),
                    warnings_passage(many != nullptr ? one_of_each_kind(warnings) : warnings)};

  for (Table table :
       {run_table(subject, most_table_rows),
        list_of("The capture", describe_source(capture)),
        all_warnings(warnings, document.brief.back()),
        budgets.size() > 3 ? budget_table(budgets) : Table(),
        subject.cause_count() > most_causes ? cause_table(subject, most_table_rows) : Table(),
        subject.stretch_count() > 1 ? slow_stretch_table(subject) : Table(),
        summary.spikes.size() > 1 ? spike_table(summary, 20) : Table(),
        stack_table(summary, 3),
        function_table(summary, 15),
        phase_table(summary),
        scope_table(summary, most_table_rows),
        detail_table(summary),
        counter_table(summary),
        pass_table(summary, most_table_rows),
        pacing_table(summary),
        hitch_table(summary, 10),
        mark_table(summary, 20),
        thread_table(summary, 8),
        hitch_thread_table(summary, 5),
        slowest_table(summary),
        window_table(summary, 24)}) {
    document.details.push_back(std::move(table));
  }
  return document;
}

Document document_of(const Comparison& comparison) {
  Document document{
      describe_outcome(comparison) + (comparison.partial ? " (PARTIAL)" : ""),
      comparison.regressed() || comparison.gate != Gate::passed ? Tone::bad : Tone::plain};
  Passage answer;
  std::vector<Weight> weights(9, Weight::answer);
  weights.push_back(Weight::context);
  answer.add({"finding", "findings", weights, Tone::plain, most_table_rows},
             describe_comparison(comparison));
  Passage changes{"Changes beyond the noise"};
  changes.add({"change", "changes", {Weight::context, Weight::detail}},
              describe_changes(comparison));
  document.brief = {answer, changes, warnings_passage(one_of_each_kind(comparison.warnings))};
  document.details.push_back(all_warnings(comparison.warnings, document.brief.back()));
  for (const Measure measure : {Measure::check, Measure::phase, Measure::detail, Measure::scope,
                                Measure::pass, Measure::counter}) {
    document.details.push_back(change_table(comparison, measure, most_table_rows));
  }
  return document;
}

}  // namespace frameledger::analysis
