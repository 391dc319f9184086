// Whether a figure's samples cover a capture. A gate passes only what it has checked.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

// Each gives the reason why its figure cannot stand for the whole capture, or nothing if it can.
// Samples that are spread evenly do cover it. The text is printable.
/// Of the frames themselves, so it holds for every figure: many were lost, the log is sampled, or
/// the capture lacks a part of the range that was asked for.
std::optional<std::string> gap_in_frames(const Capture& capture);
std::optional<std::string> gap_in_gpu_time(const Capture& capture);
std::optional<std::string> gap_in_timelines(const Capture& capture);
std::optional<std::string> gap_in_cpu_work(const Capture& capture);
/// `what` is as in "GPU time".
std::optional<std::string> gap_in_column(const Capture& capture, const Column& values,
                                         std::string_view what);

/// As in "MEANING (COUNTER=3)". Nothing if the count is 0.
std::optional<std::string> describe_count(const Capture& capture, std::string_view counter,
                                          std::string_view meaning);
/// How much of the range that was asked for is there. Nothing if all is, to within a frame.
std::optional<std::string> describe_short_range(const Capture& capture);

/// The queues on which a pass that a frame with pass times lacks did not run in it.
std::set<std::int64_t> queues_with_no_turns(const Capture& capture);

class PassGaps {
 public:
  /// The capture must outlive this.
  explicit PassGaps(const Capture& capture);
  std::optional<std::string> of(const Zone& pass) const;

 private:
  const Capture& capture_;
  std::map<std::int64_t, std::optional<std::string>> of_queue_;
};

}  // namespace frameledger::analysis
