// One frame's passes as they are recorded: which pair of slots each has, and how they nest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Counts pairs of slots from the frame's first. Pair 0 is the whole frame.
using PairIndex = std::uint16_t;

struct PairRange {
  std::uint32_t first;
  std::uint32_t end;
};

constexpr std::uint32_t pairs_for(std::uint32_t start_slots, std::uint32_t end_slots) noexcept {
  return (start_slots + end_slots + 1) / 2;
}

struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,  ///< never set for a batch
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
  std::uint8_t depth;
  detail::Shared<std::uint8_t> state;

  bool is(State flag) const noexcept { return (state.load() & flag) != 0; }
  bool was_begun() const noexcept { return state.load() != unused; }
  std::uint32_t pairs() const noexcept { return pairs_for(start_slots, end_slots); }
};

/// The pairs that one thread has claimed and not yet used.
struct PairSupply {
  std::uint32_t next;
  std::uint32_t end;
  std::uint32_t claimed;   ///< so far in this frame
  std::uint32_t expected;  ///< what it used in the frame before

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
  void restart(std::uint32_t capacity, std::uint32_t fixed_passes,
               std::uint32_t expected) noexcept {
    ample_until_ = expected != 0 && expected <= capacity / 2 ? capacity / 2 : 0;
    limit_ = 1 + capacity;
    if (dropped.load() != 0) {
      for (auto& flag : child_dropped) flag.store(false);
    }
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

  /// Once no thread records any more. Returns the number of passes that were left open.
  std::uint32_t close() noexcept {
    pairs_ = pairs_so_far();
    std::uint32_t left_open = 0;
    for (const PassRecord& record : std::span(records + 1, pairs_ - 1)) {
      left_open += record.state.load() & PassRecord::open;
    }
    std::uint32_t last = pairs_ - 1;
    while (last != 0 && !records[last].is(PassRecord::stamped)) --last;
    std::uint32_t first = 1;
    while (first < last && !records[first].is(PassRecord::stamped)) ++first;
    stamped = {first, last != 0 ? last + records[last].pairs() : 1};
    return left_open;
  }

  /// One past the last pair in use. Not while other threads record.
  std::uint32_t pairs_so_far() const noexcept {
    std::uint32_t end = detail::smaller(claimed_.load(), limit_);
    while (end > 1 + fixed_ && !records[end - 1].was_begun()) --end;
    if (end <= 1 + fixed_) return end;
    return end - 1 + records[end - 1].pairs();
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
  void clear(std::uint32_t first, std::uint32_t end) noexcept {
    std::fill(records + first, records + end, PassRecord{});
  }

  std::uint32_t limit_ = 0;
  std::uint32_t ample_until_ = 0;
  std::uint32_t fixed_ = 0;
  std::uint32_t pairs_ = 0;
  detail::Shared<std::uint32_t> claimed_{};

 public:
  alignas(64) PassRecord records[1 + MaxPasses]{};
  detail::Shared<bool> child_dropped[1 + MaxPasses]{};
};

}  // namespace frameledger::gpu
