#include "analysis/compare_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace frameledger::analysis {
namespace {

/// A limiter is not recognised in every run, so where one is, only known work compares fairly. One
/// that never is hides work that grew, so then known work is a check of its own.
void choose_cpu_work(const Runs& base, const Runs& changed, std::vector<Paired>& all) {
  const auto find = [&all](const char* name) {
    return std::ranges::find(all, check_named(name),
                             [](const Paired& paired) { return *paired.name; });
  };
  const auto known = find("known_cpu_work");
  if (known == all.end()) return;
  if (base.has_limiter() || changed.has_limiter()) {
    Paired& work = *find("cpu_work");
    work = {work.name, known->base, known->changed};
  } else if (base.has_unproven_work() && changed.has_unproven_work()) {
    return;
  }
  all.erase(known);
}

/// Runs that take equally long with other numbers of frames show a scene that runs by the clock.
bool runs_by_the_clock(const Runs& base, const Runs& changed) {
  const double runs = static_cast<double>(changed.count()) / static_cast<double>(base.count());
  const auto differ = [runs](double a, double b) { return std::abs(share(b, a * runs) - 1); };
  const double in_frames =
      differ(static_cast<double>(base.frames()), static_cast<double>(changed.frames()));
  const double in_time = differ(base.seconds(), changed.seconds());
  return in_time <= 0.02 && in_frames > std::max(0.01, in_time);
}

}  // namespace

std::vector<Paired> pair_up(const Runs& base, const Runs& changed) {
  std::vector<Paired> all;
  for (const auto& [name, series] : base.series()) {
    const auto other = changed.series().find(name);
    all.push_back({&name, &series, other != changed.series().end() ? &other->second : nullptr});
  }
  for (const auto& [name, series] : changed.series()) {
    if (!base.series().contains(name)) all.push_back({&name, nullptr, &series});
  }
  choose_cpu_work(base, changed, all);
  std::stable_sort(all.begin(), all.end(), [](const Paired& a, const Paired& b) {
    return std::tuple(a.name->measure, a.changed == nullptr, a.order()) <
           std::tuple(b.name->measure, b.changed == nullptr, b.order());
  });
  return all;
}

Change change_of(const Paired& paired, const Runs& base_runs, const Runs& changed_runs,
                 double tail) {
  Change change{*paired.name};
  const auto& [name, base, changed] = paired;
  const auto skips_frames = [](const Series* series) {
    return series != nullptr && series->in_all_frames;
  };
  const bool counts_zeros = base_runs.timed_every_pass() && changed_runs.timed_every_pass() &&
                            (skips_frames(base) || skips_frames(changed));
  const auto per_frame = [counts_zeros](const Series* series) -> const Pooled& {
    return counts_zeros && series->in_all_frames ? *series->in_all_frames : series->per_frame;
  };
  const auto per_run = [](const Series* series) -> const Pooled& {
    return series->per_run ? *series->per_run : series->per_frame;
  };
  const auto runs_a_frame = [counts_zeros](const Series* series) {
    return series->runs_a_frame.mean() * (counts_zeros ? series->share_of_frames.mean() : 1);
  };
  if (base != nullptr) {
    change.base = per_frame(base).runs().mean();
    change.per_run.base = per_run(base).runs().mean();
    change.base_runs_a_frame = runs_a_frame(base);
  }
  if (changed != nullptr) {
    change.changed = per_frame(changed).runs().mean();
    change.per_run.changed = per_run(changed).runs().mean();
    change.changed_runs_a_frame = runs_a_frame(changed);
  }
  if (base == nullptr || changed == nullptr) return change;
  const Difference found = difference(per_frame(base), per_frame(changed), tail);
  change.interval = found.interval;
  change.stretch = found.stretch;
  if (base->by_time.has_blocks() && runs_by_the_clock(base_runs, changed_runs)) {
    change.stretch = grown_stretch(base->by_time, changed->by_time);
    change.is_stretch_of_time = true;
  }
  change.per_run.interval = counts_zeros || base->per_run || changed->per_run
                                ? difference(per_run(base), per_run(changed), tail).interval
                                : found.interval;
  return change;
}

}  // namespace frameledger::analysis
