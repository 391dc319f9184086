// The lock that every submit takes.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace frameledger::layer {

/// For work that mostly takes under a microsecond. It costs half as much as a std::mutex, since
/// unlock() wakes nobody and so is a plain store. A waiter spins, and then naps until it is free.
class BriefMutex {
 public:
  void lock() noexcept {
    while (is_locked_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
        wait_until_free();
      }
  }
  void unlock() noexcept { is_locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait_until_free() const noexcept {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    const Clock::time_point spin_until = Clock::now() + 5us;
    while (is_locked_.load(std::memory_order_relaxed)) {
      // Not a yield, which would never let a holder of lower priority run.
      if (Clock::now() > spin_until) std::this_thread::sleep_for(5us);
    }
  }

  std::atomic<bool> is_locked_ = false;
};

}  // namespace frameledger::layer
