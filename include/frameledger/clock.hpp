// Clocks. A clock is any type whose now() gives nanoseconds, or a std::chrono time point or
// duration. One that also has reference_ns() gives raw ticks instead, and is scaled against that.
// One that has thread_cpu_ns() lets a nap between two polls be told from work.
// One whose is_real is true keeps pace with the system's clocks, so captures say when they began.
// now() must be safe to call from every thread that the recorder sees.
#pragma once

#include <cstdint>
#include <cstring>
#include <ctime>

#include "frameledger/detail/environment.hpp"
#include "frameledger/detail/platform.hpp"

#if defined(_WIN32)
union _LARGE_INTEGER;  // NOLINT(bugprone-reserved-identifier): the name that <windows.h> gives it
extern "C" __declspec(dllimport) int __stdcall QueryPerformanceCounter(_LARGE_INTEGER*);
extern "C" __declspec(dllimport) int __stdcall QueryPerformanceFrequency(_LARGE_INTEGER*);
#elif defined(__linux__)
#include <fcntl.h>
#include <unistd.h>
#endif

namespace frameledger {

using Ticks = std::uint64_t;

inline constexpr std::uint64_t ns_per_second = 1'000'000'000;

#if !defined(_WIN32)
namespace detail {
inline std::uint64_t read_clock_ns(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<Ticks>(time.tv_sec) * ns_per_second + static_cast<Ticks>(time.tv_nsec);
}
}  // namespace detail
#endif

/// The wall clock, in nanoseconds since 1970.
inline std::uint64_t unix_time_ns() noexcept {
#if defined(_WIN32)
  // The older C runtime has no timespec_get.
  return static_cast<std::uint64_t>(std::time(nullptr)) * ns_per_second;
#else
  return detail::read_clock_ns(CLOCK_REALTIME);
#endif
}

/// One moment on the system's two clocks. Zeros if it is not known.
struct SystemTime {
  std::uint64_t monotonic_ns = 0;
  std::uint64_t unix_ns = 0;
};

/// The system's monotonic clock, in nanoseconds.
struct MonotonicClock {
  static constexpr bool is_real = true;

  static Ticks now() noexcept {
#if defined(_WIN32)
    std::uint64_t count = 0;
    std::uint64_t hz = 1;
    QueryPerformanceCounter(reinterpret_cast<_LARGE_INTEGER*>(&count));
    QueryPerformanceFrequency(reinterpret_cast<_LARGE_INTEGER*>(&hz));
    return count / hz * ns_per_second + count % hz * ns_per_second / hz;
#else
    return detail::read_clock_ns(CLOCK_MONOTONIC);
#endif
  }
#if !defined(_WIN32)  // Windows counts it in steps of 16 ms
  /// How long the calling thread has run on a CPU.
  static std::uint64_t thread_cpu_ns() noexcept {
    return detail::read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  }
#endif
  static constexpr const char* name() noexcept { return "monotonic"; }
};

/// A clock that moves only when a test moves it.
class FakeClock {
 public:
  Ticks now() const noexcept { return now_ns_.load(); }
  /// A negative amount steps the clock back.
  template <class Integer>
  void advance_ns(Integer amount) noexcept {
    now_ns_.fetch_add(static_cast<Ticks>(amount));
  }
  void set_ns(Ticks now_ns) noexcept { now_ns_.store(now_ns); }
  static constexpr const char* name() noexcept { return "fake"; }

 private:
  detail::Shared<Ticks> now_ns_{};
};

/// A fake clock that also has a CPU time, for the frame's thread. advance_ns() passes time in which
/// that thread is blocked.
class FakeCpuClock : public FakeClock {
 public:
  void run_ns(std::uint64_t amount) noexcept {
    advance_ns(amount);
    cpu_ns_.fetch_add(amount);
  }
  std::uint64_t thread_cpu_ns() const noexcept { return cpu_ns_.load(); }

 private:
  detail::Shared<std::uint64_t> cpu_ns_{};
};

/// The CPU's own counter, and whether this system can be timed by it.
struct CpuCounter {
  static Ticks read() noexcept { return detail::read_cpu_counter(); }

  /// An x86 counter must run at one rate in every power state, and be the kernel's own choice.
  static bool x86_is_trusted(bool invariant, const char* clocksource) noexcept {
    return invariant && std::strcmp(clocksource, "tsc\n") == 0;
  }

#if FRAMELEDGER_GNU && defined(__linux__) && (defined(__x86_64__) || defined(__i386__))
  static bool trusted() noexcept {
    constexpr std::uint32_t power_leaf = 0x80000007;
    const bool invariant = cpuid(0x80000000).eax >= power_leaf && (cpuid(power_leaf).edx & 0x100U);
    // Not fopen, which allocates.
    const int file = ::open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                            O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char clocksource[32] = "";
    const bool known = ::read(file, clocksource, sizeof clocksource - 1) > 0;
    ::close(file);
    return known && x86_is_trusted(invariant, clocksource);
  }

 private:
  struct Registers {
    std::uint32_t eax, ebx, ecx, edx;
  };
  static Registers cpuid(std::uint32_t leaf) noexcept {
    Registers out{};
    __asm__("cpuid"
            : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx)
            : "a"(leaf), "c"(0));
    return out;
  }
#elif FRAMELEDGER_GNU && defined(__linux__) && defined(__aarch64__)
  /// The architecture fixes the rate, and is the same for all cores.
  static bool trusted() noexcept { return true; }
#else
  static bool trusted() noexcept { return false; }
#endif
};

/// Reads `Counter` where it is trusted, and the monotonic clock otherwise, or if the environment
/// has FRAMELEDGER_CLOCK=monotonic. It decides at its first reading.
template <class Counter>
class CounterClock {
 public:
  static constexpr bool is_real = true;

  Ticks now() noexcept {
    if (source_.load() == Source::counter) return Counter::read();
    return decide_and_read();
  }
  static Ticks reference_ns() noexcept { return MonotonicClock::now(); }
#if !defined(_WIN32)
  static std::uint64_t thread_cpu_ns() noexcept { return MonotonicClock::thread_cpu_ns(); }
#endif
  /// True when now() gives nanoseconds, which need no scale.
  bool counts_ns() const noexcept { return source_.load() == Source::monotonic; }
  const char* name() const noexcept { return counts_ns() ? MonotonicClock::name() : "cpu-counter"; }
  /// Forces the fallback. Call it while no capture runs.
  void use_monotonic() noexcept { source_.store(Source::monotonic); }

 private:
  enum class Source : std::uint8_t { undecided, counter, monotonic };

  FRAMELEDGER_NOINLINE Ticks decide_and_read() noexcept {
    if (source_.load() == Source::undecided) {
      const char* wish = detail::environment("FRAMELEDGER_CLOCK");
      const bool forced = std::strcmp(wish, MonotonicClock::name()) == 0;
      source_.store(!forced && Counter::trusted() ? Source::counter : Source::monotonic);
    }
    return counts_ns() ? MonotonicClock::now() : Counter::read();
  }

  detail::Shared<Source> source_{};
};

using DefaultClock = CounterClock<CpuCounter>;

namespace detail {

template <class Reading>
Ticks to_ticks(Reading reading) noexcept {
  if constexpr (requires { reading.time_since_epoch(); }) {
    return to_ticks(reading.time_since_epoch());
  } else if constexpr (requires { reading.count(); }) {
    using Period = typename Reading::period;
    constexpr auto ns_per_count = static_cast<std::intmax_t>(ns_per_second) * Period::num;
    static_assert(ns_per_count % Period::den == 0, "a clock's unit is whole nanoseconds");
    return static_cast<Ticks>(reading.count() * (ns_per_count / Period::den));
  } else {
    return static_cast<Ticks>(reading);
  }
}

}  // namespace detail
}  // namespace frameledger
