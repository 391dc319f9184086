// Which thread owns the frame, and what the others did meanwhile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/accountant.hpp"

namespace frameledger::detail {

struct Seat {
  Shared<ThreadId> thread{};
  Accountant accountant;

  FRAMELEDGER_INLINE bool is_mine() const noexcept { return thread.load() == this_thread(); }
};

/// Each thread that has owned the frame has an accountant of its own, and a new owner copies the
/// open interval. So the old owner may be in a call at that moment, and neither needs a lock:
/// whatever it still writes goes to a seat that nobody reads any more.
class Seats {
 public:
  /// Null while no capture runs.
  FRAMELEDGER_INLINE Seat* active() const noexcept { return active_.acquire(); }

  void open(Ticks now) noexcept {
    Seat& mine = claim();
    mine.accountant.restart(now);
    handed_over_.store(now);
    active_.release(&mine);
  }

  void close() noexcept { active_.release(nullptr); }

  /// Makes the calling thread the owner. Null if the capture has just been stopped.
  FRAMELEDGER_NOINLINE Seat* take_over(Seat* from, Ticks now) noexcept {
    Seat& mine = claim(from);
    mine.accountant.continue_from(from->accountant, now);
    handed_over_.store(now);
    return active_.replace(from, &mine) ? &mine : nullptr;
  }

  Ticks handed_over() const noexcept { return handed_over_.load(); }

 private:
  static constexpr std::size_t count = 16;

  Seat& claim(const Seat* busy = nullptr) noexcept {
    for (Seat& seat : seats_) {
      if (seat.is_mine()) return seat;
    }
    Seat* seat = &seats_[claims_++ % count];
    if (seat == busy) seat = &seats_[claims_++ % count];
    seat->thread.store(this_thread());
    return *seat;
  }

  Shared<Seat*> active_{};
  Shared<Ticks> handed_over_{};
  std::size_t claims_ = 0;
  Seat seats_[count];
};

/// What a thread that does not own the frame is in the middle of, and for which recorder.
struct Visit {
  const void* call_for;
  Call call;
  const void* texture_for;
  std::uint32_t texture_capture;
  std::uint32_t texture_depth;
  Ticks texture_since;
};

inline thread_local Visit this_visit{};

/// Totals of the threads that do not own the frame. Any thread adds, and the owner takes.
class OtherThreads {
 public:
  static constexpr Call texture = Accountant::no_call;

  void add(Call call, Ticks since, Ticks now) noexcept {
    if (static_cast<std::int64_t>(now - since) <= 0) return;
    ticks_[static_cast<std::size_t>(call)].fetch_add(now - since);
    touched_.release(true);
  }

  void count_present(Ticks gap) noexcept {
    // One word, so that a row never gets the gap without the count.
    std::uint64_t seen = presents_.load();
    while (!presents_.replace(seen, larger(seen & ~count_mask, gap << count_bits) |
                                        smaller((seen & count_mask) + 1, count_mask))) {
    }
    touched_.release(true);
  }

  FRAMELEDGER_INLINE void settle(Row& row, TickScale scale) noexcept {
    row.other_texture_ns = row.other_end_ns = row.other_submit_ns = row.other_present_ns = 0;
    row.other_wait_ns = row.other_pipeline_ns = row.other_allocate_ns = 0;
    if (touched_.load()) [[unlikely]] {
      take(row, scale);
    }
  }

 private:
  static constexpr std::size_t kinds = 7;  // texture, then each Call: the last columns of a row
  static constexpr unsigned count_bits = 16;
  static constexpr std::uint64_t count_mask = (1U << count_bits) - 1;
  static constexpr std::size_t first_column = first_optional_column + 4;
  static_assert(columns[first_column].cell == &Row::other_texture_ns);

  FRAMELEDGER_NOINLINE void take(Row& row, TickScale scale) noexcept {
    touched_.exchange(false);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      if (ticks_[kind].load() == 0) continue;
      row.*columns[first_column + kind].cell = scale.ns(ticks_[kind].exchange(0));
    }
    if (presents_.load() == 0) return;
    const std::uint64_t presents = presents_.exchange(0);
    row.present_calls += presents & count_mask;
    row.present_interval_ns = larger(row.present_interval_ns, scale.ns(presents >> count_bits));
  }

  Shared<bool> touched_{};
  Shared<Ticks> ticks_[kinds]{};
  Shared<std::uint64_t> presents_{};
};

/// The time between returns of successful presents, on any thread.
class PresentSpacing {
 public:
  /// The gap before a present that returned at `now`, or 0 if none came before.
  FRAMELEDGER_INLINE Ticks gap_until(Ticks now) noexcept {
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

}  // namespace frameledger::detail
