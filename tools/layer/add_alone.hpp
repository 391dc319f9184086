// Counts that any thread may read, but only one at a time changes.
#pragma once

#include <atomic>
#include <cstdint>

namespace frameledger::layer {

/// Several times cheaper than `count += amount`.
template <class Count>
void add_alone(std::atomic<Count>& count, std::int64_t amount) noexcept {
  count.store(count.load(std::memory_order_relaxed) + static_cast<Count>(amount),
              std::memory_order_release);
}

}  // namespace frameledger::layer
