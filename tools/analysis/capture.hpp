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

#include "analysis/column.hpp"

namespace frameledger::analysis {

inline constexpr std::array<std::string_view, 7> phase_names = {
    "outside", "texture", "prepare", "end", "submit", "present", "wait"};

/// Whether the CPU is blocked, not working, in this phase.
constexpr bool is_blocking(std::string_view phase) { return phase == "present" || phase == "wait"; }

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

/// The samples of one label on one queue, or of that queue's whole frames.
struct Pass {
  std::string name;
  std::int64_t queue = 0;
  int depth = 0;  ///< The least that it was seen at. 0 for whole frames.
  Column row;
  Column duration_ns;
  Column self_ns;  ///< Empty if the file has no such column.
  Column busy_ns;  ///< Likewise, and for whole frames only.

  /// Samples in a frame that has any: a label may be used several times.
  double times_a_frame() const;
};

struct Span {
  std::int64_t start_ns = 0;
  std::uint32_t sample = 0;  ///< Into the columns of its pass.
  std::uint16_t pass = 0;
  std::uint8_t depth = 0;
};

/// Earliest first, and the outer of two that start together. Otherwise their order is kept.
void sort_by_start(std::vector<Span>& spans);
inline bool starts_before(const Span& a, const Span& b) {
  return std::pair(a.start_ns, a.depth) < std::pair(b.start_ns, b.depth);
}

/// Spans, in under half the memory of a vector.
class SpanList {
 public:
  std::size_t size() const { return start_ns_.size(); }
  bool empty() const { return size() == 0; }

  void push_back(const Span& span) {
    start_ns_.push_back(span.start_ns);
    sample_.push_back(span.sample);
    pass_.push_back(span.pass);
    depth_.push_back(span.depth);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < size(); ++i) {
      visit(Span{start_ns_[i], static_cast<std::uint32_t>(sample_[i]),
                 static_cast<std::uint16_t>(pass_[i]), static_cast<std::uint8_t>(depth_[i])});
    }
  }

 private:
  Column start_ns_, sample_, pass_, depth_;
};

/// GPU time that timing its passes added to a queue's mean frame.
struct Distortion {
  double ns = 0;
  std::optional<double> error_ns;
};

/// CPU time of one thread over some rows. Rows are numbered as in the file.
struct ThreadSample {
  std::int64_t first_frame = 0;
  std::int64_t frames = 0;
  std::int64_t wall_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t queued_ns = absent;  ///< Ready to run, but waiting for a CPU.
  std::int64_t tid = 0;
  bool presenting = false;
  std::string name;
};

/// What an import knows of the screen: an entry for each rendered, generated or repeated frame.
struct DisplayLog {
  Column row;          ///< The rendered frame that it is, or that it leads up to.
  Column shown;        ///< 1 or 0.
  Column interval_ns;  ///< Between changes of the display.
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
  std::vector<Pass> passes;
  SpanList spans;  ///< In the file's order.
  std::optional<DisplayLog> display;
  bool sampled = false;  ///< The rows are samples, not consecutive frames.
  std::vector<std::string> partial_because;
  std::vector<std::string> warnings;

  // One value for each row, or empty where the format or the file has none.
  Column start_ns;
  Column cpu_work_ns;
  Column gpu_frame_ns;
  Column gpu_busy_ns;

  std::size_t frames() const { return interval_ns().size(); }
  const Column& interval_ns() const { return columns.front().values; }
  /// The sum of the intervals, or for a sampled log the time that it covers.
  double elapsed_ns() const;
  double start_seconds(std::size_t row) const { return static_cast<double>(start_ns[row]) / 1e9; }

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
  /// The `gpu_queue_N` note.
  std::string_view queue_note(std::int64_t queue) const;
  /// The host's name for a queue, or else its number. Printable.
  std::string queue_name(std::int64_t queue) const;
  /// Whether a queue's spans lie where they ran, beside the CPU's frames.
  bool is_calibrated(std::int64_t queue) const;
  /// Whether the timer could not keep to its overhead budget on a queue.
  bool is_over_budget(std::int64_t queue) const;
  /// Nothing where the timer has not measured it.
  std::optional<Distortion> distortion(std::int64_t queue) const;
};

/// The value of one `name=value` field of a note, or empty.
std::string_view note_field(std::string_view note, std::string_view name);

}  // namespace frameledger::analysis
