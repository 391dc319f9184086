// One value for each frame or sample.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace frameledger::analysis {

/// What a cell holds when its value is unknown.
inline constexpr std::int64_t absent = -1;

/// Non-negative integers, or `absent`. They take four bytes each until one needs more, which
/// halves the memory of a capture: hardly any time in a frame reaches 4.29 s.
class Column {
 public:
  std::size_t size() const { return is_wide_ ? wide_.size() : narrow_.size(); }
  bool empty() const { return size() == 0; }
  void reserve(std::size_t count) { is_wide_ ? wide_.reserve(count) : narrow_.reserve(count); }

  std::int64_t operator[](std::size_t row) const {
    return is_wide_ ? wide_[row] : decode(narrow_[row]);
  }

  void push_back(std::int64_t value) {
    if (!is_wide_ && value <= narrow_max) {
      narrow_.push_back(static_cast<std::uint32_t>(value + 1));
    } else {
      if (!is_wide_) widen();
      wide_.push_back(value);
    }
  }

  void drop_first(std::size_t count) {
    const auto drop = [count](auto& values) {
      if (values.empty()) return;
      values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(count));
    };
    drop(narrow_);
    drop(wide_);
  }

  /// Calls `visit(value)` for rows [first, last), absent ones included.
  template <class Visit>
  void for_each(std::size_t first, std::size_t last, Visit visit) const {
    if (is_wide_) {
      for (std::size_t row = first; row < last; ++row) visit(wide_[row]);
    } else {
      for (std::size_t row = first; row < last; ++row) visit(decode(narrow_[row]));
    }
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for_each(0, size(), visit);
  }

 private:
  static constexpr std::int64_t narrow_max = std::numeric_limits<std::uint32_t>::max() - 1;
  static std::int64_t decode(std::uint32_t stored) { return std::int64_t{stored} - 1; }

  void widen() {
    wide_.reserve(narrow_.capacity());
    for (const std::uint32_t stored : narrow_) wide_.push_back(decode(stored));
    narrow_ = std::vector<std::uint32_t>();
    is_wide_ = true;
  }

  std::vector<std::uint32_t> narrow_;
  std::vector<std::int64_t> wide_;
  bool is_wide_ = false;
};

/// Rows [first, last).
struct Rows {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t size() const { return last - first; }
};

}  // namespace frameledger::analysis
