#include "analysis/overruns.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_busy_threads = 64;

/// How long the thread of a usual frame runs, and is blocked outside the timed waits, at most.
std::pair<double, double> usual_running_and_blocked(const Capture& capture,
                                                    const UsualFrames& usual) {
  const auto mean = [&usual](const Column& values) {
    return values.empty() ? 0 : usual.mean(values).value_or(0);
  };
  const Account& account = capture.account;
  const double idle_ns = mean(account.sleep_ns) + mean(account.unknown_ns);
  const Column* const cpu = capture.times("thread_cpu");
  if (const std::optional<double> cpu_ns = cpu != nullptr ? usual.mean(*cpu) : std::nullopt) {
    return {*cpu_ns, std::max(idle_ns, idle_ns + mean(account.work_ns) - *cpu_ns)};
  }
  return {mean(account.work_ns), idle_ns + mean(account.unproven_ns)};
}

void find_sure_parts(Overrun& overrun, std::pair<double, double> usual_ns) {
  const std::int64_t stretch_ns = overrun.parts.front().sample->usual_ns;
  const auto within_stretch = [stretch_ns](double ns) {
    return static_cast<std::int64_t>(std::min(ns, static_cast<double>(stretch_ns)));
  };
  std::int64_t running_ns = within_stretch(usual_ns.first);
  std::int64_t blocked_ns = within_stretch(usual_ns.second);
  std::int64_t in_wait_ns = stretch_ns;
  const std::int64_t all_sure_until_ns = overrun.parts.back().sample->end_ns() - stretch_ns;
  for (auto part = overrun.parts.rbegin(); part != overrun.parts.rend(); ++part) {
    const StackSample& sample = *part->sample;
    if (sample.activity == Activity::runnable) {
      part->sure_ns =
          std::clamp<std::int64_t>(all_sure_until_ns - sample.start_ns, 0, sample.duration_ns);
      continue;
    }
    std::int64_t& doubtful_ns = sample.is_in_wait             ? in_wait_ns
                                : is_blocked(sample.activity) ? blocked_ns
                                                              : running_ns;
    const std::int64_t taken_ns = std::min(doubtful_ns, sample.duration_ns);
    doubtful_ns -= taken_ns;
    part->sure_ns = std::clamp(all_sure_until_ns - sample.start_ns, sample.duration_ns - taken_ns,
                               sample.duration_ns);
  }
}

/// False unless the thread spent much of the overrun in a wait.
bool find_wait(Overrun& overrun) {
  std::int64_t waited_ns = 0;
  bool is_waiting = false;
  for (const auto& [sample, sure_ns] : overrun.parts) {
    // A thread that spins is still waiting while it has no CPU.
    if (sample->activity != Activity::runnable) is_waiting = may_wait_for_thread(sample->activity);
    if (!is_waiting) continue;
    if (waited_ns == 0) overrun.wait_start_ns = overrun.sure_wait_end_ns = sample->start_ns;
    waited_ns += sample->duration_ns;
    overrun.wait_end_ns = sample->end_ns();
    if (sure_ns > 0) overrun.sure_wait_end_ns = sample->start_ns + sure_ns;
  }
  return waited_ns > 0 && 3 * waited_ns >= overrun.wait_end_ns - overrun.wait_start_ns;
}

/// The work may end before the wait by as much as the stretch usually lasts: a game's thread goes
/// on with its frame before it wakes the one that presents.
void judge_end(const Capture& capture, const Overrun& overrun, const FunctionTimes& times,
               BusyThread& busy) {
  const StackSample& waiter = *overrun.parts.front().sample;
  std::int64_t rounds = 1;
  for (const Overrun::Part& part : overrun.parts) rounds += part.sample->samples;
  // Two rounds of samples, which are further apart in a long wait and on a busy machine.
  const std::int64_t late_ns = overrun.wait_end_ns - overrun.due_ns;
  const std::int64_t blur_ns = 3'000'000 + 2 * late_ns / std::min<std::int64_t>(rounds, 24);
  bool goes_on = false;
  for (const StackSample& sample : capture.stacks.samples_of({waiter.row, waiter.row + 1U})) {
    if (sample.thread != busy.thread || sample.due_ns != overrun.due_ns) continue;
    if (times.call_of(busy.function, sample.stack) == nullptr) continue;
    if (sample.role == Role::after) goes_on |= sample.start_ns >= overrun.wait_end_ns;
    if (sample.role == Role::other) busy.end_ns = sample.end_ns();
  }
  busy.ended_with_wait = !goes_on && busy.end_ns >= overrun.wait_end_ns - waiter.usual_ns - blur_ns;
}

void find_busy_threads(const Capture& capture, const Plumbing& plumbing, Overrun& overrun) {
  const std::size_t row = overrun.parts.front().sample->row;
  std::set<std::uint32_t> threads;
  bool has_last_look = false;  // The capture may have ended before it.
  for (const StackSample& sample : capture.stacks.samples_of({row, row + 1})) {
    if (sample.due_ns != overrun.due_ns) continue;
    has_last_look |= sample.role == Role::after && sample.start_ns >= overrun.wait_end_ns;
    if (sample.role == Role::other && threads.size() < most_busy_threads)
      threads.insert(sample.thread);
  }
  if (!has_last_look) return;
  const bool is_sure = overrun.sure_wait_end_ns > overrun.wait_start_ns;
  const std::int64_t end_ns = is_sure ? overrun.sure_wait_end_ns : overrun.wait_end_ns;
  for (const std::uint32_t thread : threads) {
    FunctionTimes times(capture.stacks, plumbing);
    for (const auto& [sample, ns] : work_in_wait(capture.stacks, overrun, thread, end_ns)) {
      times.add(*sample, ns);
    }
    if (2 * times.ns() < static_cast<double>(end_ns - overrun.wait_start_ns)) continue;
    const auto function = times.innermost([](std::uint32_t, double share) { return share >= 0.9; });
    if (!function) continue;
    judge_end(capture, overrun, times,
              overrun.busy_threads.emplace_back(BusyThread{thread, *function}));
  }
}

}  // namespace

std::vector<FunctionTimes::Part> work_in_wait(const Stacks& stacks, const Overrun& overrun,
                                              std::uint32_t thread, std::int64_t end_ns) {
  std::vector<FunctionTimes::Part> parts;
  const std::size_t row = overrun.parts.front().sample->row;
  for (const StackSample& sample : stacks.samples_of({row, row + 1})) {
    if (sample.thread != thread || sample.due_ns != overrun.due_ns) continue;
    if (sample.role != Role::other || may_wait_for_thread(sample.activity)) continue;
    const std::int64_t ns =
        std::min(sample.end_ns(), end_ns) - std::max(sample.start_ns, overrun.wait_start_ns);
    if (ns > 0) parts.push_back({&sample, static_cast<double>(ns)});
  }
  return parts;
}

std::vector<Overrun> overruns_of(const Capture& capture, const Plumbing& plumbing, std::size_t row,
                                 const UsualFrames& usual) {
  std::map<std::int64_t, Overrun> by_due;
  std::int64_t seen_until_ns = capture.start_ns[row];
  for (const StackSample& sample : capture.stacks.samples_of({row, row + 1})) {
    // The samples of a frame that was dropped have the number of the next.
    if (sample.role != Role::frame || sample.is_even() || sample.start_ns < capture.start_ns[row]) {
      continue;
    }
    const std::int64_t unseen_ns =
        std::max<std::int64_t>(0, sample.start_ns - std::max(seen_until_ns, sample.due_ns));
    Overrun& overrun =
        by_due.try_emplace(sample.due_ns, Overrun{sample.due_ns, unseen_ns, unseen_ns})
            .first->second;
    overrun.parts.push_back({&sample, 0});
    overrun.extra_ns += sample.duration_ns;
    seen_until_ns = sample.end_ns();
  }
  std::vector<Overrun> overruns;
  overruns.reserve(by_due.size());
  for (auto& [due_ns, overrun] : by_due) overruns.push_back(std::move(overrun));
  // A frame that loads a level has thousands, and only the longest can matter.
  constexpr std::size_t most_waits = 64;
  std::stable_sort(overruns.begin(), overruns.end(),
                   [](const Overrun& a, const Overrun& b) { return a.extra_ns > b.extra_ns; });
  for (std::size_t rank = 0; rank < overruns.size(); ++rank) {
    Overrun& overrun = overruns[rank];
    find_sure_parts(overrun, usual_running_and_blocked(capture, usual));
    if (rank < most_waits && find_wait(overrun)) find_busy_threads(capture, plumbing, overrun);
  }
  return overruns;
}

}  // namespace frameledger::analysis
