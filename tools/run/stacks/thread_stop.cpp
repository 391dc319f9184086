#include "run/stacks/thread_stop.hpp"

#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "run/stacks/short_transfer.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

/// The kernel's ERESTARTNOHAND: the call is made again, unless a signal handler runs first.
constexpr std::int64_t restart_unless_handled = -514;
constexpr int interrupt_stop = SIGTRAP | PTRACE_EVENT_STOP << 8;
constexpr int call_boundary_stop = SIGTRAP | 0x80;
constexpr std::uint64_t syscall_instruction_bytes = 2;
constexpr std::uint64_t no_call = ~std::uint64_t{0};

/// Whether the thread stopped for a signal that it has yet to get.
bool is_signal(const siginfo_t& stop) {
  return stop.si_code >> 8 != PTRACE_EVENT_STOP && stop.si_code != call_boundary_stop;
}

/// `syscall` leaves its return address in rcx. A call that is about to be restarted, or one that a
/// signal handler has been set up over, has another program counter.
bool is_leaving_call(const user_regs_struct& registers) {
  return registers.orig_rax != no_call && registers.rcx == registers.rip;
}

}  // namespace

ThreadStop::ThreadStop(const ObservedProcess& process, pid_t thread, Tracer& tracer)
    : process_(process), thread_(thread), tracer_(tracer) {
  // Ctrl-Z waits until the thread is free, since its program may go on without us.
  sigset_t suspend;
  sigemptyset(&suspend);
  sigaddset(&suspend, SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &suspend, &mask_before_);
  if (ptrace(PTRACE_SEIZE, thread, nullptr, long{PTRACE_O_TRACESYSGOOD}) != 0) return;
  ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  if (wait_for_stop(true)) ptrace(PTRACE_GETREGS, thread, nullptr, &registers_);
}

ThreadStop::~ThreadStop() {
  if (is_stopped_ && is_leaving_call(registers_)) {
    restart_interrupted_call();
    if (stop_.si_code == interrupt_stop) complete_short_transfer();
  }
  const long signal = is_signal(stop_) ? stop_.si_signo : 0;
  if (is_stopped_ && ptrace(PTRACE_DETACH, thread_, nullptr, signal) != 0) {
    tracer_.must_retire = true;
  }
  if (!tracer_.must_retire) pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
}

/// It polls, and calls no wait(): that could take the program's exit status from the run, or never
/// return once another thread has called exec.
bool ThreadStop::wait_for_stop(bool may_abandon) {
  constexpr double spin_seconds = 100e-6;
  constexpr double patience_seconds = 2e-3;
  is_stopped_ = false;
  for (const Stopwatch since; ptrace(PTRACE_GETSIGINFO, thread_, nullptr, &stop_) != 0;) {
    const double waited = since.seconds();
    if (waited < spin_seconds) continue;
    if (waited > patience_seconds && (!is_still_traced() || (tracer_.must_quit && may_abandon))) {
      tracer_.must_retire = true;
      return false;
    }
    if (tracer_.must_quit) ptrace(PTRACE_INTERRUPT, thread_, nullptr, nullptr);
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 8, 1e-3)));
  }
  return is_stopped_ = true;
}

bool ThreadStop::is_still_traced() const {
  const std::string status = process_.thread_file(thread_, "status");
  const auto has = [&status](const char* text) { return status.find(text) != std::string::npos; };
  return !status.empty() && !has("\nTracerPid:\t0\n") && !has("\nState:\tZ") && !has("\nState:\tX");
}

/// The kernel restarts most calls after a stop, but fails some, such as epoll_wait, with EINTR.
void ThreadStop::restart_interrupted_call() {
  if (static_cast<std::int64_t>(registers_.rax) != -EINTR) return;
  if (registers_.orig_rax == SYS_close) return;  // The file is closed all the same.
  user_regs_struct changed = registers_;
  changed.rax = static_cast<std::uint64_t>(restart_unless_handled);
  ptrace(PTRACE_SETREGS, thread_, nullptr, &changed);
}

/// A stop ends a long write to a pipe or a socket early, with a short count. The thread is made to
/// move the rest before it returns. A real signal still cuts that short, as it would have.
void ThreadStop::complete_short_transfer() {
  for (const RemainingTransfer& rest : remaining_transfers(thread_, registers_)) {
    user_regs_struct call = registers_;
    call.rax = rest.call;
    call.rdi = rest.arguments[0];
    call.rsi = rest.arguments[1];
    call.rdx = rest.arguments[2];
    call.r10 = rest.arguments[3];
    call.r8 = call.r9 = 0;
    const auto moved = static_cast<std::uint64_t>(std::max<std::int64_t>(make_call(call), 0));
    registers_.rax += moved;
    ptrace(PTRACE_SETREGS, thread_, nullptr, &registers_);
    if (moved != rest.bytes) return;
  }
}

bool ThreadStop::run_to_next_call_boundary() {
  ptrace(PTRACE_SYSCALL, thread_, nullptr, nullptr);
  return wait_for_stop(false) && stop_.si_code == call_boundary_stop;
}

/// Runs the thread's last `syscall` instruction again. Returns 0 if the call was not made.
std::int64_t ThreadStop::make_call(user_regs_struct call) {
  call.rip -= syscall_instruction_bytes;
  call.orig_rax = no_call;
  ptrace(PTRACE_SETREGS, thread_, nullptr, &call);
  const bool has_entered = run_to_next_call_boundary();
  if (!has_entered || !run_to_next_call_boundary()) return 0;
  return ptrace(PTRACE_GETREGS, thread_, nullptr, &call) == 0 ? std::int64_t(call.rax) : 0;
}

}  // namespace frameledger::run
