// Between two frames, a timer's data and code leave the caches and the TLB. Each call would meet
// its misses one after another, so it first asks for all that it will need, and they overlap.
#pragma once

#include <cstddef>
#include <cstring>

#include "frameledger/detail/platform.hpp"

namespace frameledger::gpu {

/// Tables are fetched this far. The processor follows a longer walk by itself.
inline constexpr std::size_t prefetched_names = 64;

/// Starts to fetch the first `Bytes` of `object`, or all of it if it is smaller.
template <std::size_t Bytes, class T, std::size_t Offset = 0>
FRAMELEDGER_INLINE void prefetch_front(const T& object) noexcept {
  if constexpr (Offset < Bytes && Offset < sizeof(T)) {
    detail::prefetch(reinterpret_cast<const char*>(&object) + Offset);
    prefetch_front<Bytes, T, Offset + 64>(object);
  }
}

/// The same for a table with an entry for each name. Names count from 1.
template <class Entry, std::size_t Size>
FRAMELEDGER_INLINE void prefetch_names(const Entry (&table)[Size]) noexcept {
  prefetch_front<(1 + prefetched_names) * sizeof(Entry)>(table);
}

/// Starts to fetch a function of about this size into the second-level cache. A pointer to a member
/// begins with the address of its code, and to prefetch a wrong address does no harm.
template <std::size_t Bytes, class Function>
FRAMELEDGER_INLINE void prefetch_code([[maybe_unused]] Function function) noexcept {
#if FRAMELEDGER_GNU
  const char* code = nullptr;
  std::memcpy(static_cast<void*>(&code), static_cast<const void*>(&function), sizeof code);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < Bytes; at += 64) __builtin_prefetch(code + at, 0, 2);
#endif
}

}  // namespace frameledger::gpu
