#include "analysis/threads.hpp"

#include <algorithm>
#include <map>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {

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
  ThreadUses uses{as_shares(own)};
  for (const auto& entry : others) uses.others.push_back(as_shares(entry.second));
  std::stable_sort(uses.others.begin(), uses.others.end(),
                   [](const ThreadUse& a, const ThreadUse& b) { return a.awake() > b.awake(); });
  return uses;
}

}  // namespace frameledger::analysis
