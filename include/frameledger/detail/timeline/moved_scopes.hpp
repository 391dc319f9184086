// Scopes whose end came on another thread than their begin, or out of order, as those of fibers do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/timeline/frame.hpp"

namespace frameledger::detail {

/// Those that ended in this frame. It also knows those of the frame before, since an end may be
/// read from one ring just before its begin can be seen in another.
template <std::size_t Capacity>
class MovedScopes {
 public:
  void next_frame() noexcept {
    if (frames_[0].count == 0 && frames_[1].count == 0) return;
    now_ ^= 1U;
    Frame& frame = frames_[now_];
    // The last first, since a search ends at the first empty bucket.
    for (; frame.count != 0; --frame.count) {
      std::uint16_t& bucket = frame.buckets[frame.find(frame.scopes[frame.count - 1].begin)];
      if (bucket == frame.count) bucket = 0;
    }
  }

  /// False if there is no room.
  bool add(PackedSpan scope) noexcept {
    Frame& frame = frames_[now_];
    if (frame.count == Capacity) return false;
    frame.scopes[frame.count++] = scope;
    std::uint16_t& bucket = frame.buckets[frame.find(scope.begin)];
    if (bucket == 0) bucket = static_cast<std::uint16_t>(frame.count);
    return true;
  }

  bool has(Event begin) const noexcept { return frames_[0].has(begin) || frames_[1].has(begin); }
  std::uint32_t count() const noexcept { return frames_[now_].count; }
  const PackedSpan& operator[](std::uint32_t at) const noexcept { return frames_[now_].scopes[at]; }

 private:
  static constexpr std::size_t bucket_count = 2 * Capacity + 1;

  struct Frame {
    std::uint32_t count;
    std::uint16_t buckets[bucket_count];  // an index into `scopes`, plus 1
    PackedSpan scopes[Capacity];

    /// The bucket that has this begin, or else an empty one.
    std::size_t find(Event begin) const noexcept {
      auto at = static_cast<std::size_t>((begin * 0x9E3779B97F4A7C15U >> 32U) % bucket_count);
      while (buckets[at] != 0 && scopes[buckets[at] - 1].begin != begin)
        at = (at + 1) % bucket_count;
      return at;
    }
    bool has(Event begin) const noexcept { return count != 0 && buckets[find(begin)] != 0; }
  };

  std::uint32_t now_;
  Frame frames_[2];
};

}  // namespace frameledger::detail
