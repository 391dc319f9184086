// Why a capture may not show whether a figure keeps its budget.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/budget_names.hpp"
#include "analysis/coverage.hpp"
#include "analysis/unseen.hpp"

namespace frameledger::analysis {

/// Each gives a printable reason, or nothing if the figure can be relied on.
class BudgetDoubts {
 public:
  using Doubt = std::optional<std::string>;

  /// The summary must outlive this.
  explicit BudgetDoubts(const Summary& summary);

  /// It holds for every figure, so the others leave it out.
  Doubt of_frames(const Budget& budget, const NamedFigure& named, bool is_over) const;
  Doubt of_column(const Budget& budget, const Figure& figure);
  Doubt of_counter(const Figure& counter) const;
  Doubt of_pass(const Budget& budget, const ZoneSummary& pass);
  Doubt of_scope(const Budget& budget, const ZoneSummary& scope);
  /// For a figure that the capture lacks: why it may have run all the same.
  Doubt of_absence(const Budget& budget, FigureSource source);

 private:
  Doubt of_lost_frames(const Budget& budget, const NamedFigure& named) const;
  Doubt of_untimed_gpu_frames(const Budget& budget) const;
  Doubt of_unseen_passes(const Budget& budget, const ZoneSummary& pass);
  Doubt of_unseen_scopes(const Budget& budget, const ZoneSummary& scope);
  Doubt of_absent_pass(const Budget& budget);

  const Summary& summary_;
  const Capture& capture_;
  const PassGaps pass_gaps_;
  const double lost_frames_;
  const Doubt frames_gap_;
  const Doubt timelines_gap_;
  std::vector<bool> scope_holds_wait_;    ///< For each zone.
  std::map<std::int64_t, Whole> queues_;  ///< These are made when they are first needed.
  std::map<bool, Whole> cpu_by_waiting_;
};

}  // namespace frameledger::analysis
