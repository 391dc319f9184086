// Did a change make the frames worse? docs/analysis.md gives the method and its error rates.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/gate.hpp"
#include "analysis/runs.hpp"

namespace frameledger::analysis {

/// Growth below this is no regression, however sure it is, unless a gate asks for less.
inline constexpr double least_regression_percent = 0.5;

/// By how many percent the figures may grow.
struct Limits {
  std::optional<double> checks;
  struct Named {
    std::string name;  ///< Of a phase, pass, scope or counter, as a budget gives it.
    double percent = 0;
  };
  std::vector<Named> named;

  bool any() const { return checks || !named.empty(); }
};
/// From `PERCENT` or `NAME=PERCENT`, each with or without a percent sign. Throws `UsageError`.
Limits parse_limits(const std::vector<std::string>& texts);

/// One figure on both sides, in nanoseconds or as a count.
struct Growth {
  std::optional<double> base;  ///< Nothing on a side that lacks it.
  std::optional<double> changed;
  std::optional<Interval> interval;  ///< Of the growth.

  double growth() const { return changed.value_or(0) - base.value_or(0); }
  /// `ns` as a percentage of the base. Nothing if that is 0, or a side is missing.
  std::optional<double> percent(double ns) const;
  bool grew() const { return interval && interval->low > 0; }
  bool shrank() const { return interval && interval->high < 0; }
  bool is_over(double limit_percent) const {
    return 100 * growth() > limit_percent * base.value_or(0);
  }
};

/// The time in a frame.
struct Change : SeriesName, Growth {
  Growth per_run;  ///< A pass may run several times in a frame.
  double base_runs_a_frame = 0;
  double changed_runs_a_frame = 0;
  std::optional<GrownStretch> stretch;
  bool is_stretch_of_time = false;  ///< Its shares are of the runs' time, and not of their frames.

  bool is_check(std::string_view of) const { return measure == Measure::check && name() == of; }
  bool is_never_marked() const {
    return measure == Measure::phase && base == 0.0 && changed == 0.0;
  }
};

/// Where a check grew, by the first of the new runs.
struct LocatedStretch {
  std::string check;
  GrownStretch growth;
  Runs::Place from;
  Runs::Place to;
};

/// The cause of hitches that costs the new side most, beyond what it cost the base.
struct GrownCause {
  SharedCause changed;
  std::size_t base_hitches = 0;
  double base_growth_ns = 0;                  ///< Of each.
  std::shared_ptr<const CauseTallies> names;  ///< What `changed` points into.
  bool is_beyond_noise = false;
};

struct Comparison {
  struct Side {
    std::string path;  ///< Of its first run.
    std::size_t runs = 0;
    std::size_t frames = 0;
  };
  Side base;
  Side changed;
  std::vector<Change> changes;              ///< The mean interval first.
  std::vector<std::string> regressions;     ///< The checks that grew.
  std::vector<std::string> doubts;          ///< Why a regression cannot be ruled out. Printable.
  std::vector<std::string> tripped;         ///< Those that grew by more than the limit.
  std::optional<MoreHitches> more_hitches;  ///< Only beyond chance.
  std::optional<GrownCause> hitch_cause;
  std::optional<LocatedStretch> stretch;
  std::optional<Change> cause;   ///< Only of a regression.
  std::optional<Change> detail;  ///< The scope or call behind a CPU cause.
  bool all_alike = false;        ///< The cause is a check, because all its parts grew by one share.
  std::optional<Change>
      grown_part;  ///< With no regression: a scope or pass that grew all the same.
  std::optional<double> fail_over_percent;
  struct NamedGate {
    Limits::Named limit;
    Gate outcome = Gate::passed;
    Change change;  ///< The one of that name that did worst.
  };
  std::vector<NamedGate> named_gates;
  Gate gate = Gate::passed;  ///< With no limit at all, as if that were `least_regression_percent`.
  bool partial = false;
  std::vector<std::string> warnings;  ///< Printable.

  bool regressed() const { return !regressions.empty(); }
  /// Null if neither side has it.
  const Change* check(std::string_view name) const;
};

/// Each side has at least one run.
/// Throws `Error` for a named limit that neither side has a figure for.
Comparison compare(const Runs& base, const Runs& changed, const Limits& limits);
inline Comparison compare(const Runs& base, const Runs& changed,
                          std::optional<double> fail_over_percent = std::nullopt) {
  return compare(base, changed, Limits{fail_over_percent});
}

/// "mean interval", or a pass's path. Printable.
std::string display_name(const SeriesName& series);

/// "hitches of +64 ms or more"
std::string describe_hitches(const MoreHitches& more);

/// Fills in what lies behind a regression, or else the part that grew.
void name_cause(const Runs& base, const Runs& changed, Comparison& comparison);

}  // namespace frameledger::analysis
