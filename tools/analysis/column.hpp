// One value for each frame or sample.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace frameledger::analysis {

/// What a cell holds when its value is unknown.
inline constexpr std::int64_t absent = -1;

using Column = std::vector<std::int64_t>;

/// Rows [first, last).
struct Rows {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t size() const { return last - first; }
};

/// Stretches of rows, in order.
using RowSet = std::vector<Rows>;

/// Appends `rows`, and joins them to the last stretch if they continue it.
inline void extend(RowSet& set, Rows rows) {
  if (!set.empty() && set.back().last == rows.first) {
    set.back().last = rows.last;
  } else {
    set.push_back(rows);
  }
}

/// Those of `rows` for which `keep(row)` holds.
template <class Keep>
RowSet rows_where(Rows rows, Keep keep) {
  RowSet set;
  for (std::size_t row = rows.first; row < rows.last; ++row) {
    if (keep(row)) extend(set, {row, row + 1});
  }
  return set;
}

inline bool is_all_zero(const Column& values) {
  return std::all_of(values.begin(), values.end(), [](std::int64_t value) { return value == 0; });
}

/// Of a column that may be missing or empty, which stands for zeros.
inline std::int64_t cell_or_zero(const Column* values, std::size_t row) {
  return values != nullptr && !values->empty() ? (*values)[row] : 0;
}

}  // namespace frameledger::analysis
