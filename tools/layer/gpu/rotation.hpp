// Carries the budget's plans from the end of a frame to the threads that record later ones.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "layer/gpu/frame_work.hpp"

namespace frameledger::layer {

/// Places in the rotation that one command buffer has taken for its next passes.
struct Turns {
  std::uint32_t place = 0;  ///< of the next, counted from the plan's first
  std::uint32_t places = 1;
  std::uint32_t left = 0;
  std::uint32_t used = 0;
  std::uint32_t expected = 0;  ///< what the recording before used

  void restart() noexcept { *this = {.expected = used != 0 ? used : expected}; }
};

/// For one queue family. Passes are recorded before it is known which frame they belong to, so
/// they are counted round and round.
class Rotation {
 public:
  /// These two are for any thread.
  gpu::Plan plan() const noexcept { return plan_.load().plan; }
  bool next_is_in(gpu::Plan plan, Turns& turns) noexcept {
    if (plan.count == 0 || plan.count == gpu::Plan::every_pass) return plan.count != 0;
    if (turns.left == 0) take_turns(plan, turns);
    --turns.left;
    ++turns.used;
    const std::uint32_t place = turns.place;
    turns.place = place + 1 == turns.places ? 0 : place + 1;
    return place < plan.count;
  }

  void set(gpu::Plan plan) noexcept { plan_ = AlignedPlan{plan}; }

  /// After each queue's part of a frame. The first queue with passes speaks for the family.
  void steer(std::uint64_t frame, const FrameWork& work, gpu::Plan plan) noexcept {
    const auto passes = static_cast<std::uint32_t>((work.events.size() + 1) / 2);
    if (passes == 0) return;
    if (std::exchange(steered_in_frame_, frame) == frame) {
      passes_in_frame_ += passes;
      return;
    }
    passes_in_frame_ = passes;
    // A program that records across the end of a frame needs two controls to make one whole.
    records_ahead_ |= work.plans.is_mixed();
    if (std::exchange(holds_control_, false)) return;
    holds_control_ = records_ahead_ && plan.count == 0;
    set(plan);
  }

 private:
  /// Several at once, so that threads seldom meet here. But a turn that is taken and not used
  /// moves the window, so no more than the buffer is likely to need.
  void take_turns(gpu::Plan plan, Turns& turns) noexcept {
    constexpr std::uint32_t most_at_once = 32;
    turns.left =
        turns.expected > turns.used ? std::min(turns.expected - turns.used, most_at_once) : 1;
    turns.places = passes_in_frame_;
    turns.place =
        (recorded_.fetch_add(turns.left, std::memory_order_relaxed) - plan.first) % turns.places;
  }

  /// With less alignment, clang 14 calls libatomic.
  struct alignas(8) AlignedPlan {
    gpu::Plan plan;
  };

  std::atomic<AlignedPlan> plan_{AlignedPlan{{0, 0}}};
  std::atomic<std::uint32_t> passes_in_frame_ = 1;
  alignas(64) std::atomic<std::uint32_t> recorded_ = 0;
  std::uint64_t steered_in_frame_ = 0;
  bool records_ahead_ = false;
  bool holds_control_ = false;
};

}  // namespace frameledger::layer
