// Reads the clock for a host's marks and timed calls, and charges each to the frame's own thread or
// to the others.
#pragma once

#include <cstdint>

#include "frameledger/clock.hpp"
#include "frameledger/detail/frames/other_threads.hpp"
#include "frameledger/detail/frames/owner.hpp"

namespace frameledger {

/// A call between begin_call() and end_call().
struct OpenCall {
  enum class Kind : std::uint8_t { untimed, owner, other_thread, inner };
  /// What its span on a timeline begins with: `held` is the begin of the poll before it.
  enum class BeginMark : std::uint8_t { none, own, held };

  Kind kind = Kind::untimed;
  Call call{};
  BeginMark begin_mark = BeginMark::none;
  std::uint16_t tag = 0;  ///< its name on a timeline
  Ticks since = 0;
};

namespace detail {

/// The time between returns of successful presents, on any thread.
class PresentSpacing {
 public:
  /// The gap before a present that returned at `now`, or 0 if none came before.
  Ticks gap_until(Ticks now) noexcept {
    const Ticks gap = now - last_.load();
    const bool known = any_.acquire() && static_cast<std::int64_t>(gap) >= 0;
    last_.store(now);
    any_.release(true);
    return known ? gap : 0;
  }

  void forget() noexcept { any_.store(false); }

 private:
  Shared<Ticks> last_{};
  Shared<bool> any_{};
};

/// Marks and calls may come from any thread. None reads the clock while no capture runs.
template <class Clock>
class Meter {
 public:
  Clock& clock() noexcept { return clock_; }
  const Clock& clock() const noexcept { return clock_; }
  Ticks now() noexcept { return to_ticks(clock_.now()); }

  void start() noexcept {
    spacing_.forget();
    others_.restart();
    owner_.start(now());
  }
  /// True on the frame's thread.
  bool stop() noexcept { return owner_.stop(); }
  bool running() const noexcept { return owner_.current() != nullptr; }
  const FrameOwner& owner() const noexcept { return owner_; }

  /// Makes the calling thread the frame's owner. Null while no capture runs.
  ThreadAccount* adopt() noexcept {
    ThreadAccount* const current = owner_.current();
    return current == nullptr || current->is_mine() ? current : owner_.take_over(current, now());
  }

  /// Fills all of the row that was measured, on the frame's thread.
  FrameEnd end_frame(Accountant& accountant, Ticks at, Row& row, TickScale scale) noexcept {
    const FrameEnd end = accountant.end_frame(at, row, scale);
    others_.settle(row, scale);
    ns_per_tick_ = scale.ns_per_tick;
    return end;
  }

  /// After the clock has jumped.
  void forget_last_present() noexcept { spacing_.forget(); }

  /// Needs running(). Returns false if an earlier mark was found to lack its end.
  bool begin_texture(Ticks at) noexcept {
    ThreadAccount* const account = owner_.mine();
    if (account == nullptr) return others_.begin_texture(at);
    account->accountant.begin_texture(at);
    return true;
  }

  /// Needs running().
  void end_texture(Ticks at) noexcept {
    ThreadAccount* const account = owner_.mine();
    if (account != nullptr && account->accountant.has_texture_mark()) {
      account->accountant.end_texture(at);
    } else {
      others_.end_texture(at);
    }
  }

  void begin_sleep(Ticks at) noexcept {
    if (ThreadAccount* account = owner_.mine()) account->accountant.begin_sleep(at);
  }
  void end_sleep(Ticks at) noexcept {
    if (ThreadAccount* account = owner_.mine()) account->accountant.end_sleep(at);
  }

  FRAMELEDGER_INLINE OpenCall begin_call(Call call) noexcept {
    ThreadAccount* const account = owner_.current();
    if (account == nullptr) return {};
    if (!account->is_mine()) return begin_call_elsewhere(call);
    if (account->accountant.call() != Call{}) return inner_call(call, account->accountant.call());
    const Ticks since = now();
    account->accountant.enter(call, since);
    return {.kind = OpenCall::Kind::owner, .call = call, .since = since};
  }

  /// For a call that is timed.
  FRAMELEDGER_INLINE void end_call(const OpenCall& open, const Outcome& outcome,
                                   Ticks returned) noexcept {
    const bool presented = open.call == Call::present && outcome.succeeded;
    ThreadAccount* const account = owner_.mine();
    if (open.kind != OpenCall::Kind::owner || account == nullptr) {
      return end_call_elsewhere(open, returned, presented);
    }
    Accountant& accountant = account->accountant;
    if (open.call == Call::wait && accountant.follows(outcome.poll)) {
      return end_poll(accountant, outcome.poll, returned);
    }
    accountant.leave(returned);
    if (presented) accountant.count_present(spacing_.gap_until(returned));
  }

 private:
  /// The same kind of call inside itself is a table that was wrapped twice: it counts once.
  static OpenCall inner_call(Call call, Call outer) noexcept {
    return call == outer ? OpenCall{} : OpenCall{OpenCall::Kind::inner, call};
  }

  // These three stay out of line, so that an ordinary call saves no registers for them.

  FRAMELEDGER_NOINLINE void end_poll(Accountant& accountant, const Poll& poll,
                                     Ticks returned) noexcept {
    accountant.leave_poll(poll, returned, ns_per_tick_, clock_);
  }

  FRAMELEDGER_NOINLINE OpenCall begin_call_elsewhere(Call call) noexcept {
    if (others_.open_call() != Call{}) return inner_call(call, others_.open_call());
    others_.begin_call(call);
    return {.kind = OpenCall::Kind::other_thread, .call = call, .since = now()};
  }

  FRAMELEDGER_NOINLINE void end_call_elsewhere(OpenCall open, Ticks returned,
                                               bool presented) noexcept {
    if (open.kind == OpenCall::Kind::other_thread) {
      others_.end_call(open.call, open.since, returned);
    } else if (open.kind == OpenCall::Kind::owner) {
      others_.add(open.call, owner_.charged_until(open.since), returned);
    }
    if (presented) others_.count_present(spacing_.gap_until(returned));
  }

  Clock clock_{};
  Relaxed<double> ns_per_tick_;
  PresentSpacing spacing_;
  OtherThreads others_;
  FrameOwner owner_;
};

}  // namespace detail
}  // namespace frameledger
