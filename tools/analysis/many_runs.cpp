#include "analysis/many_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_warnings = 40;

}  // namespace

void CauseTally::RunCount::add(std::size_t run) {
  if (count == 0 || last != run) ++count;
  last = run;
}

void CauseTally::add(const CauseGroup& group, std::size_t run) {
  if (hitches_ == 0 || group.worst_growth_ns > worst_.group.worst_growth_ns) {
    worst_.group = group;
    worst_.worst_frame_run = run;
    if (group.cause.source) function_ = *group.cause.source->function;
  }
  if (group.total_ns() > most_in_a_run_ns_) {
    most_in_a_run_ns_ = group.total_ns();
    worst_.worst_run = run;
  }
  runs_.add(run);
  hitches_ += group.hitches();
  events_ += group.events.count;
  event_frames_ += group.events.frames_each * static_cast<double>(group.events.count);
  total_ns_ += group.total_ns();
  circumstances_.add(group.cause, group.hitches());
  if (group.events.period) add_period(*group.events.period, run);
}

void CauseTally::add_period(const Period& period, std::size_t run) {
  const auto agree = [](double a, double b) { return std::abs(a - b) <= period_tolerance * a; };
  auto same = std::find_if(periods_.begin(), periods_.end(), [&](const SharedPeriod& each) {
    return agree(each.period.frames, period.frames) || agree(each.period.ns, period.ns);
  });
  if (same == periods_.end())
    same = periods_.insert(same, SharedPeriod{.period = {period.frames, period.ns}});
  same->period.events += period.events;
  same->runs.add(run);
}

SharedCause CauseTally::result() const {
  SharedCause all = worst_;
  CauseGroup& group = all.group;
  all.runs = runs_.count;
  if (group.cause.source) group.cause.source->function = &function_;
  group.cause.growth_ns = total_ns_ / static_cast<double>(hitches_);
  circumstances_.settle(group.cause);
  group.hitches_elsewhere = hitches_ - group.rows.size();
  group.events = {events_, std::round(event_frames_ / static_cast<double>(events_))};
  for (const auto& [period, runs] : periods_) {
    if (group.events.period && period.events <= group.events.period->events) continue;
    group.events.period = period;
    all.runs_with_period = runs.count;
  }
  return all;
}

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
  for (const CauseGroup& group : summary.causes) add_cause(group);
  add_stretches(summary);
  budgets_.add(summary, budgets);
}

void ManyRuns::add_cause(CauseGroup group) {
  Cause& cause = group.cause;
  for (std::string_view* name : {&cause.name, &cause.thread, &group.phase}) *name = keep(*name);
  for (std::string_view& name : cause.path) name = keep(name);
  causes_[key_of(cause, group.phase)].add(group, runs_.size() - 1);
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

std::vector<SharedCause> ManyRuns::causes(std::size_t most) const {
  std::vector<const CauseTally*> tallies;
  tallies.reserve(causes_.size());
  for (const auto& entry : causes_) tallies.push_back(&entry.second);
  std::stable_sort(tallies.begin(), tallies.end(), [](const CauseTally* a, const CauseTally* b) {
    return a->total_ns() > b->total_ns();
  });
  std::vector<SharedCause> causes(std::min(most, tallies.size()));
  for (std::size_t i = 0; i < causes.size(); ++i) causes[i] = tallies[i]->result();
  return causes;
}

std::vector<std::string> ManyRuns::warnings() const {
  std::vector<std::string> all = settings_.warnings("the figures mix runs that are not alike");
  all.insert(all.end(), warnings_.begin(), warnings_.end());
  all.insert(all.end(), left_out_.begin(), left_out_.end());
  return all;
}

}  // namespace frameledger::analysis
