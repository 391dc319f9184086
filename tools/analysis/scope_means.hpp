// A scope's mean time in all frames, from the timelines that were kept.
#pragma once

#include <vector>

#include "analysis/confidence.hpp"
#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// An even sample holds few of the hitches or none, so a scope that runs only in them would count
/// for nothing or for far too much. Hitches and ordinary frames are therefore weighed apart.
class ScopeMeans {
 public:
  /// The capture has timelines, and outlives this.
  ScopeMeans(const Capture& capture, const std::vector<Hitch>& hitches);

  /// Zeros, to add zones to.
  BlockMeans none() const { return BlockMeans(ordinary_rows_); }
  /// It counts as 0 in a frame where it did not run.
  void add(const Zone& zone, BlockMeans& means) const;

 private:
  struct KeptFrame {
    std::int64_t row = 0;
    std::size_t sample = 0;  ///< The ordinary one that it is, or lies beside.
    double weight = 0;
    bool is_spare = false;  ///< No hitch, and kept out of turn.
  };

  std::vector<KeptFrame> kept_;  ///< By row.
  std::size_t ordinary_rows_ = 0;
};

}  // namespace frameledger::analysis
