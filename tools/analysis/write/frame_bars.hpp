// What happened in one frame, as bars on tracks.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "analysis/write/findings.hpp"

namespace frameledger::analysis {

struct Track {
  /// In the order in which they are drawn.
  enum class Kind { totals, total_inside, states, frame_thread, samples, thread, queue };
  Kind kind = Kind::totals;
  std::int64_t number = 0;  ///< Of the scope track, the sampled thread or the queue.
  /// Among the frame's threads of one name, so that threads which live for one frame line up.
  std::size_t place = 0;

  auto operator<=>(const Track&) const = default;
  /// Whether its bars have lengths, but no known place in the frame.
  bool is_total() const { return kind < Kind::frame_thread; }
};

/// Its texts point into the capture, or are literals.
struct Bar {
  std::string_view name;
  std::string_view style;  ///< A class of the style sheet.
  double start_ns = 0;     ///< From the start of the frame.
  double ns = 0;
  int depth = 0;
  bool is_culprit = false;
  bool is_cut = false;          ///< It goes on outside the frame, and `ns` is the part inside.
  std::int64_t frame = absent;  ///< The file's number for the frame that GPU work belongs to.

  double end_ns() const { return start_ns + ns; }
};

struct FrameBars {
  std::size_t row = 0;
  std::size_t culprit_row = 0;  ///< An earlier one, if the frame waited for that one's GPU work.
  double first_ns = 0;          ///< The time to draw, which holds the frame and the culprit.
  double last_ns = 0;
  std::map<Track, std::vector<Bar>> tracks;
};

/// `row` is the finding's worst, or its ordinary one.
FrameBars bars_of(const Capture& capture, const Finding& finding, std::size_t row);
/// Printable.
std::string track_name(const Capture& capture, Track track);

}  // namespace frameledger::analysis
