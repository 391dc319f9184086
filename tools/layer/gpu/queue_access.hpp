// When the layer may submit to one of the program's queues.
//
// Vulkan lets one thread at a time use a queue, and the program sees to that. So while the thread
// that used a queue last is inside the layer, no call on that queue is under way. Any new one
// passes through the layer first, and waits there until the layer's own submit has returned.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "layer/brief_mutex.hpp"

namespace frameledger::layer {

/// Only wait_for_layer() is called without the device's mutex.
class QueueAccess {
 public:
  /// The calling thread is about to use the queue. It must then call wait_for_layer().
  void enter() noexcept { last_user_ = std::this_thread::get_id(); }
  void wait_for_layer() const noexcept {
    if (is_borrowed_) is_borrowed_.wait(true);
  }

  bool is_with_this_thread() const noexcept { return last_user_ == std::this_thread::get_id(); }

  /// Only if is_with_this_thread(). Runs `submit`, which may block, with the mutex free.
  template <class Submit>
  auto borrow(std::unique_lock<BriefMutex>& lock, Submit submit) noexcept {
    is_borrowed_ = was_borrowed_ = true;
    lock.unlock();
    const auto result = submit();
    is_borrowed_ = false;
    is_borrowed_.notify_all();
    lock.lock();
    return result;
  }
  bool was_borrowed() const noexcept { return was_borrowed_; }

 private:
  std::thread::id last_user_;
  std::atomic<bool> is_borrowed_ = false;
  bool was_borrowed_ = false;
};

}  // namespace frameledger::layer
