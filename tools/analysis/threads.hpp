// What the threads of a program did over some of its frames.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Each figure is a share of the time.
struct ThreadUse {
  std::int64_t tid = 0;
  std::string_view name;
  double running = 0;
  std::optional<double> runnable;      ///< Ready to run, but waiting for a CPU.
  double seen_asleep = 0;              ///< Going by the layer's looks at the frame's thread.
  std::optional<double> major_faults;  ///< A count, not a share.

  double awake() const { return running + runnable.value_or(0); }
};

struct ThreadUses {
  std::optional<ThreadUse> own;   ///< The frame's thread.
  std::vector<ThreadUse> others;  ///< The busiest first.
  double wall_ns = 0;             ///< That the samples cover.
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

/// How one thread spent a stretch of time. It points into the capture.
struct ThreadTime {
  std::int64_t tid = 0;
  std::string_view name;
  bool is_frame_thread = false;
  double wall_ns = 0;
  double running_ns = 0;
  std::optional<double> runnable_ns;
  std::optional<double> major_faults;

  /// The rest, which cannot be told from runnable time where that is unknown.
  std::optional<double> blocked_ns() const;
};

/// Over the whole capture: the frame's thread, then the others that did much, the busiest first.
std::vector<ThreadTime> busy_threads(const Capture& capture);
/// The same for one slow frame. Empty if the capture has nothing on it.
std::vector<ThreadTime> threads_in(const Capture& capture, std::size_t row);
/// The sample of the frame's own thread that ends with this slow frame, or null.
const ThreadSample* own_sample_of(const Capture& capture, std::size_t row);

/// For a verdict that the frame's own thread is the limit. Printable.
std::string describe_busy_thread(const ThreadUse& own, const Capture& capture);

}  // namespace frameledger::analysis
