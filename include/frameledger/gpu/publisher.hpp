// Takes frames whose stamps have come, decodes them, and tells the budget and the recorder. It is
// part of a Timer, and also serves a host that writes its own stamps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/detail/gpu/decoder.hpp"
#include "frameledger/detail/gpu/placement.hpp"
#include "frameledger/detail/gpu/prefetch.hpp"
#include "frameledger/detail/gpu/recorded_frame.hpp"
#include "frameledger/detail/gpu/recorder_link.hpp"

namespace frameledger::gpu {

/// For one queue, on the frame's thread. Each begin_run() is followed by one publish() or one
/// give_up(). `Names` is the label table of the passes.
template <std::size_t MaxPasses, class Names>
class Publisher {
 public:
  using Frame = RecordedFrame<MaxPasses>;

  template <class Recorder>
  bool attach(Recorder& recorder, std::string_view queue_name) noexcept {
    if (!link_.connect(recorder, queue_name)) return false;
    describe_queue();
    return true;
  }

  void set_budget(const Budget& budget) noexcept { budget_ = budget; }
  void set_rate(TickRate rate) noexcept {
    rate_ = rate;
    rounding_ = {};
    placement_.restart();
    own_axis_.restart();
    describe_queue();
  }
  void set_state(TimerState state) noexcept {
    state_ = state;
    describe_queue();
  }

  /// Call these early: the first before begin_run(), the second before publish().
  FRAMELEDGER_INLINE void prefetch_for_run() const noexcept {
    prefetch_front<256>(*this);
    detail::prefetch(&link_);
  }
  FRAMELEDGER_INLINE void prefetch_for_publish() const noexcept {
    prefetch_for_run();
    prefetch_code<2560>(&Publisher::publish);
    decoder_.prefetch();
    link_.prefetch();
  }

  /// The passes that the next frame may time. `places` is how many pairs the last one used.
  Plan next_plan(std::uint32_t places) noexcept { return budget_.next(places); }

  /// Notes which CPU frame the run belongs to. `gpu_time()` gives an optional GpuTime, and is
  /// called when the clocks are due to be paired.
  template <class Ask>
  FRAMELEDGER_INLINE void begin_run(Frame& frame, Ask&& gpu_time) noexcept {
    const Position& now = catch_up();
    frame.cpu = {now.serial, static_cast<std::int64_t>(now.frame_start_ns), now.capture, now.axis,
                 link_.stage() == Stage::capturing};
    if (!frame.cpu.in_capture) return;
    link_.report().frames_in_flight.add_alone(1);
    if (placement_.calibration_due(frame.cpu.start_ns)) [[unlikely]] {
      placement_.calibrate(rate_, gpu_time, [this] { return link_.now_ns(); });
      frames_to_verify_ = 8;
    }
  }

  /// `stamps[0]` is the frame's first slot, and `extent` spans all that were written.
  FRAMELEDGER_NOINLINE void publish(const Frame& frame, const Names& names, const Stamp* stamps,
                                    Extent extent) noexcept {
    const bool reported = end_run(frame, names);
    const bool whole = frame.has_ended && rate_.is_sound(stamps[0].ticks, stamps[1].ticks);
    const std::int64_t origin_ns =
        reported ? place(frame.cpu, extent) : own_axis_.follow(rate_, extent.origin);
    Span like{};
    like.serial = static_cast<std::uint32_t>(frame.cpu.serial);
    like.queue = link_.queue() % max_queues;
    decoder_.decode(frame.passes,
                    {stamps, rate_, extent, origin_ns, whole, frame.kind == FrameKind::batched},
                    like);
    rounding_.add(extent.origin);

    const FrameTally& tally = decoder_.tally();
    const bool has_time = decoder_.frame() != nullptr;
    if (!has_time || (tally.unnamed | tally.invalid | tally.incomplete) != 0) [[unlikely]] {
      count_undecoded(!has_time && frame.kind != FrameKind::round, reported);
    }
    if (has_time && frame.role != FrameRole::ignored) tell_budget(frame.role, reported);
    if (!reported) return;
    QueueReport& report = link_.report();
    report.frames_read.add_alone(1);
    report.rounding_ns.store(rounding_ns());
    report.passes.store(tally.passes);
    report.window.store(detail::smaller(budget_.window(), tally.passes));
    link_.add(frame.cpu.serial, decoder_.spans(), names);
  }

  /// The run will give no result. A frame is `lost` unless the host had timed nothing in it.
  void give_up(const Frame& frame, const Names& names, bool lost) noexcept {
    count(Loss::frames_lost, lost ? 1 : 0, end_run(frame, names));
  }

  /// Counts a loss that belongs to no run.
  void lose(Loss loss, std::uint64_t amount) noexcept {
    count(loss, amount, link_.stage() == Stage::capturing);
  }

  /// Counts, in the capture alone, a frame that came while there was no device to time it.
  void count_closed_frame() noexcept { link_.closed_queue().count_frame(); }

  const Decoder<MaxPasses, Names::capacity>& last_frame() const noexcept { return decoder_; }
  const Budget& budget() const noexcept { return budget_; }
  const TickRate& rate() const noexcept { return rate_; }
  std::uint64_t rounding_ns() const noexcept { return rounding_.step_ns(rate_); }
  std::uint64_t losses(Loss loss) const noexcept { return losses_[static_cast<std::size_t>(loss)]; }

 private:
  void describe_queue() noexcept {
    if (!link_) return;
    QueueReport& report = link_.report();
    report.period_ns.store(rate_.period_ns);
    report.valid_bits.store(rate_.valid_bits);
    report.budget_percent.store(100 * budget_.fraction());
    report.state.store(state_);
  }

  /// Starts afresh if the recorder's axis has moved, or a new capture has begun.
  FRAMELEDGER_INLINE const Position& catch_up() noexcept {
    const Position& now = link_.position();
    if (now.axis != axis_) [[unlikely]] {
      start_afresh(now);
    }
    return now;
  }

  FRAMELEDGER_NOINLINE void start_afresh(const Position& now) noexcept {
    axis_ = now.axis;
    placement_.restart();
    if (now.capture != capture_) budget_.restart_distortion();
    capture_ = now.capture;
  }

  /// Takes the run out of flight. True if it belongs to the recorder's capture.
  FRAMELEDGER_INLINE bool end_run(const Frame& frame, const Names& names) noexcept {
    const bool reported = catch_up().capture == frame.cpu.capture && frame.cpu.in_capture &&
                          link_.stage() != Stage::warming_up &&  // it was not started again
                          link_.report().frames_in_flight.load() != 0;
    if (frame.passes.dropped.load() != 0) [[unlikely]] {
      count_dropped(frame.passes, names, reported);
    }
    if (!reported) return false;
    QueueReport& report = link_.report();
    report.frames_in_flight.store(report.frames_in_flight.load() - 1);
    return true;
  }

  FRAMELEDGER_NOINLINE void count_dropped(const PassList<MaxPasses>& passes, const Names& names,
                                          bool reported) noexcept {
    count(Loss::passes_dropped, passes.dropped.load(), reported);
    if (!reported || passes.pairs_short.load() == 0) return;
    QueueReport& report = link_.report();
    if (report.first_without_slot.load() == 0) {
      report.first_without_slot.release(link_.translate(passes.first_without_slot.load(), names));
    }
    report.passes_wanted.raise_to(passes.pairs() - 1 + passes.pairs_short.load());
  }

  FRAMELEDGER_NOINLINE void count_undecoded(bool frame_lost, bool reported) noexcept {
    const FrameTally& tally = decoder_.tally();
    count(Loss::passes_dropped, tally.unnamed, reported);
    count(Loss::passes_invalid, tally.invalid, reported);
    count(Loss::passes_incomplete, tally.incomplete, reported);
    count(Loss::frames_lost, frame_lost ? 1 : 0, reported);
  }

  /// Where the extent begins on the recorder's axis.
  FRAMELEDGER_INLINE std::int64_t place(const CpuFrame& cpu, Extent extent) noexcept {
    // A wrong epoch lasts, so the clock is read for only a few frames after each calibration.
    const bool verifies = frames_to_verify_ != 0 && link_.stage() == Stage::capturing;
    frames_to_verify_ -= verifies ? 1 : 0;
    const Placement::Placed placed =
        placement_.place(rate_, extent.origin, rate_.to_ns(extent.length), cpu.start_ns,
                         verifies ? link_.now_ns() : Placement::no_limit);
    QueueReport& report = link_.report();
    (placed.trusted && cpu.axis == axis_ ? report.calibrated : report.untrusted).store(true);
    report.uncertainty_ns.store(
        detail::larger(report.uncertainty_ns.load(), placed.uncertainty_ns));
    return placed.ns;
  }

  void count(Loss loss, std::uint64_t amount, bool reported) noexcept {
    if (amount == 0) return;
    losses_[static_cast<std::size_t>(loss)] += amount;
    if (reported) link_.report().losses[static_cast<std::size_t>(loss)].add_alone(amount);
  }

  FRAMELEDGER_INLINE void tell_budget(FrameRole role, bool reported) noexcept {
    const Span& frame = *decoder_.frame();
    const bool control = role == FrameRole::control;
    const bool changed =
        budget_.observe({frame.own_ns != Span::unknown ? frame.own_ns : frame.duration_ns,
                         decoder_.tally().stamped, decoder_.tally().passes, control});
    if (reported && (changed || control)) report_budget(control);
  }

  FRAMELEDGER_NOINLINE void report_budget(bool control) noexcept {
    QueueReport& report = link_.report();
    if (control) report.control_frames.add_alone(1);
    if (budget_.over_budget()) report.over_budget.store(true);
    if (const std::optional<Distortion> distortion = budget_.distortion()) {
      report.distortion_ns.store(distortion->mean_ns);
      report.distortion_error_ns.store(distortion->error_ns);
      report.distortion_known.release(true);
    }
  }

  TickRate rate_;  // what every frame uses comes first, up to the head of the budget
  TimerState state_{};
  std::uint32_t axis_ = 0;
  std::uint32_t capture_ = 0;
  std::uint32_t frames_to_verify_ = 0;
  Rounding rounding_;
  Placement placement_;
  Budget budget_;
  Placement own_axis_;
  std::uint64_t losses_[loss_count]{};
  RecorderLink<Names> link_;
  Decoder<MaxPasses, Names::capacity> decoder_;
};

}  // namespace frameledger::gpu
