// Puts a queue's ticks on the recorder's axis.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "frameledger/gpu/device.hpp"

namespace frameledger::gpu {

/// Calibrated where the device can be asked for its time. Otherwise a guess: no earlier than the
/// CPU frame that recorded the work.
class Placement {
 public:
  static constexpr std::int64_t recalibrate_ns = 1'000'000'000;
  /// Sooner at first, while the drift is not known.
  static constexpr std::int64_t first_recalibrate_ns = recalibrate_ns / 16;
  static constexpr int most_attempts = 4;
  static constexpr std::int64_t no_limit = INT64_MAX;

  struct Placed {
    std::int64_t ns;
    bool trusted;
    std::uint64_t uncertainty_ns;
  };

  /// The recorder's axis has moved.
  void restart() noexcept { *this = {}; }

  bool calibration_due(std::int64_t now_ns) const noexcept { return now_ns >= due_ns_; }

  /// `ask()` gives an optional GpuTime. It is bracketed by `now_ns()`, so this works with any
  /// clock. The best of a few attempts is kept, and on failure the old mapping stays.
  template <class Ask, class Now>
  FRAMELEDGER_NOINLINE void calibrate(const TickRate& rate, Ask&& ask, Now&& now_ns) {
    std::optional<Anchor> best;
    std::int64_t after_ns = 0;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      const std::int64_t before_ns = now_ns();
      const std::optional<GpuTime> time = ask();
      after_ns = now_ns();
      if (!time || time->ticks == 0 || after_ns < before_ns) break;
      const std::int64_t half_ns = (after_ns - before_ns) / 2;
      const std::uint64_t error_ns =
          static_cast<std::uint64_t>(half_ns + rate.to_ns(1)) + time->deviation_ns;
      if (!best || error_ns < best->error_ns) best = {time->ticks, before_ns + half_ns, error_ns};
      if (calibrated_ && error_ns <= anchor_.error_ns + anchor_.error_ns / 2) break;
    }
    interval_ns_ =
        detail::smaller(detail::larger(2 * interval_ns_, first_recalibrate_ns), recalibrate_ns);
    due_ns_ = after_ns + interval_ns_;
    if (best) adopt(*best, rate);
  }

  /// Where a frame's first stamp lies. It was recorded after `earliest_ns`, and had ended, after
  /// `duration_ns`, by `latest_ns`, which may be `no_limit`. A calibration that disagrees with
  /// those is not trusted.
  FRAMELEDGER_INLINE Placed place(const TickRate& rate, std::uint64_t ticks,
                                  std::int64_t duration_ns, std::int64_t earliest_ns,
                                  std::int64_t latest_ns) noexcept {
    if (calibrated_ && !contradicted_) {
      const std::int64_t ns = from(anchor_, rate, ticks, earliest_ns);
      const std::int64_t error_ns = error_at(ns);
      const std::int64_t slack_ns = error_ns + drift_over(recalibrate_ns, worst_drift);
      contradicted_ = ns < earliest_ns - slack_ns || ns + duration_ns - slack_ns > latest_ns;
      if (!contradicted_) return {ns, true, static_cast<std::uint64_t>(error_ns)};
    }
    return {guess(rate, ticks, earliest_ns, latest_ns - duration_ns), false, 0};
  }

  /// With no recorder: an axis of the GPU's own, from its first frame.
  FRAMELEDGER_NOINLINE std::int64_t follow(const TickRate& rate, std::uint64_t ticks) noexcept {
    std::int64_t step = guessed_ ? rate.between(guess_.ticks, ticks) : 0;
    if (step < 0 && rate.valid_bits < wide_bits) {
      // Frames may run a little out of order. More than that is a long pause on a narrow counter.
      const std::int64_t turn = std::int64_t{1} << rate.valid_bits;
      if (step < -turn / 8) step += turn;
    }
    followed_ticks_ += static_cast<std::uint64_t>(step);
    guess_.ticks = ticks;
    guessed_ = true;
    return rate.to_ns(static_cast<std::int64_t>(followed_ticks_));
  }

 private:
  struct Anchor {
    std::uint64_t ticks;
    std::int64_t ns;
    std::uint64_t error_ns;
  };

  static constexpr double worst_drift = 1e-4;     // crystals differ by up to 100 ppm
  static constexpr std::uint32_t wide_bits = 60;  // such a counter does not wrap in practice

  static std::int64_t drift_over(std::int64_t ns, double drift) noexcept {
    return static_cast<std::int64_t>(std::fabs(static_cast<double>(ns)) * drift);
  }

  FRAMELEDGER_NOINLINE std::int64_t guess(const TickRate& rate, std::uint64_t ticks,
                                          std::int64_t earliest_ns,
                                          std::int64_t latest_ns) noexcept {
    std::int64_t ns = guessed_ ? from(guess_, rate, ticks, earliest_ns) : earliest_ns;
    ns = detail::larger(detail::smaller(ns, latest_ns), earliest_ns);
    guess_ = {ticks, ns, 0};
    guessed_ = true;
    return ns;
  }

  std::int64_t error_at(std::int64_t ns) const noexcept {
    const std::int64_t age_ns = ns - anchor_.ns;
    const double drift = age_ns > 2 * recalibrate_ns ? detail::larger(drift_, worst_drift) : drift_;
    return static_cast<std::int64_t>(anchor_.error_ns) + drift_over(age_ns, drift);
  }

  void adopt(const Anchor& sample, const TickRate& rate) noexcept {
    double drift = worst_drift;
    if (calibrated_) {
      const std::int64_t age_ns = detail::larger(sample.ns - anchor_.ns, first_recalibrate_ns);
      const std::int64_t off_ns =
          std::llabs(from(anchor_, rate, sample.ticks, sample.ns) - sample.ns);
      const std::int64_t kept_ns =
          static_cast<std::int64_t>(anchor_.error_ns) + drift_over(age_ns, worst_drift);
      const auto sample_ns = static_cast<std::int64_t>(sample.error_ns);
      if (!contradicted_ && sample_ns > kept_ns && off_ns <= sample_ns + kept_ns) return;
      // How fast the old mapping drifted is how fast the new one may. The errors of the two samples
      // can hide some of that.
      const std::int64_t hidden_ns = detail::smaller(
          static_cast<std::int64_t>(anchor_.error_ns) + sample_ns, drift_over(age_ns, worst_drift));
      drift = static_cast<double>(off_ns + hidden_ns) / static_cast<double>(age_ns);
    }
    anchor_ = sample;
    drift_ = detail::smaller(drift, 1.0);
    calibrated_ = true;
    contradicted_ = false;
  }

  /// A narrow counter may have wrapped more than once, so take the turn nearest to `hint_ns`.
  static std::int64_t from(const Anchor& anchor, const TickRate& rate, std::uint64_t ticks,
                           std::int64_t hint_ns) noexcept {
    const std::int64_t ns = anchor.ns + rate.to_ns(rate.between(anchor.ticks, ticks));
    return rate.valid_bits >= wide_bits ? ns : nearest_turn(rate, ns, hint_ns);
  }

  FRAMELEDGER_NOINLINE static std::int64_t nearest_turn(const TickRate& rate, std::int64_t ns,
                                                        std::int64_t hint_ns) noexcept {
    const double turn_ns = static_cast<double>(std::int64_t{1} << rate.valid_bits) * rate.period_ns;
    const auto off_ns = static_cast<double>(hint_ns - ns);
    if (std::fabs(off_ns) <= turn_ns / 2) return ns;
    return ns + std::llround(std::round(off_ns / turn_ns) * turn_ns);
  }

  Anchor anchor_{};
  Anchor guess_{};
  std::int64_t due_ns_ = 0;
  std::int64_t interval_ns_ = 0;
  std::uint64_t followed_ticks_ = 0;
  double drift_ = 0;
  bool calibrated_ = false;
  bool contradicted_ = false;
  bool guessed_ = false;
};

}  // namespace frameledger::gpu
