// Where each thread that records the open frame has got to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/gpu/pass_list.hpp"

namespace frameledger::gpu {

/// So many may join in one frame, besides the thread that begins it.
inline constexpr std::size_t max_recording_threads = 64;

struct alignas(64) RecordingThread {  // so that no two threads write to one cache line
  std::uint64_t frame;                ///< the last in which it recorded
  PairSupply supply;
  PairIndex last_pair;  ///< of the pass that it began last
  LabelId last_name;
};

/// A hash table. Threads stay in it from frame to frame, so that they seldom write what others
/// read. The thread that began the first frame is at its start, in the same page as the rest.
class RecordingThreads {
 public:
  /// No other thread may be recording. Returns the calling thread's entry.
  FRAMELEDGER_INLINE RecordingThread& begin_frame() noexcept {
    ++frame_;
    if (count_.load() == 0 || count_.load() + 1 + max_recording_threads >= size) [[unlikely]] {
      start_over();
    }
    most_ = size;
    RecordingThread& own = *join();
    most_ = count_.load() + max_recording_threads;
    return own;
  }

  FRAMELEDGER_INLINE void prefetch() const noexcept {
    detail::prefetch(&frame_);
    detail::prefetch(entries_);
  }

  /// The calling thread's own entry, or null if it has not joined this frame.
  FRAMELEDGER_INLINE RecordingThread* find() noexcept {
    RecordingThread* const thread = look_up(detail::this_thread());
    return thread != nullptr && thread->frame == frame_ ? thread : nullptr;
  }

  /// The same, but null only if too many threads have come.
  FRAMELEDGER_INLINE RecordingThread* join() noexcept {
    const detail::ThreadId me = detail::this_thread();
    RecordingThread* thread = look_up(me);
    if (thread == nullptr) [[unlikely]] {
      thread = insert(me);
    }
    if (thread != nullptr && thread->frame != frame_) {
      const std::uint32_t expected = thread->frame + 1 == frame_ ? thread->supply.used() : 0;
      *thread = {frame_, {0, 0, 0, expected}, 0, thread->last_name};
    }
    return thread;
  }

 private:
  static constexpr unsigned size_bits = 7;
  static constexpr std::uint32_t size = 1U << size_bits;

  std::size_t home_of(std::uint64_t thread) const noexcept {
    return static_cast<std::size_t>((thread - first_) * 0x9E3779B97F4A7C15U >> (64 - size_bits));
  }

  FRAMELEDGER_INLINE RecordingThread* look_up(detail::ThreadId me) noexcept {
    std::size_t at = home_of(me);
    while (threads_[at].load() != me) [[unlikely]] {
        if (threads_[at].load() == 0) return nullptr;
        at = (at + 1) % size;
      }
    return entries_ + at;
  }

  FRAMELEDGER_NOINLINE RecordingThread* insert(detail::ThreadId me) noexcept {
    if (count_.load() >= most_ || count_.fetch_add(1) >= most_) return nullptr;
    std::size_t at = home_of(me);
    for (detail::ThreadId none = 0; !threads_[at].replace(none, me); none = 0) at = (at + 1) % size;
    return entries_ + at;
  }

  FRAMELEDGER_NOINLINE void start_over() noexcept {
    for (auto& thread : threads_) thread.store(0);
    count_.store(0);
    first_ = detail::this_thread();
  }

  std::uint64_t frame_ = 0;
  std::uint64_t first_ = 0;
  std::uint32_t most_ = 0;  // under `size`, so a search ends
  detail::Shared<std::uint32_t> count_{};
  detail::Shared<detail::ThreadId> threads_[size]{};
  RecordingThread entries_[size]{};
};

}  // namespace frameledger::gpu
