#include "analysis/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare_pairs.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// The chance of false growth: for each of the four main checks, for hitches, and for
/// all other rows together.
constexpr double check_tail = 0.01;
constexpr double hitches_tail = 0.005;
constexpr double other_rows_tail = 0.005;
/// A mean that grew by this much is not passed, even within its noise.
constexpr double doubtful_percent = 5;
/// Nor are hitches of which the base has none, if chance explains them as badly as five against
/// none.
constexpr double doubtful_hitches_chance = 0.04;

bool is_a_mean(const Change& change) {
  return change.measure != Measure::check ||
         (change.name() != "interval_p99" && change.name() != "hitches");
}

bool is_doubtful(const Change& change, double limit) {
  return !change.grew() && change.is_over(std::max(limit, doubtful_percent));
}

std::string too_noisy(const Change& change) {
  const std::optional<double> percent = change.percent(change.growth());
  return fmt::format(
      "the {}{} is up {}, but the load varies too much to be sure of it. Capture the same scene on "
      "both sides, for longer or several times",
      change.measure == Measure::check ? "" : "figure for ", display_name(change),
      percent ? fmt::format("by {:.0f}%", *percent) : "from 0");
}

bool is_called(const SeriesName& series, std::string_view name) {
  const std::string_view scope = without_prefix(name, "scope");
  const std::string_view phase = without_prefix(name, "phase");
  switch (series.measure) {
    case Measure::pass:
      return ends_path(without_prefix(name, "pass"), series.path.names());
    case Measure::scope:
      return ends_path(scope, series.path.names());
    case Measure::counter:
      return series.name() == without_prefix(name, "counter");
    default:
      return series.name() == phase || (phase == "gpu" && series.name() == "gpu_busy") ||
             (series.name().starts_with("scope_") && series.name().substr(6) == scope);
  }
}

/// Decides the checks, one by one.
class Checker {
 public:
  Checker(const Runs& base, const Runs& changed, Comparison& result)
      : base_(base),
        changed_(changed),
        result_(result),
        limit_(result.fail_over_percent.value_or(least_regression_percent)) {}

  void check(const Paired& paired, const Change& change) {
    if (change.name() == "cpu_work") cpu_growth_ = change.growth();
    // Known work is checked for growth that the rest of the CPU's time made up for.
    if (change.name() == "known_cpu_work" && 2 * cpu_growth_ >= change.growth()) return;
    const bool is_mean = is_a_mean(change);
    if (const std::optional<std::string> why = why_not_checked(paired, change)) {
      const std::string text = fmt::format("the {} is not checked: {}", display_name(change), *why);
      // The base says what there is to check.
      const bool base_has_it =
          paired.base != nullptr && (is_mean || paired.base->per_frame.has_blocks());
      if (change.name() == "hitches") return;  // The p99 has said the same.
      base_has_it ? doubt(text) : result_.warnings.push_back(text);
      return;
    }
    if (change.name() == "hitches") count_hitches();
    if (exceeds(change, limit_)) {
      result_.gate = Gate::tripped;
      result_.tripped.push_back(change.name());
    }
    if (exceeds(change, std::min(limit_, least_regression_percent))) add_regression(change);
    if (is_mean && !exceeds(change, limit_) && is_doubtful(change, limit_))
      doubt(too_noisy(change));
  }

  void check_gaps() {
    for (const Runs* side : {&base_, &changed_}) {
      if (side->gap()) doubt("the checks do not cover the scene: " + *side->gap());
    }
  }

  /// A scene has a fixed number of frames or a fixed time. A run with less of both lacks a part,
  /// and so does one that ends well before a length that the base reached.
  void check_lengths() {
    const auto is_shorter = [](Runs::Place one, Runs::Place other) {
      return 5 * one.frame < 4 * other.frame && one.seconds < 0.8 * other.seconds;
    };
    const Runs::Place before = base_.shortest();
    const Runs::Place now = changed_.shortest();
    const bool falls_short = base_.least_of_request() >= 0.99 && changed_.least_of_request() < 0.8;
    if (!falls_short && !is_shorter(now, before) && !is_shorter(before, now)) return;
    std::string text = fmt::format(
        "the shortest new run has {} frames in {:.1f} s, against {} in {:.1f} s in the base, so "
        "the sides may show different parts of the scene",
        now.frame, now.seconds, before.frame, before.seconds);
    const bool ended_early = (falls_short || is_shorter(now, before)) && !base_.request().empty() &&
                             base_.request() == changed_.request();
    if (ended_early) return doubt(std::move(text));
    result_.warnings.insert(result_.warnings.begin(), std::move(text));
  }

  /// After the checks. `all` and the comparison's changes are in the same order.
  void check_limit(const Limits::Named& limit, const std::vector<Paired>& all) {
    std::optional<Comparison::NamedGate> worst;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Change& change = result_.changes[i];
      if (change.is_never_marked() || !is_called(change, limit.name)) continue;
      Gate outcome = Gate::cannot_tell;
      if (const std::optional<std::string> why = why_not_checked(all[i], change)) {
        doubt(fmt::format("the limit for {} is not checked: {}", display_name(change), *why));
      } else if (exceeds(change, limit.percent)) {
        outcome = Gate::tripped;
      } else if (is_doubtful(change, limit.percent)) {
        doubt(too_noisy(change));
      } else if (may_run_more_often(all[i], change, limit.percent)) {
        doubt(fmt::format(
            "the limit for {} is not checked: it has a time in {:.0f}% of the base's frames and "
            "{:.0f}% of the new ones, and the captures do not show whether it ran in the others",
            display_name(change), 100 * all[i].base->share_of_gpu_frames.mean(),
            100 * all[i].changed->share_of_gpu_frames.mean()));
      } else {
        outcome = Gate::passed;
      }
      if (!worst ||
          std::pair(outcome, change.growth()) > std::pair(worst->outcome, worst->change.growth())) {
        worst = {limit, outcome, change};
      }
    }
    if (!worst) {
      throw Error(fmt::format(
          "nothing called {} was measured, so its limit cannot be checked. Name a "
          "phase, pass, scope or counter that `compare --full` lists. A limit is on its "
          "mean, so the name takes no statistic.",
          quote_cell(limit.name)));
    }
    result_.gate = std::max(result_.gate, worst->outcome);
    result_.named_gates.push_back(std::move(*worst));
  }

 private:
  /// As if that time fell on the slowest 1% of frames, where the p99 would show it.
  bool hitches_weigh_over(double ns_a_frame, double limit) const {
    return 100 * 100 * share(ns_a_frame, result_.changes.front().base.value_or(0)) > limit;
  }

  bool is_over(const MoreHitches& more, double limit) const {
    return hitches_weigh_over(more.least_ns_a_frame, limit) &&
           100 * (more.changed_a_run - more.base_a_run) > limit * more.base_a_run;
  }

  void count_hitches() {
    const HitchCounts& counts = changed_.hitch_counts();
    result_.more_hitches = counts.more_than(base_.hitch_counts(), hitches_tail);
    if (result_.more_hitches) return;
    const auto more = counts.more_than(base_.hitch_counts(), doubtful_hitches_chance);
    if (!more || !more->base_has_none || !is_over(*more, limit_)) return;
    doubt(fmt::format(
        "the new side has {}, and the base has none, but that could be chance. Capture both sides "
        "for longer, or more runs of each",
        describe_hitches(*more)));
  }

  bool exceeds(const Change& change, double limit) const {
    if (change.is_check("hitches")) {
      if (result_.more_hitches && is_over(*result_.more_hitches, limit)) return true;
      if (!hitches_weigh_over(change.growth(), limit)) return false;
    }
    return (change.grew() && change.is_over(limit)) ||
           (is_located(change) && 100 * (change.stretch->least_ratio - 1) > limit);
  }

  /// Whether a pass is in so many more frames than its figure allows for.
  bool may_run_more_often(const Paired& paired, const Change& change, double limit) const {
    if (change.measure != Measure::pass || base_.left_out_passes() || changed_.left_out_passes()) {
      return false;
    }
    const auto in_all_frames = [](const Series* series) {
      return series->per_frame.runs().mean() * series->share_of_gpu_frames.mean();
    };
    // Control frames have no pass times, and are up to an eighth of the frames.
    constexpr double control_percent = 15;
    return 100 * in_all_frames(paired.changed) >
               (100 + limit + control_percent) * in_all_frames(paired.base) &&
           !change.is_over(limit);
  }

  std::optional<std::string> why_not_checked(const Paired& paired, const Change& change) const {
    if (paired.base == nullptr) return "only the new side has it";
    if (paired.changed == nullptr) return "only the base has it";
    for (const auto& [series, runs] :
         {std::pair(paired.base, &base_), std::pair(paired.changed, &changed_)}) {
      if (is_a_mean(change) &&
          series->per_frame.runs().count() < static_cast<double>(runs->count())) {
        return fmt::format("some of the runs beside {} lack it", runs->first_path());
      }
      if (series->gap) return series->gap;
    }
    if (!change.interval) return "there are too few frames to tell its noise. Capture for longer";
    return std::nullopt;
  }

  static bool is_located(const Change& change) { return change.stretch && is_a_mean(change); }

  void add_regression(const Change& change) {
    std::vector<std::string>& names = result_.regressions;
    // This check is there for hitches that are too rare to move the p99.
    if (change.name() == "hitches" && std::ranges::count(names, "interval_p99") > 0) return;
    names.push_back(change.name());
    if (!is_located(change)) return;
    // Under vsync the work shows a stretch clearly, and the interval only where it misses
    // refreshes.
    if (result_.stretch &&
        change.stretch->least_ratio < 1.1 * result_.stretch->growth.least_ratio) {
      return;
    }
    result_.stretch = {change.name(), *change.stretch,
                       changed_.place_of(change.stretch->from, change.is_stretch_of_time),
                       changed_.place_of(change.stretch->to, change.is_stretch_of_time)};
  }

  void doubt(std::string text) {
    result_.gate = std::max(result_.gate, Gate::cannot_tell);
    result_.doubts.push_back(std::move(text));
  }

  const Runs& base_;
  const Runs& changed_;
  Comparison& result_;
  double limit_;
  double cpu_growth_ = 0;
};

void warn_of_differences(const Runs& base, const Runs& changed, Comparison& result) {
  RunSettings settings = base.settings();
  settings.add(changed.settings());
  for (std::string& warning : settings.warnings("the change may come from that"))
    result.warnings.push_back(std::move(warning));
}

Comparison::Side side_of(const Runs& runs) {
  return {runs.first_path(), runs.count(), runs.frames()};
}

}  // namespace

std::optional<double> Growth::percent(double ns) const {
  return base > 0 && changed ? std::optional(100 * ns / *base) : std::nullopt;
}

const Change* Comparison::check(std::string_view name) const {
  const auto found =
      std::ranges::find_if(changes, [name](const Change& change) { return change.is_check(name); });
  return found != changes.end() ? &*found : nullptr;
}

Limits parse_limits(const std::vector<std::string>& texts) {
  Limits limits;
  for (const std::string_view text : texts) {
    const std::size_t equals = text.rfind('=');
    std::string_view number = equals == std::string_view::npos ? text : text.substr(equals + 1);
    if (number.ends_with('%')) number.remove_suffix(1);
    const std::optional<double> percent = to_decimal(number);
    if (equals == 0 || !percent || !std::isfinite(*percent) || *percent < 0) {
      throw UsageError(fmt::format(
          "--fail-over {}: write a percentage, as in 2, or a name and one, as in shadow=5.",
          quote_cell(text)));
    }
    if (equals == std::string_view::npos) {
      limits.checks = percent;
    } else {
      limits.named.push_back({std::string(text.substr(0, equals)), *percent});
    }
  }
  return limits;
}

std::string display_name(const SeriesName& series) {
  if (series.measure != Measure::check) {
    return printable_nesting(series.path.names()) +
           (series.queue == 0                  ? ""
            : series.measure == Measure::scope ? " (other threads)"
                                               : fmt::format(" (queue {})", series.queue));
  }
  if (series.name() == "interval") return "mean interval";
  if (series.name() == "interval_p99") return "p99 interval";
  if (series.name() == "hitches") return "time in hitches";
  if (series.name() == "known_cpu_work") return "known CPU work";
  return series.name() == "cpu_work" ? "CPU work" : "GPU busy time";
}

std::string describe_hitches(const MoreHitches& more) {
  return fmt::format("hitches of +{:.0f} ms or more", std::floor(to_ms(more.least_ns)));
}

Comparison compare(const Runs& base, const Runs& changed, const Limits& limits) {
  Comparison result{side_of(base), side_of(changed)};
  result.fail_over_percent = limits.checks;
  result.partial = base.is_partial() || changed.is_partial();
  warn_of_differences(base, changed, result);  // first, since only the first few are in view
  for (const Runs* side : {&base, &changed}) {
    for (std::string& warning : side->warnings()) result.warnings.push_back(std::move(warning));
  }
  const std::vector<Paired> all = pair_up(base, changed);
  const auto other_rows = std::count_if(all.begin(), all.end(), [](const Paired& paired) {
    return paired.name->measure != Measure::check;
  });
  Checker checker(base, changed, result);
  result.changes.reserve(all.size());
  for (const Paired& paired : all) {
    const bool is_check = paired.name->measure == Measure::check;
    const double tail = !is_check ? other_rows_tail / static_cast<double>(other_rows)
                        : paired.name->name() == "hitches" ? hitches_tail
                                                           : check_tail;
    const Change& change = result.changes.emplace_back(change_of(paired, base, changed, tail));
    if (is_check) checker.check(paired, change);
  }
  if (!limits.checks && limits.any()) result.gate = Gate::passed;
  checker.check_gaps();
  checker.check_lengths();
  for (const Limits::Named& limit : limits.named) checker.check_limit(limit, all);
  name_cause(base, changed, result);
  return result;
}

}  // namespace frameledger::analysis
