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

/// A gate may do without this share of a capture.
constexpr double share_to_spare = 0.1;

std::size_t longest_allowed_gap(std::size_t frames) {
  const auto spare = static_cast<std::size_t>(share_to_spare * static_cast<double>(frames));
  return std::min(frames / 3, std::max(usual_gap, spare));
}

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
  if (is_sampling || longest.size() <= longest_allowed_gap(capture.frames())) return std::nullopt;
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

/// Losses are no fair sample, so they count together, wherever they lie.
std::optional<std::string> describe_losses(const Capture& capture) {
  const double lost = capture.lost_frames() + static_cast<double>(capture.counter("rejected_rows"));
  double lost_ns = 0;
  for (const Hole hole : capture.holes()) lost_ns += static_cast<double>(hole.ns);
  const double all = lost + static_cast<double>(capture.frames());
  if (lost > std::max<double>(usual_gap, share_to_spare * all) || 3 * lost > all) {
    return fmt::format("{:.0f} of {:.0f} frames were lost", lost, all);
  }
  const double all_ns = lost_ns + capture.elapsed_ns();
  if (lost <= 0 || lost_ns <= std::max(1e9, share_to_spare * all_ns)) return std::nullopt;
  return fmt::format("the frames of {:.3f} s of {:.3f} s were lost", lost_ns / 1e9, all_ns / 1e9);
}

}  // namespace

std::optional<std::string> describe_short_range(const Capture& capture) {
  const auto [asked_ns, missing_ns] = capture.range;
  if (missing_ns <= capture.elapsed_ns() / static_cast<double>(capture.frames())) {
    return std::nullopt;
  }
  return fmt::format("the capture has only {:.3f} s of the {:.3f} s that were asked for",
                     (asked_ns - missing_ns) / 1e9, asked_ns / 1e9);
}

std::optional<std::string> gap_in_frames(const Capture& capture) {
  if (capture.sampled) {
    return fmt::format("the log is sampled, and has only about {:.0f}% of the frames",
                       100 * share(totals(capture.interval_ns()).sum, capture.elapsed_ns()));
  }
  if (capture.range.missing_ns > share_to_spare * capture.range.asked_ns) {
    if (auto gap = describe_short_range(capture)) return gap;
  }
  return describe_losses(capture);
}

std::optional<std::string> describe_count(const Capture& capture, std::string_view counter,
                                          std::string_view meaning) {
  if (capture.counter(counter) <= 0) return std::nullopt;
  return fmt::format("{} ({}={})", meaning, counter, capture.counter(counter));
}

std::optional<std::string> gap_in_column(const Capture& capture, const Column& values,
                                         std::string_view what) {
  const auto is_missing = [&values](std::size_t row) { return values[row] == absent; };
  return describe_gap(capture, rows_where({0, values.size()}, is_missing), what);
}

std::optional<std::string> gap_in_gpu_time(const Capture& capture) {
  const Column& times = capture.gpu_frame_ns.empty() ? capture.gpu_busy_ns : capture.gpu_frame_ns;
  if (auto gap = gap_in_column(capture, times, "GPU time")) return gap;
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

/// Had the passes ever taken turns, none without children would be in every frame that has any. One
/// that is too long to be in the other frames is merely rare and alone.
std::set<std::int64_t> queues_with_no_turns(const Capture& capture) {
  const std::vector<Zone>& zones = capture.passes.zones;
  std::vector<bool> has_children(zones.size());
  for (const Zone& zone : zones) {
    if (zone.parent) has_children[*zone.parent] = true;
  }
  const Totals frames = totals(capture.gpu_frame_ns);
  std::set<std::int64_t> queues;
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const Zone& pass = zones[i];
    if (pass.depth == 0 || has_children[i] || queues.contains(pass.track)) continue;
    if (capture.passes.presence_of(pass) < 1 || capture.skips_passes(pass.track)) continue;
    if (frames.samples == 0 || totals(pass.frame_ns).mean() <= 1.5 * frames.mean()) {
      queues.insert(pass.track);
    }
  }
  return queues;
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
  // A few bad timestamps cannot account for a long gap.
  const bool loses_passes =
      capture_.queue_count(pass.track, "passes_dropped") > 0 ||
      capture_.lost_passes(pass.track) > std::int64_t(longest_allowed_gap(capture_.frames()));
  if (found->second || !loses_passes) return found->second;
  return describe_gap(capture_, gaps_between(pass.row, capture_),
                      "time for it, and the timer dropped passes");
}

std::optional<std::string> gap_in_timelines(const Capture& capture) {
  if (capture.scopes.zones.empty()) return std::nullopt;
  // The file does not say whose they were, or in which frames. A name that has found room keeps it,
  // so `cpu_names_dropped` is of scopes that the capture does not have at all.
  if (auto lost = describe_count(capture, "cpu_spans_dropped", "the timeline dropped spans")) {
    return lost;
  }
  return describe_gap(capture, gaps_between(capture.scopes.zones[0].row, capture), "timeline");
}

std::optional<std::string> gap_in_cpu_work(const Capture& capture) {
  return describe_gap(capture, capture.account.untimed, "timed calls");
}

}  // namespace frameledger::analysis
