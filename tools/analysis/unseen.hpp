// What the frames in which a figure was not timed could do to its statistics.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// How many of `frames` may be over a limit, while their `p50`, `p99` or `max` keeps it.
std::size_t allowed_over(std::string_view statistic, std::size_t frames);

enum class Sight {
  fair,        ///< The frame shows the figure's time, or that it did not run.
  extra,       ///< So does this one, but it was kept for being slow, and stands for no other.
  maybe_lost,  ///< It did not run, unless it is one of the runs that were lost.
  none,
};

/// What is known of a figure that was timed in some frames only.
struct Sampling {
  std::function<Sight(std::size_t row)> sight;
  std::function<std::int64_t(std::size_t row)> fair_ns;  ///< Absent if it has no fair sample there.
  std::size_t samples = 0;
  std::size_t samples_over = 0;  ///< Of the limit. Extra ones count too.
  double mean_ns = 0;
  std::int64_t usual_ns = 0;   ///< Its part of an ordinary frame.
  double share_of_frames = 1;  ///< Those in which it runs.
  std::int64_t runs_lost = 0;
  bool lies_within = true;  ///< False if it can grow while the whole does not.
};

/// A time that every frame has, and that holds the figure, which cannot have grown by more.
class Whole {
 public:
  /// `name` is as in "GPU time". A frame with an absent time is taken to be like the others.
  Whole(std::string_view name, Column times_ns, std::size_t first_frame);

  /// Why the frames that were not seen could put the statistic over the limit. Printable.
  std::optional<std::string> doubt(const Sampling& figure, std::string_view statistic,
                                   double limit_ns) const;

 private:
  std::optional<std::string> doubt_mean(const Sampling& figure, double frames, double limit_ns,
                                        std::size_t worst_row) const;
  std::string describe_frame(const Sampling& figure, std::size_t row) const;

  std::string_view name_;
  Column times_ns_;
  std::size_t first_frame_;
  std::vector<std::size_t> longest_first_;
  std::int64_t usual_ns_ = 0;
  double mean_ns_ = 0;
};

}  // namespace frameledger::analysis
