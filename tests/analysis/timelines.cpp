// What is made of the CPU table: scopes as a tree, causes, spikes, limits and the trace.
#include "analysis/budget.hpp"
#include "analysis/limits.hpp"
#include "analysis/write/export.hpp"
#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;
using nlohmann::json;

namespace {

/// A frame of 6 ms, and `more` in the innermost scope.
TimelineText& add_update(TimelineText& text, double more = 0, std::size_t count = 1) {
  return text.add({.prepare = 5 + more, .wait = 1},
                  {{"update", 0, 4 + more},
                   {"physics", 1, 1, 2},
                   {"physics", 2, 1 + more, 2},
                   {"vkWaitForFences", 5 + more, 1, 1, 0, "wait"},
                   {"job", 0, 2, 1, 1},
                   {"job", 0, 1, 1, 2}},
                  count);
}

TimelineText updates(double more, std::size_t count) {
  TimelineText text;
  return add_update(text, more, count);
}

}  // namespace

TEST_CASE("scopes are a tree for each thread, with self times and times a frame") {
  const Said said(updates(0, 20));
  const json& scopes = said.json.at("scopes");
  REQUIRE(scopes.size() == 3);
  CHECK(scopes[0]["self"]["mean_ms"] == 2);
  CHECK(scopes[1]["path"] == json{"update", "physics"});
  CHECK(scopes[1]["thread"] == "main");
  CHECK(scopes[1]["mean_ms"] == 1);
  CHECK(scopes[1]["per_frame"]["mean_ms"] == 2);
  CHECK(scopes[2]["thread"] == "worker");
  CHECK(scopes[2]["per_frame"]["mean_ms"] == 3);
  CHECK_THAT(said.text, contains("thread \"worker\"") && contains("    physics") &&
                            contains("Never marked or timed: outside, texture, end"));
}

TEST_CASE("slow frames that were kept out of turn move no mean") {
  TimelineText text = updates(0, 400);
  TimelineText slow = updates(30, 1);
  for (std::size_t row = 0; row < 400; ++row) {
    if (row % 40 == 21) {
      text.rows.frames[row] = slow.rows.frames[0];
      text.details[row] = {slow.details[0].scopes, 0};
    } else if (row % (row < 200 ? 2 : 8) == 0) {
      text.details[row].weight = row < 200 ? 2 : 8;
    } else {
      text.details.erase(row);
    }
  }
  const Said said(text);
  CHECK(said.at("/scopes/1/per_frame/mean_ms") == 2);
  CHECK(said.at("/scopes/1/per_frame/samples") == 50);
  CHECK(said.at("/scopes/1/per_frame/max_ms") == 32);
  CHECK_THAT(said.text, contains("10 hitches, +30 ms each, every 40 frames: update > physics"));
  CHECK(budget_on(text, "physics:max=40").outcome == Gate::passed);
  CHECK(budget_on(text, "job:max=40").outcome == Gate::cannot_tell);
}

TEST_CASE("a scope that crosses frames is one run, and one slice of the trace") {
  TimelineText text;
  text.add({.prepare = 10}, {{"load", 4, 6, 1, 1, "scope", 2}, {"read", 5, 1, 2, 1}})
      .add({.prepare = 10}, {{"load", 0, 10, 1, 1, "scope", 3}})
      .add({.prepare = 10}, {{"tick", 0, 1}, {"load", 0, 3, 1, 1, "scope", 1}});
  const Said said(text);
  CHECK(said.at("/scopes/1/samples") == 1);
  CHECK(said.at("/scopes/1/mean_ms") == 19);
  CHECK(said.at("/scopes/1/self/mean_ms") == Approx(18));

  std::string written;
  write_trace(text.read(), [&written](std::string_view piece) { written += piece; }, {});
  const json trace = json::parse(written);
  std::map<std::string, json> slices;
  for (const json& event : trace.at("traceEvents")) {
    if (event["ph"] == "X" && event["name"] != "frame")
      REQUIRE(slices.emplace(event["name"], event).second);
  }
  CHECK(slices["load"]["dur"] == 19'000);
  CHECK(slices["read"]["tid"] == slices["load"]["tid"]);
  CHECK(slices["tick"]["tid"] != slices["load"]["tid"]);
  CHECK_THAT(written, contains(R"("args":{"name":"worker"})"));
}

TEST_CASE("many small things that grew are put down to the scope around them") {
  const auto scopes = [](double each) {
    std::vector<TestScope> all = {{"systems", 0, 20 * each}};
    for (int i = 0; i < 20; ++i) all.push_back({fmt::format("system {}", i), i * each, each, 2});
    return all;
  };
  TimelineText text;
  text.add({.prepare = 5}, scopes(0.2), 20)
      .add({.prepare = 25}, scopes(1.2))
      .add({.prepare = 5}, scopes(0.2), 20);
  CHECK(Said(text).json.at("hitch_causes").at(0)["path"] == json{"systems"});
}

TEST_CASE("under vsync the wait that follows a stall is no second cause") {
  const auto frame = [](TimelineText& text, double work, double all, std::size_t count) {
    text.add({.prepare = work, .wait = all - work},
             {{"update", 0, work}, {"acquire", work, all - work, 1, 0, "wait"}}, count);
  };
  TimelineText text;
  frame(text, 10, 16.7, 20), frame(text, 17, 33.4, 1), frame(text, 10, 16.7, 20);
  const json causes = Said(text).json.at("hitch_causes");
  REQUIRE(causes.size() == 1);
  CHECK(causes[0]["name"] == "update");
  CHECK(causes[0]["growth_ms"] == Approx(7));
}

TEST_CASE("a wait for other threads is no CPU work, but leaves the CPU as the limit") {
  const Said said(CaptureText().add(
      {.prepare = 12, .present = 0.1, .more = {{"thread_wait", 10}}, .gpu = 1}, 99));
  CHECK(said.at("/cpu_work/mean_ms") == 2);
  CHECK(said.limit() == "cpu");
  CHECK_THAT(said.reason(), contains("10.00 ms more waiting for other threads"));
}

TEST_CASE("a pass or scope that spikes in frames of the usual length is found") {
  TimelineText text;
  for (int row = 0; row < 600; ++row) {
    const double blur = row % 50 >= 20 && row % 50 < 25 ? 2.1 : 1;
    const double mix = row % 100 == 7 ? 9 : 1;
    text.add({.prepare = 3,
              .wait = 13.7,
              .gpu = 4 + blur,
              .spans = {{"bloom", 0.2 + blur}, {"blur", blur, 2}}},
             {{"mix", 0, mix, 1, 3}});
  }
  const Said said(text);
  CHECK(said.json.at("hitch_causes").empty());
  CHECK(said.json.at("spikes").size() == 2);
  CHECK_THAT(said.text,
             contains("each, in 12 bursts of 5 frames, every 50 frames: GPU pass bloom > blur") &&
                 contains("6 spikes, +8.0 ms each, every 100 frames: mix on thread \"audio\""));
}

TEST_CASE("budgets and comparisons work on scopes and counters") {
  const auto with_draws = [](double more, int draws) {
    TimelineText text = updates(more, 100);
    for (TestFrame& frame : text.rows.frames) frame.more["counter_draws"] = draws / 1e6;
    return text;
  };
  const TimelineText base = with_draws(0, 100);
  CHECK(budget_on(base, "physics=1.9").outcome == Gate::tripped);
  CHECK(budget_on(base, "scope:update>physics:max=2").outcome == Gate::passed);
  CHECK(budget_on(base, "vkWaitForFences=0.1").outcome == Gate::tripped);
  CHECK(budget_on(base, "draws=99").outcome == Gate::tripped);
  CHECK(budget_on(base, "counter:draws:max=100").measured == 100);

  const Runs before(base.read());
  const Comparison slower = compare(before, Runs(with_draws(1, 100).read()));
  CHECK(slower.detail.value().path == NamePath("update").child("physics"));
  const auto gate = [&](const char* limit, double more, int draws) {
    return compare(before, Runs(with_draws(more, draws).read()), parse_limits({limit})).gate;
  };
  CHECK(gate("physics=40", 1, 100) == Gate::tripped);
  CHECK(gate("physics=60%", 1, 100) == Gate::passed);
  CHECK(gate("draws=5", 0, 110) == Gate::tripped);
  CHECK(gate("5", 0, 110) == Gate::passed);
  CHECK_THROWS_WITH(gate("shadow=5", 0, 100), contains("nothing called 'shadow'"));
  CHECK_THROWS_AS(parse_limits({"physics="}), UsageError);
  CHECK(compare(before, Runs(CaptureText().add({.prepare = 5, .wait = 1}, 100).read()),
                parse_limits({"physics=5"}))
            .gate == Gate::cannot_tell);
}

TEST_CASE("a capture with timelines that is cut at any byte has no wrong figure") {
  TimelineText source = updates(0, 3);
  source.rows.frames[1].gpu = 2;
  const std::string text = source.text();
  for (std::size_t size = 0; size < text.size(); ++size) {
    REQUIRE(refusal(text.substr(0, size)) != "accepted");
    if (refusal(text.substr(0, size), {.partial = true}) != "accepted") continue;
    const Capture part = read_text(text.substr(0, size), {.partial = true});
    REQUIRE(part.scopes.spans.size() % 7 == 0);
    REQUIRE_FALSE(part.partial_because.empty());
  }
  CHECK(read_text(resaved(text, '\t', ';', "\"")).scopes.spans.size() == 21);
  CHECK_THAT(refusal(replaced(text, "\twait\tvk", "\tnap\tvk")),
             contains("'nap' in column 'kind'"));
}

TEST_CASE("timelines past a limit are refused by that limit") {
  const std::string text = updates(0, 3).text();
  CHECK_THAT(refusal(replaced(text, "\n2\t2\t1\t", "\n2\t2\t256\t")),
             contains("deeper than the limit of 255"));
  CHECK_THAT(refusal(replaced(text, "physics", std::string(limits::label_bytes + 1, 'x'))),
             contains("label is longer than the limit"));
  std::string names;
  for (std::size_t name = 0; name <= limits::scopes; ++name) {
    names += "2\t2\t1\tscope\t" + std::to_string(name) + "\t0\t0\n";
  }
  CHECK_THAT(refusal(replaced(text, "cpu_spans=21", "cpu_spans=2000000") + names),
             contains("more CPU scopes than the limit of 1000000"));
  CHECK_THAT(refusal(replaced(text, "\n2\t2\t1\t", "\n2\t65536\t1\t")),
             contains("over the limit of 65535"));
  CHECK_THAT(refusal(replaced(text, "cpu_spans=21", "cpu_spans=1000000001")),
             contains("over the limit"));
}

TEST_CASE("the work that explains a wait is blamed before one that ends nearer by chance") {
  const auto frame = [](double job_ms, double decode_ms) {
    return std::vector<TestScope>{{"join", 2, job_ms + 0.3, 1, 0, "thread_wait"},
                                  {"job", 2, job_ms, 1, 1},
                                  {"decode", 2.29 + job_ms - decode_ms, decode_ms, 1, 3}};
  };
  TimelineText text;
  text.add({.prepare = 10}, frame(3, 0.3), 40).add({.prepare = 25}, frame(18, 8.9));
  CHECK(Said(text.add({.prepare = 10}, frame(3, 0.3), 40)).json["hitches"][0]["cause"]["name"] ==
        "job");
}

TEST_CASE("small spikes are not listed beside hitches that cost far more") {
  TimelineText text;
  for (int i = 0; i < 5; ++i) {
    text.add({.prepare = 10}, {{"audio", 0, 0.2}}, 40).add({.prepare = 10}, {{"audio", 0, 0.6}});
  }
  CHECK(Said(text).json["spikes"].size() == 1);
  text.add({.prepare = 500}, {{"load", 0, 490}}).add({.prepare = 10}, {{"audio", 0, 0.2}}, 40);
  CHECK(Said(text).json["spikes"].empty());
}

TEST_CASE("a cause that lies deep takes one line, and its whole path is in the JSON") {
  const auto nested = [](double ms) {
    std::vector<TestScope> scopes;
    for (int depth = 1; depth <= 200; ++depth)
      scopes.push_back({std::to_string(depth), 0, ms, depth});
    return scopes;
  };
  TimelineText text;
  text.add({.prepare = 10}, nested(1), 20).add({.prepare = 30}, nested(21));
  const Said said(text.add({.prepare = 10}, nested(1), 20));
  CHECK_THAT(said.text, contains("1 hitch, +20 ms: 1 > 2 > ... > 197 > 198 > 199 > 200\n"));
  CHECK(said.json["hitch_causes"][0]["path"].size() == 200);
}

TEST_CASE("a scope under two parents stands once in where the time goes") {
  TimelineText text;
  text.add({.prepare = 10}, {{"level", 0, 7}, {"draw", 0, 6, 2}}, 50);
  text.add({.prepare = 10}, {{"draw", 0, 6}}, 50);
  CHECK_THAT(Said(text).text, contains("self time: draw 6.00, level 0.500."));
}
