#include "layer/thread_cpu.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "frameledger/capture/file.hpp"
#include "frameledger/clock.hpp"

namespace frameledger::layer {
namespace {

constexpr std::size_t threads_noted = 4;

/// The kernel's name for a thread's CPU clock. pthread_getcpuclockid() gives the same, but only
/// for a pthread_t.
clockid_t cpu_clock_of(pid_t thread) { return clockid_t(~unsigned(thread) << 3U | 6U); }

std::map<pid_t, std::uint64_t> read_cpu_ns() {
  std::map<pid_t, std::uint64_t> cpu_ns;
  const auto close_folder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> tasks(opendir("/proc/self/task"));
  while (const dirent* task = tasks ? readdir(tasks.get()) : nullptr) {
    const pid_t thread = std::atoi(task->d_name);
    timespec time{};
    if (thread <= 0 || thread == gettid() || clock_gettime(cpu_clock_of(thread), &time) != 0) {
      continue;
    }
    cpu_ns[thread] = std::uint64_t(time.tv_sec) * ns_per_second + std::uint64_t(time.tv_nsec);
  }
  return cpu_ns;
}

std::string name_of(pid_t thread) {
  const auto file =
      detail::open_file(fmt::format("/proc/self/task/{}/comm", thread), detail::Open::read);
  char name[32];
  const std::size_t size = file ? std::fread(name, 1, sizeof name, file.get()) : 0;
  return size > 1 ? std::string(name, size - 1) : "unnamed";
}

}  // namespace

std::vector<std::string> ThreadCpu::sample(Position position, pid_t presenting, bool last) {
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
  std::map<pid_t, std::uint64_t> totals = read_cpu_ns();
  for (const auto& [thread, total_ns] : totals) {
    const std::uint64_t cpu_ns = total_ns - std::min(cpu_ns_[thread], total_ns);
    if (first || (cpu_ns == 0 && thread != presenting)) continue;
    uses.push_back({thread == presenting, cpu_ns, thread});
  }
  std::sort(uses.rbegin(), uses.rend());
  uses.resize(std::min(uses.size(), threads_noted));

  std::vector<std::string> notes;
  notes.reserve(uses.size());
  for (const Use& use : uses) {
    notes.push_back(
        fmt::format("first_frame={} frames={} wall_ns={} cpu_ns={} presenting={:d} tid={} name={}",
                    position_.rows, position.rows - position_.rows, wall_ns, use.cpu_ns,
                    use.presenting, use.thread, name_of(use.thread)));
  }
  cpu_ns_ = std::move(totals);
  position_ = position;
  sampled_at_ns_ = now_ns;
  return notes;
}

}  // namespace frameledger::layer
