// Errors whose messages name what was wrong, made with no allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/detail/platform.hpp"
#include "frameledger/result.hpp"

namespace frameledger::detail {

/// Builds a message in static storage, where it stays until 16 more have been built.
class Explanation {
 public:
  Explanation() noexcept : text_(texts[used.fetch_add(1) % kept]) {}

  FRAMELEDGER_NOINLINE Explanation& operator<<(std::string_view piece) noexcept {
    size_ += piece.copy(text_ + size_, longest - size_);
    text_[size_] = '\0';
    return *this;
  }
  FRAMELEDGER_NOINLINE Explanation& operator<<(std::uint64_t number) noexcept {
    if (number >= 10) *this << number / 10;
    return *this << std::string_view("0123456789").substr(static_cast<std::size_t>(number % 10), 1);
  }

  Result of(Error error) const noexcept { return {error, 0, text_}; }

 private:
  static constexpr std::size_t kept = 16;
  static constexpr std::size_t longest = 319;
  static inline char texts[kept][longest + 1];
  static inline Shared<std::uint32_t> used;

  char* text_;
  std::size_t size_ = 0;
};

template <class... Pieces>
FRAMELEDGER_NOINLINE Result explain(Error error, Pieces... pieces) noexcept {
  Explanation text;
  return (text << ... << pieces).of(error);
}

}  // namespace frameledger::detail
