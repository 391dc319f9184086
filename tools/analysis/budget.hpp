// Limits on a figure of a phase or pass, for CI.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/gate.hpp"
#include "analysis/summary.hpp"

namespace frameledger::analysis {

struct Budget {
  std::string name;       ///< A phase, `cpu_work`, `gpu`, a column, pass, scope or counter.
  std::string statistic;  ///< `mean`, `p50`, `p99` or `max`.
  double limit = 0;       ///< In milliseconds, or for a counter in its own unit.
};

/// From `NAME=MS`, which limits the p99, or `NAME:STATISTIC=MS`. Throws `UsageError`.
Budget parse_budget(std::string_view text);

struct BudgetResult {
  Budget budget;
  double measured = 0;
  bool is_count = false;
  Gate outcome = Gate::passed;
  std::string doubt;  ///< Why it cannot be told. Printable.
  // Of a folder: the run that did worst, and how many are over the budget.
  std::string run;
  std::size_t runs_over = 0;
};
Gate outcome_of(const std::vector<BudgetResult>& results);

/// Throws `Error` for a budget that the capture has no figure for: such a gate must not pass.
std::vector<BudgetResult> check_budgets(const Summary& summary, const std::vector<Budget>& budgets);

/// Every run of a folder must keep each budget.
class BudgetsOfRuns {
 public:
  /// Give the same budgets for each run.
  void add(const Summary& summary, const std::vector<Budget>& budgets);
  /// Each has the figure and the outcome of the run that did worst.
  std::vector<BudgetResult> results() const { return worst_; }

 private:
  std::vector<BudgetResult> worst_;
};

}  // namespace frameledger::analysis
