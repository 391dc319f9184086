#include "layer/gpu/pass_work.hpp"

#include <fmt/format.h>

namespace frameledger::layer {

void PassWork::add(std::uint32_t queue, const std::vector<Run>& runs) {
  const std::lock_guard lock(mutex_);
  for (const Run& run : runs) {
    Totals& totals = totals_[{queue, run.label}];
    if (totals.runs == 0) totals.name = run.name;
    ++totals.runs;
    totals.draws += run.draws;
    totals.dispatches += run.dispatches;
  }
}

std::vector<std::string> PassWork::notes() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> notes;
  for (const auto& [key, totals] : totals_) {
    if (totals.runs == 0) continue;
    const auto mean = [runs = totals.runs](std::uint64_t total) {
      return (total + runs / 2) / runs;
    };
    notes.push_back(fmt::format("queue={} draws={} dispatches={} name={}", key.first,
                                mean(totals.draws), mean(totals.dispatches), totals.name));
  }
  return notes;
}

}  // namespace frameledger::layer
