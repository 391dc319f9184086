// Whether frames come at a steady rate, and what kind of rate that is.
#pragma once

#include <optional>
#include <span>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// Frames within this share of an interval are taken to have that interval.
inline constexpr double interval_tolerance = 0.04;

struct Cadence {
  double interval_ns = 0;
  bool is_even = false;  ///< Single frames have that interval, and not just their mean.
};

/// Nothing unless most of the time passes at one rate.
std::optional<Cadence> cadence_of(const Column& intervals, std::span<const Rows> rows);

/// Whether a late frame is made up for by the next ones, as under a timer or a display. Frames that
/// take as long as they need drift away from any such grid.
bool keeps_to_grid(const Column& intervals, std::span<const Rows> rows);
/// The same, with whole milliseconds for each frame or two, which a GPU would have only by chance.
bool keeps_to_timer(const Column& intervals, std::span<const Rows> rows);

/// The rate that displays commonly have within 0.5% of `hz`, if there is one.
std::optional<double> common_refresh_hz(double hz);
/// Whether videos or frame limiters commonly have a rate within 0.5% of `hz`.
bool is_common_frame_rate(double hz);

}  // namespace frameledger::analysis
