#include "layer/gpu/queue_timer.hpp"

#include <algorithm>
#include <string>

#include "layer/host.hpp"
#include "layer/sparse.hpp"

namespace frameledger::layer {
namespace {

/// A device for gpu::Timer whose stamps were taken already: each slot only says which one it is.
class TakenStamps {
 public:
  using Commands = StampId;
  using Fence = std::nullptr_t;

  TakenStamps() = default;
  explicit TakenStamps(const QueueStamps& stamps) : stamps_(&stamps) {}

  Status open(std::uint32_t slots) noexcept {
    return {guarded([&] { ids_.resize(slots); }) ? Error::none : Error::device_failed};
  }
  gpu::TickRate rate() const noexcept { return stamps_->rate(); }
  std::optional<gpu::GpuTime> gpu_time() const noexcept { return stamps_->gpu_time(); }
  static gpu::Reset reset_kind() noexcept { return gpu::Reset::host; }
  static void record_reset(StampId /*commands*/, gpu::SlotRange /*slots*/) noexcept {}
  void recycle(gpu::SlotRange slots) noexcept { std::fill_n(&ids_[slots.first], slots.count, 0); }
  void stamp(StampId id, std::uint32_t slot) noexcept { ids_[slot] = id; }

  gpu::Readback read(gpu::SlotRange slots, gpu::Stamp* out) const noexcept {
    bool any = false;
    for (std::uint32_t slot = slots.count; slot-- != 0;) {
      const StampId id = ids_[slots.first + slot];
      if (!stamps_->is_settled(id)) return gpu::Readback::not_yet;
      const std::uint64_t ticks = stamps_->ticks(id);
      out[slot] = {ticks, ticks != 0};
      any |= ticks != 0;
    }
    return any ? gpu::Readback::done : gpu::Readback::failed;
  }

 private:
  const QueueStamps* stamps_ = nullptr;
  std::vector<StampId> ids_;
};

template <std::size_t Pairs, std::size_t LabelCount>
class SizedTimer final : public QueueTimer, public Sparse<SizedTimer<Pairs, LabelCount>> {
 public:
  explicit SizedTimer(const PassLabels* labels) : labels_(labels) {}

  bool open(const QueueStamps& stamps, LayerRecorder& recorder, std::string_view name) {
    const double budget_percent = labels_ != nullptr ? host().settings.budget_percent : 0;
    const gpu::TimerOptions options{.frames_in_flight = frames_in_flight,
                                    .budget_percent = budget_percent,
                                    .every_pass = budget_percent == 0};
    if (!timer_.open(TakenStamps(stamps), options) || !timer_.attach(recorder, name)) return false;
    this->release_zero_pages();
    return true;
  }

  gpu::Plan add_frame(const FrameWork& work) override {
    if (!timer_.begin_batched_frame(0)) return timer_.plan();
    timer_.set_role(role_of(work.plans));
    // Batches come first, so that too many passes never cost the frame its own time.
    for (const StampId start : work.batches) {
      timer_.end_batch(start != 0 ? start + 1 : 0, timer_.begin_batch(start));
    }
    if (!work.events.empty()) add_passes(work);
    timer_.end_frame(0);
    return timer_.plan();
  }

  void collect() noexcept override { timer_.collect_all(); }
  void lose_device() noexcept override { timer_.lose_device(); }

 private:
  static constexpr std::uint32_t frames_in_flight = 7;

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
    std::size_t renders = 0;
    open_labels_.clear();
    for (const auto& [stamp, label, mark] : work.events) {
      const gpu::PassOptions options{.timing = stamp != 0 ? Timing::always : Timing::never};
      if (mark == PassMark::begin_render) {
        render = timer_.begin_pass(stamp, render_pass_name(renders++), options);
      } else if (mark == PassMark::end_render) {
        timer_.end_pass(stamp, render);
      } else if (mark == PassMark::begin_label) {
        const std::string_view name = label != 0 ? (*labels_)[label] : "(further labels)";
        open_labels_.push_back(timer_.begin_pass(stamp, name, options));
      } else if (!open_labels_.empty()) {
        timer_.end_pass(stamp, open_labels_.back());
        open_labels_.pop_back();
      }
    }
  }

  std::string_view render_pass_name(std::size_t index) {
    if (index == render_pass_names_.size()) {
      render_pass_names_.push_back("render pass " + std::to_string(index + 1));
    }
    return render_pass_names_[index];
  }

  gpu::Timer<TakenStamps, Pairs, frames_in_flight, LabelCount> timer_;
  const PassLabels* labels_;
  bool was_control_ = false;
  std::vector<gpu::Pass> open_labels_;
  std::vector<std::string> render_pass_names_;
};

}  // namespace

std::unique_ptr<QueueTimer> QueueTimer::create(const QueueStamps& stamps, const PassLabels* labels,
                                               LayerRecorder& recorder, std::string_view name) {
  const auto opened = [&](auto timer) -> std::unique_ptr<QueueTimer> {
    return timer->open(stamps, recorder, name) ? std::move(timer) : nullptr;
  };
  constexpr std::size_t batches = FrameWork::most_batches;
  if (labels == nullptr) return opened(std::make_unique<SizedTimer<batches, 1>>(labels));
  // The recorder needs one label for whole frames.
  using PassTimer = SizedTimer<batches + FrameWork::most_passes, label_capacity - 1>;
  return opened(std::make_unique<PassTimer>(labels));
}

}  // namespace frameledger::layer
