#include "analysis/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// Frames in flight when a capture ends, and control frames, leave gaps up to this long.
constexpr std::size_t usual_gap = 16;
/// The overhead budget times one frame in 128 or more. It takes more of longer gaps to be a sample.
constexpr std::int64_t longest_sampling_gap = 130;

/// The longest of these gaps, if it is a tenth of the capture and far longer than most of them.
std::optional<std::string> describe_gap(const Capture& capture, const RowSet& gaps,
                                        std::string_view what) {
  Column sizes;
  for (const Rows gap : gaps) sizes.push_back(static_cast<std::int64_t>(gap.size()));
  if (sizes.empty()) return std::nullopt;
  const Rows longest = gaps[rows_of_largest(sizes, 1)[0]];
  const std::int64_t usual = median(sizes);
  const bool is_sampling = sizes.size() >= (usual <= longest_sampling_gap ? 4 : 10) &&
                           std::int64_t(longest.size()) <= 4 * usual;
  const std::size_t allowed =
      std::min(capture.frames() / 3, std::max(usual_gap, capture.frames() / 10));
  if (is_sampling || longest.size() <= allowed) return std::nullopt;
  return fmt::format("frames {} to {} of {} have no {}", capture.first_frame + longest.first,
                     capture.first_frame + longest.last - 1, capture.frames(), what);
}

RowSet gaps_between(const Column& rows, const Capture& capture) {
  RowSet gaps;
  std::size_t next = 0;
  const auto reach = [&](std::size_t row) {
    if (row > next) gaps.push_back({next, row});
    next = row + 1;
  };
  for (const std::int64_t row : rows) reach(static_cast<std::size_t>(row));
  reach(capture.frames());
  return gaps;
}

}  // namespace

std::optional<std::string> gap_in_gpu_time(const Capture& capture) {
  const Column& times = capture.gpu_frame_ns.empty() ? capture.gpu_busy_ns : capture.gpu_frame_ns;
  const auto is_missing = [&times](std::size_t row) { return times[row] == absent; };
  if (auto gap = describe_gap(capture, rows_where({0, times.size()}, is_missing), "GPU time")) {
    return gap;
  }
  // A queue may well have no work for a while, so only one that lost frames has a gap.
  for (const Zone& queue : capture.passes.zones) {
    const auto lost = [&](const char* count) {
      return capture.queue_count(queue.track, count) > 0;
    };
    if (queue.depth > 0 ||
        !(lost("frames_lost") || lost("frames_untimed") || lost("frames_missing")))
      continue;
    if (auto gap = describe_gap(capture, gaps_between(queue.row, capture),
                                "GPU time on " + capture.queue_name(queue.track))) {
      return gap;
    }
  }
  return std::nullopt;
}

PassGaps::PassGaps(const Capture& capture) : capture_(capture) {
  for (const auto& [queue, rows] : capture.passes.detailed_rows) {
    of_queue_[queue] = describe_gap(capture, gaps_between(rows, capture), "pass times");
  }
}

std::optional<std::string> PassGaps::of(const Zone& pass) const {
  const auto found = of_queue_.find(pass.track);
  if (found == of_queue_.end())
    return describe_gap(capture_, {{0, capture_.frames()}}, "pass times");
  if (found->second || capture_.queue_count(pass.track, "passes_dropped") == 0)
    return found->second;
  return describe_gap(capture_, gaps_between(pass.row, capture_),
                      "time for it, and the timer dropped passes");
}

std::optional<std::string> gap_in_timelines(const Capture& capture) {
  if (capture.scopes.zones.empty()) return std::nullopt;
  return describe_gap(capture, gaps_between(capture.scopes.zones[0].row, capture), "timeline");
}

std::optional<std::string> gap_in_cpu_work(const Capture& capture) {
  return describe_gap(capture, capture.account.untimed, "timed calls");
}

}  // namespace frameledger::analysis
