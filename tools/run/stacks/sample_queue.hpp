// Hands samples from the thread that takes them to the one that unwinds them.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "run/stacks/stack_tables.hpp"

namespace frameledger::run {

/// Reading a large program's debug information takes seconds, in which sampling must go on.
class SampleQueue {
 public:
  /// One with no sample is the last for its tables.
  using Entry = std::pair<StackTables*, std::optional<RawSample>>;

  /// False if there is no room.
  bool push(StackTables& tables, RawSample sample) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + size_of(sample) > most_bytes) return false;
    bytes_ += size_of(sample);
    entries_.emplace_back(&tables, std::move(sample));
    return true;
  }

  void push_end(StackTables& tables) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_back(&tables, std::nullopt);
  }

  /// Waits for samples, and takes all that have come. Empty once the queue is closed.
  std::deque<Entry> take() {
    std::unique_lock lock(mutex_);
    bytes_ -= std::exchange(taken_bytes_, 0);
    // In batches, and unprompted: to wake for each sample would take a CPU from the slow frame.
    do {
      closing_.wait_for(lock, std::chrono::milliseconds(100), [this] { return is_closed_; });
    } while (entries_.empty() && !is_closed_);
    taken_bytes_ = bytes_;
    return std::exchange(entries_, {});
  }

  void close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    closing_.notify_one();
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;
  static std::size_t size_of(const RawSample& of) { return sizeof of + of.look.stack.bytes.size(); }

  std::mutex mutex_;
  std::condition_variable closing_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
  std::size_t taken_bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace frameledger::run
