// Lines as cells, and cells as numbers, the way that programs and spreadsheets write them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/read/lines.hpp"

namespace frameledger::analysis {

/// Whichever of tab, comma, semicolon and bar a header has most of.
char separator_of(std::string_view header);

/// The cells of one line, without their quotes or the spaces around them. Empty cells at the end
/// are left out, so a row that a spreadsheet padded is its old self, and an empty row has no cells.
class Cells {
 public:
  /// The cells are valid while `line` is, and until the next split.
  void split(std::string_view line, char separator);

  std::size_t size() const { return cells_.size(); }
  bool empty() const { return cells_.empty(); }
  /// Empty past the last cell.
  std::string_view operator[](std::size_t index) const {
    return index < cells_.size() ? trim(cells_[index]) : std::string_view();
  }
  /// Makes one cell of `count` of them, separators included. Only for a line with no quotes.
  void merge(std::size_t first, std::size_t count);
  bool had_quotes() const { return had_quotes_; }

  static std::string_view trim(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
  }

 private:
  void split_plain(std::string_view line, char separator);
  void split_quoted(std::string_view line, char separator);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
  bool had_quotes_ = false;
};

/// The current line as the names of a table's columns.
class Header {
 public:
  explicit Header(const Lines& lines);

  char separator() const { return separator_; }
  std::size_t size() const { return names_.size(); }
  const std::string& operator[](std::size_t index) const { return names_[index]; }
  /// The column with the first of these lower-case names that the header has, in any case.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;
  /// The same for one name, and a failure that names it if it is missing.
  std::size_t require(std::string_view name) const;

 private:
  const Lines& lines_;
  std::size_t line_;
  char separator_;
  std::vector<std::string> names_;
};

std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view text, std::string_view lower_case);
/// Whether a cell is empty or says `NA`.
bool is_not_available(std::string_view cell);
/// A cell as it stands in a message: quoted, escaped and cut short.
std::string quote_cell(std::string_view cell);

/// Nothing unless all of `text` is the number.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_decimal(std::string_view text);

/// Eight bytes of text, the first of them lowest.
inline std::uint64_t load_word(const char* text) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// Reads up to 17 digits and returns where they end, which is `text` if there is none. It takes
/// eight digits at once and reads past them, so `text` must lie in a line of `Lines`.
inline const char* read_digits(const char* text, std::int64_t& value) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  std::uint64_t word = load_word(text) ^ ('0' * each_byte);
  const std::uint64_t not_digits = ((word + 0x76 * each_byte) | word) & (0x80 * each_byte);
  const int count = std::countr_zero(not_digits) / 8;
  if (count == 0) return text;
  // Join neighbours: digits into pairs, pairs into fours, fours into the number.
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8U)) & 0x00ff'00ff'00ff'00ff;
  word = (word * 100 + (word >> 16U)) & 0x0000'ffff'0000'ffff;
  value = static_cast<std::int64_t>((word * 10'000 + (word >> 32U)) & 0xffff'ffff);
  const char* end = text + count;
  if (count == 8) {
    while (*end >= '0' && *end <= '9' && end - text < 17) value = value * 10 + (*end++ - '0');
  }
  return end;
}

}  // namespace frameledger::analysis
