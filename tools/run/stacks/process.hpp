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
  std::vector<pid_t> threads() const;
  /// A file of /proc/PID/task/TID. Empty, with errno set, if it cannot be read.
  std::string thread_file(pid_t thread, const char* name) const;
  /// Returns how many bytes could be read.
  std::size_t read_memory(std::uint64_t address, std::span<char> into) const;

  template <class Value>
  bool read_value(std::uint64_t address, Value& into) const {
    return read_memory(address, {reinterpret_cast<char*>(&into), sizeof into}) == sizeof into;
  }

 private:
  pid_t pid_;
  int tasks_;
};

}  // namespace frameledger::run
