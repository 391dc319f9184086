#include "layer/gpu/queue_timer.hpp"

#include <utility>

#include "frameledger/gpu/pass_recorder.hpp"
#include "frameledger/gpu/publisher.hpp"
#include "layer/host.hpp"
#include "layer/sparse.hpp"

namespace frameledger::layer {
namespace {

/// However many batches a frame had, its list has one, which is as long as their union.
template <std::size_t Pairs, std::size_t NameRoom>
class SizedTimer final : public QueueTimer, public Sparse<SizedTimer<Pairs, NameRoom>> {
 public:
  SizedTimer(const QueueStamps& stamps, const PassLabels* labels)
      : stamps_(stamps), labels_(labels) {}

  bool open(LayerRecorder& recorder, std::string_view name) {
    const gpu::TickRate rate = stamps_.rate();
    if (!rate.has_bits() || !rate.has_period()) return false;
    publisher_.set_budget(
        gpu::Budget(labels_ != nullptr ? host().settings.budget_percent / 100 : 0));
    publisher_.set_rate(rate);
    if (!publisher_.attach(recorder, name)) return false;
    this->release_zero_pages();
    return true;
  }

  [[gnu::hot]] gpu::Plan add_frame(const FrameWork& work) override {
    if (device_lost_) return plan_;
    if (added_ - collected_ == std::size(waiting_)) {
      publisher_.lose(Loss::frames_untimed, 1);
      return plan_;
    }
    plan_ = publisher_.next_plan(places_);
    Waiting& added = waiting_[added_ % std::size(waiting_)];
    added.batches = work.batches;
    added.frame.kind = gpu::FrameKind::live;
    added.frame.role = role_of(work.plans);
    added.frame.has_ended = true;
    publisher_.begin_run(added.frame, [this] { return stamps_.gpu_time(); });
    list_passes(work, added);
    if (work.is_lost) {
      publisher_.give_up(added.frame, passes_.names(), true);
      return plan_;
    }
    places_ = added.frame.passes.pairs() - 1;
    ++added_;
    return plan_;
  }

  [[gnu::hot]] void collect() noexcept override {
    for (; collected_ != added_; ++collected_) {
      const Waiting& oldest = waiting_[collected_ % std::size(waiting_)];
      if (!stamps_.is_settled(oldest.batches)) return;
      if (const std::optional<BusySpan> span = stamps_.unite(oldest.batches)) {
        publish(oldest, *span);
      } else {
        publisher_.give_up(oldest.frame, passes_.names(), true);
      }
    }
  }

  void lose_device() noexcept override {
    device_lost_ = true;
    for (; collected_ != added_; ++collected_) {
      publisher_.give_up(waiting_[collected_ % std::size(waiting_)].frame, passes_.names(), true);
    }
  }

 private:
  using Passes = gpu::PassRecorder<Pairs, NameRoom>;

  static constexpr std::uint32_t first_pass_slot = 4;  // after the frame's pair and the batch's

  /// What a list holds. One with no passes serves again as it is.
  enum class Listed : std::uint8_t { other, batch, unended_batch };

  struct Waiting {
    BatchRange batches;
    Listed listed = Listed::other;
    gpu::RecordedFrame<Pairs> frame;
    StampId stamp_of[2 * (1 + Pairs)];  ///< for each slot
  };

  /// The budget compares one control with the timed frames on either side of it.
  gpu::FrameRole role_of(PlansFollowed plans) {
    const bool follows_control = std::exchange(was_control_, plans.control && !plans.timed);
    if (!plans.control) return gpu::FrameRole::timed;
    return plans.timed || follows_control ? gpu::FrameRole::ignored : gpu::FrameRole::control;
  }

  void list_passes(const FrameWork& work, Waiting& into) {
    const bool has_passes = !work.events.empty() && !work.is_lost;
    const Listed wanted = has_passes                   ? Listed::other
                          : work.batches.is_one_by_one ? Listed::batch
                                                       : Listed::unended_batch;
    if (std::exchange(into.listed, wanted) == wanted && !has_passes) return;
    passes_.begin_frame(into.frame.passes, Pairs, {}, places_);
    // A batch that has no end leaves the busy time unknown.
    const std::uint32_t batch = passes_.begin_batch(into.frame.passes);
    if (work.batches.is_one_by_one) Passes::end(into.frame.passes.records[batch]);
    if (has_passes) guarded([&] { add_passes(work, into); });
    into.frame.passes.close();
  }

  /// Labels nest among themselves, but may begin or end inside a render pass.
  void add_passes(const FrameWork& work, Waiting& into) {
    const auto begin = [&](StampId stamp, std::string_view label) {
      using Timing = gpu::PassOptions::Timing;
      const std::size_t pair = passes_.begin(
          into.frame.passes, label, {.timing = stamp != 0 ? Timing::always : Timing::never});
      into.stamp_of[2 * pair] = stamp;
      into.stamp_of[2 * pair + 1] = 0;
      return pair;
    };
    const auto end = [&](StampId stamp, std::size_t pair) {
      if (pair != 0 && Passes::end(into.frame.passes.records[pair])) {
        into.stamp_of[2 * pair + 1] = stamp;
      }
    };
    std::size_t render = 0;
    open_labels_.clear();
    for (const auto& [stamp, label, mark] : work.events) {
      if (mark == PassMark::begin_render) {
        render = begin(stamp, name_of(label));
      } else if (mark == PassMark::end_render) {
        end(stamp, render);
      } else if (mark == PassMark::begin_label) {
        open_labels_.push_back(begin(stamp, name_of(label)));
      } else if (!open_labels_.empty()) {
        end(stamp, open_labels_.back());
        open_labels_.pop_back();
      }
    }
  }

  std::string_view name_of(LabelId label) const {
    return label != 0 ? (*labels_)[label] : "(further labels)";
  }

  void publish(const Waiting& finished, const BusySpan& span) noexcept {
    read_[0] = read_[2] = {span.start, 1};
    read_[1] = {span.end, 1};
    read_[3] = {span.start + span.busy.value_or(0), 1};
    const std::uint32_t end = 2 * finished.frame.passes.stamped.end;
    for (std::uint32_t slot = first_pass_slot; slot < end; ++slot) {
      const StampId id = finished.stamp_of[slot];
      const std::uint64_t ticks = id != 0 ? stamps_.passes()->ticks(id) : 0;
      read_[slot] = {ticks, ticks != 0};
    }
    publisher_.publish(finished.frame, passes_.names(), read_,
                       {span.start, publisher_.rate().between(span.start, span.end)});
  }

  const QueueStamps& stamps_;
  const PassLabels* labels_;
  gpu::Plan plan_{0, 0};
  std::uint32_t places_ = 0;
  std::uint32_t added_ = 0;
  std::uint32_t collected_ = 0;
  bool was_control_ = false;
  bool device_lost_ = false;
  std::vector<std::size_t> open_labels_;
  Passes passes_;
  gpu::Publisher<Pairs, typename Passes::Names> publisher_;
  Waiting waiting_[frames_in_flight + 1];
  gpu::Stamp read_[2 * (1 + Pairs)];
};

}  // namespace

std::unique_ptr<QueueTimer> QueueTimer::create(const QueueStamps& stamps, const PassLabels* labels,
                                               LayerRecorder& recorder, std::string_view name) {
  const auto opened = [&](auto timer) -> std::unique_ptr<QueueTimer> {
    return timer->open(recorder, name) ? std::move(timer) : nullptr;
  };
  if (labels == nullptr) return opened(std::make_unique<SizedTimer<1, 1>>(stamps, labels));
  // The batch takes a pair.
  return opened(std::make_unique<SizedTimer<1 + most_passes, pass_name_room>>(stamps, labels));
}

}  // namespace frameledger::layer
