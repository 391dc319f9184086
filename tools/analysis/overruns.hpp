// What the samples of one slow frame show: which of them lie in its extra time, and for which other
// thread it waited.
#pragma once

#include "analysis/blame.hpp"
#include "analysis/function_times.hpp"

namespace frameledger::analysis {

/// A thread that was in one function for most of a wait.
struct BusyThread {
  std::uint32_t thread = 0;
  std::uint32_t function = 0;
  std::int64_t end_ns = 0;  ///< when it was last seen there
  bool ended_with_wait = false;
};

/// A stretch of the frame's thread that outlasted its usual length.
///
/// Sampling starts only then, so the last samples may show work that every frame has, and that the
/// stall before it has merely put off. A sample is *sure* if more than that much time follows it.
struct Overrun {
  struct Part {
    const StackSample* sample;
    std::int64_t sure_ns;
  };

  std::int64_t due_ns = 0;
  std::int64_t unseen_ns = 0;  ///< before its first sample
  std::int64_t extra_ns = 0;   ///< That, and all its samples.
  std::vector<Part> parts;     ///< of the frame's thread, in order
  // From the first sample in which it may have waited for a thread, to the last.
  std::int64_t wait_start_ns = 0;
  std::int64_t wait_end_ns = 0;
  std::int64_t sure_wait_end_ns = 0;
  std::vector<BusyThread> busy_threads;

  bool is_in_its_wait(const StackSample& sample) const {
    return sample.start_ns >= wait_start_ns && sample.start_ns < wait_end_ns;
  }
};

std::vector<Overrun> overruns_of(const Capture& capture, const Plumbing& plumbing, std::size_t row,
                                 const UsualFrames& usual);

/// What that thread did from the start of the overrun's wait until `end_ns`.
std::vector<FunctionTimes::Part> work_in_wait(const Stacks& stacks, const Overrun& overrun,
                                              std::uint32_t thread, std::int64_t end_ns);

}  // namespace frameledger::analysis
