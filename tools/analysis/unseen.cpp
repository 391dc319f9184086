#include "analysis/unseen.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

std::size_t allowed_over(std::string_view statistic, std::size_t frames) {
  if (statistic == "max" || frames == 0) return 0;
  return frames - rank_of(statistic == "p99" ? 99 : 50, frames);
}

Whole::Whole(std::string_view name, Column times_ns, std::size_t first_frame)
    : name_(name), times_ns_(std::move(times_ns)), first_frame_(first_frame) {
  for (std::size_t row = 0; row < times_ns_.size(); ++row) {
    if (times_ns_[row] != absent) longest_first_.push_back(row);
  }
  if (longest_first_.empty()) return;
  std::stable_sort(longest_first_.begin(), longest_first_.end(),
                   [this](std::size_t a, std::size_t b) { return times_ns_[a] > times_ns_[b]; });
  usual_ns_ = times_ns_[longest_first_[longest_first_.size() / 2]];
  mean_ns_ = totals(times_ns_).mean();
}

// The suspects are the frames that grew by enough to hold a figure over the limit. Those that were
// not seen are judged by the fair samples among them, as if one more of those had been over. That
// is done for the longest few, then for more, so that mild ones do not speak for a spike.
std::optional<std::string> Whole::doubt(const Sampling& figure, std::string_view statistic,
                                        double limit_ns) const {
  const double frames =
      std::max(static_cast<double>(figure.samples),
               figure.share_of_frames * static_cast<double>(longest_first_.size()));
  const double room =
      static_cast<double>(allowed_over(statistic, static_cast<std::size_t>(frames))) -
      static_cast<double>(figure.samples_over);
  double fair = 0;
  double fair_over = 0;
  double unseen = 0;
  std::int64_t lost = 0;
  std::optional<std::size_t> worst_row;
  for (const std::size_t row : longest_first_) {
    const std::int64_t most_ns = figure.usual_ns + times_ns_[row] - usual_ns_;
    if (figure.lies_within && static_cast<double>(most_ns) <= limit_ns) break;
    const Sight sight = figure.sight(row);
    if (sight == Sight::fair) {
      fair += 1;
      fair_over += static_cast<double>(figure.fair_ns(row)) > limit_ns ? 1 : 0;
      continue;
    }
    if (sight == Sight::extra || (sight == Sight::maybe_lost && lost == figure.runs_lost)) continue;
    if (statistic == "mean") return doubt_mean(figure, frames, limit_ns, row);
    if (!worst_row) worst_row = row;
    if (sight == Sight::none) unseen += 1;
    if (sight == Sight::maybe_lost) ++lost;
    if (static_cast<double>(lost) + unseen * (fair_over + 1) / (fair + 1) <= room) continue;
    const std::string worst = "it was not timed in " + describe_frame(figure, *worst_row);
    return statistic == "max"
               ? worst
               : worst + ", nor in enough frames like it. Capture for longer, or limit its mean";
  }
  return std::nullopt;
}

/// The figure may hold all the time by which the frames that were seen fall short of the others.
std::optional<std::string> Whole::doubt_mean(const Sampling& figure, double frames, double limit_ns,
                                             std::size_t worst_row) const {
  Moments seen;
  for (std::size_t row = 0; row < times_ns_.size(); ++row) {
    if (times_ns_[row] != absent && figure.sight(row) == Sight::fair) {
      seen.add(static_cast<double>(times_ns_[row]));
    }
  }
  const double missed_ns = (mean_ns_ - seen.mean()) * static_cast<double>(longest_first_.size());
  if (figure.mean_ns + missed_ns / std::max(1.0, frames) <= limit_ns) return std::nullopt;
  return "its samples miss the slower frames, such as " + describe_frame(figure, worst_row);
}

std::string Whole::describe_frame(const Sampling& figure, std::size_t row) const {
  if (!figure.lies_within) return fmt::format("frame {}", first_frame_ + row);
  return fmt::format("frame {}, whose {} is {} ms over the usual", first_frame_ + row, name_,
                     format_ms(static_cast<double>(times_ns_[row] - usual_ns_)));
}

}  // namespace frameledger::analysis
