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
/// read.
class RecordingThreads {
 public:
  /// No other thread may be recording.
  void begin_frame() noexcept {
    ++frame_;
    if (count_.load() + 1 + max_recording_threads >= size) {
      for (auto& thread : threads_) thread.store(0);
      count_.store(0);
    }
    most_ = size;
    join();
    most_ = count_.load() + max_recording_threads;
  }

  /// The calling thread's own entry, or null if it has not joined this frame.
  RecordingThread* find() noexcept {
    const detail::ThreadId me = detail::this_thread();
    std::size_t at = home_of(me);
    for (; threads_[at].load() != me; at = (at + 1) % size) {
      if (threads_[at].load() == 0) return nullptr;
    }
    RecordingThread* const thread = entries_ + at;
    return thread->frame == frame_ ? thread : nullptr;
  }

  /// The same, but null only if too many threads have come.
  RecordingThread* join() noexcept {
    const detail::ThreadId me = detail::this_thread();
    std::size_t at = home_of(me);
    while (threads_[at].load() != me && threads_[at].load() != 0) at = (at + 1) % size;
    if (threads_[at].load() != me) {
      if (count_.load() >= most_ || count_.fetch_add(1) >= most_) return nullptr;
      for (detail::ThreadId none = 0; !threads_[at].replace(none, me); none = 0)
        at = (at + 1) % size;
    }
    RecordingThread& thread = entries_[at];
    if (thread.frame != frame_) {
      const std::uint32_t expected = thread.frame + 1 == frame_ ? thread.supply.used() : 0;
      thread = {frame_, {}, 0, thread.last_name};
      thread.supply.expected = expected;
    }
    return &thread;
  }

 private:
  static constexpr unsigned size_bits = 7;
  static constexpr std::size_t size = std::size_t{1} << size_bits;

  static std::size_t home_of(std::uint64_t thread) noexcept {
    return static_cast<std::size_t>(thread * 0x9E3779B97F4A7C15U >> (64 - size_bits));
  }

  std::uint64_t frame_ = 0;
  std::size_t most_ = 0;  // under `size`, so a search ends
  detail::Shared<std::size_t> count_{};
  detail::Shared<detail::ThreadId> threads_[size]{};
  RecordingThread entries_[size]{};
};

}  // namespace frameledger::gpu
