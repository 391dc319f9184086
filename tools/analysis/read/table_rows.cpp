#include "analysis/read/table_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

bool TableRows::next_line() {
  if (!lines_.next()) return false;
  if (!lines_.is_whole()) note_cut("its last line has no newline");
  return lines_.is_whole();
}

bool TableRows::is_header() const {
  const std::string_view line = lines_.text();
  const auto is_digit_at = [line](std::size_t at) {
    return at < line.size() && line[at] >= '0' && line[at] <= '9';
  };
  if (is_digit_at(0) || is_digit_at(1)) return false;  // a frame's number, quoted or not
  Cells cells;
  cells.split(line, separator_of(line));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (equals_ignoring_case(cells[i], "duration_ns")) return true;
    if (equals_ignoring_case(cells[i], "function")) return true;
  }
  return false;
}

std::int64_t TableRows::promised_by(std::string_view counter) const {
  if (capture_.counters.contains(counter)) return capture_.counter(counter);
  lines_.fail(fmt::format("missing header: a table, but no counter '{}'. Capture again", counter));
}

void TableRows::check_count(std::string_view counter, std::int64_t count, bool found_header) {
  const std::int64_t promised = capture_.counter(counter);
  if (count > promised) {
    lines_.fail(
        fmt::format("wrong row count: there are more rows than the header's {}={}. Capture again",
                    counter, promised));
  }
  if (count == promised) return;
  const std::string sign =
      fmt::format("a table's row count is {}, but the header says {}={}", count, counter, promised);
  if (found_header) lines_.fail(sign + ". Rows were removed: capture again");
  note_cut(sign);
}

std::uint32_t TableRows::frame(const Header& header, std::size_t index) {
  const std::int64_t number = integer(header, index);
  if (static_cast<std::size_t>(number) < capture_.frames())
    return static_cast<std::uint32_t>(number);
  lines_.fail(fmt::format("bad cell: a span of frame {}, which has no row. Capture again", number));
}

int TableRows::depth(const Header& header, std::size_t index) {
  const std::int64_t number = integer(header, index);
  if (number <= limits::depth) return static_cast<int>(number);
  lines_.fail(fmt::format("spans nest deeper than the limit of {}. End each one that begins",
                          limits::depth));
}

std::size_t TableRows::rows_to_reserve(std::int64_t promised, std::size_t cells) const {
  return static_cast<std::size_t>(
      std::min(static_cast<std::uint64_t>(promised), lines_.size_bytes() / (2 * cells)));
}

bool TableRows::split(const Header& header) {
  cells_.split_row(lines_, header.separator());
  if (cells_.size() > header.size()) {
    lines_.fail(
        fmt::format("bad cell: the row has {} cells, but the header has {}. The file is damaged: "
                    "capture again",
                    cells_.size(), header.size()));
  }
  return !cells_.empty();
}

std::int64_t TableRows::integer(const Header& header, std::size_t index, std::int64_t least) {
  const std::optional<std::int64_t> value = whole_number(index);
  if (value && *value >= least && *value <= limits::time_ns) return *value;
  const std::string_view text = cell(index);
  const bool reformatted = text.find_first_not_of("0123456789") != std::string_view::npos &&
                           text[0] >= '0' && text[0] <= '9';
  lines_.fail(fmt::format("bad cell {} in column {}: it must be a whole number from 0 to {}. {}",
                          quote_cell(text), quote_cell(header[index]), limits::time_ns,
                          reformatted
                              ? "If a spreadsheet formatted it, save the numbers as plain digits"
                              : "The file is damaged: capture again"));
}

std::int64_t TableRows::optional_integer(const Header& header, std::optional<std::size_t> index) {
  return !index || is_not_available(cell(*index)) ? absent : integer(header, *index);
}

void TableRows::fall_short(std::size_t line, const Shortfall& shortfall) {
  if (!options_.partial && !(shortfall.is_capacity_reached && options_.accept_capacity_reached)) {
    lines_.fail_at(line, fmt::format("{}. {}, or use --partial to read what is sound",
                                     shortfall.cause, shortfall.remedy));
  }
  capture_.partial_because.push_back(shortfall.cause);
}

void TableRows::note_cut(std::string_view sign) {
  if (std::exchange(is_cut_, true)) return;
  fall_short(lines_.number(),
             {fmt::format("the file is cut: {}", sign), "Copy or capture it again"});
}

}  // namespace frameledger::analysis
