// Hitches grouped by their cause, so that one fault never hides another.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

struct Period {
  double frames = 0;
  double ns = 0;
  std::size_t events = 0;  ///< That keep to it.
};

/// When something happened. Frames in a row are one event.
struct Events {
  std::size_t count = 0;
  double frames_each = 0;
  std::optional<Period> period;
};
/// `rows` are in order, and there is at least one.
Events events_of(const Capture& capture, const std::vector<std::size_t>& rows);

/// A hitch with two causes is in two groups.
struct CauseGroup {
  /// With the mean growth, and the thread and state that most of its hitches have. One of kind
  /// `unknown` is named after the phase, if no more can be said.
  Cause cause;
  std::vector<std::size_t> rows;
  std::size_t worst_row = 0;
  std::string_view phase;  ///< That of its first hitch.
  double ratio = 0;        ///< Of its frames to their usual ones.
  Events events;

  double total_ns() const { return cause.growth_ns * static_cast<double>(rows.size()); }
};

/// Causes with one key are one fault.
using CauseKey = std::tuple<Cause::Kind, std::string_view, bool, std::string_view,
                            std::vector<std::string_view>>;
CauseKey key_of(const Cause& cause, std::string_view phase);

/// The costliest first.
std::vector<CauseGroup> group_by_cause(const Capture& capture, const std::vector<Hitch>& hitches);

}  // namespace frameledger::analysis
