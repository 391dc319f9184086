// What differs between compilers and systems on the hot path: inlining, atomics, thread identity.
#pragma once

#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#error "frameledger needs C++20: compile with -std=c++20 or /std:c++20"
#endif

#include <cstddef>
#include <cstdint>

#if defined(__GNUC__) || defined(__clang__)
#define FRAMELEDGER_GNU 1
#define FRAMELEDGER_INLINE __attribute__((always_inline)) inline
#define FRAMELEDGER_NOINLINE __attribute__((noinline))
#else
#include <intrin.h>

#include <atomic>
#define FRAMELEDGER_GNU 0
#define FRAMELEDGER_INLINE __forceinline
#define FRAMELEDGER_NOINLINE __declspec(noinline)
#endif

// For what each shared library must have a copy of, and must not export.
#if FRAMELEDGER_GNU && !defined(_WIN32)
#define FRAMELEDGER_HIDDEN __attribute__((visibility("hidden")))
#else
#define FRAMELEDGER_HIDDEN
#endif

#if defined(_WIN32)
// Declared as <windows.h> does, to keep that header and its macros out of the host's files.
extern "C" __declspec(dllimport) unsigned long __stdcall GetCurrentThreadId();
#elif !(defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)))
#include <pthread.h>
#endif

namespace frameledger::detail {

template <class T>
FRAMELEDGER_INLINE constexpr T smaller(T a, T b) noexcept {
  return b < a ? b : a;
}

template <class T>
FRAMELEDGER_INLINE constexpr T larger(T a, T b) noexcept {
  return a < b ? b : a;
}

/// Starts to fetch a cache line. GCC drops the call of a function that does nothing else, so those
/// that wrap it must be inlined too.
FRAMELEDGER_INLINE void prefetch([[maybe_unused]] const void* address) noexcept {
#if FRAMELEDGER_GNU
  __builtin_prefetch(address);
#endif
}

/// A number or pointer that several threads may touch. It stands in for std::atomic, whose header
/// costs more to compile than all of ours. It is trivial, so a static one starts as zero.
template <class T>
class Shared {
 public:
#if FRAMELEDGER_GNU
  FRAMELEDGER_INLINE T load() const noexcept { return read<__ATOMIC_RELAXED>(); }
  FRAMELEDGER_INLINE T acquire() const noexcept { return read<__ATOMIC_ACQUIRE>(); }
  FRAMELEDGER_INLINE void store(T to) noexcept { __atomic_store(&value_, &to, __ATOMIC_RELAXED); }
  FRAMELEDGER_INLINE void release(T to) noexcept { __atomic_store(&value_, &to, __ATOMIC_RELEASE); }
  FRAMELEDGER_INLINE T fetch_add(T amount) noexcept {
    return __atomic_fetch_add(&value_, amount, __ATOMIC_RELAXED);
  }
  T exchange(T to) noexcept { return __atomic_exchange_n(&value_, to, __ATOMIC_ACQ_REL); }
  /// Stores `to` if the value is `expected`. Otherwise loads the value into `expected`.
  FRAMELEDGER_INLINE bool replace(T& expected, T to) noexcept {
    return __atomic_compare_exchange(&value_, &expected, &to, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE);
  }
#else
  T load() const noexcept { return atomic().load(std::memory_order_relaxed); }
  T acquire() const noexcept { return atomic().load(std::memory_order_acquire); }
  void store(T to) noexcept { atomic().store(to, std::memory_order_relaxed); }
  void release(T to) noexcept { atomic().store(to, std::memory_order_release); }
  T fetch_add(T amount) noexcept { return atomic().fetch_add(amount, std::memory_order_relaxed); }
  T exchange(T to) noexcept { return atomic().exchange(to); }
  bool replace(T& expected, T to) noexcept {
    return atomic().compare_exchange_strong(expected, to);
  }
#endif

  /// For the only thread that writes: several times cheaper than fetch_add.
  FRAMELEDGER_INLINE void add_alone(T amount) noexcept { store(static_cast<T>(load() + amount)); }

  void raise_to(T floor) noexcept {
    for (T seen = load(); seen < floor && !replace(seen, floor);) {
    }
  }

 private:
#if FRAMELEDGER_GNU
  template <int Order>
  FRAMELEDGER_INLINE T read() const noexcept {
    T value;
    __atomic_load(&value_, &value, Order);
    return value;
  }
#else
  std::atomic_ref<T> atomic() const noexcept { return std::atomic_ref<T>(const_cast<T&>(value_)); }
#endif

  alignas(sizeof(T)) T value_;  // NOLINT(bugprone-sizeof-expression): T may be a pointer
};

/// A value that one thread uses like a plain one, while another may copy or overwrite it. It orders
/// nothing, and starts as zero.
template <class T>
class Relaxed {
 public:
  constexpr Relaxed() = default;
  Relaxed(T value) noexcept { value_.store(value); }  // NOLINT(google-explicit-constructor)
  Relaxed(const Relaxed&) = default;                  // only for a value that is not shared
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  Relaxed& operator=(const Relaxed& other) noexcept { return *this = other.value_.load(); }
  Relaxed& operator=(T value) noexcept {
    value_.store(value);
    return *this;
  }
  operator T() const noexcept { return value_.load(); }  // NOLINT(google-explicit-constructor)
  void operator+=(T amount) noexcept { *this = value_.load() + amount; }
  void operator-=(T amount) noexcept { *this = value_.load() - amount; }

  /// Returns the value, and leaves zero.
  T take() noexcept {
    const T value = value_.load();
    value_.store(T{});
    return value;
  }

 private:
  Shared<T> value_{};
};

/// These two read the bits, since -ffast-math lets a compiler assume that there is no NaN.
constexpr bool is_nan(const double& number) noexcept {
  return __builtin_bit_cast(std::uint64_t, number) << 1U > std::uint64_t{0x7FF} << 53U;
}
constexpr bool is_finite(const double& number) noexcept {
  return __builtin_bit_cast(std::uint64_t, number) << 1U < std::uint64_t{0x7FF} << 53U;
}

/// Only where CpuCounter::trusted().
FRAMELEDGER_INLINE std::uint64_t read_cpu_counter() noexcept {
  std::uint64_t ticks = 0;
#if FRAMELEDGER_GNU && defined(__linux__) && (defined(__x86_64__) || defined(__i386__))
  ticks = __builtin_ia32_rdtsc();
#elif FRAMELEDGER_GNU && defined(__linux__) && defined(__aarch64__)
  __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));  // isb keeps the reads in order
#endif
  return ticks;
}

/// Never 0, and the same in every shared library of a process.
using ThreadId = std::uintptr_t;

FRAMELEDGER_INLINE ThreadId this_thread() noexcept {
  // The assembly is volatile because a fiber can change threads between two calls.
#if defined(_WIN32)
  return GetCurrentThreadId();
#elif defined(__linux__) && defined(__x86_64__)
  ThreadId id = 0;
  __asm__ volatile("mov %%fs:0, %0" : "=r"(id));
  return id;
#elif defined(__linux__) && defined(__aarch64__)
  ThreadId id = 0;
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(id));
  return id;
#else
  return (ThreadId)pthread_self();  // an integer on some systems, a pointer on others
#endif
}

}  // namespace frameledger::detail
