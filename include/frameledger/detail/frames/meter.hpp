// The marks and timed calls that a host makes: a clock, the accountant, and the rule that only the
// frame's own thread is charged. Recorder adds the frame marks and keeps the rows.
#pragma once

#include <cstdint>
#include <type_traits>

#include "frameledger/clock.hpp"
#include "frameledger/detail/frames/accountant.hpp"
#include "frameledger/detail/frames/request.hpp"
#include "frameledger/detail/frames/tether.hpp"
#include "frameledger/detail/frames/threads.hpp"

namespace frameledger {

enum class Stage : std::uint8_t { idle, warming_up, capturing, finished };

/// A call between begin_call() and end_call().
struct OpenCall {
  enum class Kind : std::uint8_t { untimed, owner, other_thread, inner };

  Kind kind = Kind::untimed;
  Call call{};
  Ticks since = 0;
};

/// Everything here may be called from any thread, and reads no clock while no capture runs.
template <class Clock>
class Meter {
 public:
  Clock& clock() noexcept { return clock_; }
  const Clock& clock() const noexcept { return clock_; }
  FRAMELEDGER_INLINE Ticks now() noexcept { return detail::to_ticks(clock_.now()); }

  /// True from start() until the capture ends, warmup included.
  FRAMELEDGER_INLINE bool running() const noexcept { return seats_.active() != nullptr; }
  /// True while frames become rows.
  FRAMELEDGER_INLINE bool capturing() const noexcept {
    return stage_.acquire() == Stage::capturing;
  }
  FRAMELEDGER_INLINE bool finished() const noexcept { return stage_.acquire() == Stage::finished; }
  /// True if the calling thread is the one that is charged.
  FRAMELEDGER_INLINE bool owns_frame() const noexcept { return own_seat() != nullptr; }

  /// Ends the capture. A callback that is still open leaves no row.
  void stop() noexcept {
    if (!running()) return;
    seats_.close();
    stage_.release(Stage::finished);
  }

  Counters counters() const noexcept {
    return {counters_.capacity_reached.load(),  counters_.api_failures.load(),
            counters_.swapchain_changes.load(), counters_.abandoned_frames.load(),
            counters_.clock_faults.load(),      counters_.overrun_frames.load(),
            counters_.dropped_frames.load()};
  }

  /// Marks the host's texture upload. Marks may nest, and end on the thread where they began.
  FRAMELEDGER_INLINE void begin_texture() noexcept {
    if (running()) mark_texture_begin();
  }
  FRAMELEDGER_INLINE void end_texture() noexcept {
    if (running()) mark_texture_end();
  }

  /// Marks a sleep of the host's own choice, such as a frame limiter's, on the frame's thread.
  void begin_sleep() noexcept {
    if (detail::Seat* seat = own_seat()) seat->accountant.begin_sleep(now());
  }
  void end_sleep() noexcept {
    if (detail::Seat* seat = own_seat()) seat->accountant.end_sleep(now());
  }

  /// Calls `function(arguments...)`, charges the time to `call`, and returns the result unchanged.
  template <class Function, class... Args>
  FRAMELEDGER_INLINE decltype(auto) timed(Call call, Function&& function, Args&&... arguments) {
    using Returned = decltype(function(static_cast<Args&&>(arguments)...));
    Ending ending{*this,
                  running() ? open_call(call) : OpenCall{},
                  {false, false, false}};  // ends it on a throw too
    if constexpr (std::is_void_v<Returned>) {
      function(static_cast<Args&&>(arguments)...);
      ending.outcome = {};
    } else {
      Returned result = function(static_cast<Args&&>(arguments)...);
      ending.outcome = ResultRules<std::remove_cvref_t<Returned>>::judge(result, arguments...);
      return result;
    }
  }

  /// timed() in two halves, for one thread. A call inside another is charged to the outer one. They
  /// are inlined whole, so call them from few places.
  FRAMELEDGER_INLINE OpenCall begin_call(Call call) noexcept {
    detail::Seat* seat = seats_.active();
    if (FRAMELEDGER_UNLIKELY(seat == nullptr)) return {};
    if (FRAMELEDGER_UNLIKELY(!seat->is_mine())) return begin_call_elsewhere(call);
    if (FRAMELEDGER_UNLIKELY(!seat->accountant.can_enter_phase(call))) {
      return begin_other_call(seat->accountant, call);
    }
    seat->accountant.enter_phase(call, now());
    return {OpenCall::Kind::owner, call, 0};
  }

  FRAMELEDGER_INLINE void end_call(OpenCall open, Outcome outcome = {}) noexcept {
    if (FRAMELEDGER_UNLIKELY(open.kind == OpenCall::Kind::untimed)) return;
    const Ticks returned = now();
    const bool presented = outcome.succeeded && open.call == Call::present;
    detail::Seat* seat = own_seat();
    if (FRAMELEDGER_LIKELY(open.kind == OpenCall::Kind::owner) && seat != nullptr) {
      seat->accountant.leave(returned);
      if (presented) seat->accountant.count_present(spacing_.gap_until(returned));
    } else {
      end_call_elsewhere(open, returned, presented);
    }
    if (FRAMELEDGER_UNLIKELY(outcome.failed || outcome.swapchain_changed)) count_outcome(outcome);
  }

  /// How many captures have been started.
  std::uint32_t captures() const noexcept { return captures_.load(); }
  const detail::Shared<Stage>& stage() const noexcept { return stage_; }
  detail::Tethers& tethers() noexcept { return tethers_; }

 protected:
  FRAMELEDGER_INLINE detail::Seat* own_seat() const noexcept {
    detail::Seat* seat = seats_.active();
    return FRAMELEDGER_LIKELY(seat != nullptr) && FRAMELEDGER_LIKELY(seat->is_mine()) ? seat
                                                                                      : nullptr;
  }

  detail::Seats seats_;
  Clock clock_{};
  detail::Shared<Stage> stage_{};
  detail::Shared<std::uint32_t> captures_{};
  detail::PresentSpacing spacing_;
  detail::OtherThreads other_threads_;
  BasicCounters<detail::Shared<std::uint64_t>> counters_{};

 private:
  struct Ending {
    Meter& meter;
    OpenCall open;
    Outcome outcome;
    FRAMELEDGER_INLINE ~Ending() {
      if (open.kind != OpenCall::Kind::untimed) meter.close_call(open, outcome);
    }
  };

  /// A mark that was open when its capture stopped never sees its end, so it must not count.
  bool in_texture_elsewhere() const noexcept {
    return detail::this_visit.texture_for == this &&
           detail::this_visit.texture_capture == captures_.load();
  }

  FRAMELEDGER_HOT void mark_texture_begin() noexcept {
    detail::Seat* seat = own_seat();
    if (seat == nullptr) return begin_texture_elsewhere();
    seat->accountant.begin_texture(now());
  }

  FRAMELEDGER_HOT void mark_texture_end() noexcept {
    detail::Seat* seat = own_seat();
    if (seat == nullptr || FRAMELEDGER_UNLIKELY(!seat->accountant.in_texture())) {
      return end_texture_elsewhere();
    }
    seat->accountant.end_texture(now());
  }

  FRAMELEDGER_NOINLINE void begin_texture_elsewhere() noexcept {
    detail::Visit& visit = detail::this_visit;
    if (in_texture_elsewhere()) {
      ++visit.texture_depth;
      return;
    }
    visit.texture_for = this;
    visit.texture_capture = captures_.load();
    visit.texture_depth = 1;
    visit.texture_since = now();
  }

  FRAMELEDGER_NOINLINE void end_texture_elsewhere() noexcept {
    detail::Visit& visit = detail::this_visit;
    if (!in_texture_elsewhere() || --visit.texture_depth != 0) return;
    visit.texture_for = nullptr;
    other_threads_.add(detail::OtherThreads::texture, visit.texture_since, now());
  }

  // One copy serves every timed(). In a real frame this code is out of the cache, and its size is
  // what it costs.
  FRAMELEDGER_HOT OpenCall open_call(Call call) noexcept { return begin_call(call); }
  FRAMELEDGER_HOT void close_call(OpenCall open, Outcome outcome) noexcept {
    end_call(open, outcome);
  }

  FRAMELEDGER_HOT OpenCall begin_other_call(Accountant& accountant, Call call) noexcept {
    if (accountant.call() != Accountant::no_call) return inner_call(call, accountant.call());
    accountant.enter(call, now());
    return {OpenCall::Kind::owner, call, 0};
  }

  /// The same kind of call inside itself is a table that was wrapped twice: it counts once.
  static OpenCall inner_call(Call call, Call outer) noexcept {
    return call == outer ? OpenCall{} : OpenCall{OpenCall::Kind::inner, call, 0};
  }

  FRAMELEDGER_NOINLINE OpenCall begin_call_elsewhere(Call call) noexcept {
    detail::Visit& visit = detail::this_visit;
    if (visit.call_for == this) return inner_call(call, visit.call);
    visit.call_for = this;
    visit.call = call;
    return {OpenCall::Kind::other_thread, call, now()};
  }

  FRAMELEDGER_NOINLINE void end_call_elsewhere(OpenCall open, Ticks returned,
                                               bool presented) noexcept {
    if (open.kind == OpenCall::Kind::other_thread) {
      detail::this_visit.call_for = nullptr;
      if (!in_texture_elsewhere()) other_threads_.add(open.call, open.since, returned);
    } else if (open.kind == OpenCall::Kind::owner) {
      other_threads_.add(open.call, seats_.handed_over(), returned);
    }
    if (presented) other_threads_.count_present(spacing_.gap_until(returned));
  }

  FRAMELEDGER_COLD void count_outcome(Outcome outcome) noexcept {
    if (!capturing()) return;
    if (outcome.failed) counters_.api_failures.fetch_add(1);
    if (outcome.swapchain_changed) counters_.swapchain_changes.fetch_add(1);
  }

  detail::Tethers tethers_;
};

}  // namespace frameledger
