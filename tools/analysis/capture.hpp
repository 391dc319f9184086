// One stream of frames in memory, whichever tool recorded it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/account.hpp"
#include "analysis/column.hpp"
#include "analysis/stacks.hpp"
#include "analysis/zones.hpp"

namespace frameledger::analysis {

inline constexpr std::array<std::string_view, 7> phase_names = {
    "outside", "texture", "prepare", "end", "submit", "present", "wait"};

/// Whether the CPU is blocked, not working, in this phase.
constexpr bool is_blocking(std::string_view phase) { return phase == "present" || phase == "wait"; }

/// Busy for this share of the frame, a processor is taken to have no time to spare.
inline constexpr double saturated = 0.85;

enum class Format { frameledger, presentmon, mangohud, capframex };
std::string_view name_of(Format format);

struct NamedColumn {
  std::string name;
  Column values;
};

/// A column, under its name without `_ns` or `counter_`.
struct TimeColumn {
  std::string_view name;
  const Column* values = nullptr;
};

/// GPU time that timing its passes added to a queue's mean frame.
struct Distortion {
  double ns = 0;
  std::optional<double> error_ns;
};

/// How much an unlabelled pass does in one run, on average.
struct PassWork {
  std::int64_t draws = 0;
  std::int64_t dispatches = 0;
};

/// CPU time of one thread over some rows. Rows are numbered as in the file.
struct ThreadSample {
  std::int64_t first_frame = 0;
  std::int64_t frames = 0;
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t queued_ns = absent;  ///< Ready to run, but waiting for a CPU.
  std::int64_t looks = 0;           ///< How often the layer looked at what the thread was doing,
  std::int64_t looks_asleep = 0;    ///< and found it in a call to sleep.
  std::int64_t tid = 0;
  bool presenting = false;
  std::string name;
  std::int64_t major_faults = absent;
  std::int64_t usual_cpu_ns = absent;  ///< In one ordinary frame before a slow one.
  std::int64_t usual_queued_ns = absent;
};

/// A moment that the user marked.
struct Mark {
  std::string name;
  std::int64_t at_ns = 0;  ///< On the frames' axis.
  std::size_t repeat = 0;  ///< Counts from 1 among marks that share a name, and is else 0.

  double seconds() const { return static_cast<double>(at_ns) / 1e9; }
  /// As `--from` takes it.
  std::string label() const { return repeat == 0 ? name : name + "#" + std::to_string(repeat); }
};

/// What an import knows of the screen: an entry for each rendered, generated or repeated frame.
struct DisplayLog {
  Column row;          ///< The rendered frame that it is, or that it leads up to.
  Column shown;        ///< 1 or 0.
  Column interval_ns;  ///< Between changes of the display.
};

/// Frames that left no row, between two rows.
struct Hole {
  std::int64_t frames = 0;
  std::int64_t ns = 0;
};

/// The length of the range that was asked for, and how much of that lies outside the frames.
struct RangeCover {
  double asked_ns = 0;
  double missing_ns = 0;
};

/// Names and notes hold the bytes that the host gave: whatever prints them must escape them.
struct Capture {
  std::string path;
  Format format = Format::frameledger;
  std::size_t first_frame = 0;       ///< The file's number for row 0, after a skip.
  std::vector<NamedColumn> columns;  ///< The first is `interval_ns`.
  std::map<std::string, std::string, std::less<>> notes;
  std::map<std::string, std::int64_t, std::less<>> counters;
  std::vector<ThreadSample> thread_samples;
  /// Samples that end with a slow frame or lie around it, by the file's number for that frame.
  std::multimap<std::int64_t, ThreadSample> slow_frame_samples;
  std::vector<Mark> marks;  ///< In the order of time.
  /// The frames' timelines on the CPU. Track 0 is the frame's thread, whichever that was. It has a
  /// span at depth 0 in each frame with a timeline. Threads of one name share a track.
  Zones scopes;
  std::vector<std::string> scope_tracks;  ///< The name of each.
  Zones passes;                           ///< And the queues' whole frames.
  std::map<std::pair<std::int64_t, std::string>, PassWork> pass_work;  ///< By queue and label.
  Stacks stacks;
  std::optional<DisplayLog> display;
  bool sampled = false;                 ///< The rows are samples, not consecutive frames.
  std::int64_t frames_lost_at_end = 0;  ///< After the last row, so that no row tells of them.
  RangeCover range;
  bool is_growing = false;    ///< It is still being recorded.
  std::string empty_because;  ///< Why the rows of an import may have made no frame.
  std::vector<std::string> partial_because;
  std::vector<std::string> warnings;

  // One value for each row, or empty where the format or the file has none.
  Column start_ns;
  Column gpu_frame_ns;
  Column gpu_busy_ns;
  /// Where only some frames have a busy time, each of the others has the latest. Otherwise empty.
  Column gpu_busy_held_ns;
  Account account;
  /// The busy time is a whole frame's, with any gaps between its submissions.
  bool gpu_busy_has_gaps = false;

  std::size_t frames() const { return interval_ns().size(); }
  const Column& interval_ns() const { return columns.front().values; }
  /// The sum of the intervals, or for a sampled log the time that it covers.
  double elapsed_ns() const;
  double start_seconds(std::size_t row) const { return static_cast<double>(start_ns[row]) / 1e9; }
  /// For statistics, in which frames that were all timed must not outweigh those that were sampled.
  const Column& typical_gpu_busy_ns() const {
    return gpu_busy_held_ns.empty() ? gpu_busy_ns : gpu_busy_held_ns;
  }
  /// The rows of each five seconds.
  RowSet windows() const;
  std::vector<Hole> holes() const;
  /// Those in the holes, and after the last row.
  double lost_frames() const;
  /// How much of the length in its `request` note the whole file has, by the nearer limit.
  std::optional<double> share_of_request() const;

  /// Null if the capture has no such column.
  const Column* column(std::string_view name) const;
  /// The column `NAME_ns`, or null.
  const Column* times(std::string_view name) const;
  /// Those of the seven phases that the format has.
  std::vector<TimeColumn> phases() const;
  /// The columns that look inside the phases: scopes, sleep, other threads' calls and the like.
  std::vector<TimeColumn> details() const;
  /// The host's counters, which are no times.
  std::vector<TimeColumn> frame_counters() const;
  /// What adds up to a frame: the seven phases, or the interval where the format lacks some.
  std::vector<TimeColumn> parts() const;

  /// Empty if there is no such note.
  std::string_view note(std::string_view key) const;
  std::int64_t counter(std::string_view name) const;
  std::optional<double> declared_refresh_hz() const;
  bool is_fifo() const { return note("present_mode").starts_with("fifo"); }
  bool may_wait_for_display() const;
  /// The host's or the system's name for a thread of the timeline, or else its number.
  std::string thread_name(std::int64_t thread) const;
  /// The `gpu_queue_N` note.
  std::string_view queue_note(std::int64_t queue) const;
  /// The host's name for a queue, or else its number. Printable.
  std::string queue_name(std::int64_t queue) const;
  /// Whether a queue's spans lie where they ran, beside the CPU's frames.
  bool is_calibrated(std::int64_t queue) const;
  /// Zeros where the file does not say.
  PassWork work_of(const Zone& pass) const;
  /// Whether the overhead budget let each frame time only some of a queue's passes.
  bool rotates_passes(std::int64_t queue) const;
  /// Whether for that reason, or for lack of room, a frame with pass times may lack some.
  bool skips_passes(std::int64_t queue) const;
  /// The most passes of a queue that ran, and have no time because something went wrong.
  std::int64_t lost_passes(std::int64_t queue) const;
  /// One of the counts in a queue's note, or 0.
  std::int64_t queue_count(std::int64_t queue, std::string_view name) const;
  /// Whether the timer could not keep to its overhead budget on a queue.
  bool is_over_budget(std::int64_t queue) const;
  /// Nothing where the timer has not measured it.
  std::optional<Distortion> distortion(std::int64_t queue) const;
};

/// The value of one `name=value` field of a note, or empty.
std::string_view note_field(std::string_view note, std::string_view name);

}  // namespace frameledger::analysis
