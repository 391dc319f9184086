// The rows of a capture's tables, as cells and as numbers.
#pragma once

#include <optional>

#include "analysis/capture.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/read/numbers.hpp"

namespace frameledger::analysis {

class TableRows {
 public:
  /// What the file lacks is noted in `capture` if the options accept that, and otherwise refused.
  TableRows(Lines& lines, Capture& capture, const ReadOptions& options)
      : lines_(lines), capture_(capture), options_(options) {}

  const Lines& lines() const { return lines_; }
  /// False at the end. A last line with no newline may have lost digits, so it is never a row.
  bool next_line();
  /// Whether the line is the header of a table that follows the frames.
  bool is_header() const;
  /// How many of the `promised` rows the file has room for, if each has this many cells.
  std::size_t rows_to_reserve(std::int64_t promised, std::size_t cells) const;

  /// Splits the line into cells. False if it is an empty row.
  bool split(const Header& header);
  std::string_view cell(std::size_t index) const { return cells_[index]; }
  std::optional<std::int64_t> whole_number(std::size_t index) { return numbers_.read(cell(index)); }
  /// Fails unless the cell is a whole number from `least` to the limit of a time.
  std::int64_t integer(const Header& header, std::size_t index, std::int64_t least = 0);
  /// `absent` for a column that is missing, or a cell that says NA.
  std::int64_t optional_integer(const Header& header, std::optional<std::size_t> index);

  /// Calls `read_row()` on the cells of each row of the table whose header has just been read. It
  /// must have as many rows as the counter says. True if it stopped on another table's header.
  template <class ReadRow>
  bool read_rows(const Header& header, std::string_view counter, ReadRow read_row) {
    const std::int64_t promised = promised_by(counter);
    std::int64_t count = 0;
    bool found_header = false;
    while (next_line() && !(found_header = is_header())) {
      if (!split(header)) continue;
      if (count++ == promised) break;
      read_row();
    }
    check_count(counter, count, found_header);
    return found_header;
  }
  /// Fails unless the cell is a row of the frames table.
  std::uint32_t frame(const Header& header, std::size_t index);
  /// Fails past the limit.
  int depth(const Header& header, std::size_t index);

  void fall_short(std::size_t line, const Shortfall& shortfall);
  /// Only the first sign that the file is cut counts.
  void note_cut(std::string_view sign);

 private:
  std::int64_t promised_by(std::string_view counter) const;
  void check_count(std::string_view counter, std::int64_t count, bool found_header);

  Lines& lines_;
  Capture& capture_;
  const ReadOptions& options_;
  Cells cells_;
  WholeNumbers numbers_;
  bool is_cut_ = false;
};

// Each reads the table whose header is the current line. True if it stopped on another's header.
bool read_gpu_table(TableRows& rows, Capture& capture);
bool read_cpu_table(TableRows& rows, Capture& capture);

}  // namespace frameledger::analysis
