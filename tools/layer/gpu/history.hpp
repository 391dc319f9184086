// The latest values of an endless, numbered series.
#pragma once

#include <cstdint>
#include <vector>

namespace frameledger::layer {

/// Numbers count from 1. `Size` is a power of two.
template <class Value, std::size_t Size>
class History {
 public:
  /// The number that the next value gets.
  std::uint64_t end() const noexcept { return end_; }
  void add(Value value) noexcept { values_[end_++ % Size] = value; }

  /// Zeros for number 0, and for a value that is forgotten or yet to come.
  Value operator[](std::uint64_t number) const noexcept {
    return number != 0 && end_ - 1 - number < Size ? values_[number % Size] : Value{};
  }

 private:
  std::uint64_t end_ = 1;
  std::vector<Value> values_ = std::vector<Value>(Size);
};

}  // namespace frameledger::layer
