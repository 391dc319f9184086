#include "analysis/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

/// One series, on the sides that have it.
struct Paired {
  const SeriesName* name = nullptr;
  const Series* base = nullptr;
  const Series* changed = nullptr;

  std::size_t order() const { return (changed != nullptr ? changed : base)->order; }
};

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

/// Runs that take equally long with other numbers of frames show a scene that runs by the clock.
bool runs_by_the_clock(const Runs& base, const Runs& changed) {
  const double runs = static_cast<double>(changed.count()) / static_cast<double>(base.count());
  const auto differ = [runs](double a, double b) { return std::abs(share(b, a * runs) - 1); };
  const double in_frames =
      differ(static_cast<double>(base.frames()), static_cast<double>(changed.frames()));
  const double in_time = differ(base.seconds(), changed.seconds());
  return in_time <= 0.02 && in_frames > std::max(0.01, in_time);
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

bool is_a_mean(const Change& change) {
  return change.measure != Measure::check ||
         (change.name() != "interval_p99" && change.name() != "hitches");
}

bool is_doubtful(const Change& change, double limit) {
  return !change.grew() && change.is_over(std::max(limit, doubtful_percent));
}

std::string too_noisy(const Change& change) {
  return fmt::format(
      "the {}{} is up by {:.0f}%, but the load varies too much to be sure of it. Capture the same "
      "scene on both sides, for longer or several times",
      change.measure == Measure::check ? "" : "figure for ", display_name(change),
      change.percent(change.growth()).value_or(100));
}

bool is_called(const SeriesName& series, std::string_view name) {
  const std::string_view scope = without_prefix(name, "scope");
  switch (series.measure) {
    case Measure::pass:
      return ends_path(without_prefix(name, "pass"), series.path.names());
    case Measure::scope:
      return ends_path(scope, series.path.names());
    case Measure::counter:
      return series.name() == without_prefix(name, "counter");
    default:
      return series.name() == name || (name == "gpu" && series.name() == "gpu_busy") ||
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
    if (exceeds(change, limit_)) result_.gate = Gate::tripped;
    if (exceeds(change, std::min(limit_, least_regression_percent))) add_regression(change);
    if (is_mean && !exceeds(change, limit_) && is_doubtful(change, limit_))
      doubt(too_noisy(change));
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
      } else {
        outcome = Gate::passed;
      }
      if (!worst ||
          std::pair(outcome, change.growth()) > std::pair(worst->outcome, worst->change.growth())) {
        worst = {limit, outcome, change};
      }
    }
    if (!worst) {
      throw Error(
          fmt::format("nothing called {} was measured, so its limit cannot be checked. Name a "
                      "phase, pass, scope or counter that `analyze` lists.",
                      quote_cell(limit.name)));
    }
    result_.gate = std::max(result_.gate, worst->outcome);
    result_.named_gates.push_back(std::move(*worst));
  }

 private:
  double mean_interval_ns() const { return result_.changes.front().base.value_or(0); }

  bool exceeds(const Change& change, double limit) const {
    // As if their time fell on the slowest 1% of frames, where the p99 would show it.
    const double hitch_percent = 100 * 100 * share(change.growth(), mean_interval_ns());
    if (change.measure == Measure::check && change.name() == "hitches" && hitch_percent <= limit)
      return false;
    return (change.grew() && change.is_over(limit)) ||
           (is_located(change) && 100 * (change.stretch->least_ratio - 1) > limit);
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
  for (const Limits::Named& limit : limits.named) checker.check_limit(limit, all);
  name_cause(result);
  return result;
}

}  // namespace frameledger::analysis
