// What the threads of a program did over some of its frames.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Each figure is a share of the time.
struct ThreadUse {
  std::int64_t tid = 0;
  std::string_view name;
  double running = 0;
  std::optional<double> runnable;  ///< Ready to run, but waiting for a CPU.
  double seen_asleep = 0;          ///< Going by the layer's looks at the frame's thread.

  double awake() const { return running + runnable.value_or(0); }
};

struct ThreadUses {
  std::optional<ThreadUse> own;   ///< The frame's thread.
  std::vector<ThreadUse> others;  ///< The busiest first.
};

/// Looks up a capture's thread samples by row. The capture must outlive it.
class ThreadLog {
 public:
  explicit ThreadLog(const Capture& capture);

  ThreadUses over(std::span<const Rows> rows) const;

  /// Calls `visit(sample, shared)` for each sample that has some of `rows`, the earliest first.
  template <class Visit>
  void for_each_sample(Rows rows, Visit visit) const {
    const auto first = static_cast<std::int64_t>(first_frame_ + rows.first);
    const auto last = static_cast<std::int64_t>(first_frame_ + rows.last);
    for (auto next = first_that_may_reach(first); next != samples_.end(); ++next) {
      const ThreadSample& sample = **next;
      if (sample.first_frame >= last) return;
      const std::int64_t from = std::max(first, sample.first_frame);
      const std::int64_t to = std::min(last, sample.first_frame + sample.frames);
      if (from >= to) continue;
      visit(sample, Rows{static_cast<std::size_t>(from) - first_frame_,
                         static_cast<std::size_t>(to) - first_frame_});
    }
  }

 private:
  std::vector<const ThreadSample*>::const_iterator first_that_may_reach(std::int64_t frame) const;

  std::size_t first_frame_;
  std::vector<const ThreadSample*> samples_;  ///< By first frame.
  std::int64_t longest_ = 0;
};

}  // namespace frameledger::analysis
