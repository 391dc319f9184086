// Writes passes into a frame's list: finds each one's pair of slots, parent and name, and decides
// whether it is timed. It is part of a Timer, and also serves a host that writes its own stamps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "frameledger/detail/gpu/pass_list.hpp"
#include "frameledger/detail/gpu/pass_names.hpp"
#include "frameledger/detail/gpu/recording_threads.hpp"
#include "frameledger/detail/gpu/rotation.hpp"
#include "frameledger/gpu/pass.hpp"

namespace frameledger::gpu {

/// PassOptions, in pairs and slots.
struct PassRequest {
  static constexpr std::uint32_t enclosing = ~std::uint32_t{0};

  std::uint32_t parent = enclosing;
  std::uint8_t start_slots = 1;
  std::uint8_t end_slots = 1;
  PassOptions::Timing timing = PassOptions::Timing::budgeted;
};

/// Each `begin` gives the pass's pair, or 0 if it was dropped. They and end() are for any thread.
template <std::size_t MaxPasses, std::size_t NameRoom>
class PassRecorder {
 public:
  using List = PassList<MaxPasses>;
  using Names = Labels<PassNames<NameRoom>::capacity>;

  /// `expected` is how many pairs the frame before used, or 0.
  void begin_frame(List& list, std::uint32_t capacity, Plan plan,
                   std::uint32_t expected = 0) noexcept {
    list.restart(capacity, fixed_count_, expected);
    threads_.restart();
    rotation_.begin_frame(plan);
  }

  /// At most MaxPasses. The list holds from the next frame on.
  void declare(std::span<const std::string_view> labels) noexcept {
    fixed_count_ = 0;
    for (const std::string_view label : labels) fixed_[fixed_count_++] = names_.find(label, 0, 0);
  }
  std::uint32_t fixed_passes() const noexcept { return fixed_count_; }

  FRAMELEDGER_INLINE std::uint32_t begin(List& list, std::string_view label,
                                         PassRequest request) noexcept {
    RecordingThread* const thread = threads_.find();
    const std::uint32_t count = pairs_for(request.start_slots, request.end_slots);
    const std::uint32_t pair = thread != nullptr ? list.claim(thread->supply, count) : 0;
    if (pair == 0) return drop(list, thread, request, label, thread != nullptr ? count : 0);
    return write(list, pair, *thread, label, request);
  }

  std::uint32_t begin(List& list, FixedPass pass, PassRequest request) noexcept {
    RecordingThread* const thread = threads_.find();
    const bool declared = pass.index < detail::smaller(list.fixed_passes(), fixed_count_);
    if (thread == nullptr || !declared || fixed_[pass.index] == 0 ||
        pairs_for(request.start_slots, request.end_slots) > 1 ||
        list.records[1 + pass.index].was_begun()) {
      return drop(list, thread, request, {}, 0);
    }
    return write(list, 1 + pass.index, *thread, names()[fixed_[pass.index]], request);
  }

  std::uint32_t begin_batch(List& list) noexcept {
    RecordingThread* const thread = threads_.find();
    const std::uint32_t pair = thread != nullptr ? list.claim(thread->supply, 1) : 0;
    if (pair == 0) {
      list.batch_dropped.store(true);
      list.dropped.fetch_add(1);
      list.pairs_short.fetch_add(1);
      return 0;
    }
    PassRecord& record = list.records[pair];
    record.name = record.parent = 0;
    record.start_slots = record.end_slots = 1;
    record.state.store(PassRecord::open | PassRecord::stamped | PassRecord::batch);
    return pair;
  }

  /// False if the pass has ended before.
  static bool end(PassRecord& record) noexcept {
    const std::uint8_t state = record.state.load();
    if ((state & PassRecord::open) == 0) return false;
    record.state.store(state ^ (PassRecord::open | PassRecord::ended));
    return true;
  }

  const Names& names() const noexcept { return names_.table(); }

 private:
  /// Looked up, not kept by end(), so that passes may end in any order and on any thread.
  static PairIndex innermost_open(const List& list, PairIndex pair) noexcept {
    while (!list.records[pair].is(PassRecord::open)) pair = list.records[pair].enclosing;
    return pair;
  }

  static PairIndex parent_for(PassRequest request, PairIndex enclosing) noexcept {
    return request.parent == PassRequest::enclosing ? enclosing
                                                    : static_cast<PairIndex>(request.parent);
  }

  FRAMELEDGER_INLINE std::uint32_t write(List& list, std::uint32_t pair, RecordingThread& thread,
                                         std::string_view label, PassRequest request) noexcept {
    using Timing = PassOptions::Timing;
    const PairIndex enclosing = innermost_open(list, thread.last_pair);
    const PairIndex parent = parent_for(request, enclosing);
    LabelId name = names_.find(label, list.records[parent].name, thread.last_name);
    std::uint8_t state = PassRecord::open;
    if (name == 0) {
      name = names_.stand_in(list.records[parent].name);
      state |= PassRecord::unnamed;
    } else if (request.timing == Timing::budgeted ? rotation_.is_due(pair - 1, name)
                                                  : request.timing == Timing::always) {
      state |= PassRecord::stamped;
    }
    PassRecord& record = list.records[pair];
    record.name = name;
    record.parent = parent;
    record.enclosing = enclosing;
    record.start_slots = request.start_slots;
    record.end_slots = request.end_slots;
    record.child_dropped.store(false);
    record.state.store(state);
    thread.last_pair = static_cast<PairIndex>(pair);
    thread.last_name = name;
    return pair;
  }

  /// `pairs_short` is 0 unless more room would have saved the pass.
  FRAMELEDGER_NOINLINE std::uint32_t drop(List& list, const RecordingThread* thread,
                                          PassRequest request, std::string_view label,
                                          std::uint32_t pairs_short) noexcept {
    const PairIndex enclosing = thread != nullptr ? innermost_open(list, thread->last_pair) : 0;
    PassRecord& parent = list.records[parent_for(request, enclosing)];
    parent.child_dropped.store(true);
    list.dropped.fetch_add(1);
    if (pairs_short != 0 && list.pairs_short.fetch_add(pairs_short) == 0) {
      list.first_without_slot.store(names_.find(label, parent.name, 0));
    }
    return 0;
  }

  RecordingThreads threads_;
  Rotation<Names::capacity> rotation_;
  PassNames<NameRoom> names_;
  std::uint32_t fixed_count_ = 0;
  LabelId fixed_[MaxPasses]{};
};

}  // namespace frameledger::gpu
