// Frames far longer than their neighbours, and what made them so.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

inline constexpr std::string_view hitch_definition =
    "at least 1.75 times the median of the 32 nearest frames, 2 ms over it, and 1.5 times three "
    "quarters of them";

/// What lies behind the phase that grew.
struct Cause {
  enum class Kind { scope, call, gpu_pass, gpu };
  Kind kind = Kind::call;
  std::string_view name;  ///< A scope, a pass, or a column such as `pipeline`.
  double growth_ns = 0;
};
std::string_view name_of(Cause::Kind kind);

/// Its names point into the capture.
struct Hitch {
  std::size_t row = 0;
  std::int64_t interval_ns = 0;
  double usual_ns = 0;     ///< The mean interval of the nearest frames that are no hitches.
  std::string_view phase;  ///< The one that grew most. Empty if the format cannot tell.
  double phase_growth_ns = 0;
  std::optional<Cause> cause;
};

/// In the order of their rows.
std::vector<Hitch> find_hitches(const Capture& capture);
/// The `count` longest, longest first.
std::vector<Hitch> longest_hitches(const std::vector<Hitch>& hitches, std::size_t count);

/// Hitches with the same blame that come at even steps.
struct Repeat {
  Hitch first;
  std::size_t hitches = 0;
  double period_ns = 0;
  double period_frames = 0;
};
std::vector<Repeat> find_repeats(const Capture& capture, const std::vector<Hitch>& hitches);

}  // namespace frameledger::analysis
