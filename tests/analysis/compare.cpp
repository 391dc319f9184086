#include "analysis/compare.hpp"

#include "analysis/write/tables.hpp"
#include "capture_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

Runs run_of(const TestFrame& frame, std::vector<std::string> notes = {}) {
  return Runs(CaptureText{std::move(notes)}.add(frame, 300).read());
}

std::string cause_of(const Comparison& result) {
  return result.cause ? result.cause->name() : "none";
}

}  // namespace

TEST_CASE("a gate trips only past its limit, and never for a gain") {
  const auto base = run_of({.outside = 4, .prepare = 6});
  const auto slower = run_of({.outside = 4, .prepare = 6.5});
  const Comparison result = compare(base, slower, 4);
  CHECK(result.changes.front().percent(result.changes.front().growth()).value() == Approx(5));
  CHECK(result.gate == Gate::tripped);
  CHECK(cause_of(result) == "prepare");
  CHECK(compare(base, slower, 6).regressed());
  CHECK(compare(base, slower, 6).gate != Gate::tripped);
  CHECK_FALSE(compare(slower, base, 0).regressed());
  CHECK_FALSE(compare(base, base, 0).regressed());
}

TEST_CASE("work that grows under vsync is a regression, though the interval stands still") {
  const auto base = run_of(
      {.prepare = 4, .wait = 12, .more = {{"scope_cull", 1}}, .gpu = 5, .spans = {{"a", 5}}});
  const Comparison cpu = compare(
      base,
      run_of(
          {.prepare = 5, .wait = 11, .more = {{"scope_cull", 2}}, .gpu = 5, .spans = {{"a", 5}}}));
  CHECK(cpu.regressions == std::vector<std::string>{"cpu_work"});
  CHECK(cause_of(cpu) == "prepare");
  CHECK(cpu.detail.value().name() == "scope_cull");
  const Comparison gpu =
      compare(base, run_of({.prepare = 4, .wait = 12, .gpu = 6, .spans = {{"a", 6}}}));
  CHECK(gpu.regressions == std::vector<std::string>{"gpu_busy"});
  CHECK(cause_of(gpu) == "a");
}

TEST_CASE("a longer wait is put down to the GPU work behind it") {
  const auto frame = [](double gpu, std::vector<TestSpan> spans) {
    return run_of({.prepare = 2, .wait = gpu - 2, .gpu = gpu, .spans = std::move(spans)});
  };
  const auto base = frame(10, {{"scene", 8}, {"shadow", 3, 2}, {"blur", 1}, {"blur", 1}});
  CHECK(cause_of(compare(base,
                         frame(12, {{"scene", 10}, {"shadow", 5, 2}, {"blur", 1}, {"blur", 1}}))) ==
        "shadow");
  CHECK(cause_of(compare(
            base, frame(12, {{"scene", 8.8}, {"shadow", 3, 2}, {"blur", 1.6}, {"blur", 1.6}}))) ==
        "blur");
  CHECK(cause_of(compare(
            base,
            frame(12, {{"scene", 8}, {"shadow", 3, 2}, {"blur", 1}, {"blur", 1}, {"fog", 2}}))) ==
        "fog");
  CHECK(cause_of(compare(frame(10, {}), frame(12, {}))) == "gpu_busy");
  CHECK(cause_of(compare(run_of({.prepare = 2, .wait = 8}), run_of({.prepare = 2, .wait = 10}))) ==
        "wait");
}

TEST_CASE("a pass that runs more often, and no slower, is said to") {
  const auto cascades = [](std::size_t count) {
    const double ms = 2.0 * static_cast<double>(count);
    return run_of({.prepare = 1,
                   .wait = ms,
                   .gpu = ms,
                   .spans = std::vector<TestSpan>(count, {"shadow", 2})});
  };
  const Comparison more = compare(cascades(2), cascades(4));
  CHECK_THAT(describe_comparison(more).at(1),
             contains("shadow, from 4.00 to 8.00 ms a frame, and from 2.0 to 4.0 runs a frame"));
  CHECK_THAT(to_json(more), contains("\"new_times_a_frame\": 4.0"));
}

TEST_CASE("a scene that both runs share is no noise, whether a change adds to it or scales it") {
  const auto flight = [](double scale, double added) {
    CaptureText text;
    for (int i = 0; i < 600; ++i)
      text.add({.prepare = scale * (10 + 5 * std::sin(i / 100.0)) + added});
    return Runs(text.read());
  };
  for (const auto& changed : {flight(1.03, 0), flight(1, 0.3)}) {
    const Comparison result = compare(flight(1, 0), changed);
    CHECK(result.changes.front().interval.value().low == Approx(0.3e6).epsilon(0.02));
    CHECK(cause_of(result) == "prepare");
  }
}

TEST_CASE("more hitches are a regression of the p99, at the same mean") {
  CaptureText even;
  CaptureText stuttering;
  for (int i = 0; i < 3000; ++i) {
    even.add({.prepare = 10});
    stuttering.add({.prepare = i % 25 == 0 ? 22 : 9.5});
  }
  CHECK(compare(Runs(even.read()), Runs(stuttering.read())).regressions ==
        std::vector<std::string>{"interval_p99"});
}

TEST_CASE("runs that are not alike get a warning") {
  const auto warnings = [](const Runs& base, const Runs& changed) {
    std::string all;
    for (const std::string& warning : compare(base, changed).warnings) all += warning + "\n";
    return all;
  };
  const TestFrame frame{.prepare = 10};
  const auto base = run_of(frame, {"device: A", "present_mode: fifo", "resolution: 640x480"});
  CHECK(warnings(base, base).empty());
  CHECK_THAT(
      warnings(base, run_of(frame, {"device: B", "present_mode: mailbox", "resolution: 800x600"})),
      contains("device differs") && contains("present mode differs") &&
          contains("'640x480' against '800x600'"));
  CHECK_THAT(warnings(base, run_of({.prepare = 10, .gpu = 1})),
             contains("GPU busy time is not checked"));
}

TEST_CASE("a few frames show a plain regression, but not one within their noise") {
  const auto run = [](double ms, double noise) {
    CaptureText text;
    text.add({.prepare = ms - noise}).add({.prepare = ms + noise}).add({.prepare = ms});
    return Runs(text.read());
  };
  CHECK(compare(run(10, 0.1), run(15, -0.1), 10).gate == Gate::tripped);
  CHECK(compare(run(10, 0.5), run(11, -0.5), 0).gate != Gate::tripped);
}

TEST_CASE("a phase that neither side marked has no row") {
  const Runs base(CaptureText().add({.prepare = 5, .wait = 1}, 100).read());
  const Runs changed(CaptureText().add({.prepare = 5, .submit = 1, .wait = 1}, 100).read());
  std::vector<std::string> names;
  for (const Table::Row& row : change_table(compare(base, changed), Measure::phase, 9).rows) {
    names.push_back(row.cells.at(0));
  }
  CHECK(names == std::vector<std::string>{"prepare", "submit", "wait"});
}
