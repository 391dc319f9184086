// The figures that a budget's name stands for.
#pragma once

#include <exception>
#include <vector>

#include "analysis/budget.hpp"

namespace frameledger::analysis {

struct NamedFigure {
  FigureSource source = FigureSource::phase;
  Figure figure;
  const ZoneSummary* zone = nullptr;  ///< For a pass, or a scope of the timeline.
};

/// Several, for a name that has several kinds, parents, queues or threads. They point into the
/// summary.
std::vector<NamedFigure> figures_called(const Summary& summary, std::string_view name);

/// The `Error` for a name that stands for none.
std::exception_ptr refusal_of(const Summary& summary, const Budget& budget);

}  // namespace frameledger::analysis
