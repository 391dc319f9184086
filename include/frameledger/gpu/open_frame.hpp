// The frame that is being recorded, and its place in its block's script (script.hpp).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/gpu/block.hpp"

namespace frameledger::gpu {

/// Use it through Timer.
template <class Device, std::size_t MaxPasses, std::size_t MaxBlocks, std::size_t LabelCount>
class OpenFrame {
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
    if (block.script.can_be_followed() && all_timed && !pairs_.ever_shared() &&
        block.kind != FrameKind::one_shot) [[likely]] {
      if (!block.all_timed) [[unlikely]] {
        block.apply_script(block.script.end(), block.script.root());
      }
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
    if (script_thread_.load() != 0 && step_ == block.script.end() &&
        open_step_ == block.script.root() && !pairs_.has_guests() &&
        block.passes_dropped.load() == 0) [[likely]] {
      script_thread_.store(0);
    } else {
      finish_script();
    }
    ticket_ = 0;
  }

  FRAMELEDGER_INLINE PairIndex pair_at(std::uint32_t slot) const noexcept {
    return open_block().pair_at(slot);
  }

  FRAMELEDGER_INLINE bool follows_script() const noexcept {
    return FRAMELEDGER_LIKELY(script_thread_.load() == detail::this_thread());
  }

  FRAMELEDGER_INLINE bool nests_as_before() const noexcept {
    return FRAMELEDGER_LIKELY(step_->enclosing == open_step_);
  }

  FRAMELEDGER_INLINE bool is_next(std::string_view label) const noexcept {
    return step_->key.matches(PassKey::of(label)) && nests_as_before() &&
           (FRAMELEDGER_LIKELY(label.size() <= PassKey::whole_label_bytes) ||
            FRAMELEDGER_LIKELY(
                labels_.is(open_block().records[pair_at(step_->start_slot)].label, label)));
  }

  FRAMELEDGER_INLINE std::uint32_t take_step(Commands commands) noexcept {
    open_step_ = step_++;
    const std::uint32_t slot = open_step_->start_slot;
    device_.stamp(commands, slot);
    return slot;
  }

  void forget_passes() noexcept {
    BlockType& block = open_block();
    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      block.records[pair].state.store(PassRecord::unused);
    }
    fixed_too_late_ = false;
    block.nested.store(false);
    block.script.clear();
    if (block.kind == FrameKind::one_shot) block.script.spoil();  // the timer may yet be moved
  }

  /// Goes on from where the script has led, as if all had been recorded in full. On the host's
  /// thread, or while none records.
  void leave_script() noexcept {
    if (script_thread_.load() == 0) return;
    BlockType& block = open_block();
    block.apply_script(step_, open_step_);
    block.script.cut(step_, open_step_);
    Lane& lane = pairs_.host();
    for (const Step* step = block.script.root() + 1; step != step_; ++step) {
      lane.last = pair_at(step->start_slot);
      lane.next = detail::larger<std::uint32_t>(lane.next, lane.last + 1U);
    }
    script_thread_.release(0);
  }

  FRAMELEDGER_NOINLINE void finish_script() noexcept {
    leave_script();
    BlockType& block = open_block();
    block.pairs = pairs_.used();
    if (pairs_.has_guests() || block.passes_dropped.load() != 0) block.script.spoil();
    if (block.script.can_be_followed()) return;
    block.script.spoil();
    for (std::uint32_t pair = 1; pair < block.pairs; ++pair) {
      PassRecord& record = block.records[pair];
      const bool open = (record.state.load() & PassRecord::open) != 0;
      if (open && record.ended_by_guest.load()) record.state.store(PassRecord::whole);
    }
  }

  std::uint32_t pairs_in_use() const noexcept {
    if (ticket_ == 0) return open_block().pairs;
    // This changes how the frame is held, not what it holds. A const timer has no open frame.
    const_cast<OpenFrame*>(this)->leave_script();
    return pairs_.used();
  }

  std::uint32_t ticket_ = 0;  // 0 while no frame is open
  std::uint32_t open_index_ = 0;
  detail::Shared<detail::ThreadId> script_thread_{};  // 0 unless the open frame follows its script
  const Step* step_ = nullptr;
  const Step* open_step_ = nullptr;
  Device device_{};
  std::uint32_t capacity_passes_ = 0;  // 0 when disabled
  std::uint32_t fixed_count_ = 0;
  std::uint32_t frame_number_ = 0;
  std::uint32_t all_timed_in_ = 0;  // the last frame that timed every pass
  bool frame_untimed_ = false;      // its passes are not counted one by one
  Plan plan_{0, 0};
  detail::Shared<std::uint32_t> stray_passes_{};
  PairAllocator pairs_;
  BlockType blocks_[MaxBlocks]{};
  Labels<LabelCount> labels_{};
  bool fixed_too_late_ = false;  // the open frame was laid out before declare()
};

}  // namespace frameledger::gpu
