// What `analyze` and `report` say about a folder of runs. It keeps little of each run, and the
// details come from the typical one.
#pragma once

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/budget.hpp"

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
};

struct SharedCause {
  CauseGroup group;  ///< Its rows are those of all runs, and its worst row is of `worst_run`.
  std::size_t runs = 0;
  std::size_t worst_run = 0;
};

class ManyRuns {
 public:
  explicit ManyRuns(std::string path) : path_(std::move(path)) {}
  ManyRuns(ManyRuns&&) = default;

  /// Every run must keep each budget.
  void add(const Summary& summary, const std::vector<Budget>& budgets = {});
  void warn(std::string warning);

  const std::string& path() const { return path_; }
  const std::vector<RunDigest>& runs() const { return runs_; }
  /// The run whose mean interval is the median.
  std::size_t typical() const;
  std::size_t frames() const;
  double seconds() const;
  bool is_partial() const { return is_partial_; }
  /// Throws `Error` as `BudgetsOfRuns::results` does.
  std::vector<BudgetResult> budgets() const { return budgets_.results(); }
  /// The costliest first. They point into this object.
  std::vector<SharedCause> causes() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void add_cause(CauseGroup group);
  std::string_view keep(std::string_view name) { return *names_.emplace(name).first; }

  struct Tally {
    SharedCause shared;
    double worst_ns = 0;
    std::size_t runs_seen = 0;  ///< When it was last added to.
  };
  std::string path_;
  std::vector<RunDigest> runs_;
  bool is_partial_ = false;
  BudgetsOfRuns budgets_;
  std::map<CauseKey, Tally> causes_;
  std::set<std::string, std::less<>> names_;
  std::list<StackFunction> functions_;
  std::vector<std::string> warnings_;
};

}  // namespace frameledger::analysis
