// Hands out the slot pairs of the open frame to any number of threads, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/platform.hpp"
#include "frameledger/gpu/record.hpp"

namespace frameledger::gpu {

/// One recording thread's place in a block.
struct Lane {
  detail::Shared<detail::ThreadId> thread;
  std::uint32_t next;  ///< its run goes from here to `limit`
  std::uint32_t limit;
  std::uint32_t claimed;  ///< in all of its runs
  PairIndex last;         ///< the pass that it began last
  LabelId last_label;
};

inline constexpr std::size_t max_recording_threads = 64;

/// The thread that begins the frame is its host, and the others are guests. Each claims runs of
/// pairs, so that they seldom write to one cache line. When no run is left, they sweep up what the
/// others have not used. So a pair belongs to the thread that marks its record as taken.
class PairAllocator {
 public:
  /// Pairs from `first` to `end` are free. An atomic step costs as much as the rest of a pass, so
  /// those up to `expected` are the host's alone. That stops once guests have been seen, since they
  /// could not use what it left over.
  FRAMELEDGER_INLINE void restart(std::uint32_t first, std::uint32_t expected,
                                  std::uint32_t end) noexcept {
    if (guests_.load()) [[unlikely]] {
      forget_guests();
    }
    end_ = end;
    host_.thread.store(detail::this_thread());
    host_.next = first;
    host_.limit = shared_from_ = ever_shared_ ? first : detail::larger(first, expected);
    host_.claimed = host_.last = host_.last_label = 0;
    claimed_.store(shared_from_);
  }

  FRAMELEDGER_INLINE Lane& host() noexcept { return host_; }
  FRAMELEDGER_INLINE bool on_host_thread() const noexcept {
    return host_.thread.load() == detail::this_thread();
  }
  FRAMELEDGER_INLINE bool has_guests() const noexcept { return guests_.load(); }
  FRAMELEDGER_INLINE bool ever_shared() const noexcept { return ever_shared_; }

  /// Null if too many threads record in this frame.
  FRAMELEDGER_INLINE Lane* lane() noexcept { return on_host_thread() ? &host_ : guest_lane(); }

  /// The first of `count` adjacent pairs, or 0 if there are not that many left.
  FRAMELEDGER_INLINE std::uint32_t take(Lane& lane, std::uint32_t count,
                                        PassRecord* records) noexcept {
    while (FRAMELEDGER_LIKELY(lane.next + count <= lane.limit) || claim_run(lane, count)) {
      const std::uint32_t pair = lane.next;
      lane.next = pair + count;
      if (lane.next <= shared_from_ || mark(records + pair, count)) [[likely]] {
        return pair;
      }
    }
    return has_guests() ? sweep(records, count) : 0;
  }

  /// One past the last pair in use. Not while other threads record.
  std::uint32_t used() const noexcept {
    if (!has_guests()) return host_.next;
    std::uint32_t end = host_.next;
    for (const auto& swept : swept_until_) end = detail::larger(end, swept.load());
    for (const GuestLane& lane : guest_lanes_) end = detail::larger(end, lane.next);
    return end;
  }

 private:
  static constexpr std::size_t line_bytes = 64;
  static constexpr std::uint32_t most_ahead = 2 * line_bytes / sizeof(PassRecord);

  struct alignas(line_bytes) GuestLane : Lane {};

  FRAMELEDGER_NOINLINE void forget_guests() noexcept {
    for (GuestLane& lane : guest_lanes_) {
      if (lane.thread.load() != 0) lane = {};
    }
    guests_.store(false);
    for (auto& swept : swept_until_) swept.store(0);
    ever_shared_ = true;
  }

  FRAMELEDGER_INLINE Lane* guest_lane() noexcept {
    const detail::ThreadId me = detail::this_thread();
    const std::uint64_t home = std::uint64_t{me} * 0x9E3779B97F4A7C15U >> 40U;
    for (std::size_t step = 0; step < max_recording_threads; ++step) {
      Lane& lane = guest_lanes_[(home + step) % max_recording_threads];
      detail::ThreadId holder = lane.thread.load();
      if (FRAMELEDGER_LIKELY(holder == me)) return &lane;
      if (holder == 0 && lane.thread.replace(holder, me)) {
        if (!guests_.load()) guests_.store(true);
        return &lane;
      }
    }
    return nullptr;
  }

  /// Runs grow with use, since pairs that are left over are read, and take turns in a window.
  FRAMELEDGER_NOINLINE bool claim_run(Lane& lane, std::uint32_t count) noexcept {
    const std::uint32_t ahead = detail::smaller(lane.claimed / 3, most_ahead);
    for (std::uint32_t claimed = claimed_.acquire();;) {
      const std::uint32_t first = claimed == lane.limit ? lane.next : claimed;
      if (first + count > end_) return false;
      const std::uint32_t limit = detail::smaller(first + count + ahead, end_);
      if (claimed_.replace(claimed, limit)) {
        lane.claimed += limit - claimed;
        lane.next = first;
        lane.limit = limit;
        return true;
      }
    }
  }

  FRAMELEDGER_INLINE static bool mark(PassRecord* first, std::uint32_t count) noexcept {
    for (PassRecord* record = first; record != first + count; ++record) {
      std::uint8_t expected = PassRecord::unused;
      if (!record->state.replace(expected, PassRecord::taken)) return false;
    }
    return true;
  }

  static bool are_unused(const PassRecord* first, std::uint32_t count) noexcept {
    while (count != 0 && first[count - 1].state.load() == PassRecord::unused) --count;
    return count == 0;
  }

  FRAMELEDGER_NOINLINE std::uint32_t sweep(PassRecord* records, std::uint32_t count) noexcept {
    detail::Shared<std::uint32_t>& swept = swept_until_[count == 1 ? 0 : 1];
    for (std::uint32_t pair = detail::larger(shared_from_, swept.load()); pair + count <= end_;
         ++pair) {
      if (!are_unused(records + pair, count) || !mark(records + pair, count)) continue;
      swept.raise_to(pair + count);
      return pair;
    }
    swept.raise_to(end_);
    return 0;
  }

  Lane host_{};
  std::uint32_t shared_from_ = 0;
  std::uint32_t end_ = 0;
  detail::Shared<bool> guests_{};
  bool ever_shared_ = false;
  alignas(line_bytes) detail::Shared<std::uint32_t> claimed_{};
  detail::Shared<std::uint32_t> swept_until_[2]{};  // for single pairs, and for several
  GuestLane guest_lanes_[max_recording_threads]{};
};

}  // namespace frameledger::gpu
