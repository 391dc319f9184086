#include "analysis/write/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/mark_table.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/thread_tables.hpp"
#include "analysis/write/time_lines.hpp"

namespace frameledger::analysis {
namespace {

/// The first `most` of `texts`, and how many more there are.
void add_lines(Passage& passage, const std::vector<std::string>& texts, std::size_t most,
               Tone tone = Tone::plain) {
  const std::size_t shown = texts.size() <= most + 1 ? texts.size() : most;
  for (std::size_t i = 0; i < shown; ++i) passage.lines.push_back({texts[i], tone});
  if (shown < texts.size())
    passage.lines.push_back({fmt::format("And {} more.", texts.size() - shown)});
}

Table list_of(std::string title, std::vector<std::string> sentences) {
  return {.title = std::move(title), .notes = std::move(sentences)};
}

Passage warnings_passage(const std::vector<std::string>& warnings) {
  Passage passage{"Warnings"};
  add_lines(passage, warnings, 2, Tone::doubtful);
  for (Passage::Line& line : passage.lines) line.text += line.text.ends_with('.') ? "" : ".";
  return passage;
}

std::string describe_budget(const BudgetResult& result, const ManyRuns* many) {
  const char* unit = result.is_count ? "" : " ms";
  std::string text =
      fmt::format("{} {} is {:.4g}{}, against {:g}", printable(result.budget.name),
                  result.budget.statistic, result.measured, unit, result.budget.limit);
  if (many != nullptr) text += ", in " + result.run;
  if (many != nullptr && result.runs_over > 0) {
    text += fmt::format(" ({} of {} runs are over)", result.runs_over, many->runs().size());
  }
  if (result.outcome == Gate::cannot_tell)
    return fmt::format("CANNOT TELL: {}, but {}.", text, result.doubt);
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
  add_lines(passage, failed, 4, Tone::bad);
  if (budgets.size() > 3 && passed.size() > 1)
    passed = {fmt::format("{} budgets are kept.", passed.size())};
  add_lines(passage, passed, 3, Tone::good);
  return passage;
}

std::string describe_limits(const ManyRuns& many, const Capture& typical) {
  std::map<Limit, std::size_t> counts;
  for (const RunDigest& run : many.runs()) ++counts[run.limited_by];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [limit, count] : counts)
    parts.push_back(fmt::format("{} in {}", name_of(limit), count));
  return fmt::format("The figures are of the typical run, {}. {}", typical.path,
                     counts.size() == 1 ? "All runs have this limit."
                                        : fmt::format("The limit differs between the runs: {}.",
                                                      fmt::join(parts, ", ")));
}

std::vector<std::string> describe_causes(const ManyRuns& many) {
  std::vector<std::string> lines;
  for (const SharedCause& cause : many.causes()) {
    lines.push_back(fmt::format("{} (in {} of {} runs)", describe_group(cause.group), cause.runs,
                                many.runs().size()));
  }
  return lines;
}

Passage causes_passage(const Summary& summary, const ManyRuns* many) {
  std::vector<std::string> causes =
      many != nullptr ? describe_causes(*many) : std::vector<std::string>();
  if (many == nullptr) {
    for (const CauseGroup& group : summary.causes) causes.push_back(describe_group(group));
  }
  Passage passage{"Hitches"};
  add_lines(passage, causes, 4);
  if (std::string hint = suggest_stacks(summary); !hint.empty()) passage.lines.push_back({hint});
  std::vector<std::string> stretches = describe_slow_stretches(summary, 1);
  add_lines(passage, stretches, 2);
  if (passage.lines.empty()) passage.answer = "None";
  if (!summary.spikes.empty()) {
    passage.lines.push_back(
        {fmt::format("{} (made no hitch)", describe_spikes(summary.spikes[0]))});
  }
  return passage;
}

}  // namespace

std::vector<Table> tables_of(const ManyRuns& many) {
  Table runs{"Runs in " + many.path(),
             {"run", "frames", "fps", "p99 ms", "CPU ms", "GPU ms", "hitches", "limit"},
             1};
  const auto shown =
      largest(many.runs(), most_table_rows, [](const RunDigest& run) { return run.interval.mean; });
  for (const RunDigest* run : shown) {
    runs.rows.push_back(
        {{run->path, std::to_string(run->frames),
          fmt::format("{:.2f}", share(1e9, run->interval.mean)), ms_cell(run->interval.p99),
          ms_cell(run->work_ns), ms_cell(run->gpu_busy_ns), std::to_string(run->hitches),
          std::string(name_of(run->limited_by))}});
  }
  if (shown.size() < many.runs().size()) {
    runs.notes.push_back(
        fmt::format("These are the {} slowest of {} runs.", shown.size(), many.runs().size()));
  }
  runs.notes.push_back(
      fmt::format("The details are of the typical run, {}.", many.runs()[many.typical()].path));
  Table causes{"Causes of hitches in " + many.path(), {""}};
  for (std::string& cause : describe_causes(many)) {
    if (causes.rows.size() < most_table_rows) causes.rows.push_back({{std::move(cause)}});
  }
  return {runs, causes};
}

Document document_of(const Summary& summary, const std::vector<BudgetResult>& budgets,
                     const ManyRuns* many) {
  const Capture& capture = summary.capture;
  const bool is_partial = many != nullptr ? many->is_partial() : !capture.partial_because.empty();
  const std::vector<std::string>& warnings = many != nullptr ? many->warnings() : summary.warnings;
  Document document{fmt::format(
      "{}{}: {}", many != nullptr ? many->path() : capture.path, is_partial ? " (PARTIAL)" : "",
      many == nullptr ? describe_length(summary)
                      : fmt::format("{} runs, {} frames in {:.2f} s, {:.2f} fps",
                                    many->runs().size(), many->frames(), many->seconds(),
                                    share(static_cast<double>(many->frames()), many->seconds())))};

  Passage verdict{.heading = "Verdict",
                  .answer = std::string(describe_limit(summary.verdict.limited_by))};
  verdict.lines = {{fmt::to_string(fmt::join(describe_verdict(summary), " "))}};
  if (many != nullptr) verdict.lines.push_back({describe_limits(*many, capture)});
  Passage time{"Where the time goes"};
  add_lines(time, describe_where_time_goes(summary), 6);
  document.brief = {gates_passage(budgets, many), verdict, causes_passage(summary, many), time,
                    warnings_passage(warnings)};

  document.details = many != nullptr ? tables_of(*many) : std::vector<Table>();
  for (Table table : {list_of("The capture", describe_source(capture)),
                      warnings.size() > 3 ? list_of("All warnings", warnings) : Table(),
                      budgets.size() > 3 ? budget_table(budgets) : Table(),
                      summary.causes.size() > 5 ? cause_table(summary, most_table_rows) : Table(),
                      summary.slow_stretches.size() > 1 ? slow_stretch_table(summary) : Table(),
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
  add_lines(answer, describe_comparison(comparison), 9);
  Passage changes{"Changes beyond the noise"};
  add_lines(changes, describe_changes(comparison), 4);
  document.brief = {answer, changes, warnings_passage(comparison.warnings)};
  if (comparison.warnings.size() > 3)
    document.details.push_back(list_of("All warnings", comparison.warnings));
  for (const Measure measure : {Measure::check, Measure::phase, Measure::detail, Measure::scope,
                                Measure::pass, Measure::counter}) {
    document.details.push_back(change_table(comparison, measure, most_table_rows));
  }
  return document;
}

}  // namespace frameledger::analysis
