// Captures in format 1 open for ever, with the same figures. Never write those in 1/ again.
//
// The two layer captures are vkcube on lavapipe, and profiler.tsv is the engine example there. The
// three with stacks are of a test program. port.tsv was made up in the PS5 port's form. The library
// wrote the others on the fake clock and the fake driver.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/process.hpp"

namespace {

struct Figure {
  std::string pointer;
  nlohmann::json value;
};

void check_figures(const std::string& name, const std::vector<Figure>& figures) {
  std::vector<std::string> command = {TOOL, "analyze", CAPTURES + name, "--json"};
  if (name.ends_with(".partial")) command.emplace_back("--partial");
  const ProcessResult analysed = run_program(command);
  INFO(analysed.err);
  REQUIRE(analysed.status == 0);
  const nlohmann::json summary = nlohmann::json::parse(analysed.out);
  for (const Figure& figure : figures) {
    INFO(figure.pointer);
    const nlohmann::json& found = summary.at(nlohmann::json::json_pointer(figure.pointer));
    if (figure.value.is_number_float()) {
      CHECK(found.get<double>() == Approx(figure.value.get<double>()));
    } else {
      CHECK(found.dump() == figure.value.dump());
    }
  }
}

}  // namespace

TEST_CASE("a capture of CPU phases opens") {
  check_figures("cpu.tsv", {{"/frames", 20},
                            {"/seconds", 0.23},
                            {"/phases/outside/mean_ms", 2.0},
                            {"/phases/texture/mean_ms", 0.5},
                            {"/phases/prepare/mean_ms", 4.5},
                            {"/phases/end/mean_ms", 0.1},
                            {"/phases/submit/mean_ms", 0.15},
                            {"/phases/present/mean_ms", 0.25},
                            {"/phases/wait/mean_ms", 4.0},
                            {"/phases/present_interval/max_ms", 40.0},
                            {"/slowest_frames/0/frame", 7}});
}

TEST_CASE("a capture with GPU spans and named columns opens, whole or from a killed stream") {
  const bool killed = GENERATE(false, true);
  check_figures(killed ? "killed.tsv.partial" : "gpu.tsv",
                {{"/frames", killed ? 12 : 10},
                 {"/partial", killed},
                 {"/notes/build", "format-1"},
                 {"/phases/interval/mean_ms", 11.0},
                 {"/details/scope_physics/mean_ms", 1.0},
                 {"/frame_counters/draws/max", 12},
                 {"/gpu/frame/mean_ms", 1.78},
                 {"/gpu/passes/0/name", "shadow"},
                 {"/gpu/passes/0/mean_ms", 0.38},
                 {"/gpu/passes/1/self/mean_ms", 1.0},
                 {"/gpu/passes/2/depth", 2},
                 {"/gpu/passes/2/samples", killed ? 12 : 10}});
}

TEST_CASE("a capture with a timeline opens, whole or from a killed stream") {
  const bool killed = GENERATE(false, true);
  check_figures(killed ? "killed-timeline.tsv.partial" : "timeline.tsv",
                {{"/frames", killed ? 30 : 40},
                 {"/frame_counters/draws/max", 12},
                 {"/scopes/0/name", "update"},
                 {"/scopes/0/self/mean_ms", 2.0},
                 {"/scopes/1/samples", killed ? 30 : 40},
                 {"/scopes/1/thread", "main"},
                 {"/hitch_causes/0/path", {"update", "load_assets"}},
                 {"/hitch_causes/0/growth_ms", 22.0},
                 {"/hitch_causes/0/state", "blocked"}});
}

TEST_CASE("the profiler's capture opens, with nested passes and several threads") {
  check_figures("profiler.tsv", {{"/frames", 6},
                                 {"/gpu/passes/2/path", {"shadows", "cascade 0"}},
                                 {"/gpu/passes/2/per_frame/mean_ms", 4.957546},
                                 {"/scopes/5/thread", "worker"},
                                 {"/scopes/5/samples", 18},
                                 {"/hitch_causes/0/name", "load_assets"}});
}

TEST_CASE("a capture whose passes were thinned opens") {
  check_figures("thinned.tsv", {{"/frames", 120},
                                {"/gpu/frame/samples", 120},
                                {"/gpu/passes/0/samples", 60},
                                {"/gpu/passes/1/runs_per_frame", 2.0},
                                {"/gpu/passes/1/per_frame/max_ms", 9.1},
                                {"/gpu/passes/2/mean_ms", 0.3}});
}

TEST_CASE("a flight recorder's capture opens") {
  check_figures("flight.tsv", {{"/frames", 16},
                               {"/seconds", 0.23},
                               {"/slowest_frames/0/frame", 12},
                               {"/slowest_frames/0/prepare_ns", 73'000'000}});
}

TEST_CASE("a capture from the layer opens") {
  check_figures("layer.tsv", {{"/frames", 12},
                              {"/seconds", 0.19624714},
                              {"/notes/present_mode", "fifo"},
                              {"/phases/present/max_ms", 72.652976},
                              {"/gpu/busy/samples", 12},
                              {"/gpu/busy/max_ms", 16.916511}});
}

TEST_CASE("a capture from the layer opens with its unlabelled passes, threads and marks") {
  check_figures("layer-passes.tsv", {{"/frames", 30},
                                     {"/marks/0/name", "lag"},
                                     {"/gpu/passes/0/name", "500x500 BGRA8+D16"},
                                     {"/gpu/passes/0/draws", 1},
                                     {"/threads/0/running_ms", 12.770621},
                                     {"/hitch_causes/1/kind", "scheduler"}});
}

TEST_CASE("the capture of a killed run opens with the stacks that lie beside it") {
  check_figures("killed-stacks.tsv.partial", {{"/frames", 99},
                                              {"/hitch_causes/0/name", "stall_sleeping"},
                                              {"/hitch_causes/0/line", 41},
                                              {"/hitch_causes/0/hitches", 6}});
}

TEST_CASE("a capture with the stacks of ordinary frames opens") {
  check_figures("even-stacks.tsv", {{"/frames", 30},
                                    {"/functions/0/name", "usual_work"},
                                    {"/functions/0/line", 37},
                                    {"/functions/0/own_percent", 60.7843}});
}

TEST_CASE("a capture with stacks opens") {
  check_figures("stacks.tsv", {{"/frames", 45},
                               {"/hitch_causes/0/kind", "function"},
                               {"/hitch_causes/0/name", "stall_worker"},
                               {"/hitch_causes/0/line", 77},
                               {"/hitch_causes/0/path/1", "start_thread"},
                               {"/hitch_causes/0/thread", "loader"},
                               {"/hitch_causes/0/hitches", 2}});
}

TEST_CASE("a capture in the port's form opens") {
  check_figures("port.tsv", {{"/frames", 6},
                             {"/seconds", 0.116781},
                             {"/phases/interval/p50_ms", 16.683},
                             {"/presentation/completion_intervals_over_25ms", 1},
                             {"/presentation/estimated_extra_60hz_intervals", 1}});
}
