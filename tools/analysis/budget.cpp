#include "analysis/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/budget_doubts.hpp"
#include "analysis/budget_names.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::optional<double> statistic_of(const Statistics& statistics, std::string_view name) {
  if (name == "mean") return statistics.mean;
  if (name == "p50") return static_cast<double>(statistics.p50);
  if (name == "p99") return static_cast<double>(statistics.p99);
  if (name == "max") return static_cast<double>(statistics.max);
  return std::nullopt;
}

std::string_view kind_of(FigureSource source) {
  return figure_kinds[static_cast<std::size_t>(source)];
}

bool is_worse(const BudgetResult& a, const BudgetResult& b) {
  return std::pair(a.outcome, a.measured) > std::pair(b.outcome, b.measured);
}

BudgetDoubts::Doubt doubt_of(BudgetDoubts& doubts, const Budget& budget, const NamedFigure& named) {
  if (named.source == FigureSource::counter) return doubts.of_counter(named.figure);
  if (named.zone == nullptr) return doubts.of_column(budget, named.figure);
  return named.source == FigureSource::pass ? doubts.of_pass(budget, *named.zone)
                                            : doubts.of_scope(budget, *named.zone);
}

BudgetResult check(BudgetDoubts& doubts, const Budget& budget, const NamedFigure& named) {
  BudgetResult result{.budget = budget, .is_count = named.source == FigureSource::counter};
  result.measured = budget.pick(named.figure.statistics) / (result.is_count ? 1 : 1e6);
  const bool is_over = result.measured > budget.limit;
  // The frames that were not seen could lower any figure but the maximum.
  const bool is_sure = is_over && budget.statistic == "max" && named.figure.name != "cpu_work";
  BudgetDoubts::Doubt doubt = is_sure ? std::nullopt : doubts.of_frames(budget, named, is_over);
  if (!is_sure && !doubt) doubt = doubt_of(doubts, budget, named);
  result.outcome = doubt ? Gate::cannot_tell : is_over ? Gate::tripped : Gate::passed;
  result.doubt = doubt.value_or("");
  return result;
}

}  // namespace

double Budget::pick(const Statistics& statistics) const {
  return statistic_of(statistics, statistic).value();
}

Budget parse_budget(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const auto limit =
      equals == std::string_view::npos ? std::nullopt : to_decimal(text.substr(equals + 1));
  if (equals == 0 || !limit || !std::isfinite(*limit) || *limit < 0) {
    throw UsageError(fmt::format(
        "--budget {}: write a name and milliseconds, as in interval=16.7 or shadow:max=2.",
        quote_cell(text)));
  }
  const std::string_view name = text.substr(0, equals);
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && statistic_of({}, name.substr(colon + 1))) {
    return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1)), *limit};
  }
  return {std::string(name), "p99", *limit};
}

std::vector<BudgetResult> check_budgets(const Summary& summary,
                                        const std::vector<Budget>& budgets) {
  BudgetsOfRuns one;
  one.add(summary, budgets);
  std::vector<BudgetResult> results = one.results();
  for (BudgetResult& result : results) {
    result.run.clear();
    result.runs_over = 0;
  }
  return results;
}

void BudgetsOfRuns::add(const Summary& summary, const std::vector<Budget>& budgets) {
  if (budgets.empty()) return;
  const bool is_first = tallies_.empty();
  tallies_.resize(budgets.size());
  BudgetDoubts doubts(summary);
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    const Budget& budget = budgets[i];
    Tally& tally = tallies_[i];
    std::set<std::string_view> kinds;
    bool is_time_over = false;
    for (const NamedFigure& named : figures_called(summary, budget.name)) {
      BudgetResult result = check(doubts, budget, named);
      result.run = summary.capture.path;
      kinds.insert(kind_of(named.source));
      if (result.outcome == Gate::tripped && result.is_count) ++tally.runs_over_in_count;
      if (result.outcome == Gate::tripped && !result.is_count) is_time_over = true;
      BudgetResult& worst = tally.worst[named.source];
      if (!is_worse(worst, result)) worst = std::move(result);
    }
    if (is_time_over) ++tally.runs_over_in_time;
    if (kinds.empty() && is_first) tally.refusal = refusal_of(summary, budget);
    for (std::size_t place = 0; place < figure_kinds.size(); ++place) {
      const auto source = static_cast<FigureSource>(place);
      if (kinds.contains(kind_of(source)) || tally.missed.contains(source)) continue;
      if (const auto doubt = doubts.of_absence(budget, source)) {
        tally.missed[source] = {.budget = budget,
                                .is_count = source == FigureSource::counter,
                                .outcome = Gate::cannot_tell,
                                .doubt = "that run lacks the figure, and " + *doubt,
                                .run = summary.capture.path};
      }
    }
  }
}

BudgetResult BudgetsOfRuns::Tally::result() const {
  if (worst.empty()) std::rethrow_exception(refusal);
  // A limit has one unit, so a counter is meant only where no time has its name.
  const bool is_count = worst.begin()->first == FigureSource::counter;
  FigureSource chosen = worst.begin()->first;
  BudgetResult result = worst.begin()->second;
  bool clashes = false;
  for (const auto& [source, measured] : worst) {
    if (measured.is_count != is_count) continue;
    clashes = clashes || kind_of(source) != kind_of(worst.begin()->first);
    const auto gap = missed.find(source);
    const BudgetResult& own =
        gap != missed.end() && is_worse(gap->second, measured) ? gap->second : measured;
    if (!is_worse(own, result)) continue;
    result = own;
    chosen = source;
  }
  if (clashes) result.budget.name = fmt::format("{}:{}", kind_of(chosen), result.budget.name);
  result.runs_over = is_count ? runs_over_in_count : runs_over_in_time;
  return result;
}

std::vector<BudgetResult> BudgetsOfRuns::results() const {
  std::vector<BudgetResult> results(tallies_.size());
  std::ranges::transform(tallies_, results.begin(), &Tally::result);
  return results;
}

Gate outcome_of(const std::vector<BudgetResult>& results) {
  Gate outcome = Gate::passed;
  for (const BudgetResult& result : results) outcome = std::max(outcome, result.outcome);
  return outcome;
}

}  // namespace frameledger::analysis
