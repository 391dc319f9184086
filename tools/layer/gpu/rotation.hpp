// Carries the budget's plans from the end of a frame to the threads that record later ones.
#pragma once

#include <atomic>
#include <utility>

#include "layer/gpu/queue_timer.hpp"

namespace frameledger::layer {

/// For one queue family. Passes are recorded before it is known which frame they belong to, so
/// they are counted round and round.
class Rotation {
 public:
  /// These two are for any thread.
  gpu::Plan plan() const noexcept { return plan_; }
  bool next_is_in(gpu::Plan plan) noexcept {
    const std::uint32_t turn = recorded_.fetch_add(1, std::memory_order_relaxed);
    return (turn - plan.first) % passes_in_frame_ < plan.count;
  }

  void set(gpu::Plan plan) noexcept { plan_ = plan; }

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
    plan_ = plan;
  }

 private:
  std::atomic<gpu::Plan> plan_{gpu::Plan{0, 0}};
  std::atomic<std::uint32_t> passes_in_frame_ = 1;
  std::atomic<std::uint32_t> recorded_ = 0;
  std::uint64_t steered_in_frame_ = 0;
  bool records_ahead_ = false;
  bool holds_control_ = false;
};

}  // namespace frameledger::layer
