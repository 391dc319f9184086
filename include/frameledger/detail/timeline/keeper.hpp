// Decides which frames keep their CPU spans, and keeps them in fixed memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/detail/capture/detail_policy.hpp"
#include "frameledger/detail/ring.hpp"
#include "frameledger/detail/timeline/frame_store.hpp"

namespace frameledger::detail {

/// Frames are let go only when room is needed: a hand goes round the store and removes those that
/// the policy no longer keeps. If a whole round frees too little, the policy is tightened.
///
/// A stream is sent each frame as it is kept, so that a killed program leaves its timelines. What
/// the stream had no room or allowance for stays in the store, and is written when it is closed.
template <std::size_t Capacity, std::size_t FrameSpans>
class Keeper {
 public:
  using Store = FrameStore<Capacity>;
  static_assert(FrameSpans % 16 == 0 && Capacity >= 128);

  /// Frames that have lost their rows are looked for once in so many frames.
  static constexpr std::uint32_t ageing_period = 8;

  /// A recent frame, which may yet turn out to be the neighbour of a slow one.
  struct Candidate {
    bool is_row;
    bool was_stored;
    bool was_streamed;
    PackedFrame<FrameSpans> frame;
  };

  void restart(bool streams) noexcept {
    store_.clear();
    outbox.clear();
    dropped.store(0);
    policy_ = {};
    state_ = {};
    state_.streams = streams;
    for (Candidate& candidate : recent_) candidate.is_row = false;
  }

  /// Where the frame that has just ended is to be gathered.
  PackedFrame<FrameSpans>& next_frame() noexcept {
    Candidate& next = recent_[++newest_ % recent_count];
    next.is_row = next.was_stored = next.was_streamed = false;
    return next.frame;
  }

  /// The frame that was gathered last, if it became a row.
  const PackedFrame<FrameSpans>* last_frame() const noexcept {
    const Candidate& last = recent_[newest_ % recent_count];
    return last.is_row ? &last.frame : nullptr;
  }

  /// The frame that was gathered last has become a row. Returns by how much it was slow, or 0.
  /// Unless `oldest_serial` is 0, the frames before it have lost their rows.
  std::uint64_t offer(std::uint64_t oldest_serial) noexcept {
    Candidate& last = recent_[newest_ % recent_count];
    FrameHeader& header = last.frame.header;
    last.is_row = true;
    state_.allowance.earn(header.interval_ns);
    if (oldest_serial != 0) age(oldest_serial, header.serial);
    const auto noted = policy_.note_frame(header.serial, header.interval_ns);
    header.weight = policy_.weight_of(header.serial);
    const bool follows_slow = state_.follows_slow;
    const bool follows_slowest = state_.follows_slowest;
    state_.follows_slow = state_.follows_slowest = false;
    if (header.weight != 0 || follows_slow || noted.among_longest) {
      keep(last, follows_slowest || noted.among_longest, follows_slow || noted.excess_ns != 0);
    }
    if (noted.excess_ns != 0) keep_recent(noted.among_slowest);
    return noted.excess_ns;
  }

  /// True if the next frame will be kept whatever its length.
  bool wants(std::uint64_t serial) const noexcept {
    return state_.follows_slow || policy_.weight_of(serial) != 0;
  }
  /// In place of offer(), for a frame that was not gathered.
  void pass_over(std::uint64_t interval_ns) noexcept {
    state_.allowance.earn(interval_ns);
    policy_.note_ordinary(interval_ns);
  }

  /// Makes the last frame one of the slowest, whatever its length.
  void favour_last() noexcept {
    if (last_frame() == nullptr) return;
    policy_.note_slow(last_frame()->header.serial, ~std::uint64_t{0});
    keep_recent(true);
  }

  /// Calls `visit(stored frame, weight)` for each frame from `first` to `last` that `policy` keeps.
  template <class Visit>
  void for_each_kept(const DetailPolicy<>& policy, std::uint64_t first, std::uint64_t last,
                     Visit&& visit) const {
    for (std::uint32_t at = 0; at < store_.count(); ++at) {
      const FrameHeader& header = store_[at].header;
      if (header.serial < first || header.serial > last) continue;
      if (policy.keeps(header.serial, header.weight) == Keep::no) continue;
      visit(store_[at], policy.weight_of(header.serial, header.weight));
    }
  }

  DetailPolicy<>::Sizes measure(const DetailPolicy<>& policy, std::uint64_t first,
                                std::uint64_t last) const noexcept {
    DetailPolicy<>::Sizes sizes;
    for_each_kept(policy, first, last, [&](const auto& frame, std::uint32_t weight) {
      sizes.add(weight != 0 ? Keep::in_turn : Keep::extra, Store::room_for(frame.header));
    });
    return sizes;
  }

  const Store& store() const noexcept { return store_; }
  const DetailPolicy<>& policy() const noexcept { return policy_; }

  /// For a stream: headers, each followed by its frame's spans.
  Ring<PackedSpan, larger(Capacity / 8, header_size + FrameSpans)> outbox{};
  Shared<std::uint64_t> dropped{};

 private:
  static constexpr std::uint32_t recent_count = 4;
  static_assert(recent_count > neighbours_before);

  struct State {
    bool streams = false;
    bool follows_slow = false;
    bool follows_slowest = false;
    std::uint32_t hand = 0;
    std::uint64_t passed = 0;  // spans that were left by the hand, in this round
    std::uint64_t oldest_serial = 0;
    std::uint64_t loosened_at = 0;
    Allowance allowance;
  };

  FRAMELEDGER_NOINLINE void keep_recent(bool among_slowest) noexcept {
    const std::uint64_t serial = last_frame()->header.serial;
    state_.follows_slow = true;
    state_.follows_slowest |= among_slowest;
    for (std::uint32_t back = 0; back <= neighbours_before; ++back) {
      Candidate& candidate = recent_[(newest_ - back) % recent_count];
      if (candidate.is_row && serial - candidate.frame.header.serial <= neighbours_before) {
        keep(candidate, among_slowest, true);
      }
    }
  }

  FRAMELEDGER_NOINLINE void keep(Candidate& candidate, bool among_worst, bool near_slow) noexcept {
    const FrameHeader& header = candidate.frame.header;
    const bool in_turn = header.weight != 0;
    if (state_.streams && !candidate.was_streamed && (in_turn || near_slow) &&
        outbox.make_room(header_size + header.size, false) &&
        (in_turn || state_.allowance.spend(header.size))) {
      send(candidate.frame);
      candidate.was_streamed = true;
      if (candidate.was_stored) store_.find(header.serial).was_streamed = true;
    }
    if (candidate.was_stored || (!in_turn && !among_worst)) return;
    if (header.size > Store::room / 8) return drop(candidate);
    while (!store_.has_room_for(header)) move_hand();
    store_.add(header, candidate.frame.spans, candidate.was_streamed);
    candidate.was_stored = true;
  }

  /// It is too large for the store.
  void drop(Candidate& candidate) noexcept {
    if (!candidate.was_streamed) dropped.add_alone(candidate.frame.header.size);
    candidate.was_streamed = true;  // so that it is counted once
  }

  void send(const PackedFrame<FrameSpans>& frame) noexcept {
    PackedSpan header[header_size];
    std::memcpy(header, &frame.header, sizeof header);
    outbox.write(header, header_size);
    outbox.write(frame.spans, frame.header.size);
    outbox.publish(header_size + frame.header.size);
  }

  /// With WhenFull::overwrite, frames go with their rows, and that may leave room for more.
  void age(std::uint64_t oldest_serial, std::uint64_t serial) noexcept {
    state_.oldest_serial = oldest_serial;
    if (serial % 64 == 0) policy_.forget_before(oldest_serial);
    constexpr std::uint32_t steps = 3 * ageing_period;  // faster than frames come and go
    for (std::uint32_t step = 0; step < steps; ++step) {
      if (state_.hand + steps < store_.count()) prefetch(&store_[state_.hand + steps]);
      move_hand();
    }
    if (serial - state_.loosened_at < (serial - oldest_serial) / 2) return;
    state_.loosened_at = serial;
    if (store_.used() < Store::room / 8 * 3) policy_.loosen();
  }

  void move_hand() noexcept {
    if (state_.hand >= store_.count()) return end_round();
    FrameHeader& header = store_[state_.hand].header;
    header.weight = policy_.weight_of(header.serial, header.weight);
    const Keep keep = header.serial < state_.oldest_serial
                          ? Keep::no
                          : policy_.keeps(header.serial, header.weight);
    if (keep == Keep::no) return let_go(header);
    state_.passed += Store::room_for(header);
    ++state_.hand;
  }

  void end_round() noexcept {
    constexpr std::uint64_t too_much = Store::room / 8 * 7;
    if (state_.passed > too_much) {
      // Frames may have been outdone, or lost their rows, since the hand passed them.
      const DetailPolicy<>::Sizes sizes = measure(policy_, state_.oldest_serial, ~std::uint64_t{0});
      if (sizes.total() > too_much) policy_.tighten(sizes, Store::room);
    }
    state_.passed = state_.hand = 0;
  }

  void let_go(const FrameHeader& header) noexcept {
    for (Candidate& candidate : recent_) {
      if (candidate.frame.header.serial != header.serial) continue;
      candidate.was_stored = false;
      candidate.frame.header.weight = 0;
    }
    store_.remove(state_.hand);
  }

  std::uint32_t newest_ = 0;
  State state_;
  DetailPolicy<> policy_;
  Candidate recent_[recent_count]{};
  Store store_{};
};

}  // namespace frameledger::detail
