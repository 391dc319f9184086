// Finds the GPU work that a hitch waited for.
#pragma once

#include <map>
#include <optional>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// Hitches must come in the order of their rows.
class GpuBlame {
 public:
  explicit GpuBlame(const Capture& capture) : capture_(capture) {}

  /// For waits in `row` that grew by `wait_growth_ns`. Nothing if no GPU work explains them.
  std::optional<Cause> cause_of_wait(std::size_t row, double wait_growth_ns);
  /// A late submit leaves a gap in its frame's GPU time, which explains no later wait.
  void note_cpu_stall(std::size_t row, double ns) { explained_[row] += ns; }

 private:
  double unexplained_growth(std::size_t row) const;
  std::optional<double> usual_of(const Zone& pass, std::size_t row) const;
  /// The innermost pass that has most of the growth of the one that grew most.
  std::optional<Cause> pass_that_grew(std::size_t row, double frame_growth_ns);

  const Capture& capture_;
  std::map<std::size_t, double> explained_;  ///< Of each row's GPU growth, by earlier hitches.
  std::vector<ZoneTime> times_;
};

}  // namespace frameledger::analysis
