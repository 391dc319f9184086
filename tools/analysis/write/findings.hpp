// What the page shows a timeline of: for each thing that went wrong, one slow frame and one
// ordinary frame. There are only ever a few, however long the capture is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/write/subject.hpp"

namespace frameledger::analysis {

struct Finding {
  /// A `frame` is just one more slow frame. The others are numbered, and listed with the verdict.
  enum class Kind { hitches, stretch, spikes, frame };
  Kind kind = Kind::frame;
  std::string what;  ///< Printable, like the next.
  std::string when;
  Cause cause;
  std::string_view phase;  ///< The one that grew, if that is known.
  std::size_t run = 0;     ///< Of a folder, the one with the worst frame.
  std::size_t row = 0;     ///< The worst, or `elsewhere`.
  RowSet rows;
  double lost_ns = 0;  ///< Over all of the capture, or of the runs.
  std::size_t number = 0;
  std::optional<std::size_t> ordinary_row;

  static constexpr std::size_t elsewhere = SIZE_MAX;
  bool is_here() const { return row != elsewhere; }
  /// Of its place in the page.
  std::string id() const;
};

/// With their rows in one `run`, whose `summary` that is. The causes and slow stretches come first,
/// and are the same for every run. Only the typical run has spikes and other frames.
std::vector<Finding> findings_of(const Subject& subject, std::size_t run, const Summary& summary);
/// The timeline of this frame, or else of the worst one with its cause. Null if there is neither.
const Finding* finding_for(const std::vector<Finding>& findings, std::size_t row);
/// Null if that frame is none.
const Hitch* hitch_at(const Summary& summary, std::size_t row);
/// The frame that set off the flight recorder.
std::optional<std::size_t> trigger_row(const Capture& capture);

/// Whether a zone of `capture.scopes` or `capture.passes`, as `table` says, is what `cause` names.
bool is_blamed(const Capture& capture, const Zones& table, const Zone& zone, const Cause& cause);
/// Whether a sample of a late frame is in the function that `cause` names.
bool is_blamed(const Stacks& stacks, const StackSample& sample, const Cause& cause);
/// The time of the blamed zones in one frame.
double blamed_ns(const Capture& capture, const Cause& cause, std::size_t row);
bool is_on_gpu(const Cause& cause);

}  // namespace frameledger::analysis
