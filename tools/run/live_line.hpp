// The line that shows how a stream is doing while someone plays.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "analysis/read/streamed.hpp"
#include "layer/report.hpp"
#include "run/system.hpp"

namespace frameledger::run {

/// It analyses only the last few seconds, so its cost does not grow with the capture.
class LiveLine {
 public:
  explicit LiveLine(const layer::Report& stream);

  /// Give it each report of the stream.
  std::string text(const layer::Report& stream);

 private:
  struct Checkpoint {
    analysis::RecentFrames::Place place;
    double seconds = 0;
  };
  struct LastHitch {
    double seconds = 0;
    std::string length;
    std::string blame;
  };

  void move_window(const layer::Report& stream);
  void analyse();

  analysis::RecentFrames frames_;
  std::deque<Checkpoint> checkpoints_{1};  ///< The window starts at the first.
  Stopwatch since_frame_;
  std::optional<Stopwatch> since_analysis_;
  std::string figures_;
  std::optional<LastHitch> hitch_;
};

}  // namespace frameledger::run
