// Lines as cells, the way that programs and spreadsheets write them.
#pragma once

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
  /// The same for the current line, as a row of a table. Fails if a quoted cell runs past its end.
  void split_row(const Lines& lines, char separator);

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
  bool ends_in_quotes_ = false;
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

}  // namespace frameledger::analysis
