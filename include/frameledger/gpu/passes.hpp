// The recording half of the GPU timer: begin_pass and end_pass, from any thread, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "frameledger/gpu/open_frame.hpp"
#include "frameledger/gpu/pass.hpp"
#include "frameledger/status.hpp"

namespace frameledger::gpu {

/// Use it through Timer. Passes are recorded between a frame's begin and end, never during them.
template <class Device, std::size_t MaxPasses, std::size_t MaxBlocks, std::size_t LabelCount>
class PassRecording : public OpenFrame<Device, MaxPasses, MaxBlocks, LabelCount> {
 public:
  static_assert(MaxPasses > 0 && MaxPasses < 0xFFFE);
  using Commands = typename Device::Commands;
  using LabelTable = Labels<LabelCount>;

  /// The label is copied. A pass that the budget skips still gets a handle, but no stamps.
  FRAMELEDGER_INLINE Pass begin_pass(Commands commands, std::string_view label,
                                     const PassOptions& options = {}) noexcept {
    if (!options.is_default())
      return {begin_labelled(commands, label, PassOptions(options)), ticket_};
    const std::uint32_t slot = follows_script() && is_next(label)
                                   ? take_step(commands)
                                   : begin_labelled(commands, label, default_options);
    return {slot, ticket_};
  }

  /// Gives the first pairs of every frame to a fixed list of passes, as SlotLayout lays them out.
  /// Labelled passes use the rest. Call it before the first frame.
  Status declare(std::initializer_list<std::string_view> labels) noexcept {
    return declare(labels.begin(), labels.size());
  }
  Status declare(const std::string_view* labels, std::size_t count) noexcept {
    if (capacity_passes_ == 0) return {};
    if (count > capacity_passes_) return {Error::over_capacity};
    leave_script();
    for (BlockType& block : blocks_) block.script.spoil();
    bool unused = ticket_ != 0;
    for (std::uint32_t pair = 1; unused && pair < pairs_.used(); ++pair) {
      unused = open_block().records[pair].state.load() == PassRecord::unused;
    }
    fixed_too_late_ = !unused;
    for (fixed_count_ = 0; fixed_count_ < count; ++fixed_count_) {
      fixed_labels_[fixed_count_] = labels_.intern(labels[fixed_count_]);
    }
    if (unused) pairs_.restart(1 + fixed_count_, 0, 1 + capacity_passes_);
    return {};
  }

  /// At most once a frame for each pass, and not under multiview.
  FRAMELEDGER_INLINE Pass begin_pass(Commands commands, FixedPass pass,
                                     const PassOptions& options = {}) noexcept {
    if (!options.is_default()) return {begin_fixed(commands, pass, PassOptions(options)), ticket_};
    const std::uint32_t slot =
        follows_script() &&
                FRAMELEDGER_LIKELY(step_->key.kind == std::uint64_t{PassKey::fixed} + pass.index) &&
                nests_as_before()
            ? take_step(commands)
            : begin_fixed(commands, pass, default_options);
    return {slot, ticket_};
  }

  /// May be in a later command buffer of the same queue and frame.
  FRAMELEDGER_INLINE void end_pass(Commands commands, Pass pass) noexcept {
    if (follows_script() && FRAMELEDGER_LIKELY(pass.ticket == ticket_) &&
        FRAMELEDGER_LIKELY(open_step_->start_slot == pass.start_slot)) {
      open_step_ = open_step_->enclosing;
      device_.stamp(commands, pass.start_slot + 1);
    } else {
      close_pass(commands, pass.start_slot, pass.ticket);
    }
  }

  /// Brackets one submission. The union of a frame's batches is its busy time. They are always
  /// timed, take a pair each, and are no passes: they have no label and no children.
  Pass begin_batch(Commands commands) noexcept {
    const PassOptions options{.top_level = true, .timing = PassOptions::Timing::always};
    const Place place = find_place(options);
    if (place.pair != 0)
      return {open_pass(commands, place, options, PassKey{}, PassRecord::batch), ticket_};
    if (ticket_ != 0) open_block().batch_dropped.store(true);
    return {drop(nullptr, options), ticket_};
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
      const std::uint8_t state = block.records[pair].state.load();
      if (state != PassRecord::unused && (state & PassRecord::batch) == 0) {
        visit(labels_[block.records[pair].label]);
      }
    }
  }

  Device& device() noexcept { return device_; }

 protected:
  using Base = OpenFrame<Device, MaxPasses, MaxBlocks, LabelCount>;
  using BlockType = Block<MaxPasses>;
  using Base::all_timed_in_, Base::blocks_, Base::capacity_passes_, Base::device_,
      Base::fixed_count_, Base::fixed_too_late_, Base::follows_script, Base::frame_number_,
      Base::frame_untimed_, Base::is_next, Base::labels_, Base::leave_script, Base::nests_as_before,
      Base::open_block, Base::open_step_, Base::pair_at, Base::pairs_, Base::pairs_in_use,
      Base::plan_, Base::script_thread_, Base::step_, Base::stray_passes_, Base::take_step,
      Base::ticket_;

 private:
  static constexpr bool has_markers = requires(Device & device) { device.has_markers(); };
  static constexpr PassOptions default_options{};

  struct Place {
    Lane* lane;
    std::uint32_t pair;
  };

  // Recording in full. A begin returns its start slot, or 0.

  static constexpr std::uint8_t slots_for(std::uint32_t view_mask) noexcept {
    if constexpr (requires { Device::one_slot_a_stamp; }) return 1;
    std::uint8_t views = 1;
    while ((view_mask &= view_mask - 1) != 0) ++views;
    return views;
  }

  static std::uint32_t pairs_needed(const PassOptions& options) noexcept {
    return (slots_for(options.view_mask) + slots_for(options.end_view_mask) + 1U) / 2;
  }

  bool is_current(Pass pass) const noexcept {
    return pass.ticket == ticket_ && pass && ticket_ != 0;
  }

  FRAMELEDGER_INLINE Lane* lane() noexcept {
    if (ticket_ == 0) return nullptr;
    if (follows_script()) leave_script();
    return pairs_.lane();
  }

  FRAMELEDGER_INLINE Place find_place(const PassOptions& options) noexcept {
    Lane* mine = lane();
    return {mine, mine != nullptr ? pairs_.take(*mine, pairs_needed(options)) : 0};
  }

  FRAMELEDGER_NOINLINE std::uint32_t begin_labelled(Commands commands, std::string_view label,
                                                    const PassOptions& options) noexcept {
    const Place place = find_place(options);
    if (place.pair == 0) return drop(place.lane, options);
    LabelId& id = open_block().records[place.pair].label;
    if (!labels_.is(id, label)) id = labels_.intern(label);
    return open_pass(commands, place, options, PassKey::of(label), 0);
  }

  FRAMELEDGER_NOINLINE std::uint32_t begin_fixed(Commands commands, FixedPass pass,
                                                 const PassOptions& options) noexcept {
    const Place place{lane(), pass.index + 1};
    if (place.lane == nullptr || pass.index >= fixed_count_ || fixed_too_late_ ||
        pairs_needed(options) > 1 ||
        open_block().records[place.pair].state.load() != PassRecord::unused) {
      return drop(place.lane, options);
    }
    open_block().records[place.pair].label = fixed_labels_[pass.index];
    return open_pass(commands, place, options, {{}, PassKey::fixed + pass.index}, 0);
  }

  /// Looked up here, not kept by end_pass, so that passes may end in any order, on any thread.
  PairIndex innermost_open(const Lane& lane) const noexcept {
    const PassRecord* records = open_block().records;
    PairIndex pair = lane.last;
    while (pair != 0 && ((records[pair].state.load() & PassRecord::open) == 0 ||
                         records[pair].ended_by_guest.load())) {
      pair = records[pair].enclosing;
    }
    return pair;
  }

  FRAMELEDGER_INLINE PairIndex parent_of(const PassOptions& options,
                                         PairIndex enclosing) const noexcept {
    if (options.top_level) return 0;
    return is_current(options.parent) ? pair_at(options.parent.start_slot) : enclosing;
  }

  FRAMELEDGER_INLINE std::uint32_t open_pass(Commands commands, Place place,
                                             const PassOptions& options, const PassKey& key,
                                             std::uint8_t batch) noexcept {
    BlockType& block = open_block();
    PassRecord& record = block.records[place.pair];
    const Pass pass{block.first_slot + 2 * place.pair, ticket_};
    const PairIndex enclosing = innermost_open(*place.lane);
    const PairIndex parent = parent_of(options, enclosing);
    const bool timed = batch != 0 || (record.label != 0 && wants(place.pair, record, options));
    record.enclosing = enclosing;
    record.parent = parent;
    record.by_host = place.lane == &pairs_.host();
    record.depth = 1;
    if (parent != 0) {
      record.depth =
          static_cast<std::uint8_t>(detail::smaller(block.records[parent].depth + 1, 255));
      block.nested.store(true);
    }
    record.start_slots = slots_for(options.view_mask);
    record.end_slots = slots_for(options.end_view_mask);
    record.child_dropped.store(false);
    record.ended_by_guest.store(false);
    record.state.store(
        static_cast<std::uint8_t>(PassRecord::open | batch | (timed ? PassRecord::stamped : 0) |
                                  (record.start_slots > 1 ? PassRecord::multiview : 0)));
    if (batch == 0) place.lane->last = static_cast<PairIndex>(place.pair);

    bool scriptable = options.is_default() && record.label != 0;
    if constexpr (has_markers) {
      if (device_.has_markers() && batch == 0) {
        device_.begin_marker(commands, labels_[record.label].data());
        scriptable = false;
      }
    }
    if (record.by_host) block.script.begin_pass(scriptable ? key : PassKey{}, pass.start_slot);
    if (timed) device_.stamp(commands, pass.start_slot);
    return pass.start_slot;
  }

  FRAMELEDGER_NOINLINE void close_pass(Commands commands, std::uint32_t start_slot,
                                       std::uint32_t ticket) noexcept {
    const Pass pass{start_slot, ticket};
    if (!is_current(pass)) return;  // if it has a slot, its own frame counts it as incomplete
    BlockType& block = open_block();
    PassRecord& record = block.records[pair_at(pass.start_slot)];
    if (pairs_.on_host_thread()) {
      leave_script();
    } else if (script_thread_.acquire() != 0 && record.by_host) {
      // The record's state is still that of the frame before, and is the host's to change.
      pairs_.lane();  // so that the script is not followed again
      if (!record.ended_by_guest.exchange(true)) device_.stamp(commands, pass.start_slot + 1);
      return;
    }
    const std::uint8_t state = record.state.load();
    if ((state & PassRecord::open) == 0 || record.ended_by_guest.load()) return;
    record.state.store(static_cast<std::uint8_t>(state + PassRecord::ended - PassRecord::open));
    if (pairs_.on_host_thread()) block.script.end_pass(pass.start_slot);
    if ((state & PassRecord::stamped) != 0) {
      device_.stamp(commands, pass.start_slot + record.start_slots);
    }
    if constexpr (has_markers) {
      if (device_.has_markers() && (state & PassRecord::batch) == 0) device_.end_marker(commands);
    }
  }

  FRAMELEDGER_INLINE bool wants(std::uint32_t pair, const PassRecord& record,
                                const PassOptions& options) noexcept {
    if (options.timing != PassOptions::Timing::budgeted) {
      return options.timing == PassOptions::Timing::always;
    }
    if (plan_.count == Plan::every_pass) return true;
    if (plan_.count == 0) return false;
    detail::Shared<std::uint32_t>& last_timed = last_timed_[record.label];
    const std::uint32_t waited =
        detail::smaller(frame_number_ - last_timed.load(), frame_number_ - all_timed_in_);
    if (!plan_.includes(pair - 1) && waited < Budget::overdue_frames) return false;
    last_timed.store(frame_number_);
    return true;
  }

  FRAMELEDGER_NOINLINE std::uint32_t drop(const Lane* lane, const PassOptions& options) noexcept {
    if (ticket_ != 0) {
      open_block().passes_dropped.fetch_add(1);
      const PairIndex parent = parent_of(options, lane != nullptr ? innermost_open(*lane) : 0);
      open_block().records[parent].child_dropped.store(true);
    } else if (capacity_passes_ != 0 && !frame_untimed_) {
      stray_passes_.fetch_add(1);
    }
    return 0;
  }

  LabelId fixed_labels_[MaxPasses]{};
  detail::Shared<std::uint32_t> last_timed_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
