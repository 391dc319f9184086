// Results as JSON. docs/json.md lists the keys. A figure that is unknown has no key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/budget.hpp"
#include "analysis/callbacks.hpp"
#include "analysis/compare.hpp"
#include "analysis/many_runs.hpp"
#include "analysis/summary.hpp"

namespace frameledger::analysis {

void write_json(const Summary& summary, const std::vector<BudgetResult>& budgets, const Sink& put);
/// `typical` is the summary of the typical run.
void write_json(const ManyRuns& many, const Summary& typical, const Sink& put);
void write_json(const Comparison& comparison, const Sink& put);

/// Any bytes as a JSON string, quotes included.
std::string json_string(std::string_view bytes);

}  // namespace frameledger::analysis
