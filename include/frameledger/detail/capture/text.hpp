// Puts a capture's text together. It takes only a buffer from fmt, since the first fmt::format_to
// in a source file adds seconds to its build, and the file that writes captures is the host's.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "frameledger/detail/platform.hpp"
#include "frameledger/escape.hpp"

namespace frameledger::detail {

/// Large enough that a stream's header does not allocate.
using Text = fmt::basic_memory_buffer<char, 16384>;

inline std::string_view view(const Text& text) noexcept { return {text.data(), text.size()}; }

struct Fixed {
  double value;
  int decimals;
};
struct Significant {
  double value;
  int digits;
};

template <class... Arguments>
FRAMELEDGER_NOINLINE void put_chars(Text& out, Arguments... arguments) {
  char digits[400];  // any double, with no exponent
  out.append(digits, std::to_chars(digits, digits + sizeof digits, arguments...).ptr);
}

FRAMELEDGER_NOINLINE inline void put_piece(Text& out, std::string_view text) { out.append(text); }
inline void put_piece(Text& out, std::integral auto number) { put_chars(out, number); }
inline void put_piece(Text& out, double number) {
  put_chars(out, number, std::chars_format::fixed);
}
inline void put_piece(Text& out, Fixed number) {
  put_chars(out, number.value, std::chars_format::fixed, number.decimals);
}
inline void put_piece(Text& out, Significant number) {
  put_chars(out, number.value, std::chars_format::general, number.digits);
}

template <class... Pieces>
FRAMELEDGER_INLINE void put_pieces(Text& out, const Pieces&... pieces) {
  (put_piece(out, pieces), ...);
}

FRAMELEDGER_NOINLINE inline void put_escaped(Text& out, std::string_view text) {
  escape(text, [&out](std::string_view piece) { put_piece(out, piece); });
}

FRAMELEDGER_NOINLINE inline void put_number(Text& out, std::uint64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.data() + digits.size());
}

inline void put_cell(Text& out, std::uint64_t value) {
  out.push_back('\t');
  put_number(out, value);
}

}  // namespace frameledger::detail
