// The life of a timer's blocks: free, recording, in flight, and then read or given up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "frameledger/detail/gpu/block.hpp"
#include "frameledger/detail/gpu/device_calls.hpp"
#include "frameledger/detail/gpu/prefetch.hpp"
#include "frameledger/gpu/slots.hpp"
#include "frameledger/result.hpp"

namespace frameledger::gpu {

/// Beside one for each frame in flight. One keeps frames flowing while a frame that was never
/// submitted is found out. The other replaces a block that was set aside.
inline constexpr std::uint32_t further_blocks = 2;

/// Owns the device's heap. It tells a `sink` how each run ends:
///
///   sink.read(block, stamps, extent);
///   sink.give_up(block);
///   sink.lose_device();
template <class Device, std::size_t MaxPasses, std::size_t MaxFrames>
class BlockRing {
 public:
  using BlockType = Block<MaxPasses>;

  /// `fixed_places` keeps each frame at the base of its block, as SlotLayout has it.
  Result open(Device device, std::uint32_t passes, std::uint32_t frames_in_flight,
              bool fixed_places) noexcept {
    const BlockLayout layout{passes};
    const bool records_resets = device.reset_kind() == Reset::commands;
    const std::uint32_t usable = frames_in_flight + 1;
    const std::uint32_t spare_slots =
        TakesAnyRange<Device> && records_resets && !fixed_places ? layout.spare_slots(usable) : 0;
    const bool has_room =
        layout.first_slot(usable + 1) <= BlockLayout::portable_heap_slots ||
        (TakesAnyRange<Device> && layout.first_slot(usable) > BlockLayout::portable_heap_slots);
    const std::uint32_t blocks = usable + (!records_resets && has_room ? 1 : 0);
    const std::uint32_t slot_count = blocks * (layout.slots_per_frame() + spare_slots);
    if (const Result opened = open_heap(device, slot_count, blocks); !opened) return opened;
    device_ = std::move(device);
    rate_ = device_.rate();
    capacity_ = passes;
    usable_blocks_ = usable;
    heap_blocks_ = blocks;
    frames_in_flight_ = frames_in_flight;
    lay_out(spare_slots);
    return {};
  }

  /// Gives up the frames in flight, and takes no more until it is opened again.
  void shut(auto sink) noexcept {
    stop_recording();
    for_each_in_flight([&](BlockType& block) { sink.give_up(block); });
    usable_blocks_ = capacity_ = 0;
  }

  void fix_places() noexcept {
    if (spare_slots_ != 0 && blocks_[0].number == 0) lay_out(0);
  }

  Device& device() noexcept { return device_; }
  /// In passes. 0 unless it is open.
  std::uint32_t capacity() const noexcept { return capacity_; }
  /// Unlike those of other recordings and other timers. 0 while no frame is being recorded.
  std::uint32_t ticket() const noexcept { return ticket_; }
  /// The block that is being recorded, or else the one that was last.
  BlockType& current() noexcept { return blocks_[current_]; }
  const BlockType& current() const noexcept { return blocks_[current_]; }
  std::uint32_t current_index() const noexcept { return current_; }

  /// Makes a free block the current one, and records the reset that it needs. False if none is.
  FRAMELEDGER_INLINE bool start_recording(typename Device::Commands commands, FrameKind kind,
                                          auto sink) noexcept {
    if (!take_free_block() && !make_room(sink)) return false;
    BlockType& block = current();
    uses_[current_].state = State::recording;
    block.frame.kind = kind;
    block.frame.has_ended = false;
    number_run(block);
    const std::uint64_t salt = reinterpret_cast<std::uintptr_t>(this) * 0x9E3779B97F4A7C15ULL;
    block.ticket = ticket_ = static_cast<std::uint32_t>((salt >> 32U) + block.number) * 2 + 1;
    if (device_.reset_kind() == Reset::commands || kind == FrameKind::reusable) {
      const SlotRange stale = block.place_frame(spare_slots_, 2 * capacity_ + 2);
      if (stale.count != 0) device_.record_reset(commands, stale);
    }
    return true;
  }

  void stop_recording() noexcept {
    if (std::exchange(ticket_, 0) == 0) return;
    BlockType& block = current();
    uses_[current_].state =
        block.frame.kind == FrameKind::reusable ? State::idle : State::in_flight;
    block.frame.passes.close();
  }

  /// Starts another run of a reusable frame.
  void replay(BlockType& block, auto sink) noexcept {
    if (use_of(block).state == State::in_flight) overwrite(block, sink);
    use_of(block).state = State::in_flight;
    number_run(block);
  }

  void release(BlockType& block, auto sink) noexcept {
    if (use_of(block).state == State::in_flight) overwrite(block, sink);
    block.frame.kind = FrameKind::live;
    retire(block);
  }

  void set_aside(BlockType& block) noexcept {
    use_of(block).state = State::set_aside;
    usable_blocks_ = heap_blocks_;
  }

  /// The block of that run, if it is in flight.
  const BlockType* find(std::uint64_t number) const noexcept {
    for (std::uint32_t index = 0; index < usable_blocks_; ++index) {
      const Use& use = uses_[index];
      if (use.number == number && use.state == State::in_flight) return blocks_ + index;
    }
    return nullptr;
  }
  BlockType* find(std::uint64_t number) noexcept {
    return const_cast<BlockType*>(std::as_const(*this).find(number));
  }

  BlockType* find_reusable(std::uint32_t index, std::uint32_t ticket) noexcept {
    if (index >= usable_blocks_) return nullptr;
    BlockType& block = blocks_[index];
    const bool recorded =
        uses_[index].state == State::idle || uses_[index].state == State::in_flight;
    return recorded && block.ticket == ticket && block.frame.kind == FrameKind::reusable ? &block
                                                                                         : nullptr;
  }

  /// Calls `visit(block)` for each run in flight that was begun before `end`, oldest first.
  void for_each_in_flight(auto&& visit, std::uint64_t end = ~std::uint64_t{0}) noexcept {
    for (const Use* use = oldest_between(0, end); use != nullptr;) {
      const std::uint64_t number = use->number;
      visit(blocks_[use - uses_]);
      use = oldest_between(number, end);
    }
  }

  /// Reads a frame whose fence has signalled, after any older ones that were left behind.
  Readback read_in_order(BlockType& block, auto sink) noexcept {
    block.fenced = true;
    if (oldest_between(0, block.number) != nullptr) [[unlikely]] {
      for_each_in_flight([&](BlockType& older) { catch_up(older, false, sink); }, block.number);
      if (capacity_ == 0) return Readback::device_lost;
    }
    return read(block, sink);
  }

  template <class Sink>
  FRAMELEDGER_INLINE static void prefetch_for_read() noexcept {
    prefetch_code<1024>(&BlockRing::read<Sink>);
  }

  template <class Sink>
  FRAMELEDGER_NOINLINE Readback read(BlockType& block, Sink sink) noexcept {
    const Readback outcome = block.has_stamps() ? fetch(block) : Readback::failed;
    if (outcome != Readback::done) [[unlikely]] {
      if (outcome == Readback::device_lost) sink.lose_device();
      if (outcome == Readback::failed) give_up(block, sink);
      return outcome;
    }
    const std::optional<Extent> extent = fresh_extent(block);
    if (!extent) return Readback::not_yet;
    block.was_reset = true;
    if (extent->origin == 0) [[unlikely]] {
      give_up(block, sink);
      return Readback::failed;
    }
    block.note_run(*extent);
    newest_read_ = detail::larger(newest_read_, block.number);
    sink.read(block, stamps_, *extent);
    block.dirty_slots = block.reach();
    retire(block);
    return Readback::done;
  }

  FRAMELEDGER_NOINLINE void give_up(BlockType& block, auto sink) noexcept {
    sink.give_up(block);
    block.dirty_slots = detail::larger(block.dirty_slots, block.reach());
    retire(block);
  }

  /// Gives up a run that may have finished unread. Its stamps must not pass for those of the next.
  void overwrite(BlockType& block, auto sink) noexcept {
    if (block.shows_old_stamps(device_.reset_kind()) && block.was_reset &&
        fetch(block) == Readback::done) {
      if (const std::optional<Extent> extent = fresh_extent(block)) block.note_run(*extent);
    }
    give_up(block, sink);
  }

 private:
  enum class State : std::uint8_t {
    free,
    recording,
    idle,  ///< it holds a reusable frame, between its runs
    in_flight,
    set_aside,  ///< commands that nobody tracks may write to it, so it is not used again
  };

  /// Kept apart from the blocks, which are about a page each, so that a search touches none.
  struct Use {
    std::uint64_t number;
    State state;
  };

  Use& use_of(const BlockType& block) noexcept { return uses_[&block - blocks_]; }

  /// Of the runs in flight that were begun after `begin` and before `end`. Null if there is none.
  FRAMELEDGER_INLINE const Use* oldest_between(std::uint64_t begin,
                                               std::uint64_t end) const noexcept {
    const Use* oldest = nullptr;
    for (const Use& use : std::span(uses_, usable_blocks_)) {
      if (use.state != State::in_flight || use.number <= begin || use.number >= end) continue;
      oldest = &use;
      end = use.number;
    }
    return oldest;
  }

  void lay_out(std::uint32_t spare_slots) noexcept {
    spare_slots_ = spare_slots;
    const std::uint32_t block_slots = BlockLayout{capacity_}.slots_per_frame() + spare_slots;
    for (std::uint32_t index = 0; index < heap_blocks_; ++index) {
      uses_[index] = {};
      BlockType& block = blocks_[index] = {};
      block.first_slot = block.base_slot = index * block_slots;
      block.dirty_slots = block_slots;
      block.was_reset = device_.reset_kind() != Reset::commands;
    }
  }

  void number_run(BlockType& block) noexcept {
    use_of(block).number = block.number = ++runs_;
    block.fenced = false;
  }

  /// The lowest, so that in a steady ring frame f has block f % frames_in_flight.
  bool take_free_block() noexcept {
    for (std::uint32_t index = 0; index < usable_blocks_; ++index) {
      if (uses_[index].state != State::free) continue;
      current_ = index;
      refused_in_a_row_ = 0;
      return true;
    }
    return false;
  }

  /// With no block free, there may be nothing for the host to collect. Frames whose fences have
  /// signalled are read here, or in the end taken to have been thrown away.
  FRAMELEDGER_NOINLINE bool make_room(auto sink) noexcept {
    constexpr std::uint32_t patience_frames = 64;
    const bool out_of_patience = ++refused_in_a_row_ % patience_frames == 0;
    for_each_in_flight([&](BlockType& block) { catch_up(block, out_of_patience, sink); });
    return take_free_block();
  }

  /// Once a frame has finished that was begun after this one had to be submitted, this one has
  /// finished too, or never will. Rounds and reusable frames are submitted when the host likes.
  FRAMELEDGER_NOINLINE void catch_up(BlockType& block, bool out_of_patience, auto sink) noexcept {
    const bool in_turn =
        block.frame.kind == FrameKind::live || block.frame.kind == FrameKind::batched;
    const bool overtaken = in_turn && newest_read_ >= block.number + frames_in_flight_;
    const bool readable = block.fenced || (overtaken && block.was_reset);
    if (readable && read(block, sink) != Readback::not_yet) return;
    if (overtaken || (in_turn && block.fenced && out_of_patience)) give_up(block, sink);
  }

  /// A driver spends more on a slot than we do on a pass, so those outside a window are neither
  /// read nor reset. The second range is empty unless the window is far from the whole-frame pair.
  static std::pair<SlotRange, SlotRange> ranges_of(const BlockType& block) noexcept {
    constexpr std::uint32_t widest_gap_pairs = 8;
    const auto [first, end] = block.frame.passes.stamped;
    if (!TakesAnyRange<Device>) return {block.all_slots(), {}};
    if (first <= widest_gap_pairs) return {{block.first_slot, 2 * end}, {}};
    return {{block.first_slot, 2}, {block.first_slot + 2 * first, 2 * (end - first)}};
  }

  FRAMELEDGER_INLINE Readback fetch(const BlockType& block) noexcept {
    const auto [first, second] = ranges_of(block);
    const Readback outcome = device_.read(first, stamps_);
    if (second.count == 0 || outcome != Readback::done) return outcome;
    return device_.read(second, stamps_ + (second.first - first.first));
  }

  /// Of the stamps that were fetched. Nothing if they are not those of this run.
  FRAMELEDGER_INLINE std::optional<Extent> fresh_extent(const BlockType& block) const noexcept {
    const std::optional<Extent> extent = block.extent(stamps_, rate_);
    const bool stale =
        extent && block.shows_old_stamps(device_.reset_kind()) &&
        block.is_from_earlier_run(*extent, rate_, spare_slots_ != 0 && stamps_[0].available != 0);
    return stale ? std::nullopt : extent;
  }

  FRAMELEDGER_INLINE void retire(BlockType& block) noexcept {
    const bool reusable = block.frame.kind == FrameKind::reusable;
    use_of(block).state = reusable ? State::idle : State::free;
    if (reusable) return;
    const auto [first, second] = ranges_of(block);
    device_.recycle(first);
    if (second.count != 0) device_.recycle(second);
  }

  std::uint32_t ticket_ = 0;
  std::uint32_t current_ = 0;
  Device device_{};
  TickRate rate_;
  std::uint32_t capacity_ = 0;
  std::uint32_t frames_in_flight_ = 0;
  std::uint32_t usable_blocks_ = 0;
  std::uint32_t heap_blocks_ = 0;
  std::uint32_t spare_slots_ = 0;  // in each block, past the room for one frame
  std::uint32_t refused_in_a_row_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t newest_read_ = 0;
  Use uses_[MaxFrames + further_blocks]{};
  Stamp stamps_[2 * (1 + MaxPasses)]{};
  BlockType blocks_[MaxFrames + further_blocks]{};
};

}  // namespace frameledger::gpu
