// The frame-phase accountant. Each event comes with its time, and the time since the event before
// goes to exactly one phase. That is why the phases always sum to the interval.
#pragma once

#include <cstdint>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/frames/polling.hpp"
#include "frameledger/detail/frames/timebase.hpp"
#include "frameledger/row.hpp"

namespace frameledger::detail {

/// What a completed callback is good for.
enum class FrameEnd : std::uint8_t {
  row,          ///< a sound interval
  anchor,       ///< only the start of the next one: it is the first, or follows an abandoned one
  clock_fault,  ///< the same, because the clock stepped back
};

/// The kinds of mark that began a frame ago or more, and were given up.
struct UnendedMarks {
  bool texture = false;
  bool sleep = false;
};

/// One thread drives it. Its fields are Relaxed only so that another thread may take over from it
/// meanwhile.
class Accountant {
 public:
  static constexpr Call no_call{};

  void restart(Ticks now) noexcept {
    *this = Accountant{};
    frame_start_ = last_ = now;
  }

  /// Takes over another thread's open interval. That thread's calls and marks end here.
  void continue_from(const Accountant& other, Ticks now) noexcept {
    interval_ = other.interval_;
    last_ = frame_start_ = other.frame_start_;
    for (const Relaxed<Ticks>& ticks : interval_.phases) last_ += ticks;
    phase_ = other.phase_;
    part_ = other.part_;
    frame_depth_ = other.frame_depth_;
    anchored_ = other.anchored_;
    stepped_back_ = other.stepped_back_;
    textures_ = sleeps_ = {};
    polling_.close();
    probe_ = {};
    // The other thread may have charged a later time since `now` was read.
    leave(static_cast<std::int64_t>(now - last_) < 0 ? Ticks{last_} : now);
  }

  /// Returns false if the callback before never ended.
  bool begin_frame(Ticks now) noexcept {
    const bool abandoned = in_frame();
    if (abandoned) anchored_ = false;
    end_polling();
    frame_depth_ = 1;
    enter(call_, now);
    return !abandoned;
  }

  /// Closes the interval, and fills the row's phases, parts and presents. Needs in_frame().
  FrameEnd end_frame(Ticks now, Row& row, TickScale scale = {}) noexcept {
    end_polling();
    frame_depth_ = 0;
    enter(call_, now);
    settle(row, scale);
    frame_start_ = now;
    const FrameEnd good_for = stepped_back_ ? FrameEnd::clock_fault
                              : anchored_   ? FrameEnd::row
                                            : FrameEnd::anchor;
    stepped_back_ = false;
    anchored_ = true;
    return good_for;
  }

  /// Call it after end_frame(). A mark that is still open may span the end of the frame, or its
  /// end may have been skipped. So it counts in the next frame only once its end has come.
  UnendedMarks carry_marks() noexcept {
    if ((textures_.open | textures_.carried | sleeps_.open | sleeps_.carried) == 0) return {};
    const UnendedMarks unended{textures_.carried != 0, sleeps_.carried != 0};
    textures_.carried = textures_.open.take();
    sleeps_.carried = sleeps_.open.take();
    route(call_);
    return unended;
  }

  /// A callback that calls itself. Both return true if the mark was an inner one, and is done with.
  bool enter_inner_frame() noexcept {
    if (!in_frame()) return false;
    frame_depth_ += 1;
    return true;
  }
  bool leave_inner_frame() noexcept {
    if (frame_depth_ <= 1) return false;
    frame_depth_ -= 1;
    return true;
  }

  void begin_texture(Ticks now) noexcept {
    end_polling();
    textures_.open += 1;
    enter(call_, now);
  }
  void end_texture(Ticks now) noexcept {
    end_polling();
    charge(now);
    if (textures_.end()) give_interval_to_texture();
    route(call_);
  }

  void begin_sleep(Ticks now) noexcept {
    sleeps_.open += 1;
    enter(call_, now);
  }
  void end_sleep(Ticks now) noexcept {
    charge(now);
    if (sleeps_.end()) interval_.parts[sleep] += interval_.parts[carried_sleep].take();
    route(call_);
  }

  /// Calls do not nest: leave a call made inside another to the outer one.
  FRAMELEDGER_INLINE void enter(Call call, Ticks now) noexcept {
    charge(now);
    call_ = call;
    route(call);
  }
  FRAMELEDGER_INLINE void leave(Ticks now) noexcept {
    end_polling();
    enter(no_call, now);
  }

  /// True if a wait with this answer must be left through leave_poll().
  bool follows(const Poll& poll) const noexcept {
    if (poll.answer == Poll::Answer::none) return false;
    return (poll.answer != Poll::Answer::done || polling_.is_open()) && sleeps_.carried == 0;
  }

  template <class Clock>
  void leave_poll(const Poll& poll, Ticks now, double ns_per_tick, Clock& clock) noexcept {
    const GapTime gap{last_ - polled_at_, interval_.parts[sleep] - slept_at_poll_};
    enter(no_call, now);
    book(polling_.add(poll, gap, probe_.judge(gap, now, ns_per_tick, clock)));
    polled_at_ = now;
    slept_at_poll_ = interval_.parts[sleep];
  }

  /// `gap` is the time since the present before, or 0 if there was none.
  void count_present(Ticks gap) noexcept {
    interval_.presents += 1;
    interval_.present_gap = larger<Ticks>(interval_.present_gap, gap);
  }

  bool in_frame() const noexcept { return frame_depth_ != 0; }
  bool has_texture_mark() const noexcept { return (textures_.open | textures_.carried) != 0; }
  Call call() const noexcept { return call_; }
  Ticks frame_start() const noexcept { return frame_start_; }
  Ticks last_event() const noexcept { return last_; }

 private:
  enum Phase : std::uint8_t { outside, texture, prepare, end, submit, present, wait };
  enum Part : std::uint8_t {
    no_part,
    outside_wait,
    sleep,
    carried_sleep,  // in a sleep mark from the frame before, whose end has not come yet
    pipeline,
    allocate,
    between_polls,
    polling_in_prepare,  // moves to `wait` when the interval is settled
    part_count
  };

  struct Interval {
    Relaxed<Ticks> phases[phase_count];
    Relaxed<std::uint64_t> presents;
    Relaxed<Ticks> present_gap;
    Relaxed<Ticks> parts[part_count];
  };

  /// How deep the marks of one kind are nested.
  struct MarkDepth {
    Relaxed<std::uint32_t> open;
    Relaxed<std::uint32_t> carried;  ///< those that began in the frame before

    /// Ends the innermost, if there is one. True if it was carried.
    bool end() noexcept {
      const bool was_carried = open == 0 && carried != 0;
      if (was_carried) carried -= 1;
      if (open != 0) open -= 1;
      return was_carried;
    }
  };

  void charge(Ticks now) noexcept {
    const Ticks passed = now - last_;
    last_ = now;
    interval_.phases[phase_] += passed;
    if (part_ != no_part) interval_.parts[part_] += passed;
    if (static_cast<std::int64_t>(passed) < 0) stepped_back_ = true;
  }

  /// Decides where the time from now on goes.
  FRAMELEDGER_INLINE void route(Call call) noexcept {
    Phase phase = textures_.open != 0 ? texture : in_frame() ? prepare : outside;
    Part part = no_part;
    if (call == no_call) {
      part = sleeps_.open != 0 ? sleep : sleeps_.carried != 0 ? carried_sleep : no_part;
    } else if (call > Call::wait) {
      part = call == Call::pipeline ? pipeline : allocate;
    } else if (phase == prepare) {
      phase = static_cast<Phase>(prepare + static_cast<int>(call));
    } else if (call >= Call::present) {
      part = outside_wait;
    }
    phase_ = phase;
    part_ = part;
  }

  void give_interval_to_texture() noexcept {
    auto& phases = interval_.phases;
    auto& parts = interval_.parts;
    parts[outside_wait] += phases[present] + phases[wait] + parts[polling_in_prepare].take();
    Ticks all = 0;
    for (Relaxed<Ticks>& ticks : phases) all += ticks.take();
    phases[texture] = all;
  }

  void end_polling() noexcept {
    if (polling_.is_open()) close_polling_loop();
  }
  FRAMELEDGER_NOINLINE void close_polling_loop() noexcept { book(polling_.close()); }

  /// Marks that change the phase end a polling loop, so all of its gaps lie in the present one.
  void book(const JudgedGaps& gaps) noexcept {
    auto& parts = interval_.parts;
    parts[phase_ == prepare ? polling_in_prepare : outside_wait] += gaps.wait.ticks;
    parts[sleep] -= gaps.wait.marked_sleep;
    parts[between_polls] += gaps.unknown;
  }

  /// Converts the running sum and takes differences, so that rounding cannot break the total.
  void settle(Row& row, TickScale scale) noexcept {
    auto& phases = interval_.phases;
    auto& parts = interval_.parts;
    const Ticks polling = smaller<Ticks>(parts[polling_in_prepare].take(), phases[prepare]);
    phases[prepare] -= polling;
    phases[wait] += polling;

    Ticks sum = 0;
    std::uint64_t sum_ns = 0;
    const auto phase_ns = [&](Phase phase) {
      const std::uint64_t before_ns = sum_ns;
      sum += phases[phase].take();
      sum_ns = scale.running_ns(sum);
      return sum_ns - before_ns;
    };
    row.outside_ns = phase_ns(outside);
    row.texture_ns = phase_ns(texture);
    row.prepare_ns = phase_ns(prepare);
    row.end_ns = phase_ns(end);
    row.submit_ns = phase_ns(submit);
    row.present_ns = phase_ns(present);
    row.wait_ns = phase_ns(wait);
    row.interval_ns = sum_ns;

    row.present_calls = interval_.presents.take();
    row.present_interval_ns = scale.ns(interval_.present_gap.take());
    const auto part_ns = [&](Part part) {
      return parts[part] != 0 ? scale.ns(parts[part].take()) : 0;
    };
    row.outside_wait_ns = part_ns(outside_wait);
    row.sleep_ns = part_ns(sleep);
    row.pipeline_ns = part_ns(pipeline);
    row.allocate_ns = part_ns(allocate);
    row.between_polls_ns = part_ns(between_polls);
    parts[carried_sleep] = 0;
  }

  Relaxed<Ticks> last_;
  Relaxed<Phase> phase_;
  Relaxed<Part> part_;
  Relaxed<Call> call_;
  Relaxed<bool> anchored_;
  Relaxed<bool> stepped_back_;
  Relaxed<std::uint32_t> frame_depth_;
  MarkDepth textures_;
  MarkDepth sleeps_;
  Relaxed<Ticks> frame_start_;
  Interval interval_;

  PollingLoop polling_;
  ActivityProbe probe_;
  Relaxed<Ticks> polled_at_;
  Relaxed<Ticks> slept_at_poll_;
};

}  // namespace frameledger::detail
