// A result with its answer first, for a terminal or a pull request. All text in it is printable.
#pragma once

#include <string>
#include <vector>

#include "analysis/many_runs.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// A few sentences under a heading.
struct Passage {
  struct Line {
    std::string text;
    Tone tone = Tone::plain;
  };
  std::string heading;  ///< May be empty.
  std::vector<Line> lines;
  std::string answer = "";  ///< Stands beside the heading.
};

struct Document {
  std::string title;
  Tone tone = Tone::plain;
  std::vector<Passage> brief;  ///< One screen, the most important first.
  std::vector<Table> details;
};

/// How many rows a table of the details may have.
inline constexpr std::size_t most_table_rows = 100;

/// `many` is the folder that the summary is the typical run of, if any.
Document document_of(const Summary& summary, const std::vector<BudgetResult>& budgets,
                     const ManyRuns* many = nullptr);
Document document_of(const Comparison& comparison);

/// The runs, and the causes of hitches in all of them.
std::vector<Table> tables_of(const ManyRuns& many);

}  // namespace frameledger::analysis
