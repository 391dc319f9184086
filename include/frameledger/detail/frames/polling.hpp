// Tells a loop that polls until something is ready from a host that looks now and then as it works.
//
// A gap is the time between two polls with no other timed call between them. It is part of a wait
// only if the thread was idle in it, was idle in the gap before or after too, and went on polling
// until it got another answer. Where only some of that holds, the gap is unknown.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/clock.hpp"
#include "frameledger/detail/frames/call.hpp"

namespace frameledger::detail {

struct GapTime {
  Relaxed<Ticks> ticks;
  Relaxed<Ticks> marked_sleep;  ///< the part of `ticks` in a sleep mark

  void add(const GapTime& more) noexcept {
    ticks += more.ticks;
    marked_sleep += more.marked_sleep;
  }
  Ticks unmarked() const noexcept { return ticks - marked_sleep; }
};

/// What earlier gaps have turned out to be.
struct JudgedGaps {
  GapTime wait;
  Ticks unknown = 0;
};

enum class Activity : std::uint8_t { idle, unclear, working };

/// Finds what a thread did in each gap, from the gap's length and the thread's CPU time.
class ActivityProbe {
 public:
  /// A turn of a spin loop, with a yield or a few pause instructions, is shorter than this.
  static constexpr std::uint64_t spin_ns = 10'000;
  /// Falling asleep and waking takes about 15 µs of CPU time in a virtual machine, and at times 70.
  static constexpr std::uint64_t nap_cpu_ns = 100'000;
  /// A thread that ran for longer than this, and did not nap, did work.
  static constexpr std::uint64_t work_cpu_ns = 50'000;

  /// Call it as each poll returns. Reading the CPU time is a system call, so a spin loop does it
  /// only once in `spin_ns`.
  template <class Clock>
  Activity judge(const GapTime& gap, Ticks now, double ns_per_tick, Clock& clock) noexcept {
    const auto ns = [ns_per_tick](Ticks ticks) {
      return static_cast<double>(static_cast<std::int64_t>(ticks)) * ns_per_tick;
    };
    double busy_ns = ns(gap.unmarked());
    bool measured = false;
    if constexpr (requires { clock.thread_cpu_ns(); }) {
      if (ns(now - read_at_) > spin_ns) {
        const std::uint64_t cpu_ns = clock.thread_cpu_ns();
        measured = cpu_ns > cpu_ns_;  // one that moves in coarse steps proves nothing
        if (measured) busy_ns = smaller(busy_ns, static_cast<double>(cpu_ns - cpu_ns_));
        cpu_ns_ = cpu_ns;
        read_at_ = now;
      }
    }
    if (busy_ns <= spin_ns) return Activity::idle;
    if (busy_ns <= nap_cpu_ns && 2 * busy_ns <= ns(gap.ticks)) return Activity::idle;
    return measured && busy_ns > work_cpu_ns ? Activity::working : Activity::unclear;
  }

 private:
  Relaxed<Ticks> read_at_;
  Relaxed<std::uint64_t> cpu_ns_;
};

/// A run of polls, from the first that failed.
class PollingLoop {
 public:
  bool is_open() const noexcept { return count_ != 0; }

  /// Takes a poll, and the gap before it.
  JudgedGaps add(const Poll& poll, const GapTime& gap, Activity activity) noexcept {
    Polled* const earlier = find(poll.object);
    // A loop comes back to what it asked about. Of a long list, only the start is remembered.
    if ((earlier != nullptr || count_ == remembered) && is_any_pending()) add_gap(gap, activity);

    const bool pending = poll.answer != Poll::Answer::done;
    const bool answered =
        earlier != nullptr && earlier->pending && (!pending || earlier->value != poll.value);
    if (earlier != nullptr) {
      *earlier = {poll.object, poll.value, pending};
    } else if (count_ < remembered) {
      polled_[count_] = {poll.object, poll.value, pending};
      count_ += 1;
    }
    if (!answered) return {};
    JudgedGaps judged{{}, unclear_ + lone_idle_.unmarked()};
    judged.wait.add(idle_);
    forget_gaps();
    return judged;
  }

  /// The host has gone on with no answer, so it may not have been waiting for one.
  JudgedGaps close() noexcept {
    const JudgedGaps judged{{}, idle_.unmarked()};
    forget_gaps();
    count_ = 0;
    after_idle_ = false;
    return judged;
  }

 private:
  struct Polled {
    Relaxed<std::uint64_t> object;
    Relaxed<std::uint64_t> value;
    Relaxed<bool> pending;
  };

  static constexpr std::size_t remembered = 8;

  Polled* find(std::uint64_t object) noexcept {
    for (std::size_t at = 0; at < count_; ++at) {
      if (polled_[at].object == object) return &polled_[at];
    }
    return nullptr;
  }

  bool is_any_pending() const noexcept {
    for (std::size_t at = 0; at < count_; ++at) {
      if (polled_[at].pending) return true;
    }
    return false;
  }

  void add_gap(const GapTime& gap, Activity activity) noexcept {
    const bool idle = activity == Activity::idle;
    if (activity == Activity::unclear) unclear_ += gap.unmarked();
    if (idle && after_idle_) {
      idle_.add(lone_idle_);
      idle_.add(gap);
    }
    lone_idle_ = idle && !after_idle_ ? gap : GapTime{};
    after_idle_ = idle;
  }

  void forget_gaps() noexcept {
    idle_ = lone_idle_ = {};
    unclear_ = 0;
  }

  Relaxed<std::size_t> count_;
  GapTime idle_;
  GapTime lone_idle_;  // as a frame limiter's sleep between two looks at a fence would be
  Relaxed<Ticks> unclear_;
  Relaxed<bool> after_idle_;
  Polled polled_[remembered];
};

}  // namespace frameledger::detail
