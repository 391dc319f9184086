#include "layer/gpu/queue_timer.hpp"

#include <algorithm>

#include "layer/host.hpp"
#include "layer/sparse.hpp"

namespace frameledger::layer {
namespace {

/// A device for gpu::Timer whose stamps were taken already: each slot only says which one it is.
/// However many batches a frame had, the timer sees one, which is as long as their union.
class TakenStamps {
 public:
  using Commands = StampId;
  using Fence = std::nullptr_t;

  // Beside those of passes.
  static constexpr StampId frame_start = ~StampId{0} - 2;
  static constexpr StampId frame_end = frame_start + 1;
  static constexpr StampId busy_end = frame_start + 2;

  TakenStamps() = default;
  explicit TakenStamps(const QueueStamps& stamps) : stamps_(&stamps) {}

  /// Call it before a frame is collected.
  void show(const BusySpan& frame) noexcept {
    frame_ticks_[0] = frame.start;
    frame_ticks_[frame_end - frame_start] = frame.end;
    frame_ticks_[busy_end - frame_start] = frame.start + frame.busy.value_or(0);
  }

  Result open(std::uint32_t slots) noexcept {
    return {guarded([&] { ids_.resize(slots); }) ? Error::none : Error::device_failed};
  }
  gpu::TickRate rate() const noexcept { return stamps_->rate(); }
  std::optional<gpu::GpuTime> gpu_time() const noexcept { return stamps_->gpu_time(); }
  static gpu::Reset reset_kind() noexcept { return gpu::Reset::host; }
  static void record_reset(StampId /*commands*/, gpu::SlotRange /*slots*/) noexcept {}
  void recycle(gpu::SlotRange slots) noexcept { std::fill_n(&ids_[slots.first], slots.count, 0); }
  void stamp(StampId id, std::uint32_t slot) noexcept { ids_[slot] = id; }

  gpu::Readback read(gpu::SlotRange slots, gpu::Stamp* out) const noexcept {
    for (const StampId id : std::span(&ids_[slots.first], slots.count)) {
      const std::uint64_t ticks = id >= frame_start ? frame_ticks_[id - frame_start]
                                  : id != 0         ? stamps_->passes()->ticks(id)
                                                    : 0;
      *out++ = {ticks, ticks != 0};
    }
    return gpu::Readback::done;
  }

 private:
  const QueueStamps* stamps_ = nullptr;
  std::vector<StampId> ids_;
  std::uint64_t frame_ticks_[3]{};
};

template <std::size_t Pairs, std::size_t LabelCount>
class SizedTimer final : public QueueTimer, public Sparse<SizedTimer<Pairs, LabelCount>> {
 public:
  SizedTimer(const QueueStamps& stamps, const PassLabels* labels)
      : stamps_(stamps), labels_(labels) {}

  bool open(LayerRecorder& recorder, std::string_view name) {
    const double budget_percent = labels_ != nullptr ? host().settings.budget_percent : 0;
    const gpu::TimerOptions options{.frames_in_flight = frames_in_flight,
                                    .budget_percent = budget_percent,
                                    .every_pass = budget_percent == 0};
    if (!timer_.open(TakenStamps(stamps_), options) || !timer_.attach(recorder, name)) return false;
    this->release_zero_pages();
    return true;
  }

  gpu::Plan add_frame(const FrameWork& work) override {
    const gpu::Frame frame = timer_.begin_frame(TakenStamps::frame_start);
    if (!frame) return timer_.plan();
    timer_.set_role(role_of(work.plans));
    if (work.batches.is_one_by_one) {
      timer_.end_batch(TakenStamps::busy_end, timer_.begin_batch(TakenStamps::frame_start));
    }
    if (work.is_lost) {
      timer_.discard(frame);
      return timer_.plan();
    }
    waiting_[added_++ % std::size(waiting_)] = {frame, work.batches};
    if (!work.events.empty()) guarded([&] { add_passes(work); });
    timer_.end_frame(TakenStamps::frame_end);
    return timer_.plan();
  }

  void collect() noexcept override {
    for (; collected_ != added_; ++collected_) {
      const Waiting& oldest = waiting_[collected_ % std::size(waiting_)];
      if (!stamps_.is_settled(oldest.batches)) return;
      if (const std::optional<BusySpan> span = stamps_.unite(oldest.batches)) {
        timer_.device().show(*span);
        timer_.collect(oldest.frame);
      } else {
        timer_.discard(oldest.frame);
      }
    }
  }

  void lose_device() noexcept override { timer_.lose_device(); }

 private:
  struct Waiting {
    gpu::Frame frame;
    BatchRange batches;
  };

  /// The budget compares one control with the timed frames on either side of it.
  gpu::FrameRole role_of(PlansFollowed plans) {
    const bool follows_control = std::exchange(was_control_, plans.control && !plans.timed);
    if (!plans.control) return gpu::FrameRole::timed;
    return plans.timed || follows_control ? gpu::FrameRole::mixed : gpu::FrameRole::control;
  }

  /// Labels nest among themselves, but may begin or end inside a render pass.
  void add_passes(const FrameWork& work) {
    using Timing = gpu::PassOptions::Timing;
    gpu::Pass render;
    open_labels_.clear();
    for (const auto& [stamp, label, mark] : work.events) {
      const gpu::PassOptions options{.timing = stamp != 0 ? Timing::always : Timing::never};
      if (mark == PassMark::begin_render) {
        render = timer_.begin_pass(stamp, name_of(label), options);
      } else if (mark == PassMark::end_render) {
        timer_.end_pass(stamp, render);
      } else if (mark == PassMark::begin_label) {
        open_labels_.push_back(timer_.begin_pass(stamp, name_of(label), options));
      } else if (!open_labels_.empty()) {
        timer_.end_pass(stamp, open_labels_.back());
        open_labels_.pop_back();
      }
    }
  }

  std::string_view name_of(LabelId label) const {
    return label != 0 ? (*labels_)[label] : "(further labels)";
  }

  gpu::Timer<TakenStamps, Pairs, frames_in_flight, LabelCount> timer_;
  const QueueStamps& stamps_;
  const PassLabels* labels_;
  Waiting waiting_[frames_in_flight + 1];  ///< the timer takes no more
  std::uint32_t added_ = 0;
  std::uint32_t collected_ = 0;
  bool was_control_ = false;
  std::vector<gpu::Pass> open_labels_;
};

}  // namespace

std::unique_ptr<QueueTimer> QueueTimer::create(const QueueStamps& stamps, const PassLabels* labels,
                                               LayerRecorder& recorder, std::string_view name) {
  const auto opened = [&](auto timer) -> std::unique_ptr<QueueTimer> {
    return timer->open(recorder, name) ? std::move(timer) : nullptr;
  };
  if (labels == nullptr) return opened(std::make_unique<SizedTimer<1, 1>>(stamps, labels));
  // The batch takes a pair, and the recorder needs a label for whole frames.
  return opened(std::make_unique<SizedTimer<1 + most_passes, label_capacity - 1>>(stamps, labels));
}

}  // namespace frameledger::layer
