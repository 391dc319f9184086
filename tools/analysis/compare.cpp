#include "analysis/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"
#include "analysis/warnings.hpp"

namespace frameledger::analysis {
namespace {

/// The chance of false growth: for each of the four checks, and for all other rows together.
constexpr double check_tail = 0.01;
constexpr double other_rows_tail = 0.005;
/// Growth of this size that is within the noise gets a warning.
constexpr double doubtful_percent = 5;

/// One series, with its estimate from each run that has it.
struct Gathered {
  const Run::Series* series = nullptr;
  std::array<std::vector<Estimate>, 2> estimates;
  std::array<Moments, 2> times_a_frame;
};

std::vector<Gathered> gather(const std::vector<Run>& base, const std::vector<Run>& changed) {
  std::vector<Gathered> all;
  std::map<std::tuple<Measure, std::string_view, std::int64_t>, std::size_t> places;
  for (const std::size_t side : {0U, 1U}) {
    for (const Run& run : side == 0 ? base : changed) {
      for (const Run::Series& series : run.series) {
        const auto place =
            places.try_emplace({series.measure, series.name, series.queue}, all.size());
        if (place.second) all.push_back({&series});
        all[place.first->second].estimates[side].push_back(series.estimate);
        all[place.first->second].times_a_frame[side].add(series.times_a_frame);
      }
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const Gathered& a, const Gathered& b) {
    return a.series->measure < b.series->measure;
  });
  return all;
}

Change change_of(const Gathered& gathered, double tail) {
  const Run::Series& series = *gathered.series;
  Change change{series.measure, series.name, series.depth, series.queue};
  const auto& [base, changed] = gathered.estimates;
  // A side that lacks the series has no figure, and there is no interval.
  const Difference found =
      difference(base.empty() ? changed : base, changed.empty() ? base : changed, tail);
  if (!base.empty()) change.base = found.base;
  if (!changed.empty()) change.changed = found.changed;
  if (change.base && change.changed) change.interval = found.interval;
  change.base_times_a_frame = gathered.times_a_frame[0].mean();
  change.changed_times_a_frame = gathered.times_a_frame[1].mean();
  return change;
}

/// Of the changes that `accept` takes, the one that added most to a frame. Growth that may be noise
/// counts half, and a pass beats the one around it, which grows as much.
template <class Accept>
const Change* grown_most(const std::vector<Change>& changes, Accept accept) {
  const Change* best = nullptr;
  double best_score = 0;
  for (const Change& change : changes) {
    if (!accept(change)) continue;
    const double score = change.growth_a_frame() * (change.grew() || !change.base ? 1 : 0.5);
    const bool both_passes = best != nullptr && best->depth > 0 && change.depth > 0;
    const double bias = !both_passes || change.depth == best->depth ? 1
                        : change.depth > best->depth                ? 0.8
                                                                    : 1 / 0.8;
    if (score <= best_score * bias) continue;
    best = &change;
    best_score = score;
  }
  return best;
}

const Change* find_cause(const std::vector<Change>& changes, bool only_gpu_grew,
                         bool base_has_passes) {
  const Change* work = grown_most(changes, [&](const Change& change) {
    if (change.measure == Measure::pass) return change.base || base_has_passes;
    return change.measure == Measure::phase && change.base && !is_blocking(change.name) &&
           !only_gpu_grew;
  });
  // A wait grows because something else did. It is the cause only if nothing else explains it,
  // and the same holds for the GPU as a whole against its passes.
  const auto unless_explained = [&work](const Change* symptom) {
    if (symptom != nullptr &&
        (work == nullptr || work->growth_a_frame() < 0.4 * symptom->growth())) {
      work = symptom;
    }
  };
  unless_explained(grown_most(changes, [&work](const Change& change) {
    return change.measure == Measure::check && change.name == "gpu_busy" && change.grew() &&
           (work == nullptr || work->measure != Measure::pass || !work->grew());
  }));
  unless_explained(grown_most(changes, [&](const Change& change) {
    return change.measure == Measure::phase && is_blocking(change.name) && change.grew() &&
           !only_gpu_grew;
  }));
  return work;
}

void name_cause(Comparison& result, const std::vector<Run>& base) {
  const bool base_has_passes =
      std::any_of(base.front().series.begin(), base.front().series.end(),
                  [](const Run::Series& series) { return series.measure == Measure::pass; });
  const bool only_gpu_grew = result.regressions == std::vector<std::string>{"gpu_busy"};
  const Change* cause = find_cause(result.changes, only_gpu_grew, base_has_passes);
  if (cause != nullptr) result.cause = *cause;
  if (cause != nullptr && cause->measure != Measure::phase) return;
  const Change* detail = grown_most(result.changes, [cause](const Change& change) {
    return change.measure == Measure::detail && (change.grew() || !change.base) &&
           (cause == nullptr || change.growth() >= 0.4 * cause->growth());
  });
  if (detail != nullptr) result.detail = *detail;
}

void warn_of_differences(const std::vector<Run>& base, const std::vector<Run>& changed,
                         Comparison& result) {
  std::map<std::string, std::vector<std::string>> seen;
  for (const std::vector<Run>* side : {&base, &changed}) {
    for (const Run& run : *side) {
      result.partial = result.partial || run.partial;
      for (const std::string& warning : run.warnings) {
        result.warnings.push_back(fmt::format("{}: {}", run.path, warning));
      }
      for (const auto& [key, value] : run.settings) {
        std::vector<std::string>& values = seen[key];
        if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
      }
    }
  }
  for (const auto& [key, values] : seen) {
    if (values.size() < 2) continue;
    result.warnings.push_back(fmt::format(
        "the {} differs between the runs, {} against {}, so the change may come from that", key,
        quote_cell(values[0]), quote_cell(values[1])));
  }
  for (const Change& change : result.changes) {
    if (change.measure != Measure::check) continue;
    if (change.interval && !change.grew() && change.percent(change.growth()) > doubtful_percent) {
      result.warnings.push_back(fmt::format(
          "{} is up by {:.0f}%, but the load varies too much to be sure of it. Capture the same "
          "scene on both sides, for longer or several times",
          change.name, change.percent(change.growth()).value_or(0)));
    }
    if (change.interval) continue;
    result.warnings.push_back(
        fmt::format("{} is not checked: {}", change.name,
                    change.base && change.changed
                        ? "there are too few frames to tell its noise. Capture for longer"
                        : "only one side has it"));
  }
}

Comparison::Side side_of(const std::vector<Run>& runs) {
  Comparison::Side side{runs.front().path, runs.size()};
  for (const Run& run : runs) side.frames += run.frames;
  return side;
}

}  // namespace

Run profile_run(const Capture& capture) {
  Run run{capture.path, capture.frames(), !capture.partial_because.empty()};
  run.warnings = warnings_of(capture);
  run.settings["format"] = name_of(capture.format);
  for (const auto& [note, setting] :
       {std::pair("device", "device"), std::pair("present_mode", "present mode"),
        std::pair("resolution", "resolution"), std::pair("refresh_hz", "refresh rate")}) {
    if (!capture.note(note).empty()) run.settings[setting] = capture.note(note);
  }

  const auto add = [&run](Measure measure, std::string_view name,
                          std::optional<Estimate> estimate) {
    if (estimate) run.series.push_back({measure, std::string(name), *estimate});
  };
  add(Measure::check, "interval", estimate_mean(capture.interval_ns()));
  add(Measure::check, "interval_p99", estimate_p99(capture.interval_ns()));
  add(Measure::check, "cpu_work", estimate_mean(capture.cpu_work_ns));
  add(Measure::check, "gpu_busy", estimate_mean(capture.gpu_busy_ns));
  for (const TimeColumn& phase : capture.phases()) {
    add(Measure::phase, phase.name, estimate_mean(*phase.values));
  }
  for (const TimeColumn& detail : capture.details()) {
    add(Measure::detail, detail.name, estimate_mean(*detail.values));
  }
  for (const Pass& pass : capture.passes) {
    const std::optional<Estimate> estimate = estimate_mean(pass.duration_ns);
    if (pass.depth == 0 || !estimate) continue;
    run.series.push_back(
        {Measure::pass, pass.name, *estimate, pass.depth, pass.queue, pass.times_a_frame()});
  }
  return run;
}

std::optional<double> Change::percent(double ns) const {
  return base > 0 && changed ? std::optional(100 * ns / *base) : std::nullopt;
}

bool Change::grew_over(double limit_percent) const {
  return grew() && 100 * growth() > limit_percent * base.value_or(0);
}

Comparison compare(const std::vector<Run>& base, const std::vector<Run>& changed,
                   std::optional<double> fail_over_percent) {
  Comparison result{side_of(base), side_of(changed)};
  result.fail_over_percent = fail_over_percent;
  const std::vector<Gathered> all = gather(base, changed);
  const auto other_rows = std::count_if(all.begin(), all.end(), [](const Gathered& gathered) {
    return gathered.series->measure != Measure::check;
  });
  for (const Gathered& gathered : all) {
    const bool is_check = gathered.series->measure == Measure::check;
    const Change& change = result.changes.emplace_back(change_of(
        gathered, is_check ? check_tail : other_rows_tail / static_cast<double>(other_rows)));
    if (!is_check) continue;
    const bool trips = fail_over_percent && change.grew_over(*fail_over_percent);
    if (trips || change.grew_over(least_regression_percent))
      result.regressions.push_back(change.name);
    result.gate_tripped = result.gate_tripped || trips;
  }
  if (result.regressed()) name_cause(result, base);
  warn_of_differences(base, changed, result);
  return result;
}

}  // namespace frameledger::analysis
