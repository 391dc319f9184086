// What made each hitch long.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// A cause is named if it accounts for this much of a frame's excess.
inline constexpr double least_share_of_excess = 0.4;

/// The nearest frames to a row that are no hitches.
class UsualFrames {
 public:
  UsualFrames(std::size_t row, const std::vector<bool>& is_hitch);

  /// Nothing if they have no value.
  std::optional<double> mean(const Column& values) const;
  /// How far the row's own value lies over theirs. 0 where either is unknown.
  double growth(const Column* values) const;

 private:
  std::size_t row_;
  std::array<std::size_t, 8> rows_{};
  std::size_t count_ = 0;
};

/// Fills in the phase and the cause of each.
void blame(const Capture& capture, const std::vector<bool>& is_hitch, std::vector<Hitch>& hitches);

}  // namespace frameledger::analysis
