#include "run/stacks/onlooker.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <sstream>
#include <utility>

#include "run/system.hpp"

namespace frameledger::run {
namespace {

using analysis::Activity;

/// Numbers that older headers lack.
constexpr long sys_epoll_pwait2 = 441;
constexpr long sys_futex_waitv = 449;

Activity activity_in(long call, std::uint64_t first_argument, std::uint64_t second_argument) {
  switch (call) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return Activity::sleeping;
    case SYS_select:
    case SYS_pselect6:
      return first_argument == 0 ? Activity::sleeping : Activity::waiting;  // no file to watch
    case SYS_poll:
    case SYS_ppoll:
      return second_argument == 0 ? Activity::sleeping : Activity::waiting;
    case SYS_futex:
    case sys_futex_waitv:
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case sys_epoll_pwait2:
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_ioctl:
      return Activity::waiting;
    default:
      return Activity::blocked;
  }
}

/// A loop that waits by spinning spends most of its time in `pause`, or in sched_yield.
bool is_spinning(pid_t thread, const user_regs_struct& registers) {
  constexpr std::uint16_t pause = 0x90F3;
  std::uint16_t around[2] = {};
  read_value(thread, registers.rip - sizeof pause, around);
  return registers.orig_rax == SYS_sched_yield || around[0] == pause || around[1] == pause;
}

}  // namespace

std::string tracing_obstacle(const ObservedProcess& process, pid_t thread) {
  // Of a thread that we do not trace, this fails with ESRCH, unless a filter refuses all ptrace.
  if (siginfo_t unused;
      ptrace(PTRACE_GETSIGINFO, thread, nullptr, &unused) != 0 && errno != ESRCH) {
    return fmt::format("this system refuses ptrace ({}). In a container, allow SYS_PTRACE",
                       std::strerror(errno));
  }
  // This file takes the same permission as tracing.
  if (!process.thread_file(thread, "syscall").empty()) return {};
  if (errno != EPERM && errno != EACCES) return {};
  const int scope = std::atoi(read_whole("/proc/sys/kernel/yama/ptrace_scope").c_str());
  if (scope < 2) return "the program forbids tracing, or has privileges that this process lacks";
  return fmt::format("kernel.yama.ptrace_scope is {}, and tracing needs 0 or 1", scope);
}

bool Onlooker::has_code_changed(pid_t thread) {
  constexpr std::string_view key = "\nVmLib:";
  const std::string status = process_.thread_file(thread, "status");
  const std::size_t at = status.find(key);
  if (at == std::string::npos) return false;
  const long kilobytes = std::atol(status.c_str() + at + key.size());
  return std::exchange(code_kilobytes_, kilobytes) != kilobytes;
}

void Onlooker::read_map(pid_t thread) {
  const std::string text = process_.thread_file(thread, "maps");
  if (text.empty() || text == map_text_) return;
  map_text_ = text;
  map_ = std::make_shared<MemoryMap>(text);
}

std::optional<ThreadLook> Onlooker::look(pid_t thread, Tracer& tracer, const IsWanted& is_wanted) {
  // "TID (NAME) STATE ...". The name may hold anything.
  const std::string status = process_.thread_file(thread, "stat");
  const std::size_t name_start = status.find('(') + 1;
  const std::size_t name_end = status.rfind(") ");
  if (name_end == std::string::npos || tracer.must_retire) return std::nullopt;
  const char state = status[name_end + 2];
  if (state != 'R' && state != 'S' && state != 'D') return std::nullopt;

  ThreadLook look{.thread = thread, .name = status.substr(name_start, name_end - name_start)};
  const Attempt attempt =
      state == 'R' ? Attempt::is_running : look_at_blocked(look, state == 'D', is_wanted);
  if (attempt == Attempt::failed) return std::nullopt;
  if (attempt == Attempt::is_running && !look_at_running(look, tracer, is_wanted)) {
    return std::nullopt;
  }
  std::sscanf(process_.thread_file(thread, "schedstat").c_str(), "%" SCNd64 " %" SCNd64,
              &look.cpu_ns, &look.queued_ns);
  return look;
}

Onlooker::Attempt Onlooker::look_at_blocked(ThreadLook& look, bool is_on_disk,
                                            const IsWanted& is_wanted) {
  // "CALL ARGUMENT... SP PC", with -1 and no arguments in a page fault.
  const std::string call = process_.thread_file(look.thread, "syscall");
  if (call.starts_with("running")) return Attempt::is_running;
  std::vector<std::uint64_t> numbers;
  std::istringstream words(call);
  for (std::string word; words >> word;) numbers.push_back(std::strtoull(word.c_str(), nullptr, 0));
  if (numbers.size() < 3) return Attempt::failed;
  look.activity =
      is_on_disk ? Activity::disk : activity_in(long(numbers[0]), numbers[1], numbers[2]);
  if (!is_wanted(look)) return Attempt::failed;

  const std::uint64_t stack_pointer = numbers[numbers.size() - 2];
  look.stack.registers[StackCopy::stack_pointer] = stack_pointer;
  look.stack.registers[StackCopy::program_counter] = numbers.back();
  look.stack.bytes.assign(buffer_.data(), copy_stack(look.thread, stack_pointer));
  const bool has_not_moved = process_.thread_file(look.thread, "syscall") == call;
  return has_not_moved && is_wanted(look) ? Attempt::done : Attempt::failed;
}

bool Onlooker::look_at_running(ThreadLook& look, Tracer& tracer, const IsWanted& is_wanted) {
  if (!is_wanted(look)) return false;
  user_regs_struct at{};
  std::size_t stack_bytes = 0;
  {
    const std::uint64_t asked_ns = MonotonicClock::now();
    const ThreadStop stop(process_, look.thread, tracer);
    look.stop_delay_ns = static_cast<std::int64_t>(MonotonicClock::now() - asked_ns);
    if (!stop.is_stopped()) ++refusals_;
    if (!stop.is_stopped() || !is_wanted(look)) return false;
    at = stop.registers();
    stack_bytes = copy_stack(look.thread, at.rsp);
  }
  look.stack = {{at.rax, at.rdx, at.rcx, at.rbx, at.rsi, at.rdi, at.rbp, at.rsp, at.r8, at.r9,
                 at.r10, at.r11, at.r12, at.r13, at.r14, at.r15, at.rip},
                true,
                {buffer_.data(), stack_bytes}};
  if (is_spinning(look.thread, at)) look.activity = Activity::spinning;
  return true;
}

std::size_t Onlooker::copy_stack(pid_t thread, std::uint64_t stack_pointer) {
  const Mapping* const stack = map_->find(stack_pointer);
  const std::size_t bytes = stack != nullptr ? stack->end - stack_pointer : buffer_.size();
  const std::span room = std::span(buffer_).first(std::min(bytes, buffer_.size()));
  return read_memory(thread, stack_pointer, room);
}

}  // namespace frameledger::run
