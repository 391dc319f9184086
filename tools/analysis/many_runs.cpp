#include "analysis/many_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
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
  run.first_frame = capture.first_frame;
  settings_.add(capture);
  stacks_advice_ = std::max(stacks_advice_, stacks_advice_of(summary));
  is_partial_ = is_partial_ || !capture.partial_because.empty();
  for (const std::string& warning : summary.warnings)
    warn(fmt::format("{}: {}", run.path, warning));
  for (const CauseGroup& group : summary.causes) causes_.add(group, runs_.size() - 1);
  add_stretches(summary);
  budgets_.add(summary, budgets);
}

void ManyRuns::add_stretches(const Summary& summary) {
  runs_.back().slow_stretches = summary.slow_stretches.size();
  for (const SlowStretch& stretch : summary.slow_stretches)
    runs_.back().slow_stretch_ns += stretch.ns;
  for (PlacedStretch& stretch : longest_stretches(summary, most_listed_stretches)) {
    stretch.run = runs_.size() - 1;
    stretch.phase = keep(stretch.phase);
    stretches_.push_back(stretch);
  }
  stretches_ = longest_stretches(stretches_, most_listed_stretches);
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

std::vector<std::string> ManyRuns::warnings() const {
  std::vector<std::string> all = settings_.warnings("the figures mix runs that are not alike");
  all.insert(all.end(), warnings_.begin(), warnings_.end());
  all.insert(all.end(), left_out_.begin(), left_out_.end());
  return all;
}

}  // namespace frameledger::analysis
