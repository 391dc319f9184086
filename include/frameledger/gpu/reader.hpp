// The reading half of the GPU timer: takes finished blocks, and tells the budget and the recorder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/gpu/budget.hpp"
#include "frameledger/gpu/decoder.hpp"
#include "frameledger/gpu/link.hpp"
#include "frameledger/gpu/placement.hpp"
#include "frameledger/gpu/results.hpp"

namespace frameledger::gpu {

/// Use it through Timer. It belongs to the frame's thread.
template <std::size_t MaxPasses, std::size_t LabelCount>
class FrameReading {
 public:
  /// The frame that was read last.
  Results<Labels<LabelCount>> results(const Labels<LabelCount>& labels) const noexcept {
    return {FrameSpans(decoder_.cells()), labels};
  }
  std::uint64_t frame() const noexcept { return frame_; }
  std::uint64_t losses(Loss loss) const noexcept { return losses_[static_cast<std::size_t>(loss)]; }

  /// Calls `visit(label, ns)` for each pass of that frame. One that the budget skipped gives its
  /// label's latest sample, if there is one.
  template <class Visit>
  void for_each_latest(Visit&& visit) const {
    bool listed[1 + LabelCount] = {};
    const FrameSpans spans(decoder_.cells());
    for (std::size_t pass = 0; pass < spans.passes(); ++pass) {
      listed[spans.name(pass).label] = true;
      visit(spans.name(pass).label, spans.duration_ns(pass));
    }
    decoder_.for_each_skipped([&](LabelId label) {
      if (!listed[label] && latest_plus_one_ns_[label] != 0) {
        visit(label, latest_plus_one_ns_[label] - 1);
      }
      listed[label] = true;
    });
  }

  void set_rate(TickRate to) noexcept {
    rate = to;
    placement_.restart();
    own_axis_.restart();
    describe_queue();
  }

  template <class Recorder>
  bool attach(Recorder& recorder, std::string_view queue_name) noexcept {
    if (!link_.connect(recorder, queue_name)) return false;
    describe_queue();
    return true;
  }

  /// Notes which CPU frame a run of the block belongs to.
  template <class Device>
  FRAMELEDGER_INLINE void begin(Block<MaxPasses>& block, Device& device) noexcept {
    const Moment now = catch_up();
    block.serial = now.position.serial;
    block.capture = now.position.capture;
    block.axis = now.position.axis;
    block.earliest_ns = static_cast<std::int64_t>(now.position.frame_start_ns);
    block.in_capture = now.capturing();
    if (FRAMELEDGER_UNLIKELY(!now.capturing())) return;
    link_.report().frames_in_flight.add_alone(1);
    if (placement_.calibration_due(block.earliest_ns)) [[unlikely]] {
      calibrate(device);
    }
  }

  /// Counts a loss that belongs to no block.
  FRAMELEDGER_COLD void lose(Loss loss, std::uint64_t count) noexcept {
    count_loss(loss, count, count != 0 && link_.moment().capturing());
  }

  /// The block will give no result. A frame is `lost` unless the host had timed nothing in it.
  void give_up(const Block<MaxPasses>& block, bool lost) noexcept {
    const bool reported = settle(block, catch_up());
    count_loss(Loss::frames_lost, lost ? 1 : 0, reported);
  }

  FRAMELEDGER_INLINE void read(const Block<MaxPasses>& block, Stamp* stamps, const Extent& extent,
                               const Labels<LabelCount>& labels) noexcept {
    const Moment now = catch_up();
    const bool reported = settle(block, now);
    const std::int64_t origin_ns = place(block, now, reported, extent);
    if (FRAMELEDGER_UNLIKELY(!block.all_timed)) remember_samples();
    decoder_.decode({block, stamps, rate, extent, origin_ns}, link_.queue());
    frame_ = block.frame;

    const FrameTally& passes = decoder_.tally();
    const bool has_frame = decoder_.head().form() != FrameHead::passes_only;
    const bool frame_lost = !has_frame && block.kind != FrameKind::one_shot;
    if (FRAMELEDGER_UNLIKELY((passes.unnamed | passes.invalid | passes.incomplete) != 0 ||
                             frame_lost)) {
      count_losses(frame_lost, reported);
    }
    if (FRAMELEDGER_LIKELY(has_frame && block.kind != FrameKind::reusable && !block.mixed)) {
      tell_budget(block.control, reported);
    }
    if (FRAMELEDGER_UNLIKELY(!reported)) return;
    link_.report().passes.store(passes.passes);
    link_.report().window.store(detail::smaller(budget.window(), passes.passes));
    link_.publish(block.serial, decoder_.cells(), labels);
  }

  TickRate rate;
  Budget budget;

 private:
  /// Keeps the last frame's times for a frame that skips passes.
  FRAMELEDGER_HOT void remember_samples() noexcept {
    const FrameSpans spans(decoder_.cells());
    for (std::size_t pass = 0; pass < spans.passes(); ++pass) {
      latest_plus_one_ns_[spans.name(pass).label] = spans.duration_ns(pass) + 1;
    }
  }

  void describe_queue() noexcept {
    if (!link_) return;
    link_.report().period_ns.store(rate.period_ns);
    link_.report().valid_bits.store(rate.valid_bits);
    link_.report().budget_percent.store(100 * budget.fraction());
  }

  FRAMELEDGER_INLINE Moment catch_up() noexcept {
    const Moment now = link_.moment();
    if (FRAMELEDGER_UNLIKELY(now.position.axis != axis_)) change_axis(now.position);
    return now;
  }

  FRAMELEDGER_COLD void change_axis(const Position& position) noexcept {
    axis_ = position.axis;
    placement_.restart();
    if (position.capture != capture_) budget.restart_distortion();
    capture_ = position.capture;
  }

  template <class Device>
  FRAMELEDGER_COLD void calibrate(Device& device) noexcept {
    const auto ask = [&]() -> std::optional<GpuTime> {
      if constexpr (requires { device.gpu_time(); }) return device.gpu_time();
      return std::nullopt;
    };
    placement_.calibrate(rate, ask, [this] { return link_.now_ns(); });
    frames_to_verify_ = 8;
  }

  FRAMELEDGER_INLINE std::int64_t place(const Block<MaxPasses>& block, const Moment& now,
                                        bool reported, const Extent& extent) noexcept {
    if (FRAMELEDGER_UNLIKELY(!reported)) return place_on_own_axis(extent.origin);
    // A wrong epoch lasts, so the clock is read for only a few frames after each calibration.
    const Placement::Placed placed =
        FRAMELEDGER_UNLIKELY(frames_to_verify_ != 0) && now.running()
            ? place_and_verify(extent, block.earliest_ns)
            : placement_.place(rate, extent.origin, 0, block.earliest_ns, Placement::no_limit);
    QueueReport& report = link_.report();
    (placed.trusted && block.axis == now.position.axis ? report.calibrated : report.untrusted)
        .store(true);
    report.uncertainty_ns.store(
        detail::larger(report.uncertainty_ns.load(), placed.uncertainty_ns));
    return placed.ns;
  }

  FRAMELEDGER_HOT std::int64_t place_on_own_axis(std::uint64_t ticks) noexcept {
    return own_axis_.follow(rate, ticks);
  }

  FRAMELEDGER_COLD Placement::Placed place_and_verify(Extent extent,
                                                      std::int64_t earliest_ns) noexcept {
    --frames_to_verify_;
    return placement_.place(rate, extent.origin, rate.to_ns(extent.length), earliest_ns,
                            link_.now_ns());
  }

  /// Takes the block out of flight. True if it belongs to the recorder's capture.
  FRAMELEDGER_INLINE bool settle(const Block<MaxPasses>& block, const Moment& now) noexcept {
    const bool reported = FRAMELEDGER_LIKELY(block.in_capture) &&
                          FRAMELEDGER_LIKELY(block.capture == now.position.capture) &&
                          FRAMELEDGER_LIKELY(now.stage != Stage::warming_up) &&  // not restarted
                          FRAMELEDGER_LIKELY(link_.report().frames_in_flight.load() != 0);
    if (reported) link_.report().frames_in_flight.add_alone(~std::uint64_t{0});
    const std::uint32_t dropped = block.passes_dropped.load();
    if (FRAMELEDGER_UNLIKELY(dropped != 0)) count_loss(Loss::passes_dropped, dropped, reported);
    return reported;
  }

  FRAMELEDGER_COLD void count_losses(bool frame_lost, bool reported) noexcept {
    const FrameTally& passes = decoder_.tally();
    count_loss(Loss::passes_dropped, passes.unnamed, reported);
    count_loss(Loss::passes_invalid, passes.invalid, reported);
    count_loss(Loss::passes_incomplete, passes.incomplete, reported);
    count_loss(Loss::frames_lost, frame_lost ? 1 : 0, reported);
  }

  FRAMELEDGER_COLD void count_loss(Loss loss, std::uint64_t count, bool reported) noexcept {
    losses_[static_cast<std::size_t>(loss)] += count;
    if (reported) link_.report().losses[static_cast<std::size_t>(loss)].add_alone(count);
  }

  FRAMELEDGER_INLINE void tell_budget(bool control, bool reported) noexcept {
    const FrameHead& frame = decoder_.head();
    const bool has_batches = frame.form() == FrameHead::plain && frame.busy_ns != Span::unknown;
    const std::uint64_t frame_ns = has_batches ? frame.busy_ns : frame.duration_ns();
    const FrameTally& passes = decoder_.tally();
    const bool compared =
        budget.observe({frame_ns, passes.stamped, passes.passes - passes.unnamed, control});
    if (FRAMELEDGER_UNLIKELY(compared || control) && reported) report_budget(control);
  }

  FRAMELEDGER_HOT void report_budget(bool control) noexcept {
    QueueReport& report = link_.report();
    if (control) report.control_frames.add_alone(1);
    if (budget.over_budget()) report.over_budget.store(true);
    if (const std::optional<Distortion> distortion = budget.distortion()) {
      report.distortion_ns.store(distortion->mean_ns);
      report.distortion_error_ns.store(distortion->error_ns);
      report.distortion_known.release(true);
    }
  }

  std::uint64_t frame_ = 0;
  std::uint32_t axis_ = 0;
  std::uint32_t capture_ = 0;
  std::uint32_t frames_to_verify_ = 0;
  std::uint64_t losses_[loss_count]{};
  Placement placement_;
  Placement own_axis_;
  RecorderLink<LabelCount> link_;
  Decoder<MaxPasses> decoder_{};
  std::uint64_t latest_plus_one_ns_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
