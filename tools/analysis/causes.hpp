// Hitches grouped by their cause, so that one fault never hides another.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// By this share, steps may differ and still be one period.
inline constexpr double period_tolerance = 0.04;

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
  Events events;
  double worst_growth_ns = 0;         ///< In `worst_row`.
  std::size_t hitches_elsewhere = 0;  ///< In other runs than the one that `rows` are of.

  std::size_t hitches() const { return rows.size() + hitches_elsewhere; }
  double total_ns() const { return cause.growth_ns * static_cast<double>(hitches()); }
};

/// The threads and states of a group's hitches.
class Circumstances {
 public:
  void add(const Cause& cause, std::size_t hitches = 1);
  /// Gives `cause` the thread and the state that most of them have, or none.
  void settle(Cause& cause) const;

 private:
  std::size_t hitches_ = 0;
  std::map<std::string_view, std::size_t> threads_;
  std::map<std::optional<Cause::State>, std::size_t> states_;
};

/// Causes with one key are one fault.
using CauseKey = std::tuple<Cause::Kind, std::string_view, bool, std::string_view,
                            std::vector<std::string_view>>;
CauseKey key_of(const Cause& cause, std::string_view phase);

/// The costliest first.
std::vector<CauseGroup> group_by_cause(const Capture& capture, const std::vector<Hitch>& hitches);

}  // namespace frameledger::analysis
