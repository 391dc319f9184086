// How a typical frame spends its time: the evidence for a verdict.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "analysis/capture.hpp"
#include "analysis/hitches.hpp"

namespace frameledger::analysis {

/// Times are means for one frame. Rare hitches are left out, since they have causes of their own.
struct Load {
  std::size_t frames = 0;
  bool hitches_left_out = false;
  double interval_ns = 0;
  std::optional<double> cpu_work_ns;
  std::optional<double> gpu_busy_ns;
  /// The most that the outermost passes of a queue can cover, over the whole capture.
  std::optional<double> gpu_passes_ns;
  double submit_ns = 0;
  double present_ns = 0;
  double wait_ns = 0;  ///< Between callbacks too.
  double sleep_ns = 0;
  /// CPU work between callbacks that no mark or scope shows to be work. It may be sleep.
  double unmarked_ns = 0;
  bool calls_untimed = false;  ///< so the CPU work may hold any wait
  double other_threads_blocked_ns = 0;
  std::optional<double> presents;

  /// The interval, where the frame rate holds to within 1% from one quarter second to the next.
  std::optional<double> locked_interval_ns;
  /// The time between callbacks shrinks as they grow, so that they start evenly: a limiter.
  bool outside_absorbs_changes = false;

  std::optional<double> thread_cpu_ns;     ///< CPU time of the frame's own thread.
  std::optional<double> thread_queued_ns;  ///< Its time ready to run, but waiting for a CPU.
  std::string_view busiest_other_thread;
  double busiest_other_thread_ns = 0;  ///< Running or ready to run.

  double blocked_ns() const { return present_ns + wait_ns; }
};

class LoadMeter {
 public:
  /// Both must outlive the meter.
  LoadMeter(const Capture& capture, const std::vector<Hitch>& hitches);

  /// Over these stretches together, which are not empty.
  Load measure(std::span<const Rows> stretches) const;

 private:
  struct Part {
    Rows rows;
    std::span<const Hitch> left_out;
  };
  using Parts = std::span<const Part>;

  std::span<const Hitch> rare_hitches_in(Rows rows) const;
  static std::optional<double> mean(const Column* values, Parts parts);
  double unmarked_ns(const Load& load, Parts parts) const;
  std::optional<double> locked_interval_ns(const Load& load, Parts parts) const;
  bool outside_absorbs_changes(const Load& load, Parts parts) const;
  void add_thread_times(Load& load, Parts parts) const;

  const Capture& capture_;
  const std::vector<Hitch>& hitches_;
  std::vector<TimeColumn> details_;
  std::vector<const ThreadSample*> samples_;  ///< By first frame.
  std::int64_t longest_sample_ = 0;
  std::optional<double> gpu_passes_ns_;
};

}  // namespace frameledger::analysis
