// A result with its answer first, for a terminal or a pull request. All text in it is printable.
#pragma once

#include <string>
#include <vector>

#include "analysis/many_runs.hpp"
#include "analysis/write/passages.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

struct Document {
  std::string title;
  Tone tone = Tone::plain;
  std::vector<Passage> brief;  ///< What fits of it is the one screen.
  std::vector<Table> details;
};

/// How many rows a table of the details may have.
inline constexpr std::size_t most_table_rows = 100;

/// `many` is the folder that the summary is the typical run of, if any.
Document document_of(const Summary& summary, const std::vector<BudgetResult>& budgets,
                     const ManyRuns* many = nullptr);
Document document_of(const Comparison& comparison);

}  // namespace frameledger::analysis
