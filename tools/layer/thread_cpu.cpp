#include "layer/thread_cpu.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>

#include "frameledger/clock.hpp"

namespace frameledger::layer {
namespace {

/// The busiest few are always noted, and more if they are awake for a hundredth of the time.
constexpr std::size_t least_threads = 4;
constexpr std::size_t most_threads = 32;
/// After this many notes only the few are, so that days of play stay within what readers take.
constexpr std::size_t many_notes = 100'000;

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

}  // namespace

std::vector<std::string> ThreadCpu::sample(const ThreadSnapshot& now, std::uint64_t elapsed_ns,
                                           pid_t presenting, bool last) {
  ++looks_;
  looks_asleep_ += is_asleep(presenting) ? 1 : 0;
  const std::uint64_t wall_ns = now.at_ns - sampled_.at_ns;
  const bool first = sampled_.at_ns == 0;
  // Long captures are sampled less often, but still once in each window.
  const std::uint64_t period_ns = std::clamp(elapsed_ns / 50, ns_per_second / 2, 4 * ns_per_second);
  if (!first && (now.rows == sampled_.rows || (wall_ns < period_ns && !last))) return {};
  // What a program does after its last frame says nothing about its frames.
  if (last && elapsed_ns - elapsed_ns_ < wall_ns / 10 * 8) return {};

  std::vector<std::string> notes;
  const std::size_t most = first ? 0 : notes_ < many_notes ? most_threads : least_threads;
  for (const ThreadUse& use : uses_between(sampled_, now, presenting)) {
    if (notes.size() == most) break;
    const bool is_busy = 100 * use.times.awake_ns() >= wall_ns || use.times.major_faults > 0U;
    if (notes.size() >= least_threads && !is_busy) break;
    notes.push_back(
        use.note(use.presenting ? fmt::format(" looks={} asleep={}", looks_, looks_asleep_) : ""));
  }
  notes_ += notes.size();
  sampled_ = now;
  elapsed_ns_ = elapsed_ns;
  looks_ = looks_asleep_ = 0;
  return notes;
}

}  // namespace frameledger::layer
