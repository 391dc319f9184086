// How much of a frame its thread spent on a CPU, and how much waiting for other threads.
#pragma once

#include <cstdint>

#include "frameledger/detail/timeline/frame.hpp"
#include "frameledger/row.hpp"

namespace frameledger::detail {

/// The clock that gives a thread's CPU time is a system call, so it is read at most every 50 µs.
class ThreadCpuMeter {
 public:
  /// At the start of a capture, and when the frame has passed to another thread.
  void forget() noexcept { has_reading_ = false; }

  /// As each frame ends. Gives Row::thread_cpu_cell.
  template <class Clock>
  std::uint64_t measure([[maybe_unused]] std::uint64_t interval_ns,
                        [[maybe_unused]] Clock& clock) noexcept {
    if constexpr (requires { clock.thread_cpu_ns(); }) {
      const std::uint64_t earlier_ns = unread_ns_;
      unread_ns_ += interval_ns;
      if (has_reading_ && unread_ns_ < least_ns) return 0;
      const std::uint64_t before_ns = reading_ns_;
      const bool is_known = has_reading_ && earlier_ns <= interval_ns / 20;
      reading_ns_ = clock.thread_cpu_ns();
      has_reading_ = true;
      unread_ns_ = 0;
      // Short frames before this one are taken to have run throughout.
      if (is_known && reading_ns_ >= before_ns) {
        const std::uint64_t ran_ns = reading_ns_ - before_ns;
        return measured_cell(smaller(ran_ns - smaller(ran_ns, earlier_ns), interval_ns));
      }
    }
    return 0;
  }

 private:
  static constexpr std::uint64_t least_ns = 50'000;

  std::uint64_t reading_ns_ = 0;
  std::uint64_t unread_ns_ = 0;
  bool has_reading_ = false;
};

/// Adds up the own time of the waits on other threads, while their thread had the frame. Time that
/// the accountant has as a wait or a sleep already is left out.
template <class Names>
class ThreadWaits {
 public:
  ThreadWaits(const FrameHeader& header, const PackedSpan* spans, const Names& names) noexcept
      : header_(header), spans_(spans), names_(names) {}

  std::uint64_t total_ns() noexcept {
    std::int64_t total = 0;
    for (std::uint32_t at = 0; is_stretch(at); ++at) {
      from_ = header_.within(spans_[at].begin);
      until_ = is_stretch(at + 1) ? header_.within(spans_[at + 1].begin) : header_.ticks;
      total += in_thread(spans_[at].end);
    }
    return header_.ns(total);
  }

 private:
  bool is_stretch(std::uint32_t at) const noexcept {
    return at < header_.size && spans_[at].name() == PackedSpan::stretch_tag;
  }

  std::int64_t in_thread(ThreadKey thread) const noexcept {
    std::int64_t total = 0;
    bool is_wanted = false;
    for (std::uint32_t at = 0; at < header_.size; ++at) {
      const PackedSpan& span = spans_[at];
      static_assert(thread_wait_flag > PackedSpan::thread_tag);
      if ((span.begin & (thread_wait_flag | name_mask)) < PackedSpan::thread_tag) continue;
      if (span.name() == PackedSpan::thread_tag) is_wanted = is_same_thread(span.end, thread);
      if ((span.begin & thread_wait_flag) != 0 && is_wanted && !is_counted(at)) total += own(at);
    }
    return total;
  }

  /// It may have been renamed.
  static bool is_same_thread(ThreadKey a, ThreadKey b) noexcept {
    return id_in(a) != 0 ? id_in(a) == id_in(b) : a == b;
  }

  bool is_counted(std::uint32_t at) const noexcept {
    for (; spans_[at].name() != PackedSpan::thread_tag; at = spans_[at].parent()) {
      if (!spans_[at].is_span()) continue;
      const SpanKind kind = names_.kind_of(spans_[at].name());
      if (kind <= SpanKind::allocate || kind == SpanKind::sleep) return true;
    }
    return false;
  }

  /// The time between two timed waits may be that of a loop that polls.
  std::int64_t own(std::uint32_t wait) const noexcept {
    std::int64_t total = 0;
    std::int64_t free_from = header_.begin_of(spans_[wait]);
    bool after_poll = false;
    for (std::uint32_t at = wait + 1; at < header_.size; ++at) {
      const PackedSpan& span = spans_[at];
      if (span.name() == PackedSpan::thread_tag || span.parent() < wait) break;
      if (!span.is_span() || header_.begin_of(span) < free_from) continue;
      const bool is_poll = names_.kind_of(span.name()) == SpanKind::wait;
      if (!after_poll || !is_poll) total += overlap(free_from, header_.begin_of(span));
      after_poll = is_poll;
      free_from = larger(free_from, header_.within(span.end));
    }
    return total + overlap(free_from, header_.within(spans_[wait].end));
  }

  std::int64_t overlap(std::int64_t from, std::int64_t until) const noexcept {
    return larger<std::int64_t>(smaller(until, until_) - larger(from, from_), 0);
  }

  const FrameHeader& header_;
  const PackedSpan* spans_;
  const Names& names_;
  std::int64_t from_ = 0;
  std::int64_t until_ = 0;
};

}  // namespace frameledger::detail
