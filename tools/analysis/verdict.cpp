#include "analysis/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// Busy for this share of the frame, a processor is taken to have no time to spare.
constexpr double saturated = 0.85;
/// A GPU with less of the frame than this is not what holds frames at a display's rate.
constexpr double full = 0.95;
constexpr std::array<double, 19> common_refresh_hz = {
    48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 160, 165, 170, 175, 180, 200, 240, 360, 480};

std::string ms(double ns) { return format_ms(ns) + " ms"; }

/// A refresh rate that the frames keep step with.
struct Refresh {
  double hz = 0;
  double refreshes_per_frame = 1;
  bool is_declared = false;
};

struct Finding {
  Limit limit;
  std::string reason;
};

/// The rules, each of which may settle the matter or pass.
class Judge {
 public:
  Judge(const Load& load, const DisplaySettings& display)
      : load_(load),
        display_(display),
        frame_(load.interval_ns),
        gpu_(load.gpu_busy_ns),
        work_(load.cpu_work_ns.value_or(0)),
        blocked_(load.blocked_ns()),
        asleep_(load.sleep_ns),
        doubtful_(load.unmarked_ns) {
    if (!load.cpu_work_ns) return;
    tell_work_from_sleep();
    tell_work_from_blocked_submits();
    tell_gpu_work_from_waiting();
  }

  Verdict verdict() const {
    Finding finding = find();
    if (finding.limit == Limit::cpu && load_.calls_untimed && !load_.thread_cpu_ns) {
      finding = {Limit::unknown,
                 "No graphics call was timed, so work cannot be told from waiting. Hook the "
                 "pointers that the program calls."};
    }
    Verdict verdict{finding.limit, std::move(finding.reason), load_};
    if (load_.cpu_work_ns) verdict.cpu_headroom_ns = std::max(0.0, frame_ - work_);
    if (gpu_) verdict.gpu_headroom_ns = std::max(0.0, frame_ - *gpu_);
    return verdict;
  }

 private:
  /// "CPU work" is only time outside the known waits. Move what is known not to be work out of it.
  void tell_work_from_sleep() {
    double idle = load_.outside_absorbs_changes ? doubtful_ : 0;
    if (load_.thread_cpu_ns) {
      const double awake = *load_.thread_cpu_ns + load_.thread_queued_ns.value_or(0);
      doubtful_ = awake >= 0.6 * work_ ? 0 : work_ - awake;
      waits_for_worker_ = doubtful_ > 0 && load_.busiest_other_thread_ns >= saturated * frame_;
      // Where its time in the run queue is unknown, a busy machine may have kept the thread from
      // running. But hardly for nearly all of the time, or at an even pace.
      const bool sleeps =
          load_.thread_queued_ns || awake <= 0.15 * work_ || load_.locked_interval_ns || idle > 0;
      idle = sleeps && !waits_for_worker_ ? doubtful_ : 0;
    }
    work_ -= idle;
    doubtful_ -= idle;
    // Some drivers block in a submit. Some programs leave their waiting to another thread.
    const bool is_blocked = std::max(load_.submit_ns, load_.other_threads_blocked_ns) >= 0.5 * idle;
    (is_blocked ? blocked_ : asleep_) += idle;
  }

  /// Without the thread's CPU time, long submits count as a wait where there is something to wait
  /// for: a display that the frames keep step with, or a GPU that is full.
  void tell_work_from_blocked_submits() {
    if (load_.thread_cpu_ns || load_.submit_ns < 0.5 * frame_) return;
    if (!likely_refresh() && gpu_.value_or(0) < saturated * frame_) return;
    const double waited = std::min(load_.submit_ns, sure_work());
    work_ -= waited;
    blocked_ += waited;
  }

  /// Under vsync, GPU work may wait for its swapchain image between two timestamps, and so fill
  /// the frame however short it is. Such a time is set aside, unless passes show it to be work.
  void tell_gpu_work_from_waiting() {
    const std::optional<Refresh> rate = likely_refresh();
    if (!rate || gpu_.value_or(0) < saturated * frame_ || blocked_ < 0.15 * frame_) return;
    const std::optional<double> passes = load_.gpu_passes_ns;
    if (skipped_refreshes(*rate) >= 1) {
      if (!passes || *passes > 0.6 * (frame_ - 1e9 / rate->hz)) return;
    } else {
      const bool passes_fill_it = passes && *passes >= 0.6 * *gpu_;
      vsync_is_sure_ = rate->is_declared || (is_fifo() && rate->hz == 60) ||
                       *gpu_ < full * frame_ || (passes && !passes_fill_it);
      // The wait may lie inside a pass too.
      if (passes_fill_it && !vsync_is_sure_ && !is_fifo()) return;
    }
    gpu_or_wait_ = std::exchange(gpu_, std::nullopt);
  }

  Finding find() const {
    if (load_.frames < 3 || frame_ <= 0) {
      return {Limit::unknown, "There are too few frames to tell. Capture for longer."};
    }
    for (const auto rule : {&Judge::held_by_display, &Judge::held_by_limiter, &Judge::gpu_is_full,
                            &Judge::largest_part}) {
      if (std::optional<Finding> finding = (this->*rule)()) return std::move(*finding);
    }
    return {Limit::unknown, load_.cpu_work_ns ? unexplained() : without_phases()};
  }

  bool may_wait_for_display() const {
    return display_.present_mode != "immediate" && display_.present_mode != "mailbox" &&
           load_.presents.value_or(1) > 0;
  }
  bool is_fifo() const { return display_.present_mode.starts_with("fifo"); }
  bool gpu_explains_blocking() const { return gpu_ && *gpu_ >= 0.6 * blocked_; }
  double sure_work() const { return work_ - doubtful_; }

  std::optional<Refresh> refresh() const {
    if (!load_.locked_interval_ns) return std::nullopt;
    const double frame_hz = 1e9 / *load_.locked_interval_ns;
    if (display_.refresh_hz) {
      const double refreshes = *display_.refresh_hz / frame_hz;
      const double whole = std::max(1.0, std::round(refreshes));
      if (std::abs(refreshes / whole - 1) > 0.015) return std::nullopt;
      return Refresh{*display_.refresh_hz, whole, true};
    }
    const double presents = std::max(1.0, std::round(load_.presents.value_or(1)));
    for (const double hz : common_refresh_hz) {
      if (std::abs(frame_hz * presents / hz - 1) <= 0.005) return Refresh{hz, presents};
    }
    if (std::abs(frame_hz / 30 - 1) <= 0.005) return Refresh{60, 2};
    return std::nullopt;
  }

  bool is_likely(const Refresh& rate) const {
    return rate.is_declared || is_fifo() || rate.hz == 60;
  }

  std::optional<Refresh> likely_refresh() const {
    const std::optional<Refresh> rate = refresh();
    return rate && may_wait_for_display() && is_likely(*rate) ? rate : std::nullopt;
  }

  double skipped_refreshes(const Refresh& rate) const {
    return rate.refreshes_per_frame - std::round(load_.presents.value_or(1));
  }

  /// Whether keeping step with a rate that nobody declared could be chance.
  bool could_be_chance(const Refresh& rate) const {
    if (rate.is_declared) return false;
    if (!load_.cpu_work_ns) return !is_fifo() || !gpu_ || *gpu_ >= 0.97 * frame_;
    if (blocked_ < 0.15 * frame_) return true;
    if (!gpu_) return !is_likely(rate);
    const bool waits_just_for_gpu = std::abs(*gpu_ - blocked_) <= 0.1 * blocked_;
    return *gpu_ >= saturated * frame_ || (waits_just_for_gpu && !is_likely(rate));
  }

  std::optional<Finding> held_by_display() const {
    const std::optional<Refresh> rate = refresh();
    if (!rate || !may_wait_for_display() || could_be_chance(*rate)) return std::nullopt;
    if (load_.cpu_work_ns) {
      const bool hardly_blocks = blocked_ < 0.03 * frame_ || blocked_ < 0.2 * doubtful_;
      const bool limiter =
          asleep_ >= blocked_ || (asleep_ >= 0.1 * frame_ && gpu_explains_blocking());
      if (hardly_blocks || limiter) return std::nullopt;
    }
    const std::string step =
        fmt::format("Frames keep step with a {:g} Hz display{} at {} each", rate->hz,
                    rate->is_declared ? "" : " (going by their cadence)", ms(frame_));

    const double skipped = skipped_refreshes(*rate);
    const double one_refresh_sooner = frame_ - 1e9 / rate->hz;
    if (skipped >= 1 && gpu_ && *gpu_ > std::max(one_refresh_sooner, sure_work())) {
      return Finding{Limit::gpu, fmt::format("{}, because the GPU's {} miss the refresh at {}.",
                                             step, ms(*gpu_), ms(one_refresh_sooner))};
    }
    if (skipped >= 1 && sure_work() > one_refresh_sooner) {
      return Finding{Limit::cpu, fmt::format("{}, because {} of CPU work miss the refresh at {}.",
                                             step, ms(work_), ms(one_refresh_sooner))};
    }
    // Drivers block for the display in a fence wait too, where it looks just like a slow GPU.
    const bool blocks_in_present = load_.cpu_work_ns && load_.present_ns >= 0.5 * blocked_;
    const bool gpu_is_ruled_out = gpu_or_wait_ ? vsync_is_sure_ : gpu_ || blocks_in_present;
    if (!gpu_is_ruled_out || (!gpu_ && skipped >= 1)) return std::nullopt;
    if (skipped >= 1 && (!load_.cpu_work_ns || work_ > one_refresh_sooner)) return std::nullopt;
    return Finding{Limit::display, fmt::format("{}: {}.", step, processors())};
  }

  std::optional<Finding> held_by_limiter() const {
    if (asleep_ <= 0 || (gpu_ && *gpu_ >= 0.97 * frame_)) return std::nullopt;
    const bool sleeps_most = asleep_ >= work_ && asleep_ >= blocked_;
    const bool holds_a_rate = load_.locked_interval_ns &&
                              asleep_ >= (refresh() ? 0.03 : 0.15) * frame_ &&
                              (asleep_ >= blocked_ || gpu_explains_blocking());
    if (!sleeps_most && !holds_a_rate) return std::nullopt;
    const char* evidence = asleep_ == load_.sleep_ns ? "by its own marks"
                           : load_.thread_cpu_ns     ? "going by its thread's CPU time"
                                                     : "between callbacks, which start evenly";
    return Finding{Limit::pacing, fmt::format("The program sleeps for {} of each {} frame, {}: {}.",
                                              ms(asleep_), ms(frame_), evidence, processors())};
  }

  std::optional<Finding> gpu_is_full() const {
    // Beside a CPU that never waits, a long GPU frame holds the gaps between its submissions.
    if (!gpu_ || *gpu_ < saturated * frame_ || sure_work() >= 0.9 * frame_) return std::nullopt;
    std::string reason =
        fmt::format("The GPU is busy for {} of each {} frame", ms(*gpu_), ms(frame_));
    if (load_.cpu_work_ns) {
      reason +=
          fmt::format(", while the CPU works for {} and waits for {}", ms(work_), ms(blocked_));
    }
    return Finding{Limit::gpu, reason + "."};
  }

  std::optional<Finding> largest_part() const {
    if (!load_.cpu_work_ns) return std::nullopt;
    if (blocked_ > work_) {
      if (!gpu_explains_blocking()) return std::nullopt;
      return Finding{Limit::gpu,
                     fmt::format("The CPU waits {} of each {} frame for {} of GPU work. Its own {} "
                                 "of work hardly overlap that: more frames in flight would help.",
                                 ms(blocked_), ms(frame_), ms(*gpu_), ms(work_))};
    }
    const bool waits_are_minor =
        blocked_ <= 0.25 * frame_ || gpu_explains_blocking() || (gpu_ && work_ >= 1.5 * blocked_);
    if (!waits_are_minor) return std::nullopt;
    if (waits_for_worker_) {
      return Finding{
          Limit::cpu,
          fmt::format("Thread '{}' is busy for {} of each {} frame, while the frame's own "
                      "thread runs for {}.",
                      printable(load_.busiest_other_thread), ms(load_.busiest_other_thread_ns),
                      ms(frame_), ms(load_.thread_cpu_ns.value_or(0)))};
    }
    if (doubtful_ > 0.5 * work_) return std::nullopt;
    return Finding{
        Limit::cpu,
        fmt::format("CPU work takes {} of each {} frame, and waits take {}{}.", ms(work_),
                    ms(frame_), ms(blocked_), gpu_ || gpu_or_wait_ ? "; " + gpu_time() : "")};
  }

  std::string gpu_time() const {
    if (gpu_) return "the GPU is busy for " + ms(*gpu_);
    if (!gpu_or_wait_) return "GPU time was not measured";
    return fmt::format("the GPU's {} may include a wait for the swapchain image",
                       ms(*gpu_or_wait_));
  }

  std::string processors() const {
    if (!load_.cpu_work_ns) return gpu_time();
    return fmt::format("CPU work takes {}, waits take {}, and {}", ms(work_), ms(blocked_),
                       gpu_time());
  }

  std::string unexplained() const {
    if (doubtful_ >= blocked_ && load_.thread_cpu_ns) {
      return fmt::format(
          "For {} of each {} frame the thread neither runs nor waits in a graphics call: it may "
          "sleep, wait for a lock, or be kept from running. Capture again on an idle machine.",
          ms(doubtful_), ms(frame_));
    }
    if (doubtful_ >= blocked_) {
      return fmt::format(
          "{} of each {} frame pass between callbacks, which may be work or sleep. To settle it, "
          "mark the sleep, put a CPU scope around the work, or capture with `frameledger run`, "
          "which records the threads' CPU time.",
          ms(doubtful_), ms(frame_));
    }
    if (gpu_or_wait_) {
      return fmt::format(
          "Frames of {} keep step with a rate that a display may have, and {}. To settle it, "
          "capture without vsync{}.",
          ms(frame_), gpu_time(),
          display_.refresh_hz ? "" : ", or give the display's rate with --refresh-hz");
    }
    if (!gpu_) {
      return fmt::format(
          "The CPU works for {} and waits for {} of each {} frame, and the same calls wait for the "
          "GPU and for the display. Capture with GPU timing to settle it.",
          ms(work_), ms(blocked_), ms(frame_));
    }
    return fmt::format(
        "The CPU waits for {} of each {} frame, which neither the GPU's {} nor a refresh rate "
        "explains: it may be the compositor, the driver, or a queue that is not timed. Time every "
        "queue, and give the display's rate with --refresh-hz, to settle it.",
        ms(blocked_), ms(frame_), ms(*gpu_));
  }

  std::string without_phases() const {
    return fmt::format(
        "Frames take {}, and {}. This format does not tell CPU work from sleep or fence waits: "
        "capture with frameledger to settle it.",
        ms(frame_),
        gpu_ ? "the GPU is not the limit: it is busy for " + ms(*gpu_) : "there is no GPU time");
  }

  const Load& load_;
  const DisplaySettings& display_;
  // For one frame, in nanoseconds. Work, blocked and asleep add up to the frame.
  double frame_;
  std::optional<double> gpu_;
  double work_;
  double blocked_;
  double asleep_;
  double doubtful_;  ///< The part of the work that may be sleep.
  bool waits_for_worker_ = false;
  std::optional<double> gpu_or_wait_;  ///< In place of `gpu_`, where that may hold a wait.
  bool vsync_is_sure_ = false;         ///< The display sets the rate, whatever that time holds.
};

}  // namespace

std::string_view name_of(Limit limit) {
  constexpr std::array<std::string_view, limit_count> names = {"cpu", "gpu", "display", "pacing",
                                                               "unknown"};
  return names[static_cast<std::size_t>(limit)];
}

Verdict judge(const Load& load, const DisplaySettings& display) {
  return Judge(load, display).verdict();
}

}  // namespace frameledger::analysis
