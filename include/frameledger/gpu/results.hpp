// What a timer has read, as the host sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frameledger/detail/capture/span.hpp"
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
  std::string_view parent{};  ///< the label of the pass around it, or "frame"
  /// The same for each run of a pass, in every frame. One label under two parents has two ids.
  LabelId id = 0;
  std::uint32_t runs = 0;  ///< how often this pass ran in the frame, timed or not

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
    Iterator(const Span* span, const LabelTable* labels) noexcept : span_(span), labels_(labels) {}
    PassResult operator*() const noexcept { return result_of(*span_, *labels_); }
    Iterator& operator++() noexcept {
      ++span_;
      return *this;
    }
    bool operator==(const Iterator& other) const noexcept { return span_ == other.span_; }

   private:
    const Span* span_;
    const LabelTable* labels_;
  };

  Results(Result status = {}) noexcept : status_(status) {}  // NOLINT(google-explicit-constructor)
  Results(const Span* frame, std::span<const Span> passes, const LabelTable& labels) noexcept
      : frame_(frame), passes_(passes), labels_(&labels) {}

  explicit operator bool() const noexcept { return static_cast<bool>(status_); }
  Result status() const noexcept { return status_; }

  std::optional<PassResult> frame() const noexcept {
    if (frame_ == nullptr) return std::nullopt;
    return result_of(*frame_, *labels_);
  }

  std::size_t size() const noexcept { return passes_.size(); }
  bool empty() const noexcept { return passes_.empty(); }
  PassResult operator[](std::size_t index) const noexcept {
    return result_of(passes_[index], *labels_);
  }
  Iterator begin() const noexcept { return {passes_.data(), labels_}; }
  Iterator end() const noexcept { return {passes_.data() + size(), labels_}; }

 private:
  static PassResult result_of(const Span& span, const LabelTable& labels) noexcept {
    const auto text_of = [&](LabelId id) { return id == 0 ? "frame" : labels[id]; };
    return {text_of(span.label),
            span.depth,
            span.start_ns,
            span.end_ns(),
            span.own_ns == Span::unknown ? std::nullopt : std::optional(span.own_ns),
            span.depth == 0 ? "" : text_of(labels.parent(span.label)),
            span.label,
            static_cast<std::uint32_t>(span.runs)};
  }

  Result status_;
  const Span* frame_ = nullptr;
  std::span<const Span> passes_;
  const LabelTable* labels_ = nullptr;
};

}  // namespace frameledger::gpu
