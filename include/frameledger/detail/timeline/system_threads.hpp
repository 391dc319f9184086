// What the system knows about threads. None of it allocates.
#pragma once

#include <cstdint>

#include "frameledger/detail/platform.hpp"

#if defined(_WIN32)
extern "C" {
__declspec(dllimport) void* __stdcall OpenThread(unsigned long, int, unsigned long);
__declspec(dllimport) unsigned long __stdcall WaitForSingleObject(void*, unsigned long);
__declspec(dllimport) int __stdcall CloseHandle(void*);
}
#else
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#if defined(__linux__)
#include <sys/syscall.h>
#endif
#endif

namespace frameledger::detail {

/// Never 0. A later thread may get the id of one that has ended.
inline std::uint64_t system_thread_id() noexcept {
#if defined(__linux__)
  return static_cast<std::uint64_t>(syscall(SYS_gettid));
#else
  return this_thread();
#endif
}

/// The id as other tools show it, or 0 if this is not such an id.
constexpr std::uint32_t shown_thread_id([[maybe_unused]] std::uint64_t id) noexcept {
#if defined(__linux__) || defined(_WIN32)
  return static_cast<std::uint32_t>(id);
#else
  return 0;
#endif
}

/// False where the system cannot tell.
inline bool has_thread_ended([[maybe_unused]] std::uint64_t id) noexcept {
#if defined(__linux__)
  const int before = errno;
  const bool ended = sched_getscheduler(static_cast<pid_t>(id)) < 0 && errno == ESRCH;
  errno = before;
  return ended;
#elif defined(_WIN32)
  constexpr unsigned long synchronize = 0x00100000;
  void* const thread = OpenThread(synchronize, 0, static_cast<unsigned long>(id));
  if (thread == nullptr) return true;
  const bool ended = WaitForSingleObject(thread, 0) == 0;
  CloseHandle(thread);
  return ended;
#else
  return false;
#endif
}

/// The calling thread's name. Empty on Windows, where asking for it allocates.
inline void read_thread_name(char (&name)[64]) noexcept {
  name[0] = 0;
#if (defined(__linux__) && defined(_GNU_SOURCE)) || defined(__APPLE__)
  pthread_getname_np(pthread_self(), name, sizeof name);
#endif
}

}  // namespace frameledger::detail
