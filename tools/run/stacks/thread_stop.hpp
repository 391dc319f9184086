// Stops one running thread for a moment, in a way that its program cannot tell.
#pragma once

#include <sys/user.h>

#include <atomic>
#include <csignal>

#include "run/stacks/process.hpp"

namespace frameledger::run {

/// The state of a thread of ours that stops others.
struct Tracer {
  const std::atomic<bool>& must_quit;
  /// A thread died or called exec while it was traced. Only the end of the tracing thread makes the
  /// kernel let go of it.
  bool must_retire = false;
};

/// The thread is traced only while this object lives, so that debuggers can attach in between. If
/// this process dies meanwhile, the kernel lets the thread go on.
class ThreadStop {
 public:
  ThreadStop(const ObservedProcess& process, pid_t thread, Tracer& tracer);
  ThreadStop(const ThreadStop&) = delete;
  ThreadStop& operator=(const ThreadStop&) = delete;
  ~ThreadStop();

  /// False if it has ended, or something else traces it.
  bool is_stopped() const { return is_stopped_; }
  const user_regs_struct& registers() const { return registers_; }

 private:
  bool wait_for_stop(bool may_abandon);
  bool is_still_traced() const;
  void restart_interrupted_call();
  void complete_short_transfer();
  bool run_to_next_call_boundary();
  std::int64_t make_call(user_regs_struct call);

  const ObservedProcess& process_;
  pid_t thread_;
  Tracer& tracer_;
  sigset_t mask_before_{};
  bool is_stopped_ = false;
  siginfo_t stop_{};
  user_regs_struct registers_{};
};

}  // namespace frameledger::run
