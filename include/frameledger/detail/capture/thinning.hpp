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

/// Keeps a share of the frames, spread evenly, and also the slowest frames and their neighbours.
/// It starts by keeping all. A frame that it has let go is not taken back into the even share.
class Thinning {
 public:
  static constexpr std::uint32_t most_slow_frames = 128;

  /// Multiples of the golden ratio lie evenly however many are taken, and unlike every Nth frame
  /// they cannot fall in step with a rhythm of the host's.
  bool is_in_turn(std::uint32_t serial) const noexcept { return serial * 0x9E3779B9U >= cut_; }

  Keep keeps(std::uint32_t serial) const noexcept {
    if (is_in_turn(serial)) return Keep::in_turn;
    for (const SlowFrame& slow : std::span(slow_, slow_count_)) {
      if (serial - slow.serial + 1 <= 2) return Keep::extra;
    }
    return Keep::no;
  }

  bool keeps_all() const noexcept { return cut_ == 0; }
  std::uint32_t slow_frames() const noexcept { return slow_count_; }

  /// Of every `whole` frames that are in turn, about `part` stay so. `part` is the smaller.
  void thin(std::uint64_t part, std::uint64_t whole) noexcept {
    constexpr std::uint64_t all = std::uint64_t{1} << 32U;
    cut_ = all - (all - cut_) * part / whole;
  }

  /// From now on, no more than so many slow frames are kept.
  void keep_slowest(std::uint64_t count) noexcept {
    if (count < slow_limit()) slow_given_up_ = most_slow_frames - static_cast<std::uint32_t>(count);
    slow_count_ = smaller(slow_count_, slow_limit());
  }

  /// A frame may be noted several times, as when both the CPU and the GPU were slow.
  void note_slow(std::uint32_t serial, std::uint64_t excess_ns) noexcept {
    std::uint32_t at = 0;
    while (at < slow_count_ && slow_[at].serial != serial) ++at;
    if (at < slow_count_ && slow_[at].excess_ns >= excess_ns) return;
    if (at == slow_count_) ++slow_count_;
    for (; at > 0 && slow_[at - 1].excess_ns < excess_ns; --at) slow_[at] = slow_[at - 1];
    slow_[at] = {excess_ns, serial};
    slow_count_ = smaller(slow_count_, slow_limit());
  }

 private:
  struct SlowFrame {
    std::uint64_t excess_ns;
    std::uint32_t serial;
  };

  std::uint32_t slow_limit() const noexcept { return most_slow_frames - slow_given_up_; }

  std::uint64_t cut_ = 0;
  std::uint32_t slow_count_ = 0;
  std::uint32_t slow_given_up_ = 0;
  SlowFrame slow_[most_slow_frames + 1]{};  // the worst first
};

}  // namespace frameledger::detail
