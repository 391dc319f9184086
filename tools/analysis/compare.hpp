// Did a change make the frames worse? docs/analysis.md gives the method and its error rates.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/capture.hpp"
#include "analysis/confidence.hpp"

namespace frameledger::analysis {

/// Growth below this is no regression, however sure it is, unless a gate asks for less.
inline constexpr double least_regression_percent = 0.5;

/// `check`s decide whether there is a regression. The others explain it.
enum class Measure { check, phase, detail, pass };

/// What a comparison keeps of one capture, so that a folder of runs needs the memory of one.
struct Run {
  struct Series {
    Measure measure = Measure::check;
    std::string name;
    Estimate estimate;
    int depth = 0;  ///< Passes only, like the next two.
    std::int64_t queue = 0;
    double times_a_frame = 1;
  };
  std::string path;
  std::size_t frames = 0;
  bool partial = false;
  std::map<std::string, std::string> settings;  ///< What should be the same in a fair comparison.
  std::vector<Series> series;
  std::vector<std::string> warnings;
};
Run profile_run(const Capture& capture);

/// Times are in nanoseconds, for one frame or one sample of a pass.
struct Change {
  Measure measure = Measure::check;
  std::string name;
  int depth = 0;
  std::int64_t queue = 0;
  std::optional<double> base;  ///< Nothing on a side that lacks it.
  std::optional<double> changed;
  std::optional<Difference::Interval> interval;  ///< Of the growth.
  double base_times_a_frame = 0;                 ///< A pass may be timed several times in a frame.
  double changed_times_a_frame = 0;

  double growth() const { return changed.value_or(0) - base.value_or(0); }
  double growth_a_frame() const {
    return changed.value_or(0) * changed_times_a_frame - base.value_or(0) * base_times_a_frame;
  }
  /// `ns` as a percentage of the base. Nothing if that is 0, or a side is missing.
  std::optional<double> percent(double ns) const;
  bool grew() const { return interval && interval->low > 0; }
  bool shrank() const { return interval && interval->high < 0; }
  /// Both beyond its noise and by more than this.
  bool grew_over(double limit_percent) const;
};

struct Comparison {
  struct Side {
    std::string path;  ///< Of its first run.
    std::size_t runs = 0;
    std::size_t frames = 0;
  };
  Side base;
  Side changed;
  std::vector<Change> changes;           ///< The mean interval first.
  std::vector<std::string> regressions;  ///< The checks that grew.
  std::optional<Change> cause;           ///< Only of a regression.
  std::optional<Change> detail;          ///< The scope or call behind a CPU cause.
  std::optional<double> fail_over_percent;
  bool gate_tripped = false;
  bool partial = false;
  std::vector<std::string> warnings;  ///< Printable.

  bool regressed() const { return !regressions.empty(); }
};

Comparison compare(const std::vector<Run>& base, const std::vector<Run>& changed,
                   std::optional<double> fail_over_percent = std::nullopt);

}  // namespace frameledger::analysis
