// Lets the flight recorder count the GPU spans that were gone before it could freeze them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/platform.hpp"

namespace frameledger::detail {

/// How many GPU spans each of the last `Rows` rows was given, whether or not they are still there.
template <std::size_t Rows>
class SpanTally {
 public:
  void clear() noexcept { seen_ = offered_ = lag_ = 0; }
  void add_row(std::uint64_t row) noexcept { counts_[row % Rows] = 0; }

  /// Takes in the spans that have come since the last call. There must be a row.
  template <class Recorder>
  FRAMELEDGER_INLINE void catch_up(const Recorder& recorder) noexcept {
    const auto& store = recorder.gpu();
    if (store.offered != offered_) take_in(recorder);
  }

  std::uint64_t in_rows(std::uint64_t first, std::uint64_t end) const noexcept {
    std::uint64_t count = 0;
    for (std::uint64_t row = first; row < end; ++row) count += counts_[row % Rows];
    return count;
  }

 private:
  template <class Recorder>
  FRAMELEDGER_NOINLINE void take_in(const Recorder& recorder) noexcept {
    const auto& store = recorder.gpu();
    const auto& rows = recorder.rows();
    const std::uint64_t newest_serial = rows[rows.end() - 1].serial;
    std::uint64_t new_cells = store.ring.end() - seen_;
    std::uint64_t unseen = store.offered - offered_;
    store.go_back([&](const auto& frame) {
      if (new_cells == 0) return false;
      new_cells -= frame.cells();
      unseen -= frame.spans();
      const std::uint64_t serial = serial_near(frame.serial, newest_serial);
      lag_ = newest_serial - smaller(serial, newest_serial);
      give(rows, serial, frame.spans());
      return true;
    });
    // Spans that were refused, or overwritten at once, are taken to be as late as the others.
    if (unseen != 0) give(rows, newest_serial - lag_, unseen);
    seen_ = store.ring.end();
    offered_ = store.offered;
  }

  template <class RowRing>
  void give(const RowRing& rows, std::uint64_t serial, std::uint64_t count) noexcept {
    const std::uint64_t oldest = rows.end() - smaller<std::uint64_t>(rows.end(), Rows);
    std::uint64_t row = rows.end() - 1;
    while (row > oldest && rows[row].serial > serial) --row;
    if (rows[row].serial == serial) counts_[row % Rows] += count;
  }

  std::uint64_t seen_;  // cells of the ring
  std::uint64_t offered_;
  std::uint64_t lag_;  // in callbacks, of the spans that came last
  std::uint64_t counts_[Rows];
};

}  // namespace frameledger::detail
