// The life of a timer's blocks: free, recording, in flight, and then read or given up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/gpu/options.hpp"
#include "frameledger/gpu/passes.hpp"
#include "frameledger/gpu/reader.hpp"
#include "frameledger/gpu/reuse.hpp"

namespace frameledger::gpu {

/// Use it through Timer. It has a spare block, which keeps frames flowing while one that was never
/// submitted is found out.
template <class Device, std::size_t MaxPasses, std::size_t MaxFrames, std::size_t LabelCount>
class FrameRing : public PassRecording<Device, MaxPasses, MaxFrames + 1, LabelCount> {
 protected:
  using Commands = typename Device::Commands;
  using BlockType = Block<MaxPasses>;
  using State = typename BlockType::State;

  FRAMELEDGER_INLINE bool is_open() const noexcept { return this->capacity_passes_ != 0; }

  FRAMELEDGER_HOT Frame begin_block(Commands commands, FrameKind kind) noexcept {
    if (FRAMELEDGER_UNLIKELY(!is_open())) return {};
    if (this->ticket_ != 0) [[unlikely]] {
      leave_unended();
    }
    if (this->stray_passes_.load() != 0) [[unlikely]] {
      reading_.lose(Loss::passes_dropped, this->stray_passes_.exchange(0));
    }
    const bool budgeted = kind == FrameKind::live || kind == FrameKind::batched;
    this->frame_untimed_ = paused_ && budgeted;
    if (FRAMELEDGER_UNLIKELY(this->frame_untimed_)) return {};
    if (!take_free_block() && !make_room()) [[unlikely]] {
      skip_frame();
      return {};
    }

    BlockType& block = this->open_block();
    block.state = State::recording;
    block.kind = kind;
    block.has_ended = block.in_capture = false;
    if (FRAMELEDGER_UNLIKELY(kind == FrameKind::reusable)) {
      block.frame = ++frames_begun_;
    } else {
      start_run(block);
    }
    const Plan plan = budgeted ? reading_.budget.next(places_) : Plan{};
    block.control = plan.count == 0;
    block.mixed = false;
    if (FRAMELEDGER_UNLIKELY(this->device_.reset_kind() == Reset::commands ||
                             kind == FrameKind::reusable)) {
      const SlotRange stale = place_frame(block, spare_slots_, 2 * this->capacity_passes_ + 2);
      if (stale.count != 0) this->device_.record_reset(commands, stale);
    }
    const auto number = static_cast<std::uint32_t>(block.frame);
    this->start_passes(ticket_for(number), number, plan);
    if (block.has_frame_pair()) this->device_.stamp(commands, block.first_slot);
    return {block.frame};
  }

  FRAMELEDGER_INLINE void start_run(BlockType& block) noexcept {
    block.frame = ++frames_begun_;
    block.fenced = false;
    reading_.begin(block, this->device_);
  }

  FRAMELEDGER_INLINE BlockType& stop_recording() noexcept {
    BlockType& block = this->open_block();
    this->stop_passes();
    block.state = block.kind == FrameKind::reusable ? State::idle : State::pending;
    places_ = block.pairs - 1;
    return block;
  }

  /// A frame with no end may still be submitted, so it waits its turn like any other.
  FRAMELEDGER_COLD void leave_unended() noexcept {
    BlockType& block = stop_recording();
    if (block.kind == FrameKind::reusable) {
      free_reusable(block);
    } else if (is_empty(block)) {
      give_up(block);
    }
  }

  FRAMELEDGER_COLD void skip_frame() noexcept {
    this->frame_untimed_ = true;
    reading_.lose(Loss::frames_untimed, 1);
  }

  /// The frame if it is in flight.
  FRAMELEDGER_INLINE BlockType* find(Frame frame) noexcept {
    for (std::uint32_t index = 0; index < block_count_; ++index) {
      BlockType& block = this->blocks_[index];
      if (block.frame == frame.number && block.state == State::pending) return &block;
    }
    return nullptr;
  }

  /// Calls `visit(block)` for each frame in flight that was begun before `number`, oldest first.
  template <class Visit>
  FRAMELEDGER_NOINLINE void for_each_before(std::uint64_t number, Visit&& visit) noexcept {
    for (std::uint64_t visited = 0;;) {
      BlockType* oldest = nullptr;
      for (std::uint32_t index = 0; index < block_count_; ++index) {
        BlockType& block = this->blocks_[index];
        if (block.state != State::pending || block.frame <= visited) continue;
        if (block.frame < (oldest != nullptr ? oldest->frame : number)) oldest = &block;
      }
      if (oldest == nullptr) return;
      visited = oldest->frame;
      visit(*oldest);
    }
  }

  /// Reads a frame whose fence has signalled, after any older ones that were left behind.
  FRAMELEDGER_INLINE Readback read_in_order(BlockType& block) noexcept {
    block.fenced = true;
    if (block.frame != all_settled_until_ + 1) [[unlikely]] {
      if (!settle_before(block)) return is_open() ? try_read(block) : Readback::device_lost;
    }
    const std::uint64_t frame = block.frame;
    const Readback read = try_read(block);
    all_settled_until_ = read == Readback::not_yet ? frame - 1 : frame;
    return read;
  }

  FRAMELEDGER_HOT Readback try_read(BlockType& block) noexcept {
    if (FRAMELEDGER_UNLIKELY(!block.has_frame_pair()) && is_empty(block)) {
      give_up(block);
      return Readback::failed;
    }
    const Readback read = read_stamps(block);
    if (read != Readback::done) [[unlikely]] {
      if (read == Readback::device_lost) lose_all();
      if (read == Readback::failed) give_up(block);
      return read;
    }
    Extent extent{};
    if (FRAMELEDGER_UNLIKELY(!find_extent(block, stamps_, reading_.rate, extent)) ||
        (FRAMELEDGER_UNLIKELY(shows_old_stamps(block, this->device_.reset_kind())) &&
         is_left_over(block, extent))) {
      return Readback::not_yet;
    }
    block.was_reset = true;
    if (extent.origin == 0) [[unlikely]] {
      give_up(block);
      return Readback::failed;
    }
    note_run(block, extent);
    newest_read_ = detail::larger(newest_read_, block.frame);
    reading_.read(block, stamps_, extent, this->labels_);
    block.used_slots = block.reach();
    retire(block);
    return Readback::done;
  }

  FRAMELEDGER_COLD void give_up(BlockType& block) noexcept {
    reading_.give_up(block, !is_empty(block));
    block.used_slots = detail::larger(block.used_slots, block.reach());
    retire(block);
  }

  /// For a run that may have finished unread. Its stamps must not pass for those of the next.
  void overwrite(BlockType& block) noexcept {
    Extent extent{};
    if (this->device_.reset_kind() != Reset::none &&
        shows_old_stamps(block, this->device_.reset_kind()) && block.was_reset &&
        read_stamps(block) == Readback::done &&
        find_extent(block, stamps_, reading_.rate, extent) && !is_left_over(block, extent)) {
      note_run(block, extent);
    }
    give_up(block);
  }

  void free_reusable(BlockType& block) noexcept {
    if (block.state == State::pending) overwrite(block);
    block.kind = FrameKind::live;
    retire(block);
  }

  /// Counts the frames in flight as lost, and disables the timer.
  void abandon_all() noexcept {
    if (this->ticket_ != 0) stop_recording();
    for_each_before(no_frame,
                    [this](BlockType& block) { reading_.give_up(block, !is_empty(block)); });
    block_count_ = this->capacity_passes_ = 0;
  }

  FRAMELEDGER_COLD void lose_all() noexcept {
    lost_ = lost_ || is_open();
    abandon_all();
  }

  FRAMELEDGER_NOINLINE static bool is_empty(const BlockType& block) noexcept {
    bool written = false;
    block.for_each_written([&written](SlotRange) { written = true; });
    return !written;
  }

  static constexpr std::uint64_t no_frame = ~std::uint64_t{0};

  std::uint32_t block_count_ = 0;
  std::uint32_t spare_slots_ = 0;  // in each block, past the room for one frame
  bool paused_ = false;
  bool lost_ = false;
  FrameReading<MaxPasses, LabelCount> reading_;

 private:
  /// Never 0, and unlike those of other frames and other timers.
  FRAMELEDGER_INLINE std::uint32_t ticket_for(std::uint32_t frame) const noexcept {
    const std::uint64_t salt = reinterpret_cast<std::uintptr_t>(this) * 0x9E3779B97F4A7C15ULL;
    return static_cast<std::uint32_t>((salt >> 32U) + frame) * 2 + 1;
  }

  FRAMELEDGER_INLINE Readback read_stamps(const BlockType& block) noexcept {
    const auto [first, rest] = written_by<Device>(block);
    const Readback read = this->device_.read(first, stamps_);
    if (FRAMELEDGER_LIKELY(rest.count == 0) || read != Readback::done) return read;
    return this->device_.read(rest, stamps_ + (rest.first - first.first));
  }

  /// The lowest, so that in a steady ring frame f has block f % frames_in_flight.
  FRAMELEDGER_INLINE bool take_free_block() noexcept {
    for (std::uint32_t index = 0; index < block_count_; ++index) {
      if (this->blocks_[index].state != State::free) continue;
      this->open_index_ = index;
      skipped_in_a_row_ = 0;
      return true;
    }
    return false;
  }

  /// With no block free, there may be nothing for the host to collect. Frames whose fences have
  /// signalled are read here, or in the end taken to have been thrown away.
  FRAMELEDGER_COLD bool make_room() noexcept {
    constexpr std::uint32_t patience_frames = 64;
    const bool out_of_patience = ++skipped_in_a_row_ % patience_frames == 0;
    for_each_before(no_frame, [&](BlockType& block) { settle(block, out_of_patience); });
    return take_free_block();
  }

  /// True if no older frame is left in flight.
  FRAMELEDGER_COLD bool settle_before(const BlockType& newer) noexcept {
    bool settled = true;
    for_each_before(newer.frame, [&](BlockType& block) {
      settle(block, false);
      settled = settled && block.state != State::pending;
    });
    return settled && is_open();
  }

  /// Once a frame has finished that was begun after this one had to be submitted, this one has
  /// finished too, or never will. Rounds and reusable frames are submitted when the host likes.
  void settle(BlockType& block, bool out_of_patience) noexcept {
    const bool in_ring = block.kind == FrameKind::live || block.kind == FrameKind::batched;
    const bool overtaken = in_ring && newest_read_ >= block.frame + block_count_ - 1;
    const bool readable = block.fenced || (overtaken && block.was_reset);
    if (readable && try_read(block) != Readback::not_yet) return;
    if (overtaken || (in_ring && block.fenced && out_of_patience)) give_up(block);
  }

  FRAMELEDGER_INLINE bool is_left_over(const BlockType& block, Extent seen) const noexcept {
    return is_from_earlier_run(block, seen, reading_.rate,
                               spare_slots_ != 0 && stamps_[0].available != 0);
  }

  FRAMELEDGER_INLINE void retire(BlockType& block) noexcept {
    const bool reusable = block.kind == FrameKind::reusable;
    block.state = reusable ? State::idle : State::free;
    if (FRAMELEDGER_UNLIKELY(reusable)) return;
    const auto [first, rest] = written_by<Device>(block);
    this->device_.recycle(first);
    if (FRAMELEDGER_UNLIKELY(rest.count != 0)) this->device_.recycle(rest);
  }

  std::uint32_t places_ = 0;
  std::uint32_t skipped_in_a_row_ = 0;
  std::uint64_t frames_begun_ = 0;
  std::uint64_t newest_read_ = 0;
  std::uint64_t all_settled_until_ = 0;  // no frame up to this one is in flight
  alignas(64) Stamp stamps_[2 * (1 + MaxPasses + passes_a_group)]{};
};

}  // namespace frameledger::gpu
