// Everything that `analyze` and `report` say about one capture. Times are in nanoseconds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/capture.hpp"
#include "analysis/causes.hpp"
#include "analysis/function_times.hpp"
#include "analysis/hitches.hpp"
#include "analysis/spikes.hpp"
#include "analysis/statistics.hpp"
#include "analysis/verdict.hpp"

namespace frameledger::analysis {

inline constexpr std::string_view presentation_limitation =
    "These are estimates from the times at which presents returned on the CPU, not vblank counts "
    "or scan-out times.";
inline constexpr std::string_view lows_definition =
    "1000 / the mean frame time in ms of the slowest 1% (or 0.1%) of frames, rounded up to a whole "
    "frame";

struct Figure {
  std::string_view name;
  Statistics statistics;

  /// For a phase, whose column has zeros where nothing was measured.
  bool is_never_marked() const { return statistics.max == 0; }
};

struct ZoneSummary {
  const Zone* zone = nullptr;
  Statistics duration;             ///< Of one run.
  Statistics per_frame;            ///< Of the sum of its runs, in the frames where it ran.
  std::optional<Statistics> self;  ///< Of one run.
  /// Its mean over all frames with a fair sample of its track, those without it included. Where a
  /// pass may have run without being timed, it is the mean of the frames that timed it.
  double mean_in_all_frames_ns = 0;
};

struct GpuSummary {
  std::optional<Statistics> frame;
  std::optional<Statistics> busy;
  std::vector<ZoneSummary> queues;  ///< Whole frames.
  std::vector<ZoneSummary> passes;  ///< Each is followed by its children.
  /// Whether a pass that a frame with pass times lacks did not run in it.
  bool timed_every_pass = true;
};

/// The account of the frames, as means.
struct AccountSummary {
  Statistics work;
  double unproven_ns = 0;
  double wait_ns = 0;
  double thread_wait_ns = 0;
  double sleep_ns = 0;
  double unknown_ns = 0;
};

/// What reached the screen, where an import knows.
struct Display {
  std::size_t shown = 0;  ///< Generated frames included, like the next.
  std::size_t not_shown = 0;
  std::size_t generated = 0;
  double shown_fps = 0;
  std::optional<Statistics> interval;
};

struct Pacing {
  std::optional<double> interval_difference;  ///< Mean successive differences.
  std::optional<double> present_difference;
  std::optional<double> display_difference;
  std::optional<double> low_1_percent_fps;   ///< Nothing for fewer than 100 frames.
  std::optional<double> low_01_percent_fps;  ///< Nothing for fewer than 1000.
};

struct Window {
  Rows rows;
  Totals interval;
  std::vector<Totals> phases;     ///< As `Capture::phases` lists them.
  std::optional<double> work_ns;  ///< Means, over all of its frames.
  std::optional<double> gpu_busy_ns;
  Limit limited_by = Limit::unknown;
  std::string reason;

  double fps() const { return share(1e9, interval.mean()); }
};

/// Neighbouring windows with one limit.
struct Stretch {
  Rows rows;
  Limit limited_by = Limit::unknown;
};

/// It points into its capture.
struct Summary {
  const Capture& capture;
  double seconds = 0;
  std::optional<double> fps;
  std::vector<Figure> phases;  ///< With `interval` first and `present_interval` last.
  std::optional<AccountSummary> account;
  std::vector<Figure> details;
  std::vector<Figure> counters;  ///< The host's, for each frame. Not times.
  std::optional<Display> display;
  std::optional<Presentation> presentation;
  Pacing pacing;
  std::vector<std::size_t> slowest_rows;
  std::optional<GpuSummary> gpu;
  std::vector<ZoneSummary> scopes;  ///< With the timed calls. Each is followed by its children.
  std::vector<Hitch> hitches;
  std::vector<CauseGroup> causes;
  std::vector<Spikes> spikes;
  EvenProfile profile;
  std::vector<SlowStretch> slow_stretches;
  std::optional<Statistics> other_intervals;  ///< Of the frames in none of those, if there are any.
  std::vector<Window> windows;
  Verdict verdict;
  bool verdict_leaves_out_frames =
      false;                           ///< Hitches, idle stretches or windows with other limits.
  std::vector<Stretch> limit_changes;  ///< Empty if one limit holds throughout.
  std::vector<std::string> warnings;   ///< Printable.
};

/// `refresh_hz` stands in for the rate that the capture declares.
Summary summarize(const Capture& capture, std::optional<double> refresh_hz = std::nullopt);
Summary summarize(const Capture&&, std::optional<double> = std::nullopt) = delete;

/// A slow stretch with what it takes to describe it without its capture.
struct PlacedStretch : SlowStretch {
  std::size_t first_frame = 0;  ///< The file's number for it.
  double start_seconds = 0;
  double lost_ns = 0;  ///< Beyond as many median frames.
  std::size_t run = 0;
};
/// The `most` longest, in their own order.
std::vector<PlacedStretch> longest_stretches(const std::vector<PlacedStretch>& all,
                                             std::size_t most);
std::vector<PlacedStretch> longest_stretches(const Summary& summary, std::size_t most);

/// The option of `run` that would name the cause of hitches that have none.
enum class StacksAdvice { none, stacks_rate, stacks };
StacksAdvice stacks_advice_of(const Summary& summary);

}  // namespace frameledger::analysis
