// Which frames keep their detail when there is no room for all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/detail/platform.hpp"

namespace frameledger::detail {

/// Tells a slow frame from those before it.
class SlowFrameDetector {
 public:
  /// By how much the frame is over the usual length, if that is by half or more. Otherwise 0.
  std::uint64_t excess_ns(std::uint64_t ns) noexcept {
    const std::uint64_t usual_ns = usual_ns_ == 0 ? ns : usual_ns_;
    usual_ns_ = (15 * usual_ns + smaller(ns, 2 * usual_ns) + 15) / 16;
    return ns > usual_ns + usual_ns / 2 ? ns - usual_ns : 0;
  }

 private:
  std::uint64_t usual_ns_ = 0;
};

enum class Keep : std::uint8_t {
  no,
  in_turn,  ///< as a fair sample
  extra,    ///< only because it was slow, or next to a slow frame
};

/// The frames with the highest scores, by the low bits of their serials. Of two with the same
/// score, the earlier stays. While it is full it is a heap, with the frame that would go next on
/// top.
template <std::uint32_t Room>
class WorstFrames {
 public:
  std::uint32_t count() const noexcept { return count_; }

  /// True if it is now among them. A frame may be noted several times, and its best score holds.
  bool note(std::uint32_t serial, std::uint64_t score) noexcept {
    if (count_ == limit() && (count_ == 0 || score <= scores_[0])) return false;
    insert(serial, score);
    return true;
  }

  /// True if `serial` is up to `before` frames before one of them, or up to `after` frames after.
  bool has_within(std::uint32_t serial, std::uint32_t before, std::uint32_t after) const noexcept {
    for (const std::uint32_t worst : std::span(serials_, count_)) {
      if (serial - worst + before <= before + after) return true;
    }
    return false;
  }

  /// From now on, it holds no more than so many.
  FRAMELEDGER_NOINLINE void keep_worst(std::uint64_t count) noexcept {
    if (count < limit()) given_up_ = Room - static_cast<std::uint32_t>(count);
    make_heap();
    while (count_ > limit()) {
      --count_;
      sink(0, serials_[count_], scores_[count_]);
    }
  }
  void lift_limit() noexcept { given_up_ = 0; }

  void forget_before(std::uint32_t serial) noexcept {
    std::uint32_t kept = 0;
    for (std::uint32_t at = 0; at < count_; ++at) {
      if (is_before(serials_[at], serial)) continue;
      serials_[kept] = serials_[at];
      scores_[kept++] = scores_[at];
    }
    count_ = kept;
  }

 private:
  std::uint32_t limit() const noexcept { return Room - given_up_; }

  static bool is_before(std::uint32_t a, std::uint32_t b) noexcept {
    return static_cast<std::int32_t>(a - b) < 0;
  }

  FRAMELEDGER_NOINLINE void insert(std::uint32_t serial, std::uint64_t score) noexcept {
    if (count_ == 0 || is_before(newest_, serial)) {
      newest_ = serial;
    } else {
      for (std::uint32_t at = 0; at < count_; ++at) {
        if (serials_[at] == serial) return sink(at, serial, larger(score, scores_[at]));
      }
    }
    if (count_ == limit()) return sink(0, serial, score);
    serials_[count_] = serial;
    scores_[count_] = score;
    if (++count_ == limit()) make_heap();
  }

  void make_heap() noexcept {
    for (std::uint32_t at = count_ / 2; at-- != 0;) sink(at, serials_[at], scores_[at]);
  }

  bool goes_before(std::uint32_t at, std::uint32_t serial, std::uint64_t score) const noexcept {
    return scores_[at] != score ? scores_[at] < score : is_before(serial, serials_[at]);
  }

  /// Puts a frame in the place of the one at `at`, and then below all that would go before it.
  FRAMELEDGER_NOINLINE void sink(std::uint32_t at, std::uint32_t serial,
                                 std::uint64_t score) noexcept {
    for (std::uint32_t child = 2 * at + 1; child < count_; at = child, child = 2 * at + 1) {
      child += child + 1 < count_ && goes_before(child + 1, serials_[child], scores_[child]);
      if (!goes_before(child, serial, score)) break;
      serials_[at] = serials_[child];
      scores_[at] = scores_[child];
    }
    serials_[at] = serial;
    scores_[at] = score;
  }

  std::uint32_t count_ = 0;
  std::uint32_t given_up_ = 0;
  std::uint32_t newest_ = 0;  // no later frame is among them
  std::uint32_t serials_[Room]{};
  std::uint64_t scores_[Room]{};
};

// A slow frame may have waited for a job, or for GPU work, that began a frame or two earlier.
inline constexpr std::uint32_t neighbours_before = 2;
inline constexpr std::uint32_t neighbours_after = 1;

/// Keeps a share of the frames, spread evenly, and also the slowest frames and their neighbours.
/// It starts by keeping all. A frame that it has let go is not taken back into the even share.
template <std::uint32_t SlowFrames>
class BasicThinning {
 public:
  static constexpr std::uint32_t most_slow_frames = SlowFrames;

  /// Multiples of the golden ratio lie evenly however many are taken, and unlike every Nth frame
  /// they cannot fall in step with a rhythm of the host's.
  bool is_in_turn(std::uint32_t serial) const noexcept { return serial * 0x9E3779B9U >= cut_; }
  bool is_near_slow(std::uint32_t serial) const noexcept {
    return slow_.has_within(serial, neighbours_before, neighbours_after);
  }

  Keep keeps(std::uint32_t serial) const noexcept {
    return is_in_turn(serial) ? Keep::in_turn : is_near_slow(serial) ? Keep::extra : Keep::no;
  }

  bool keeps_all() const noexcept { return cut_ == 0; }
  std::uint32_t slow_frames() const noexcept { return slow_.count(); }

  /// Of every `whole` frames that are in turn, about `part` stay so. `part` is the smaller.
  void thin(std::uint64_t part, std::uint64_t whole) noexcept {
    cut_ = all - (all - cut_) * part / whole;
  }
  void sample_one_in(std::uint32_t count) noexcept { cut_ = all - all / count; }

  /// From now on, no more than so many slow frames are kept.
  void keep_slowest(std::uint64_t count) noexcept { slow_.keep_worst(count); }
  void lift_limit() noexcept { slow_.lift_limit(); }
  void forget_before(std::uint32_t serial) noexcept { slow_.forget_before(serial); }

  /// True if it is among the slowest. It may be noted again, as when the GPU was slow too.
  bool note_slow(std::uint32_t serial, std::uint64_t excess_ns) noexcept {
    return slow_.note(serial, excess_ns);
  }

 private:
  static constexpr std::uint64_t all = std::uint64_t{1} << 32U;

  std::uint64_t cut_ = 0;
  WorstFrames<SlowFrames> slow_;
};

using Thinning = BasicThinning<128>;

}  // namespace frameledger::detail
