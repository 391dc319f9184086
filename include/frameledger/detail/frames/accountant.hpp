// The frame-phase accountant. It has no clock: each event comes with its time, and the time since
// the event before goes to exactly one phase. That is why the phases always sum to the interval.
#pragma once

#include <cstdint>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/frames/timebase.hpp"
#include "frameledger/row.hpp"

namespace frameledger {

/// What a completed callback is good for.
enum class FrameEnd : std::uint8_t {
  row,          ///< a sound interval
  anchor,       ///< only the start of the next one: it is the first, or follows an abandoned one
  clock_fault,  ///< the same, because the clock stepped back
};

/// One thread drives it. The fields are Shared only so that continue_from() may read them while
/// that thread is in a call.
class Accountant {
 public:
  void restart(Ticks now) noexcept {
    continue_from(Accountant{}, 0);  // not an assignment: another thread may be reading
    frame_start_ = last_ = now;
  }

  /// Takes over another thread's open interval. That thread's calls and marks end here.
  void continue_from(const Accountant& other, Ticks now) noexcept {
    last_ = frame_start_ = other.frame_start_;
    for (std::size_t phase = 0; phase < phase_count; ++phase) {
      phase_ticks_[phase].store(other.phase_ticks_[phase].load());
      last_ += phase_ticks_[phase].load();
    }
    for (std::size_t part = 0; part < part_count; ++part) {
      part_ticks_[part].store(other.part_ticks_[part].load());
    }
    route_.store(other.route_.load());
    stepped_back_.store(other.stepped_back_.load());
    presents_.store(other.presents_.load());
    present_gap_.store(other.present_gap_.load());
    frame_depth_.store(other.frame_depth_.load());
    anchored_ = other.anchored_;
    texture_depth_ = sleep_depth_ = 0;
    // The other thread may have charged a later time since `now` was read.
    leave(static_cast<std::int64_t>(now - last_) < 0 ? last_ : now);
  }

  /// Returns false if the callback before never ended.
  FRAMELEDGER_INLINE bool begin_frame(Ticks now) noexcept {
    const bool abandoned = in_frame();
    if (abandoned) [[unlikely]] {
      anchored_ = false;
    }
    frame_depth_.store(1);
    switch_phase(outside, prepare, now);
    return !abandoned;
  }

  /// Closes the interval, and fills the row's phases, parts and presents. Needs in_frame().
  FRAMELEDGER_INLINE FrameEnd end_frame(Ticks now, Row& row, TickScale scale = {}) noexcept {
    frame_depth_.store(0);
    switch_phase(prepare, outside, now);
    settle(row, scale);
    frame_start_ = now;
    if (FRAMELEDGER_LIKELY(anchored_) && FRAMELEDGER_LIKELY(!stepped_back_.load()))
      return FrameEnd::row;
    const FrameEnd end = stepped_back_.load() ? FrameEnd::clock_fault : FrameEnd::anchor;
    stepped_back_.store(false);
    anchored_ = true;
    return end;
  }

  /// A callback that calls itself. Both return true if the mark was an inner one, and is done with.
  bool enter_inner_frame() noexcept {
    if (!in_frame()) return false;
    frame_depth_.add_alone(1);
    return true;
  }
  bool leave_inner_frame() noexcept {
    if (frame_depth_.load() <= 1) return false;
    frame_depth_.store(frame_depth_.load() - 1);
    return true;
  }

  FRAMELEDGER_INLINE void begin_texture(Ticks now) noexcept { open(texture_depth_, now); }
  FRAMELEDGER_INLINE void end_texture(Ticks now) noexcept { close(texture_depth_, now); }
  FRAMELEDGER_INLINE void begin_sleep(Ticks now) noexcept { open(sleep_depth_, now); }
  FRAMELEDGER_INLINE void end_sleep(Ticks now) noexcept { close(sleep_depth_, now); }

  /// Calls do not nest: leave a call made inside another to the outer one.
  FRAMELEDGER_INLINE void enter(Call call, Ticks now) noexcept {
    charge(now);
    route(call_ = call);
  }
  FRAMELEDGER_INLINE void leave(Ticks now) noexcept {
    const std::uint32_t phase = route_.load();
    const bool was_phase = phase - (prepare + 1) < phase_count - (prepare + 1);
    if (FRAMELEDGER_UNLIKELY(!was_phase) || FRAMELEDGER_UNLIKELY(sleep_depth_ != 0)) {
      return enter(no_call, now);
    }
    charge_phase(phase, now);
    call_ = no_call;
    route_.store(prepare);
  }

  /// enter() in fewer steps, for a call that is a phase, made from `prepare` with no mark open.
  FRAMELEDGER_INLINE bool can_enter_phase(Call call) const noexcept {
    return FRAMELEDGER_LIKELY(call <= Call::wait) && FRAMELEDGER_LIKELY(route_.load() == prepare);
  }
  FRAMELEDGER_INLINE void enter_phase(Call call, Ticks now) noexcept {
    charge_phase(prepare, now);
    route_.store(prepare + static_cast<std::uint32_t>(call_ = call));
  }

  /// `gap` is the time since the present before, or 0 if there was none.
  FRAMELEDGER_INLINE void count_present(Ticks gap) noexcept {
    presents_.add_alone(1);
    present_gap_.store(detail::larger(present_gap_.load(), gap));
  }

  FRAMELEDGER_INLINE bool in_frame() const noexcept { return frame_depth_.load() != 0; }
  FRAMELEDGER_INLINE bool in_texture() const noexcept { return texture_depth_ != 0; }
  FRAMELEDGER_INLINE Call call() const noexcept { return call_; }
  FRAMELEDGER_INLINE Ticks frame_start() const noexcept { return frame_start_; }
  FRAMELEDGER_INLINE Ticks last_event() const noexcept { return last_; }

  static constexpr Call no_call{};

 private:
  enum Phase : std::uint32_t { outside, texture, prepare };  // then the four Calls, in order
  enum Part : std::uint32_t { no_part, outside_wait, sleep, pipeline, allocate, part_count };

  static constexpr std::uint32_t part_unit = 256;

  FRAMELEDGER_INLINE Ticks charge_phase(std::uint32_t phase, Ticks now) noexcept {
    const Ticks passed = now - last_;
    last_ = now;
    phase_ticks_[phase].add_alone(passed);
    if (static_cast<std::int64_t>(passed) < 0) [[unlikely]] {
      stepped_back_.store(true);
    }
    return passed;
  }

  FRAMELEDGER_INLINE void charge(Ticks now) noexcept {
    const std::uint32_t route = route_.load();
    const Ticks passed = charge_phase(route % part_unit, now);
    if (route >= part_unit) [[unlikely]] {
      part_ticks_[route / part_unit].add_alone(passed);
    }
  }

  /// Decides where the time from now on goes.
  FRAMELEDGER_INLINE void route(Call call) noexcept {
    std::uint32_t phase = in_frame() ? prepare : outside;
    if (in_texture()) [[unlikely]] {
      phase = texture;
    }
    std::uint32_t part = no_part;
    if (FRAMELEDGER_LIKELY(call == no_call)) {
      if (FRAMELEDGER_UNLIKELY(sleep_depth_ != 0)) part = sleep;
    } else if (call > Call::wait) {
      part = call == Call::pipeline ? pipeline : allocate;
    } else if (FRAMELEDGER_LIKELY(phase == prepare)) {
      phase += static_cast<std::uint32_t>(call);
    } else if (call >= Call::present) {
      part = outside_wait;
    }
    route_.store(phase + part * part_unit);
  }

  FRAMELEDGER_INLINE void move_on(Ticks now) noexcept { enter(call_, now); }

  /// move_on() for a frame mark, in fewer steps if no call or other mark is open.
  FRAMELEDGER_INLINE void switch_phase(Phase from, Phase to, Ticks now) noexcept {
    if (FRAMELEDGER_UNLIKELY(route_.load() != from || call_ != no_call)) return move_on(now);
    charge_phase(from, now);
    route_.store(to);
  }

  FRAMELEDGER_INLINE void open(std::uint32_t& depth, Ticks now) noexcept {
    ++depth;
    move_on(now);
  }

  FRAMELEDGER_INLINE void close(std::uint32_t& depth, Ticks now) noexcept {
    if (depth == 0) return;
    --depth;
    move_on(now);
  }

  FRAMELEDGER_INLINE static Ticks take(detail::Shared<Ticks>& total) noexcept {
    const Ticks taken = total.load();
    total.store(0);
    return taken;
  }

  struct Sum {
    std::size_t phases;
    Ticks ticks;
    std::uint64_t ns;
  };

  /// Returns the nanoseconds by which the sum grew.
  FRAMELEDGER_INLINE std::uint64_t add_next_phase(Sum& sum, TickScale scale) noexcept {
    const std::uint64_t before_ns = sum.ns;
    sum.ticks += take(phase_ticks_[sum.phases++]);
    sum.ns = scale.running_ns(sum.ticks);
    return sum.ns - before_ns;
  }

  FRAMELEDGER_INLINE void settle(Row& row, TickScale scale) noexcept {
    Sum sum{};
    row.outside_ns = add_next_phase(sum, scale);
    row.texture_ns = add_next_phase(sum, scale);
    row.prepare_ns = add_next_phase(sum, scale);
    row.end_ns = add_next_phase(sum, scale);
    row.submit_ns = add_next_phase(sum, scale);
    row.present_ns = add_next_phase(sum, scale);
    row.wait_ns = add_next_phase(sum, scale);
    row.interval_ns = sum.ns;

    row.present_calls = take(presents_);
    row.present_interval_ns = scale.ns(take(present_gap_));
    row.outside_wait_ns = row.sleep_ns = row.pipeline_ns = row.allocate_ns = 0;
    if ((part_ticks_[outside_wait].load() | part_ticks_[sleep].load() |
         part_ticks_[pipeline].load() | part_ticks_[allocate].load()) != 0) [[unlikely]] {
      row.outside_wait_ns = scale.ns(take(part_ticks_[outside_wait]));
      row.sleep_ns = scale.ns(take(part_ticks_[sleep]));
      row.pipeline_ns = scale.ns(take(part_ticks_[pipeline]));
      row.allocate_ns = scale.ns(take(part_ticks_[allocate]));
    }
  }

  Ticks last_ = 0;
  detail::Shared<std::uint32_t> route_{};  // the phase and the part that time now goes to
  detail::Shared<std::uint32_t> frame_depth_{};
  std::uint32_t texture_depth_ = 0;
  std::uint32_t sleep_depth_ = 0;
  Call call_{};
  bool anchored_ = false;
  detail::Shared<bool> stepped_back_{};
  detail::Shared<Ticks> phase_ticks_[phase_count]{};
  detail::Shared<Ticks> part_ticks_[part_count]{};
  detail::Shared<std::uint64_t> presents_{};
  detail::Shared<Ticks> present_gap_{};
  Ticks frame_start_ = 0;
};

}  // namespace frameledger
