// The recorder: composes the clock, the accountant, the warmup skipper and the windows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/marks.hpp"
#include "frameledger/detail/frames/meter.hpp"
#include "frameledger/detail/frames/warmup.hpp"
#include "frameledger/detail/ring.hpp"
#include "frameledger/null_recorder.hpp"
#include "frameledger/windows.hpp"

namespace frameledger {

/// Where the recorder stands, for placing other events beside its frames.
struct Position {
  std::uint64_t serial = 0;          ///< of the row that is being measured
  std::uint64_t frame_start_ns = 0;  ///< that row's start_ns
  std::uint32_t capture = 0;         ///< counts captures, from the end of their warmup
  std::uint32_t axis = 0;            ///< changes when times taken earlier no longer line up
};

/// The base of an optional part of a recorder, such as gpu::Spans or Scopes. A feature's `Part`
/// becomes a base class of the recorder, and hides the hooks that it needs. They run on the
/// frame's thread.
template <class Feature>
struct FeaturePart {
 protected:
  /// A capture starts.
  void on_start() noexcept {}
  /// A callback has completed, in warmup too. The part may fill its cells of the row.
  template <class RowType>
  FRAMELEDGER_INLINE void on_frame(RowType& /*row*/, TickScale /*scale*/) noexcept {}
  /// The row is sound and part of the capture. `kept` is false if a full stream lost it.
  template <class Recorder, class RowType>
  FRAMELEDGER_INLINE void on_row(Recorder& /*recorder*/, const RowType& /*row*/,
                                 bool /*kept*/) noexcept {}
};

namespace detail {

template <class Feature>
constexpr std::size_t named_columns_of() noexcept {
  if constexpr (requires { Feature::named_columns; }) return Feature::named_columns;
  return 0;
}

template <class... Features>
using RowFor = NamedRow<(0 + ... + named_columns_of<Features>())>;

}  // namespace detail

/// Keeps up to `Capacity` rows. Make it static: it is large, and all zeros until it is started.
///
/// start(), the frame marks and adopt_frame() may move between threads, but never overlap.
template <class Clock = DefaultClock, std::size_t Capacity = 8192, class... Features>
class Recorder : public Meter<Clock>,
                 public Features::template Part<detail::RowFor<Features...>>... {
 public:
  using RowType = detail::RowFor<Features...>;
  static constexpr std::size_t capacity = Capacity;

  /// Starts a new capture, and forgets the one before. A refused request changes no capture.
  Result start(const RequestArgument& asked = {}) noexcept {
    const Request request = asked;
    start_status_ = request.check();
    if (!start_status_) {
      // A host that waits for finished() must not wait for ever.
      if (this->stage_.load() == Stage::idle) this->stage_.release(Stage::finished);
      return start_status_;
    }
    this->seats_.close();
    this->stage_.release(Stage::warming_up);
    this->captures_.add_alone(1);
    this->spacing_.forget();
    clear_counters();
    request_ = request;
    remaining_ns_ = request.duration_ns();
    remaining_frames_ = request.frames;
    dropped_before_ = 0;
    first_serial_ = no_serial;
    ++position_.serial;
    ++position_.axis;
    rows_.clear();
    warmup_.restart(request.warmup_frames);
    timebase_.restart(this->clock_);
    (PartOf<Features>::on_start(), ...);
    this->seats_.open(this->now());
    return {};
  }

  /// Begins a callback, and makes the calling thread the one that is charged.
  FRAMELEDGER_INLINE void begin_frame() noexcept {
    if (detail::Seat* seat = this->seats_.active()) open_frame(*seat);
  }

  /// Ends it, on any thread. Ignored if none is open.
  FRAMELEDGER_INLINE void end_frame() noexcept {
    if (detail::Seat* seat = this->seats_.active()) close_frame(*seat);
  }

  /// For a host that sees only calls, such as a layer. These two read no clock: the callback begins
  /// where the call that was just begun did, or ends where the last call returned.
  ///
  /// The first does nothing if a callback is open, or on any thread but the frame's own. So unlike
  /// the other marks, it may overlap those of another thread.
  FRAMELEDGER_INLINE void begin_frame_at_call() noexcept {
    detail::Seat* seat = this->own_seat();
    if (seat == nullptr || seat->accountant.in_frame()) return;
    seat->accountant.begin_frame(seat->accountant.last_event());
  }
  FRAMELEDGER_INLINE void end_frame_at_call() noexcept {
    if (detail::Seat* seat = this->seats_.active()) close_frame<true>(*seat);
  }

  /// For a callback that calls itself: only the outermost pair makes a row.
  void begin_nested_frame() noexcept {
    detail::Seat* seat = adopt();
    if (seat != nullptr && !seat->accountant.enter_inner_frame()) open_frame(*seat);
  }
  void end_nested_frame() noexcept {
    detail::Seat* seat = this->seats_.active();
    if (seat != nullptr && !seat->accountant.leave_inner_frame()) close_frame(*seat);
  }

  /// Hands the frame to the calling thread: from now on its calls are charged.
  void adopt_frame() noexcept { adopt(); }

  /// True between begin_frame() and end_frame(). Ask only where a frame mark would be allowed.
  bool in_frame() const noexcept {
    const detail::Seat* seat = this->seats_.active();
    return seat != nullptr && seat->accountant.in_frame();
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

  FRAMELEDGER_INLINE const Request& request() const noexcept { return request_; }
  /// What the last start() returned.
  Result start_status() const noexcept { return start_status_; }
  /// On the frame's thread.
  std::uint32_t warmup_remaining() const noexcept { return warmup_.remaining(); }

  // The rest is for features and writers. All but the ring belongs to the frame's thread.

  detail::Ring<RowType, Capacity>& rows() noexcept { return rows_; }
  const detail::Ring<RowType, Capacity>& rows() const noexcept { return rows_; }

  const Position& position() const noexcept { return position_; }

  /// True if the callback with this serial is, or may yet be, a row of the capture.
  FRAMELEDGER_INLINE bool covers(std::uint64_t serial) const noexcept {
    return serial >= first_serial_ && (serial < position_.serial || this->capturing());
  }

  /// The present time on the axis of start_ns. Needs running() and one completed callback.
  std::int64_t now_ns() noexcept {
    const detail::Seat* seat = this->seats_.active();
    const Ticks passed = seat == nullptr ? 0 : this->now() - seat->accountant.frame_start();
    return static_cast<std::int64_t>(timebase_.position_ns() + timebase_.scale().ns(passed));
  }

 private:
  template <class Feature>
  using PartOf = typename Feature::template Part<RowType>;

  static constexpr std::uint64_t no_serial = ~std::uint64_t{0};

  FRAMELEDGER_INLINE detail::Seat* adopt() noexcept { return adopt(this->seats_.active()); }

  FRAMELEDGER_INLINE detail::Seat* adopt(detail::Seat* active) noexcept {
    if (active == nullptr || FRAMELEDGER_LIKELY(active->is_mine())) return active;
    return this->seats_.take_over(active, this->now());
  }

  FRAMELEDGER_HOT void open_frame(detail::Seat& active) noexcept {
    detail::Seat* seat = adopt(&active);
    if (seat == nullptr || seat->accountant.begin_frame(this->now())) [[likely]] {
      return;
    }
    ++position_.serial;
    if (this->capturing()) drop(&this->counters_.abandoned_frames);
  }

  template <bool AtLastEvent = false>
  FRAMELEDGER_HOT void close_frame(detail::Seat& active) noexcept {
    detail::Seat* seat =
        FRAMELEDGER_LIKELY(active.accountant.in_frame()) ? adopt(&active) : nullptr;
    if (seat == nullptr) [[unlikely]] {
      return;
    }
    const Ticks began = seat->accountant.frame_start();
    const Ticks ended = AtLastEvent ? seat->accountant.last_event() : this->now();
    const bool steady = timebase_.check(began, ended, this->clock_);
    const TickScale scale = timebase_.scale();

    RowType& row = rows_.next();
    FrameEnd end = seat->accountant.end_frame(ended, row, scale);
    this->other_threads_.settle(row, scale);
    (PartOf<Features>::on_frame(row, scale), ...);
    row.start_ns = timebase_.position_ns();
    row.serial = position_.serial++;

    if (!steady || end == FrameEnd::clock_fault) [[unlikely]] {
      end = FrameEnd::clock_fault;
      timebase_.skip();
      this->spacing_.forget();
      ++position_.axis;
    } else {
      timebase_.advance(ended - began);
    }

    if (warmup_.skip()) [[unlikely]] {
      if (warmup_.remaining() == 0) end_warmup();
    } else if (end == FrameEnd::row) [[likely]] {
      keep(row);
    } else {
      drop(end == FrameEnd::clock_fault ? &this->counters_.clock_faults : nullptr);
    }
    position_.frame_start_ns = timebase_.position_ns();
  }

  FRAMELEDGER_COLD void end_warmup() noexcept {
    timebase_.rewind();
    first_serial_ = position_.serial;
    ++position_.capture;
    ++position_.axis;
    Stage expected = Stage::warming_up;  // unless another thread has just stopped it
    this->stage_.replace(expected, Stage::capturing);
  }

  FRAMELEDGER_INLINE void keep(RowType& row) noexcept {
    const bool kept = rows_.make_room(1, request_.when_full == WhenFull::overwrite);
    if (kept) [[likely]] {
      row.dropped_before = dropped_before_;
      dropped_before_ = 0;
      rows_.step(1);
      rows_.publish(1);
    } else {
      drop(&this->counters_.overrun_frames);
    }
    const bool complete = row.interval_ns >= remaining_ns_ || --remaining_frames_ == 0;
    remaining_ns_ -= row.interval_ns;
    const bool full = request_.when_full == WhenFull::stop && rows_.end() == Capacity;
    (PartOf<Features>::on_row(*this, row, kept), ...);
    if (complete || full) [[unlikely]] {
      this->counters_.capacity_reached.store(complete ? 0 : 1);
      this->stop();
    }
  }

  FRAMELEDGER_COLD void drop(detail::Shared<std::uint64_t>* cause) noexcept {
    if (cause != nullptr) cause->add_alone(1);
    this->counters_.dropped_frames.add_alone(1);
    ++dropped_before_;
  }

  void clear_counters() noexcept {
    auto& all = this->counters_;
    detail::Shared<std::uint64_t>* each[] = {
        &all.capacity_reached, &all.api_failures,   &all.swapchain_changes, &all.abandoned_frames,
        &all.clock_faults,     &all.overrun_frames, &all.dropped_frames};
    for (auto* counter : each) counter->store(0);
  }

  Request request_{0, 0, 0, {}};
  Result start_status_;
  WarmupSkipper warmup_;
  Position position_;
  std::uint64_t first_serial_ = 0;
  std::uint64_t remaining_ns_ = 0;
  std::uint64_t remaining_frames_ = 0;
  std::uint64_t dropped_before_ = 0;
  Timebase timebase_;
  detail::Ring<RowType, Capacity> rows_{};
};

}  // namespace frameledger
