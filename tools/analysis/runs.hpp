// What a comparison keeps of the runs of one side. Its size does not grow with their number.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/capture.hpp"
#include "analysis/cause_tallies.hpp"
#include "analysis/confidence.hpp"
#include "analysis/hitch_counts.hpp"
#include "analysis/name_path.hpp"
#include "analysis/run_settings.hpp"

namespace frameledger::analysis {

/// `check`s decide whether there is a regression. The others explain it.
enum class Measure { check, phase, detail, pass, scope, counter };

struct SeriesName {
  Measure measure = Measure::check;
  std::int64_t queue = 0;  ///< For a scope, 0 on the frame's thread and 1 on all others together.
  NamePath path;

  const std::string& name() const { return path.name(); }
  bool operator==(const SeriesName&) const = default;
  struct Hash {
    std::size_t operator()(const SeriesName& of) const { return of.path.hash(); }
  };
};

inline SeriesName check_named(std::string_view name) { return {Measure::check, 0, NamePath(name)}; }

struct Series {
  std::size_t order = 0;  ///< In which the series first appeared.
  Pooled per_frame;
  /// Of a pass that runs several times in some frame. Otherwise that is the same as `per_frame`.
  std::optional<Pooled> per_run;
  Moments runs_a_frame;
  /// Of a pass that does not run in every frame: its time with those frames counted as 0.
  std::optional<Pooled> in_all_frames;
  Moments share_of_frames;      ///< Of those with pass times,
  Moments share_of_gpu_frames;  ///< and of those with a GPU time.
  Pooled by_time;  ///< Of a check that is a mean: its level in equal stretches of time.
  std::optional<std::string> gap;  ///< Why it does not cover one of the runs. Printable.
};

using SeriesMap = std::unordered_map<SeriesName, Series, SeriesName::Hash>;

class Runs {
 public:
  struct Place {
    std::size_t frame = 0;
    double seconds = 0;
  };

  Runs() = default;
  explicit Runs(const Capture& capture) { add(capture); }

  /// Throws `Error` if the runs have too many different names.
  void add(const Capture& capture);
  void warn(std::string warning);

  const std::string& first_path() const { return first_path_; }
  std::size_t count() const { return count_; }
  std::size_t frames() const { return frames_; }
  double seconds() const { return seconds_; }
  /// The least of any run, each by itself.
  Place shortest() const { return shortest_; }
  /// What its runs were asked to capture. Empty if they do not say.
  const std::string& request() const { return request_; }
  /// The least share of that which a run reached.
  double least_of_request() const { return least_of_request_; }
  /// Why one of the runs does not stand for its scene. Printable.
  const std::optional<std::string>& gap() const { return gap_; }
  bool is_partial() const { return is_partial_; }
  /// Whether a pass that a frame with pass times lacks did not run in it.
  bool timed_every_pass() const { return timed_every_pass_; }
  /// Whether the captures say that they left out the times of some passes.
  bool left_out_passes() const { return left_out_passes_; }
  bool has_limiter() const { return has_limiter_; }
  /// Whether much of each run's time may be work or sleep.
  bool has_unproven_work() const { return has_unproven_work_; }
  const SeriesMap& series() const { return series_; }
  const HitchCounts& hitch_counts() const { return hitch_counts_; }
  const CauseTallies& causes() const { return causes_; }
  const RunSettings& settings() const { return settings_; }
  /// Printable.
  std::vector<std::string> warnings() const;

  /// Where a share of the first run's frames, or of its time, ends.
  Place place_of(double share, bool of_time) const;

 private:
  void add(SeriesName name, const std::optional<Estimate>& estimate,
           const std::optional<std::string>& gap = std::nullopt);
  void add_checks(const Capture& capture, const std::vector<Hitch>& hitches);
  void add_passes(const Capture& capture);
  void add_scopes(const Capture& capture, const std::vector<Hitch>& hitches);
  std::string in_this_run(const std::string& gap) const;

  std::string first_path_;
  std::string path_;  ///< Of the run that is being added.
  std::size_t count_ = 0;
  std::size_t frames_ = 0;
  double seconds_ = 0;
  Place shortest_;
  std::string request_;
  double least_of_request_ = 1;
  std::optional<std::string> gap_;
  bool is_partial_ = false;
  bool timed_every_pass_ = true;
  bool left_out_passes_ = false;
  bool has_limiter_ = false;
  bool has_unproven_work_ = true;
  SeriesMap series_;
  HitchCounts hitch_counts_;
  CauseTallies causes_;
  RunSettings settings_;
  std::vector<std::string> warnings_;
  std::size_t warning_count_ = 0;
  std::vector<Place> places_;
  std::vector<Place> places_by_time_;
};

}  // namespace frameledger::analysis
