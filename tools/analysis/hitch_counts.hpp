// Whether hitches became more or longer. They are too rare for the noise of a mean, so they are
// counted. docs/analysis.md gives the method.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// Hitches of some length, of which the new side has more.
struct MoreHitches {
  double least_ns = 0;  ///< Of their excess.
  double base_a_run = 0;
  double changed_a_run = 0;
  double least_ns_a_frame = 0;  ///< What the further ones cost.
  bool base_has_none = false;   ///< Nor any that are nearly as long.
};

/// Of any number of runs, in the memory of one.
class HitchCounts {
 public:
  /// One run. Hitches that the scheduler made are the machine's, and do not count.
  void add(const Capture& capture, const std::vector<Hitch>& hitches);

  /// The greatest length at which equal sides would differ so much with at most this chance.
  std::optional<MoreHitches> more_than(const HitchCounts& base, double chance) const;

 private:
  /// The hitches that reach a length.
  struct Reaching {
    double hitches = 0;
    /// How many runs have them in so many of their blocks. So a burst counts once.
    std::map<std::size_t, std::size_t> runs_by_blocks;

    /// No run counts for more than `most`.
    std::size_t blocks(std::size_t most) const;
    std::size_t blocks_in_median_run(std::size_t runs) const;
  };

  std::array<Reaching, 32> lengths_;  ///< Each is 1.41 times the one before.
  std::size_t runs_ = 0;
  double frames_ = 0;
  double ns_ = 0;  ///< Without the hitches' own.
};

}  // namespace frameledger::analysis
