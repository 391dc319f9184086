#include "analysis/text.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <frameledger/escape.hpp>

namespace frameledger::analysis {
namespace {

std::string escape_to_string(std::string_view bytes, bool for_cell) {
  std::string text;
  escape(
      bytes, [&text](std::string_view piece) { text += piece; }, for_cell);
  return text;
}

}  // namespace

std::string escaped(std::string_view bytes) { return escape_to_string(bytes, true); }
std::string printable(std::string_view bytes) { return escape_to_string(bytes, false); }

std::string printable_path(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return printable(std::string(text.begin(), text.end()));
}

std::string unescaped(std::string_view cell) {
  std::string bytes;
  while (!cell.empty()) {
    const std::size_t letter = cell.size() >= 2 && cell[0] == '\\'
                                   ? std::string_view("\\tnr").find(cell[1])
                                   : std::string_view::npos;
    unsigned char byte = 0;
    if (letter != std::string_view::npos) {
      bytes += "\\\t\n\r"[letter];
      cell.remove_prefix(2);
    } else if (cell.size() >= 4 && cell.starts_with("\\x") &&
               std::from_chars(cell.data() + 2, cell.data() + 4, byte, 16).ptr == cell.data() + 4) {
      bytes += static_cast<char>(byte);
      cell.remove_prefix(4);
    } else {
      bytes += cell[0];
      cell.remove_prefix(1);
    }
  }
  return bytes;
}

std::string format_ms(double ns) {
  const double size = std::abs(ns);
  return fmt::format("{:.{}f}", ns / 1e6, size >= 100e6 ? 1 : size >= 1e6 || size == 0 ? 2 : 3);
}

}  // namespace frameledger::analysis
