#include "analysis/load.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// Passes overlap and are sampled, so the sum of their means is only a bound.
std::optional<double> gpu_passes_ns(const Capture& capture) {
  std::map<std::int64_t, double> by_queue;
  std::optional<double> longest;
  for (const Zone& pass : capture.passes.zones) {
    if (pass.depth != 1 || pass.row.empty()) continue;
    by_queue[pass.track] += totals(pass.frame_ns).mean();
    longest = std::max(longest.value_or(0), by_queue[pass.track]);
  }
  return longest;
}

Idle usual_idle(const Account& account, std::span<const Rows> rows) {
  if (account.idle.empty()) return Idle::never;
  std::array<std::size_t, idle_count> frames{};
  for (const Rows stretch : rows) {
    for (std::size_t row = stretch.first; row < stretch.last; ++row) {
      if (account.idle[row] != Idle::never) ++frames[static_cast<std::size_t>(account.idle[row])];
    }
  }
  return static_cast<Idle>(std::max_element(frames.begin(), frames.end()) - frames.begin());
}

std::size_t rows_in_both(const RowSet& set, std::span<const Rows> rows) {
  std::size_t count = 0;
  for (const Rows stretch : rows) {
    auto next = std::partition_point(set.begin(), set.end(),
                                     [stretch](Rows each) { return each.last <= stretch.first; });
    for (; next != set.end() && next->first < stretch.last; ++next) {
      count += std::min(next->last, stretch.last) - std::max(next->first, stretch.first);
    }
  }
  return count;
}

}  // namespace

LoadMeter::LoadMeter(const Capture& capture)
    : capture_(capture), threads_(capture), gpu_passes_ns_(gpu_passes_ns(capture)) {}

Load LoadMeter::measure(std::span<const Rows> rows) const {
  const auto mean = [rows](const Column* values) { return mean_of(values, rows).value_or(0); };
  const Account& account = capture_.account;
  Load load{.interval_ns = mean(&capture_.interval_ns()),
            .work_ns = mean_of(&account.work_ns, rows),
            .unproven_ns = mean(&account.unproven_ns),
            .wait_ns = mean(&account.wait_ns),
            .thread_wait_ns = mean(&account.thread_wait_ns),
            .sleep_ns = mean(&account.sleep_ns),
            .unknown_ns = mean(&account.unknown_ns),
            .idle = usual_idle(account, rows),
            .present_ns = mean(capture_.times("present")),
            .wait_call_ns = mean(capture_.times("wait")) + mean(capture_.times("outside_wait")),
            .marked_sleep_ns = mean(capture_.times("sleep")),
            .between_polls_ns = mean(capture_.times("between_polls")),
            .presents = mean_of(capture_.column("present_calls"), rows),
            .gpu_busy_ns = mean_of(&capture_.typical_gpu_busy_ns(), rows),
            .gpu_passes_ns = gpu_passes_ns_,
            .threads = threads_.over(rows)};
  for (const Rows stretch : rows) load.frames += stretch.size();
  load.calls_untimed = 2 * rows_in_both(account.untimed, rows) > load.frames;
  if (!capture_.sampled) load.cadence = cadence_of(capture_.interval_ns(), rows);
  return load;
}

}  // namespace frameledger::analysis
