#include "analysis/many_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_warnings = 40;

}  // namespace

void ManyRuns::add(const Summary& summary, const std::vector<Budget>& budgets) {
  const Capture& capture = summary.capture;
  RunDigest& run = runs_.emplace_back(RunDigest{capture.path, capture.frames(), summary.seconds,
                                                summary.phases.front().statistics});
  if (summary.account) run.work_ns = summary.account->work.mean;
  if (summary.gpu && summary.gpu->busy) run.gpu_busy_ns = summary.gpu->busy->mean;
  run.hitches = summary.hitches.size();
  run.limited_by = summary.verdict.limited_by;
  is_partial_ = is_partial_ || !capture.partial_because.empty();
  for (const std::string& warning : summary.warnings)
    warn(fmt::format("{}: {}", run.path, warning));
  for (const CauseGroup& group : summary.causes) add_cause(group);
  budgets_.add(summary, budgets);
}

void ManyRuns::add_cause(CauseGroup group) {
  Cause& cause = group.cause;
  for (std::string_view* name : {&cause.name, &cause.thread, &group.phase}) *name = keep(*name);
  for (std::string_view& name : cause.path) name = keep(name);
  Tally& tally = causes_[key_of(cause, group.phase)];
  CauseGroup& all = tally.shared.group;
  const double total_ns = all.total_ns() + group.total_ns();
  const std::size_t events = all.events.count + group.events.count;
  std::vector<std::size_t> rows = std::move(all.rows);
  rows.insert(rows.end(), group.rows.begin(), group.rows.end());
  if (group.total_ns() > tally.worst_ns) {
    tally.worst_ns = group.total_ns();
    tally.shared.worst_run = runs_.size() - 1;
    if (cause.source) cause.source->function = &functions_.emplace_back(*cause.source->function);
    all = std::move(group);
  }
  all.cause.growth_ns = total_ns / static_cast<double>(rows.size());
  all.events.count = events;
  all.rows = std::move(rows);
  if (std::exchange(tally.runs_seen, runs_.size()) != runs_.size()) ++tally.shared.runs;
}

void ManyRuns::warn(std::string warning) {
  if (warnings_.size() < most_warnings) warnings_.push_back(std::move(warning));
  if (warnings_.size() == most_warnings) warnings_.emplace_back("further warnings are left out");
}

std::size_t ManyRuns::typical() const {
  std::vector<std::pair<double, std::size_t>> means;
  for (const RunDigest& run : runs_) means.emplace_back(run.interval.mean, means.size());
  return median(means).second;
}

std::size_t ManyRuns::frames() const {
  return std::accumulate(runs_.begin(), runs_.end(), std::size_t{0},
                         [](std::size_t sum, const RunDigest& run) { return sum + run.frames; });
}

double ManyRuns::seconds() const {
  return std::accumulate(runs_.begin(), runs_.end(), 0.0,
                         [](double sum, const RunDigest& run) { return sum + run.seconds; });
}

std::vector<SharedCause> ManyRuns::causes() const {
  std::vector<SharedCause> all;
  all.reserve(causes_.size());
  for (const auto& entry : causes_) all.push_back(entry.second.shared);
  std::stable_sort(all.begin(), all.end(), [](const SharedCause& a, const SharedCause& b) {
    return a.group.total_ns() > b.group.total_ns();
  });
  return all;
}

}  // namespace frameledger::analysis
