// Keeps a host's text one cell of plain text, in a file, a spreadsheet or a terminal.
#pragma once

#include <cstddef>
#include <string_view>

namespace frameledger {
namespace detail {

/// The length of the printable UTF-8 character that `text` starts with, or 0.
constexpr std::size_t printable_length(std::string_view text) noexcept {
  const auto byte = [text](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  unsigned code = lead & (0x7FU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte(at) & 0x3FU);
  }
  const unsigned lowest = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;  // C1 is control
  const bool line_break = code == 0x2028 || code == 0x2029;
  // These would turn the text after them around.
  const bool direction = code == 0x61C || code == 0x200E || code == 0x200F ||
                         (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x206F);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < lowest || code > 0x10FFFF || line_break || direction || surrogate ? 0 : length;
}

}  // namespace detail

/// Calls `put(piece)` with the escaped text, as docs/capture-format.md describes it. Without
/// `for_cell`, only what a terminal would act on is escaped.
template <class Put>
constexpr void escape(std::string_view text, Put&& put, bool for_cell = true) {
  using namespace std::string_view_literals;
  for (std::size_t at = 0; at < text.size();) {
    const char first = text[at];
    const bool misleads = first == '"' || first == '\\' ||
                          (at == 0 && "=+-@# "sv.find(first) != std::string_view::npos) ||
                          (at + 1 == text.size() && first == ' ');
    const std::size_t length = for_cell && misleads ? 0 : detail::printable_length(text.substr(at));
    if (length != 0) {
      put(text.substr(at, length));
    } else if (const std::size_t known = "\\\t\n\r"sv.find(first);
               known != std::string_view::npos) {
      put(R"(\\\t\n\r)"sv.substr(2 * known, 2));
    } else {
      constexpr std::string_view hex = "0123456789abcdef";
      const auto byte = static_cast<unsigned char>(first);
      const char piece[] = {'\\', 'x', hex[byte >> 4U], hex[byte & 0xFU]};
      put(std::string_view(piece, sizeof piece));
    }
    at += length == 0 ? 1 : length;
  }
}

}  // namespace frameledger
