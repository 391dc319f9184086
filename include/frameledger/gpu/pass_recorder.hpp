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
  PassSlots widths{1, 1};
  PassOptions::Timing timing = PassOptions::Timing::budgeted;
};

/// Each `begin` gives the pass's pair, or 0 if it was dropped. They and end() are for any thread.
template <std::size_t MaxPasses, std::size_t NameRoom>
class PassRecorder {
 public:
  using List = PassList<MaxPasses>;
  using Names = Labels<PassNames<NameRoom>::capacity>;

  /// Call it early, before begin_frame().
  FRAMELEDGER_INLINE void prefetch() const noexcept {
    detail::prefetch(&rotation_);
    threads_.prefetch();
    names_.prefetch();
  }

  /// `expected` is how many pairs the frame before used, or 0.
  FRAMELEDGER_INLINE void begin_frame(List& list, std::uint32_t capacity, Plan plan,
                                      std::uint32_t expected = 0) noexcept {
    rotation_.begin_frame(plan);
    list.restart(capacity, expected);
    list.reserve(fixed_count_, threads_.begin_frame().supply);
  }

  /// At most MaxPasses. The list holds from the next frame on.
  void declare(std::span<const std::string_view> labels) noexcept {
    fixed_count_ = 0;
    for (const std::string_view label : labels) fixed_[fixed_count_++] = names_.find(label, 0);
  }
  /// Makes that list hold for the open frame too, if no pass has begun in it.
  void reserve_fixed(List& list) noexcept {
    if (list.count_begun() == 0) list.reserve(fixed_count_, threads_.begin_frame().supply);
  }
  std::uint32_t fixed_passes() const noexcept { return fixed_count_; }

  FRAMELEDGER_INLINE std::uint32_t begin(List& list, std::string_view label,
                                         const PassRequest& request) noexcept {
    return request.widths.is_wide() ? claim(list, label, request) : take(list, label, request);
  }

  std::uint32_t begin(List& list, FixedPass pass, const PassRequest& request) noexcept {
    RecordingThread* const thread = threads_.join();
    const bool declared = pass.index < detail::smaller(list.fixed_passes(), fixed_count_);
    if (thread == nullptr || !declared || fixed_[pass.index] == 0 || request.widths.is_wide() ||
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
    list.records[pair].state.store(PassRecord::stamped | PassRecord::batch);
    return pair;
  }

  /// Returns the state that the pass had, or 0 if it has ended before.
  static std::uint8_t end(PassRecord& record) noexcept { return record.end(); }

  const Names& names() const noexcept { return names_.table(); }

 private:
  struct Nesting {
    std::size_t enclosing;
    std::size_t parent;
  };

  /// Looked up, not kept by end(), so that passes may end in any order and on any thread.
  FRAMELEDGER_INLINE static Nesting nest(const List& list, std::size_t pair,
                                         const PassRequest& request) noexcept {
    while (!list.records[pair].is(PassRecord::open)) pair = list.records[pair].enclosing;
    return {pair, request.parent == PassRequest::enclosing ? pair : request.parent};
  }

  /// What is rare is left to other functions, which this one ends in. So it saves few registers.
  FRAMELEDGER_NOINLINE std::uint32_t take(List& list, std::string_view label,
                                          const PassRequest& request) noexcept {
    RecordingThread* const thread = threads_.find();
    if (thread == nullptr || thread->supply.is_empty()) [[unlikely]] {
      return claim(list, label, request);
    }
    return write(list, label, request, *thread, thread->supply.take(1));
  }

  FRAMELEDGER_NOINLINE std::uint32_t claim(List& list, std::string_view label,
                                           const PassRequest& request) noexcept {
    // The frame's thread has just written these, so another thread misses them all.
    detail::prefetch(&rotation_);
    detail::prefetch(&list);
    detail::prefetch(list.records);
    RecordingThread* const thread = threads_.join();
    if (thread == nullptr) return drop(list, thread, request, label, 0);
    const std::uint32_t pairs = request.widths.pairs();
    if (!list.refill(thread->supply, pairs)) return drop(list, thread, request, label, pairs);
    const std::uint32_t pair = write(list, label, request, *thread, thread->supply.take(pairs));
    if (request.widths.is_wide()) list.widen(pair, request.widths);
    return pair;
  }

  FRAMELEDGER_INLINE std::uint32_t write(List& list, std::string_view label,
                                         const PassRequest& request, RecordingThread& thread,
                                         std::uint32_t pair) noexcept {
    const Nesting nesting = nest(list, thread.last_pair, request);
    thread.last_pair = static_cast<PairIndex>(pair);
    PassRecord& record = list.records[pair];
    record.parent = static_cast<PairIndex>(nesting.parent);
    record.enclosing = static_cast<PairIndex>(nesting.enclosing);
    const LabelId name = names_.guess(thread.last_name);
    if (!names().is(name, label, list.records[nesting.parent].name)) [[unlikely]] {
      return look_up(list, label, request, thread);
    }
    return open(record, pair, thread, name, request.timing);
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
    record.state.store(PassRecord::open);
    return pair;
  }

  FRAMELEDGER_INLINE std::uint32_t open(PassRecord& record, std::uint32_t pair,
                                        RecordingThread& thread, LabelId name,
                                        PassOptions::Timing timing) noexcept {
    using Timing = PassOptions::Timing;
    record.depth = names().depth(name);
    thread.last_name = record.name = name;
    names().prefetch(names_.guess(name));  // it is cold, and the host's commands hide the wait
    const bool timed = timing == Timing::budgeted
                           ? rotation_.is_due(pair - 1, names_.last_timed(name))
                           : timing == Timing::always;
    constexpr std::uint8_t begun = PassRecord::open | PassRecord::named;
    record.state.store(timed ? begun | PassRecord::stamped : begun);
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

  Rotation rotation_;
  std::uint32_t fixed_count_ = 0;
  RecordingThreads threads_;
  PassNames<NameRoom> names_;
  LabelId fixed_[MaxPasses]{};
};

}  // namespace frameledger::gpu
