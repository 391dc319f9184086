// Cells as numbers, the way that programs and spreadsheets write them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// Whether a cell is empty or says `NA`.
bool is_not_available(std::string_view cell);

/// A number that was written in groups of three digits, without the marks between them.
struct Ungrouped {
  std::string text;
  char mark = ' ';              ///< ',' or '.', or ' ' for any other.
  bool may_be_decimal = false;  ///< As 1,234 may.
};
/// Nothing if the cell is not written so.
std::optional<Ungrouped> ungrouped(std::string_view cell);

/// Reads the whole numbers of one file, however they were formatted, if no digit was lost by it.
class WholeNumbers {
 public:
  /// 1234567 may be 1,234,567, 1234567.00 or 1.234567E+06, but not 1.23457E+06. And 1,234 is read
  /// only once a longer number has shown what the comma is for.
  std::optional<std::int64_t> read(std::string_view cell);

 private:
  char group_mark_ = ' ';
};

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
