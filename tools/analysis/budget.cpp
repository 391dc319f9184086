#include "analysis/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::optional<double> pick(const Statistics& statistics, std::string_view name) {
  if (name == "mean") return to_ms(statistics.mean);
  if (name == "p50") return to_ms(statistics.p50);
  if (name == "p99") return to_ms(statistics.p99);
  if (name == "max") return to_ms(statistics.max);
  return std::nullopt;
}

std::vector<Figure> cpu_and_gpu_figures(const Summary& summary) {
  std::vector<Figure> figures = summary.phases;
  if (summary.cpu_work) figures.push_back({"cpu_work", *summary.cpu_work});
  if (summary.gpu && summary.gpu->busy) figures.push_back({"gpu", *summary.gpu->busy});
  figures.insert(figures.end(), summary.details.begin(), summary.details.end());
  return figures;
}

/// Several, for a pass that runs on several queues.
std::vector<Statistics> find(const Summary& summary, std::string_view name) {
  for (const Figure& figure : cpu_and_gpu_figures(summary)) {
    if (figure.name == name) return {figure.statistics};
  }
  std::vector<Statistics> found;
  if (!summary.gpu) return found;
  if (name.starts_with("pass:")) name.remove_prefix(5);
  for (const PassSummary& pass : summary.gpu->passes) {
    if (pass.pass->name == name) found.push_back(pass.duration);
  }
  return found;
}

[[noreturn]] void fail_unmeasured(const Summary& summary, const Budget& budget) {
  std::string known;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) known += printable(figure.name) + ", ";
  const bool has_passes = summary.gpu && !summary.gpu->passes.empty();
  throw Error(
      fmt::format("{}: nothing called {} was measured, so its budget cannot be checked. "
                  "Name one of: {}{}.",
                  summary.capture.path, quote_cell(budget.name), known,
                  has_passes ? "or a pass that `analyze` lists" : "or time the GPU's passes"));
}

}  // namespace

Budget parse_budget(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const auto limit_ms =
      equals == std::string_view::npos ? std::nullopt : to_decimal(text.substr(equals + 1));
  if (equals == 0 || !limit_ms || !std::isfinite(*limit_ms) || *limit_ms < 0) {
    throw UsageError(fmt::format(
        "--budget {}: write a name and milliseconds, as in interval=16.7 or shadow:max=2.",
        quote_cell(text)));
  }
  const std::string_view name = text.substr(0, equals);
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && pick({}, name.substr(colon + 1))) {
    return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1)), *limit_ms};
  }
  return {std::string(name), "p99", *limit_ms};
}

std::vector<BudgetResult> check_budgets(const Summary& summary,
                                        const std::vector<Budget>& budgets) {
  std::vector<BudgetResult> results;
  for (const Budget& budget : budgets) {
    const std::vector<Statistics> found = find(summary, budget.name);
    if (found.empty()) fail_unmeasured(summary, budget);
    double worst_ms = 0;
    for (const Statistics& statistics : found) {
      worst_ms = std::max(worst_ms, pick(statistics, budget.statistic).value());
    }
    results.push_back({budget, worst_ms});
  }
  return results;
}

}  // namespace frameledger::analysis
