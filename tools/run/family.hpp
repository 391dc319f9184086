// The program that was started, and every process that descends from it.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace frameledger::run {

/// While it lives, Ctrl-C and its like are held back for pause(), and do not end this process.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  /// Sleeps for a moment, or until a child ends. True if the user interrupted.
  bool pause() const;
  const sigset_t& mask_before() const { return before_; }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

class Family {
 public:
  /// Throws `analysis::Error` if the program cannot be started.
  Family(std::vector<std::string> command, std::vector<std::string> environment,
         const Interrupts& interrupts);
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  ~Family() { end(); }

  /// Collects those that have ended. False once all have.
  bool is_alive();
  std::vector<pid_t> members() const;
  /// Asks all to end, and after a few seconds kills those that have not.
  void end();

  pid_t program() const { return program_; }
  /// As waitpid() gives it. Known for the program, and for those that outlived their parents.
  std::optional<int> status_of(pid_t member) const;

 private:
  const Interrupts& interrupts_;
  pid_t program_ = 0;
  std::vector<pid_t> strangers_;  ///< children that this process had before, as from `exec`
  std::map<pid_t, int> statuses_;
};

/// "exited with status 3", or "was killed by signal 11 (Segmentation fault)".
std::string describe_end(int status);

}  // namespace frameledger::run
