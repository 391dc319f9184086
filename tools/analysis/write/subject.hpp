// What a result is about: one capture, or a folder of runs. Its texts are printable.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/many_runs.hpp"

namespace frameledger::analysis {

/// What went wrong comes from all runs. The other figures come from the typical one.
class Subject {
 public:
  using Visit = std::function<void(const Summary&)>;
  /// Reads a run of the folder once more, and visits its summary.
  using ReadAgain = std::function<void(std::size_t run, const Visit&)>;

  /// It points to both. With a folder, `summary` is that of its typical run.
  Subject(const Summary& summary, const ManyRuns* many = nullptr, ReadAgain read_again = {});

  const Summary& summary() const { return *summary_; }
  /// Null for one capture, which counts as run 0.
  const ManyRuns* many() const { return many_; }
  std::size_t typical() const { return typical_; }
  /// It visits nothing if that run cannot be read again.
  void visit(std::size_t run, const Visit& visit) const;

  const std::string& path() const;
  bool is_partial() const;
  std::vector<std::string> warnings() const;
  std::size_t hitch_count() const;
  std::size_t cause_count() const;
  std::size_t stretch_count() const;
  StacksAdvice stacks_advice() const;
  /// The costliest first.
  std::vector<SharedCause> causes(std::size_t most) const;
  /// The longest, in their own order.
  std::vector<PlacedStretch> slow_stretches(std::size_t most) const;

  // Each of these is empty for one capture.
  /// " (in 2 of 3 runs)"
  std::string in_runs(const SharedCause& cause) const;
  /// " (in runs/2.tsv)"
  std::string in_run(std::size_t run) const;
  /// Which run the verdict is of, and whether the others have the same limit.
  std::string describe_typical() const;

 private:
  const Summary* summary_;
  const ManyRuns* many_;
  ReadAgain read_again_;
  std::size_t typical_;
};

}  // namespace frameledger::analysis
