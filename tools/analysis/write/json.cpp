#include "analysis/write/json.hpp"

#include <algorithm>

#include "analysis/write/hitch_json.hpp"
#include "analysis/write/json_output.hpp"
#include "analysis/write/thread_json.hpp"

namespace frameledger::analysis {
namespace {

template <class Map>
Json members_of(const Map& map) {
  Object object;
  for (const auto& [key, value] : map) object.add(key, value);
  return object.take();
}

Json figures_json(const std::vector<Figure>& figures) {
  Object object;
  for (const Figure& figure : figures) object.add_times(figure.name, figure.statistics);
  return object.take();
}

Json counters_json(const std::vector<Figure>& counters) {
  Object object;
  for (const auto& [name, counts] : counters) {
    object.add(name, Object()
                         .add("mean", counts.mean)
                         .add("p50", counts.p50)
                         .add("p99", counts.p99)
                         .add("max", counts.max)
                         .take());
  }
  return object.take();
}

Json presentation_json(const Presentation& presentation) {
  const auto whole = [](double count) { return static_cast<std::int64_t>(std::min(count, 9e18)); };
  Object object;
  object.add("completion_intervals_over_20ms", presentation.at_60hz.over_1_2_refreshes)
      .add("completion_intervals_over_25ms", presentation.at_60hz.over_1_5_refreshes)
      .add("estimated_extra_60hz_intervals", whole(presentation.at_60hz.extra_refreshes))
      .add_known("measured_cadence_hz", presentation.measured_hz);
  if (const auto& refresh = presentation.refresh) {
    const LatePresents& late = presentation.at_refresh;
    object.add("refresh_hz", refresh->hz)
        .add("refresh_source", name_of(refresh->source))
        .add("completion_intervals_over_1_2_refreshes", late.over_1_2_refreshes)
        .add("completion_intervals_over_1_5_refreshes", late.over_1_5_refreshes)
        .add("estimated_extra_refresh_intervals", whole(late.extra_refreshes));
  }
  if (const auto missed = presentation.missed_refreshes) {
    object.add("missed_refreshes", whole(*missed));
  }
  return object.add("limitation", presentation_limitation).take();
}

Json pacing_json(const Pacing& pacing) {
  Object lows;
  Json too_few = Json::array();
  for (const auto& [key, fps] : {std::pair("low_1_percent_fps", pacing.low_1_percent_fps),
                                 std::pair("low_0_1_percent_fps", pacing.low_01_percent_fps)}) {
    lows.add_known(key, fps);
    if (!fps) too_few.push_back(key);
  }
  return lows.add("too_few_frames_for", std::move(too_few))
      .add("lows_definition", lows_definition)
      .add_ms("mean_successive_difference_ms", pacing.interval_difference)
      .add_ms("present_mean_successive_difference_ms", pacing.present_difference)
      .add_ms("display_mean_successive_difference_ms", pacing.display_difference)
      .take();
}

Object& add_zone(Object& object, const ZoneSummary& summary, Json path) {
  return object.add("name", summary.zone->name)
      .add("path", std::move(path))
      .add_times(summary.duration)
      .add_times("self", summary.self)
      .add_times("per_frame", summary.per_frame)
      .add("runs_per_frame", summary.zone->runs_a_frame);
}

Json scope_json(const Capture& capture, const ZoneSummary& scope, JsonOutput& output) {
  const Zone& zone = *scope.zone;
  const std::vector<std::string_view> path = capture.scopes.path_of(zone);
  Object object;
  return add_zone(object, scope, output.path(path))
      .add("depth", path.size())
      .add("thread", capture.scope_tracks[static_cast<std::size_t>(zone.track)])
      .add("on_frame_thread", zone.track == 0)
      .add("is_wait", zone.kind == ZoneKind::thread_wait)
      .add_ms("mean_in_all_frames_ms", scope.mean_in_all_frames_ns)
      .take();
}

Json scopes_json(const Summary& summary, JsonOutput& output) {
  return output.long_list([&summary, &output](const JsonOutput::Add& add) {
    for (const ZoneSummary& scope : summary.scopes) {
      if (scope.zone->is_named()) add(scope_json(summary.capture, scope, output));
    }
  });
}

Json pass_json(const Capture& capture, const ZoneSummary& pass, JsonOutput& output) {
  Object object;
  add_zone(object, pass, output.path(capture.passes.path_of(*pass.zone)))
      .add("queue", pass.zone->track)
      .add("depth", pass.zone->depth);
  const PassWork work = capture.work_of(*pass.zone);
  if (work.draws > 0) object.add("draws", work.draws);
  if (work.dispatches > 0) object.add("dispatches", work.dispatches);
  return object.take();
}

Json gpu_json(const Capture& capture, const GpuSummary& gpu, JsonOutput& output) {
  const auto add_passes = [&capture, &gpu, &output](const JsonOutput::Add& add) {
    for (const ZoneSummary& pass : gpu.passes) add(pass_json(capture, pass, output));
  };
  const auto queue_json = [&capture](const ZoneSummary& queue) {
    const std::string_view note = capture.queue_note(queue.zone->track);
    Object object;
    object.add("queue", queue.zone->track);
    if (!note_field(note, "name").empty()) object.add("name", note_field(note, "name"));
    object.add_times(queue.duration)
        .add("calibrated", capture.is_calibrated(queue.zone->track))
        .add("over_budget", capture.is_over_budget(queue.zone->track));
    if (const auto distortion = capture.distortion(queue.zone->track)) {
      object.add_ms("distortion_ms", distortion->ns)
          .add_ms("distortion_error_ms", distortion->error_ns);
    }
    return object.take();
  };
  return Object()
      .add_times("frame", gpu.frame)
      .add_times("busy", gpu.busy)
      .add("queues", list(gpu.queues, queue_json))
      .add("passes", output.long_list(add_passes))
      .take();
}

Json verdict_json(const Summary& summary) {
  const Verdict& verdict = summary.verdict;
  const Load& load = verdict.load;
  Object object;
  object.add("limited_by", name_of(verdict.limited_by))
      .add("reason", verdict.reason)
      .add_ms("interval_ms", load.interval_ns)
      .add_ms("cpu_work_ms", load.work_ns)
      .add_ms("gpu_busy_ms", load.gpu_busy_ns)
      .add("close_call", verdict.is_close_call);
  if (const auto& own = load.threads.own) {
    object.add("thread", own->name).add_ms("thread_cpu_ms", own->running * load.interval_ns);
  }
  if (load.work_ns) object.add_ms("blocked_ms", load.wait_ns);
  if (load.sleep_ns > 0) object.add_ms("sleep_ms", load.sleep_ns);
  if (load.unknown_ns > 0) object.add_ms("unknown_ms", load.unknown_ns);
  const auto stretch_json = [&summary](const Stretch& stretch) {
    return Object()
        .add("first_frame", summary.capture.first_frame + stretch.rows.first)
        .add("frames", stretch.rows.size())
        .add("limited_by", name_of(stretch.limited_by))
        .take();
  };
  return object.add_ms("cpu_headroom_ms", verdict.cpu_headroom_ns)
      .add_ms("gpu_headroom_ms", verdict.gpu_headroom_ns)
      .add("changes", list(summary.limit_changes, stretch_json))
      .take();
}

Json windows_json(const Summary& summary) {
  const Capture& capture = summary.capture;
  const std::vector<TimeColumn> phases = capture.phases();
  return list(summary.windows, [&](const Window& window) {
    Object means;
    Object maxima;
    const auto add = [&](std::string_view name, const Totals& times) {
      if (times.samples == 0) return;
      means.add_ms(name, times.mean());
      maxima.add(name, to_ms(times.max));
    };
    add("interval", window.interval);
    for (std::size_t i = 0; i < phases.size(); ++i) add(phases[i].name, window.phases[i]);
    Object object;
    object.add("first_frame", capture.first_frame + window.rows.first)
        .add("frames", window.rows.size())
        .add("seconds", window.interval.sum / 1e9);
    if (window.interval.max > 0) object.add("fps", window.fps());
    return object.add_ms("cpu_work_ms", window.work_ns)
        .add_ms("gpu_busy_ms", window.gpu_busy_ns)
        .add("mean_ms", means.take())
        .add("max_ms", maxima.take())
        .add("limited_by", name_of(window.limited_by))
        .add("reason", window.reason)
        .take();
  });
}

Json row_json(const Capture& capture, std::size_t row) {
  Object object;
  object.add("frame", capture.first_frame + row);
  for (const NamedColumn& column : capture.columns) {
    if (column.values[row] != absent) object.add(column.name, column.values[row]);
  }
  return object.take();
}

Json budget_json(const BudgetResult& result) {
  Object object;
  object.add("name", result.budget.name)
      .add("statistic", result.budget.statistic)
      .add(result.is_count ? "limit" : "limit_ms", result.budget.limit)
      .add_known(result.is_count ? "measured" : "measured_ms", result.measured)
      .add("tripped", result.outcome == Gate::tripped)
      .add("outcome", name_of(result.outcome));
  if (!result.run.empty()) object.add("run", result.run).add("runs_over", result.runs_over);
  if (!result.doubt.empty()) object.add("doubt", result.doubt);
  return object.take();
}

Json account_json(const AccountSummary& account) {
  return Object()
      .add_ms("work_ms", account.work.mean)
      .add_ms("unproven_work_ms", account.unproven_ns)
      .add_ms("wait_ms", account.wait_ns)
      .add_ms("thread_wait_ms", account.thread_wait_ns)
      .add_ms("sleep_ms", account.sleep_ns)
      .add_ms("unknown_ms", account.unknown_ns)
      .take();
}

Json run_json(const RunDigest& run) {
  return Object()
      .add("path", run.path)
      .add("frames", run.frames)
      .add("seconds", run.seconds)
      .add("fps", share(1e9, run.interval.mean))
      .add_times("interval", run.interval)
      .add_ms("cpu_work_ms", run.work_ns)
      .add_ms("gpu_busy_ms", run.gpu_busy_ns)
      .add("hitch_count", run.hitches)
      .add("slow_stretch_count", run.slow_stretches)
      .add("limited_by", name_of(run.limited_by))
      .take();
}

Json summary_json(const Summary& summary, const std::vector<BudgetResult>& budgets,
                  JsonOutput& output) {
  const Capture& capture = summary.capture;
  Object object;
  object.add("format", name_of(capture.format))
      .add("partial", !capture.partial_because.empty())
      .add("sampled", capture.sampled)
      .add("warnings", summary.warnings)
      .add("notes", members_of(capture.notes))
      .add("counters", members_of(capture.counters))
      .add("frames", capture.frames())
      .add("seconds", summary.seconds)
      .add_known("fps", summary.fps)
      .add("verdict", verdict_json(summary))
      .add("phases", figures_json(summary.phases));
  if (const auto& account = summary.account) {
    object.add_times("cpu_work", account->work).add("account", account_json(*account));
  }
  if (!summary.details.empty()) object.add("details", figures_json(summary.details));
  if (!summary.counters.empty()) object.add("frame_counters", counters_json(summary.counters));
  if (!summary.scopes.empty()) object.add("scopes", scopes_json(summary, output));
  if (summary.gpu) object.add("gpu", gpu_json(capture, *summary.gpu, output));
  if (summary.presentation) object.add("presentation", presentation_json(*summary.presentation));
  if (const auto& display = summary.display) {
    object.add("display", Object()
                              .add("shown_fps", display->shown_fps)
                              .add("shown_frames", display->shown)
                              .add("dropped_frames", display->not_shown)
                              .add("generated_frames", display->generated)
                              .add_times("interval", display->interval)
                              .take());
  }
  object.add("pacing", pacing_json(summary.pacing));
  add_hitches(object, summary);
  add_slow_stretches(object, summary);
  add_threads(object, busy_threads(capture));
  object.add("marks", list(capture.marks, [](const Mark& mark) {
               return Object().add("name", mark.name).add("seconds", mark.seconds()).take();
             }));
  object.add("slowest_frames",
             list(summary.slowest_rows, [&](std::size_t row) { return row_json(capture, row); }));
  object.add("windows", windows_json(summary));
  if (!budgets.empty()) object.add("budgets", list(budgets, budget_json));
  return object.take();
}

}  // namespace

void write_json(const Summary& summary, const std::vector<BudgetResult>& budgets, const Sink& put) {
  JsonOutput output(put);
  output.write(summary_json(summary, budgets, output));
}

void write_json(const ManyRuns& many, const Summary& typical, const Sink& put) {
  JsonOutput output(put);
  Json json = summary_json(typical, many.budgets(), output);
  json.update(Object()
                  .add("partial", many.is_partial())
                  .add("warnings", many.warnings())
                  .add("frames", many.frames())
                  .add("seconds", many.seconds())
                  .add("fps", many.fps())
                  .add("hitch_count", many.total(&RunDigest::hitches))
                  .add("hitch_causes", causes_json(many))
                  .add("slow_stretches", stretches_json({typical, &many}))
                  .add("typical_run", typical.capture.path)
                  .add("runs", list(many.runs(), run_json))
                  .take());
  output.write(json);
}

std::string json_string(std::string_view bytes) { return dump(bytes, -1); }

}  // namespace frameledger::analysis
