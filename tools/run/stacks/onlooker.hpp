// Looks at the threads of one process. Only a thread that is running is stopped for that.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "run/stacks/memory_map.hpp"
#include "run/stacks/thread_look.hpp"
#include "run/stacks/thread_stop.hpp"

namespace frameledger::run {

/// Why this process may not look at that one's threads, or nothing if it may.
std::string tracing_obstacle(const ObservedProcess& process, pid_t thread);

class Onlooker {
 public:
  /// Asked before a thread is disturbed, and again when its stack is copied.
  using IsWanted = std::function<bool(const ThreadLook&)>;

  explicit Onlooker(const ObservedProcess& process) : process_(process) {}

  /// Nothing if the thread is not wanted, has ended, is suspended, or is traced by another.
  std::optional<ThreadLook> look(pid_t thread, Tracer& tracer, const IsWanted& is_wanted);

  /// Whether the process has more or less code than at the last call. Far cheaper than read_map().
  bool has_code_changed(pid_t thread);
  /// Through any thread of the process. The map stays as it was if that has ended.
  void read_map(pid_t thread);
  const std::shared_ptr<const MemoryMap>& map() const { return map_; }

  /// Running threads that could not be stopped, as under a debugger.
  std::int64_t refusals() const { return refusals_; }

 private:
  enum class Attempt : std::uint8_t { done, failed, is_running };

  Attempt look_at_blocked(ThreadLook& look, bool is_on_disk, const IsWanted& is_wanted);
  bool look_at_running(ThreadLook& look, Tracer& tracer, const IsWanted& is_wanted);
  std::size_t copy_stack(pid_t thread, std::uint64_t stack_pointer);

  const ObservedProcess& process_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{512} << 10);
  std::string map_text_;
  std::shared_ptr<const MemoryMap> map_ = std::make_shared<MemoryMap>("");
  long code_kilobytes_ = 0;
  std::int64_t refusals_ = 0;
};

}  // namespace frameledger::run
