// Cells as numbers, the way that programs and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

}  // namespace frameledger::analysis
