// One GPU frame's spans as they are stored: a head, then its passes, in cells of 32 bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/gpu/intervals.hpp"
#include "frameledger/gpu/ticks.hpp"

namespace frameledger::gpu {

struct PassName {
  LabelId label;
  std::uint8_t depth;
};

/// Packed passes come in groups of three cells: their starts, their ends and their names. Times are
/// ticks from the start of the frame, and whoever reads them does the arithmetic. Each pass is
/// followed by its descendants, and those start in order.
inline constexpr std::size_t passes_a_group = 8;
inline constexpr std::size_t cells_a_group = 3;

struct FrameHead {
  enum Form : std::uint8_t {
    passes_only,  ///< the whole frame has no time
    plain,        ///< a Span for each pass
    packed,
  };
  static constexpr std::uint64_t longest_ns = (std::uint64_t{1} << 56U) - 1;  // two years

  std::int64_t start_ns;
  std::uint64_t fields;  ///< duration, queue and form. Bit-fields are written in pieces, and stall
  union {
    std::uint64_t busy_ns;  ///< if plain. May be Span::unknown
    double period_ns;       ///< if packed
  };
  std::uint32_t serial;
  std::uint16_t passes;
  std::uint16_t cells_before;  ///< in a store, how far back the head before this one is

  FRAMELEDGER_INLINE static FrameHead of(Form form, std::int64_t start_ns,
                                         std::uint64_t duration_ns, std::uint8_t queue,
                                         std::uint32_t serial, std::uint32_t passes) noexcept {
    const std::uint64_t fields = duration_ns << 8U | std::uint64_t{queue} << 2U | form;
    return {start_ns, fields, {Span::unknown}, serial, static_cast<std::uint16_t>(passes), 0};
  }

  FRAMELEDGER_INLINE std::uint64_t duration_ns() const noexcept { return fields >> 8U; }
  FRAMELEDGER_INLINE std::uint8_t queue() const noexcept { return fields >> 2U & 63U; }
  FRAMELEDGER_INLINE Form form() const noexcept { return static_cast<Form>(fields & 3U); }

  FRAMELEDGER_INLINE std::size_t cells() const noexcept {
    if (form() != packed) return 1 + std::size_t{passes};
    return 1 + (passes + passes_a_group - 1) / passes_a_group * cells_a_group;
  }
  FRAMELEDGER_INLINE std::size_t spans() const noexcept {
    return (form() == passes_only ? 0U : 1U) + passes;
  }
};

union SpanCell {
  FrameHead head;
  Span span;  ///< its serial and queue are in the head
  std::uint32_t ticks[passes_a_group];
  PassName names[passes_a_group];
};
static_assert(sizeof(SpanCell) == sizeof(Span));

/// Where a packed pass's group begins, in cells from the head.
constexpr std::size_t group_of(std::size_t pass) noexcept {
  return 1 + pass / passes_a_group * cells_a_group;
}

/// Gives each pass of the frame the label `ids[label]`. `cell(N)` is its Nth cell.
template <class Cell>
void relabel(const FrameHead& head, const LabelId* ids, Cell&& cell) noexcept {
  for (std::size_t pass = 0; pass < head.passes; ++pass) {
    LabelId& label = head.form() == FrameHead::packed
                         ? cell(group_of(pass) + 2).names[pass % passes_a_group].label
                         : cell(1 + pass).span.label;
    label = ids[label];
  }
}

/// A view of one frame's cells.
class FrameSpans {
 public:
  FrameSpans() = default;
  explicit FrameSpans(const SpanCell* cells) noexcept : cells_(cells) {}
  /// In a ring, only the first `adjacent` cells are at `cells`.
  FrameSpans(const SpanCell* cells, std::size_t adjacent, const SpanCell* rest) noexcept
      : cells_(cells), adjacent_(adjacent), rest_(rest) {}

  FRAMELEDGER_INLINE const FrameHead& head() const noexcept { return cells_->head; }
  FRAMELEDGER_INLINE std::size_t passes() const noexcept { return head().passes; }

  std::optional<Span> frame() const noexcept {
    const FrameHead& all = head();
    if (all.form() == FrameHead::passes_only) return std::nullopt;
    return span_of(all.start_ns, all.duration_ns(), is_packed() ? Span::unknown : all.busy_ns, {});
  }

  FRAMELEDGER_INLINE PassName name(std::size_t pass) const noexcept {
    if (is_packed()) return cell(group_of(pass) + 2).names[pass % passes_a_group];
    return {cell(1 + pass).span.label, cell(1 + pass).span.depth};
  }

  FRAMELEDGER_INLINE std::uint64_t duration_ns(std::size_t pass) const noexcept {
    if (!is_packed()) return cell(1 + pass).span.duration_ns;
    return static_cast<std::uint64_t>(to_ns(ticks(pass, 1) - ticks(pass, 0)));
  }

  Span pass(std::size_t pass) const noexcept {
    if (!is_packed()) {
      const Span& span = cell(1 + pass).span;
      return span_of(span.start_ns, span.duration_ns, span.own_ns, name(pass));
    }
    Span span = span_of(start_ns(pass), duration_ns(pass), 0, name(pass));
    IntervalUnion covered;
    for (std::size_t next = pass + 1; next < passes() && name(next).depth > span.depth; ++next) {
      if (name(next).depth != span.depth + 1) continue;
      const std::int64_t from_ns = start_ns(next);
      covered.add_within(from_ns, from_ns + static_cast<std::int64_t>(duration_ns(next)),
                         span.start_ns, span.end_ns());
    }
    span.own_ns = span.duration_ns - covered.busy_ns();
    return span;
  }

  /// Calls `visit(span)` for the whole frame, if it has a time, and then for each pass.
  template <class Visit>
  void for_each(Visit&& visit) const {
    if (const std::optional<Span> whole = frame()) visit(*whole);
    for (std::size_t index = 0; index < passes(); ++index) visit(pass(index));
  }

 private:
  FRAMELEDGER_INLINE const SpanCell& cell(std::size_t index) const noexcept {
    return index < adjacent_ ? cells_[index] : rest_[index - adjacent_];
  }

  FRAMELEDGER_INLINE bool is_packed() const noexcept { return head().form() == FrameHead::packed; }
  std::uint32_t ticks(std::size_t pass, std::size_t end) const noexcept {
    return cell(group_of(pass) + end).ticks[pass % passes_a_group];
  }
  std::int64_t to_ns(std::uint32_t count) const noexcept {
    return TickRate{head().period_ns}.to_ns(count);
  }
  std::int64_t start_ns(std::size_t pass) const noexcept {
    return head().start_ns + to_ns(ticks(pass, 0));
  }

  Span span_of(std::int64_t start_ns, std::uint64_t duration_ns, std::uint64_t own_ns,
               PassName name) const noexcept {
    return {start_ns, duration_ns, own_ns, head().serial, name.label, name.depth, head().queue()};
  }

  static constexpr SpanCell no_frame{};

  const SpanCell* cells_ = &no_frame;
  std::size_t adjacent_ = ~std::size_t{0};
  const SpanCell* rest_ = nullptr;
};

}  // namespace frameledger::gpu
