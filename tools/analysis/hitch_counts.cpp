#include "analysis/hitch_counts.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t block_count = 60;

/// A hitch takes at least 2 ms longer than usual.
double length_ns(std::size_t step) { return 2e6 * std::exp2(static_cast<double>(step) / 2); }

/// That `least` or more of `all` events fall on one side, if each does so with probability `side`.
double chance_of_at_least(std::size_t least, std::size_t all, double side) {
  const auto trials = static_cast<double>(all);
  double chance = 0;
  for (std::size_t count = least; count <= all; ++count) {
    const auto hits = static_cast<double>(count);
    chance +=
        std::exp(std::lgamma(trials + 1) - std::lgamma(hits + 1) - std::lgamma(trials - hits + 1) +
                 hits * std::log(side) + (trials - hits) * std::log1p(-side));
  }
  return chance;
}

}  // namespace

std::size_t HitchCounts::Reaching::blocks(std::size_t most) const {
  std::size_t sum = 0;
  for (const auto& [count, runs] : runs_by_blocks) sum += std::min(count, most) * runs;
  return sum;
}

std::size_t HitchCounts::Reaching::blocks_in_median_run(std::size_t runs) const {
  std::size_t seen = 0;
  for (const auto& [count, with_it] : runs_by_blocks) {
    if (2 * (seen += with_it) >= runs) return count;
  }
  return 0;
}

void HitchCounts::add(const Capture& capture, const std::vector<Hitch>& hitches) {
  ++runs_;
  frames_ += static_cast<double>(capture.frames());
  ns_ += capture.elapsed_ns();
  std::array<double, block_count> longest_ns{};
  for (const Hitch& hitch : hitches) {
    ns_ -= hitch.excess_ns();
    if (hitch.cause && hitch.cause->kind == Cause::Kind::scheduler) continue;
    double& longest = longest_ns[std::uint64_t{hitch.row} * block_count / capture.frames()];
    longest = std::max(longest, hitch.excess_ns());
    for (std::size_t step = 0; step < lengths_.size() && length_ns(step) <= hitch.excess_ns();) {
      lengths_[step++].hitches += 1;
    }
  }
  for (std::size_t step = 0; step < lengths_.size(); ++step) {
    const auto reaches = [least = length_ns(step)](double ns) { return ns >= least; };
    ++lengths_[step].runs_by_blocks[std::size_t(std::ranges::count_if(longest_ns, reaches))];
  }
}

std::optional<MoreHitches> HitchCounts::more_than(const HitchCounts& base, double chance) const {
  // Hitches may come with frames or with time, so the new side gets the larger share.
  const double side = std::max(share(frames_, frames_ + base.frames_), share(ns_, ns_ + base.ns_));
  if (side <= 0 || side >= 1) return std::nullopt;
  for (std::size_t step = lengths_.size() - 1; step > 0; --step) {
    // One step of grace, so that hitches of one length cannot lie on both sides of a boundary.
    const std::size_t before = base.lengths_[step - 1].blocks(block_count);
    // A few runs on a disturbed machine say nothing of the program.
    const std::size_t now = lengths_[step].blocks(lengths_[step].blocks_in_median_run(runs_));
    if (static_cast<double>(now) <= side * static_cast<double>(now + before)) continue;
    if (chance_of_at_least(now, now + before, side) > chance) continue;
    const double base_hitches = base.lengths_[step].hitches;
    const double hitches = lengths_[step].hitches;
    return MoreHitches{
        .least_ns = length_ns(step),
        .base_a_run = base_hitches / static_cast<double>(base.runs_),
        .changed_a_run = hitches / static_cast<double>(runs_),
        .least_ns_a_frame = length_ns(step) * (hitches / frames_ - base_hitches / base.frames_),
        .base_has_none = before == 0};
  }
  return std::nullopt;
}

}  // namespace frameledger::analysis
