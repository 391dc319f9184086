// Reads another process without disturbing it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace frameledger::run {

/// Its files under /proc stay those of one process, even if the pid is given out again.
class ObservedProcess {
 public:
  explicit ObservedProcess(pid_t pid);
  ObservedProcess(const ObservedProcess&) = delete;
  ObservedProcess& operator=(const ObservedProcess&) = delete;
  ~ObservedProcess();

  pid_t pid() const { return pid_; }
  /// False once it has ended, and its parent has seen that.
  bool exists() const;
  std::vector<pid_t> threads() const;
  /// A file of /proc/PID/task/TID. Empty, with errno set, if it cannot be read.
  std::string thread_file(pid_t thread, const char* name) const;

 private:
  pid_t pid_;
  int tasks_;
};

/// Returns how many bytes could be read. It takes a thread, since a process's first may have ended.
std::size_t read_memory(pid_t thread, std::uint64_t address, std::span<char> into);

template <class Value>
bool read_value(pid_t thread, std::uint64_t address, Value& into) {
  return read_memory(thread, address, {reinterpret_cast<char*>(&into), sizeof into}) == sizeof into;
}

}  // namespace frameledger::run
