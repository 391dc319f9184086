// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Counts pairs of slots from the frame's first. Pair 0 is the whole frame.
using PairIndex = std::uint16_t;

struct PairRange {
  std::uint32_t first;
  std::uint32_t end;
};

/// The slots that a pass's two stamps take: one for each view, under multiview.
struct PassSlots {
  std::uint8_t start;
  std::uint8_t end;

  constexpr std::uint32_t pairs() const noexcept { return (start + end + 1U) / 2; }
  constexpr bool is_wide() const noexcept { return start != 1 || end != 1; }
};

struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,  ///< never set for a batch
    ended = 2,
    stamped = 4,
    batch = 8,   ///< a submission, not a pass
    named = 16,  ///< a pass whose label found room
    wide = 32,   ///< its stamps take more than a pair
  };

  LabelId name;
  PairIndex parent;
  PairIndex enclosing;  ///< the pass that its thread had open, which is usually the parent
  std::uint8_t depth;
  detail::Shared<std::uint8_t> state;

  bool is(State flag) const noexcept { return (state.load() & flag) != 0; }
  bool was_begun() const noexcept { return state.load() != unused; }

  /// Returns the state that it had, or 0 if it has ended before.
  std::uint8_t end() noexcept {
    const std::uint8_t before = state.load();
    if ((before & ended) != 0) return 0;
    state.store((before & ~open) | ended);
    return before;
  }
};

/// The pairs that one thread has claimed and not yet used.
struct PairSupply {
  std::uint32_t next;
  std::uint32_t end;
  std::uint32_t claimed;   ///< so far in this frame
  std::uint32_t expected;  ///< what it used in the frame before

  bool is_empty() const noexcept { return next == end; }
  bool has(std::uint32_t count) const noexcept { return next + count <= end; }
  /// The first of `count` adjacent pairs.
  std::uint32_t take(std::uint32_t count) noexcept { return (next += count) - count; }
  std::uint32_t used() const noexcept { return claimed - (end - next); }
};

/// A pass's record is at the index of its pair. Any thread may claim pairs, with no lock.
template <std::size_t MaxPasses>
class PassList {
 public:
  static_assert(MaxPasses > 0 && MaxPasses < 0xFFFE);

  /// Empties the list, which then has room for `capacity` pairs, and is likely to need `expected`.
  void restart(std::uint32_t capacity, std::uint32_t expected) noexcept {
    ample_until_ = expected != 0 && expected <= capacity / 2 ? capacity / 2 : 0;
    limit_ = 1 + capacity;
    if (dropped.load() != 0) [[unlikely]] {
      forget_drops();
    }
    records[0].state.store(PassRecord::open);
    fixed_ = 0;
    claimed_.store(1);
  }

  /// Keeps the first pairs for fixed passes, and gives `supply` those after them that it is likely
  /// to need, up to a quarter of the room. No pass may have begun, and no other thread may record.
  void reserve(std::uint32_t fixed_passes, PairSupply& supply) noexcept {
    fixed_ = fixed_passes;
    supply.next = 1 + fixed_passes;
    supply.claimed =
        supply.next < ample_until_ ? detail::smaller(supply.expected, ample_until_ / 2) : 0;
    supply.end = supply.next + supply.claimed;
    claimed_.store(supply.end);
    clear(1, supply.end);
  }

  /// Gives a supply `count` adjacent pairs, or returns false if there are not that many left.
  ///
  /// An atomic add costs as much as the rest of a pass, and far more while threads compete. So a
  /// thread claims pairs that it is likely to need. They may go unused, so only while room is
  /// ample.
  bool refill(PairSupply& supply, std::uint32_t count) noexcept {
    if (supply.has(count)) return true;
    constexpr std::uint32_t most_ahead = 31;
    const std::uint32_t likely = supply.claimed < supply.expected
                                     ? supply.expected - supply.claimed - 1
                                     : supply.claimed - supply.expected;
    const std::uint32_t ahead =
        claimed_.load() < ample_until_ ? detail::smaller(likely, most_ahead) : 0;
    const std::uint32_t left = supply.end - supply.next;
    // A wide pass that does not fit leaves the last pairs to a narrow one.
    if (count > 1 && claimed_.load() + count > limit_ + left) return false;
    do {
      const std::uint32_t wanted = count - (supply.end - supply.next) + ahead;
      const std::uint32_t first = claimed_.fetch_add(wanted);
      if (first >= limit_) return false;
      if (first != supply.end) supply.next = first;
      supply.end = detail::smaller(first + wanted, limit_);
      supply.claimed += supply.end - first;
      clear(first, supply.end);
    } while (!supply.has(count));
    return true;
  }

  /// Once no thread records any more.
  FRAMELEDGER_INLINE void close() noexcept {
    pairs_ = pairs_so_far();
    std::size_t last = pairs_ - 1;
    while (last != 0 && !records[last].is(PassRecord::stamped)) --last;
    stamped = {1, 1};
    if (last == 0) return;
    std::size_t first = 1;
    while (!records[first].is(PassRecord::stamped)) ++first;
    stamped = {static_cast<std::uint32_t>(first),
               static_cast<std::uint32_t>(last) + slots_of(last).pairs()};
  }

  /// After close().
  std::uint32_t count_open() const noexcept {
    std::uint32_t count = 0;
    for (const PassRecord& record : std::span(records + 1, pairs_ - 1)) {
      count += record.state.load() & PassRecord::open;
    }
    return count;
  }

  FRAMELEDGER_INLINE PassSlots slots_of(std::size_t pair) const noexcept {
    return slots_of(pair, records[pair].state.load());
  }
  FRAMELEDGER_INLINE PassSlots slots_of(std::size_t pair, std::uint8_t state) const noexcept {
    if ((state & PassRecord::wide) == 0) [[likely]] {
      return {1, 1};
    }
    return wide_slots_[pair];
  }
  /// For a pass that has just begun.
  void widen(std::size_t pair, PassSlots widths) noexcept {
    wide_slots_[pair] = widths;
    records[pair].state.store(records[pair].state.load() | PassRecord::wide);
  }

  /// One past the last pair in use. Not while other threads record.
  std::uint32_t pairs_so_far() const noexcept {
    std::uint32_t end = detail::smaller(claimed_.load(), limit_);
    while (end > 1 + fixed_ && !records[end - 1].was_begun()) --end;
    if (end <= 1 + fixed_) return end;
    return end - 1 + slots_of(end - 1).pairs();
  }
  /// The same, after close().
  std::uint32_t pairs() const noexcept { return pairs_; }
  std::uint32_t fixed_passes() const noexcept { return fixed_; }

  /// Calls `visit(record)` for each pass or batch so far. Not while other threads record.
  template <class Visit>
  void for_each_begun(Visit&& visit) const {
    for (std::uint32_t pair = 1, end = pairs_so_far(); pair < end; ++pair) {
      if (records[pair].was_begun()) visit(records[pair]);
    }
  }

  std::uint32_t count_begun() const noexcept {
    std::uint32_t count = 0;
    for_each_begun([&count](const PassRecord& /*record*/) { ++count; });
    return count;
  }

  PairRange stamped{};                          ///< after close(): no pass outside it has stamps
  detail::Shared<std::uint32_t> dropped{};      ///< while it is 0, so are the next three
  detail::Shared<std::uint32_t> pairs_short{};  ///< the further room that it would have needed
  detail::Shared<LabelId> first_without_slot{};
  detail::Shared<bool> batch_dropped{};

 private:
  void clear(std::uint32_t first, std::uint32_t end) noexcept {
    std::memset(static_cast<void*>(records + first), 0, (end - first) * sizeof(PassRecord));
  }

  FRAMELEDGER_NOINLINE void forget_drops() noexcept {
    for (auto& flag : child_dropped) flag.store(false);
    dropped.store(0);
    pairs_short.store(0);
    first_without_slot.store(0);
    batch_dropped.store(false);
  }

  std::uint32_t limit_ = 0;
  std::uint32_t ample_until_ = 0;
  std::uint32_t fixed_ = 0;
  std::uint32_t pairs_ = 0;
  detail::Shared<std::uint32_t> claimed_{};

 public:
  alignas(64) PassRecord records[1 + MaxPasses]{};
  detail::Shared<bool> child_dropped[1 + MaxPasses]{};

 private:
  PassSlots wide_slots_[1 + MaxPasses]{};
};

}  // namespace frameledger::gpu
