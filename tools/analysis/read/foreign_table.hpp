// The rows of another tool's CSV, as it wrote them or as a spreadsheet saved them again.
#pragma once

#include <optional>

#include "analysis/capture.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/read/read.hpp"

namespace frameledger::analysis {

/// Counts rows that were left out for their frame time, and warns of them.
void note_rejected_rows(Capture& capture, std::int64_t rows);

/// Fails for a file of another tool that is too large to read.
void check_import_size(const Lines& lines, std::uint64_t bytes);

class ForeignTable {
 public:
  using Place = std::optional<std::size_t>;

  /// `lines` is on the header. What is odd about the file is noted in `capture`.
  ForeignTable(Lines& lines, const ReadOptions& options, Capture& capture);

  const Header& header() const { return header_; }
  /// Names the one column whose cells may hold the separator with no quotes around them.
  void allow_separators_in(Place place) { free_text_ = place; }

  /// Moves to the next row that has cells. False at the end.
  bool next_row();

  /// Empty where the file has no such column.
  std::string_view text(Place place) const { return place ? cells_[*place] : std::string_view(); }
  /// NaN for `NA`, an empty cell or a missing column. Fails for any other text that is no number.
  double number(Place place);
  /// A cell times `unit_ns`. Absent if it is missing, negative or longer than any frame.
  std::int64_t time_ns(Place place, double unit_ns) { return to_time_ns(number(place) * unit_ns); }
  static std::int64_t to_time_ns(double ns);

 private:
  bool is_row_whole();
  double formatted_number(std::size_t place);
  [[noreturn]] void bad_number(std::size_t place, std::string_view cause) const;

  Lines& lines_;
  const ReadOptions& options_;
  Capture& capture_;
  Header header_;
  Cells cells_;
  Place free_text_;
  std::size_t rows_ = 0;
  bool has_point_ = false;
  bool has_comma_ = false;
  bool may_have_thousands_ = false;
};

}  // namespace frameledger::analysis
