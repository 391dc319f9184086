// The recording half of the GPU timer: begin_pass and end_pass, from any thread, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "frameledger/gpu/block.hpp"
#include "frameledger/status.hpp"

namespace frameledger::gpu {

/// An open pass. It converts to false if the timer was disabled or full, and then ending it does
/// nothing.
struct Pass {
  std::uint32_t start_slot = 0;  ///< even, and counted from the start of the heap
  std::uint32_t ticket = 0;      ///< ties it to one frame of one timer

  explicit operator bool() const noexcept { return ticket != 0; }
};

/// A pass of the list given to declare().
struct FixedPass {
  std::uint32_t index;
};

struct PassOptions {
  enum class Timing : std::uint8_t { budgeted, always, never };

  /// By default a pass is a child of the one that its thread has open. Name the parent for a
  /// secondary command buffer that another thread records.
  Pass parent{};
  /// For a pass that is recorded inside another, but does not run inside it.
  bool top_level = false;
  /// The view masks in force where the pass begins and ends. Each view takes a slot.
  std::uint32_t view_mask = 0;
  std::uint32_t end_view_mask = view_mask;
  Timing timing = Timing::budgeted;
};

/// Use it through Timer. Passes are recorded between a frame's begin and end, never during them.
template <class Device, std::size_t MaxPasses, std::size_t MaxBlocks, std::size_t LabelCount>
class PassRecording {
 public:
  static_assert(MaxPasses > 0 && MaxPasses < 0xFFFE);
  using Commands = typename Device::Commands;
  using LabelTable = Labels<LabelCount>;

  /// The label is copied. A pass that the budget skips still gets a handle, but no stamps.
  FRAMELEDGER_INLINE Pass begin_pass(Commands commands, std::string_view label,
                                     const PassOptions& options = {}) noexcept {
    const Place place = find_place(options);
    if (place.pair == 0) [[unlikely]] {
      return drop(place.lane);
    }
    LabelId& id = open_block().records[place.pair].label;
    if (!labels_.is(id, label)) [[unlikely]] {
      id = labels_.intern(label);
    }
    return open_pass(commands, place, options, 0);
  }

  /// Gives the first pairs of every frame to a fixed list of passes, as SlotLayout lays them out.
  /// Labelled passes use the rest. Call it before the first frame.
  Status declare(std::initializer_list<std::string_view> labels) noexcept {
    return declare(labels.begin(), labels.size());
  }
  Status declare(const std::string_view* labels, std::size_t count) noexcept {
    if (capacity_passes_ == 0) return {};
    if (count > capacity_passes_) return {Error::over_capacity};
    for (fixed_count_ = 0; fixed_count_ < count; ++fixed_count_) {
      fixed_labels_[fixed_count_] = labels_.intern(labels[fixed_count_]);
    }
    if (ticket_ != 0) pairs_.restart(1 + fixed_count_, 1 + capacity_passes_);
    return {};
  }

  /// At most once a frame for each pass, and not under multiview.
  FRAMELEDGER_INLINE Pass begin_pass(Commands commands, FixedPass pass,
                                     const PassOptions& options = {}) noexcept {
    const Place place{ticket_ != 0 ? pairs_.lane() : nullptr, pass.index + 1};
    if (place.lane == nullptr || pass.index >= fixed_count_ || pairs_needed(options) > 1 ||
        open_block().records[place.pair].state.load() != PassRecord::unused) [[unlikely]] {
      return drop(place.lane);
    }
    open_block().records[place.pair].label = fixed_labels_[pass.index];
    return open_pass(commands, place, options, 0);
  }

  /// May be in a later command buffer of the same queue and frame.
  FRAMELEDGER_INLINE void end_pass(Commands commands, Pass pass) noexcept {
    if (!is_current(pass)) [[unlikely]] {
      return;  // if it has a slot, its own frame counts it as incomplete
    }
    PassRecord& record = open_block().records[pair_of(pass)];
    const std::uint8_t state = record.state.load();
    if ((state & PassRecord::open) == 0) [[unlikely]] {
      return;
    }
    record.state.store(static_cast<std::uint8_t>(state + PassRecord::ended - PassRecord::open));
    if ((state & PassRecord::stamped) != 0) [[likely]] {
      device_.stamp(commands, pass.start_slot + record.start_slots);
    }
    if constexpr (has_markers) {
      if (device_.has_markers() && (state & PassRecord::batch) == 0) [[unlikely]] {
        device_.end_marker(commands);
      }
    }
  }

  /// Brackets one submission. The union of a frame's batches is its busy time. They are always
  /// timed, take a pair each, and are no passes: they have no label and no children.
  Pass begin_batch(Commands commands) noexcept {
    const PassOptions options{.top_level = true, .timing = PassOptions::Timing::always};
    const Place place = find_place(options);
    if (place.pair != 0) return open_pass(commands, place, options, PassRecord::batch);
    if (ticket_ != 0) open_block().batch_dropped.store(true);
    return drop(nullptr);
  }
  void end_batch(Commands commands, Pass batch) noexcept { end_pass(commands, batch); }

  /// The passes that the open frame times.
  const Plan& plan() const noexcept { return plan_; }

  /// The slot that the next pass would start at. Not while other threads record.
  std::uint32_t next_slot() const noexcept {
    return ticket_ != 0 ? open_block().first_slot + 2 * pairs_.used() : 0;
  }

  /// Calls `visit(label)` for each pass of the frame that was recorded last, in slot order.
  template <class Visit>
  void for_each_label(Visit&& visit) const {
    const BlockType& block = open_block();
    for (std::uint32_t pair = 1; pair < (ticket_ != 0 ? pairs_.used() : block.pairs); ++pair) {
      const std::uint8_t state = block.records[pair].state.load();
      if (state != PassRecord::unused && (state & PassRecord::batch) == 0) {
        visit(labels_[block.records[pair].label]);
      }
    }
  }

  Device& device() noexcept { return device_; }

 protected:
  using BlockType = Block<MaxPasses>;

  FRAMELEDGER_INLINE BlockType& open_block() noexcept { return blocks_[open_index_]; }
  FRAMELEDGER_INLINE const BlockType& open_block() const noexcept { return blocks_[open_index_]; }

  std::uint32_t ticket_ = 0;  // 0 while no frame is open
  std::uint32_t open_index_ = 0;
  std::uint32_t capacity_passes_ = 0;  // 0 when disabled
  std::uint32_t fixed_count_ = 0;
  std::uint32_t frame_number_ = 0;
  std::uint32_t all_timed_in_ = 0;  // the last frame that timed every pass
  bool frame_untimed_ = false;      // its passes are not counted one by one
  Plan plan_{0, 0};
  Device device_{};
  PairAllocator pairs_;
  detail::Shared<std::uint32_t> stray_passes_{};
  BlockType blocks_[MaxBlocks]{};
  LabelTable labels_{};

 private:
  static constexpr bool has_markers = requires(Device & device) { device.has_markers(); };

  struct Place {
    Lane* lane;
    std::uint32_t pair;
  };

  FRAMELEDGER_INLINE static constexpr std::uint8_t slots_for(std::uint32_t view_mask) noexcept {
    std::uint8_t views = 1;
    while ((view_mask &= view_mask - 1) != 0) ++views;
    return views;
  }

  FRAMELEDGER_INLINE static std::uint32_t pairs_needed(const PassOptions& options) noexcept {
    return (slots_for(options.view_mask) + slots_for(options.end_view_mask) + 1U) / 2;
  }

  FRAMELEDGER_INLINE bool is_current(Pass pass) const noexcept {
    return pass.ticket == ticket_ && pass;
  }

  FRAMELEDGER_INLINE PairIndex pair_of(Pass pass) const noexcept {
    return static_cast<PairIndex>((pass.start_slot - open_block().first_slot) / 2);
  }

  FRAMELEDGER_INLINE Place find_place(const PassOptions& options) noexcept {
    Lane* lane = ticket_ != 0 ? pairs_.lane() : nullptr;
    return {lane, lane != nullptr ? pairs_.take(*lane, pairs_needed(options)) : 0};
  }

  /// Looked up here, not kept by end_pass, so that passes may end in any order, on any thread.
  FRAMELEDGER_INLINE PairIndex innermost_open(const Lane& lane) const noexcept {
    const PassRecord* records = open_block().records;
    PairIndex pair = lane.last;
    while (pair != 0 && (records[pair].state.load() & PassRecord::open) == 0) {
      pair = records[pair].enclosing;
    }
    return pair;
  }

  FRAMELEDGER_INLINE Pass open_pass(Commands commands, Place place, const PassOptions& options,
                                    std::uint8_t batch) noexcept {
    BlockType& block = open_block();
    PassRecord& record = block.records[place.pair];
    const Pass pass{block.first_slot + 2 * place.pair, ticket_};
    const PairIndex enclosing = innermost_open(*place.lane);
    const PairIndex parent = options.top_level            ? PairIndex{0}
                             : is_current(options.parent) ? pair_of(options.parent)
                                                          : enclosing;
    const bool timed = batch != 0 || (record.label != 0 && wants(place.pair, record, options));
    record.enclosing = enclosing;
    record.parent = parent;
    record.depth = parent == 0 ? std::uint8_t{1} : deeper(block.records[parent].depth);
    record.start_slots = slots_for(options.view_mask);
    record.end_slots = slots_for(options.end_view_mask);
    record.child_dropped.store(false);
    record.state.store(
        static_cast<std::uint8_t>(PassRecord::open | batch | (timed ? PassRecord::stamped : 0)));
    if (batch == 0) place.lane->last = static_cast<PairIndex>(place.pair);
    if constexpr (has_markers) {
      if (device_.has_markers() && batch == 0) [[unlikely]] {
        device_.begin_marker(commands, labels_[record.label].data());
      }
    }
    if (timed) [[likely]] {
      device_.stamp(commands, pass.start_slot);
    }
    return pass;
  }

  static std::uint8_t deeper(std::uint8_t depth) noexcept {
    return static_cast<std::uint8_t>(detail::smaller(depth + 1, 255));
  }

  FRAMELEDGER_INLINE bool wants(std::uint32_t pair, const PassRecord& record,
                                const PassOptions& options) noexcept {
    if (options.timing != PassOptions::Timing::budgeted) {
      return options.timing == PassOptions::Timing::always;
    }
    if (plan_.count == Plan::every_pass) [[likely]] {
      return true;
    }
    if (plan_.count == 0) return false;
    detail::Shared<std::uint32_t>& last_timed = last_timed_[record.label];
    const bool overdue =
        frame_number_ - detail::larger(last_timed.load(), all_timed_in_) >= Budget::overdue_frames;
    if (!plan_.includes(pair - 1) && !overdue) return false;
    last_timed.store(frame_number_);
    return true;
  }

  FRAMELEDGER_NOINLINE Pass drop(const Lane* lane) noexcept {
    if (ticket_ != 0) {
      open_block().passes_dropped.fetch_add(1);
      if (lane != nullptr) open_block().records[innermost_open(*lane)].child_dropped.store(true);
    } else if (capacity_passes_ != 0 && !frame_untimed_) {
      stray_passes_.fetch_add(1);
    }
    return {};
  }

  LabelId fixed_labels_[MaxPasses]{};
  detail::Shared<std::uint32_t> last_timed_[1 + LabelCount]{};
};

/// Times the commands that are recorded while it lives.
template <class Timer>
class [[nodiscard]] PassScope {
 public:
  template <class Label>
  FRAMELEDGER_INLINE PassScope(Timer& timer, typename Timer::Commands commands, const Label& label,
                               const PassOptions& options = {}) noexcept
      : timer_(timer), commands_(commands), pass_(timer.begin_pass(commands, label, options)) {}
  PassScope(const PassScope&) = delete;
  PassScope& operator=(const PassScope&) = delete;
  FRAMELEDGER_INLINE ~PassScope() { timer_.end_pass(commands_, pass_); }

  Pass pass() const noexcept { return pass_; }

 private:
  Timer& timer_;
  typename Timer::Commands commands_;
  Pass pass_;
};

}  // namespace frameledger::gpu
