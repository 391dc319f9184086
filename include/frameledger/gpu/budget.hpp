// The overhead budget: measures what pass timing adds to a GPU frame, and decides which passes of
// the next frame are timed. Plain logic: it knows no API and no clock.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "frameledger/detail/gpu/estimate.hpp"
#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

/// The passes that one frame times, by their place in it.
struct Plan {
  static constexpr std::uint32_t every_pass = ~std::uint32_t{0};

  std::uint32_t first = 0;
  std::uint32_t count = every_pass;  ///< 0 in a control frame

  constexpr bool includes(std::uint32_t pass) const noexcept { return pass - first < count; }
};

/// What a frame is to the budget.
enum class FrameRole : std::uint8_t {
  timed,
  control,  ///< none of the passes that the budget decides on was timed
  ignored,  ///< it did not follow one plan
};

/// What pass timing added to the mean frame.
struct Distortion {
  double mean_ns;
  double error_ns;  ///< one standard error
};

/// A frame that has finished.
struct Observation {
  std::uint64_t frame_ns;
  std::uint32_t timed;  ///< of its passes. In a control, those that the host insisted on
  std::uint32_t passes;
  bool control;

  double ns_longer_than(const Observation& other) const noexcept {
    return static_cast<double>(frame_ns) - static_cast<double>(other.frame_ns);
  }
};

/// The last control, and the frames on both sides that it is compared with. Those are next to it,
/// unless the host does some work only in every second, third or fourth frame.
class Neighbours {
 public:
  /// True if this frame completes a control's neighbours.
  bool add(const Observation& frame) noexcept {
    frames_[++last_ % kept] = frame;
    if (frame.control) {
      control_ = last_;
      choose_distance();
      return false;
    }
    return last_ == control_ + distance_;
  }

  const Observation& control() const noexcept { return frames_[control_ % kept]; }
  const Observation& before() const noexcept { return frames_[(control_ - distance_) % kept]; }
  const Observation& after() const noexcept { return frames_[(control_ + distance_) % kept]; }
  bool are_timed() const noexcept { return is_timed(before()) && is_timed(after()); }

  /// Returns how much timed frames usually differ that lie as far apart as these do.
  double measure_jitter_ns(double no_hitch_ns) noexcept {
    const Observation& one = frames_[(control_ - 1) % kept];
    for (std::uint32_t distance = 1; distance <= farthest; ++distance) {
      const Observation& other = frames_[(control_ - 1 - distance) % kept];
      if (!is_timed(one) || !is_timed(other)) continue;
      SpikeFilter& jitter = jitter_[distance - 1];
      jitter.follow(jitter.trim(std::fabs(one.ns_longer_than(other)), no_hitch_ns));
    }
    return jitter_[distance_ - 1].usual();
  }

 private:
  static constexpr std::uint32_t farthest = 4;  // under the shortest gap between controls
  static constexpr std::uint32_t kept = 16;
  static constexpr double far_more_alike = 4;

  static bool is_timed(const Observation& frame) noexcept {
    return frame.passes != 0 && !frame.control;
  }

  FRAMELEDGER_NOINLINE void choose_distance() noexcept {
    distance_ = 1;
    for (std::uint32_t distance = 2; distance <= farthest; ++distance) {
      const SpikeFilter& jitter = jitter_[distance - 1];
      if (jitter.settled() && far_more_alike * jitter.usual() < jitter_[distance_ - 1].usual()) {
        distance_ = distance;
      }
    }
  }

  std::uint64_t last_ = 0;
  std::uint64_t control_ = 0;
  std::uint32_t distance_ = 0;
  Observation frames_[kept]{};
  SpikeFilter jitter_[farthest];
};

/// Controls come at random gaps, so that they cannot fall in step with the host's own rhythms. Each
/// is compared with the timed frames on both sides of it, so that a trend is not taken for a cost.
class Budget {
 public:
  /// No pass goes unsampled for longer.
  static constexpr std::uint32_t coverage_frames = 128;
  /// A label that the window has missed for this long is timed anyway: passes can change places.
  static constexpr std::uint32_t overdue_frames = coverage_frames - 4;

  constexpr Budget() = default;
  /// `fraction` of the GPU frame time may go to pass timing. With 0, every pass is always timed.
  explicit constexpr Budget(double fraction) noexcept
      : fraction_(fraction), until_control_(fraction != 0 ? first_gap : 0) {}

  /// The plan for the next frame. `places` is how many the last frame had.
  Plan next(std::uint32_t places) noexcept {
    if (until_control_ == 0) return {};
    widest_ = detail::larger(widest_, places);
    if (--until_control_ == 0) {
      return plan_control();
    }
    return window_ == 0 ? Plan{} : plan_window();
  }

  /// Frames are reported in the order in which they ran. True if the figures below have changed.
  bool observe(const Observation& frame) noexcept {
    if (fraction_ == 0) return false;
    ++frames_;
    if (frame.passes == 0) return false;
    timed_frames_ += frame.control ? 0 : 1;
    ++gap_frames_;
    gap_passes_ += frame.passes;
    return around_.add(frame) && compare();
  }

  /// How many passes a frame may time, or Plan::every_pass.
  std::uint32_t window() const noexcept {
    return window_ == 0 ? Plan::every_pass : detail::larger(window_, narrowest_window());
  }

  /// True if sampling every pass often enough costs more than the budget.
  bool over_budget() const noexcept {
    if (window_ == 0) return false;
    const double filled = detail::smaller(usual_passes_ / places(), 1.0);
    return pass_cost_ns_ * (narrowest_window() * filled * timed_share + frame_pair) > allowed_ns();
  }

  /// Since restart_distortion(). Nothing until there have been enough controls.
  std::optional<Distortion> distortion() const noexcept {
    if (!stated_.usable()) return std::nullopt;
    const double share = static_cast<double>(timed_frames_) / static_cast<double>(frames_);
    return Distortion{stated_.mean() * share, stated_.error() * share};
  }

  void restart_distortion() noexcept {
    stated_ = {};
    frames_ = timed_frames_ = timed_frames_stated_ = 0;
    until_control_ = detail::smaller(until_control_, first_gap);
  }

  double fraction() const noexcept { return fraction_; }

 private:
  // Gaps run from one control to the next. Each range holds a power of two of values, since hosts'
  // rhythms are mostly that long.
  static constexpr std::uint32_t first_gap = 9;
  static constexpr std::uint32_t shortest_gap = 5;
  static constexpr std::uint32_t short_gaps = 8;
  static constexpr std::uint32_t long_gaps = 64;  // while timing everything seems affordable
  static constexpr double timed_share = 1 - 1 / (shortest_gap + (short_gaps - 1) / 2.0);
  static constexpr std::uint32_t longest_cycle = 96;  // with its controls, under overdue_frames
  // No control can show what the whole-frame pair costs, so it is taken to be one more pass.
  static constexpr double frame_pair = 1;
  // A window leaves room for that pair, and for the error of the estimate.
  static constexpr double aim = 0.6;
  static constexpr double resume_below = 0.8;
  // Cost is not the same for every pass, so a wider window is tried in steps.
  static constexpr double most_growth = 4;
  static constexpr double recent_samples = 16;
  static constexpr double lasting_samples = 512;
  static constexpr std::uint32_t first_hold_samples = 256;
  static constexpr std::uint32_t longest_hold_samples = 4096;

  double allowed_ns() const noexcept { return fraction_ * frame_ns_; }
  std::uint32_t places() const noexcept { return detail::larger(widest_, widest_before_); }
  std::uint32_t narrowest_window() const noexcept {
    return (places() + longest_cycle - 1) / longest_cycle;
  }

  FRAMELEDGER_NOINLINE Plan plan_control() noexcept {
    if (places() == 0) {  // the host has not begun to mark passes
      until_control_ = first_gap;
      return {};
    }
    if (window_ == 0) begin_turn();
    const bool settled = window_ == 0 && !suspect_ && stated_.count() >= recent_samples;
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    until_control_ = shortest_gap + static_cast<std::uint32_t>(random_ >> 40U) %
                                        (settled ? long_gaps : short_gaps);
    return {0, 0};
  }

  Plan plan_window() noexcept {
    if (cursor_ >= places()) begin_turn();
    const Plan plan{cursor_, window()};
    cursor_ += plan.count;
    return plan;
  }

  /// A frame with many places is remembered for two turns, and no longer.
  void begin_turn() noexcept {
    cursor_ = 0;
    widest_before_ = detail::larger(widest_, std::uint32_t{1});
    widest_ = 0;
  }

  FRAMELEDGER_NOINLINE bool compare() noexcept {
    const Observation& control = around_.control();
    follow_frame_time(static_cast<double>(control.frame_ns));
    follow_passes();
    const double jitter_ns = around_.measure_jitter_ns(allowed_ns());
    if (!around_.are_timed()) return false;

    // Both are trimmed alike, or a hitch in a control would count for more than one beside it.
    const double before_ns = around_.before().ns_longer_than(control);
    const double after_ns = around_.after().ns_longer_than(control);
    const double added_before_ns = spikes_.trim(before_ns, allowed_ns());
    const double added_after_ns = spikes_.trim(after_ns, allowed_ns());
    // All of the cost may lie in one pass, whose turn in the window is then no hitch.
    const double no_hitch_ns = allowed_ns() + (hold_samples_ != 0 ? whole_cost_ns_ : 0);
    const double stated_ns =
        (spikes_.trim(before_ns, no_hitch_ns) + spikes_.trim(after_ns, no_hitch_ns)) / 2;
    spikes_.follow(added_before_ns);
    spikes_.follow(added_after_ns);
    const double added_ns = (added_before_ns + added_after_ns) / 2;
    if (timed_frames_ != timed_frames_stated_) {
      stated_.add(stated_ns, static_cast<double>(timed_frames_ - timed_frames_stated_));
      timed_frames_stated_ = timed_frames_;
    }

    const double timed = (around_.before().timed + around_.after().timed) / 2.0 - control.timed;
    // Frames that were planned before the window shrank say little about the new one.
    if (timed > 0 && timed <= 2.0 * window()) {
      weigh(added_ns / timed, timed, jitter_ns / timed,
            detail::larger(usual_passes_ - control.timed, 1.0));
    }
    return true;
  }

  /// A spike must not raise the allowance much, and a lighter load lowers it soon.
  void follow_frame_time(double control_ns) noexcept {
    if (frame_ns_ == 0) frame_ns_ = control_ns;
    frame_ns_ += (detail::smaller(control_ns, 3 * frame_ns_) - frame_ns_) / 4;
  }

  /// Over all frames, since those beside one control may have had few.
  void follow_passes() noexcept {
    const double passes = static_cast<double>(gap_passes_) / static_cast<double>(gap_frames_);
    usual_passes_ += (passes - usual_passes_) / (usual_passes_ == 0 ? 1 : 4);
    gap_passes_ = gap_frames_ = 0;
  }

  /// Takes one sample of what a pass costs, from frames with `timed` of them.
  void weigh(double cost_ns, double timed, double jitter_ns, double passes) noexcept {
    // Some passes cost more than others, so a low figure counts once it has seen about all of them.
    const double enough = passes / window();
    if (recent_.count() >= detail::larger(recent_samples, enough)) recent_ = {};
    if (lasting_.count() >= lasting_samples) lasting_ = {};
    const auto over = [&](double ns) { return ns * (passes + frame_pair) > allowed_ns(); };
    bool back_off = false;
    for (Estimate* cost : {&lasting_, &recent_}) {
      cost->add(cost_ns, timed);
      if (!cost->usable()) continue;
      const double margin_ns = cost->margin(jitter_ns);
      if (window_ != 0) {
        learn(cost->mean(), margin_ns, cost->count() >= enough && hold_samples_ == 0);
      } else if (over(cost->mean() - margin_ns)) {
        pass_cost_ns_ = cost->mean();
        whole_cost_ns_ = pass_cost_ns_ * passes;
        back_off = true;
      }
    }
    if (hold_samples_ != 0) --hold_samples_;
    if (back_off) hold_longer();
    const bool retry_held = window_ == 0 && lasting_.count() >= recent_samples && !back_off;
    if (retry_held && !over(lasting_.mean())) next_hold_samples_ = 0;
    suspect_ = over(cost_ns) || !lasting_.usable() || over(lasting_.mean());
    if (back_off || window_ != 0) resize(passes, lasting_.usable() && lasting_.count() >= enough);
  }

  /// A small window hides in the noise, so the cost that was last measured well holds until the
  /// evidence is against it.
  void learn(double mean_ns, double margin_ns, bool may_fall) noexcept {
    const bool precise = margin_ns < mean_ns / 2;
    const bool contradicts = std::fabs(mean_ns - pass_cost_ns_) > margin_ns;
    if (!(precise || contradicts) || (mean_ns < pass_cost_ns_ && !may_fall)) return;
    // A cost that has fallen out of sight is guessed low: a wider window will show it sooner.
    const bool out_of_sight = mean_ns < pass_cost_ns_ && mean_ns < margin_ns;
    pass_cost_ns_ = detail::larger(out_of_sight ? mean_ns - margin_ns / 2 : mean_ns, 0.0);
  }

  /// A cost can hide from a window: in noise, or in one pass, whose turn looks like a hitch. So
  /// each time that timing every pass is tried again and fails, the cost is believed for longer.
  void hold_longer() noexcept {
    hold_samples_ = next_hold_samples_;
    next_hold_samples_ = detail::smaller(detail::larger(4 * hold_samples_, first_hold_samples),
                                         longest_hold_samples);
  }

  void resize(double passes, bool may_grow) noexcept {
    const bool all_fit = pass_cost_ns_ * (passes + frame_pair) <= resume_below * allowed_ns();
    double wanted = all_fit ? passes : aim * allowed_ns() / pass_cost_ns_;
    if (window_ != 0) wanted = detail::smaller(wanted, may_grow ? most_growth * window() : window_);
    window_ =
        all_fit && wanted >= passes ? 0 : static_cast<std::uint32_t>(detail::larger(wanted, 1.0));

    // The cost of one pass depends on how many are timed with it.
    const std::uint64_t was = measured_window_;
    if (window_ < 2 * was && was < 2 * std::uint64_t{window_}) return;
    measured_window_ = window_;
    recent_ = lasting_ = {};
    suspect_ = true;
    spikes_.expect(pass_cost_ns_ * (window_ == 0 ? passes : window()));
  }

  double fraction_ = 0;
  std::uint32_t until_control_ = 0;  // 0 with no budget
  std::uint32_t window_ = 0;         // 0 while every pass is timed
  std::uint32_t cursor_ = 0;
  std::uint32_t widest_ = 0;  // places of a frame, in this turn of the window
  std::uint32_t widest_before_ = 0;
  std::uint64_t gap_frames_ = 0;  // since the last control
  std::uint64_t gap_passes_ = 0;
  std::uint64_t frames_ = 0;
  std::uint64_t timed_frames_ = 0;
  Neighbours around_;

  // The rest is used only around a control.
  std::uint64_t random_ = 0;
  double usual_passes_ = 0;
  double frame_ns_ = 0;  // of recent controls
  double pass_cost_ns_ = 0;
  double whole_cost_ns_ = 0;  // of timing every pass, when that was given up
  Estimate recent_;           // of the cost of one pass: quick to see a change
  Estimate lasting_;          // the same: sees through more noise
  std::uint32_t measured_window_ = 0;
  std::uint32_t hold_samples_ = 0;  // until the cost of a pass may be taken to have fallen
  std::uint32_t next_hold_samples_ = 0;
  bool suspect_ = false;
  SpikeFilter spikes_;

  Estimate stated_;  // each control stands for the timed frames since the one before
  std::uint64_t timed_frames_stated_ = 0;
};

}  // namespace frameledger::gpu
