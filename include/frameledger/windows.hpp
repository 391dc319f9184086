// Sums rows into windows of five seconds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/row.hpp"

namespace frameledger {

struct Window {
  std::uint64_t first_frame;
  std::uint64_t frames;
  /// Indexed like `columns`: the interval, then the seven phases.
  std::uint64_t total_ns[1 + phase_count];
  /// These may come from different frames. Do not add them.
  std::uint64_t max_ns[1 + phase_count];

  constexpr double seconds() const noexcept { return static_cast<double>(total_ns[0]) / 1e9; }
  constexpr double fps() const noexcept {
    return total_ns[0] == 0 ? 0 : static_cast<double>(frames) / seconds();
  }
  constexpr double mean_ms(std::size_t column) const noexcept {
    return static_cast<double>(total_ns[column]) / 1e6 / static_cast<double>(frames);
  }
  constexpr double max_ms(std::size_t column) const noexcept {
    return static_cast<double>(max_ns[column]) / 1e6;
  }
};

class WindowAggregator {
 public:
  static constexpr std::uint64_t window_ns = 5'000'000'000;

  /// Calls `closed(window)` after the row that takes the window to five seconds or more.
  template <class Closed>
  constexpr void add(const Row& row, Closed&& closed) {
    ++open_.frames;
    for (std::size_t column = 0; column <= phase_count; ++column) {
      const std::uint64_t cell_ns = row.*columns[column].cell;
      open_.total_ns[column] += cell_ns;
      if (cell_ns > open_.max_ns[column]) open_.max_ns[column] = cell_ns;
    }
    if (open_.total_ns[0] >= window_ns) flush(closed);
  }

  /// Closes the last, partial window, if it holds a frame.
  template <class Closed>
  constexpr void flush(Closed&& closed) {
    if (open_.frames == 0) return;
    closed(static_cast<const Window&>(open_));
    open_ = {open_.first_frame + open_.frames, 0, {}, {}};
  }

 private:
  Window open_{};
};

}  // namespace frameledger
