// Turns the events that the threads have written into one frame's spans, as that frame ends.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/counters.hpp"
#include "frameledger/detail/timeline/frame.hpp"
#include "frameledger/detail/timeline/moved_scopes.hpp"
#include "frameledger/detail/timeline/thread_rings.hpp"

namespace frameledger::detail {

/// While a span is open, its `end` holds only its parent's index. So the spans are also the stack.
///
/// A span that does not end as the innermost of its own thread is taken out, and what seemed to be
/// its children go to its parent. If it ends at all, it is put among the moved scopes.
template <std::size_t Threads, std::size_t Capacity, class Names>
class Gatherer {
 public:
  struct Job {
    PackedFrame<Capacity>& frame;  ///< with its times, and its stretches so far
    const Names& names;
    Tally& tally;
    const ThreadRing* own;  ///< the ring of the frame's thread
    bool takes_all;         ///< the clock is not to be trusted, so nothing is left for the next
  };

  /// Returns all of the frame's tags, OR'ed together.
  template <class Rings>
  Tag gather(Rings& rings, const Job& job) noexcept {
    job_ = &job;
    spans_ = job.frame.spans;
    size_ = job.frame.header.size;
    tags_ = 0;
    lost_an_end_ = may_be_too_deep_ = false;
    ended_ = job.frame.header.began + event_at(static_cast<std::uint64_t>(job.frame.header.ticks));
    moved_.next_frame();
    const std::size_t used = rings.used();
    for (std::size_t at = 0; at < used; ++at) read(rings[at], threads_[at]);

    // Without its end a span would stay open for good, and we cannot tell which one it was.
    if (rings.ends_lost.load() != 0) lost_an_end_ = rings.ends_lost.exchange(0) != 0;
    for (std::size_t at = 0; at < used; ++at) {
      if (threads_[at].top != threads_[at].first) carry(rings[at], threads_[at]);
    }
    if (moved_.count() != 0) add_moved();
    job.frame.header.size = size_;
    if (may_be_too_deep_) count_too_deep();
    return tags_;
  }

  Shared<std::uint64_t> dropped{};

 private:
  static constexpr std::size_t room = Capacity - Threads;  // each thread's own entry always fits
  static constexpr std::size_t most_carried = smaller<std::size_t>(256, Capacity / 8);

  struct Thread {
    ThreadKey key;
    std::uint64_t head_seen;
    std::uint32_t first;  // the index of the thread's own entry
    std::uint32_t top;    // of its innermost open span, or `first`
    std::uint32_t end;
    std::int32_t depth;  // of `top`, or more: spans that end in an unusual way are not taken off
    std::uint32_t carried_count;
    Event carried[most_carried];  // open at the end of the frame before, the innermost first
  };

  void read(ThreadRing& ring, Thread& thread) noexcept {
    const std::uint64_t tail = ring.tail.load();
    const std::uint64_t head = ring.head.acquire();
    thread.first = thread.top = 0;
    if (head == tail && thread.carried_count == 0) return;
    begin_thread(thread);
    thread.depth = static_cast<std::int32_t>(thread.carried_count);
    if (thread.depth >= max_span_depth) may_be_too_deep_ = true;
    for (; thread.carried_count != 0; --thread.carried_count) {
      open(thread.top, thread.carried[thread.carried_count - 1] | PackedSpan::carried_flag);
    }
    // Another thread may have gone on since the frame ended. What waited once is taken anyway.
    const bool is_own = &ring == job_->own;
    const std::uint64_t due = is_own || job_->takes_all ? head : smaller(thread.head_seen, head);
    std::uint64_t at = read_until<false>(ring, thread, tail, due);
    if (at < head) at = read_until<true>(ring, thread, at, head);
    thread.head_seen = at < head ? head : 0;
    thread.end = size_;
    ring.tail.release(at);
  }

  template <bool StopsAtEnd>
  std::uint64_t read_until(const ThreadRing& ring, Thread& thread, std::uint64_t at,
                           std::uint64_t head) noexcept {
    // Copies, which the compiler can keep in registers.
    const Event* const events = ring.events;
    const std::uint64_t mask = ring.mask;
    const Event ended = ended_ | 0xFFFFU;
    PackedSpan* const spans = spans_;
    std::uint32_t top = thread.top;
    std::uint32_t size = size_;
    std::int32_t depth = thread.depth;
    Event tags = 0;
    while (at < head) {
      const Event event = events[at & mask];
      if (StopsAtEnd && static_cast<std::int64_t>(ended - event) < 0 && is_timed(event)) break;
      ++at;
      if ((event & end_flag) == 0 && size < room) {
        tags |= event;
        // Most spans have no children, and those need not be opened.
        if (at < head && tag_of(events[at & mask]) == end_flag &&
            events[(at + 1) & mask] == event &&
            (!StopsAtEnd || static_cast<std::int64_t>(ended - events[at & mask]) >= 0)) {
          spans[size++] = {event, (events[at & mask] - end_flag) | top};
          at += 2;
          continue;
        }
        spans[size] = {event, top};
        top = size++;
        if (++depth >= max_span_depth) [[unlikely]]
          may_be_too_deep_ = true;
        continue;
      }
      const Event begin = (event & end_flag) != 0 ? events[at++ & mask] : 0;
      PackedSpan& innermost = spans[top];
      if (innermost.begin == begin) [[likely]] {
        top = innermost.parent();
        innermost.end = (event & ~Event{0xFFFF}) | top;
        --depth;
        continue;
      }
      thread.top = top;
      size_ = size;
      read_unusual(thread, event, begin);
      top = thread.top;
      size = size_;
    }
    thread.top = top;
    thread.depth = depth;
    size_ = size;
    tags_ |= tag_of(tags);
    return at;
  }

  static bool is_timed(Event event) noexcept {
    return tag_of(event) != new_thread_tag && tag_of(event) != renamed_tag;
  }

  FRAMELEDGER_NOINLINE void read_unusual(Thread& thread, Event event, Event begin) noexcept {
    if (begin == 0) return dropped.add_alone(1);
    if (is_timed(event)) return close(thread, event, begin);
    thread.key = begin << 1U >> 1U;
    if (tag_of(event) == new_thread_tag && size_ != thread.first + 1) {
      while (thread.top != thread.first) take_out_top(thread);
      if (size_ < room) begin_thread(thread);
    }
    if (tag_of(event) == renamed_tag || size_ == thread.first + 1) {
      spans_[thread.first].end = thread.key;
    }
  }

  void begin_thread(Thread& thread) noexcept {
    spans_[size_] = {PackedSpan::thread_tag, thread.key};
    thread.first = thread.top = size_++;
  }

  void open(std::uint32_t& top, Event begin) noexcept {
    if (size_ >= room) return dropped.add_alone(1);
    spans_[size_] = {begin, top};
    top = size_++;
    tags_ |= tag_of(begin);
  }

  void close(Thread& thread, Event end, Event begin) noexcept {
    const bool by_name = tag_of(end) == end_by_name_tag;
    std::uint32_t at = thread.top;
    for (; at != thread.first; at = spans_[at].parent()) {
      const PackedSpan& span = spans_[at];
      if (by_name ? span.name() == begin : span.own_event() == begin) break;
      const bool is_older = !span.is_carried() && ticks_between(span.begin, begin) > 0;
      if (is_older && !by_name && !job_->takes_all) return set_aside(end, begin);
    }
    if (at == thread.first) return by_name ? void() : set_aside(end, begin);
    while (thread.top != at) {
      warn_if_by_hand(spans_[thread.top], "' had no end before that of the scope around it");
      take_out_top(thread);
    }
    thread.top = spans_[at].parent();
    spans_[at].end = (end & ~Event{0xFFFF}) | thread.top;
  }

  void set_aside(Event end, Event begin) noexcept {
    if (moved_.add({begin, end})) return;
    lost_an_end_ = true;
    if (size_ < room) dropped.add_alone(1);
  }

  void take_out_top(Thread& thread) noexcept {
    spans_[thread.top].begin = 0;
    thread.top = spans_[thread.top].parent();
  }

  /// The recorder has its own warnings for texture and sleep marks.
  void warn_if_by_hand(const PackedSpan& span, const char* mistake) noexcept {
    if (!job_->names.is_by_hand(span.name()) || job_->names.spans.parent(span.name()) == 0) return;
    job_->tally.warn("the scope '", job_->names.spans.c_str(span.name()), mistake);
  }

  /// Cuts the open spans to the frame, and remembers them for the next.
  FRAMELEDGER_NOINLINE void carry(const ThreadRing& ring, Thread& thread) noexcept {
    const Event held = ring.held_begin.acquire();
    while (thread.top != thread.first) {
      PackedSpan& span = spans_[thread.top];
      const bool lacks_end = has_no_end(thread, &ring == job_->own);
      if (lacks_end) warn_if_by_hand(span, "' had no end by the next frame");
      if (lost_an_end_ || lacks_end || moved_.has(span.own_event())) {
        take_out_top(thread);
        continue;
      }
      if (thread.carried_count == most_carried) {  // the outer ones matter more
        for (std::size_t at = 1; at < most_carried; ++at)
          thread.carried[at - 1] = thread.carried[at];
        --thread.carried_count;
      }
      thread.carried[thread.carried_count++] = span.own_event();
      thread.top = span.parent();
      const Event held_end = span.own_event() == held ? ring.held_end.load() : 0;
      const Event end = held_end != 0 ? held_end : ended_ + event_at(1);
      span.end = (end & ~Event{0xFFFF}) | thread.top;
    }
  }

  /// True if the host seems to have skipped the end of the innermost span. A job may last for many
  /// frames, so on another thread the sign of that is that the same scope has begun again.
  bool has_no_end(const Thread& thread, bool on_frame_thread) const noexcept {
    const PackedSpan& span = spans_[thread.top];
    if (!span.is_carried() || !job_->names.is_by_hand(span.name())) return false;
    for (std::uint32_t at = thread.top + 1; !on_frame_thread && at < thread.end; ++at) {
      if (spans_[at].name() == span.name()) return true;
    }
    return on_frame_thread;
  }

  FRAMELEDGER_NOINLINE void add_moved() noexcept {
    if (size_ >= room) return;  // then they are mostly the ends of spans that were counted already
    const std::uint32_t first = size_;
    spans_[size_++] = {PackedSpan::thread_tag, fiber_thread};
    for (std::uint32_t at = 0; at < moved_.count(); ++at) {
      if (size_ >= room) return dropped.add_alone(moved_.count() - at);
      spans_[size_++] = {moved_[at].begin, (moved_[at].end & ~Event{0xFFFF}) | first};
    }
  }

  FRAMELEDGER_NOINLINE void count_too_deep() noexcept {
    FrameDecoder decoder(job_->frame.header);
    for (std::uint32_t at = 0; at < size_; ++at) decoder.add(spans_[at], [](const CpuRow&) {});
    dropped.add_alone(decoder.too_deep());
  }

  const Job* job_ = nullptr;
  PackedSpan* spans_ = nullptr;
  std::uint32_t size_ = 0;
  Tag tags_ = 0;
  Event ended_ = 0;
  bool lost_an_end_ = false;
  bool may_be_too_deep_ = false;
  Thread threads_[Threads]{};
  MovedScopes<Capacity / 2> moved_{};
};

}  // namespace frameledger::detail
