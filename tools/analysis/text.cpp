#include "analysis/text.hpp"

#include <fmt/format.h>

#include <algorithm>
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

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string escaped(std::string_view bytes) { return escape_to_string(bytes, true); }
std::string printable(std::string_view bytes) { return escape_to_string(bytes, false); }

std::string printable_path(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return printable(std::string(text.begin(), text.end()));
}

std::string printable_nesting(std::span<const std::string_view> names) {
  constexpr std::size_t outer = 2;
  constexpr std::size_t inner = 4;
  if (names.size() > outer + inner + 1) {
    return printable_nesting(names.first(outer)) + " > ... > " +
           printable_nesting(names.last(inner));
  }
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i)
    text += (i == 0 ? "" : " > ") + printable(names[i]);
  return text;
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
      const std::string_view plain = cell.substr(0, cell.find('\\', 1));
      bytes += plain;
      cell.remove_prefix(plain.size());
    }
  }
  return bytes;
}

std::string_view without_prefix(std::string_view name, std::string_view kind) {
  const std::string_view rest = name.substr(std::min(name.size(), kind.size()));
  const bool is_in_columns = kind == "scope" || kind == "counter";
  const bool has_it =
      name.starts_with(kind) && (rest.starts_with(':') || (rest.starts_with('_') && is_in_columns));
  return has_it ? rest.substr(1) : name;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) {
  return std::equal(text.begin(), text.end(), lower_case.begin(), lower_case.end(),
                    [](char a, char b) { return lower(a) == b; });
}

std::string quote_cell(std::string_view cell) {
  constexpr std::size_t shown_bytes = 64;
  return fmt::format("'{}{}'", printable(cell.substr(0, shown_bytes)),
                     cell.size() > shown_bytes ? "..." : "");
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  return to_number<std::int64_t>(text);
}

std::optional<double> to_decimal(std::string_view text) { return to_number<double>(text); }

std::string format_ms(double ns) {
  const double size = std::abs(ns);
  return fmt::format("{:.{}f}", ns / 1e6, size >= 100e6 ? 1 : size >= 1e6 || size == 0 ? 2 : 3);
}

}  // namespace frameledger::analysis
