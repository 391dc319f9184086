// A wait with a timeout, for APIs that have none of their own that is portable.
#pragma once

#include <cstdint>
#include <ctime>

#include "frameledger/clock.hpp"
#include "frameledger/result.hpp"

#if defined(_WIN32)
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long);  // as <windows.h> has it
#endif

namespace frameledger::gpu {

/// Calls `poll()` until it gives something other than Error::timeout, or the time is up. With a
/// timeout of 0 it calls it once, and neither sleeps nor reads a clock.
template <class Poll>
Result poll_until(std::uint64_t timeout_ns, Poll&& poll) noexcept {
  Result status = poll();
  if (status.error != Error::timeout || timeout_ns == 0) return status;
  const std::uint64_t began_ns = MonotonicClock::now();
  while (status.error == Error::timeout && MonotonicClock::now() - began_ns < timeout_ns) {
#if defined(_WIN32)
    Sleep(1);
#else
    const timespec pause{0, 100'000};
    nanosleep(&pause, nullptr);
#endif
    status = poll();
  }
  return status;
}

}  // namespace frameledger::gpu
