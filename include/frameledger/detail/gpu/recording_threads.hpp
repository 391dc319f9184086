// Where each thread that records the open frame has got to.
#pragma once

#include <cstddef>

#include "frameledger/detail/gpu/pass_list.hpp"

namespace frameledger::gpu {

/// Besides the thread that begins the frame.
inline constexpr std::size_t max_recording_threads = 64;

struct alignas(64) RecordingThread {  // so that no two threads write to one cache line
  PairSupply supply;
  PairIndex last_pair;  ///< of the pass that it began last
  LabelId last_name;
};

class RecordingThreads {
 public:
  /// Forgets all threads but the calling one. No other may be recording.
  void restart() noexcept {
    for (std::size_t at = 1; at < size && threads_[at].load() != 0; ++at) threads_[at].store(0);
    threads_[0].store(detail::this_thread());
    entries_[0] = {};
  }

  /// The calling thread's own entry, or null if too many threads have come.
  RecordingThread* find() noexcept {
    const detail::ThreadId me = detail::this_thread();
    for (std::size_t at = 0; at < size; ++at) {
      detail::ThreadId holder = threads_[at].load();
      if (holder == me) return &entries_[at];
      if (holder == 0 && threads_[at].replace(holder, me)) return &(entries_[at] = {});
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t size = 1 + max_recording_threads;

  detail::Shared<detail::ThreadId> threads_[size]{};
  RecordingThread entries_[size]{};
};

}  // namespace frameledger::gpu
