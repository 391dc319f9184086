#include "analysis/cause_tallies.hpp"

#include <algorithm>
#include <cmath>

namespace frameledger::analysis {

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

void CauseTallies::add(CauseGroup group, std::size_t run) {
  const auto keep = [this](std::string_view& name) { name = *names_.emplace(name).first; };
  Cause& cause = group.cause;
  for (std::string_view* name : {&cause.name, &cause.thread, &group.phase}) keep(*name);
  std::ranges::for_each(cause.path, keep);
  tallies_[key_of(cause, group.phase)].add(group, run);
}

std::vector<SharedCause> CauseTallies::costliest(std::size_t most) const {
  std::vector<const CauseTally*> tallies;
  tallies.reserve(tallies_.size());
  for (const auto& entry : tallies_) tallies.push_back(&entry.second);
  std::stable_sort(tallies.begin(), tallies.end(), [](const CauseTally* a, const CauseTally* b) {
    return a->total_ns() > b->total_ns();
  });
  std::vector<SharedCause> causes(std::min(most, tallies.size()));
  for (std::size_t i = 0; i < causes.size(); ++i) causes[i] = tallies[i]->result();
  return causes;
}

}  // namespace frameledger::analysis
