// Results as text for a terminal or a log.
#pragma once

#include <string>
#include <vector>

#include "analysis/budget.hpp"
#include "analysis/compare.hpp"
#include "analysis/summary.hpp"

namespace frameledger::analysis {

/// With `colour`, the text holds ANSI escape sequences. Otherwise its only control character is
/// the newline.
std::string to_text(const Summary& summary, const std::vector<BudgetResult>& budgets, bool colour);
std::string to_text(const Comparison& comparison, bool colour);

}  // namespace frameledger::analysis
