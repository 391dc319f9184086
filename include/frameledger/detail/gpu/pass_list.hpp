// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Counts pairs of slots from the frame's first. Pair 0 is the whole frame.
using PairIndex = std::uint16_t;

struct PairRange {
  std::uint32_t first;
  std::uint32_t end;
};

struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,
    ended = 2,
    stamped = 4,
    batch = 8,     ///< a submission, not a pass
    unnamed = 16,  ///< its label found no room
  };

  LabelId name;
  PairIndex parent;
  PairIndex enclosing;       ///< the pass that its thread had open, which is usually the parent
  std::uint8_t start_slots;  ///< more than 1 under multiview
  std::uint8_t end_slots;
  detail::Shared<std::uint8_t> state;
  detail::Shared<bool> child_dropped;

  bool is(State flag) const noexcept { return (state.load() & flag) != 0; }
  bool was_begun() const noexcept { return state.load() != unused; }
};

constexpr std::uint32_t pairs_for(std::uint32_t start_slots, std::uint32_t end_slots) noexcept {
  return (start_slots + end_slots + 1) / 2;
}

/// The pairs that one thread has claimed and not yet used.
struct PairSupply {
  std::uint32_t next;
  std::uint32_t end;
  std::uint32_t claimed;  ///< so far in this frame
};

/// A pass's record is at the index of its pair. Any thread may claim pairs, with no lock.
template <std::size_t MaxPasses>
class PassList {
 public:
  static_assert(MaxPasses > 0 && MaxPasses < 0xFFFE);

  /// Empties the list, which then has room for `capacity` pairs, and is likely to need `expected`.
  void restart(std::uint32_t capacity, std::uint32_t fixed_passes,
               std::uint32_t expected) noexcept {
    ample_until_ = expected != 0 && expected <= capacity / 2 ? capacity / 2 : 0;
    limit_ = 1 + capacity;
    dropped.store(0);
    pairs_short.store(0);
    first_without_slot.store(0);
    batch_dropped.store(false);
    records[0].state.store(PassRecord::open);
    reserve(fixed_passes);
  }

  /// Keeps the first pairs for fixed passes. No pair may have been claimed.
  void reserve(std::uint32_t fixed_passes) noexcept {
    fixed_ = fixed_passes;
    clear(1, 1 + fixed_);
    claimed_.store(1 + fixed_);
  }

  /// The first of `count` adjacent pairs, or 0 if there are not that many left.
  std::uint32_t claim(PairSupply& supply, std::uint32_t count) noexcept {
    if (supply.next + count > supply.end && !refill(supply, count)) return 0;
    supply.next += count;
    return supply.next - count;
  }

  /// Once no thread records any more. Returns the number of passes that were left open.
  std::uint32_t close() noexcept {
    std::uint32_t left_open = 0;
    PairRange range{0, 1};
    pairs_ = pairs_so_far();
    for (std::uint32_t pair = 1, end = pairs_; pair < end; ++pair) {
      const PassRecord& record = records[pair];
      const std::uint8_t state = record.state.load();
      left_open += (state & (PassRecord::open | PassRecord::batch)) == PassRecord::open ? 1 : 0;
      if ((state & PassRecord::stamped) == 0) continue;
      if (range.first == 0) range.first = pair;
      range.end = pair + pairs_for(record.start_slots, record.end_slots);
    }
    stamped = {detail::larger(range.first, 1U), range.end};
    return left_open;
  }

  /// One past the last pair in use. Not while other threads record.
  std::uint32_t pairs_so_far() const noexcept {
    std::uint32_t end = detail::smaller(claimed_.load(), limit_);
    while (end > 1 + fixed_ && !records[end - 1].was_begun()) --end;
    if (end <= 1 + fixed_) return end;
    return end - 1 + pairs_for(records[end - 1].start_slots, records[end - 1].end_slots);
  }
  /// The same, after close().
  std::uint32_t pairs() const noexcept { return pairs_; }
  std::uint32_t fixed_passes() const noexcept { return fixed_; }

  std::uint32_t count_begun() const noexcept {
    std::uint32_t count = 0;
    for (std::uint32_t pair = 1, end = pairs_so_far(); pair < end; ++pair)
      count += records[pair].was_begun() ? 1 : 0;
    return count;
  }

  PairRange stamped{};  ///< after close(): no pass outside it has stamps
  detail::Shared<std::uint32_t> dropped{};
  detail::Shared<std::uint32_t> pairs_short{};  ///< the further room that it would have needed
  detail::Shared<LabelId> first_without_slot{};
  detail::Shared<bool> batch_dropped{};

 private:
  /// An atomic add costs as much as the rest of a pass, and far more while threads compete. So a
  /// busy thread claims a few pairs ahead. It may leave those unused, so only while room is ample.
  FRAMELEDGER_NOINLINE bool refill(PairSupply& supply, std::uint32_t count) noexcept {
    constexpr std::uint32_t most_ahead = 31;
    const std::uint32_t ahead =
        supply.end < ample_until_ ? detail::smaller(supply.claimed, most_ahead) : 0;
    const std::uint32_t left = supply.end - supply.next;
    // A wide pass that does not fit leaves the last pairs to a narrow one.
    if (count > 1 && claimed_.load() + count > limit_ + left) return false;
    do {
      const std::uint32_t wanted = count - (supply.end - supply.next) + ahead;
      const std::uint32_t first = claimed_.fetch_add(wanted);
      if (first >= limit_) return false;
      if (first != supply.end) supply.next = first;
      supply.end = detail::smaller(first + wanted, limit_);
      supply.claimed += wanted;
      clear(first, supply.end);
    } while (supply.next + count > supply.end);
    return true;
  }

  void clear(std::uint32_t first, std::uint32_t end) noexcept {
    for (; first < end; ++first) records[first].state.store(PassRecord::unused);
  }

  std::uint32_t limit_ = 0;
  std::uint32_t ample_until_ = 0;
  std::uint32_t fixed_ = 0;
  std::uint32_t pairs_ = 0;
  detail::Shared<std::uint32_t> claimed_{};

 public:
  alignas(64) PassRecord records[1 + MaxPasses]{};
};

}  // namespace frameledger::gpu
