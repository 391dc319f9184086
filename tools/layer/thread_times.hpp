// What the kernel has counted for the threads of this process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frameledger::layer {

struct ThreadTimes {
  std::uint64_t cpu_ns = 0;
  std::optional<std::uint64_t> queued_ns;  ///< Ready to run, but waiting for a CPU.
  std::optional<std::uint64_t> major_faults;

  std::uint64_t awake_ns() const { return cpu_ns + queued_ns.value_or(0); }
  ThreadTimes since(const ThreadTimes& before) const;
};

/// The totals of every thread but the one that asked.
struct ThreadSnapshot {
  std::uint64_t at_ns = 0;  ///< On the monotonic clock. 0 if it was never taken.
  std::uint64_t rows = 0;   ///< that the capture had by then
  std::map<pid_t, ThreadTimes> threads;
};

/// Opens the kernel's files only for threads that have run, so idle ones cost little.
class ThreadReader {
 public:
  ThreadSnapshot read(std::uint64_t rows, pid_t presenting);

 private:
  struct Known {
    ThreadTimes times;
    std::uint64_t cpu_at_queue_read_ns = 0;
  };

  std::map<pid_t, Known> known_;
  long process_faults_ = -1;
};

/// What one thread did over some rows.
struct ThreadUse {
  pid_t thread = 0;
  bool presenting = false;
  std::uint64_t first_frame = 0;
  std::uint64_t frames = 0;
  std::uint64_t wall_ns = 0;
  ThreadTimes times;

  /// The value of a note. `more` holds further fields, each after a space.
  std::string note(std::string_view more = {}) const;
};

/// The presenting thread, then the others that ran: those with faults first, then the busiest.
std::vector<ThreadUse> uses_between(const ThreadSnapshot& before, const ThreadSnapshot& after,
                                    pid_t presenting);

/// The start of one of the kernel's files about a thread.
std::string read_task_file(pid_t thread, std::string_view name);
/// From the text of `schedstat`. Nothing where the kernel does not count that.
std::optional<std::uint64_t> queued_ns_in(std::string_view schedstat) noexcept;

}  // namespace frameledger::layer
