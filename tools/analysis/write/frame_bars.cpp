#include "analysis/write/frame_bars.hpp"

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/threads.hpp"

namespace frameledger::analysis {
namespace {

/// GPU work may run this many frames after the one that recorded it.
constexpr std::size_t most_frames_in_flight = 4;

class BarMaker {
 public:
  BarMaker(const Capture& capture, const Finding& finding, std::size_t row)
      : capture_(capture),
        finding_(finding),
        cause_(finding.cause),
        row_(row),
        interval_ns_(static_cast<double>(capture.interval_ns()[row])),
        bars_{row, row, 0, interval_ns_} {}

  FrameBars make() {
    // The two frames are drawn in the same way, so that they can be compared.
    if (capture_.scopes.spans_of(finding_.row).empty() || capture_.scopes.spans_of(row_).empty()) {
      add_totals();
    } else {
      add_scopes();
    }
    if (cause_.kind == Cause::Kind::scheduler) add_states();
    add_samples();
    add_passes();
    return std::move(bars_);
  }

 private:
  double in_frame(std::int64_t ns) const {
    return static_cast<double>(ns - capture_.start_ns[row_]);
  }

  void add_totals() {
    const bool is_scope = cause_.kind == Cause::Kind::scope;
    const Column* inside = nullptr;
    for (const TimeColumn& detail : capture_.details()) {
      if (detail.name == (is_scope ? "scope_" : "") + std::string(cause_.name))
        inside = detail.values;
    }
    if (inside != nullptr && (*inside)[row_] > 0) {
      bars_.tracks[{Track::Kind::total_inside}].push_back(
          {cause_.name, "scope", 0, static_cast<double>((*inside)[row_]), 0, true});
    }
    const bool blames_phase = inside == nullptr && (cause_.kind == Cause::Kind::unknown ||
                                                    cause_.kind == Cause::Kind::call);
    double start_ns = 0;
    for (const TimeColumn& phase : capture_.parts()) {
      const auto ns = static_cast<double>((*phase.values)[row_]);
      if (ns <= 0) continue;
      bars_.tracks[{Track::Kind::totals}].push_back(
          {phase.name == "interval" ? "frame" : phase.name, phase.name, start_ns, ns, 0,
           blames_phase && phase.name == finding_.phase});
      start_ns += ns;
    }
  }

  void add_states() {
    for (const ThreadTime& time : threads_in(capture_, row_)) {
      if (!time.is_frame_thread || !time.runnable_ns) continue;
      const double runnable_ns = *time.runnable_ns;
      bars_.tracks[{Track::Kind::states}] = {
          {"waiting for a core", "runnable", 0, runnable_ns, 0, true},
          {"running", "scope", runnable_ns, time.running_ns},
          {"blocked", "wait", runnable_ns + time.running_ns, time.blocked_ns().value_or(0)}};
    }
  }

  /// Where the blamed function was seen.
  void add_samples() {
    for (const StackSample& sample : capture_.stacks.samples_of({row_, row_ + 1})) {
      if (!is_blamed(capture_.stacks, sample, cause_)) continue;
      std::vector<Bar>& bars = bars_.tracks[{Track::Kind::samples, sample.thread}];
      const double start_ns = in_frame(sample.start_ns);
      if (bars.empty() || start_ns > bars.back().end_ns() + interval_ns_ / 500) {
        bars.push_back({cause_.name, "scope", start_ns, 0, 0, true});
      }
      bars.back().ns = std::max(bars.back().ns, in_frame(sample.end_ns()) - bars.back().start_ns);
    }
  }

  void add_scopes() {
    const Zones& scopes = capture_.scopes;
    std::map<std::int64_t, std::map<std::uint16_t, std::size_t>> places;
    for (const Span& span : scopes.spans_of(row_)) {
      const Zone& zone = scopes.zone_of(span);
      if (zone.depth == 0) continue;
      auto& of_name = places[zone.track];
      const std::size_t place = of_name.try_emplace(span.thread, of_name.size()).first->second;
      const Track track = zone.track == 0 ? Track{Track::Kind::frame_thread}
                                          : Track{Track::Kind::thread, zone.track, place};
      bars_.tracks[track].push_back(
          {zone.name, zone_kind_names[static_cast<std::size_t>(zone.kind)], in_frame(span.start_ns),
           static_cast<double>(span.duration_ns), zone.depth,
           is_blamed(capture_, scopes, zone, cause_), span.began_earlier || span.goes_on});
    }
    add_gaps(bars_.tracks[{Track::Kind::frame_thread}]);
  }

  /// The time of the frame's thread that no scope or call covers.
  void add_gaps(std::vector<Bar>& bars) const {
    const std::vector<Zone>& zones = capture_.scopes.zones;
    const bool has_scopes =
        std::any_of(zones.begin(), zones.end(), [](const Zone& zone) { return zone.is_named(); });
    const bool may_be_culprit =
        cause_.kind == Cause::Kind::unknown && cause_.growth_ns > 0 && row_ == finding_.row;
    std::vector<Bar> gaps;
    double covered_ns = 0;
    const auto reach = [&](double start_ns) {
      const double ns = start_ns - covered_ns;
      if (ns < interval_ns_ / 200 || ns <= 0) return;
      gaps.push_back({has_scopes ? "in no scope" : "between calls", has_scopes ? "gap" : "outside",
                      covered_ns, ns, 1, may_be_culprit && ns >= cause_.growth_ns / 2});
    };
    for (const Bar& bar : bars) {
      if (bar.depth > 1) continue;
      reach(bar.start_ns);
      covered_ns = std::max(covered_ns, bar.end_ns());
    }
    reach(interval_ns_);
    bars.insert(bars.end(), gaps.begin(), gaps.end());
  }

  /// A hitch may be a wait for the GPU work of an earlier frame.
  void find_culprit_row() {
    if (row_ != finding_.row || !is_on_gpu(cause_) || finding_.kind == Finding::Kind::spikes)
      return;
    double most_ns = 0;
    for (std::size_t row = row_ - std::min(row_, most_frames_in_flight); row <= row_; ++row) {
      double ns = blamed_ns(capture_, cause_, row);
      if (capture_.passes.spans.empty()) ns = double(cell_or_zero(&capture_.gpu_busy_ns, row));
      if (ns <= most_ns) continue;
      most_ns = ns;
      bars_.culprit_row = row;
    }
  }

  void add_passes() {
    find_culprit_row();
    const std::size_t last = std::min(capture_.frames() - 1, row_ + 1);
    for (std::size_t row = row_ - std::min(row_, most_frames_in_flight); row <= last; ++row) {
      add_passes_of(row);
    }
    const std::int64_t busy_ns = cell_or_zero(&capture_.gpu_busy_ns, bars_.culprit_row);
    if (!capture_.passes.spans.empty() || busy_ns <= 0) return;
    bars_.tracks[{Track::Kind::queue}].push_back(
        {"busy", "gpu", 0, static_cast<double>(busy_ns), 0, is_on_gpu(cause_)});
    bars_.last_ns = std::max(bars_.last_ns, static_cast<double>(busy_ns));
  }

  /// A calibrated queue shows what ran during the frame. Any other shows one frame's work, from 0.
  void add_passes_of(std::size_t row) {
    const Zones& passes = capture_.passes;
    const std::span<const Span> spans = passes.spans_of(row);
    struct Queue {
      bool is_calibrated = false;
      std::int64_t first_ns = 0;
    };
    std::map<std::int64_t, Queue> queues;
    for (const Span& span : spans) {
      const auto [queue, is_new] = queues.try_emplace(passes.zone_of(span).track);
      if (is_new) queue->second = {capture_.is_calibrated(queue->first), span.start_ns};
      queue->second.first_ns = std::min(queue->second.first_ns, span.start_ns);
    }
    for (const Span& span : spans) {
      const Zone& zone = passes.zone_of(span);
      const Queue& queue = queues[zone.track];
      if (!queue.is_calibrated && row != bars_.culprit_row) continue;
      const Bar bar{.name = zone.name,
                    .style = zone.depth == 0 ? "gpu-frame" : "gpu",
                    .start_ns = queue.is_calibrated ? in_frame(span.start_ns)
                                                    : double(span.start_ns - queue.first_ns),
                    .ns = static_cast<double>(span.duration_ns),
                    .depth = zone.depth,
                    .is_culprit = (row == bars_.culprit_row || row_ != finding_.row) &&
                                  is_blamed(capture_, passes, zone, cause_),
                    .frame = static_cast<std::int64_t>(capture_.first_frame + row)};
      if (!queue.is_calibrated || (bar.is_culprit && row_ == finding_.row)) {
        bars_.first_ns = std::min(bars_.first_ns, bar.start_ns);
        bars_.last_ns = std::max(bars_.last_ns, bar.end_ns());
      }
      bars_.tracks[{Track::Kind::queue, zone.track}].push_back(bar);
    }
  }

  const Capture& capture_;
  const Finding& finding_;
  const Cause& cause_;
  std::size_t row_;
  double interval_ns_;
  FrameBars bars_;
};

}  // namespace

FrameBars bars_of(const Capture& capture, const Finding& finding, std::size_t row) {
  FrameBars frame = BarMaker(capture, finding, row).make();
  for (auto& [track, bars] : frame.tracks) {
    if (track.is_total()) continue;
    std::erase_if(bars, [&frame](const Bar& bar) {
      return bar.end_ns() <= frame.first_ns || bar.start_ns >= frame.last_ns;
    });
  }
  std::erase_if(frame.tracks, [](const auto& track) { return track.second.empty(); });
  return frame;
}

std::string track_name(const Capture& capture, Track track) {
  switch (track.kind) {
    case Track::Kind::totals:
      return capture.parts().size() > 1 ? "CPU phases" : "CPU";
    case Track::Kind::total_inside:
      return "one total";
    case Track::Kind::states:
      return "frame's thread";
    case Track::Kind::frame_thread:
    case Track::Kind::thread: {
      // Threads that share a name are numbered.
      const std::string& name = capture.scope_tracks[static_cast<std::size_t>(track.number)];
      const std::size_t before =
          track.place + (track.number != 0 && name == capture.scope_tracks[0] ? 1 : 0);
      return printable(name) + (before > 0 ? " (" + std::to_string(before + 1) + ")" : "");
    }
    case Track::Kind::samples:
      return "stacks of " +
             printable(capture.stacks.threads[static_cast<std::size_t>(track.number)].name);
    case Track::Kind::queue:
      break;
  }
  const bool has_name = !note_field(capture.queue_note(track.number), "name").empty();
  return has_name || track.number != 0 ? "GPU " + capture.queue_name(track.number) : "GPU";
}

}  // namespace frameledger::analysis
