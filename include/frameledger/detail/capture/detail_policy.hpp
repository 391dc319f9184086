// Steers Thinning for a store that knows the size of each frame's detail.
#pragma once

#include <cstdint>

#include "frameledger/detail/capture/thinning.hpp"

namespace frameledger::detail {

/// Besides the even sample and the slow frames, it keeps the longest frames: in a slow stretch, or
/// in a capture with no hitches, those are not slow beside the frames before them.
template <std::uint32_t Worst = 128>
class DetailPolicy {
 public:
  struct Noted {
    std::uint64_t excess_ns;  ///< 0 unless it is slow
    bool among_slowest;
    bool among_longest;
  };

  /// How much is kept, by the reason.
  struct Sizes {
    std::uint64_t in_turn = 0;
    std::uint64_t extra = 0;

    void add(Keep keep, std::uint64_t size) noexcept {
      if (keep != Keep::no) (keep == Keep::in_turn ? in_turn : extra) += size;
    }
    std::uint64_t total() const noexcept { return in_turn + extra; }
  };

  Noted note_frame(std::uint64_t serial, std::uint64_t interval_ns) noexcept {
    const std::uint64_t excess_ns = detector_.excess_ns(interval_ns);
    return {excess_ns, excess_ns != 0 && note_slow(serial, excess_ns),
            longest_.note(static_cast<std::uint32_t>(serial), interval_ns)};
  }
  void note_ordinary(std::uint64_t interval_ns) noexcept { detector_.excess_ns(interval_ns); }
  bool note_slow(std::uint64_t serial, std::uint64_t excess_ns) noexcept {
    return thinning_.note_slow(static_cast<std::uint32_t>(serial), excess_ns);
  }

  /// One frame in so many is in turn.
  std::uint32_t one_in() const noexcept { return rarer_ + 1; }
  void sample_one_in(std::uint64_t count) noexcept {
    rarer_ = static_cast<std::uint32_t>(smaller<std::uint64_t>(count, rarest)) - 1;
    thinning_.sample_one_in(one_in());
  }

  /// The weight of a new frame in the even sample, or 0.
  std::uint32_t weight_of(std::uint64_t serial) const noexcept {
    return thinning_.is_in_turn(static_cast<std::uint32_t>(serial)) ? one_in() : 0;
  }
  /// The same for one that has had `weight` so far.
  std::uint32_t weight_of(std::uint64_t serial, std::uint32_t weight) const noexcept {
    return weight == 0 || weight >= one_in() ? weight : weight_of(serial);
  }

  Keep keeps(std::uint64_t serial, std::uint32_t weight) const noexcept {
    if (weight_of(serial, weight) != 0) return Keep::in_turn;
    const auto low_bits = static_cast<std::uint32_t>(serial);
    return thinning_.is_near_slow(low_bits) || longest_.has_within(low_bits, 0, 0) ? Keep::extra
                                                                                   : Keep::no;
  }

  /// Aims at three quarters of the room, of which the even sample gets at least a sixth. The even
  /// sample may have hidden slow frames, so the sizes must be taken again.
  void tighten(Sizes sizes, std::uint64_t room) noexcept {
    const std::uint64_t extra_room = room / 8 * 5;
    const std::uint64_t even_room = room / 4 * 3 - smaller(sizes.extra, extra_room) + 1;
    if (sizes.in_turn >= even_room) {
      sample_one_in(one_in() * sizes.in_turn / even_room + 1);
    }
    if (sizes.extra <= extra_room) return;
    // A slow frame takes the room of four, with its neighbours.
    const std::uint32_t slow = thinning_.slow_frames();
    if (4 * (slow - smaller(slow, 1U)) >= longest_.count() && slow != 0) {
      thinning_.keep_slowest(slow * 7 / 8);
    } else {
      longest_.keep_worst(longest_.count() * 7 / 8);
    }
  }

  /// Tightens until `measure()`, which gives Sizes, fits. Returns what is left.
  template <class Measure>
  std::uint64_t fit(std::uint64_t room, Measure&& measure) {
    Sizes sizes = measure();
    for (; sizes.total() > room; sizes = measure()) {
      // What is still in turn with the sparsest sample can only be a made-up file's.
      if (one_in() == rarest && sizes.in_turn > room / 8) break;
      tighten(sizes, room);
    }
    return smaller(sizes.total(), room);
  }

  /// For a store whose oldest frames have gone, and left room.
  void loosen() noexcept {
    sample_one_in((one_in() + 1) / 2);
    thinning_.lift_limit();
    longest_.lift_limit();
  }

  void forget_before(std::uint64_t serial) noexcept {
    thinning_.forget_before(static_cast<std::uint32_t>(serial));
    longest_.forget_before(static_cast<std::uint32_t>(serial));
  }

 private:
  static constexpr std::uint32_t rarest = 0xFFFFFFFF;

  std::uint32_t rarer_ = 0;
  SlowFrameDetector detector_;
  BasicThinning<Worst> thinning_;
  WorstFrames<128> longest_;
};

/// How much a stream may write for frames that are not in the even sample. Without it, frames that
/// grow ever longer would each be the worst so far.
class Allowance {
 public:
  void earn(std::uint64_t interval_ns) noexcept { elapsed_ns_ += interval_ns; }

  bool spend(std::uint64_t spans) noexcept {
    if (spent_ + spans > at_first + elapsed_ns_ / ns_per_span) return false;
    spent_ += spans;
    return true;
  }

 private:
  static constexpr std::uint64_t at_first = 1U << 20U;
  static constexpr std::uint64_t ns_per_span = 2'000'000;

  std::uint64_t elapsed_ns_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace frameledger::detail
