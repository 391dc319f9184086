// Hands out the slot pairs of the open frame to any number of threads, with no lock.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

/// Pair 0 of a block is the whole frame, so as a parent 0 means none.
using PairIndex = std::uint16_t;

/// One recording thread's place in a block.
struct Lane {
  detail::Shared<detail::ThreadId> thread;
  std::uint32_t next;  ///< pairs from here to `limit` are this thread's
  std::uint32_t limit;
  PairIndex last;  ///< the pass that it began last
};

inline constexpr std::size_t max_recording_threads = 64;

/// The thread that begins the frame is its host, and the others are guests.
class PairAllocator {
 public:
  /// Pairs from `first` to `end` are free. An atomic claim costs more than the rest of a pass, so
  /// the host takes those up to `expected` at once. It stops that once guests have been seen, since
  /// they could not use what it left over.
  FRAMELEDGER_INLINE void restart(std::uint32_t first, std::uint32_t expected,
                                  std::uint32_t end) noexcept {
    if (guests_.load()) [[unlikely]] {
      for (Lane& lane : guest_lanes_) lane = {};
      guests_.store(false);
      ever_shared_ = true;
    }
    end_ = end;
    host_.thread.store(detail::this_thread());
    host_.next = first;
    host_.limit = ever_shared_ ? first : detail::larger(first, expected);
    host_.last = 0;
    claimed_.store(host_.limit);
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
  FRAMELEDGER_INLINE std::uint32_t take(Lane& lane, std::uint32_t count) noexcept {
    if (lane.next + count > lane.limit && !claim(lane, count)) [[unlikely]] {
      return 0;
    }
    const std::uint32_t pair = lane.next;
    lane.next = pair + count;
    return pair;
  }

  /// One past the last pair in use. Not while other threads record.
  FRAMELEDGER_INLINE std::uint32_t used() const noexcept {
    const std::uint32_t claimed = claimed_.load();
    return claimed == host_.limit ? host_.next : claimed;
  }

 private:
  Lane* guest_lane() noexcept {
    const detail::ThreadId me = detail::this_thread();
    const std::uint64_t home = std::uint64_t{me} * 0x9E3779B97F4A7C15U >> 40U;
    for (std::size_t step = 0; step < max_recording_threads; ++step) {
      Lane& lane = guest_lanes_[(home + step) % max_recording_threads];
      detail::ThreadId holder = lane.thread.load();
      if (holder == me) return &lane;
      if (holder == 0 && lane.thread.replace(holder, me)) {
        guests_.store(true);
        return &lane;
      }
    }
    return nullptr;
  }

  bool claim(Lane& lane, std::uint32_t count) noexcept {
    for (std::uint32_t claimed = claimed_.load();;) {
      const std::uint32_t first = claimed == lane.limit ? lane.next : claimed;
      if (first + count > end_) return false;
      if (claimed_.replace(claimed, first + count)) {
        lane.next = first;
        lane.limit = first + count;
        return true;
      }
    }
  }

  Lane host_{};
  std::uint32_t end_ = 0;
  detail::Shared<std::uint32_t> claimed_{};
  detail::Shared<bool> guests_{};
  bool ever_shared_ = false;
  Lane guest_lanes_[max_recording_threads]{};
};

}  // namespace frameledger::gpu
