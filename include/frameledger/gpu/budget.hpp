// The overhead budget: measures what pass timing adds to a GPU frame, and decides which passes of
// the next frame are timed. Plain logic: it knows no API and no clock.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

/// The passes that one frame times, by their place in it.
struct Plan {
  static constexpr std::uint32_t every_pass = ~std::uint32_t{0};

  std::uint32_t first = 0;
  std::uint32_t count = every_pass;  ///< 0 in a control frame

  FRAMELEDGER_INLINE constexpr bool includes(std::uint32_t pass) const noexcept {
    return pass - first < count;
  }
};

/// What pass timing added to the mean frame.
struct Distortion {
  double mean_ns;
  double error_ns;  ///< one standard error
};

/// The mean of some samples, and how sure it is.
class Estimate {
 public:
  void add(double sample) noexcept {
    ++count_;
    const double step = sample - mean_;
    mean_ += step / count_;
    squares_ += step * (sample - mean_);
  }

  double count() const noexcept { return count_; }
  double mean() const noexcept { return mean_; }
  double error() const noexcept { return std::sqrt(squares_ / (count_ - 1) / count_); }
  /// Far wider than a usual confidence interval, since it is looked at after every sample.
  double margin() const noexcept { return (4 + 40 / count_) * error(); }
  bool usable() const noexcept { return count_ >= 6; }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

/// One frame in each group is a control, at a random place so that it cannot fall in step with the
/// host's own rhythms. Its GPU time is compared with that of the timed frame before it.
class Budget {
 public:
  /// No pass goes unsampled for longer.
  static constexpr std::uint32_t coverage_frames = 128;
  /// A label that the window has missed for this long is timed anyway: passes can change places.
  static constexpr std::uint32_t overdue_frames = coverage_frames - 12;

  constexpr Budget() = default;
  /// `fraction` of the GPU frame time may go to pass timing. With 0, every pass is always timed.
  explicit constexpr Budget(double fraction) noexcept : fraction_(fraction) {}

  /// The plan for the next frame. `places` is how many the last frame had.
  FRAMELEDGER_INLINE Plan next(std::uint32_t places) noexcept {
    if (fraction_ == 0 || places == 0) return {};
    places_ = places;
    if (position_ == group_) start_group();
    if (position_++ == control_position_) return {0, 0};
    if (window_ == 0) return {};
    if (cursor_ >= places) cursor_ = 0;
    const Plan plan{cursor_, window()};
    cursor_ += plan.count;
    return plan;
  }

  /// Reports a finished frame: its GPU time, and how many of its passes were timed. Returns true
  /// if it was a control.
  FRAMELEDGER_INLINE bool observe(std::uint64_t frame_ns, std::uint32_t timed,
                                  std::uint32_t passes) noexcept {
    if (fraction_ == 0 || passes == 0) return false;
    const Frame frame{static_cast<double>(frame_ns), timed, passes};
    ++frames_;
    timed_frames_ += timed != 0 ? 1 : 0;
    if (timed == 0) observe_control(frame);
    previous_ = frame;
    return timed == 0;
  }

  /// How many passes a frame may time, or Plan::every_pass.
  std::uint32_t window() const noexcept {
    return window_ == 0 ? Plan::every_pass : detail::larger(window_, smallest_window());
  }

  /// True if sampling every pass often enough costs more than the budget.
  bool over_budget() const noexcept {
    return window_ != 0 && pass_cost_ns_ * window() * timed_share > allowed_ns();
  }

  /// Since restart_distortion(). Nothing until there have been enough controls.
  std::optional<Distortion> distortion() const noexcept {
    if (!stated_.usable()) return std::nullopt;
    const double share = static_cast<double>(timed_frames_) / static_cast<double>(frames_);
    return Distortion{stated_.mean() * share, stated_.error() * share};
  }

  void restart_distortion() noexcept {
    stated_ = {};
    frames_ = timed_frames_ = 0;
  }

  double fraction() const noexcept { return fraction_; }

 private:
  struct Frame {
    double ns;
    std::uint32_t timed;
    std::uint32_t passes;
  };

  static constexpr std::uint32_t short_group = 8;
  static constexpr std::uint32_t long_group = 32;  // while timing everything seems affordable
  static constexpr double timed_share = 1 - 1.0 / short_group;
  static constexpr std::uint32_t longest_cycle = 96;  // with its controls, under overdue_frames
  // The whole-frame pair costs something too, and the estimate is not exact.
  static constexpr double aim = 0.6;
  static constexpr double resume_below = 0.8;

  double allowed_ns() const noexcept { return fraction_ * frame_ns_; }
  std::uint32_t smallest_window() const noexcept { return (places_ - 1) / longest_cycle + 1; }

  FRAMELEDGER_NOINLINE void start_group() noexcept {
    const bool first = group_ == 0;
    const bool suspect = !lasting_.usable() ||
                         (lasting_.mean() - lasting_.error()) * previous_.passes > allowed_ns();
    group_ = window_ != 0 || suspect || controls_ < 16 ? short_group : long_group;
    position_ = 0;
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    // Never first in its group, so the frame before a control is a timed one.
    control_position_ =
        first ? group_ : 1 + static_cast<std::uint32_t>(random_ >> 33U) % (group_ - 1);
  }

  FRAMELEDGER_NOINLINE void observe_control(const Frame& control) noexcept {
    // A spike must not raise the allowance much, and a lighter load lowers it soon.
    const double seen_ns = frame_ns_ == 0 ? control.ns : detail::smaller(control.ns, 3 * frame_ns_);
    frame_ns_ = frame_ns_ == 0 ? seen_ns : frame_ns_ + (seen_ns - frame_ns_) / 4;
    if (previous_.timed == 0) return;
    ++controls_;
    const double added_ns = without_spike(previous_.ns - control.ns);
    stated_.add(added_ns);

    // Frames that were planned before the window changed say little about the new one.
    if (window_ != 0 && previous_.timed > 2 * window()) return;
    if (recent_.count() >= 16) recent_ = {};
    if (lasting_.count() >= 512) lasting_ = {};
    recent_.add(added_ns / previous_.timed);
    lasting_.add(added_ns / previous_.timed);
    if (window_ == 0) {
      back_off_if_over(recent_, control.passes);
      back_off_if_over(lasting_, control.passes);
    } else {
      learn(lasting_);
      learn(recent_);
      resize(control.passes);
    }
  }

  /// Pulls in a sample that lies far outside the usual spread, such as a hitch in one frame.
  double without_spike(double sample_ns) noexcept {
    const double reach_ns = 8 * spread_ns_ + allowed_ns();
    if (settling_ >= 4) {
      sample_ns =
          detail::smaller(detail::larger(sample_ns, centre_ns_ - reach_ns), centre_ns_ + reach_ns);
    }
    settling_ = detail::smaller(settling_ + 1, 8.0);
    if (settling_ > 1) spread_ns_ += (std::fabs(sample_ns - centre_ns_) - spread_ns_) / settling_;
    centre_ns_ += (sample_ns - centre_ns_) / settling_;
    return sample_ns;
  }

  void back_off_if_over(const Estimate& cost, std::uint32_t passes) noexcept {
    if (!cost.usable() || (cost.mean() - cost.margin()) * passes <= allowed_ns()) return;
    pass_cost_ns_ = cost.mean();
    resize(passes);
  }

  /// A small window hides in the noise, so the cost that was last measured well holds until the
  /// evidence is against it.
  void learn(const Estimate& cost) noexcept {
    if (!cost.usable()) return;
    const bool precise = cost.margin() < cost.mean() / 2;
    const bool contradicts = std::fabs(cost.mean() - pass_cost_ns_) > cost.margin();
    if (precise || contradicts) pass_cost_ns_ = detail::larger(cost.mean(), 0.0);
  }

  void resize(std::uint32_t passes) noexcept {
    std::uint32_t wanted = 0;
    if (pass_cost_ns_ * passes > resume_below * allowed_ns()) {
      const double affordable = aim * allowed_ns() / pass_cost_ns_;
      wanted = detail::larger(static_cast<std::uint32_t>(affordable), std::uint32_t{1});
      const bool close = 4 * wanted >= 3 * window_ && 4 * wanted <= 5 * window_;
      if (close) return;
    }
    window_ = wanted;
    recent_ = lasting_ = {};
    settling_ = 0;
  }

  double fraction_ = 0;
  std::uint32_t places_ = 0;
  std::uint32_t window_ = 0;  // 0 while every pass is timed
  std::uint32_t cursor_ = 0;
  std::uint32_t group_ = 0;
  std::uint32_t position_ = 0;
  std::uint32_t control_position_ = 0;
  std::uint64_t random_ = 0;

  Frame previous_{};
  double frame_ns_ = 0;  // of recent controls
  double pass_cost_ns_ = 0;
  Estimate recent_;   // of the cost of one pass: quick to see a change
  Estimate lasting_;  // the same: sees through more noise
  std::uint64_t controls_ = 0;
  double centre_ns_ = 0;
  double spread_ns_ = 0;
  double settling_ = 0;

  Estimate stated_;
  std::uint64_t frames_ = 0;
  std::uint64_t timed_frames_ = 0;
};

}  // namespace frameledger::gpu
