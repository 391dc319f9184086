// Which pass lies in which, and what its figures rest on.
#include "analysis/budget.hpp"
#include "analysis/text.hpp"
#include "said.hpp"

using namespace frameledger::analysis;

namespace {

std::vector<std::string> paths_of(const Capture& capture) {
  std::vector<std::string> paths;
  const Summary summary = summarize(capture);
  for (const ZoneSummary& pass : summary.gpu.value().passes) {
    paths.push_back(fmt::format("{} x{}", printable_nesting(capture.passes.path_of(*pass.zone)),
                                pass.duration.samples));
  }
  return paths;
}

/// Frames of 10 ms, and a GPU table with these further columns. Spaces stand for tabs.
Capture with_spans(const std::string& columns, const std::vector<std::string>& rows) {
  std::string text =
      CaptureText{{}, fmt::format("capacity_reached=0 api_failures=0 gpu_spans={}", rows.size())}
          .add({.prepare = 10}, 3)
          .text();
  text += replaced("\nframe queue depth label start_ns duration_ns " + columns + "\n", " ", "\t");
  for (const std::string& row : rows) text += replaced(row, " ", "\t") + "\n";
  return read_text(text);
}

}  // namespace

TEST_CASE("a file with no parents gets them from the times") {
  // Worker threads recorded the children of geometry after occlusion.
  const std::vector<TestSpan> spans = {{"geometry", 4, 1, 0},
                                       {"occlusion", 2, 1, 4},
                                       {"town", 1, 2, 1},
                                       {"blur", 1, 2, 2},
                                       {"blur", 1, 2, 5}};
  CaptureText text;
  text.add({.prepare = 9, .gpu = 6, .spans = {{"town", 1, 2, 1}}});  // with its parent not timed
  text.add({.prepare = 9, .gpu = 6, .spans = spans}, 2);
  CHECK(paths_of(text.read()) == std::vector<std::string>{"geometry x2", "geometry > town x3",
                                                          "geometry > blur x2", "occlusion x2",
                                                          "occlusion > blur x2"});
}

TEST_CASE("the parent column holds whether or not the parent was timed") {
  const Capture capture = with_spans(
      "parent", {"0 0 0 frame 0 9 NA", "0 0 2 blur 1 1 frame>a\\x3eb",
                 "0 0 2 blur 3 2000000 frame>dof", "1 0 1 a>b 1 5 frame", "1 0 1 dof 6 3 frame"});
  CHECK(paths_of(capture) ==
        std::vector<std::string>{"a>b x1", "a>b > blur x1", "dof x1", "dof > blur x1"});
  const Summary summary = summarize(capture);
  const auto ms = [&summary](const char* budget) {
    return check_budgets(summary, {parse_budget(budget)}).at(0).measured;
  };
  CHECK(ms("blur=1") == 2);
  CHECK(ms("dof>blur=1") == 2);
  CHECK(ms("a>b > blur=1") == 1e-6);
}

TEST_CASE("runs that were not timed count in the time of a frame, and extra frames in no mean") {
  const Capture capture = with_spans(
      "runs extra", {"0 0 1 light 0 100 8 0", "0 0 1 light 100 300 8 0", "2 0 1 light 0 9000 1 1"});
  const Summary summary = summarize(capture);
  const ZoneSummary& light = summary.gpu.value().passes.at(0);
  CHECK(light.per_frame.mean == 1600);
  CHECK(light.zone->runs_a_frame == 8);
  CHECK(light.duration.mean == 200);
  CHECK(light.per_frame.max == 9000);
}

TEST_CASE("self time never exceeds the total, though it is known in fewer runs") {
  const Capture capture =
      with_spans("self_ns", {"0 0 1 a 0 500 NA", "1 0 1 a 0 1000 990", "2 0 1 a 0 600 NA"});
  const ZoneSummary pass = summarize(capture).gpu.value().passes.at(0);
  CHECK(pass.self.value().mean == Approx(693));
  CHECK(pass.self->p50 <= pass.duration.p50);
}

TEST_CASE("a frame whose submissions were not timed has no busy time, but can be blamed") {
  const Capture capture = with_spans(
      "busy_ns", {"0 0 0 frame 0 900 300", "1 0 0 frame 0 900 NA", "2 0 0 frame 0 900 500"});
  CHECK(capture.gpu_busy_ns == Column{300, absent, 500});
  CHECK(capture.gpu_frame_ns == Column{900, 900, 900});
  const Statistics busy = summarize(capture).gpu.value().busy.value();
  CHECK(busy.samples == 2);
  CHECK(busy.mean == Approx(1100.0 / 3));  // The first sample stands for two frames.
}

TEST_CASE("a cause is never larger than its hitch, and each hitch is far over its usual frame") {
  // A game loads, and then turns ten times as heavy.
  CaptureText text =
      CaptureText().add({.prepare = 90, .present = 8, .gpu = 8, .spans = {{"a", 7}}}, 63);
  for (const double ms : {2800, 1100, 950, 1500, 1100, 1400, 960, 1500, 1180, 1180}) {
    text.add({.prepare = 105, .present = ms, .gpu = ms, .spans = {{"a", ms - 1}}});
  }
  // Under vsync, the wait makes up for some of what grew.
  CaptureText absorbed = CaptureText().add({.prepare = 1, .wait = 15.7}, 60);
  absorbed.frames[30] = {.prepare = 31, .wait = 0.7, .more = {{"pipeline", 30}}};
  for (const CaptureText& each : {text, absorbed}) {
    const nlohmann::json hitches = Said(each).json.at("hitches");
    REQUIRE(hitches.size() == 1);
    const double usual = hitches[0]["usual_ms"];
    const double excess = hitches[0]["interval_ms"].get<double>() - usual;
    CHECK(excess >= 0.75 * usual);
    CHECK(hitches[0]["phase_growth_ms"] <= excess + 1e-6);
    CHECK(hitches[0].at("cause")["growth_ms"] <= excess + 1e-6);
  }
}

TEST_CASE("GPU work is blamed only for a wait, and a pass that seldom runs for all of its time") {
  CaptureText text =
      CaptureText().add({.prepare = 2, .wait = 8, .gpu = 4, .spans = {{"a", 4}}}, 99);
  for (const std::size_t row : {20, 60}) {
    text.frames[row].gpu = 34;
    text.frames[row].spans.push_back({"probes", 30});
  }
  text.frames[21].wait += 30;
  text.frames[23].wait += 30;  // The spike has been spent.
  text.frames[61].outside += 30;
  const nlohmann::json hitches = Said(text).json.at("hitches");
  CHECK(hitches.at(0).at("cause")["name"] == "probes");
  CHECK_FALSE(hitches.at(1).contains("cause"));
  CHECK_FALSE(hitches.at(2).contains("cause"));
}

TEST_CASE("an unlabelled pass is shown with how much it does") {
  const Said said(CaptureText{{"gpu_pass_work: queue=0 draws=412 dispatches=0 name=64x64 D32",
                               "gpu_pass_work: queue=0 draws=0 dispatches=1 name=compute"}}
                      .add({.prepare = 2, .gpu = 2, .spans = {{"64x64 D32", 1}, {"compute", 1}}}));
  CHECK_THAT(said.text, contains("64x64 D32, 412 draws") && contains("compute, 1 dispatch "));
  CHECK(said.at("/gpu/passes/0/draws") == 412);
}
