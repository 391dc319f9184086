// The flight recorder's copy of the GPU spans around a hitch.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/capture/thinning.hpp"
#include "frameledger/detail/ring.hpp"

namespace frameledger::detail {

/// How many GPU spans each of the last `Rows` rows was given, whether or not they are still there.
template <std::size_t Rows>
class SpanTally {
 public:
  void clear() noexcept { seen_ = 0; }
  void add_row(std::uint64_t row) noexcept { counts_[row % Rows] = 0; }

  /// Takes in the frames that have come since the last call. There must be a row.
  template <class Recorder>
  void catch_up(const Recorder& recorder) noexcept {
    const auto& offers = recorder.gpu().offers;
    const auto& rows = recorder.rows();
    const std::uint64_t oldest = rows.end() - smaller<std::uint64_t>(rows.end(), Rows);
    for (seen_ = larger(seen_, offers.begin()); seen_ < offers.end(); ++seen_) {
      std::uint64_t row = rows.end() - 1;
      const std::uint64_t serial = serial_near(offers[seen_].serial, rows[row].serial);
      while (row > oldest && rows[row].serial > serial) --row;
      if (rows[row].serial == serial) counts_[row % Rows] += offers[seen_].spans;
    }
  }

  std::uint64_t in_rows(std::uint64_t first, std::uint64_t end) const noexcept {
    std::uint64_t count = 0;
    for (std::uint64_t row = first; row < end; ++row) count += counts_[row % Rows];
    return count;
  }

 private:
  std::uint64_t seen_;
  std::uint64_t counts_[Rows];
};

template <std::size_t Capacity>
class FrozenSpans {
 public:
  /// Copies the spans of the frames with serials from `first` to `last`. If not all fit, every
  /// frame keeps its own span, the trigger and its neighbours keep their passes, and the other
  /// frames' passes are thinned evenly.
  template <class Store>
  void freeze(const Store& store, std::uint64_t first, std::uint64_t last, std::uint64_t trigger,
              std::int32_t lag) noexcept {
    const auto for_each_wanted = [&](auto&& visit) {
      store.for_each_since(static_cast<std::uint32_t>(first), lag, [&](const Span& span) {
        if (span.serial_near(first) - first <= last - first) visit(span);
      });
    };
    std::uint64_t all = 0;
    std::uint64_t vital = 0;
    const auto is_vital = [=](const Span& span) {
      return span.depth == 0 || span.serial_near(first) - trigger + neighbours_before <=
                                    neighbours_before + neighbours_after;
    };
    for_each_wanted([&](const Span& span) {
      ++all;
      vital += is_vital(span) ? 1 : 0;
    });

    Thinning thinning;
    thinning.note_slow(static_cast<std::uint32_t>(trigger), 1);
    const std::uint64_t room = Capacity - smaller<std::uint64_t>(vital, Capacity);
    for (std::uint64_t others = all - vital; others > room;) {
      thinning.thin(room - room / 4, others);
      others = 0;
      for_each_wanted([&](const Span& span) {
        others += !is_vital(span) && thinning.is_in_turn(span.serial) ? 1 : 0;
      });
    }

    spans_.clear();
    thinned_ = 0;
    for_each_wanted([&](const Span& stored) {
      Span span = stored;
      const Keep keep = thinning.keeps(span.serial);
      span.extra = keep == Keep::extra ? 1 : 0;
      if (keep == Keep::no && span.depth != 0) {
        ++thinned_;
      } else if (spans_.make_room(1, false)) {
        spans_.push(span);
      }
    });
  }

  /// Those that it holds, and those that it thinned out.
  std::uint64_t accounted_for() const noexcept { return spans_.end() + thinned_; }

  /// Returns how many were thinned out.
  template <class Visit>
  std::uint64_t for_each_span(Visit&& visit) const {
    for (std::uint64_t at = 0; at < spans_.end(); ++at) visit(spans_[at]);
    return thinned_;
  }

 private:
  std::uint64_t thinned_;
  Ring<Span, Capacity> spans_;
};

}  // namespace frameledger::detail
