// What `analyze` and `report` say about a folder of runs. It keeps little of each run, so any
// details come from reading a run again.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/budget.hpp"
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

struct SharedCause {
  /// Its figures cover all runs, and its period is the one that most of its hitches keep to. Its
  /// rows are those of `worst_frame_run`.
  CauseGroup group;
  std::size_t runs = 0;
  std::size_t runs_with_period = 0;
  std::size_t worst_run = 0;  ///< In which it cost most.
  std::size_t worst_frame_run = 0;
};

/// Adds up one cause over the runs.
class CauseTally {
 public:
  /// Runs come in order. The names in `group` must outlive this, but its function need not.
  void add(const CauseGroup& group, std::size_t run);
  double total_ns() const { return total_ns_; }
  /// It points into this object.
  SharedCause result() const;

 private:
  /// Counts each run once, though it may have two groups of one cause.
  struct RunCount {
    std::size_t count = 0;
    std::size_t last = 0;
    void add(std::size_t run);
  };
  struct SharedPeriod {
    Period period;
    RunCount runs;
  };
  void add_period(const Period& period, std::size_t run);

  SharedCause worst_;
  StackFunction function_;
  RunCount runs_;
  std::size_t hitches_ = 0;
  std::size_t events_ = 0;
  double event_frames_ = 0;
  double total_ns_ = 0;
  double most_in_a_run_ns_ = 0;
  Circumstances circumstances_;
  std::vector<SharedPeriod> periods_;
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
  std::vector<SharedCause> causes(std::size_t most) const;
  std::size_t cause_count() const { return causes_.size(); }
  /// The longest of all runs.
  const std::vector<PlacedStretch>& slow_stretches() const { return stretches_; }
  StacksAdvice stacks_advice() const { return stacks_advice_; }
  /// Printable. Those that bear on the figures come first.
  std::vector<std::string> warnings() const;

 private:
  void add_cause(CauseGroup group);
  void add_stretches(const Summary& summary);
  void warn(std::string warning);
  std::string_view keep(std::string_view name) { return *names_.emplace(name).first; }

  std::string path_;
  std::vector<std::string> left_out_;
  std::vector<RunDigest> runs_;
  bool is_partial_ = false;
  BudgetsOfRuns budgets_;
  std::map<CauseKey, CauseTally> causes_;
  std::vector<PlacedStretch> stretches_;
  StacksAdvice stacks_advice_ = StacksAdvice::none;
  RunSettings settings_;
  std::set<std::string, std::less<>> names_;
  std::vector<std::string> warnings_;
};

}  // namespace frameledger::analysis
