// One frame's CPU spans: as they are kept, and as they are read.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/timeline/names.hpp"

namespace frameledger::detail {

/// A frame is a list of these. Nothing is converted until the frame is read, which most never are.
///
///   a span     `begin` is its event. `end` is its end's time, and below that its parent's index
///   a thread   `begin` is thread_tag, and `end` a ThreadKey. Its spans follow, in pre-order
///   a stretch  `begin` is stretch_tag at the time when the thread `end` took the frame
struct PackedSpan {
  Event begin;
  Event end;

  static constexpr Tag thread_tag = name_mask;
  static constexpr Tag stretch_tag = name_mask - 1;
  /// In `begin`: the span began in an earlier frame.
  static constexpr Tag carried_flag = end_flag;

  /// 0 for a span that was taken out. Its children then belong to its parent.
  LabelId name() const noexcept { return static_cast<LabelId>(begin & name_mask); }
  std::uint32_t parent() const noexcept { return tag_of(end); }
  bool is_span() const noexcept { return name() != 0 && name() < stretch_tag; }
  bool is_carried() const noexcept { return (begin & carried_flag) != 0; }
  Event own_event() const noexcept { return begin & ~Event{carried_flag}; }
};

struct FrameHeader {
  std::uint64_t serial;
  std::uint64_t start_ns;
  std::uint64_t interval_ns;
  Event began;
  std::int64_t ticks;
  std::uint32_t size;  ///< in PackedSpans
  /// How many frames it stands for in the even sample. 0 if it is no part of that.
  std::uint32_t weight;

  /// Ticks since the frame began, cut to the frame.
  std::int64_t begin_of(const PackedSpan& span) const noexcept {
    return span.is_carried() ? 0 : within(span.begin);
  }
  std::int64_t within(Event event) const noexcept {
    return smaller(larger<std::int64_t>(ticks_between(began, event), 0), ticks);
  }
  std::uint64_t ns(std::int64_t amount) const noexcept {
    if (amount >= ticks) return interval_ns;
    const double ns_per_tick = static_cast<double>(interval_ns) / static_cast<double>(ticks);
    return static_cast<std::uint64_t>(static_cast<double>(amount) * ns_per_tick);
  }
};

inline constexpr std::uint8_t max_span_depth = 255;

/// A row of the CPU table. At depth 0 it is the stretch for which its thread had the frame.
struct CpuRow {
  static constexpr std::uint8_t began_before = 1;
  static constexpr std::uint8_t went_on = 2;

  ThreadKey thread;
  std::uint64_t offset_ns;  ///< from the start of the frame
  std::uint64_t duration_ns;
  LabelId name;
  std::uint8_t depth;
  std::uint8_t cut;
};

/// Takes a frame's PackedSpans one by one, wherever they lie, and calls `visit(const CpuRow&)`.
/// Whatever the clock did, a row lies within its parent, and after the sibling before it.
class FrameDecoder {
 public:
  explicit FrameDecoder(const FrameHeader& header) noexcept : header_(header) {}

  template <class Visit>
  void add(const PackedSpan& span, Visit&& visit) {
    const std::uint32_t index = next_++;
    if (span.name() == PackedSpan::stretch_tag) {
      const std::uint64_t at_ns = header_.ns(header_.within(span.begin));
      end_stretch(at_ns, visit);
      stretch_ = {span.end, at_ns, 0, 0, 0, 0};
      has_stretch_ = true;
    } else if (span.name() == PackedSpan::thread_tag) {
      end_stretch(header_.interval_ns, visit);
      thread_ = span.end;
      depth_ = 0;
      open_[0] = {0, 0, header_.interval_ns};
    } else {
      while (depth_ != 0 && open_[depth_].index > span.parent()) --depth_;
      if (span.is_span()) add_span(span, index, visit);
    }
    if (next_ == header_.size) end_stretch(header_.interval_ns, visit);
  }

  /// How many spans were left out so far, because they lay below max_span_depth.
  std::uint32_t too_deep() const noexcept { return too_deep_; }

 private:
  struct Open {
    std::uint32_t index;
    std::uint64_t free_from_ns;
    std::uint64_t end_ns;
  };

  template <class Visit>
  void add_span(const PackedSpan& span, std::uint32_t index, Visit& visit) {
    const std::int64_t end = ticks_between(header_.began, span.end);
    if (span.is_carried() && end <= 0) return;
    if (depth_ == max_span_depth) return static_cast<void>(++too_deep_);
    Open& parent = open_[depth_];
    const std::uint64_t from_ns = thread_ == fiber_thread ? 0 : parent.free_from_ns;
    const std::uint64_t begin_ns =
        smaller(larger(header_.ns(header_.begin_of(span)), from_ns), parent.end_ns);
    const std::uint64_t end_ns =
        smaller(larger(header_.ns(header_.within(span.end)), begin_ns), parent.end_ns);
    parent.free_from_ns = end_ns;
    open_[++depth_] = {index, begin_ns, end_ns};
    const bool before = span.is_carried() || ticks_between(header_.began, span.begin) < 0;
    const int cut =
        (before ? CpuRow::began_before : 0) | (end > header_.ticks ? CpuRow::went_on : 0);
    visit(CpuRow{thread_, begin_ns, end_ns - begin_ns, span.name(), depth_,
                 static_cast<std::uint8_t>(cut)});
  }

  template <class Visit>
  void end_stretch(std::uint64_t at_ns, Visit& visit) {
    if (!has_stretch_) return;
    has_stretch_ = false;
    stretch_.duration_ns = at_ns - smaller(at_ns, stretch_.offset_ns);
    if (stretch_.duration_ns != 0 || header_.interval_ns == 0) visit(stretch_);
  }

  FrameHeader header_;
  std::uint32_t next_ = 0;
  std::uint32_t too_deep_ = 0;
  ThreadKey thread_ = 0;
  CpuRow stretch_{};
  bool has_stretch_ = false;
  std::uint8_t depth_ = 0;
  Open open_[1 + max_span_depth]{};
};

/// A frame in one piece.
template <std::size_t Capacity>
struct PackedFrame {
  static_assert(Capacity <= 0x10000, "a parent's index has 16 bits");

  FrameHeader header;
  PackedSpan spans[Capacity];
};

}  // namespace frameledger::detail
