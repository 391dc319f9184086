#include "analysis/read/numbers.hpp"

#include <algorithm>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// Removes the digits that `text` starts with, and returns them.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// From decimals and an exponent, if they spell out each digit of a whole number.
std::optional<std::int64_t> spelled_out(std::string_view text) {
  std::string digits = take(text, "-") ? "-" : "";
  digits += take_digits(text);
  const std::string_view decimals = take(text, ".") || take(text, ",") ? take_digits(text) : "";
  const bool has_exponent = take(text, "E+") || take(text, "e+");
  const std::optional<std::int64_t> exponent = has_exponent ? to_integer(take_digits(text)) : 0;
  if (!text.empty() || !exponent) return std::nullopt;
  const auto shift = static_cast<std::uint64_t>(*exponent);
  if (shift > decimals.size() || decimals.find_first_not_of('0', shift) != std::string_view::npos) {
    return std::nullopt;
  }
  return to_integer(digits.append(decimals.substr(0, shift)));
}

}  // namespace

bool is_not_available(std::string_view cell) {
  return cell.empty() || equals_ignoring_case(cell, "na") || equals_ignoring_case(cell, "n/a") ||
         equals_ignoring_case(cell, "#n/a");
}

std::optional<Ungrouped> ungrouped(std::string_view cell) {
  Ungrouped number{take(cell, "-") ? "-" : ""};
  const std::string_view first = take_digits(cell);
  if (first.empty() || first.size() > 3 || first[0] == '0') return std::nullopt;
  number.text += first;
  // The last four are no-break spaces, in UTF-8 and Windows' code pages, and the Swiss mark.
  for (const std::string_view mark :
       {",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xA0", "\xE2\x80\x99"}) {
    int groups = 0;
    for (; take(cell, mark); ++groups) {
      const std::string_view group = take_digits(cell);
      if (group.size() != 3) return std::nullopt;
      number.text += group;
    }
    if (groups == 0) continue;
    if (!cell.empty() && cell[0] != '.' && cell[0] != ',') return std::nullopt;
    if (mark == "," || mark == ".") number.mark = mark[0];
    number.may_be_decimal = number.mark != ' ' && groups == 1 && cell.empty();
    number.text += cell;
    return number;
  }
  return std::nullopt;
}

std::optional<std::int64_t> WholeNumbers::read(std::string_view cell) {
  if (const std::optional<std::int64_t> plain = to_integer(cell)) return plain;
  const std::optional<Ungrouped> number = ungrouped(cell);
  if (!number) return spelled_out(cell);
  if (number->may_be_decimal && number->mark != group_mark_) return std::nullopt;
  group_mark_ = number->mark;
  return spelled_out(number->text);
}

}  // namespace frameledger::analysis
