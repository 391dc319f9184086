// The frame that is being recorded, and its place in its block's script (script.hpp).
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/block.hpp"
#include "frameledger/gpu/budget.hpp"
#include "frameledger/gpu/pairs.hpp"
#include "frameledger/gpu/pass.hpp"

namespace frameledger::gpu {

/// A Pass as one word, so that one comparison checks both its slot and its ticket.
using Handle = std::uint64_t;

FRAMELEDGER_INLINE Handle handle_of(Pass pass) noexcept {
  return Handle{pass.ticket} << 32U | pass.start_slot;
}
FRAMELEDGER_INLINE Pass pass_of(Handle handle) noexcept {
  return {static_cast<std::uint32_t>(handle), static_cast<std::uint32_t>(handle >> 32U)};
}

/// A script points into its own timer. As a first base, this takes an open frame off its script
/// before any member is moved.
template <class Frame>
struct DropsScriptOnMove {
  DropsScriptOnMove() = default;
  DropsScriptOnMove(const DropsScriptOnMove& from) noexcept { *this = from; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): it holds nothing
  DropsScriptOnMove& operator=(const DropsScriptOnMove& from) noexcept {
    const_cast<Frame&>(static_cast<const Frame&>(from)).drop_script();
    return *this;
  }
};

/// Use it through Timer.
template <class Device, std::size_t MaxPasses, std::size_t MaxBlocks, std::size_t LabelCount>
class OpenFrame : public DropsScriptOnMove<OpenFrame<Device, MaxPasses, MaxBlocks, LabelCount>> {
 protected:
  using Commands = typename Device::Commands;
  using BlockType = Block<MaxPasses>;

  FRAMELEDGER_INLINE BlockType& open_block() noexcept { return blocks_[open_index_]; }
  FRAMELEDGER_INLINE const BlockType& open_block() const noexcept { return blocks_[open_index_]; }

  /// Opens the block at `open_index_` to passes. `ticket` is not 0.
  FRAMELEDGER_INLINE void start_passes(std::uint32_t ticket, std::uint32_t frame_number,
                                       Plan plan) noexcept {
    BlockType& block = open_block();
    ticket_ = ticket;
    frame_number_ = frame_number;
    plan_ = plan;
    const bool all_timed = plan.count == Plan::every_pass;
    if (all_timed) all_timed_in_ = frame_number;
    block.passes_dropped.store(0);
    block.batch_dropped.store(false);
    pairs_.restart(1 + fixed_count_, block.pairs, 1 + capacity_passes_);
    if (FRAMELEDGER_LIKELY(block.script.can_be_followed()) &&
        FRAMELEDGER_LIKELY(!pairs_.ever_shared()) &&
        FRAMELEDGER_LIKELY(block.kind != FrameKind::one_shot) &&
        (FRAMELEDGER_LIKELY(all_timed && block.all_timed) || apply_plan())) {
      first_handle_ = handle_of({block.first_slot, ticket});
      open_step_ = block.script.root();
      step_ = open_step_ + 1;
      script_thread_.store(detail::this_thread());
    } else {
      forget_passes();
    }
    block.all_timed = all_timed;
  }

  FRAMELEDGER_INLINE void stop_passes() noexcept {
    BlockType& block = open_block();
    if (FRAMELEDGER_LIKELY(script_thread_.load() != 0) &&
        FRAMELEDGER_LIKELY(step_ == block.script.end()) &&
        FRAMELEDGER_LIKELY(open_step_ == block.script.root()) &&
        FRAMELEDGER_LIKELY(!pairs_.has_guests()) &&
        FRAMELEDGER_LIKELY(block.passes_dropped.load() == 0)) {
      if (FRAMELEDGER_UNLIKELY(!block.all_timed)) note_samples();
      script_thread_.store(0);
    } else {
      finish_script();
    }
    ticket_ = 0;
  }

  FRAMELEDGER_INLINE bool follows_script() const noexcept {
    return FRAMELEDGER_LIKELY(script_thread_.load() == detail::this_thread());
  }

  FRAMELEDGER_INLINE bool is_next(LabelText label) const noexcept {
    if (!nests_as_before()) return false;
    if (FRAMELEDGER_LIKELY(label.size - 8 <= PassKey::whole_label_bytes - 8)) {
      return step_->matches(PassKey::of<std::uint64_t>(label));
    }
    if (FRAMELEDGER_LIKELY(label.size < 8)) return step_->matches(PassKey::of(label));
    return step_->kind == label.size &&
           labels_.is(open_block().records[step_->slot / 2].label, label);
  }

  FRAMELEDGER_INLINE bool is_next(FixedPass pass) const noexcept {
    return FRAMELEDGER_LIKELY(step_->kind == PassKey::fixed) &&
           FRAMELEDGER_LIKELY(step_->text[0] == pass.index) && nests_as_before();
  }

  FRAMELEDGER_INLINE Handle begin_step(Commands commands) noexcept {
    const Step* const step = open_step_ = step_++;
    const Handle pass = first_handle_ + step->slot;
    if (FRAMELEDGER_LIKELY(step->timed)) device_.stamp(commands, pass_of(pass).start_slot);
    return pass;
  }

  /// False if the script does not end this pass here.
  FRAMELEDGER_INLINE bool end_step(Commands commands, Handle pass) noexcept {
    const Step* const step = open_step_;
    if (FRAMELEDGER_UNLIKELY(first_handle_ + step->slot != pass)) return false;
    open_step_ = step->enclosing;
    if (FRAMELEDGER_LIKELY(step->timed)) device_.stamp(commands, pass_of(pass).start_slot + 1);
    return true;
  }

  /// Goes on from where the script has led, as if all had been recorded in full. On the host's
  /// thread, or while none records.
  FRAMELEDGER_INLINE void leave_script() noexcept {
    if (script_thread_.load() != 0) cut_script();
  }

  /// For a pass that the budget decides on, as it is begun in full.
  FRAMELEDGER_INLINE bool is_due(std::uint32_t pair, LabelId label) noexcept {
    if (plan_.count == Plan::every_pass) return true;
    if (plan_.count == 0) return false;
    if (!plan_.includes(pair - 1) && frames_unsampled(label) < Budget::overdue_frames) return false;
    last_timed_[label].store(frame_number_);
    return true;
  }

  std::uint32_t pairs_in_use() const noexcept {
    if (ticket_ == 0) return open_block().pairs;
    // This changes how the frame is held, not what it holds. A const timer has no open frame.
    const_cast<OpenFrame*>(this)->leave_script();
    return pairs_.used();
  }

  // What a pass on the script needs comes first, to share a cache line.
  alignas(64) detail::Shared<detail::ThreadId> script_thread_{};  // 0 unless it follows its script
  const Step* step_ = nullptr;
  Handle first_handle_ = 0;          // at the frame's first slot
  const Step* open_step_ = nullptr;  // not beside step_, or GCC stores both through a vector
  Device device_{};
  std::uint32_t ticket_ = 0;  // 0 while no frame is open
  std::uint32_t open_index_ = 0;
  std::uint32_t capacity_passes_ = 0;  // 0 when disabled
  std::uint32_t fixed_count_ = 0;
  std::uint32_t frame_number_ = 0;
  std::uint32_t all_timed_in_ = 0;  // the last frame that timed every pass
  bool frame_untimed_ = false;      // its passes are not counted one by one
  bool fixed_too_late_ = false;     // the open frame was laid out before declare()
  Plan plan_{0, 0};
  detail::Shared<std::uint32_t> stray_passes_{};
  PairAllocator pairs_;
  BlockType blocks_[MaxBlocks]{};
  Labels<LabelCount> labels_{};

 private:
  friend DropsScriptOnMove<OpenFrame>;

  void drop_script() noexcept {
    if (ticket_ == 0) return;
    leave_script();
    open_block().script.spoil();
  }

  FRAMELEDGER_INLINE bool nests_as_before() const noexcept {
    return FRAMELEDGER_LIKELY(step_->enclosing == open_step_);
  }

  FRAMELEDGER_INLINE std::uint32_t frames_unsampled(LabelId label) const noexcept {
    return detail::smaller(frame_number_ - last_timed_[label].load(),
                           frame_number_ - all_timed_in_);
  }

  /// Makes the script time the passes of the plan. False if another is overdue for a sample.
  FRAMELEDGER_HOT bool apply_plan() noexcept {
    BlockType& block = open_block();
    if (plan_.count != 0 && frame_number_ - block.all_sampled_at >= Budget::overdue_frames) {
      std::uint32_t longest = 0;
      for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
        const PassRecord& record = block.records[pair];
        if (record.was_begun()) longest = detail::larger(longest, frames_unsampled(record.label));
      }
      if (longest >= Budget::overdue_frames) return false;
      block.all_sampled_at = frame_number_ - longest;
    }
    const std::uint32_t first = detail::smaller(1 + plan_.first, block.pairs);
    block.time_only({first, first + detail::smaller(plan_.count, block.pairs - first)});
    return true;
  }

  FRAMELEDGER_HOT void note_samples() noexcept {
    const BlockType& block = open_block();
    for (std::uint32_t pair = block.timed.first; pair < block.timed.end; ++pair) {
      const PassRecord& record = block.records[pair];
      if (record.is(PassRecord::stamped)) last_timed_[record.label].store(frame_number_);
    }
  }

  FRAMELEDGER_NOINLINE void forget_passes() noexcept {
    BlockType& block = open_block();
    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      block.records[pair].state.store(PassRecord::unused);
    }
    fixed_too_late_ = false;
    block.nested.store(false);
    block.script.clear();
    if (block.kind == FrameKind::one_shot) block.script.spoil();  // rounds keep no script
  }

  FRAMELEDGER_NOINLINE void cut_script() noexcept {
    BlockType& block = open_block();
    block.cut_script(step_, open_step_);
    if (!block.all_timed) note_samples();
    Lane& lane = pairs_.host();
    for (const Step* step = block.script.root() + 1; step != step_; ++step) {
      lane.last = static_cast<PairIndex>(step->slot / 2);
      lane.next = detail::larger<std::uint32_t>(lane.next, lane.last + 1U);
    }
    script_thread_.release(0);
  }

  FRAMELEDGER_NOINLINE void finish_script() noexcept {
    leave_script();
    BlockType& block = open_block();
    block.pairs = pairs_.used();
    block.timed = {1, block.pairs};
    block.all_sampled_at = frame_number_ - Budget::overdue_frames;  // not known
    if (pairs_.has_guests() || block.passes_dropped.load() != 0) block.script.spoil();
    if (block.script.can_be_followed()) return;
    block.script.spoil();
    if (!pairs_.has_guests()) return;
    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      PassRecord& record = block.records[pair];
      if (record.is(PassRecord::open) && block.details[pair].ended_by_guest.load()) {
        record.change(PassRecord::open, PassRecord::ended);
      }
    }
  }

  detail::Shared<std::uint32_t> last_timed_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
