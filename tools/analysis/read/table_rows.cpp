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

bool TableRows::is_span_header() const {
  const std::string_view line = lines_.text();
  const bool has_frame_number = line.find_first_of("0123456789") <= 1;  // quoted or not
  return !has_frame_number && line.find('_') != std::string_view::npos &&
         to_lower(line).find("duration_ns") != std::string::npos;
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
