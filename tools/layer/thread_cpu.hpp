// Samples what the process's threads do over the whole capture, which tells work from sleep.
#pragma once

#include "layer/thread_times.hpp"

namespace frameledger::layer {

class ThreadCpu {
 public:
  /// Values for `thread_cpu` notes that cover the rows since the last sample: the presenting thread
  /// and the busy others. Nothing at the first call, or while no sample is due. `elapsed_ns` is how
  /// far the capture has got.
  std::vector<std::string> sample(const ThreadSnapshot& now, std::uint64_t elapsed_ns,
                                  pid_t presenting, bool last);

 private:
  ThreadSnapshot sampled_;
  std::uint64_t elapsed_ns_ = 0;
  std::size_t notes_ = 0;
  unsigned looks_ = 0;         ///< At the presenting thread, one in each call of `sample`,
  unsigned looks_asleep_ = 0;  ///< and those that found it sleeping, not merely blocked.
};

}  // namespace frameledger::layer
