#include "layer/thread_cpu.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "frameledger/clock.hpp"
#include "frameledger/file.hpp"

namespace frameledger::layer {
namespace {

constexpr std::size_t threads_noted = 4;

/// The kernel's name for a thread's CPU clock. pthread_getcpuclockid() gives the same, but only
/// for a pthread_t.
clockid_t cpu_clock_of(pid_t thread) { return clockid_t(~unsigned(thread) << 3U | 6U); }

/// The start of one of the kernel's files about a thread.
std::string read_task_file(pid_t thread, std::string_view name) {
  const int file =
      open(fmt::format("/proc/self/task/{}/{}", thread, name).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  char text[64];
  const ssize_t size = read(file, text, sizeof text);
  close(file);
  return {text, static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// Its time ready to run but waiting for a CPU. 0 where the kernel does not count that.
std::uint64_t queued_ns_of(pid_t thread) {
  const std::string fields = read_task_file(thread, "schedstat");
  return std::strtoull(fields.c_str() + std::min(fields.size(), fields.find(' ')), nullptr, 10);
}

/// Whether the thread is in a call that does nothing but let time pass.
bool is_asleep(pid_t thread) {
  const std::string fields = read_task_file(thread, "syscall");
  long call = 0;
  unsigned long first = 0;
  unsigned long second = 0;
  if (std::sscanf(fields.c_str(), "%ld %lx %lx", &call, &first, &second) != 3) return false;
#ifdef SYS_clock_nanosleep_time64
  if (call == SYS_clock_nanosleep_time64) return true;
#endif
#ifdef SYS_poll
  if (call == SYS_poll && second == 0) return true;
#endif
  return call == SYS_nanosleep || call == SYS_clock_nanosleep ||
         (call == SYS_pselect6 && first == 0) || (call == SYS_ppoll && second == 0);
}

std::map<pid_t, ThreadCpu::Times> read_times() {
  std::map<pid_t, ThreadCpu::Times> times;
  const auto close_folder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> tasks(opendir("/proc/self/task"));
  while (const dirent* task = tasks ? readdir(tasks.get()) : nullptr) {
    const pid_t thread = std::atoi(task->d_name);
    timespec time{};
    if (thread <= 0 || thread == gettid() || clock_gettime(cpu_clock_of(thread), &time) != 0) {
      continue;
    }
    times[thread] = {std::uint64_t(time.tv_sec) * ns_per_second + std::uint64_t(time.tv_nsec),
                     queued_ns_of(thread)};
  }
  return times;
}

std::string name_of(pid_t thread) {
  const std::string line = read_task_file(thread, "comm");
  return line.size() > 1 ? line.substr(0, line.size() - 1) : "unnamed";
}

}  // namespace

std::vector<std::string> ThreadCpu::sample(Position position, pid_t presenting, bool last) {
  ++looks_;
  looks_asleep_ += is_asleep(presenting) ? 1 : 0;
  const std::uint64_t now_ns = MonotonicClock::now();
  const std::uint64_t wall_ns = now_ns - sampled_at_ns_;
  const bool first = sampled_at_ns_ == 0;
  // Long captures are sampled less often, but still once in each window.
  const std::uint64_t period_ns =
      std::clamp(position.elapsed_ns / 50, ns_per_second / 2, 4 * ns_per_second);
  if (!first && (position.rows == position_.rows || (wall_ns < period_ns && !last))) return {};
  // What a program does after its last frame says nothing about its frames.
  if (last && position.elapsed_ns - position_.elapsed_ns < wall_ns / 10 * 8) return {};

  struct Use {
    bool presenting;
    std::uint64_t cpu_ns;
    pid_t thread;
    auto operator<=>(const Use&) const = default;
  };
  std::vector<Use> uses;
  std::map<pid_t, Times> totals = read_times();
  for (const auto& [thread, total] : totals) {
    const std::uint64_t cpu_ns = total.cpu_ns - std::min(times_[thread].cpu_ns, total.cpu_ns);
    if (first || (cpu_ns == 0 && thread != presenting)) continue;
    uses.push_back({thread == presenting, cpu_ns, thread});
  }
  std::sort(uses.rbegin(), uses.rend());
  uses.resize(std::min(uses.size(), threads_noted));

  std::vector<std::string> notes;
  notes.reserve(uses.size());
  for (const Use& use : uses) {
    const std::uint64_t total_ns = totals[use.thread].queued_ns;
    const std::uint64_t queued_ns = total_ns - std::min(times_[use.thread].queued_ns, total_ns);
    notes.push_back(fmt::format(
        "first_frame={} frames={} wall_ns={} cpu_ns={}{}{} presenting={:d} tid={} name={}",
        position_.rows, position.rows - position_.rows, wall_ns, use.cpu_ns,
        total_ns != 0 ? fmt::format(" queued_ns={}", queued_ns) : "",
        use.presenting ? fmt::format(" looks={} asleep={}", looks_, looks_asleep_) : "",
        use.presenting, use.thread, name_of(use.thread)));
  }
  times_ = std::move(totals);
  looks_ = looks_asleep_ = 0;
  position_ = position;
  sampled_at_ns_ = now_ns;
  return notes;
}

}  // namespace frameledger::layer
