// The program that was started, and every process that descends from it.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "run/system.hpp"

namespace frameledger::run {

/// While it lives, Ctrl-C and its like are counted by pause(), and do not end this process.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  /// Sleeps for a moment, or until a child ends or the user interrupts.
  void pause() { wait(50'000'000); }
  /// Counts an interrupt that has come since.
  void look() { wait(0); }
  int count() const { return count_; }
  const sigset_t& mask_before() const { return before_; }

 private:
  void wait(long most_ns);

  sigset_t held_{};
  sigset_t before_{};
  int count_ = 0;
  Stopwatch last_interrupt_;
};

struct Member {
  pid_t pid = 0;
  std::string name;  ///< as the kernel has it: at most 15 bytes
  double cpu_seconds = 0;
};

class Family {
 public:
  /// Throws `analysis::Error` if the program cannot be started. One that `may_outlive_run` is ended
  /// neither by the death of this process, nor by the Ctrl-C that stops it.
  Family(std::vector<std::string> command, std::vector<std::string> environment,
         const Interrupts& interrupts, bool may_outlive_run);

  /// Collects those that have ended. False once all have.
  bool is_alive();
  /// Those that run now.
  std::vector<Member> members() const;
  /// Sends SIGTERM, but only once: many programs take a second one as an order to stop saving.
  void ask_to_end(const std::vector<Member>& members);

  pid_t program() const { return program_; }
  /// As waitpid() gives it. Known for the program, and for those that outlived their parents.
  std::optional<int> status_of(pid_t member) const;

 private:
  pid_t program_ = 0;
  std::set<pid_t> earlier_children_;  ///< that this process had before, as from `exec`
  std::set<pid_t> asked_;
  std::map<pid_t, int> statuses_;
};

double cpu_seconds_of(const std::vector<Member>& members);

/// "game (pid 7)", fit for a terminal.
std::string describe_process(std::string_view name, pid_t pid);
/// The same for the first, and how many more there are.
std::string describe_members(const std::vector<Member>& members);

/// "exited with status 3", or "was killed by signal 11 (Segmentation fault)".
std::string describe_end(int status);

}  // namespace frameledger::run
