#include "analysis/write/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace frameledger::analysis {
namespace {

using Json = nlohmann::ordered_json;

/// More would make the output as long as the capture. `hitch_count` says how many there are.
constexpr std::size_t most_hitches = 10'000;

std::string dump(const Json& json, int indent) {
  // As ASCII, so that no control character of a name reaches a terminal.
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

/// An object. Members are appended, not looked up first, so any number of them takes linear time.
class Object {
 public:
  Object() { members().reserve(8); }
  Object& add(std::string_view key, Json value) {
    // Growing would copy each member whole, since its key is const. Move them by hand.
    if (members().size() == members().capacity()) {
      Members grown;
      grown.reserve(2 * members().size());
      for (auto& member : members()) grown.emplace_back(member.first, std::move(member.second));
      members().swap(grown);
    }
    members().emplace_back(key, std::move(value));
    return *this;
  }
  Object& add_known(std::string_view key, std::optional<double> value) {
    return value ? add(key, *value) : *this;
  }
  Object& add_ms(std::string_view key, std::optional<double> ns) {
    return ns ? add(key, to_ms(*ns)) : *this;
  }
  Object& add_times(const Statistics& times) {
    return add("samples", times.samples)
        .add("mean_ms", to_ms(times.mean))
        .add("p50_ms", to_ms(times.p50))
        .add("p99_ms", to_ms(times.p99))
        .add("max_ms", to_ms(times.max));
  }
  Object& add_times(std::string_view key, const std::optional<Statistics>& times) {
    return times ? add(key, Object().add_times(*times).take()) : *this;
  }
  Json take() { return std::move(json_); }

 private:
  using Members = Json::object_t::Container;
  Members& members() { return json_.get_ref<Json::object_t&>(); }
  Json json_ = Json::object();
};

template <class Items, class Convert>
Json list(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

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
  if (const auto& late = presentation.at_declared_rate) {
    object.add("refresh_hz", late->refresh_hz)
        .add("completion_intervals_over_1_2_refreshes", late->over_1_2_refreshes)
        .add("completion_intervals_over_1_5_refreshes", late->over_1_5_refreshes)
        .add("estimated_extra_refresh_intervals", whole(late->extra_refreshes));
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

Json gpu_json(const Capture& capture, const GpuSummary& gpu) {
  const auto pass_json = [](const PassSummary& pass) {
    return Object()
        .add("name", pass.pass->name)
        .add("queue", pass.pass->queue)
        .add("depth", pass.pass->depth)
        .add_times(pass.duration)
        .add_times("self", pass.self)
        .take();
  };
  const auto queue_json = [&capture](const PassSummary& queue) {
    const std::string_view note = capture.queue_note(queue.pass->queue);
    Object object;
    object.add("queue", queue.pass->queue);
    if (!note_field(note, "name").empty()) object.add("name", note_field(note, "name"));
    object.add_times(queue.duration)
        .add("calibrated", capture.is_calibrated(queue.pass->queue))
        .add("over_budget", capture.is_over_budget(queue.pass->queue));
    if (const auto distortion = capture.distortion(queue.pass->queue)) {
      object.add_ms("distortion_ms", distortion->ns)
          .add_ms("distortion_error_ms", distortion->error_ns);
    }
    return object.take();
  };
  return Object()
      .add_times("frame", gpu.frame)
      .add_times("busy", gpu.busy)
      .add("queues", list(gpu.queues, queue_json))
      .add("passes", list(gpu.passes, pass_json))
      .take();
}

Object& add_blame(Object& object, const Hitch& hitch) {
  object.add("phase", hitch.phase.empty() ? Json() : Json(hitch.phase));
  if (!hitch.phase.empty()) object.add_ms("phase_growth_ms", hitch.phase_growth_ns);
  if (!hitch.cause) return object;
  return object.add("cause", Object()
                                 .add("kind", name_of(hitch.cause->kind))
                                 .add("name", hitch.cause->name)
                                 .add_ms("growth_ms", hitch.cause->growth_ns)
                                 .take());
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
    return add_blame(entry, hitch).take();
  };
  const auto repeat_json = [&capture](const Repeat& repeat) {
    Object entry;
    entry.add("period_seconds", repeat.period_ns / 1e9)
        .add("period_frames", repeat.period_frames)
        .add("hitches", repeat.hitches)
        .add("first_frame", capture.first_frame + repeat.first.row);
    return add_blame(entry, repeat.first).take();
  };
  object.add("hitch_count", summary.hitches.size())
      .add("hitch_definition", hitch_definition)
      .add("hitches", list(listed, hitch_json))
      .add("hitch_periods", list(summary.repeats, repeat_json));
}

Json verdict_json(const Summary& summary) {
  const Verdict& verdict = summary.verdict;
  const Load& load = verdict.load;
  Object object;
  object.add("limited_by", name_of(verdict.limited_by))
      .add("reason", verdict.reason)
      .add_ms("interval_ms", load.interval_ns)
      .add_ms("cpu_work_ms", load.cpu_work_ns)
      .add_ms("gpu_busy_ms", load.gpu_busy_ns)
      .add_ms("thread_cpu_ms", load.thread_cpu_ns);
  if (load.cpu_work_ns) object.add_ms("blocked_ms", load.blocked_ns());
  if (load.sleep_ns > 0) object.add_ms("sleep_ms", load.sleep_ns);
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
    return object.add("mean_ms", means.take())
        .add("max_ms", maxima.take())
        .add("limited_by", name_of(window.verdict.limited_by))
        .add("reason", window.verdict.reason)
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
  return Object()
      .add("name", result.budget.name)
      .add("statistic", result.budget.statistic)
      .add("limit_ms", result.budget.limit_ms)
      .add("measured_ms", result.measured_ms)
      .add("tripped", result.tripped())
      .take();
}

Json change_json(const Change& change) {
  Object object;
  object.add("name", change.name);
  if (change.measure == Measure::pass) object.add("queue", change.queue);
  object.add_ms("base_ms", change.base).add_ms("new_ms", change.changed);
  if (change.base && change.changed) object.add_ms("change_ms", change.growth());
  if (change.measure == Measure::pass && change.base && change.changed) {
    object.add("base_times_a_frame", change.base_times_a_frame)
        .add("new_times_a_frame", change.changed_times_a_frame);
  }
  object.add_known("change_percent", change.percent(change.growth()));
  if (change.interval) {
    object.add_ms("change_low_ms", change.interval->low)
        .add_ms("change_high_ms", change.interval->high)
        .add_known("change_low_percent", change.percent(change.interval->low))
        .add_known("change_high_percent", change.percent(change.interval->high))
        .add("beyond_noise", change.grew() || change.shrank());
  }
  return object.take();
}

}  // namespace

std::string to_json(const Summary& summary, const std::vector<BudgetResult>& budgets) {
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
      .add("phases", figures_json(summary.phases))
      .add_times("cpu_work", summary.cpu_work);
  if (!summary.details.empty()) object.add("details", figures_json(summary.details));
  if (!summary.counters.empty()) object.add("frame_counters", counters_json(summary.counters));
  if (summary.gpu) object.add("gpu", gpu_json(capture, *summary.gpu));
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
  object.add("slowest_frames",
             list(summary.slowest_rows, [&](std::size_t row) { return row_json(capture, row); }));
  object.add("windows", windows_json(summary));
  if (!budgets.empty()) object.add("budgets", list(budgets, budget_json));
  return dump(object.take(), 2) + '\n';
}

std::string to_json(const Comparison& comparison) {
  const auto side_json = [](const Comparison::Side& side) {
    return Object().add("runs", side.runs).add("frames", side.frames).take();
  };
  const Change& interval = comparison.changes.front();
  Object object;
  object.add_known("change_percent", interval.percent(interval.growth()))
      .add("regressed", comparison.regressed())
      .add("regressions", comparison.regressions)
      .add("cause", comparison.cause ? Json(comparison.cause->name) : Json());
  constexpr std::array<const char*, 4> kinds = {"gpu", "phase", "detail", "pass"};
  if (comparison.cause) {
    object.add("cause_kind", kinds[static_cast<std::size_t>(comparison.cause->measure)]);
  }
  if (comparison.detail) object.add("cause_detail", comparison.detail->name);
  if (comparison.fail_over_percent) {
    object.add("fail_over_percent", *comparison.fail_over_percent)
        .add("tripped", comparison.gate_tripped);
  }
  object.add("partial", comparison.partial)
      .add("warnings", comparison.warnings)
      .add("base", side_json(comparison.base))
      .add("new", side_json(comparison.changed));
  for (const auto& [key, measure] :
       {std::pair("checks", Measure::check), std::pair("phases", Measure::phase),
        std::pair("details", Measure::detail), std::pair("passes", Measure::pass)}) {
    Json changes = Json::array();
    for (const Change& change : comparison.changes) {
      if (change.measure == measure) changes.push_back(change_json(change));
    }
    object.add(key, std::move(changes));
  }
  return dump(object.take(), 2) + '\n';
}

std::string json_string(std::string_view bytes) { return dump(bytes, -1); }

}  // namespace frameledger::analysis
