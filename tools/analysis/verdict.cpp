#include "analysis/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// A GPU with less of the frame than this is not what holds frames at a display's rate.
constexpr double full = 0.95;
/// It is a close call if the less busy processor has this share of the other's time.
constexpr double close_behind = 0.75;
/// A compositor's callback may come this seldom, though no display is slower than twice that.
constexpr double least_callback_hz = 35;
/// A frame that is longer still is near to some multiple of the refresh by chance.
constexpr double most_skipped = 8;

std::string ms(double ns) { return format_ms(ns) + " ms"; }

struct Finding {
  Limit limit;
  std::string reason;
};

/// The rules, each of which may settle the matter or pass.
class Judge {
 public:
  Judge(const Load& load, const Capture& capture, const std::optional<Refresh>& refresh)
      : load_(load),
        capture_(capture),
        refresh_(refresh),
        frame_(load.interval_ns),
        work_(load.work_ns.value_or(0) + load.thread_wait_ns),
        waits_(load.wait_ns),
        gpu_(load.gpu_busy_ns),
        skipped_(skipped_refreshes()) {
    tell_gpu_work_from_waiting();
  }

  Verdict verdict() const {
    Finding finding = find();
    Verdict verdict{finding.limit, std::move(finding.reason)};
    const double cpu = finding.limit == Limit::cpu && worker() ? worker()->awake() * frame_ : work_;
    // A time that may hold waiting or gaps gives no headroom where it would outweigh the limit's.
    const bool gpu_is_busier = gpu_ > cpu;
    const bool may_have_none = finding.limit == Limit::cpu && much_is_not_known() && !worker();
    if (load_.work_ns && (finding.limit != Limit::gpu || gpu_ >= cpu) && !may_have_none) {
      verdict.cpu_headroom_ns = std::max(0.0, frame_ - cpu);
    }
    if (gpu_ && (finding.limit != Limit::cpu || !gpu_is_busier)) {
      verdict.gpu_headroom_ns = std::max(0.0, frame_ - *gpu_);
    }
    const bool work_is_sure = sure_work() >= 0.5 * work_;
    const double other = finding.limit == Limit::cpu ? gpu_.value_or(0) : work_;
    verdict.is_close_call = work_is_sure &&
                            (finding.limit == Limit::cpu || finding.limit == Limit::gpu) &&
                            verdict.cpu_headroom_ns && verdict.gpu_headroom_ns &&
                            other >= close_behind * std::max(cpu, *gpu_);
    if (verdict.is_close_call) {
      verdict.reason += fmt::format(" It is a close call: the {} is nearly as busy.",
                                    finding.limit == Limit::cpu ? "GPU" : "CPU");
    }
    return verdict;
  }

 private:
  /// The refreshes that pass with no present in each frame, if the frames keep step with them.
  std::optional<double> skipped_refreshes() const {
    if (!refresh_ || !load_.cadence || !capture_.may_wait_for_display()) return std::nullopt;
    const double presents = std::round(load_.presents.value_or(1));
    const double refreshes = refresh_->exact_hz * load_.cadence->interval_ns / 1e9;
    const double whole = std::max(1.0, std::round(refreshes));
    const double tolerance = refresh_->is_stated() ? 0.015 : 0.005;
    if (presents == 0 || whole - presents > most_skipped) return std::nullopt;
    if (std::abs(refreshes / whole - 1) > tolerance) return std::nullopt;
    return std::max(0.0, whole - presents);
  }

  /// Under vsync, GPU work may wait for its swapchain image between two timestamps, and so fill
  /// the frame however short it is. Such a time is set aside, unless passes show it to be work.
  void tell_gpu_work_from_waiting() {
    if (!load_.work_ns || !skipped_ || gpu_.value_or(0) < saturated * frame_) return;
    if (waits_ < 0.15 * frame_) return;
    const std::optional<double> passes = load_.gpu_passes_ns;
    if (*skipped_ >= 1) {
      if (!passes || *passes > 0.6 * one_refresh_sooner()) return;
    } else {
      const bool passes_fill_it = passes && *passes >= 0.6 * *gpu_;
      vsync_is_sure_ = refresh_->is_stated() || (capture_.is_fifo() && refresh_->is_plain) ||
                       *gpu_ < full * frame_ || (passes && !passes_fill_it);
      // The wait may lie inside a pass too.
      if (passes_fill_it && !vsync_is_sure_ && !capture_.is_fifo()) return;
    }
    gpu_or_wait_ = std::exchange(gpu_, std::nullopt);
  }

  Finding find() const {
    if (load_.frames < 3 || frame_ <= 0) {
      return {Limit::unknown, "There are too few frames to tell. Capture for longer."};
    }
    if (load_.calls_untimed && !load_.threads.own && load_.sleep_ns < work_) {
      return {Limit::unknown,
              "No submit, present or wait was timed in these frames, so work cannot be told from "
              "waiting. Hook the pointers that the program calls, and again after each reload."};
    }
    for (const auto rule : {&Judge::held_by_display, &Judge::held_by_limiter, &Judge::gpu_is_full,
                            &Judge::busier_processor}) {
      if (std::optional<Finding> finding = (this->*rule)()) return std::move(*finding);
    }
    return {Limit::unknown, load_.work_ns ? unexplained() : without_phases()};
  }

  double sure_work() const { return work_ - load_.unproven_ns; }
  double one_refresh_sooner() const { return frame_ - 1e9 / refresh_->exact_hz; }
  bool gpu_explains_waits() const { return gpu_ && *gpu_ >= 0.6 * waits_; }
  /// Sleep that the program is known to have asked for.
  double own_sleep() const {
    return load_.idle == Idle::seen_asleep ? load_.sleep_ns : load_.marked_sleep_ns;
  }
  /// Time in which its thread was blocked on something that we do not see.
  double idle() const {
    return load_.idle == Idle::limiter ? 0 : load_.sleep_ns + load_.unknown_ns - own_sleep();
  }
  double paced() const {
    return load_.sleep_ns + (load_.idle == Idle::limiter ? load_.unknown_ns : 0);
  }

  /// A thread that has no time to spare, while the frame's own has nothing to do.
  const ThreadUse* worker() const {
    const std::vector<ThreadUse>& others = load_.threads.others;
    const bool is_limit = load_.idle == Idle::unexplained && much_is_not_known() &&
                          !others.empty() && others[0].awake() >= saturated;
    return is_limit ? others.data() : nullptr;
  }

  /// Under FIFO, toolkits wait for the compositor's callback before they draw, in no graphics call.
  bool may_wait_for_compositor() const {
    if (!capture_.is_fifo() || refresh_ || !load_.cadence || !load_.cadence->is_even) return false;
    return idle() > own_sleep() && 1e9 / load_.cadence->interval_ns >= least_callback_hz;
  }

  std::optional<Finding> held_by_display() const {
    if (!skipped_) return std::nullopt;
    const double held = waits_ + (capture_.is_fifo() && *skipped_ == 0 ? idle() : 0);
    if (load_.work_ns) {
      const double asleep = paced() - (held > waits_ ? load_.sleep_ns - own_sleep() : 0);
      const bool hardly_waits = held < (refresh_->is_stated() ? 0.03 : least_held()) * frame_ ||
                                held < 0.2 * (load_.unproven_ns + idle());
      const bool limiter = asleep >= held || (asleep >= 0.1 * frame_ && gpu_explains_waits());
      if (hardly_waits || limiter) return std::nullopt;
    }
    const std::string step = fmt::format(
        "Frames keep step with a {:g} Hz display{} at {} each", refresh_->hz,
        refresh_->is_stated() ? "" : " (going by their cadence)", ms(load_.cadence->interval_ns));
    if (*skipped_ >= 1 && gpu_ && *gpu_ > std::max(one_refresh_sooner(), sure_work())) {
      return Finding{Limit::gpu, fmt::format("{}, because the GPU's {} miss the refresh at {}.",
                                             step, ms(*gpu_), ms(one_refresh_sooner()))};
    }
    if (*skipped_ >= 1 && sure_work() > one_refresh_sooner()) {
      return Finding{Limit::cpu, fmt::format("{}, because {} of CPU work miss the refresh at {}.",
                                             step, ms(work_), ms(one_refresh_sooner()))};
    }
    // Drivers block for the display in a fence wait too, where it looks just like a slow GPU.
    const bool waits_in_present = load_.work_ns && load_.present_ns >= 0.5 * held;
    const bool gpu_has_time = gpu_ && (load_.work_ns || *gpu_ < 0.97 * frame_);
    const bool gpu_is_ruled_out = gpu_or_wait_ ? vsync_is_sure_
                                  : gpu_       ? gpu_has_time
                                               : waits_in_present || held > 2 * waits_;
    if (!gpu_is_ruled_out || (gpu_ >= full * frame_ && load_.work_ns)) return std::nullopt;
    if (*skipped_ >= 1 && (!gpu_ || !load_.work_ns || work_ > one_refresh_sooner())) {
      return std::nullopt;
    }
    std::string reason = fmt::format("{}: {}.", step, processors());
    if (load_.work_ns && held > 2 * waits_ && !refresh_->is_stated()) {
      reason += fmt::format(
          " For {} it is idle in no graphics call, as in a wait for the compositor. A timer of its "
          "own at that rate would look the same.",
          ms(idle()));
    }
    return Finding{Limit::display, reason};
  }

  /// Work that nearly fills a frame could have a display's rate by chance, but hardly its exact
  /// one.
  double least_held() const {
    if (!capture_.is_fifo()) return 0.15;
    return std::abs(refresh_->exact_hz / refresh_->hz - 1) <= 0.0012 ? 0.03 : 0.1;
  }

  std::optional<Finding> held_by_limiter() const {
    if (paced() <= 0 || gpu_ >= 0.97 * frame_ || may_wait_for_compositor()) return std::nullopt;
    const bool sleeps_most =
        paced() >= std::max({work_, waits_, frame_ - paced() - work_ - waits_});
    const bool is_round = load_.cadence && is_common_frame_rate(1e9 / load_.cadence->interval_ns);
    const bool holds_a_rate = load_.cadence && paced() >= (is_round ? 0.03 : 0.15) * frame_ &&
                              (paced() >= waits_ || gpu_explains_waits());
    if (!sleeps_most && !holds_a_rate) return std::nullopt;
    const std::string part = fmt::format("{} of each {} frame", ms(paced()), ms(frame_));
    const std::string evidence =
        2 * own_sleep() >= paced()
            ? fmt::format("The program sleeps for {}{}", part,
                          load_.idle == Idle::seen_asleep ? "" : ", by its own marks")
        : load_.idle == Idle::limiter
            ? fmt::format("Callbacks start evenly, as under a limiter, and {} pass between them",
                          part)
            : fmt::format("The frame's thread is idle for {}, and frames keep to a timer", part);
    return Finding{Limit::pacing, fmt::format("{}: {}.", evidence, processors())};
  }

  std::optional<Finding> gpu_is_full() const {
    if (!gpu_ || *gpu_ < saturated * frame_ || *gpu_ < sure_work()) return std::nullopt;
    // Beside a CPU that never waits, a long GPU frame may be the gaps between its submissions.
    if (capture_.gpu_busy_has_gaps && sure_work() >= 0.9 * frame_) return std::nullopt;
    std::string reason =
        fmt::format("The GPU is busy for {} of each {} frame", ms(*gpu_), ms(frame_));
    if (load_.work_ns)
      reason += fmt::format(", while {}, and waits take {}", cpu_time(), ms(waits_));
    return Finding{Limit::gpu, reason + "."};
  }

  /// Neither is full, so they take turns, or the CPU has the frame to itself.
  std::optional<Finding> busier_processor() const {
    if (!load_.work_ns) return std::nullopt;
    const double rest = work_ + load_.unknown_ns;
    const bool waits_matter = waits_ > rest || (gpu_ > rest && waits_ >= 0.25 * frame_);
    if (waits_matter && gpu_explains_waits() && gpu_ > work_) {
      return Finding{Limit::gpu, takes_turns()};
    }
    const bool waits_are_minor =
        waits_ <= 0.25 * frame_ || gpu_explains_waits() || (gpu_ && rest >= 1.5 * waits_);
    if (!waits_are_minor || (waits_ > rest && !gpu_explains_waits())) return std::nullopt;
    if (const ThreadUse* busy = worker()) {
      return Finding{
          Limit::cpu,
          fmt::format("Thread '{}' is busy for {} of each {} frame, while the frame's own thread "
                      "works for {} and is idle for {}.",
                      printable(busy->name), ms(busy->awake() * frame_), ms(frame_), ms(work_),
                      ms(load_.unknown_ns))};
    }
    if (sure_work() < 0.5 * rest) return std::nullopt;
    return Finding{Limit::cpu,
                   fmt::format("CPU work takes {} of each {} frame{}, and waits take {}{}.{}{}",
                               ms(*load_.work_ns), ms(frame_), for_threads(), ms(waits_),
                               gpu_ || gpu_or_wait_ ? "; " + gpu_time() : "", about_the_rest(),
                               about_the_thread())};
  }

  std::string takes_turns() const {
    const std::string facts = fmt::format("The CPU waits {} of each {} frame for {} of GPU work",
                                          ms(waits_), ms(frame_), ms(*gpu_));
    if (load_.present_ns >= 0.5 * waits_) {
      return fmt::format("{}, mostly inside the present call, and {}.", facts, cpu_time());
    }
    const bool could_overlap = load_.wait_call_ns >= 0.8 * waits_ && sure_work() >= 0.1 * frame_ &&
                               work_ + *gpu_ <= 1.1 * frame_;
    if (!could_overlap) return fmt::format("{}, and {}.", facts, cpu_time());
    return fmt::format(
        "{}. Its own {} of work hardly overlap that: more frames in flight would help.", facts,
        ms(work_));
  }

  bool much_is_not_known() const { return load_.unknown_ns >= 0.15 * frame_; }

  std::string about_the_rest() const {
    if (!much_is_not_known()) return "";
    return fmt::format(" For {} more, the frame's thread is blocked or waits for a free core.",
                       ms(load_.unknown_ns));
  }

  std::string about_the_thread() const {
    return load_.threads.own ? " " + describe_busy_thread(*load_.threads.own, capture_) : "";
  }

  std::string for_threads() const {
    if (load_.thread_wait_ns < 0.005 * frame_) return "";
    return fmt::format(", with {} more waiting for other threads", ms(load_.thread_wait_ns));
  }

  std::string cpu_time() const {
    std::string text = "CPU work takes " + ms(*load_.work_ns) + for_threads();
    if (load_.unproven_ns < 0.25 * frame_) return text;
    return fmt::format("{}, of which {} may be waiting or sleep", text, ms(load_.unproven_ns));
  }

  std::string gpu_time() const {
    if (gpu_ > work_ && capture_.gpu_busy_has_gaps && sure_work() >= 0.9 * frame_) {
      return fmt::format("the GPU's {} may include gaps between submissions", ms(*gpu_));
    }
    if (gpu_) return "the GPU is busy for " + ms(*gpu_);
    if (!gpu_or_wait_) return "GPU time was not measured";
    return fmt::format("the GPU's {} may include a wait for the swapchain image",
                       ms(*gpu_or_wait_));
  }

  std::string processors() const {
    if (!load_.work_ns) return gpu_time();
    return fmt::format("{}, waits take {}, and {}", cpu_time(), ms(waits_), gpu_time());
  }

  /// Only where frames have a steady rate that a stated one could match.
  bool rate_would_help() const {
    return load_.cadence && capture_.may_wait_for_display() && load_.presents.value_or(1) > 0 &&
           !(refresh_ && refresh_->is_stated());
  }

  std::string unexplained() const {
    const char* give_rate = " To settle it, give the display's rate with --refresh-hz.";
    if (idle() >= std::max(waits_, load_.unproven_ns)) {
      const std::string facts = fmt::format(
          "For {} of each {} frame, the frame's thread neither runs nor waits in a graphics call.",
          ms(idle()), ms(frame_));
      if (may_wait_for_compositor()) {
        return facts + " It may wait for the compositor, or for a timer." + give_rate;
      }
      return facts + " It may wait for another thread, a file, a timer or another device" +
             (!load_.threads.own || !load_.threads.own->runnable ? ", or be kept from running."
                                                                 : ".");
    }
    if (load_.unproven_ns >= waits_ && 2 * load_.between_polls_ns >= load_.unproven_ns) {
      return fmt::format(
          "{} of each {} frame pass between polls of the GPU, which may be work or waiting, and "
          "{}.",
          ms(load_.between_polls_ns), ms(frame_), gpu_time());
    }
    if (load_.unproven_ns >= waits_) {
      const bool is_from_layer = !capture_.note("process").empty();
      return fmt::format(
          "{} of each {} frame pass between callbacks, which may be work or sleep. To settle it, "
          "{}.",
          ms(load_.unproven_ns), ms(frame_),
          is_from_layer ? "capture for longer, so that the threads' CPU time is recorded"
                        : "mark the sleep, or put a CPU scope around the work");
    }
    if (gpu_or_wait_) {
      return fmt::format(
          "Frames of {} keep step with a rate that a display may have, and {}. To settle it, "
          "capture without vsync{}.",
          ms(frame_), gpu_time(),
          rate_would_help() && skipped_ == 0 ? ", or give the display's rate with --refresh-hz"
                                             : "");
    }
    if (!gpu_) {
      return fmt::format(
          "The CPU works for {} and waits for {} of each {} frame, and the same calls wait for the "
          "GPU and for the display. Capture with GPU timing to settle it.",
          ms(work_), ms(waits_), ms(frame_));
    }
    return fmt::format(
        "The CPU waits for {} of each {} frame, which {} explains: it may wait for the "
        "compositor, the driver, or GPU work that is not timed.{}",
        ms(waits_), ms(frame_), fmt::format("neither the GPU's {} nor a refresh rate", ms(*gpu_)),
        rate_would_help() ? give_rate : "");
  }

  std::string without_phases() const {
    return fmt::format(
        "Frames take {}, and {}. This format does not tell CPU work from sleep or fence waits.",
        ms(frame_),
        gpu_ ? "the GPU is not the limit: it is busy for " + ms(*gpu_) : "there is no GPU time");
  }

  const Load& load_;
  const Capture& capture_;
  const std::optional<Refresh>& refresh_;
  // For one frame, in nanoseconds.
  double frame_;
  double work_;  ///< With the waits for other threads.
  double waits_;
  std::optional<double> gpu_;
  std::optional<double> gpu_or_wait_;  ///< In place of `gpu_`, where that may hold a wait.
  std::optional<double> skipped_;      ///< Nothing unless the frames keep step with the display.
  bool vsync_is_sure_ = false;  ///< The display sets the rate, whatever the GPU's time holds.
};

}  // namespace

std::string_view name_of(Limit limit) {
  constexpr std::array<std::string_view, limit_count> names = {"cpu", "gpu", "display", "pacing",
                                                               "unknown"};
  return names[static_cast<std::size_t>(limit)];
}

Verdict judge(Load load, const Capture& capture, const std::optional<Refresh>& refresh) {
  Verdict verdict = Judge(load, capture, refresh).verdict();
  verdict.load = std::move(load);
  return verdict;
}

}  // namespace frameledger::analysis
