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

#include "frameledger/detail/explain.hpp"
#include "frameledger/detail/gpu/block_ring.hpp"
#include "frameledger/detail/gpu/frame_commands.hpp"
#include "frameledger/gpu/options.hpp"
#include "frameledger/gpu/pass_recorder.hpp"
#include "frameledger/gpu/publisher.hpp"
#include "frameledger/gpu/results.hpp"

namespace frameledger::gpu {

/// Passes may be recorded on any thread, between a frame's begin and end. All else belongs to the
/// frame's thread. Only calls that take a timeout block. A timer that is not open does nothing.
template <class Device, std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
class Timer {
  using BlockType = Block<MaxPasses>;
  using Writer = FrameCommands<Device, MaxPasses>;
  using Passes = PassRecorder<MaxPasses, 4 * LabelCount>;  // a label has a name under each parent

 public:
  using Commands = typename Device::Commands;
  using Fence = typename Device::Fence;
  using ResultsType = Results<typename Passes::Names>;

  static Timer disabled(double period_ns = 0) noexcept {
    Timer timer;
    timer.publisher_.set_rate({period_ns});
    return timer;
  }

  /// Nothing where open() fails, as on a queue with no timestamps.
  static std::optional<Timer> create(Device device, const TimerOptions& options = {}) noexcept {
    std::optional<Timer> timer(std::in_place);
    if (!timer->open(std::move(device), options)) timer.reset();
    return timer;
  }

  /// Creates the GPU objects. On failure the timer is disabled, and the result says why.
  Result open(Device device, const TimerOptions& options = {}) noexcept {
    close();
    report_state();
    const std::uint32_t passes = options.passes(MaxPasses);
    if (const Result valid = options.validate(MaxPasses, MaxFrames); !valid) return valid;
    if (const Result fit = check_fixed(passes_.fixed_passes(), passes); !fit) return fit;
    if (!device.rate().has_bits()) return {Error::no_timestamps};
    if (!device.rate().has_period()) return {Error::bad_period};
    const Result opened = ring_.open(std::move(device), passes, options.frames_in_flight,
                                     passes_.fixed_passes() != 0);
    if (!opened) return opened;
    publisher_.set_budget(Budget(options.every_pass ? 0 : options.budget_percent / 100));
    publisher_.set_rate(ring_.device().rate());
    report_state();
    if (ring_.device().reset_kind() == Reset::host) opening_round_ = reset({});
    return {};
  }

  /// Destroys the GPU objects, as the destructor does. The GPU must be done with them.
  void close() noexcept {
    ring_.shut(Sink{*this});
    ring_.device() = Device{};
    lost_ = false;
    round_ = {};
  }

  /// Sends spans to the recorder's captures. The same name is the same queue there, also for a
  /// later timer. The recorder must be there whenever the timer is used.
  template <class Recorder>
  Result attach(Recorder& recorder, std::string_view queue_name) noexcept {
    report_state();
    if (publisher_.attach(recorder, queue_name)) return {};
    return detail::explain(Error::over_capacity, "a recorder holds ", max_queues,
                           " queues, and has no room for the queue ", queue_name);
  }
  Result attach(NullRecorder& /*recorder*/, std::string_view /*queue_name*/) noexcept { return {}; }

  /// Gives the first pairs of every frame to a fixed list of passes, and lays the heap out as
  /// SlotLayout does. Labelled passes use the rest. Call it before the first frame, and before or
  /// after open(). The list holds until the next declare(), also when the timer is opened again.
  Result declare(std::initializer_list<std::string_view> labels) noexcept {
    return declare(labels.begin(), labels.size());
  }
  Result declare(const std::string_view* labels, std::size_t count) noexcept {
    const std::size_t room = enabled() ? ring_.capacity() : MaxPasses;
    if (const Result fit = check_fixed(count, room); !fit) return fit;
    passes_.declare({labels, count});
    if (ring_.ticket() != 0) passes_.reserve_fixed(list());
    if (count != 0 && enabled()) ring_.fix_places();
    return {};
  }

  bool enabled() const noexcept { return ring_.capacity() != 0; }
  double period_ns() const noexcept { return publisher_.rate().period_ns; }
  /// The step that the driver has been seen to round its stamps to. 0 if it does not.
  std::uint64_t rounding_ns() const noexcept { return publisher_.rounding_ns(); }
  std::uint32_t capacity() const noexcept { return 2 * ring_.capacity(); }
  const Budget& budget() const noexcept { return publisher_.budget(); }
  Device& device() noexcept { return ring_.device(); }
  /// Since the timer was made.
  std::uint64_t losses(Loss loss) const noexcept {
    return publisher_.losses(loss) + (loss == Loss::passes_dropped ? stray_passes_.load() : 0);
  }

  /// For a device whose tick changes at run time.
  Result set_period(double period_ns) noexcept {
    const TickRate rate{period_ns, publisher_.rate().valid_bits};
    if (!rate.has_period()) return {Error::bad_period};
    publisher_.set_rate(rate);
    return {};
  }

  /// While paused, new frames record nothing, and are not counted as lost.
  void pause(bool paused) noexcept {
    paused_ = paused;
    report_state();
  }

  /// Call it when any call reports a lost device. Frames in flight are counted as lost, and the
  /// timer is disabled until it is opened again.
  void lose_device() noexcept {
    lost_ = lost_ || enabled();
    ring_.shut(Sink{*this});
    report_state();
  }

  // Recording.

  /// Begins a frame at the start of its first command buffer, outside any render pass. If the GPU
  /// is so far behind that no block is free, the frame goes untimed and is counted.
  Frame begin_frame(Commands commands) noexcept { return begin(commands, FrameKind::live); }

  /// The same with no whole-frame pair: the frame is the hull of its batches.
  Frame begin_batched_frame(Commands commands) noexcept {
    return begin(commands, FrameKind::batched);
  }

  /// Ends the frame or round at the end of its last command buffer, outside any render pass. A pass
  /// that is still open gets no time, and its debug label is closed here.
  void end_frame(Commands commands) noexcept {
    frame_untimed_ = false;
    if (ring_.ticket() == 0) return;
    ring_.stop_recording();
    writer(commands).end_frame();
  }

  /// The label is copied. A pass that the budget skips still gets a handle, but no stamps.
  FRAMELEDGER_INLINE Pass begin_pass(Commands commands, std::string_view label,
                                     const PassOptions& options = {}) noexcept {
    return begin_pass_as(commands, label, request_for(options));
  }

  /// At most once a frame for each pass, and not under multiview.
  Pass begin_pass(Commands commands, FixedPass pass, const PassOptions& options = {}) noexcept {
    return begin_pass_as(commands, pass, request_for(options));
  }

  /// May be in a later command buffer of the same queue and frame.
  void end_pass(Commands commands, Pass pass) noexcept {
    if (is_current(pass)) writer(commands).end_pass(pass);
  }

  /// True for a pass of the frame that this timer is recording.
  bool is_current(Pass pass) const noexcept {
    return pass && pass.ticket == ring_.ticket() && pass.ticket != 0;
  }

  /// Brackets one submission. The union of a frame's batches is its busy time. They are always
  /// timed, take a pair each, and are no passes: they have no label and no children.
  Pass begin_batch(Commands commands) noexcept {
    if (ring_.ticket() == 0) return drop_stray();
    return writer(commands).begin_pass(passes_.begin_batch(list()), passes_.names());
  }
  void end_batch(Commands commands, Pass batch) noexcept { end_pass(commands, batch); }

  /// The slot that the next pass would start at. Not while other threads record.
  std::uint32_t next_slot() const noexcept {
    const BlockType& block = ring_.current();
    return ring_.ticket() != 0 ? block.first_slot + 2 * block.frame.passes.pairs_so_far() : 0;
  }

  /// Calls `visit(label)` for each pass of the frame that was recorded last, in slot order.
  template <class Visit>
  void for_each_label(Visit&& visit) const {
    ring_.current().frame.passes.for_each_begun([&](const PassRecord& record) {
      if (!record.is(PassRecord::batch)) visit(passes_.names()[record.name]);
    });
  }

  /// Calls `visit(SlotRange)` for each run of slots that the frame has written.
  template <class Visit>
  void for_each_written(Frame frame, Visit&& visit) const {
    if (const BlockType* block = ring_.find(frame.number)) block->for_each_written(visit);
  }

  // Reading.

  /// True from the end of its recording until it is read or given up.
  bool is_in_flight(Frame frame) const noexcept { return ring_.find(frame.number) != nullptr; }

  /// Reads a frame once the fences of all its submissions have signalled. It never blocks.
  Collected collect(Frame frame) noexcept {
    if (!frame) return Collected::none;
    ring_.template prefetch_for_read<Sink>();
    publisher_.prefetch_for_publish();
    BlockType* block = ring_.find(frame.number);
    if (block == nullptr) return Collected::none;
    const Readback read = ring_.read_in_order(*block, Sink{*this});
    if (read == Readback::done) return Collected::ready;
    return read == Readback::not_yet ? Collected::pending : Collected::none;
  }

  /// Reads a frame that may still be running, only if `fence` has signalled. It never blocks.
  Collected collect(Frame frame, Fence fence) noexcept {
    if (ring_.find(frame.number) == nullptr) return Collected::none;
    if (noting_loss(device().wait(fence, 0))) return collect(frame);
    return lost_ ? Collected::none : Collected::pending;
  }

  /// Reads every frame in flight, once the queue is idle. Call it before writing a capture.
  void collect_all() noexcept {
    ring_.for_each_in_flight([this](BlockType& block) { ring_.read_in_order(block, Sink{*this}); });
  }

  /// Waits for the fence of the last submission, and reads every frame in flight.
  Result collect_all(Fence fence, std::uint64_t timeout_ns) noexcept {
    Result waited = enabled() ? device().wait(fence, timeout_ns) : Result{};
    ring_.for_each_in_flight([&](const BlockType& block) {
      if (waited) waited = wait_until_readable(device(), block.all_slots(), timeout_ns);
    });
    if (noting_loss(waited)) collect_all();
    return lost_ ? Result{Error::device_lost} : waited;
  }

  /// For a frame that was recorded and will never be submitted. It is counted as lost.
  void discard(Frame frame) noexcept {
    if (ring_.current().number == frame.number) ring_.stop_recording();
    if (BlockType* block = ring_.find(frame.number)) ring_.give_up(*block, Sink{*this});
  }

  /// The frame that was read last, and its number.
  ResultsType results() const noexcept {
    return {publisher_.last_frame().frame(), publisher_.last_frame().passes(), passes_.names()};
  }
  Frame results_frame() const noexcept { return results_frame_; }

  /// Calls `visit(label, ns)` for each pass of that frame. A pass that the budget skipped gives
  /// its latest sample, and is left out if it has none.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    publisher_.last_frame().for_each_latest(
        passes_.names().count(),
        [&](LabelId name, std::uint64_t ns) { visit(passes_.names()[name], ns); });
  }

  // Pre-recorded command buffers. Each keeps a block, so count it in frames_in_flight. They time
  // every pass, and end with end_frame().

  /// False where there is no free block, or the queue cannot reset slots by itself.
  ReusableFrame begin_reusable_frame(Commands commands) noexcept {
    if (enabled() && !device().can_record_reset()) {
      leave_untimed();
      return {};
    }
    if (!begin(commands, FrameKind::reusable)) return {};
    return {ring_.current_index() + 1, ring_.ticket()};
  }

  /// Call it before each submission, and collect() the result before the next one.
  Frame replay(ReusableFrame reusable) noexcept {
    BlockType* block = ring_.find_reusable(reusable.block - 1, reusable.ticket);
    if (block == nullptr) return enabled() ? Frame{} : run_while_closed();
    ring_.replay(*block, Sink{*this});
    begin_run(*block);
    return {block->number};
  }

  /// Frees the block, once the command buffers have finished and will not be submitted again.
  void release(ReusableFrame reusable) noexcept {
    if (ring_.ticket() == reusable.ticket) ring_.stop_recording();
    BlockType* block = ring_.find_reusable(reusable.block - 1, reusable.ticket);
    if (block != nullptr) ring_.release(*block, Sink{*this});
  }

  // One-shot rounds: reset(), passes, submit, resolve(). They have no budget and no frame pair.

  /// Starts a round with no new GPU objects. The GPU must be done with the round before. With
  /// host reset, `commands` is not used, and a timer that was just opened has a round open.
  Frame reset(Commands commands) noexcept {
    opening_round_ = {};
    leave_unended();
    if (BlockType* round = ring_.find(round_.number)) ring_.overwrite(*round, Sink{*this});
    return round_ = begin(commands, FrameKind::round);
  }

  /// Waits for the round's fence, and gives every pass.
  ResultsType resolve(Fence fence, std::uint64_t timeout_ns) noexcept {
    if (lost_) return Result{Error::device_lost};
    if (ring_.current().frame.kind == FrameKind::round) ring_.stop_recording();
    BlockType* block = ring_.find(round_.number);
    if (block == nullptr) {
      return round_ && results_frame_.number == round_.number ? results() : Result{};
    }
    if (!block->has_stamps()) return {};

    Result waited = device().wait(fence, timeout_ns);
    if (waited) waited = wait_until_readable(device(), block->all_slots(), timeout_ns);
    if (!noting_loss(waited)) return waited;
    const Readback read = ring_.read(*block, Sink{*this});
    if (read == Readback::done) return results();
    if (read == Readback::not_yet) return Result{Error::not_submitted};
    return Result{read == Readback::failed ? Error::device_failed : Error::device_lost};
  }

 private:
  /// Where the ring sends each run that has ended.
  struct Sink {
    Timer& timer;

    void read(const BlockType& block, const Stamp* stamps, Extent extent) const noexcept {
      timer.publisher_.publish(block.frame, timer.passes_.names(), stamps, extent);
      timer.results_frame_ = {block.number};
    }
    void give_up(const BlockType& block) const noexcept {
      timer.publisher_.give_up(block.frame, timer.passes_.names(), block.has_stamps());
    }
    void lose_device() const noexcept { timer.lose_device(); }
  };

  PassList<MaxPasses>& list() noexcept { return ring_.current().frame.passes; }

  Writer writer(Commands commands) noexcept { return {device(), commands, ring_.current()}; }

  FRAMELEDGER_NOINLINE Frame begin(Commands commands, FrameKind kind) noexcept {
    publisher_.prefetch_for_run();
    passes_.prefetch();
    if (!enabled()) return kind != FrameKind::reusable ? run_while_closed() : Frame{};
    if (ring_.ticket() != 0 || stray_passes_.load() != 0) [[unlikely]] {
      leave_unended();
      publisher_.lose(Loss::passes_dropped, stray_passes_.exchange(0));
    }
    const bool budgeted = kind == FrameKind::live || kind == FrameKind::batched;
    frame_untimed_ = paused_ && budgeted;
    if (frame_untimed_) return {};
    const std::uint32_t places = detail::larger(list().pairs(), 1U) - 1;
    if (!ring_.start_recording(commands, kind, Sink{*this})) [[unlikely]] {
      leave_untimed();
      return {};
    }
    BlockType& block = ring_.current();
    if (kind != FrameKind::reusable) begin_run(block);
    const Plan plan = budgeted ? publisher_.next_plan(places) : Plan{};
    block.frame.role = plan.count == 0 ? FrameRole::control : FrameRole::timed;
    if (!budgeted) block.frame.role = FrameRole::ignored;
    passes_.begin_frame(list(), ring_.capacity(), plan, places);
    if (block.frame.has_frame_pair()) device().stamp(commands, block.first_slot);
    return {block.number};
  }

  FRAMELEDGER_INLINE void begin_run(BlockType& block) noexcept {
    publisher_.begin_run(block.frame, [this] { return gpu_time_of(device()); });
  }

  /// A frame with no end may still be submitted, so it waits its turn like any other. Passes in
  /// the round that open() began were not meant as a round: they came before the first frame.
  FRAMELEDGER_NOINLINE void leave_unended() noexcept {
    if (ring_.ticket() == 0) return;
    ring_.stop_recording();
    BlockType& block = ring_.current();
    if (block.frame.kind == FrameKind::reusable) {
      ring_.release(block, Sink{*this});
    } else if (!block.has_stamps()) {
      ring_.give_up(block, Sink{*this});
    } else if (block.number == opening_round_.number) {
      publisher_.lose(Loss::passes_dropped, list().count_begun());
      publisher_.give_up(block.frame, passes_.names(), false);
      ring_.set_aside(block);
    }
  }

  Frame run_while_closed() noexcept {
    if (!paused_) publisher_.count_closed_frame();
    return {};
  }

  void leave_untimed() noexcept {
    frame_untimed_ = true;
    publisher_.lose(Loss::frames_untimed, 1);
  }

  FRAMELEDGER_INLINE PassRequest request_for(const PassOptions& options) const noexcept {
    PassRequest request = Writer::request_for(options);
    if (is_current(options.parent)) request.parent = ring_.current().pair_of(options.parent);
    if (options.top_level) request.parent = 0;
    return request;
  }

  template <class Label>
  Pass begin_pass_as(Commands commands, Label label, const PassRequest& request) noexcept {
    if (ring_.ticket() == 0) [[unlikely]] {
      return drop_stray();
    }
    const Writer to = writer(commands);
    return to.begin_pass(passes_.begin(to.block.frame.passes, label, request), passes_.names());
  }

  Pass drop_stray() noexcept {
    if (enabled() && !frame_untimed_) stray_passes_.fetch_add(1);
    return {};
  }

  Result noting_loss(Result result) noexcept {
    if (result.error == Error::device_lost) lose_device();
    return result;
  }

  void report_state() noexcept {
    const TimerState when_open = paused_ ? TimerState::paused : TimerState::running;
    const TimerState otherwise = lost_ ? TimerState::device_lost : TimerState::not_open;
    publisher_.set_state(enabled() ? when_open : otherwise);
  }

  detail::Shared<std::uint32_t> stray_passes_{};  // begun between frames
  bool frame_untimed_ = false;                    // its passes are not counted one by one
  bool paused_ = false;
  bool lost_ = false;
  Frame round_;
  Frame opening_round_;
  Frame results_frame_;
  BlockRing<Device, MaxPasses, MaxFrames> ring_;
  Passes passes_;
  Publisher<MaxPasses, typename Passes::Names> publisher_;
};

}  // namespace frameledger::gpu
