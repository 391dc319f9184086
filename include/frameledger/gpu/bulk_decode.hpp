// Decodes a frame in which every pass is ordinary, two passes at a time. It is only a faster way:
// whatever it declines, Decoder takes pass by pass.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/gpu/block.hpp"
#include "frameledger/span.hpp"

#if defined(__has_builtin)
#if __has_builtin(__builtin_shufflevector) && defined(__x86_64__) && !defined(_WIN32)
#define FRAMELEDGER_BULK __attribute__((noinline, target("avx2")))
#define FRAMELEDGER_BULK_RUNS_HERE __builtin_cpu_supports("avx2")
#elif __has_builtin(__builtin_shufflevector) && defined(__aarch64__)
#define FRAMELEDGER_BULK __attribute__((noinline))
#define FRAMELEDGER_BULK_RUNS_HERE true
#endif
#endif

namespace frameledger::gpu {

/// A stamp whose place is known, and what all spans of its frame share.
struct Origin {
  std::uint64_t ticks;
  std::int64_t ns;
  std::uint32_t serial;
  std::uint8_t queue;
};

struct BulkInput {
  const PassRecord* records;
  const Stamp* stamps;
  std::size_t passes;
  const TickRate& rate;
  const Origin& origin;  ///< the start of the frame
  std::uint64_t frame_end_ticks;
};

#if defined(FRAMELEDGER_BULK)

static_assert(std::endian::native == std::endian::little && sizeof(Span) == 32 &&
              offsetof(Span, label) == 28 && offsetof(Span, queue) == 31 &&
              offsetof(PassRecord, state) == 3);

FRAMELEDGER_BULK inline bool decode_in_twos(const BulkInput& in, Span* out) noexcept {
  using Words = std::uint64_t __attribute__((vector_size(32)));
  using Reals = double __attribute__((vector_size(32)));
  using Two = std::uint64_t __attribute__((vector_size(16)));
  // Added to this, a double holds a whole number in its low bits, rounded to the nearest.
  constexpr double shifter = 0x1p52;
  constexpr auto shifter_bits = std::bit_cast<std::uint64_t>(shifter);
  const auto origin_ns = static_cast<std::uint64_t>(in.origin.ns);
  const Words origin = Words{} + in.origin.ticks;
  const Words frame_end = Words{} + in.frame_end_ticks;
  const Words offset = Words{origin_ns, origin_ns, 0, 0} - shifter_bits;
  const double period_ns = in.rate.period_ns;
  // A record's first word is a span's last, but for its state where the queue goes.
  const std::uint64_t queue = std::uint64_t{in.origin.queue} << 56U;
  const std::uint64_t identity =
      (std::uint64_t{PassRecord::whole} << 56U ^ queue) | in.origin.serial;

  Words differences{};
  Words available = ~Words{};
  Two any_state{};
  const PassRecord* record = in.records;
  const Stamp* stamp = in.stamps;
  for (const Span* const end = out + in.passes; out != end; out += 2, record += 2, stamp += 4) {
    Words first;  // start, available, end, available
    Words second;
    std::memcpy(&first, stamp, sizeof first);
    std::memcpy(&second, stamp + 2, sizeof second);
    available &= first & second;
    const Words ticks = __builtin_shufflevector(first, second, 0, 4, 2, 6);  // two starts, two ends
    const Words lengths = ticks - __builtin_shufflevector(origin, ticks, 0, 1, 4, 5);
    differences |= lengths | (frame_end - ticks);
    const Words ns =
        Words((Reals(lengths | shifter_bits) - shifter) * period_ns + shifter) + offset;

    const Two words =
        Two{detail::word_at<std::uint64_t>(reinterpret_cast<const char*>(record)),
            detail::word_at<std::uint64_t>(reinterpret_cast<const char*>(record + 1))};
    const Two tails = (words << 32U) ^ identity;
    any_state |= tails ^ queue;
    const Words rest = __builtin_shufflevector(
        ns, __builtin_shufflevector(tails, tails, 0, 1, -1, -1), 2, 3, 4, 5);
    const Words first_span = __builtin_shufflevector(ns, rest, 0, 4, 2, 6);
    const Words second_span = __builtin_shufflevector(ns, rest, 1, 5, 3, 7);
    std::memcpy(out, &first_span, sizeof first_span);
    std::memcpy(out + 1, &second_span, sizeof second_span);
  }
  // A stamp that is 0, runs backwards, has wrapped or is outside the frame makes a difference
  // negative.
  const std::uint64_t widest = differences[0] | differences[1] | differences[2] | differences[3];
  return widest >> detail::smaller(in.rate.valid_bits - 1, 32U) == 0 &&
         (available[1] & available[3]) != 0 && (any_state[0] | any_state[1]) >> 56U == 0;
}

/// Returns how many of the passes it has decoded into `out`: an even number, and 0 if it declines.
FRAMELEDGER_INLINE std::size_t decode_in_bulk(BulkInput in, Span* out) noexcept {
  in.passes &= ~std::size_t{1};
  const bool fits = in.rate.period_ns < 0x1p19;  // so that nanoseconds stay below the shifter
  return in.passes != 0 && fits && FRAMELEDGER_BULK_RUNS_HERE && decode_in_twos(in, out) ? in.passes
                                                                                         : 0;
}

#undef FRAMELEDGER_BULK
#undef FRAMELEDGER_BULK_RUNS_HERE

#else

inline std::size_t decode_in_bulk(BulkInput /*in*/, Span* /*out*/) noexcept { return 0; }

#endif

}  // namespace frameledger::gpu
