// The GPU timer, for one queue of any API. An API's header supplies the Device (gpu/device.hpp).
//
//   timer.collect(frames[slot]);                 // after that slot's fence
//   frames[slot] = timer.begin_frame(commands);
//   { gpu::PassScope pass(timer, commands, "shadow");  draw_shadows(); }
//   timer.end_frame(commands);
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "frameledger/gpu/passes.hpp"
#include "frameledger/gpu/reader.hpp"
#include "frameledger/gpu/slots.hpp"

namespace frameledger::gpu {

struct TimerOptions {
  static constexpr std::uint32_t all_slots = ~std::uint32_t{0};

  /// Slots for passes in each frame, two a pass. Rounded up to even, and at least 2.
  std::uint32_t capacity = all_slots;
  /// A frame is collected, or at least submitted, before this many later ones have begun.
  std::uint32_t frames_in_flight = 3;
  /// The share of the GPU frame time that pass timing may add.
  double budget_percent = 1;
  /// Times every pass in every frame, whatever it costs.
  bool every_pass = false;
};

/// One run of a frame's commands. Converts to false if it is not timed.
struct Frame {
  std::uint64_t number = 0;
  explicit operator bool() const noexcept { return number != 0; }
};

/// A frame that was recorded once, to be submitted many times.
struct ReusableFrame {
  std::uint32_t block = 0;  ///< its index plus 1
  explicit operator bool() const noexcept { return block != 0; }
};

enum class Collected : std::uint8_t {
  ready,    ///< results() has it
  pending,  ///< its stamps are not there; later calls look again
  none,     ///< it was not timed, was lost, or has been read before
};

/// Passes may be recorded on any thread. All else belongs to the frame's thread. Nothing but
/// resolve() blocks. A timer that has not been opened is disabled: it does nothing.
template <class Device, std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
class Timer : public PassRecording<Device, MaxPasses, MaxFrames + 1, LabelCount> {
  using Base = PassRecording<Device, MaxPasses, MaxFrames + 1, LabelCount>;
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
  Status open(Device device, const TimerOptions& options = {}) noexcept {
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

    // The spare block keeps frames flowing while one that was never submitted is found out.
    const BlockLayout layout{static_cast<std::uint32_t>(passes)};
    const std::uint32_t blocks = options.frames_in_flight + 1;
    if (const Status opened = device.open(layout.first_slot(blocks)); !opened) return opened;
    this->device_ = std::move(device);
    this->capacity_passes_ = layout.passes;
    block_count_ = blocks;
    for (std::uint32_t index = 0; index < blocks; ++index) {
      BlockType& block = this->blocks_[index] = {};
      block.first_slot = layout.first_slot(index);
      block.was_reset = this->device_.reset_kind() != Reset::commands;
    }
    reading_.budget = Budget(budgeted ? options.budget_percent / 100 : 0);
    reading_.set_rate(this->device_.rate());
    salt_ = (timers_opened.fetch_add(1) % 255 + 1) << 24U;
    lost_ = false;
    if (this->device_.reset_kind() != Reset::commands) reset({});
    return {};
  }

  /// Destroys the GPU objects, as the destructor does. The GPU must be done with them.
  void close() noexcept {
    abandon_all();
    this->device_ = Device{};
    this->fixed_count_ = 0;
  }

  /// Sends spans to the recorder's captures. The same name is the same queue there, also for a
  /// later timer. The recorder must be there whenever the timer is used.
  template <class Recorder>
  Status attach(Recorder& recorder, std::string_view queue_name) noexcept {
    return {reading_.attach(recorder, queue_name) ? Error::none : Error::over_capacity};
  }
  Status attach(NullRecorder& /*recorder*/, std::string_view /*queue_name*/) noexcept { return {}; }

  bool enabled() const noexcept { return this->capacity_passes_ != 0; }
  double period_ns() const noexcept { return reading_.rate.period_ns; }
  std::uint32_t capacity() const noexcept { return 2 * this->capacity_passes_; }
  const Budget& budget() const noexcept { return reading_.budget; }
  /// Since the timer was made.
  std::uint64_t losses(Loss loss) const noexcept {
    return reading_.losses(loss) + (loss == Loss::passes_dropped ? this->stray_passes_.load() : 0);
  }

  /// For a device whose tick changes at run time.
  Status set_period(double period_ns) noexcept {
    const TickRate rate{period_ns, reading_.rate.valid_bits};
    if (!rate.has_period()) return {Error::bad_period};
    reading_.set_rate(rate);
    return {};
  }

  /// While paused, new frames record nothing, and are not counted as lost.
  void pause(bool paused) noexcept { paused_ = paused; }

  /// Begins a frame at the start of its first command buffer, outside any render pass. If the GPU
  /// is so far behind that no block is free, the frame goes untimed and is counted.
  FRAMELEDGER_INLINE Frame begin_frame(Commands commands) noexcept {
    return begin(commands, FrameKind::live);
  }

  /// The same with no whole-frame pair: the frame is the hull of its batches.
  Frame begin_batched_frame(Commands commands) noexcept {
    return begin(commands, FrameKind::batched);
  }

  /// Ends the frame or round at the end of its last command buffer, outside any render pass.
  void end_frame(Commands commands) noexcept {
    this->frame_untimed_ = false;
    if (this->ticket_ == 0) return;
    BlockType& block = stop_recording();
    if (block.has_frame_pair()) {
      this->device_.stamp(commands, block.first_slot + 1);
      block.has_ended = true;
    }
    if constexpr (requires { this->device_.record_resolve(commands, SlotRange{}); }) {
      block.for_each_written([&](SlotRange run) { this->device_.record_resolve(commands, run); });
    }
  }

  /// Reads a frame once the fences of all its submissions have signalled. It never blocks.
  Collected collect(Frame frame) noexcept {
    BlockType* block = oldest_after(0);
    if (block != nullptr && block->frame == frame.number && !block->fenced && none_waiting_)
        [[likely]] {
      block->fenced = true;
      none_waiting_ = try_read(*block) != Readback::not_yet;
    } else if (block = find(frame); block != nullptr) {
      block->fenced = true;
      read_fenced();
    } else {
      return Collected::none;
    }
    if (reading_.frame() == frame.number) return Collected::ready;
    return find(frame) != nullptr ? Collected::pending : Collected::none;
  }

  /// Reads every frame in flight, once the queue is idle. Call it before writing a capture.
  void collect_all() noexcept {
    for (BlockType* block = oldest_after(0); block != nullptr; block = oldest_after(block->frame)) {
      block->fenced = true;
    }
    read_fenced();
  }

  /// For a frame that was recorded and will never be submitted. It is counted as lost.
  void discard(Frame frame) noexcept {
    if (this->ticket_ != 0 && this->open_block().frame == frame.number) stop_recording();
    if (BlockType* block = find(frame)) give_up(*block);
  }

  /// Call it when any call reports a lost device. Frames in flight are counted as lost, and the
  /// timer is disabled until it is opened again.
  void lose_device() noexcept {
    lost_ = enabled() || lost_;
    abandon_all();
  }

  /// The frame that was read last, and its number.
  ResultsType results() const noexcept { return reading_.results(this->labels_); }
  Frame results_frame() const noexcept { return {reading_.frame()}; }

  /// Calls `visit(label, ns)` for each pass of that frame. A pass that the budget skipped gives
  /// its latest sample, and is left out if it has none.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    reading_.for_each_latest([&](LabelId id, std::uint64_t ns) { visit(this->labels_[id], ns); });
  }

  /// Calls `visit(SlotRange)` for each run of slots that the frame has written.
  template <class Visit>
  void for_each_written(Frame frame, Visit&& visit) const {
    for (std::uint32_t index = 0; index < block_count_; ++index) {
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
      skip_frame();
      return {};
    }
    return {begin(commands, FrameKind::reusable) ? this->open_index_ + 1 : 0};
  }

  /// Call it before each submission, and collect() the result before the next one.
  Frame replay(ReusableFrame reusable) noexcept {
    BlockType* block = find(reusable);
    if (block == nullptr) return {};
    if (block->state == State::pending) give_up(*block);  // this run overwrites its stamps
    block->state = State::pending;
    start_run(*block);
    return {block->frame};
  }

  /// Frees the block, once the command buffers have finished and will not be submitted again.
  void release(ReusableFrame reusable) noexcept {
    BlockType* block = find(reusable);
    if (block == nullptr) return;
    if (block->state == State::pending) give_up(*block);
    block->kind = FrameKind::live;
    retire(*block);
  }

  // One-shot rounds: reset(), passes, submit, resolve(). They have no budget and no frame pair.

  /// Starts a round with no new GPU objects. The GPU must be done with the round before. With
  /// host reset, `commands` is not used, and a timer that was just opened has a round open.
  Frame reset(Commands commands) noexcept {
    if (this->ticket_ != 0) stop_recording();
    if (BlockType* round = find(round_)) give_up(*round);
    next_block_ = 0;
    return round_ = begin(commands, FrameKind::one_shot);
  }

  /// Waits for the round's fence, and gives every pass.
  ResultsType resolve(typename Device::Fence fence, std::uint64_t timeout_ns) noexcept {
    if (lost_) return Status{Error::device_lost};
    if (this->ticket_ != 0 && this->open_block().kind == FrameKind::one_shot) stop_recording();
    BlockType* block = find(round_);
    if (block == nullptr) return round_ && reading_.frame() == round_.number ? results() : Status{};
    if (is_empty(*block)) return {};

    Status status = this->device_.wait(fence, timeout_ns);
    if constexpr (requires { this->device_.wait_until_readable(SlotRange{}, timeout_ns); }) {
      if (status) status = this->device_.wait_until_readable(range_of(*block), timeout_ns);
    }
    if (status.error == Error::device_lost) lose_device();
    if (!status) return status;
    const Readback read = try_read(*block);
    if (read == Readback::done) return results();
    if (read == Readback::not_yet) return Status{Error::not_submitted};
    return Status{read == Readback::failed ? Error::device_failed : Error::device_lost};
  }

 private:
  static inline detail::Shared<std::uint32_t> timers_opened{};

  FRAMELEDGER_NOINLINE Frame begin(Commands commands, FrameKind kind) noexcept {
    if (!enabled()) return {};
    if (this->ticket_ != 0) [[unlikely]] {
      // A frame with no end may still be submitted, so it waits its turn like any other.
      BlockType& open = stop_recording();
      if (is_empty(open)) {
        give_up(open);
        next_block_ = this->open_index_;
      }
      if (open.kind == FrameKind::reusable) release({this->open_index_ + 1});
    }
    if (this->stray_passes_.load() != 0) [[unlikely]] {
      reading_.lose(Loss::passes_dropped, this->stray_passes_.exchange(0));
    }
    this->frame_untimed_ = paused_ && (kind == FrameKind::live || kind == FrameKind::batched);
    if (this->frame_untimed_) return {};
    if (!open_free_block()) [[unlikely]] {
      skip_frame();
      return {};
    }

    BlockType& block = this->open_block();
    block.state = State::recording;
    block.kind = kind;
    block.has_ended = block.in_capture = false;
    if (kind == FrameKind::reusable) {
      block.frame = ++frames_begun_;
    } else {
      start_run(block);
    }
    const bool budgeted = kind == FrameKind::live || kind == FrameKind::batched;
    const auto number = static_cast<std::uint32_t>(block.frame);
    this->start_passes(salt_ | (number & 0xFFFFFFU), number,
                       budgeted ? reading_.budget.next(places_) : Plan{});

    if (this->device_.reset_kind() == Reset::commands || kind == FrameKind::reusable) {
      this->device_.record_reset(commands, {block.first_slot, capacity() + 2});
    }
    if (block.has_frame_pair()) this->device_.stamp(commands, block.first_slot);
    return {block.frame};
  }

  FRAMELEDGER_INLINE void start_run(BlockType& block) noexcept {
    block.frame = ++frames_begun_;
    block.fenced = false;
    reading_.begin(block, this->device_);
  }

  FRAMELEDGER_NOINLINE void skip_frame() noexcept {
    this->frame_untimed_ = true;
    reading_.lose(Loss::frames_untimed, 1);
    // If every frame in the ring was thrown away, no later one can overtake them. Their fences
    // have signalled, and by now no GPU is that far behind.
    constexpr std::uint32_t patience_frames = 64;
    if (++skipped_in_a_row_ % patience_frames != 0) return;
    for (BlockType* block = oldest_after(0); block != nullptr; block = oldest_after(block->frame)) {
      if (block->fenced && try_read(*block) == Readback::not_yet) give_up(*block);
    }
  }

  bool open_free_block() noexcept {
    for (std::uint32_t tried = 0; tried < block_count_; ++tried) {
      const std::uint32_t index = next_block_;
      next_block_ = index + 1 == block_count_ ? 0 : index + 1;
      if (this->blocks_[index].state != State::free) continue;
      this->open_index_ = index;
      skipped_in_a_row_ = 0;
      return true;
    }
    return false;
  }

  FRAMELEDGER_INLINE BlockType& stop_recording() noexcept {
    BlockType& block = this->open_block();
    this->stop_passes();
    block.state = block.kind == FrameKind::reusable ? State::idle : State::pending;
    places_ = block.pairs - 1;
    return block;
  }

  static bool is_empty(const BlockType& block) noexcept {
    bool written = false;
    block.for_each_written([&written](SlotRange) { written = true; });
    return !written;
  }

  static SlotRange range_of(const BlockType& block) noexcept {
    return {block.first_slot, 2 * block.pairs};
  }

  BlockType* oldest_after(std::uint64_t number) noexcept {
    BlockType* oldest = nullptr;
    for (std::uint32_t index = 0; index < block_count_; ++index) {
      BlockType& block = this->blocks_[index];
      if (block.state != State::pending || block.frame <= number) continue;
      if (oldest == nullptr || block.frame < oldest->frame) oldest = &block;
    }
    return oldest;
  }

  BlockType* find(Frame frame) noexcept {
    BlockType* block = oldest_after(frame.number - 1);
    return block != nullptr && block->frame == frame.number ? block : nullptr;
  }

  BlockType* find(ReusableFrame reusable) noexcept {
    if (!reusable || reusable.block > block_count_) return nullptr;
    BlockType& block = this->blocks_[reusable.block - 1];
    const bool recorded = block.state == State::idle || block.state == State::pending;
    return recorded && block.kind == FrameKind::reusable ? &block : nullptr;
  }

  /// Oldest first. A frame that a later one has overtaken, and that is further back than the host
  /// may have frames in flight, has either finished or was never submitted.
  FRAMELEDGER_NOINLINE void read_fenced() noexcept {
    none_waiting_ = true;
    for (BlockType* block = oldest_after(0); block != nullptr; block = oldest_after(block->frame)) {
      if (block->fenced && try_read(*block) == Readback::not_yet) none_waiting_ = false;
    }
    for (BlockType* block = oldest_after(0); block != nullptr && block->frame < newest_read_;
         block = oldest_after(block->frame)) {
      if (frames_begun_ - block->frame < block_count_ - 1) break;
      if (block->kind == FrameKind::reusable) continue;
      if (!block->was_reset || try_read(*block) == Readback::not_yet) give_up(*block);
    }
  }

  Readback try_read(BlockType& block) noexcept {
    if (!block.has_frame_pair() && is_empty(block)) [[unlikely]] {
      give_up(block);
      return Readback::failed;
    }
    const Readback read = this->device_.read(range_of(block), stamps_);
    if (read == Readback::device_lost) lose_device();
    if (read == Readback::failed) give_up(block);
    if (read != Readback::done) return read;

    const bool reset_by_host =
        this->device_.reset_kind() == Reset::host && block.kind != FrameKind::reusable;
    const std::optional<Extent> extent = extent_of(block, stamps_, reading_.rate);
    if (!extent || (!reset_by_host && block.last_run.holds(extent->origin, reading_.rate))) {
      return Readback::not_yet;
    }
    block.was_reset = true;
    if (extent->origin == 0) [[unlikely]] {
      give_up(block);
      return Readback::failed;
    }
    block.last_run = *extent;
    newest_read_ = detail::larger(newest_read_, block.frame);
    reading_.read(block, stamps_, *extent, this->labels_);
    retire(block);
    return Readback::done;
  }

  FRAMELEDGER_NOINLINE void give_up(BlockType& block) noexcept {
    reading_.give_up(block, !is_empty(block));
    retire(block);
  }

  void retire(BlockType& block) noexcept {
    const bool reusable = block.kind == FrameKind::reusable;
    block.state = reusable ? State::idle : State::free;
    if (!reusable && !lost_) this->device_.recycle(range_of(block));
  }

  void abandon_all() noexcept {
    if (this->ticket_ != 0) stop_recording();
    for (BlockType* block = oldest_after(0); block != nullptr; block = oldest_after(block->frame)) {
      reading_.give_up(*block, !is_empty(*block));
    }
    block_count_ = this->capacity_passes_ = 0;
  }

  std::uint32_t block_count_ = 0;
  std::uint32_t next_block_ = 0;
  std::uint32_t places_ = 0;
  std::uint32_t salt_ = 0;
  std::uint32_t skipped_in_a_row_ = 0;
  std::uint64_t frames_begun_ = 0;
  std::uint64_t newest_read_ = 0;
  Frame round_;
  bool none_waiting_ = false;  // no fenced frame is still to be read
  bool paused_ = false;
  bool lost_ = false;
  FrameReading<MaxPasses, LabelCount> reading_;
  Stamp stamps_[2 * (1 + MaxPasses) + 64]{};  // an unused record may point past its pair
};

}  // namespace frameledger::gpu
