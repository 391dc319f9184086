// Samples the CPU time of the process's threads, which is what tells work from sleep.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace frameledger::layer {

class ThreadCpu {
 public:
  /// How far the capture has got.
  struct Position {
    std::uint64_t rows = 0;
    std::uint64_t elapsed_ns = 0;
  };

  struct Times {
    std::uint64_t cpu_ns = 0;
    std::uint64_t queued_ns = 0;
  };

  /// Values for `thread_cpu` notes that cover the rows since the last sample: the presenting thread
  /// and the busiest others. Nothing at the first call, or while no sample is due.
  std::vector<std::string> sample(Position position, pid_t presenting, bool last);

 private:
  std::map<pid_t, Times> times_;
  Position position_;
  std::uint64_t sampled_at_ns_ = 0;
  unsigned looks_ = 0;         ///< At the presenting thread, one in each call of `sample`,
  unsigned looks_asleep_ = 0;  ///< and those that found it sleeping, not merely blocked.
};

}  // namespace frameledger::layer
