#include "analysis/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/coverage.hpp"
#include "analysis/error.hpp"
#include "analysis/hitches.hpp"
#include "analysis/limits.hpp"
#include "analysis/warnings.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_warnings = 40;
constexpr std::size_t most_series = 2 * limits::labels + limits::columns;
constexpr std::size_t least_frames_for_hitches = 200;

/// For each frame, its excess if it is a hitch. A few very long ones would hide how many there are,
/// so each counts for at most four usual frames.
Column time_in_hitches(const Capture& capture) {
  Column lost_ns(capture.frames());
  for (const Hitch& hitch : detect_hitches(capture.interval_ns())) {
    lost_ns[hitch.row] = std::llround(std::min(hitch.excess_ns(), 4 * hitch.usual_ns));
  }
  return lost_ns;
}

}  // namespace

void Runs::add(const Capture& capture) {
  path_ = capture.path;
  if (count_++ == 0) {
    first_path_ = capture.path;
    for (std::size_t block = 0; block <= Pooled::block_count; ++block) {
      const std::size_t row = (capture.frames() - 1) * block / Pooled::block_count;
      places_.push_back({capture.first_frame + row, capture.start_seconds(row)});
    }
  }
  frames_ += capture.frames();
  is_partial_ = is_partial_ || !capture.partial_because.empty();
  for (const std::string& warning : warnings_of(capture)) {
    warn(fmt::format("{}: {}", capture.path, warning));
  }
  for (const auto& [setting, value] :
       {std::pair("format", name_of(capture.format)), std::pair("device", capture.note("device")),
        std::pair("present mode", capture.note("present_mode")),
        std::pair("resolution", capture.note("resolution")),
        std::pair("refresh rate", capture.note("refresh_hz"))}) {
    if (value.empty()) continue;
    std::vector<std::string>& values = settings_[setting];
    if (values.empty() || (values.size() == 1 && values[0] != value)) values.emplace_back(value);
  }

  const auto check = [](const char* name) { return SeriesName{Measure::check, 0, {name}}; };
  add(check("interval"), estimate_mean(capture.interval_ns()));
  add(check("interval_p99"), estimate_p99(capture.interval_ns()));
  add(check("cpu_work"), estimate_mean(capture.account.work_ns), gap_in_cpu_work(capture));
  add(check("gpu_busy"), estimate_mean(capture.typical_gpu_busy_ns()), gap_in_gpu_time(capture));
  if (capture.frames() >= least_frames_for_hitches)
    add(check("hitches"), estimate_mean(time_in_hitches(capture)));
  for (const TimeColumn& phase : capture.phases()) {
    add({Measure::phase, 0, {std::string(phase.name)}}, estimate_mean(*phase.values));
  }
  for (const TimeColumn& detail : capture.details()) {
    add({Measure::detail, 0, {std::string(detail.name)}}, estimate_mean(*detail.values));
  }
  add_passes(capture);
  add_scopes(capture);
  for (const TimeColumn& counter : capture.frame_counters()) {
    add({Measure::counter, 0, {std::string(counter.name)}}, estimate_mean(*counter.values));
  }
}

/// A scope counts as 0 in a frame where it did not run, so one that runs more often has grown.
void Runs::add_scopes(const Capture& capture) {
  const Zones& scopes = capture.scopes;
  if (scopes.zones.empty()) return;
  const Column& rows = scopes.zones[0].row;
  const std::optional<std::string> gap = gap_in_timelines(capture);
  std::map<SeriesName, std::vector<const Zone*>> by_name;  // Marks between scopes are in no name.
  std::vector<const SeriesName*> order;
  for (const Zone* zone : scopes.in_tree_order()) {
    if (!zone->is_named()) continue;
    const std::vector<std::string_view> path = scopes.path_of(*zone);
    const auto [place, is_new] =
        by_name.try_emplace({Measure::scope, zone->track != 0, {path.begin(), path.end()}});
    if (is_new) order.push_back(&place->first);
    if (zone->is_fair) place->second.push_back(zone);
  }
  Column times;
  for (const SeriesName* name : order) {
    times.assign(rows.size(), 0);
    for (const Zone* zone : by_name[*name]) {
      auto place = rows.begin();
      for (std::size_t i = 0; i < zone->row.size(); ++i) {
        place = std::lower_bound(place, rows.end(), zone->row[i]);
        if (place == rows.end()) break;
        std::int64_t& ns = times[static_cast<std::size_t>(place - rows.begin())];
        ns = std::min(limits::time_ns, ns + zone->frame_ns[i]);
      }
    }
    add(*name, estimate_mean(times), gap);
  }
}

void Runs::add_passes(const Capture& capture) {
  std::map<std::int64_t, std::optional<std::string>> gaps;
  for (const auto& [queue, rows] : capture.passes.detailed_rows)
    gaps[queue] = gap_in_passes(capture, queue);
  for (const Zone* pass : capture.passes.in_tree_order()) {
    if (pass->depth == 0 || pass->row.empty()) continue;
    const std::vector<std::string_view> path = capture.passes.path_of(*pass);
    SeriesName name{Measure::pass, pass->track, {path.begin(), path.end()}};
    Series& series = series_.try_emplace(name, Series{series_.size()}).first->second;
    if (pass->runs_a_frame != 1 && !series.per_run) series.per_run = series.per_frame;
    if (series.per_run) series.per_run->add(estimate_mean(pass->duration_ns).value());
    series.runs_a_frame.add(pass->runs_a_frame);
    add(std::move(name), estimate_mean(pass->frame_ns), gaps[pass->track]);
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
  if (gap && !series.gap) series.gap = fmt::format("in {}, {}", path_, *gap);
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

Runs::Place Runs::place_of(double share) const {
  return places_[static_cast<std::size_t>(std::lround(share * Pooled::block_count))];
}

}  // namespace frameledger::analysis
