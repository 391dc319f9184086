#include "analysis/write/hitch_json.hpp"

#include <algorithm>

#include "analysis/write/thread_json.hpp"

namespace frameledger::analysis {
namespace {

/// More would make the output as long as the capture. `hitch_count` says how many there are.
constexpr std::size_t most_hitches = 10'000;

Object& add_source(Object& object, const StackFunction& function, std::uint32_t line) {
  object.add("library", function.library);
  if (!function.file.empty()) object.add("file", function.file);
  return line != 0 ? object.add("line", line) : object;
}

Json function_json(const HotFunction& hot) {
  Object object;
  object.add("name", hot.function->name)
      .add("own_percent", 100 * hot.own_share)
      .add("percent", 100 * hot.share)
      .add("blocked_percent", 100 * hot.blocked_share);
  return add_source(object, *hot.function, hot.line).take();
}

Object& add_cause(Object& object, const Cause& cause) {
  const bool is_just_name = cause.path.empty() && (cause.kind == Cause::Kind::scope ||
                                                   cause.kind == Cause::Kind::gpu_pass);
  object.add("kind", name_of(cause.kind))
      .add("name", cause.name)
      .add("path", is_just_name ? std::vector{cause.name} : cause.path)
      .add_ms("growth_ms", cause.growth_ns);
  if (cause.source) add_source(object, *cause.source->function, cause.source->line);
  if (!cause.thread.empty()) object.add("thread", cause.thread);
  return cause.state ? object.add("state", name_of(*cause.state)) : object;
}

Json cause_json(const Cause& cause) {
  Object object;
  return add_cause(object, cause).take();
}

Object& add_blame(Object& object, const Hitch& hitch) {
  object.add("phase", hitch.phase.empty() ? Json() : Json(hitch.phase));
  if (!hitch.phase.empty()) object.add_ms("phase_growth_ms", hitch.phase_growth_ns);
  if (hitch.cause) object.add("cause", cause_json(*hitch.cause));
  if (hitch.other_causes.empty()) return object;
  return object.add("other_causes", list(hitch.other_causes, cause_json));
}

Object& add_events(Object& object, const Events& events) {
  if (events.frames_each > 1)
    object.add("bursts", events.count).add("burst_frames", events.frames_each);
  if (!events.period) return object;
  return object.add("period_frames", events.period->frames)
      .add("period_seconds", events.period->ns / 1e9)
      .add("period_events", events.period->events);
}

void add_causes(Object& object, const Summary& summary) {
  const std::size_t first_frame = summary.capture.first_frame;
  Json periods = Json::array();
  const auto group_json = [&](const CauseGroup& group) {
    Object entry;
    add_group(entry, group).add("worst_frame", first_frame + group.worst_row);
    if (const auto& period = group.events.period) {
      const auto first =
          std::partition_point(summary.hitches.begin(), summary.hitches.end(),
                               [&group](const Hitch& hitch) { return hitch.row < group.rows[0]; });
      Object repeat;
      repeat.add("period_seconds", period->ns / 1e9)
          .add("period_frames", period->frames)
          .add("hitches", period->events)
          .add("first_frame", first_frame + first->row);
      periods.push_back(add_blame(repeat, *first).take());
    }
    return entry.take();
  };
  const auto spikes_json = [first_frame](const Spikes& spikes) {
    Object entry;
    add_cause(entry, spikes.where)
        .add("frames", spikes.frames)
        .add("ratio", spikes.ratio)
        .add("worst_frame", first_frame + spikes.worst_row);
    return add_events(entry, spikes.events).take();
  };
  object.add("hitch_causes", list(summary.causes, group_json));
  object.add("hitch_periods", std::move(periods)).add("spikes", list(summary.spikes, spikes_json));
}

}  // namespace

Object& add_group(Object& object, const CauseGroup& group) {
  add_cause(object, group.cause)
      .add("hitches", group.hitches())
      .add_ms("total_ms", group.total_ns());
  if (!group.phase.empty()) object.add("phase", group.phase);
  return add_events(object, group.events);
}

void add_hitches(Object& object, const Summary& summary) {
  const Capture& capture = summary.capture;
  std::vector<Hitch> listed = longest_hitches(summary.hitches, most_hitches);
  std::sort(listed.begin(), listed.end(),
            [](const Hitch& a, const Hitch& b) { return a.row < b.row; });
  const auto hitch_json = [&capture](const Hitch& hitch) {
    Object entry;
    entry.add("frame", capture.first_frame + hitch.row)
        .add("start_seconds", capture.start_seconds(hitch.row))
        .add("interval_ms", to_ms(hitch.interval_ns))
        .add_ms("usual_ms", hitch.usual_ns);
    return add_threads(add_blame(entry, hitch), threads_in(capture, hitch.row)).take();
  };
  object.add("hitch_count", summary.hitches.size())
      .add("hitch_definition", hitch_definition)
      .add("hitches", list(listed, hitch_json));
  add_causes(object, summary);
  if (summary.profile.samples == 0) return;
  object.add("functions", list(summary.profile.functions, function_json));
}

Json causes_json(const ManyRuns& many) {
  return list(many.causes(many.cause_count()), [&many](const SharedCause& cause) {
    const RunDigest& run = many.runs()[cause.worst_frame_run];
    Object object;
    add_group(object, cause.group).add("runs", cause.runs);
    if (cause.group.events.period) object.add("period_runs", cause.runs_with_period);
    return object.add("worst_run", many.runs()[cause.worst_run].path)
        .add("worst_frame", run.first_frame + cause.group.worst_row)
        .add("worst_frame_run", run.path)
        .take();
  });
}

Json stretches_json(const Subject& subject) {
  return list(subject.slow_stretches(most_listed_stretches), [&](const PlacedStretch& stretch) {
    Object object;
    if (const ManyRuns* many = subject.many()) object.add("run", many->runs()[stretch.run].path);
    return object.add("first_frame", stretch.first_frame)
        .add("frames", stretch.rows.size())
        .add("start_seconds", stretch.start_seconds)
        .add("seconds", stretch.ns / 1e9)
        .add("phase", stretch.phase.empty() ? Json() : Json(stretch.phase))
        .add("idle", stretch.is_idle)
        .take();
  });
}

void add_slow_stretches(Object& object, const Summary& summary) {
  object.add("slow_stretches", stretches_json(summary));
  if (const auto& others = summary.other_intervals; others && others->mean > 0) {
    object.add("without_slow_stretches",
               Object().add("fps", 1e9 / others->mean).add_times(*others).take());
  }
}

}  // namespace frameledger::analysis
