// The recording half of the GPU timer: begin_pass and end_pass, from any thread, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "frameledger/gpu/open_frame.hpp"
#include "frameledger/gpu/pass.hpp"
#include "frameledger/result.hpp"

namespace frameledger::gpu {

/// Use it through Timer. Passes are recorded between a frame's begin and end, never during them.
template <class Device, std::size_t MaxPasses, std::size_t MaxBlocks, std::size_t LabelCount>
class PassRecording : public OpenFrame<Device, MaxPasses, MaxBlocks, LabelCount> {
 public:
  static_assert(MaxPasses > 0 && MaxPasses < 0xFFFE);
  using Commands = typename Device::Commands;
  using LabelTable = Labels<LabelCount>;

  /// The label is copied. A pass that the budget skips still gets a handle, but no stamps.
  FRAMELEDGER_ENTRY Pass begin_pass(Commands commands, LabelText label,
                                    const PassOptions& options = default_pass_options) noexcept {
    return pass_of(begin(commands, label, options));
  }

  /// At most once a frame for each pass, and not under multiview.
  FRAMELEDGER_ENTRY Pass begin_pass(Commands commands, FixedPass pass,
                                    const PassOptions& options = default_pass_options) noexcept {
    return pass_of(begin(commands, pass, options));
  }

  /// May be in a later command buffer of the same queue and frame.
  FRAMELEDGER_ENTRY void end_pass(Commands commands, Pass pass) noexcept {
    const Handle handle = handle_of(pass);
    if (!(follows_script() && end_step(commands, handle))) close_pass(commands, handle);
  }

  /// Brackets one submission. The union of a frame's batches is its busy time. They are always
  /// timed, take a pair each, and are no passes: they have no label and no children.
  Pass begin_batch(Commands commands) noexcept {
    const PassOptions options{.top_level = true, .timing = PassOptions::Timing::always};
    const Place place = find_place(options);
    if (place.pair != 0) return open_pass(commands, place, options, 0, Batch{});
    if (ticket_ != 0) open_block().batch_dropped.store(true);
    return drop(nullptr, options);
  }
  void end_batch(Commands commands, Pass batch) noexcept { end_pass(commands, batch); }

  /// The passes that the open frame times.
  const Plan& plan() const noexcept { return plan_; }

  /// The slot that the next pass would start at. Not while other threads record.
  std::uint32_t next_slot() const noexcept {
    return ticket_ != 0 ? open_block().first_slot + 2 * pairs_in_use() : 0;
  }

  /// Calls `visit(label)` for each pass of the frame that was recorded last, in slot order.
  template <class Visit>
  void for_each_label(Visit&& visit) const {
    const BlockType& block = open_block();
    for (std::uint32_t pair = 1, end = pairs_in_use(); pair < end; ++pair) {
      const PassRecord& record = block.records[pair];
      if (record.was_begun() && !record.is(PassRecord::batch)) visit(labels_[record.label]);
    }
  }

  Device& device() noexcept { return device_; }

 protected:
  using Base = OpenFrame<Device, MaxPasses, MaxBlocks, LabelCount>;
  using BlockType = Block<MaxPasses>;
  using Base::begin_step, Base::blocks_, Base::capacity_passes_, Base::device_, Base::end_step,
      Base::fixed_count_, Base::fixed_too_late_, Base::follows_script, Base::frame_untimed_,
      Base::is_due, Base::is_next, Base::labels_, Base::leave_script, Base::open_block,
      Base::pairs_, Base::pairs_in_use, Base::plan_, Base::script_thread_, Base::stray_passes_,
      Base::ticket_;

  Result declare_passes(const std::string_view* labels, std::size_t count) noexcept {
    if (capacity_passes_ == 0) return {};
    if (count > capacity_passes_) return {Error::over_capacity};
    leave_script();
    for (BlockType& block : blocks_) block.script.spoil();
    bool unused = ticket_ != 0;
    for (std::uint32_t pair = 1; unused && pair < pairs_.used(); ++pair) {
      unused = !open_block().records[pair].was_begun();
    }
    fixed_too_late_ = !unused;
    for (fixed_count_ = 0; fixed_count_ < count; ++fixed_count_) {
      fixed_labels_[fixed_count_] = labels_.intern(labels[fixed_count_]);
    }
    if (unused) pairs_.restart(1 + fixed_count_, 0, 1 + capacity_passes_);
    return {};
  }

 private:
  static constexpr int deepest = 255;
  static constexpr bool has_markers = requires(Device & device) { device.has_markers(); };

  struct Batch {};

  struct Place {
    Lane* lane;
    std::uint32_t pair;
  };

  template <class Name>
  FRAMELEDGER_INLINE Handle begin(Commands commands, Name name,
                                  const PassOptions& options) noexcept {
    // The copy keeps the host's options out of memory while they are the defaults.
    if (!options.is_default()) return begin_with(commands, name, PassOptions(options));
    return follows_script() && is_next(name) ? begin_step(commands) : begin_plain(commands, name);
  }

  // Recording in full.

  template <class Name>
  FRAMELEDGER_NOINLINE Handle begin_with(Commands commands, Name name,
                                         const PassOptions& options) noexcept {
    return handle_of(begin_in_full(commands, name, options));
  }

  template <class Name>
  FRAMELEDGER_HOT Handle begin_plain(Commands commands, Name name) noexcept {
    return handle_of(begin_in_full(commands, name, default_pass_options));
  }

  FRAMELEDGER_INLINE static constexpr std::uint8_t slots_for(std::uint32_t view_mask) noexcept {
    if constexpr (requires { Device::one_slot_a_stamp; }) return 1;
    std::uint8_t views = 1;
    while ((view_mask &= view_mask - 1) != 0) ++views;
    return views;
  }

  FRAMELEDGER_INLINE static std::uint32_t pairs_needed(const PassOptions& options) noexcept {
    return (slots_for(options.view_mask) + slots_for(options.end_view_mask) + 1U) / 2;
  }

  FRAMELEDGER_INLINE bool is_current(Pass pass) const noexcept {
    return pass && pass.ticket == ticket_ && ticket_ != 0;
  }

  FRAMELEDGER_INLINE Lane* lane() noexcept {
    if (ticket_ == 0) return nullptr;
    if (script_thread_.load() == detail::this_thread()) leave_script();
    return pairs_.lane();
  }

  FRAMELEDGER_INLINE Place find_place(const PassOptions& options) noexcept {
    Lane* mine = lane();
    if (mine == nullptr) return {};
    return {mine, pairs_.take(*mine, pairs_needed(options), open_block().records)};
  }

  FRAMELEDGER_INLINE Pass begin_in_full(Commands commands, LabelText label,
                                        const PassOptions& options) noexcept {
    const Place place = find_place(options);
    if (place.pair == 0) return drop(place.lane, options);
    return open_pass(commands, place, options, label_after(*place.lane, label), label);
  }

  FRAMELEDGER_INLINE Pass begin_in_full(Commands commands, FixedPass pass,
                                        const PassOptions& options) noexcept {
    const Place place{lane(), pass.index + 1};
    if (place.lane == nullptr || pass.index >= fixed_count_ || fixed_too_late_ ||
        pairs_needed(options) > 1 || open_block().records[place.pair].was_begun()) {
      return drop(place.lane, options);
    }
    return open_pass(commands, place, options, fixed_labels_[pass.index], pass);
  }

  /// Labels mostly come in the order that they came before, and a guess is cheaper than a search.
  FRAMELEDGER_INLINE LabelId label_after(Lane& lane, LabelText label) noexcept {
    detail::Shared<LabelId>& next = next_label_[lane.last_label];
    LabelId id = next.acquire();
    if (FRAMELEDGER_UNLIKELY(!labels_.is(id, label))) next.release(id = labels_.intern(label));
    return lane.last_label = id;
  }

  /// Looked up here, not kept by end_pass, so that passes may end in any order, on any thread.
  FRAMELEDGER_INLINE static PairIndex innermost_open(const BlockType& block,
                                                     const Lane& lane) noexcept {
    PairIndex pair = lane.last;
    while (pair != 0 && (!block.records[pair].is(PassRecord::open) ||
                         block.details[pair].ended_by_guest.load())) {
      pair = block.details[pair].enclosing;
    }
    return pair;
  }

  FRAMELEDGER_INLINE PairIndex parent_of(const PassOptions& options,
                                         PairIndex enclosing) const noexcept {
    if (options.top_level) return 0;
    return is_current(options.parent) ? open_block().pair_at(options.parent.start_slot) : enclosing;
  }

  template <class Name>
  FRAMELEDGER_INLINE Pass open_pass(Commands commands, Place place, const PassOptions& options,
                                    LabelId label, [[maybe_unused]] Name name) noexcept {
    constexpr bool is_batch = std::is_same_v<Name, Batch>;
    BlockType& block = open_block();
    const Pass pass{block.first_slot + 2 * place.pair, ticket_};
    const PairIndex enclosing = innermost_open(block, *place.lane);
    const PairIndex parent = parent_of(options, enclosing);
    const bool by_host = place.lane == &pairs_.host();
    const bool timed = is_batch || (label != 0 && wants(place.pair, label, options));
    int depth = 1;
    if (parent != 0) {
      depth = detail::smaller(block.records[parent].depth + 1, deepest);
      if (!block.nested.load()) block.nested.store(true);
    }

    PassDetails& details = block.details[place.pair];
    details.parent = parent;
    details.enclosing = enclosing;
    details.start_slots = slots_for(options.view_mask);
    details.end_slots = slots_for(options.end_view_mask);
    details.by_host = by_host;
    details.child_dropped.store(false);
    details.ended_by_guest.store(false);
    PassRecord& record = block.records[place.pair];
    record.label = label;
    record.depth = static_cast<std::uint8_t>(depth);
    record.state.store((is_batch ? PassRecord::batch : 0) | PassRecord::open |
                       (timed ? PassRecord::stamped : 0));

    if constexpr (is_batch) {
      if (by_host) block.script.spoil();
    } else {
      place.lane->last = static_cast<PairIndex>(place.pair);
      const bool marked = begin_marker(commands, label);
      if (by_host && block.script.is_sound()) {
        const bool plain = options.is_default() && label != 0 && depth < deepest && !marked;
        block.script.begin_pass(plain ? PassKey::of(name) : PassKey{}, 2 * place.pair, timed);
        details.step = static_cast<std::uint16_t>(block.script.length());
      }
    }
    if (timed) device_.stamp(commands, pass.start_slot);
    return pass;
  }

  FRAMELEDGER_INLINE bool begin_marker([[maybe_unused]] Commands commands,
                                       [[maybe_unused]] LabelId label) noexcept {
    if constexpr (has_markers) {
      if (FRAMELEDGER_UNLIKELY(device_.has_markers())) {
        device_.begin_marker(commands, labels_[label].data());
        return true;
      }
    }
    return false;
  }

  FRAMELEDGER_HOT void close_pass(Commands commands, Handle handle) noexcept {
    const Pass pass = pass_of(handle);
    if (!is_current(pass)) return;  // if it has a slot, its own frame counts it as incomplete
    BlockType& block = open_block();
    const PairIndex pair = block.pair_at(pass.start_slot);
    PassRecord& record = block.records[pair];
    PassDetails& details = block.details[pair];
    const bool on_host_thread = pairs_.on_host_thread();
    if (FRAMELEDGER_UNLIKELY(script_thread_.acquire() != 0) &&
        (on_host_thread || details.by_host)) {
      return close_off_script(commands, handle, on_host_thread);
    }
    if (!record.is(PassRecord::open) || details.ended_by_guest.load()) return;
    record.change(PassRecord::open, PassRecord::ended);
    if (on_host_thread) block.script.end_pass(2U * pair);
    const std::uint32_t end_slot = pass.start_slot + details.start_slots;
    if (record.is(PassRecord::stamped)) device_.stamp(commands, end_slot);
    if constexpr (has_markers) {
      if (FRAMELEDGER_UNLIKELY(device_.has_markers()) && !record.is(PassRecord::batch))
        device_.end_marker(commands);
    }
  }

  /// For a pass that ends out of turn, or on another thread, while the host follows the script.
  FRAMELEDGER_NOINLINE void close_off_script(Commands commands, Handle handle,
                                             bool on_host_thread) noexcept {
    if (on_host_thread) {
      leave_script();
      return close_pass(commands, handle);
    }
    // The record's state is still that of the frame before, and is the host's to change.
    pairs_.lane();  // so that the script is not followed again
    BlockType& block = open_block();
    const std::uint32_t slot = pass_of(handle).start_slot;
    const PairIndex pair = block.pair_at(slot);
    if (!block.details[pair].ended_by_guest.exchange(true) &&
        block.records[pair].is(PassRecord::stamped)) {
      device_.stamp(commands, slot + 1);
    }
  }

  FRAMELEDGER_INLINE bool wants(std::uint32_t pair, LabelId label,
                                const PassOptions& options) noexcept {
    return options.timing == PassOptions::Timing::budgeted
               ? is_due(pair, label)
               : options.timing == PassOptions::Timing::always;
  }

  FRAMELEDGER_NOINLINE Pass drop(const Lane* lane, const PassOptions& options) noexcept {
    if (ticket_ != 0) {
      open_block().passes_dropped.fetch_add(1);
      const PairIndex parent =
          parent_of(options, lane != nullptr ? innermost_open(open_block(), *lane) : 0);
      open_block().details[parent].child_dropped.store(true);
    } else if (capacity_passes_ != 0 && !frame_untimed_) {
      stray_passes_.fetch_add(1);
    }
    return {0, ticket_};
  }

  LabelId fixed_labels_[MaxPasses]{};
  detail::Shared<LabelId> next_label_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
