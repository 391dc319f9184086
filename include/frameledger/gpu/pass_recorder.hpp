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
  std::uint8_t pairs = 1;  ///< that those take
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
    threads_.begin_frame();
    rotation_.begin_frame(plan);
  }

  /// At most MaxPasses. The list holds from the next frame on.
  void declare(std::span<const std::string_view> labels) noexcept {
    fixed_count_ = 0;
    for (const std::string_view label : labels) fixed_[fixed_count_++] = names_.find(label, 0);
  }
  std::uint32_t fixed_passes() const noexcept { return fixed_count_; }

  /// What is rare is left to other functions, which this one ends in. So it saves few registers.
  FRAMELEDGER_NOINLINE std::uint32_t begin(List& list, std::string_view label,
                                           const PassRequest& request) noexcept {
    RecordingThread* const thread = threads_.find();
    if (thread == nullptr || !thread->supply.has(request.pairs))
      return refill(list, label, request);
    return write(list, label, request, *thread, thread->supply.take(request.pairs));
  }

  std::uint32_t begin(List& list, FixedPass pass, const PassRequest& request) noexcept {
    RecordingThread* const thread = threads_.join();
    const bool declared = pass.index < detail::smaller(list.fixed_passes(), fixed_count_);
    if (thread == nullptr || !declared || fixed_[pass.index] == 0 || request.pairs > 1 ||
        list.records[1 + pass.index].was_begun()) {
      return drop(list, thread, request, {}, 0);
    }
    return write(list, names()[fixed_[pass.index]], request, *thread, 1 + pass.index);
  }

  std::uint32_t begin_batch(List& list) noexcept {
    RecordingThread* const thread = threads_.join();
    if (thread == nullptr || !list.refill(thread->supply, 1)) {
      list.batch_dropped.store(true);
      list.dropped.fetch_add(1);
      list.pairs_short.fetch_add(1);
      return 0;
    }
    const std::uint32_t pair = thread->supply.take(1);
    PassRecord& record = list.records[pair];
    record.start_slots = record.end_slots = 1;
    record.state.store(PassRecord::stamped | PassRecord::batch);
    return pair;
  }

  /// Returns the state that the pass had, or 0 if it has ended before.
  static std::uint8_t end(PassRecord& record) noexcept {
    const std::uint8_t state = record.state.load();
    if ((state & PassRecord::ended) != 0) return 0;
    record.state.store((state & ~PassRecord::open) | PassRecord::ended);
    return state;
  }

  const Names& names() const noexcept { return names_.table(); }

 private:
  struct Nesting {
    std::size_t enclosing;
    std::size_t parent;
  };

  /// Looked up, not kept by end(), so that passes may end in any order and on any thread.
  static Nesting nest(const List& list, std::size_t pair, const PassRequest& request) noexcept {
    while (!list.records[pair].is(PassRecord::open)) pair = list.records[pair].enclosing;
    return {pair, request.parent == PassRequest::enclosing ? pair : request.parent};
  }

  FRAMELEDGER_NOINLINE std::uint32_t refill(List& list, std::string_view label,
                                            const PassRequest& request) noexcept {
    RecordingThread* const thread = threads_.join();
    if (thread == nullptr) return drop(list, thread, request, label, 0);
    if (list.refill(thread->supply, request.pairs)) return begin(list, label, request);
    return drop(list, thread, request, label, request.pairs);
  }

  FRAMELEDGER_INLINE std::uint32_t write(List& list, std::string_view label,
                                         const PassRequest& request, RecordingThread& thread,
                                         std::uint32_t pair) noexcept {
    const Nesting nesting = nest(list, thread.last_pair, request);
    thread.last_pair = static_cast<PairIndex>(pair);
    PassRecord& record = list.records[pair];
    record.parent = static_cast<PairIndex>(nesting.parent);
    record.enclosing = static_cast<PairIndex>(nesting.enclosing);
    record.start_slots = request.start_slots;
    record.end_slots = request.end_slots;
    const LabelId name = names_.guess(thread.last_name);
    if (names().is(name, label, list.records[nesting.parent].name)) {
      return open(record, pair, thread, name, request.timing);
    }
    return look_up(list, label, request, thread);
  }

  /// For the thread's last pass, whose name was not the one that was guessed.
  FRAMELEDGER_NOINLINE std::uint32_t look_up(List& list, std::string_view label,
                                             const PassRequest& request,
                                             RecordingThread& thread) noexcept {
    const std::uint32_t pair = thread.last_pair;
    PassRecord& record = list.records[pair];
    const LabelId parent = list.records[record.parent].name;
    const LabelId name = names_.find(label, parent, thread.last_name);
    if (name != 0) return open(record, pair, thread, name, request.timing);
    thread.last_name = record.name = names_.stand_in(parent);
    record.state.store(PassRecord::open | PassRecord::unnamed);
    return pair;
  }

  FRAMELEDGER_INLINE std::uint32_t open(PassRecord& record, std::uint32_t pair,
                                        RecordingThread& thread, LabelId name,
                                        PassOptions::Timing timing) noexcept {
    using Timing = PassOptions::Timing;
    thread.last_name = record.name = name;
    record.depth = names().depth(name);
    const bool timed =
        timing == Timing::budgeted ? rotation_.is_due(pair - 1, name) : timing == Timing::always;
    record.state.store(timed ? PassRecord::open | PassRecord::stamped : PassRecord::open);
    names().prefetch(names_.guess(name));  // it is cold, and the host's commands hide the wait
    return pair;
  }

  /// `pairs_short` is 0 unless more room would have saved the pass.
  std::uint32_t drop(List& list, const RecordingThread* thread, const PassRequest& request,
                     std::string_view label, std::uint32_t pairs_short) noexcept {
    const std::size_t parent =
        nest(list, thread != nullptr ? thread->last_pair : 0, request).parent;
    list.child_dropped[parent].store(true);
    list.dropped.fetch_add(1);
    if (pairs_short != 0 && list.pairs_short.fetch_add(pairs_short) == 0) {
      list.first_without_slot.store(names_.find(label, list.records[parent].name));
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
