#include "analysis/read/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
char separator_of(std::string_view header) {
  const auto rarer = [header](char a, char b) {
    return std::count(header.begin(), header.end(), a) <
           std::count(header.begin(), header.end(), b);
  };
  return std::max({'\t', ',', ';', '|'}, rarer);
}

void Cells::split(std::string_view line, char separator) {
  cells_.clear();
  ends_in_quotes_ = false;
  had_quotes_ = line.find('"') != std::string_view::npos;
  had_quotes_ ? split_quoted(line, separator) : split_plain(line, separator);
  while (!cells_.empty() && trim(cells_.back()).empty()) cells_.pop_back();
}

void Cells::split_row(const Lines& lines, char separator) {
  split(lines.text(), separator);
  if (ends_in_quotes_ && lines.is_whole()) {
    lines.fail(
        "a quoted cell holds a line break, or lacks its closing quote. Keep each row on one line");
  }
}

void Cells::split_plain(std::string_view line, char separator) {
  const char* const end = line.data() + line.size();
  for (const char* start = line.data();;) {
    const char* const stop = std::find(start, end, separator);
    cells_.emplace_back(start, stop);
    if (stop == end) return;
    start = stop + 1;
  }
}

void Cells::split_quoted(std::string_view line, char separator) {
  unquoted_.clear();
  unquoted_.reserve(line.size());  // The cells point into it, so it must not move.
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const std::size_t start = unquoted_.size();
    while (at < line.size() && line[at] == ' ') ++at;
    if (at < line.size() && line[at] == '"') {
      ends_in_quotes_ = true;
      for (++at; at < line.size(); ++at) {
        if (line[at] == '"' && (++at == line.size() || line[at] != '"')) {
          ends_in_quotes_ = false;
          break;
        }
        unquoted_ += line[at];
      }
    }
    for (; at < line.size() && line[at] != separator; ++at) unquoted_ += line[at];
    cells_.push_back(std::string_view(unquoted_).substr(start));
  }
}

void Cells::merge(std::size_t first, std::size_t count) {
  const std::string_view last = cells_[first + count - 1];
  cells_[first] = std::string_view(cells_[first].data(), last.data() + last.size());
  const auto rest = cells_.begin() + static_cast<std::ptrdiff_t>(first + 1);
  cells_.erase(rest, rest + static_cast<std::ptrdiff_t>(count - 1));
}

Header::Header(const Lines& lines)
    : lines_(lines), line_(lines.number()), separator_(separator_of(lines.text())) {
  Cells cells;
  cells.split(lines.text(), separator_);
  if (cells.size() > limits::columns) {
    lines.fail(fmt::format("{} columns are more than the limit of {}. Remove those not needed",
                           cells.size(), limits::columns));
  }
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i].empty() && !seen.insert(cells[i]).second) {
      lines.fail(fmt::format("the header has the column {} twice. Remove one of them",
                             quote_cell(cells[i])));
    }
    names_.emplace_back(cells[i]);
  }
}

std::optional<std::size_t> Header::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (equals_ignoring_case(names_[i], name)) return i;
    }
  }
  return std::nullopt;
}

std::size_t Header::require(std::string_view name) const {
  if (const auto index = find({name})) return *index;
  lines_.fail_at(line_, fmt::format("the header has no column {}. Use the file as it was recorded",
                                    quote_cell(name)));
}

}  // namespace frameledger::analysis
