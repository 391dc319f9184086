#include "analysis/threads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

auto slow_samples_of(const Capture& capture, std::size_t row) {
  const auto frame = static_cast<std::int64_t>(capture.first_frame + row);
  return capture.slow_frame_samples.equal_range(frame);
}

std::optional<double> known(std::int64_t value) {
  return value != absent ? std::optional(static_cast<double>(value)) : std::nullopt;
}

/// The kernel counts a wait for a CPU when it ends, so some of it may lie before the stretch.
ThreadTime fitted(ThreadTime time) {
  time.running_ns = std::min(time.running_ns, time.wall_ns);
  if (time.runnable_ns) {
    time.runnable_ns = std::min(*time.runnable_ns, time.wall_ns - time.running_ns);
  }
  return time;
}

}  // namespace

ThreadLog::ThreadLog(const Capture& capture) : first_frame_(capture.first_frame) {
  for (const ThreadSample& sample : capture.thread_samples) {
    samples_.push_back(&sample);
    longest_ = std::max(longest_, sample.frames);
  }
  std::stable_sort(
      samples_.begin(), samples_.end(),
      [](const ThreadSample* a, const ThreadSample* b) { return a->first_frame < b->first_frame; });
}

std::vector<const ThreadSample*>::const_iterator ThreadLog::first_that_may_reach(
    std::int64_t frame) const {
  return std::partition_point(samples_.begin(), samples_.end(), [&](const ThreadSample* sample) {
    return sample->first_frame + longest_ <= frame;
  });
}

ThreadUses ThreadLog::over(std::span<const Rows> rows) const {
  ThreadUse own;
  std::map<std::int64_t, ThreadUse> others;
  double wall_ns = 0;
  double looks = 0;
  for (const Rows stretch : rows) {
    for_each_sample(stretch, [&](const ThreadSample& sample, Rows shared) {
      const auto weighted = [&](std::int64_t amount) {
        return static_cast<double>(amount) * static_cast<double>(shared.size()) /
               static_cast<double>(sample.frames);
      };
      ThreadUse& use = sample.presenting ? own : others[sample.tid];
      use.tid = sample.tid;
      use.name = sample.name;
      use.running += weighted(sample.cpu_ns);
      if (sample.queued_ns != absent) {
        use.runnable = use.runnable.value_or(0) + weighted(sample.queued_ns);
      }
      if (sample.major_faults != absent) {
        use.major_faults = use.major_faults.value_or(0) + weighted(sample.major_faults);
      }
      if (!sample.presenting) return;
      wall_ns += weighted(sample.wall_ns);
      looks += weighted(sample.looks);
      own.seen_asleep += weighted(sample.looks_asleep);
    });
  }
  if (wall_ns <= 0) return {};
  // Only the busiest threads are sampled, so one that is missing from a sample was idle then.
  const auto as_shares = [wall_ns](ThreadUse use) {
    use.running /= wall_ns;
    if (use.runnable) *use.runnable /= wall_ns;
    return use;
  };
  own.seen_asleep = share(own.seen_asleep, looks);
  ThreadUses uses{.own = as_shares(own), .wall_ns = wall_ns};
  for (const auto& entry : others) uses.others.push_back(as_shares(entry.second));
  std::stable_sort(uses.others.begin(), uses.others.end(),
                   [](const ThreadUse& a, const ThreadUse& b) { return a.awake() > b.awake(); });
  return uses;
}

std::optional<double> ThreadTime::blocked_ns() const {
  return runnable_ns ? std::optional(wall_ns - running_ns - *runnable_ns) : std::nullopt;
}

std::vector<ThreadTime> busy_threads(const Capture& capture) {
  constexpr double least_awake = 0.01;
  const Rows all{0, capture.frames()};
  const ThreadUses uses = ThreadLog(capture).over({&all, 1});
  std::vector<ThreadTime> threads;
  const auto add = [&](const ThreadUse& use, bool is_frame_thread) {
    ThreadTime time{
        use.tid,      use.name,        is_frame_thread, uses.wall_ns, use.running * uses.wall_ns,
        std::nullopt, use.major_faults};
    if (use.runnable) time.runnable_ns = *use.runnable * uses.wall_ns;
    threads.push_back(fitted(time));
  };
  if (uses.own) add(*uses.own, true);
  for (const ThreadUse& use : uses.others) {
    if (use.awake() >= least_awake || use.major_faults >= 1.0) add(use, false);
  }
  return threads;
}

std::vector<ThreadTime> threads_in(const Capture& capture, std::size_t row) {
  std::vector<ThreadTime> threads;
  for (auto [next, end] = slow_samples_of(capture, row); next != end; ++next) {
    const ThreadSample& sample = next->second;
    threads.push_back(fitted(
        {sample.tid, sample.name, sample.presenting, static_cast<double>(sample.wall_ns),
         static_cast<double>(sample.cpu_ns), known(sample.queued_ns), known(sample.major_faults)}));
  }
  return threads;
}

const ThreadSample* own_sample_of(const Capture& capture, std::size_t row) {
  const auto [first, end] = slow_samples_of(capture, row);
  const auto own =
      std::find_if(first, end, [](const auto& each) { return each.second.presenting; });
  return own != end ? &own->second : nullptr;
}

std::string describe_busy_thread(const ThreadUse& own, const Capture& capture) {
  std::string text = fmt::format("The busy thread is '{}'", printable(own.name));
  if (own.runnable.value_or(0) >= 0.25 * own.awake()) {
    text += fmt::format(", which waits for a free core for {:.0f}% of that time",
                        100 * share(*own.runnable, own.awake()));
  }
  const std::optional<std::int64_t> pid = to_integer(note_field(capture.note("process"), "pid"));
  if (!pid || *pid == own.tid) return text + ".";
  return text +
         ". It is not the program's main thread, and it would look the same if it spun while "
         "waiting for another.";
}

}  // namespace frameledger::analysis
