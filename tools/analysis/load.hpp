// How some frames spend their time, on average: the evidence for a verdict.
#pragma once

#include <optional>
#include <span>

#include "analysis/cadence.hpp"
#include "analysis/capture.hpp"
#include "analysis/threads.hpp"

namespace frameledger::analysis {

/// Times are means for one frame.
struct Load {
  std::size_t frames = 0;
  double interval_ns = 0;

  // From the account.
  std::optional<double> work_ns;
  double unproven_ns = 0;
  double wait_ns = 0;
  double thread_wait_ns = 0;
  double sleep_ns = 0;
  double unknown_ns = 0;
  Idle idle = Idle::never;     ///< In most of the frames that were idle.
  bool calls_untimed = false;  ///< In most of the frames.

  double present_ns = 0;    ///< Of the waits, those in a present,
  double wait_call_ns = 0;  ///< and those for a fence, an image and the like.
  double marked_sleep_ns = 0;
  double between_polls_ns = 0;
  std::optional<double> presents;

  std::optional<double> gpu_busy_ns;
  /// The most that the outermost passes of a queue can cover, over the whole capture.
  std::optional<double> gpu_passes_ns;

  std::optional<Cadence> cadence;
  ThreadUses threads;
};

class LoadMeter {
 public:
  /// The capture must outlive the meter.
  explicit LoadMeter(const Capture& capture);

  const Capture& capture() const { return capture_; }
  /// Over these rows together, of which there is at least one.
  Load measure(std::span<const Rows> rows) const;

 private:
  const Capture& capture_;
  ThreadLog threads_;
  std::optional<double> gpu_passes_ns_;
};

}  // namespace frameledger::analysis
