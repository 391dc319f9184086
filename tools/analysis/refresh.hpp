// The display's rate, and how the presents kept to it.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/load.hpp"

namespace frameledger::analysis {

struct Refresh {
  enum class Source { given, declared, frames };
  double hz = 0;
  Source source = Source::frames;
  /// As the frames that waited for it show it. A display of "60 Hz" may have 59.94.
  double exact_hz = 0;
  /// False for a rate that the frames might have by chance, or that only a fraction of shows.
  bool is_plain = true;

  bool is_stated() const { return source != Source::frames; }
};
std::string_view name_of(Refresh::Source source);

/// `given_hz` stands in for the rate that the capture declares. With neither, the rate is taken
/// from the frames that had time to spare, if they keep to one.
std::optional<Refresh> find_refresh(const LoadMeter& meter, std::optional<double> given_hz);

/// Gaps between presents, held against one refresh rate.
struct LatePresents {
  std::int64_t over_1_2_refreshes = 0;  ///< 20 ms at 60 Hz.
  std::int64_t over_1_5_refreshes = 0;  ///< 25 ms at 60 Hz.
  double extra_refreshes = 0;
};

struct Presentation {
  LatePresents at_60hz;
  std::optional<Refresh> refresh;  ///< Only one that is plain.
  LatePresents at_refresh;
  /// Refreshes that showed no new frame. Only under FIFO, where each present takes one refresh.
  std::optional<double> missed_refreshes;
  std::optional<double> measured_hz;  ///< Presents in a second.
};

/// Nothing for a format that does not have the presents' times.
std::optional<Presentation> presentation_of(const Capture& capture,
                                            const std::optional<Refresh>& refresh);

}  // namespace frameledger::analysis
