#include "analysis/write/hitch_json.hpp"
#include "analysis/write/json.hpp"
#include "analysis/write/json_output.hpp"

namespace frameledger::analysis {
namespace {

/// A count has the same keys as a time, without their `_ms`.
Object& add_growth(Object& object, const Growth& figure, bool is_count = false) {
  const auto add = [&](const std::string& key, std::optional<double> value) {
    is_count ? object.add_known(key, value) : object.add_ms(key + "_ms", value);
  };
  add("base", figure.base);
  add("new", figure.changed);
  if (figure.base && figure.changed) add("change", figure.growth());
  object.add_known("change_percent", figure.percent(figure.growth()));
  if (!figure.interval) return object;
  add("change_low", figure.interval->low);
  add("change_high", figure.interval->high);
  return object.add_known("change_low_percent", figure.percent(figure.interval->low))
      .add_known("change_high_percent", figure.percent(figure.interval->high))
      .add("beyond_noise", figure.grew() || figure.shrank());
}

Json change_json(const Change& change, JsonOutput& output) {
  Object object;
  object.add("name", change.name());
  if (change.measure == Measure::scope) {
    object.add("path", output.path(change.path.names())).add("on_frame_thread", change.queue == 0);
  }
  if (change.measure != Measure::pass) {
    return add_growth(object, change, change.measure == Measure::counter).take();
  }
  add_growth(object.add("path", output.path(change.path.names())).add("queue", change.queue),
             change.per_run);
  if (change.base && change.changed) {
    object.add("base_times_a_frame", change.base_runs_a_frame)
        .add("new_times_a_frame", change.changed_runs_a_frame);
  }
  Object per_frame;
  return object.add("per_frame", add_growth(per_frame, change).take()).take();
}

Json gate_json(const Comparison::NamedGate& gate, JsonOutput& output) {
  return Object()
      .add("name", gate.limit.name)
      .add("percent", gate.limit.percent)
      .add("outcome", name_of(gate.outcome))
      .add("figure", change_json(gate.change, output))
      .take();
}

Json stretch_json(const LocatedStretch& stretch) {
  const GrownStretch& growth = stretch.growth;
  return Object()
      .add("check", stretch.check)
      .add("from_share", growth.from)
      .add("to_share", growth.to)
      .add("first_frame", stretch.from.frame)
      .add("last_frame", stretch.to.frame)
      .add("from_seconds", stretch.from.seconds)
      .add("to_seconds", stretch.to.seconds)
      .add_ms("base_ms", growth.base)
      .add_ms("new_ms", growth.changed)
      .add("change_percent", 100 * (growth.changed / growth.base - 1))
      .take();
}

Json more_hitches_json(const MoreHitches& more) {
  return Object()
      .add_ms("least_excess_ms", more.least_ns)
      .add("base_per_run", more.base_a_run)
      .add("new_per_run", more.changed_a_run)
      .take();
}

Json hitch_cause_json(const GrownCause& cause) {
  Object object;
  return add_group(object, cause.changed.group)
      .add("runs", cause.changed.runs)
      .add("base_hitches", cause.base_hitches)
      .add("beyond_noise", cause.is_beyond_noise)
      .take();
}

std::string_view kind_of(const Change& cause) {
  if (cause.measure == Measure::check) return cause.name() == "gpu_busy" ? "gpu" : "cpu";
  return cause.measure == Measure::pass ? "pass" : "phase";
}

}  // namespace

void write_json(const Comparison& comparison, const Sink& put) {
  JsonOutput output(put);
  const auto side_json = [](const Comparison::Side& side) {
    return Object().add("runs", side.runs).add("frames", side.frames).take();
  };
  const Change& interval = comparison.changes.front();
  Object object;
  object.add_known("change_percent", interval.percent(interval.growth()))
      .add("regressed", comparison.regressed())
      .add("regressions", comparison.regressions)
      .add("outcome", name_of(comparison.gate))
      .add("doubts", comparison.doubts)
      .add("cause", comparison.cause ? Json(comparison.cause->name()) : Json());
  if (comparison.cause) {
    object.add("cause_kind", kind_of(*comparison.cause)).add("all_alike", comparison.all_alike);
  }
  if (comparison.detail) object.add("cause_detail", comparison.detail->name());
  if (comparison.more_hitches)
    object.add("more_hitches", more_hitches_json(*comparison.more_hitches));
  if (comparison.hitch_cause) object.add("hitch_cause", hitch_cause_json(*comparison.hitch_cause));
  if (comparison.stretch) object.add("stretch", stretch_json(*comparison.stretch));
  if (comparison.grown_part) object.add("grown_part", change_json(*comparison.grown_part, output));
  object.add_known("fail_over_percent", comparison.fail_over_percent);
  const auto limit_json = [&output](const auto& gate) { return gate_json(gate, output); };
  if (!comparison.named_gates.empty())
    object.add("limits", list(comparison.named_gates, limit_json));
  if (comparison.fail_over_percent || !comparison.named_gates.empty()) {
    object.add("tripped", comparison.gate == Gate::tripped);
  }
  std::vector<std::string> warnings = comparison.warnings;
  warnings.insert(warnings.end(), comparison.doubts.begin(), comparison.doubts.end());
  object.add("partial", comparison.partial)
      .add("warnings", warnings)
      .add("base", side_json(comparison.base))
      .add("new", side_json(comparison.changed));
  for (const auto& [key, measure] :
       {std::pair("checks", Measure::check), std::pair("phases", Measure::phase),
        std::pair("details", Measure::detail), std::pair("passes", Measure::pass),
        std::pair("scopes", Measure::scope), std::pair("counters", Measure::counter)}) {
    object.add(
        key, output.long_list([&comparison, &output, wanted = measure](const JsonOutput::Add& add) {
          for (const Change& change : comparison.changes) {
            if (change.measure == wanted) add(change_json(change, output));
          }
        }));
  }
  output.write(object.take());
}

}  // namespace frameledger::analysis
