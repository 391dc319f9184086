// The causes of hitches over any number of runs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/causes.hpp"

namespace frameledger::analysis {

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

/// It keeps its own copy of the names, which its results point into.
class CauseTallies {
 public:
  CauseTallies() = default;
  CauseTallies(CauseTallies&&) = default;
  CauseTallies& operator=(CauseTallies&&) = default;

  /// Runs come in order.
  void add(CauseGroup group, std::size_t run);
  const std::map<CauseKey, CauseTally>& all() const { return tallies_; }
  std::vector<SharedCause> costliest(std::size_t most) const;

 private:
  std::map<CauseKey, CauseTally> tallies_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace frameledger::analysis
