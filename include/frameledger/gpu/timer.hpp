// The GPU timer, for one queue of any API. An API's header supplies the Device (gpu/device.hpp).
//
//   timer.collect(frames[slot]);                 // after that slot's fence
//   frames[slot] = timer.begin_frame(commands);
//   { gpu::PassScope pass(timer, commands, "shadow");  draw_shadows(); }
//   timer.end_frame(commands);
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "frameledger/gpu/frame_ring.hpp"
#include "frameledger/gpu/slots.hpp"

namespace frameledger::gpu {

/// Passes may be recorded on any thread. All else belongs to the frame's thread. Only calls that
/// take a timeout block. A timer that has not been opened is disabled: it does nothing.
template <class Device, std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
class Timer : public FrameRing<Device, MaxPasses, MaxFrames, LabelCount> {
  using BlockType = Block<MaxPasses>;
  using State = typename BlockType::State;

 public:
  using Commands = typename Device::Commands;
  using ResultsType = Results<Labels<LabelCount>>;

  static Timer disabled(double period_ns = 0) noexcept {
    Timer timer;
    timer.reading_.rate.period_ns = period_ns;
    return timer;
  }

  /// Nothing where open() fails, as on a queue with no timestamps.
  static std::optional<Timer> create(Device device, const TimerOptions& options = {}) noexcept {
    std::optional<Timer> timer(std::in_place);
    if (!timer->open(std::move(device), options)) timer.reset();
    return timer;
  }

  /// Creates the GPU objects. On failure the timer is disabled, and the status says why.
  Result open(Device device, const TimerOptions& options = {}) noexcept {
    close();
    const std::uint64_t passes = options.capacity == TimerOptions::all_slots
                                     ? MaxPasses
                                     : detail::larger((options.capacity + 1) / 2, 1U);
    const bool budgeted = !options.every_pass;
    if (passes > MaxPasses || options.frames_in_flight > MaxFrames) return {Error::over_capacity};
    if (options.frames_in_flight == 0) return {Error::bad_frames};
    if (budgeted && !(options.budget_percent > 0)) return {Error::bad_budget};
    if (!device.rate().has_bits()) return {Error::no_timestamps};
    if (!device.rate().has_period()) return {Error::bad_period};

    const BlockLayout layout{static_cast<std::uint32_t>(passes)};
    const std::uint32_t blocks = options.frames_in_flight + 1;
    const bool slides = TakesAnyRange<Device> && device.reset_kind() == Reset::commands;
    const std::uint32_t spare_slots = slides ? layout.spare_slots(blocks) : 0;
    const std::uint32_t block_slots = layout.slots_per_frame() + spare_slots;
    if (const Result opened = open_heap(device, block_slots, blocks); !opened) return opened;
    this->device_ = std::move(device);
    this->capacity_passes_ = layout.passes;
    this->block_count_ = blocks;
    lay_out_blocks(spare_slots);
    this->reading_.budget = Budget(budgeted ? options.budget_percent / 100 : 0);
    this->reading_.set_rate(this->device_.rate());
    if (this->device_.reset_kind() != Reset::commands) reset({});
    return {};
  }

  /// Destroys the GPU objects, as the destructor does. The GPU must be done with them.
  void close() noexcept {
    this->abandon_all();
    this->device_ = Device{};
    this->fixed_count_ = 0;
    this->lost_ = false;
    round_ = {};
  }

  /// Sends spans to the recorder's captures. The same name is the same queue there, also for a
  /// later timer. The recorder must be there whenever the timer is used.
  template <class Recorder>
  Result attach(Recorder& recorder, std::string_view queue_name) noexcept {
    return {this->reading_.attach(recorder, queue_name) ? Error::none : Error::over_capacity};
  }
  Result attach(NullRecorder& /*recorder*/, std::string_view /*queue_name*/) noexcept { return {}; }

  /// Gives the first pairs of every frame to a fixed list of passes, and lays the heap out as
  /// SlotLayout does. Labelled passes use the rest. Call it before the first frame.
  Result declare(std::initializer_list<std::string_view> labels) noexcept {
    return declare(labels.begin(), labels.size());
  }
  Result declare(const std::string_view* labels, std::size_t count) noexcept {
    const Result declared = this->declare_passes(labels, count);
    if (declared && count != 0 && this->blocks_[0].frame == 0) lay_out_blocks(0);
    return declared;
  }

  bool enabled() const noexcept { return this->is_open(); }
  double period_ns() const noexcept { return this->reading_.rate.period_ns; }
  std::uint32_t capacity() const noexcept { return 2 * this->capacity_passes_; }
  const Budget& budget() const noexcept { return this->reading_.budget; }
  /// Since the timer was made.
  std::uint64_t losses(Loss loss) const noexcept {
    return this->reading_.losses(loss) +
           (loss == Loss::passes_dropped ? this->stray_passes_.load() : 0);
  }

  /// For a device whose tick changes at run time.
  Result set_period(double period_ns) noexcept {
    const TickRate rate{period_ns, this->reading_.rate.valid_bits};
    if (!rate.has_period()) return {Error::bad_period};
    this->reading_.set_rate(rate);
    return {};
  }

  /// While paused, new frames record nothing, and are not counted as lost.
  void pause(bool paused) noexcept { this->paused_ = paused; }

  /// Begins a frame at the start of its first command buffer, outside any render pass. If the GPU
  /// is so far behind that no block is free, the frame goes untimed and is counted.
  FRAMELEDGER_INLINE Frame begin_frame(Commands commands) noexcept {
    return this->begin_block(commands, FrameKind::live);
  }

  /// The same with no whole-frame pair: the frame is the hull of its batches.
  Frame begin_batched_frame(Commands commands) noexcept {
    return this->begin_block(commands, FrameKind::batched);
  }

  /// For a host whose passes were stamped before their frame began, by the plans of earlier frames:
  /// tells the budget what the open frame really is.
  void set_role(FrameRole role) noexcept {
    if (this->ticket_ == 0) return;
    this->open_block().control = role == FrameRole::control;
    this->open_block().mixed = role == FrameRole::mixed;
  }

  /// Ends the frame or round at the end of its last command buffer, outside any render pass.
  FRAMELEDGER_HOT void end_frame(Commands commands) noexcept {
    this->frame_untimed_ = false;
    if (FRAMELEDGER_UNLIKELY(this->ticket_ == 0)) return;
    BlockType& block = this->stop_recording();
    if (block.has_frame_pair()) {
      this->device_.stamp(commands, block.first_slot + 1);
      block.has_ended = true;
    }
    if constexpr (requires { this->device_.record_resolve(commands, SlotRange{}); }) {
      block.for_each_written([&](SlotRange run) { this->device_.record_resolve(commands, run); });
    }
  }

  /// Reads a frame once the fences of all its submissions have signalled. It never blocks.
  FRAMELEDGER_HOT Collected collect(Frame frame) noexcept {
    BlockType* block = this->find(frame);
    if (FRAMELEDGER_UNLIKELY(block == nullptr)) return Collected::none;
    const Readback read = this->read_in_order(*block);
    if (read == Readback::done) return Collected::ready;
    return read == Readback::not_yet ? Collected::pending : Collected::none;
  }

  /// Reads every frame in flight, once the queue is idle. Call it before writing a capture.
  void collect_all() noexcept {
    this->for_each_before(this->no_frame, [this](BlockType& block) { this->read_in_order(block); });
  }

  /// Reads a frame that may still be running, only if `fence` has signalled. It never blocks.
  Collected collect(Frame frame, typename Device::Fence fence) noexcept {
    if (this->find(frame) == nullptr) return Collected::none;
    if (noting_loss(this->device_.wait(fence, 0))) return collect(frame);
    return this->lost_ ? Collected::none : Collected::pending;
  }

  /// Waits for the fence of the last submission, and reads every frame in flight.
  Result collect_all(typename Device::Fence fence, std::uint64_t timeout_ns) noexcept {
    Result status = enabled() ? this->device_.wait(fence, timeout_ns) : Result{};
    this->for_each_before(this->no_frame, [&](BlockType& block) {
      if (status) status = wait_until_readable(block, timeout_ns);
    });
    if (noting_loss(status)) collect_all();
    return this->lost_ ? Result{Error::device_lost} : status;
  }

  /// For a frame that was recorded and will never be submitted. It is counted as lost.
  void discard(Frame frame) noexcept {
    if (this->ticket_ != 0 && this->open_block().frame == frame.number) this->stop_recording();
    if (BlockType* block = this->find(frame)) this->give_up(*block);
  }

  /// Call it when any call reports a lost device. Frames in flight are counted as lost, and the
  /// timer is disabled until it is opened again.
  void lose_device() noexcept { this->lose_all(); }

  /// The frame that was read last, and its number.
  ResultsType results() const noexcept { return this->reading_.results(this->labels_); }
  Frame results_frame() const noexcept { return {this->reading_.frame()}; }

  /// Calls `visit(label, ns)` for each pass of that frame. A pass that the budget skipped gives
  /// its latest sample, and is left out if it has none.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    this->reading_.for_each_latest(
        [&](LabelId id, std::uint64_t ns) { visit(this->labels_[id], ns); });
  }

  /// Calls `visit(SlotRange)` for each run of slots that the frame has written.
  template <class Visit>
  void for_each_written(Frame frame, Visit&& visit) const {
    for (std::uint32_t index = 0; index < this->block_count_; ++index) {
      const BlockType& block = this->blocks_[index];
      if (block.state == State::pending && block.frame == frame.number)
        block.for_each_written(visit);
    }
  }

  // Pre-recorded command buffers. Each keeps a block, so count it in frames_in_flight. They time
  // every pass, and end with end_frame().

  /// False where there is no free block, or the queue cannot reset slots by itself.
  ReusableFrame begin_reusable_frame(Commands commands) noexcept {
    if (enabled() && !this->device_.can_record_reset()) {
      this->skip_frame();
      return {};
    }
    if (!this->begin_block(commands, FrameKind::reusable)) return {};
    return {this->open_index_ + 1, reusable_tickets_[this->open_index_] = this->ticket_};
  }

  /// Call it before each submission, and collect() the result before the next one.
  Frame replay(ReusableFrame reusable) noexcept {
    BlockType* block = find_reusable(reusable);
    if (block == nullptr) return {};
    if (block->state == State::pending) this->overwrite(*block);
    block->state = State::pending;
    this->start_run(*block);
    return {block->frame};
  }

  /// Frees the block, once the command buffers have finished and will not be submitted again.
  void release(ReusableFrame reusable) noexcept {
    if (this->ticket_ != 0 && this->ticket_ == reusable.ticket) this->stop_recording();
    if (BlockType* block = find_reusable(reusable)) this->free_reusable(*block);
  }

  // One-shot rounds: reset(), passes, submit, resolve(). They have no budget and no frame pair.

  /// Starts a round with no new GPU objects. The GPU must be done with the round before. With
  /// host reset, `commands` is not used, and a timer that was just opened has a round open.
  Frame reset(Commands commands) noexcept {
    if (this->ticket_ != 0) this->leave_unended();
    if (BlockType* round = this->find(round_)) this->overwrite(*round);
    return round_ = this->begin_block(commands, FrameKind::one_shot);
  }

  /// Waits for the round's fence, and gives every pass.
  ResultsType resolve(typename Device::Fence fence, std::uint64_t timeout_ns) noexcept {
    if (this->lost_) return Result{Error::device_lost};
    if (this->ticket_ != 0 && this->open_block().kind == FrameKind::one_shot)
      this->stop_recording();
    BlockType* block = this->find(round_);
    if (block == nullptr)
      return round_ && this->reading_.frame() == round_.number ? results() : Result{};
    if (this->is_empty(*block)) return {};

    Result status = this->device_.wait(fence, timeout_ns);
    if (status) status = wait_until_readable(*block, timeout_ns);
    if (!noting_loss(status)) return status;
    const Readback read = this->try_read(*block);
    if (read == Readback::done) return results();
    if (read == Readback::not_yet) return Result{Error::not_submitted};
    return Result{read == Readback::failed ? Error::device_failed : Error::device_lost};
  }

 private:
  static Result open_heap(Device& device, std::uint32_t block_slots,
                          std::uint32_t blocks) noexcept {
    if constexpr (requires { device.open(blocks, blocks); }) {
      return device.open(blocks * block_slots, blocks);
    } else {
      return device.open(blocks * block_slots);
    }
  }

  void lay_out_blocks(std::uint32_t spare_slots) noexcept {
    this->spare_slots_ = spare_slots;
    const std::uint32_t slots = BlockLayout{this->capacity_passes_}.slots_per_frame() + spare_slots;
    for (std::uint32_t index = 0; index < this->block_count_; ++index) {
      BlockType& block = this->blocks_[index] = {};
      block.first_slot = block.home_slot = index * slots;
      block.used_slots = slots;
      block.was_reset = this->device_.reset_kind() != Reset::commands;
    }
  }

  Result wait_until_readable([[maybe_unused]] const BlockType& block,
                             [[maybe_unused]] std::uint64_t timeout_ns) noexcept {
    if constexpr (requires { this->device_.wait_until_readable(SlotRange{}, timeout_ns); }) {
      return this->device_.wait_until_readable(range_of(block), timeout_ns);
    } else {
      return {};
    }
  }

  Result noting_loss(Result status) noexcept {
    if (status.error == Error::device_lost) lose_device();
    return status;
  }

  BlockType* find_reusable(ReusableFrame reusable) noexcept {
    if (!reusable || reusable.block > this->block_count_) return nullptr;
    BlockType& block = this->blocks_[reusable.block - 1];
    const bool recorded = block.state == State::idle || block.state == State::pending;
    const bool same = reusable_tickets_[reusable.block - 1] == reusable.ticket;
    return recorded && same && block.kind == FrameKind::reusable ? &block : nullptr;
  }

  Frame round_;
  std::uint32_t reusable_tickets_[MaxFrames + 1]{};
};

}  // namespace frameledger::gpu
