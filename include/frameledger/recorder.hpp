// The recorder: takes a host's marks and timed calls, and keeps a row for each frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "frameledger/detail/frames/counters.hpp"
#include "frameledger/detail/frames/feature.hpp"
#include "frameledger/detail/frames/hook_list.hpp"
#include "frameledger/detail/frames/marks.hpp"
#include "frameledger/detail/frames/meter.hpp"
#include "frameledger/detail/frames/name_cache.hpp"
#include "frameledger/detail/frames/request.hpp"
#include "frameledger/detail/frames/warmup.hpp"
#include "frameledger/detail/ring.hpp"
#include "frameledger/null_recorder.hpp"
#include "frameledger/windows.hpp"

namespace frameledger {

enum class Stage : std::uint8_t { idle, warming_up, capturing, finished };

/// Where the recorder stands, for placing other events beside its frames.
struct Position {
  std::uint64_t serial = 0;          ///< of the row that is being measured
  std::uint64_t frame_start_ns = 0;  ///< that row's start_ns
  std::uint32_t capture = 0;         ///< counts captures, from the end of their warmup
  std::uint32_t axis = 0;            ///< changes when times taken earlier no longer line up
};

/// Keeps up to `Capacity` rows. Make it static: it is large, and all zeros until it is started.
///
/// start(), the frame marks and adopt_frame() may move between threads, but never overlap. The
/// other marks and timed calls may come from any thread at any time.
template <class Clock = DefaultClock, std::size_t Capacity = 8192, class... Features>
class Recorder : public Features::template Part<detail::RowFor<Features...>>... {
 public:
  using RowType = detail::RowFor<Features...>;
  static constexpr std::size_t capacity = Capacity;

  /// Starts a new capture, and forgets the one before. A refused request changes no capture.
  Result start(const RequestArgument& asked = {}) noexcept {
    const Request request = asked;
    if (const Result valid = request.validate(); !valid) return fail_start(valid);
    start_result_ = {};
    meter_.stop();
    (PartOf<Features>::on_end(*this), ...);
    stage_.release(Stage::warming_up);
    captures_.add_alone(1);
    tally_.clear();
    request_ = request;
    remaining_ns_ = request.duration_ns();
    remaining_frames_ = request.frames;
    dropped_before_ = 0;
    first_serial_ = no_serial;
    ++position_.serial;
    ++position_.axis;
    rows_.clear();
    warmup_.restart(request.warmup_frames, Request{request.warmup_seconds}.duration_ns());
    timebase_.restart(clock());
    (PartOf<Features>::on_start(), ...);
    if constexpr (has_timeline) this->timeline().start(*this);
    meter_.start();  // last, since it lets the calls of other threads in
    return {};
  }

  /// Ends the capture. A callback that is still open leaves no row.
  FRAMELEDGER_NOINLINE void stop() noexcept {
    if (!running()) return;
    if (meter_.stop()) (PartOf<Features>::on_end(*this), ...);
    if constexpr (has_timeline) this->timeline().withdraw();
    stage_.release(Stage::finished);
  }

  /// True from start() until the capture ends, warmup included.
  bool running() const noexcept { return meter_.running(); }
  /// True while frames become rows.
  bool capturing() const noexcept { return stage_.acquire() == Stage::capturing; }
  bool finished() const noexcept { return stage_.acquire() == Stage::finished; }

  /// Begins a callback, and makes the calling thread the one that is charged.
  void begin_frame() noexcept {
    if (running()) open_frame();
  }

  /// Ends it, on any thread. Ignored if none is open.
  void end_frame() noexcept {
    if (in_frame()) close_frame(/*at_last_call=*/false);
  }

  /// For a host that sees only calls, such as a layer. These two read no clock: the callback begins
  /// where the call that was just begun did, or ends where the last call returned.
  ///
  /// The first does nothing if a callback is open, or on any thread but the frame's own. So unlike
  /// the other marks, it may overlap those of another thread.
  void begin_frame_at_call() noexcept {
    detail::ThreadAccount* const account = meter_.owner().mine();
    if (account == nullptr || account->accountant.in_frame()) return;
    account->accountant.begin_frame(account->accountant.last_event());
  }
  void end_frame_at_call() noexcept {
    if (in_frame()) close_frame(/*at_last_call=*/true);
  }

  /// For a callback that calls itself: only the outermost pair makes a row.
  void begin_nested_frame() noexcept {
    detail::ThreadAccount* const account = adopt();
    if (account != nullptr && !account->accountant.enter_inner_frame()) open_frame();
  }
  void end_nested_frame() noexcept {
    detail::ThreadAccount* const account = meter_.owner().current();
    if (account != nullptr && !account->accountant.leave_inner_frame()) end_frame();
  }

  /// Hands the frame to the calling thread: from now on its calls are charged.
  void adopt_frame() noexcept { adopt(); }
  /// True if the calling thread is the one that is charged.
  bool owns_frame() const noexcept { return meter_.owner().mine() != nullptr; }

  /// True between begin_frame() and end_frame(). Ask only where a frame mark would be allowed.
  bool in_frame() const noexcept {
    const detail::ThreadAccount* const account = meter_.owner().current();
    return account != nullptr && account->accountant.in_frame();
  }

  /// Marks the host's texture upload. Marks may nest, and end on the thread where they began.
  void begin_texture() noexcept {
    if (!running()) return;
    const Ticks at = now();
    if (!meter_.begin_texture(at)) warn_of_unended({.texture = true});
    if constexpr (has_timeline) this->timeline().begin_texture(at);
  }
  void end_texture() noexcept {
    if (!running()) return;
    const Ticks at = now();
    meter_.end_texture(at);
    if constexpr (has_timeline) this->timeline().end_texture(at);
  }

  /// Marks a sleep of the host's own choice, such as a frame limiter's, on the frame's thread.
  void begin_sleep() noexcept {
    if (!owns_frame()) return;
    const Ticks at = now();
    meter_.begin_sleep(at);
    if constexpr (has_timeline) this->timeline().begin_sleep(at);
  }
  void end_sleep() noexcept {
    if (!owns_frame()) return;
    const Ticks at = now();
    meter_.end_sleep(at);
    if constexpr (has_timeline) this->timeline().end_sleep(at);
  }

  /// Calls `function(arguments...)`, charges the time to `call`, and returns the result unchanged.
  template <class Function, class... Args>
  decltype(auto) timed(Call call, Function&& function, Args&&... arguments) {
    using Returned = decltype(function(static_cast<Args&&>(arguments)...));
    CallScope scope{*this, call};
    if constexpr (std::is_void_v<Returned>) {
      function(static_cast<Args&&>(arguments)...);
      scope.outcome = {};
    } else {
      Returned result = function(static_cast<Args&&>(arguments)...);
      scope.outcome = ResultRules<std::remove_cvref_t<Returned>>::judge(result, arguments...);
      return result;
    }
  }

  /// timed() in two halves, for one thread. A call inside another is charged to the outer one.
  // Inlined, so that a layer, which knows the kind of each call, pays only for that kind.
  FRAMELEDGER_INLINE OpenCall begin_call(Call call,
                                         [[maybe_unused]] FunctionName* name = nullptr) noexcept {
    OpenCall open = meter_.begin_call(call);
    if constexpr (has_timeline) this->timeline().begin_call(open, name);
    return open;
  }
  FRAMELEDGER_INLINE void end_call(const OpenCall& open, const Outcome& outcome = {}) noexcept {
    if (open.kind == OpenCall::Kind::untimed) return;
    const Ticks returned = now();
    meter_.end_call(open, outcome, returned);
    if constexpr (has_timeline) this->timeline().end_call(open, outcome.poll, returned);
    if ((outcome.failed || outcome.swapchain_changed) && capturing()) {
      tally_.count_outcome(open.call, outcome);
    }
  }

  /// Read rows on the frame's thread, or on any once finished().
  std::size_t row_count() const noexcept {
    return static_cast<std::size_t>(rows_.end() - rows_.begin());
  }
  const RowType& row(std::size_t index) const noexcept { return rows_[rows_.begin() + index]; }

  /// Calls `visit(window)` for each five-second window of the rows, and the last, partial one.
  template <class Visit>
  void for_each_window(Visit&& visit) const {
    WindowAggregator windows;
    for (std::size_t index = 0; index < row_count(); ++index) windows.add(row(index), visit);
    windows.flush(visit);
  }

  Counters counters() const noexcept { return tally_.counters(); }
  const Request& request() const noexcept { return request_; }
  /// What the last start() returned.
  Result start_result() const noexcept { return start_result_; }
  /// On the frame's thread.
  std::uint32_t warmup_remaining() const noexcept { return warmup_.remaining(); }

  Clock& clock() noexcept { return meter_.clock(); }
  const Clock& clock() const noexcept { return meter_.clock(); }
  Ticks now() noexcept { return meter_.now(); }

  // The rest is for features, hooks and writers.

  /// In place of start(), when a capture cannot begin. A loop that waits for finished() then ends.
  Result fail_start(Result why) noexcept {
    start_result_ = why;
    if (stage_.load() == Stage::idle) stage_.release(Stage::finished);
    return why;
  }

  detail::Ring<RowType, Capacity>& rows() noexcept { return rows_; }
  const detail::Ring<RowType, Capacity>& rows() const noexcept { return rows_; }
  detail::Tally& tally() noexcept { return tally_; }
  const detail::Tally& tally() const noexcept { return tally_; }
  detail::HookList& hook_list() noexcept { return hook_list_; }
  const detail::Shared<Stage>& stage() const noexcept { return stage_; }
  /// How many captures have been started.
  std::uint32_t captures() const noexcept { return captures_.load(); }

  /// When start_ns was 0. Ask once there is a row.
  SystemTime axis_origin() const noexcept { return axis_origin_; }

  // These belong to the frame's thread.

  const Position& position() const noexcept { return position_; }
  /// True if the callback with this serial is, or may yet be, a row of the capture.
  bool covers(std::uint64_t serial) const noexcept {
    return serial >= first_serial_ && (serial < position_.serial || capturing());
  }

  /// When the frame's thread last made a mark, or began or ended a timed call. 0 if none runs.
  Ticks last_event() const noexcept {
    const detail::ThreadAccount* const account = meter_.owner().current();
    return account != nullptr ? account->accountant.last_event() : 0;
  }
  double ns_per_tick() const noexcept { return timebase_.scale().ns_per_tick; }

  /// The present time on the axis of start_ns. Needs running() and one completed callback.
  std::int64_t now_ns() noexcept {
    const detail::ThreadAccount* const account = meter_.owner().current();
    const Ticks passed = account == nullptr ? 0 : now() - account->accountant.frame_start();
    return static_cast<std::int64_t>(timebase_.position_ns() + timebase_.scale().ns(passed));
  }

 private:
  template <class Feature>
  using PartOf = typename Feature::template Part<RowType>;
  using Counts = BasicCounters<detail::Tally::Count>;
  using FrameEnd = detail::FrameEnd;

  /// Ends a call, also one that throws. One copy of it serves every timed().
  struct CallScope {
    FRAMELEDGER_NOINLINE CallScope(Recorder& of, Call call) noexcept
        : recorder(of), open(of.begin_call(call)) {}
    FRAMELEDGER_NOINLINE ~CallScope() { recorder.end_call(open, outcome); }

    Recorder& recorder;
    OpenCall open;
    Outcome outcome{.succeeded = false};
  };

  static constexpr std::uint64_t no_serial = ~std::uint64_t{0};
  static constexpr bool outlives_hooks = (std::is_same_v<Features, detail::OutlivesHooks> || ...);
  static constexpr bool has_timeline = (detail::TimelineFeature<Features> || ...);

  detail::ThreadAccount* adopt() noexcept {
    [[maybe_unused]] const bool moves = has_timeline && !owns_frame();
    detail::ThreadAccount* const account = meter_.adopt();
    if constexpr (has_timeline) {
      if (moves && account != nullptr)
        this->timeline().take_frame(account->accountant.last_event());
    }
    return account;
  }

  void open_frame() noexcept {
    detail::ThreadAccount* const account = adopt();
    if (account == nullptr || account->accountant.begin_frame(now())) return;
    ++position_.serial;
    if (capturing()) drop(&Counts::abandoned_frames);
  }

  void close_frame(bool at_last_call) noexcept {
    detail::ThreadAccount* const account = adopt();
    if (account == nullptr) return;
    detail::Accountant& accountant = account->accountant;
    const Ticks began = accountant.frame_start();
    const Ticks ended = at_last_call ? accountant.last_event() : now();
    const bool steady = timebase_.is_steady(began, ended, clock());
    const TickScale scale = timebase_.scale();

    RowType& row = rows_.next();
    FrameEnd end = meter_.end_frame(accountant, ended, row, scale);
    warn_of_unended(accountant.carry_marks());
    (PartOf<Features>::on_frame(row, scale), ...);
    row.start_ns = timebase_.position_ns();
    row.serial = position_.serial++;

    if (!steady || end == FrameEnd::clock_fault) {
      end = FrameEnd::clock_fault;
      timebase_.skip();
      meter_.forget_last_present();
      ++position_.axis;
    } else {
      timebase_.advance(ended - began);
    }

    if constexpr (has_timeline) {
      this->timeline().end_frame(*this, row, began, ended, end == FrameEnd::row);
    }

    if (warmup_.skip(timebase_.position_ns())) {
      if (warmup_.remaining() == 0) end_warmup();
    } else if (end == FrameEnd::row) {
      keep(row);
    } else {
      drop(end == FrameEnd::clock_fault ? &Counts::clock_faults : nullptr);
    }
    position_.frame_start_ns = timebase_.position_ns();
  }

  void warn_of_unended(detail::UnendedMarks marks) noexcept {
    constexpr const char* effect = " by the next frame, so the mark was ended with its own frame";
    if (marks.texture) tally_.warn("begin_texture() had no end_texture()", effect);
    if (marks.sleep) tally_.warn("begin_sleep() had no end_sleep()", effect);
  }

  void end_warmup() noexcept {
    timebase_.rewind();
    if constexpr (requires { requires Clock::is_real; }) {
      const auto passed_ns = static_cast<std::uint64_t>(now_ns());
      axis_origin_ = {MonotonicClock::now() - passed_ns, unix_time_ns() - passed_ns};
    }
    if constexpr (has_timeline) this->timeline().forget_losses();
    first_serial_ = position_.serial;
    ++position_.capture;
    ++position_.axis;
    Stage expected = Stage::warming_up;  // unless another thread has just stopped it
    stage_.replace(expected, Stage::capturing);
  }

  void keep(RowType& row) noexcept {
    const bool overwrites = request_.when_full == WhenFull::overwrite;
    const bool kept = rows_.make_room(1, overwrites);
    if (kept) {
      row.dropped_before = dropped_before_;
      dropped_before_ = 0;
      rows_.step(1);
      rows_.publish(1);
    } else {
      drop(&Counts::overrun_frames);
    }
    const bool complete = row.interval_ns >= remaining_ns_ || --remaining_frames_ == 0;
    remaining_ns_ -= row.interval_ns;
    const bool full = request_.when_full == WhenFull::stop && rows_.end() == Capacity;
    if constexpr (has_timeline) {
      const bool has_lost_rows = overwrites && rows_.begin() != 0;
      if (kept) this->timeline().add_row(row, has_lost_rows ? &this->row(0) : nullptr);
    }
    (PartOf<Features>::on_row(*this, row, kept), ...);
    if (full && !complete) tally_.count_for_frame(&Counts::capacity_reached);
    if (full || complete) stop();
  }

  void drop(detail::Tally::Counter cause) noexcept {
    if (cause != nullptr) tally_.count_for_frame(cause);
    tally_.count_for_frame(&Counts::dropped_frames);
    ++dropped_before_;
  }

  detail::Meter<Clock> meter_;
  detail::Shared<Stage> stage_{};
  detail::Shared<std::uint32_t> captures_{};
  Request request_{0, 0, 0, {}};
  Result start_result_;
  WarmupSkipper warmup_;
  Position position_;
  std::uint64_t first_serial_ = 0;
  std::uint64_t remaining_ns_ = 0;
  std::uint64_t remaining_frames_ = 0;
  std::uint64_t dropped_before_ = 0;
  Timebase timebase_;
  SystemTime axis_origin_;
  detail::Ring<RowType, Capacity> rows_{};
  detail::Tally tally_;
  std::conditional_t<outlives_hooks, detail::HookList, detail::DetachingHookList> hook_list_;
};

}  // namespace frameledger
