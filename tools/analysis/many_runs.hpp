// What `analyze` and `report` say about a folder of runs. It keeps little of each run, so any
// details come from reading a run again.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/budget.hpp"
#include "analysis/cause_tallies.hpp"
#include "analysis/run_settings.hpp"

namespace frameledger::analysis {

struct RunDigest {
  std::string path;
  std::size_t frames = 0;
  double seconds = 0;
  Statistics interval;
  std::optional<double> work_ns;
  std::optional<double> gpu_busy_ns;
  std::size_t hitches = 0;
  Limit limited_by = Limit::unknown;
  std::size_t first_frame = 0;
  std::size_t slow_stretches = 0;
  double slow_stretch_ns = 0;
};

/// So many slow stretches are kept and listed.
inline constexpr std::size_t most_listed_stretches = 100;

class ManyRuns {
 public:
  /// `left_out` says which of the folder's files are no runs.
  explicit ManyRuns(std::string path, std::vector<std::string> left_out = {})
      : path_(std::move(path)), left_out_(std::move(left_out)) {}
  ManyRuns(ManyRuns&&) = default;

  /// Every run must keep each budget.
  void add(const Summary& summary, const std::vector<Budget>& budgets = {});

  const std::string& path() const { return path_; }
  const std::vector<RunDigest>& runs() const { return runs_; }
  /// The run whose mean interval is the median.
  std::size_t typical() const;
  template <class Number>
  Number total(Number RunDigest::*member) const {
    Number sum = 0;
    for (const RunDigest& run : runs_) sum += run.*member;
    return sum;
  }
  std::size_t frames() const { return total(&RunDigest::frames); }
  double seconds() const { return total(&RunDigest::seconds); }
  double fps() const { return share(static_cast<double>(frames()), seconds()); }
  bool is_partial() const { return is_partial_; }
  /// Throws `Error` as `BudgetsOfRuns::results` does.
  std::vector<BudgetResult> budgets() const { return budgets_.results(); }
  /// The costliest first. They point into this object.
  std::vector<SharedCause> causes(std::size_t most) const { return causes_.costliest(most); }
  std::size_t cause_count() const { return causes_.all().size(); }
  /// The longest of all runs.
  const std::vector<PlacedStretch>& slow_stretches() const { return stretches_; }
  StacksAdvice stacks_advice() const { return stacks_advice_; }
  /// Printable. Those that bear on the figures come first.
  std::vector<std::string> warnings() const;

 private:
  void add_stretches(const Summary& summary);
  void warn(std::string warning);
  std::string_view keep(std::string_view name) { return *names_.emplace(name).first; }

  std::string path_;
  std::vector<std::string> left_out_;
  std::vector<RunDigest> runs_;
  bool is_partial_ = false;
  BudgetsOfRuns budgets_;
  CauseTallies causes_;
  std::vector<PlacedStretch> stretches_;
  StacksAdvice stacks_advice_ = StacksAdvice::none;
  RunSettings settings_;
  std::set<std::string, std::less<>> names_;
  std::vector<std::string> warnings_;
};

}  // namespace frameledger::analysis
