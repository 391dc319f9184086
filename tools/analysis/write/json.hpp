// Results as JSON. docs/tool.md lists the keys. A figure that is unknown has no key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/budget.hpp"
#include "analysis/compare.hpp"
#include "analysis/many_runs.hpp"
#include "analysis/summary.hpp"

namespace frameledger::analysis {

std::string to_json(const Summary& summary, const std::vector<BudgetResult>& budgets = {});
/// `typical` is the summary of the typical run.
std::string to_json(const ManyRuns& many, const Summary& typical);
std::string to_json(const Comparison& comparison);

/// Any bytes as a JSON string, quotes included.
std::string json_string(std::string_view bytes);

}  // namespace frameledger::analysis
