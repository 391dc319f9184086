// Checks and packs a frame in which every pass is ordinary, eight passes at a time. It is only a
// faster way: whatever it declines, Decoder takes pass by pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/gpu/block.hpp"
#include "frameledger/gpu/frame_spans.hpp"

#if defined(__has_builtin)
#if __has_builtin(__builtin_shufflevector) && defined(__x86_64__) && !defined(_WIN32)
#define FRAMELEDGER_VECTORS __attribute__((target("avx2")))
#define FRAMELEDGER_VECTORS_RUN_HERE __builtin_cpu_supports("avx2")
#elif __has_builtin(__builtin_shufflevector) && defined(__AARCH64EL__)
#define FRAMELEDGER_VECTORS
#define FRAMELEDGER_VECTORS_RUN_HERE true
#endif
#endif

namespace frameledger::gpu {

static_assert(sizeof(PassRecord) == sizeof(PassName) &&
              offsetof(PassRecord, depth) == offsetof(PassName, depth));

#if defined(FRAMELEDGER_VECTORS)

FRAMELEDGER_VECTORS FRAMELEDGER_HOT inline bool pack_groups(const PassRecord* records,
                                                            Stamp* stamps, std::size_t passes,
                                                            bool nested, SpanCell* out) noexcept {
  using Pair = std::uint64_t __attribute__((vector_size(32)));  // start, available, end, available
  using Eight = std::uint32_t __attribute__((vector_size(32)));
  const std::uint64_t first = stamps[0].ticks;
  const std::uint64_t last = stamps[1].ticks;
  const Pair origin{first, 1, first, 1};
  const Eight frame_end = Eight{} + static_cast<std::uint32_t>(last - first);
  stamps += 2;
  for (const Pair filler{last, 1, last, 1}; passes % passes_a_group != 0; ++passes) {
    std::memcpy(stamps + 2 * passes, &filler, sizeof filler);
  }

  Pair offset_bits{};
  Eight negative{};  // in the top bits
  Eight out_of_order{};
  Eight starts_before{};
  for (; passes != 0; passes -= passes_a_group) {
    Eight pairs[passes_a_group];
#pragma GCC unroll 8
    for (Eight& offsets : pairs) {
      Pair pair;
      std::memcpy(&pair, stamps, sizeof pair);
      stamps += 2;
      offset_bits |= pair - origin;
      offsets = Eight(pair - origin);
    }
#define FRAMELEDGER_EVEN(a, b) __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14)
    // Each holds four starts, then their ends.
    const Eight low = FRAMELEDGER_EVEN(FRAMELEDGER_EVEN(pairs[0], pairs[1]),
                                       FRAMELEDGER_EVEN(pairs[2], pairs[3]));
    const Eight high = FRAMELEDGER_EVEN(FRAMELEDGER_EVEN(pairs[4], pairs[5]),
                                        FRAMELEDGER_EVEN(pairs[6], pairs[7]));
#undef FRAMELEDGER_EVEN
    const Eight starts = __builtin_shufflevector(low, high, 0, 1, 2, 3, 8, 9, 10, 11);
    const Eight ends = __builtin_shufflevector(low, high, 4, 5, 6, 7, 12, 13, 14, 15);
    negative |= (ends - starts) | (frame_end - ends);
    out_of_order |=
        starts - __builtin_shufflevector(starts_before, starts, 7, 8, 9, 10, 11, 12, 13, 14);
    starts_before = starts;
    std::memcpy(out++, &starts, sizeof starts);
    std::memcpy(out++, &ends, sizeof ends);
    std::memcpy(static_cast<void*>(out++), records, sizeof *out);
    records += passes_a_group;
  }
  // A stamp that is 0, has wrapped or lies before the frame has an offset with high bits.
  constexpr std::uint64_t high_bits = ~std::uint64_t{0} << 31U;
  constexpr std::uint64_t all_bits = ~std::uint64_t{0};
  if (nested) negative |= out_of_order;
  const Pair faults =
      (offset_bits & Pair{high_bits, all_bits, high_bits, all_bits}) | Pair(negative >> 31U);
  return (faults[0] | faults[1] | faults[2] | faults[3]) == 0;
}

/// `stamps` starts with a sound whole-frame pair, and `records` with the first pass. Both have room
/// for a whole last group. False if it declines.
FRAMELEDGER_INLINE bool pack(const PassRecord* records, Stamp* stamps, std::size_t passes,
                             const TickRate& rate, bool nested, SpanCell* out) noexcept {
  constexpr double slowest_period_ns = FrameHead::longest_ns >> 32U;
  const std::uint64_t frame_ticks = stamps[1].ticks - stamps[0].ticks;
  return passes >= cells_a_group && FRAMELEDGER_LIKELY(stamps[1].ticks >= stamps[0].ticks) &&
         FRAMELEDGER_LIKELY(frame_ticks >> detail::smaller(rate.valid_bits - 1, 31U) == 0) &&
         FRAMELEDGER_LIKELY(rate.period_ns < slowest_period_ns) &&
         FRAMELEDGER_LIKELY(FRAMELEDGER_VECTORS_RUN_HERE) &&
         pack_groups(records, stamps, passes, nested, out);
}

#undef FRAMELEDGER_VECTORS
#undef FRAMELEDGER_VECTORS_RUN_HERE

#else

inline bool pack(const PassRecord* /*records*/, Stamp* /*stamps*/, std::size_t /*passes*/,
                 const TickRate& /*rate*/, bool /*nested*/, SpanCell* /*out*/) noexcept {
  return false;
}

#endif

}  // namespace frameledger::gpu
