#include "analysis/read/foreign_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/limits.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {
/// A first row can hold the machine's uptime where its frame time should be.
constexpr double longest_frame_ns = 3600e9;

[[noreturn]] void fail_for_rows(const Lines& lines) {
  lines.fail(fmt::format("more rows than the limit of {}. Split the file", limits::import_rows));
}
}  // namespace

void check_import_size(const Lines& lines, std::uint64_t bytes) {
  if (bytes <= limits::import_bytes) return;
  lines.fail(fmt::format("the file is larger than the limit of {} GiB. Split it",
                         limits::import_bytes >> 30U));
}

ForeignTable::ForeignTable(Lines& lines, const ReadOptions& options, Capture& capture)
    : lines_(lines), options_(options), capture_(capture), header_(lines) {
  check_import_size(lines, lines.size_bytes());
  if (lines.has_more_lines_than(limits::import_rows)) fail_for_rows(lines);
}

bool ForeignTable::next_row() {
  do {
    if (!lines_.next()) return false;
    cells_.split_row(lines_, header_.separator());
  } while (cells_.empty());
  if (++rows_ > limits::import_rows) fail_for_rows(lines_);
  if (cells_.size() > header_.size()) {
    if (!free_text_ || cells_.had_quotes()) {
      lines_.fail(fmt::format("the row has {} cells, but the header has {}{}", cells_.size(),
                              header_.size(),
                              header_.separator() == ',' && !cells_.had_quotes()
                                  ? ". If its numbers hold commas, save it with another separator"
                                  : ""));
    }
    cells_.merge(*free_text_, cells_.size() - header_.size() + 1);
  }
  return lines_.is_whole() || is_row_whole();
}

/// Spreadsheets may leave out the last newline, so only missing cells show a cut for certain.
bool ForeignTable::is_row_whole() {
  const auto separators =
      std::count(lines_.text().begin(), lines_.text().end(), header_.separator());
  if (static_cast<std::size_t>(separators) + 1 >= header_.size() && !options_.partial) {
    capture_.warnings.emplace_back("the last line has no newline, so its last cell may be cut");
    return true;
  }
  constexpr std::string_view cause = "the file is cut: its last row is unfinished";
  if (!options_.partial) lines_.fail(fmt::format("{}. Use --partial to read the rest", cause));
  capture_.partial_because.emplace_back(cause);
  return false;
}

double ForeignTable::number(Place place) {
  const std::string_view cell = text(place);
  std::optional<double> value = to_decimal(cell);
  if (value) {
    has_point_ = has_point_ || cell.find('.') != std::string_view::npos;
  } else if (is_not_available(cell)) {
    return std::numeric_limits<double>::quiet_NaN();
  } else {
    value = formatted_number(*place);
  }
  // 1,234 is a decimal number only in a file that has no other decimal mark.
  const char mark =
      cell.size() >= 5 && cell.size() <= 7 && cell[0] != '0' ? cell[cell.size() - 4] : ' ';
  may_have_thousands_ = may_have_thousands_ || mark == '.' || mark == ',';
  if (has_point_ && has_comma_ && may_have_thousands_) {
    bad_number(*place,
               "the file's numbers hold both '.' and ',', so either may be the decimal mark");
  }
  return *value;
}

/// One with a decimal comma, or with its digits in groups.
double ForeignTable::formatted_number(std::size_t place) {
  std::string plain(cells_[place]);
  if (const auto number = ungrouped(plain); number && !number->may_be_decimal) {
    plain = number->text;
    // The mark between groups tells the decimal mark as surely as a fraction does.
    has_point_ = has_point_ || number->mark == ',';
    has_comma_ = has_comma_ || number->mark == '.';
  }
  has_point_ = has_point_ || plain.find('.') != std::string::npos;
  has_comma_ = has_comma_ || plain.find(',') != std::string::npos;
  std::replace(plain.begin(), plain.end(), ',', '.');
  const std::optional<double> value = to_decimal(plain);
  if (!value) bad_number(place, "it is not a number");
  return *value;
}

void ForeignTable::bad_number(std::size_t place, std::string_view cause) const {
  const std::string_view cell = cells_[place];
  const bool is_formatted = cell.find_first_of("0123456789") == 0;
  lines_.fail(fmt::format("bad cell {} in column {}: {}. {}", quote_cell(cell),
                          quote_cell(header_[place]), cause,
                          is_formatted ? "Save numbers as plain digits with no thousands separator"
                                       : "Keep only rows of frames"));
}

std::int64_t ForeignTable::to_time_ns(double ns) {
  return ns >= 0 && ns <= longest_frame_ns ? std::llrint(ns) : absent;
}

void note_rejected_rows(Capture& capture, std::int64_t rows) {
  if (rows == 0) return;
  capture.counters["rejected_rows"] = rows;
  capture.empty_because = "no row has a frame time above 0 and under an hour";
  capture.warnings.push_back(fmt::format(
      "rows left out because their frame time is missing, not positive or over an hour: {}", rows));
}

}  // namespace frameledger::analysis
