// The calls and texture marks of the threads that do not own the frame.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/frames/timebase.hpp"
#include "frameledger/row.hpp"

namespace frameledger::detail {

/// Any thread adds to the totals, and the frame's thread takes them.
class OtherThreads {
 public:
  /// On the frame's thread. A mark that was open when its capture stopped never sees its end.
  void restart() noexcept {
    frame_ += 1;
    first_frame_ = frame_;
  }

  /// The call that this thread is already in, if any.
  Call open_call() const noexcept { return state.call_for == this ? state.call : Call{}; }

  void begin_call(Call call) noexcept {
    state.call_for = this;
    state.call = call;
  }

  void end_call(Call call, Ticks since, Ticks now) noexcept {
    state.call_for = nullptr;
    if (in_texture() && !is_texture_overdue()) return;
    if (in_texture()) state.texture_since += now - since;
    add(call, since, now);
  }

  /// Returns false if it gave up an earlier mark of this thread, whose end seems to be skipped.
  bool begin_texture(Ticks now) noexcept {
    const bool overdue = in_texture() && is_texture_overdue();
    if (in_texture() && !overdue) {
      ++state.texture_depth;
      return true;
    }
    state.texture_for = this;
    state.texture_frame = frame_;
    state.texture_depth = 1;
    state.texture_since = now;
    return !overdue;
  }

  void end_texture(Ticks now) noexcept {
    if (!in_texture() || --state.texture_depth != 0) return;
    state.texture_for = nullptr;
    add(texture, state.texture_since, now);
  }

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

  /// On the frame's thread, as each frame ends.
  void settle(Row& row, TickScale scale) noexcept {
    frame_ += 1;
    row.other_texture_ns = row.other_end_ns = row.other_submit_ns = row.other_present_ns = 0;
    row.other_wait_ns = row.other_pipeline_ns = row.other_allocate_ns = 0;
    if (touched_.load()) take(row, scale);
  }

 private:
  /// What a thread is in the middle of, and for which recorder.
  struct ThreadState {
    const OtherThreads* call_for;
    Call call;
    const OtherThreads* texture_for;
    std::uint64_t texture_frame;
    std::uint32_t texture_depth;
    Ticks texture_since;
  };
  static inline thread_local ThreadState state{};

  static constexpr Call texture{};
  static constexpr std::size_t kinds = 7;  // texture, then each Call, as the columns are
  static constexpr unsigned count_bits = 16;
  static constexpr std::uint64_t count_mask = (1U << count_bits) - 1;
  static constexpr std::size_t first_column = first_optional_column + 4;
  static_assert(columns[first_column].cell == &Row::other_texture_ns);

  bool in_texture() const noexcept {
    return state.texture_for == this && state.texture_frame >= first_frame_;
  }
  /// Such a mark still counts if its end comes, but no longer covers what begins inside it.
  bool is_texture_overdue() const noexcept { return frame_ > state.texture_frame + 1; }

  void take(Row& row, TickScale scale) noexcept {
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
  Relaxed<std::uint64_t> frame_;
  Relaxed<std::uint64_t> first_frame_;  // of this capture
  Shared<Ticks> ticks_[kinds]{};
  Shared<std::uint64_t> presents_{};
};

}  // namespace frameledger::detail
