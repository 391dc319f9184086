// Turns a clock's ticks into nanoseconds on one axis, and notices when the ticks jump.
#pragma once

#include <cstdint>

#include "frameledger/clock.hpp"

namespace frameledger {

/// Converts the running sum of one frame's ticks. Differences between its results add up exactly.
struct TickScale {
  double ns_per_tick = 1;
  double carry_ns = 0;  ///< the fraction of a nanosecond that earlier frames left over

  double exact_ns(Ticks sum) const noexcept {
    return carry_ns + static_cast<double>(static_cast<std::int64_t>(sum)) * ns_per_tick;
  }
  std::uint64_t running_ns(Ticks sum) const noexcept {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(exact_ns(sum)));
  }
  /// For an amount that is no part of the sum. It rounds down, so it fits in its phase.
  std::uint64_t ns(Ticks amount) const noexcept {
    return TickScale{ns_per_tick, -0.0}.running_ns(amount);  // adding -0.0 takes no instruction
  }
};

/// The scale is measured against the clock's reference as frames go by: at once, then whenever the
/// baseline has doubled, and from then on every 50 ms, over the last one to two seconds.
class Timebase {
 public:
  template <class Clock>
  void restart(Clock& clock) noexcept {
    *this = {};
    ns_per_tick_ = 1;
    next_check_ticks_ = ~Ticks{0};
    if constexpr (requires { clock.reference_ns(); }) {
      if constexpr (requires { clock.counts_ns(); }) {
        static_cast<void>(clock.now());  // lets the clock choose its source
        if (clock.counts_ns()) return;
      }
      next_check_ticks_ = 0;
      scale_error_ = unknown;
      older_ = newer_ = checked_ = sample(clock);
    }
  }

  /// Call at the end of a frame, before scale(). False if the ticks jumped in that frame.
  template <class Clock>
  bool is_steady(Ticks frame_start, Ticks now, Clock& clock) noexcept {
    if constexpr (requires { clock.reference_ns(); }) {
      if (now - checked_.ticks >= next_check_ticks_) {
        return refine(frame_start, clock);
      }
    }
    return true;
  }

  TickScale scale() const noexcept { return {ns_per_tick_, carry_ns_}; }

  /// Moves the axis over one frame.
  void advance(Ticks interval) noexcept {
    const std::uint64_t whole_ns = scale().running_ns(interval);
    carry_ns_ =
        scale().exact_ns(interval) - static_cast<double>(static_cast<std::int64_t>(whole_ns));
    position_ns_ += whole_ns;
  }

  /// Moves the axis over a frame whose ticks were wrong, by what the reference says, if anything.
  void skip() noexcept {
    position_ns_ += lost_ns_;
    lost_ns_ = 0;
  }

  /// Where the last frame ended.
  std::uint64_t position_ns() const noexcept { return position_ns_; }
  void rewind() noexcept { position_ns_ = 0; }

 private:
  struct Sample {
    Ticks ticks;
    Ticks width_ticks;  // the reference was read somewhere in a span this long
    std::uint64_t ns;
  };

  static constexpr double unknown = 1e30;
  static constexpr double check_every_ns = 50e6;
  static constexpr double jump_ns = 1e6;
  static constexpr double slew = 2e-3;  // NTP bends the monotonic clock by up to 0.05%

  static double between(std::uint64_t from, std::uint64_t to) noexcept {
    return static_cast<double>(static_cast<std::int64_t>(to - from));
  }

  /// The best of three, since the thread can be preempted between the reads.
  template <class Clock>
  static Sample sample(Clock& clock) noexcept {
    Sample best{0, ~Ticks{0}, 0};
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Ticks before = detail::to_ticks(clock.now());
      const std::uint64_t ns = clock.reference_ns();
      const Ticks width = detail::to_ticks(clock.now()) - before;
      if (width <= best.width_ticks) best = {before + width / 2, width, ns};
    }
    return best;
  }

  template <class Clock>
  FRAMELEDGER_NOINLINE bool refine(Ticks frame_start, Clock& clock) noexcept {
    const Sample now = sample(clock);
    const bool jumped = has_jumped(now);
    if (jumped) {
      const double rest_ns =
          between(checked_.ns, now.ns) - between(checked_.ticks, frame_start) * ns_per_tick_;
      lost_ns_ = confirmed_ && rest_ns > 0 ? static_cast<std::uint64_t>(rest_ns) : 0;
      // A scale that no check has confirmed may itself be the fault.
      if (!confirmed_) scale_error_ = unknown;
      older_ = newer_ = now;
    }
    confirmed_ = !jumped && scale_error_ < unknown;
    checked_ = now;
    if (!jumped) measure_scale(now);
    const double baseline_ticks = between(older_.ticks, now.ticks);
    next_check_ticks_ =
        confirmed_
            ? static_cast<Ticks>(detail::smaller(baseline_ticks, check_every_ns / ns_per_tick_))
            : 0;
    return !jumped;
  }

  bool has_jumped(const Sample& now) const noexcept {
    const double ticks = between(checked_.ticks, now.ticks);
    if (ticks < 0) return true;
    if (scale_error_ >= unknown) return false;
    const double passed_ns = between(checked_.ns, now.ns);
    const double blur_ns =
        static_cast<double>(now.width_ticks + checked_.width_ticks) * ns_per_tick_;
    const double allowed_ns = jump_ns + blur_ns + passed_ns * (slew + 2 * scale_error_);
    const double excess_ns = ticks * ns_per_tick_ - passed_ns;
    return excess_ns > allowed_ns || -excess_ns > allowed_ns;
  }

  void measure_scale(const Sample& now) noexcept {
    const double ticks = between(older_.ticks, now.ticks);
    const double ns = between(older_.ns, now.ns);
    if (ticks <= 0 || ns <= 0) return;
    const double error = static_cast<double>(now.width_ticks + older_.width_ticks + 2) / ticks;
    if (error < scale_error_ || ns >= ns_per_second) {
      ns_per_tick_ = ns / ticks;
      scale_error_ = error;
    }
    if (now.ns - newer_.ns >= ns_per_second) {
      older_ = newer_;
      newer_ = now;
    }
  }

  double ns_per_tick_ = 0;
  double carry_ns_ = 0;
  std::uint64_t position_ns_ = 0;
  Ticks next_check_ticks_ = 0;
  Sample checked_{};
  Sample older_{};
  Sample newer_{};
  double scale_error_ = 0;  // relative
  std::uint64_t lost_ns_ = 0;
  bool confirmed_ = false;
};

}  // namespace frameledger
