// Turns the rows that PresentMon measures into rendered frames, whichever tool saved them.
// A present may have several rows, one for each time that it reached the screen. A rendered frame
// may have several presents, if frames were generated from it.
#pragma once

#include <optional>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Whether a cell of `FrameType` names a frame that the program did not render.
bool is_generated(std::string_view frame_type);

/// Whether `--process wanted` means this program: in any letter case, and with or without `.exe`.
bool is_program_name(std::string_view wanted, std::string_view program);

/// What a file does not say is `absent`.
struct PresentRow {
  bool has_time_of_last_row = false;
  bool is_generated = false;
  std::int64_t presents_a_frame = 1;  ///< Over 1 only where generated presents are not marked.
  std::int64_t sync_interval = absent;
  std::int64_t interval_ns = absent;
  std::int64_t in_present_ns = absent;
  std::int64_t cpu_busy_ns = absent;
  std::int64_t cpu_wait_ns = absent;
  std::int64_t gpu_frame_ns = absent;
  std::int64_t gpu_busy_ns = absent;
  std::int64_t shown = absent;  ///< 1 or 0.
  std::int64_t until_shown_ns = absent;
  std::int64_t between_shown_ns = absent;
};

/// The rows of one swapchain, in order.
class PresentStream {
 public:
  /// `MsBetweenPresents` ends where its row's Present call begins, and `FrameTime` where it ends.
  enum class IntervalEnd : std::uint8_t { present_call, present_return };

  explicit PresentStream(IntervalEnd end) : interval_end_(end) {}

  void add(const PresentRow& row);
  /// The rows after this do not follow on from those before it.
  void end_run();
  /// Moves the frames into a capture that has no columns yet.
  void finish(Capture& capture);

 private:
  /// The presents so far of the frame that is being gathered.
  struct OpenFrame {
    PresentRow times{.interval_ns = 0};
    std::int64_t presents = 0;
    std::int64_t longest_ns = 0;
    std::int64_t last_ns = 0;
  };

  struct Showing {
    std::int64_t shown = 0;
    std::int64_t interval_ns = absent;
  };

  void see_on_screen(const PresentRow& row, bool is_new_present);
  void close_present(std::int64_t next_interval_ns);
  bool starts_second_burst(std::int64_t interval_ns, std::int64_t next_interval_ns) const;
  void close_frame();

  IntervalEnd interval_end_;
  std::optional<PresentRow> present_;  ///< Its rows so far, merged.
  std::vector<Showing> showings_;      ///< One for each of those rows.
  OpenFrame frame_;
  std::int64_t last_in_present_ns_ = absent;
  std::int64_t last_cpu_wait_ns_ = absent;
  /// When the last shown row reached the screen, counted from the latest Present call.
  std::optional<std::int64_t> last_shown_ns_;

  std::vector<std::int64_t> interval_ns_;
  Column present_ns_, cpu_busy_ns_, cpu_wait_ns_, gpu_frame_ns_, gpu_busy_ns_, shown_;
  DisplayLog display_;
  bool logs_display_ = true;
  bool has_generated_presents_ = false;
  bool first_frame_is_alone_ = false;  ///< It has no generated present before it.
  std::int64_t rejected_ = 0;
  bool has_rendered_presents_ = false;
  std::int64_t synced_ = 0;
  std::int64_t unsynced_ = 0;
};

}  // namespace frameledger::analysis
