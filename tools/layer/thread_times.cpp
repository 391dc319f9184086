#include "layer/thread_times.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <memory>
#include <utility>

#include "frameledger/clock.hpp"

namespace frameledger::layer {
namespace {

std::vector<pid_t> other_threads() {
  std::vector<pid_t> threads;
  const pid_t own = gettid();
  const auto close_folder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> tasks(opendir("/proc/self/task"));
  while (const dirent* task = tasks ? readdir(tasks.get()) : nullptr) {
    const pid_t thread = std::atoi(task->d_name);
    if (thread > 0 && thread != own) threads.push_back(thread);
  }
  return threads;
}

/// Nothing if it has ended.
std::optional<std::uint64_t> cpu_ns_of(pid_t thread) {
  // The kernel's name for its clock. pthread_getcpuclockid() gives the same, but for a pthread_t.
  const auto clock = clockid_t(~unsigned(thread) << 3U | 6U);
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::uint64_t(time.tv_sec) * ns_per_second + std::uint64_t(time.tv_nsec);
}

std::optional<std::uint64_t> major_faults_of(pid_t thread) {
  // It is the tenth field after the name, which may hold anything.
  const std::string fields = read_task_file(thread, "stat");
  unsigned long long faults = 0;
  const int found = std::sscanf(fields.c_str() + (fields.rfind(')') + 1),
                                "%*s %*s %*s %*s %*s %*s %*s %*s %*s %llu", &faults);
  return found == 1 ? std::optional<std::uint64_t>(faults) : std::nullopt;
}

std::string name_of(pid_t thread) {
  const std::string line = read_task_file(thread, "comm");
  return line.size() > 1 ? line.substr(0, line.size() - 1) : "unnamed";
}

std::string field(std::string_view name, std::optional<std::uint64_t> value) {
  return value ? fmt::format(" {}={}", name, *value) : "";
}

}  // namespace

std::string read_task_file(pid_t thread, std::string_view name) {
  const std::string path = fmt::format("/proc/self/task/{}/{}", thread, name);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  char text[256];
  return {text, file ? std::fread(text, 1, sizeof text, file.get()) : 0};
}

std::optional<std::uint64_t> queued_ns_in(std::string_view schedstat) noexcept {
  const std::size_t space = schedstat.find(' ');
  if (space == std::string_view::npos || schedstat.starts_with("0 0 0")) return std::nullopt;
  std::uint64_t queued_ns = 0;
  std::from_chars(schedstat.data() + space + 1, schedstat.data() + schedstat.size(), queued_ns);
  return queued_ns;
}

ThreadTimes ThreadTimes::since(const ThreadTimes& before) const {
  const auto growth = [](std::uint64_t now, std::uint64_t then) {
    return now - std::min(now, then);
  };
  ThreadTimes times{growth(cpu_ns, before.cpu_ns)};
  if (queued_ns) times.queued_ns = growth(*queued_ns, before.queued_ns.value_or(0));
  if (major_faults) times.major_faults = growth(*major_faults, before.major_faults.value_or(0));
  return times;
}

ThreadSnapshot ThreadReader::read(std::uint64_t rows, pid_t presenting) {
  constexpr std::uint64_t least_run_ns = 100'000;
  rusage process{};
  getrusage(RUSAGE_SELF, &process);
  const bool any_faults = std::exchange(process_faults_, process.ru_majflt) != process.ru_majflt;

  ThreadSnapshot snapshot{MonotonicClock::now(), rows};
  for (const pid_t thread : other_threads()) {
    const std::optional<std::uint64_t> cpu_ns = cpu_ns_of(thread);
    if (!cpu_ns) continue;
    const auto [place, is_new] = known_.try_emplace(thread);
    Known& known = place->second;
    const bool has_run = std::exchange(known.times.cpu_ns, *cpu_ns) != *cpu_ns;
    if (is_new || (any_faults && has_run)) known.times.major_faults = major_faults_of(thread);
    if (is_new || thread == presenting || *cpu_ns - known.cpu_at_queue_read_ns >= least_run_ns) {
      known.times.queued_ns = queued_ns_in(read_task_file(thread, "schedstat"));
      known.cpu_at_queue_read_ns = *cpu_ns;
    }
    snapshot.threads[thread] = known.times;
  }
  std::erase_if(known_, [&](const auto& entry) { return !snapshot.threads.contains(entry.first); });
  return snapshot;
}

std::string ThreadUse::note(std::string_view more) const {
  return fmt::format(
      "first_frame={} frames={} wall_ns={} cpu_ns={}{}{}{} presenting={:d} tid={} name={}",
      first_frame, frames, wall_ns, times.cpu_ns, field("queued_ns", times.queued_ns),
      field("major_faults", times.major_faults), more, presenting, thread, name_of(thread));
}

std::vector<ThreadUse> uses_between(const ThreadSnapshot& before, const ThreadSnapshot& after,
                                    pid_t presenting) {
  std::vector<ThreadUse> uses;
  for (const auto& [thread, total] : after.threads) {
    const auto earlier = before.threads.find(thread);
    const ThreadTimes times =
        earlier != before.threads.end() ? total.since(earlier->second) : total;
    if (times.cpu_ns == 0 && thread != presenting) continue;
    uses.push_back({thread, thread == presenting, before.rows, after.rows - before.rows,
                    after.at_ns - before.at_ns, times});
  }
  const auto rank = [](const ThreadUse& use) {
    return std::tuple(use.presenting, use.times.major_faults > 0U, use.times.awake_ns());
  };
  std::sort(uses.begin(), uses.end(),
            [&rank](const ThreadUse& a, const ThreadUse& b) { return rank(a) > rank(b); });
  return uses;
}

}  // namespace frameledger::layer
