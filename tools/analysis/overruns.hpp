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
  std::vector<Part> parts;  ///< of the frame's thread, in order
  // From the first sample in which it may have waited for a thread, to the last.
  std::int64_t wait_start_ns = 0;
  std::int64_t wait_end_ns = 0;
  std::int64_t sure_wait_end_ns = 0;
  std::vector<BusyThread> busy_threads;

  std::int64_t extra_ns() const { return parts.back().sample->end_ns() - due_ns; }
};

std::vector<Overrun> overruns_of(const Capture& capture, const Plumbing& plumbing, std::size_t row,
                                 const UsualFrames& usual);

/// Adds what that thread did from the start of the overrun's wait until `end_ns`.
void add_work_in_wait(const Stacks& stacks, const Overrun& overrun, std::uint32_t thread,
                      std::int64_t end_ns, FunctionTimes& times);

}  // namespace frameledger::analysis
