// Limits on a figure of a phase or pass, for CI.
#pragma once

#include <array>
#include <exception>
#include <map>
#include <optional>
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

  double pick(const Statistics& statistics) const;
};

/// Where a figure was measured. `phase` is any column of the library's own times, and `scope` is on
/// the frame's thread.
enum class FigureSource { phase, pass, scope, other_thread, scope_column, counter };
/// For each source, the prefix that picks it where names clash.
inline constexpr std::array<std::string_view, 6> figure_kinds = {"phase", "pass",  "scope",
                                                                 "scope", "scope", "counter"};

/// From `NAME=MS`, which limits the p99, or `NAME:STATISTIC=MS`. Throws `UsageError`.
Budget parse_budget(std::string_view text);

struct BudgetResult {
  Budget budget;  ///< Where kinds share the name, it has the prefix of the one that did worst.
  std::optional<double> measured;  ///< Nothing if the run that did worst lacks the figure.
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

/// Every run of a folder must keep each budget. One may lack the figure, if it could have seen it.
class BudgetsOfRuns {
 public:
  /// Give the same budgets for each run.
  void add(const Summary& summary, const std::vector<Budget>& budgets);
  /// Each has the figure and the outcome of the run that did worst. Throws `Error` for a budget
  /// that no run has a figure for.
  std::vector<BudgetResult> results() const;

 private:
  struct Tally {
    std::map<FigureSource, BudgetResult> worst;
    /// The first run that lacks such a figure, and may have missed it.
    std::map<FigureSource, BudgetResult> missed;
    std::size_t runs_over_in_time = 0;
    std::size_t runs_over_in_count = 0;
    std::exception_ptr refusal;  ///< Of the first run, if that lacks the name.

    BudgetResult result() const;
  };
  std::vector<Tally> tallies_;
};

}  // namespace frameledger::analysis
