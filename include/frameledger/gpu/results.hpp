// What a timer has read, as the host sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "frameledger/gpu/frame_spans.hpp"
#include "frameledger/result.hpp"

namespace frameledger::gpu {

struct PassResult {
  std::string_view label;
  std::uint32_t depth;  ///< 0 for the whole frame, 1 for a pass, more for nested ones
  /// On the axis of an attached recorder while it runs, and otherwise from the timer's first frame.
  std::int64_t start_ns;
  std::int64_t end_ns;
  /// For a pass, the time that no child covers: absent where a child was not timed. For the whole
  /// frame, the union of its submissions, if those were timed.
  std::optional<std::uint64_t> self_ns;

  std::uint64_t duration_ns() const noexcept {
    return static_cast<std::uint64_t>(end_ns - start_ns);
  }
  double duration_us() const noexcept { return static_cast<double>(duration_ns()) / 1e3; }
};

/// The timed passes of one frame, in the order of their slots. A view: it is valid until the
/// timer reads again. It converts to false if resolve() failed.
template <class LabelTable>
class Results {
 public:
  class Iterator {
   public:
    Iterator(const FrameSpans& spans, std::size_t index, const LabelTable* labels) noexcept
        : spans_(spans), index_(index), labels_(labels) {}
    PassResult operator*() const noexcept { return result_of(spans_.pass(index_), *labels_); }
    Iterator& operator++() noexcept {
      ++index_;
      return *this;
    }
    bool operator==(const Iterator& other) const noexcept { return index_ == other.index_; }

   private:
    FrameSpans spans_;
    std::size_t index_;
    const LabelTable* labels_;
  };

  Results(Result status = {}) noexcept : status_(status) {}  // NOLINT(google-explicit-constructor)
  Results(const FrameSpans& spans, const LabelTable& labels) noexcept
      : spans_(spans), labels_(&labels) {}

  explicit operator bool() const noexcept { return static_cast<bool>(status_); }
  Result status() const noexcept { return status_; }

  std::optional<PassResult> frame() const noexcept {
    const std::optional<Span> whole = spans_.frame();
    if (!whole) return std::nullopt;
    return result_of(*whole, *labels_);
  }

  std::size_t size() const noexcept { return spans_.passes(); }
  bool empty() const noexcept { return size() == 0; }
  PassResult operator[](std::size_t index) const noexcept {
    return result_of(spans_.pass(index), *labels_);
  }
  Iterator begin() const noexcept { return {spans_, 0, labels_}; }
  Iterator end() const noexcept { return {spans_, size(), labels_}; }

 private:
  static PassResult result_of(const Span& span, const LabelTable& labels) noexcept {
    return {span.depth == 0 ? "frame" : labels[span.label], span.depth, span.start_ns,
            span.end_ns(),
            span.own_ns == Span::unknown ? std::nullopt : std::optional(span.own_ns)};
  }

  Result status_;
  FrameSpans spans_;
  const LabelTable* labels_ = nullptr;
};

}  // namespace frameledger::gpu
