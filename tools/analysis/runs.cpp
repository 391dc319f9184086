#include "analysis/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/coverage.hpp"
#include "analysis/error.hpp"
#include "analysis/hitches.hpp"
#include "analysis/limits.hpp"
#include "analysis/scope_means.hpp"
#include "analysis/warnings.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_warnings = 40;
constexpr std::size_t most_series = 2 * limits::labels + limits::columns;
constexpr std::size_t least_frames_for_hitches = 200;

Column time_in_hitches(const Capture& capture, const std::vector<Hitch>& hitches) {
  Column lost_ns(capture.frames());
  for (const Hitch& hitch : hitches) lost_ns[hitch.row] = std::llround(hitch.excess_ns());
  return lost_ns;
}

/// The frame that is under way when a block begins, if all blocks take equally long.
std::size_t row_by_time(const Capture& capture, std::size_t block) {
  const Column& starts = capture.start_ns;
  const double at_ns =
      static_cast<double>(starts.front()) + static_cast<double>(starts.back() - starts.front()) *
                                                static_cast<double>(block) / Pooled::block_count;
  const auto next = std::upper_bound(starts.begin() + 1, starts.end(), std::llround(at_ns));
  return static_cast<std::size_t>(next - starts.begin()) - 1;
}

Estimate levels_by_time(const Capture& capture, const Column& values, double mean) {
  Estimate estimate{mean};
  if (capture.frames() < Pooled::block_count) return estimate;
  for (std::size_t block = 0; block < Pooled::block_count; ++block) {
    const std::size_t first = row_by_time(capture, block);
    const Rows rows{first, std::max(first + 1, row_by_time(capture, block + 1))};
    estimate.blocks.push_back(mean_of(&values, {&rows, 1}).value_or(0));
  }
  return estimate;
}

/// For each zone, the names of it and its parents, of those that the host named.
std::vector<NamePath> paths_of(const Zones& table) {
  std::vector<NamePath> paths;
  paths.reserve(table.zones.size());
  for (const Zone& zone : table.zones) {
    const NamePath outer = zone.parent ? paths[*zone.parent] : NamePath();
    paths.push_back(zone.is_named() ? outer.child(zone.name) : outer);
  }
  return paths;
}

/// Before the run is added to `series.per_frame`.
void add_share_of_frames(Series& series, const Zones& passes, const Zone& pass) {
  const Column& detailed_rows = passes.detailed_rows.at(pass.track);
  series.share_of_frames.add(passes.presence_of(pass));
  if (pass.row.size() < detailed_rows.size() && !series.in_all_frames)
    series.in_all_frames = series.per_frame;
  if (!series.in_all_frames) return;
  SparseMean mean(detailed_rows);
  mean.add(pass.row, pass.frame_ns);
  series.in_all_frames->add(mean.estimate());
}

}  // namespace

void Runs::add(const Capture& capture) {
  path_ = capture.path;
  const Place end{capture.frames(), capture.elapsed_ns() / 1e9};
  if (count_++ == 0) {
    first_path_ = capture.path;
    request_ = capture.note("request");
    shortest_ = end;
    const auto place_at = [&capture](std::size_t row) {
      return Place{capture.first_frame + row, capture.start_seconds(row)};
    };
    for (std::size_t block = 0; block <= Pooled::block_count; ++block) {
      places_.push_back(place_at((capture.frames() - 1) * block / Pooled::block_count));
      places_by_time_.push_back(place_at(row_by_time(capture, block)));
    }
  }
  seconds_ += end.seconds;
  frames_ += end.frame;
  least_of_request_ = std::min(least_of_request_, capture.share_of_request().value_or(1));
  shortest_ = {std::min(shortest_.frame, end.frame), std::min(shortest_.seconds, end.seconds)};
  if (const auto gap = gap_in_frames(capture); gap && !gap_) gap_ = in_this_run(*gap);
  is_partial_ = is_partial_ || !capture.partial_because.empty();
  for (const std::string& warning : warnings_of(capture)) {
    warn(fmt::format("{}: {}", capture.path, warning));
  }
  settings_.add(capture);

  const std::vector<Hitch> hitches = find_hitches(capture);
  hitch_counts_.add(capture, hitches);
  for (CauseGroup& group : group_by_cause(capture, hitches))
    causes_.add(std::move(group), count_ - 1);
  add_checks(capture, hitches);
  for (const TimeColumn& phase : capture.phases()) {
    add({Measure::phase, 0, NamePath(phase.name)}, estimate_mean(*phase.values));
  }
  for (const TimeColumn& detail : capture.details()) {
    add({Measure::detail, 0, NamePath(detail.name)}, estimate_mean(*detail.values));
  }
  add_passes(capture);
  add_scopes(capture, hitches);
  for (const TimeColumn& counter : capture.frame_counters()) {
    add({Measure::counter, 0, NamePath(counter.name)}, estimate_mean(*counter.values));
  }
}

void Runs::add_checks(const Capture& capture, const std::vector<Hitch>& hitches) {
  const auto add_mean = [&](const char* name, const Column& values,
                            const std::optional<std::string>& gap) {
    const std::optional<Estimate> mean = estimate_mean(values);
    add(check_named(name), mean, gap);
    if (mean)
      series_.at(check_named(name)).by_time.add(levels_by_time(capture, values, mean->value));
  };
  const Account& account = capture.account;
  add_mean("interval", capture.interval_ns(), std::nullopt);
  add(check_named("interval_p99"), estimate_p99(capture.interval_ns()));
  const std::optional<std::string> cpu_gap = gap_in_cpu_work(capture);
  add_mean("cpu_work", account.work_ns, cpu_gap);
  add_mean("known_cpu_work", account.known_work_ns(), cpu_gap);
  add_mean("gpu_busy", capture.typical_gpu_busy_ns(), gap_in_gpu_time(capture));
  if (capture.frames() >= least_frames_for_hitches)
    add(check_named("hitches"), estimate_mean(time_in_hitches(capture, hitches)));
  has_limiter_ = has_limiter_ || std::ranges::count(account.idle, Idle::limiter) > 0;
  has_unproven_work_ = has_unproven_work_ && account.is_much_unproven();
}

/// A scope counts as 0 in a frame where it did not run, so one that runs more often has grown.
void Runs::add_scopes(const Capture& capture, const std::vector<Hitch>& hitches) {
  const Zones& scopes = capture.scopes;
  if (scopes.zones.empty() || scopes.zones[0].row.empty()) return;
  const ScopeMeans weighed(capture, hitches);
  const std::optional<std::string> gap = gap_in_timelines(capture);
  const std::vector<NamePath> paths = paths_of(scopes);
  // Marks between scopes are in no name, so several zones may have one.
  std::unordered_map<SeriesName, BlockMeans, SeriesName::Hash> means;
  std::vector<const std::pair<const SeriesName, BlockMeans>*> order;
  for (const Zone* zone : scopes.in_tree_order()) {
    if (!zone->is_named()) continue;
    const auto [place, is_new] = means.try_emplace(
        {Measure::scope, zone->track != 0, paths[scopes.place_of(*zone)]}, weighed.none());
    if (is_new) order.push_back(&*place);
    weighed.add(*zone, place->second);
  }
  for (const auto* each : order) add(each->first, each->second.estimate(), gap);
}

void Runs::add_passes(const Capture& capture) {
  timed_every_pass_ = timed_every_pass_ &&
                      queues_with_no_turns(capture).size() == capture.passes.detailed_rows.size();
  const PassGaps gaps(capture);
  const std::vector<NamePath> paths = paths_of(capture.passes);
  left_out_passes_ = left_out_passes_ || capture.counter("gpu_spans_thinned") > 0;
  double gpu_frames = 0;
  for (const Zone* pass : capture.passes.in_tree_order()) {
    const auto frames = static_cast<double>(pass->row.size());
    if (pass->depth == 0) {
      gpu_frames = frames;
      left_out_passes_ = left_out_passes_ || capture.skips_passes(pass->track);
    }
    if (pass->depth == 0 || frames == 0) continue;
    SeriesName name{Measure::pass, pass->track, paths[capture.passes.place_of(*pass)]};
    Series& series = series_.try_emplace(name, Series{series_.size()}).first->second;
    if (pass->runs_a_frame != 1 && !series.per_run) series.per_run = series.per_frame;
    if (series.per_run) series.per_run->add(estimate_mean(pass->duration_ns).value());
    series.runs_a_frame.add(pass->runs_a_frame);
    series.share_of_gpu_frames.add(share(frames, gpu_frames));
    if (pass->is_fair) add_share_of_frames(series, capture.passes, *pass);
    add(std::move(name), estimate_mean(pass->frame_ns), gaps.of(*pass));
  }
}

void Runs::add(SeriesName name, const std::optional<Estimate>& estimate,
               const std::optional<std::string>& gap) {
  if (!estimate) return;
  Series& series = series_.try_emplace(std::move(name), Series{series_.size()}).first->second;
  if (series_.size() > most_series) {
    throw Error(fmt::format(
        "{}: the runs have more different labels than the limit of {}. Keep what changes from run "
        "to run out of the labels.",
        path_, most_series));
  }
  series.per_frame.add(*estimate);
  if (gap && !series.gap) series.gap = in_this_run(*gap);
}

std::string Runs::in_this_run(const std::string& gap) const {
  return fmt::format("in {}, {}", path_, gap);
}

void Runs::warn(std::string warning) {
  if (++warning_count_ <= most_warnings) warnings_.push_back(std::move(warning));
}

std::vector<std::string> Runs::warnings() const {
  std::vector<std::string> all = warnings_;
  if (warning_count_ > all.size()) {
    all.push_back(fmt::format("the runs beside {} have {} more warnings", first_path_,
                              warning_count_ - all.size()));
  }
  return all;
}

Runs::Place Runs::place_of(double share, bool of_time) const {
  return (of_time ? places_by_time_
                  : places_)[static_cast<std::size_t>(std::lround(share * Pooled::block_count))];
}

}  // namespace frameledger::analysis
