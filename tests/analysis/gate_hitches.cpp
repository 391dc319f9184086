// Comparisons of rare events, and of sides that do not show the same thing.
#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

/// Frames of 10 ms, with hitches at places that the seed chooses.
CaptureText with_hitches(std::size_t count, double ms, unsigned seed, std::size_t frames = 3000) {
  Jitter jitter(seed);
  CaptureText text;
  for (std::size_t row = 0; row < frames; ++row) text.add({.prepare = 10 + 0.2 * jitter()});
  for (std::size_t i = 0; i < count; ++i) {
    const double place =
        (static_cast<double>(i) + 0.5 + 0.3 * jitter()) / static_cast<double>(count);
    text.frames[static_cast<std::size_t>(place * static_cast<double>(frames))].prepare += ms;
  }
  return text;
}

Runs runs_with(std::initializer_list<std::size_t> counts, double ms = 100, unsigned seed = 1) {
  Runs runs;
  for (const std::size_t count : counts) runs.add(with_hitches(count, ms, seed++).read());
  return runs;
}

std::string said(const Comparison& comparison) { return unwrapped(full_text(comparison)); }

const Change& scope_called(const Comparison& comparison, const std::string& name) {
  const auto found = std::ranges::find_if(comparison.changes, [&name](const Change& change) {
    return change.measure == Measure::scope && change.name() == name;
  });
  REQUIRE(found != comparison.changes.end());
  return *found;
}

/// `save` runs in 8 of 3,200 frames. Every 16th frame has a timeline, and so have those 8.
TimelineText saving_text(double ms, std::size_t first_row) {
  TimelineText text;
  for (std::size_t row = 0; row < 3200; ++row) {
    const bool saves = row % 401 == first_row;
    std::vector<TestScope> scopes = {{"update", 0, 4}};
    if (saves) scopes.push_back({"save", 4, ms});
    text.add({.prepare = saves ? 10 + ms : 10}, scopes);
    text.details[row].weight = row % 16 == 0 ? 16 : 0;
    if (!saves && row % 16 != 0) text.details.erase(row);
  }
  return text;
}

Runs saving(double ms, std::size_t first_row) { return Runs(saving_text(ms, first_row).read()); }

}  // namespace

TEST_CASE("hitches that every new run has trip the gate, however unequal their numbers") {
  const Runs base = runs_with({0, 0, 0, 0, 0}, 0, 10);
  const Comparison even = compare(base, runs_with({5, 5, 5, 5, 5}), 3);
  CHECK_THAT(said(even), contains("The gate of 3% tripped on the time in hitches."));
  CHECK(even.check("hitches")->changed.value() == Approx(5 * 100e6 / 3000).epsilon(0.01));
  CHECK(nlohmann::json::parse(to_json(even)).at("more_hitches").at("new_per_run") == 5);
  const Comparison uneven = compare(base, runs_with({1, 1, 2, 3, 8}), 3);
  CHECK(uneven.gate == Gate::tripped);
  CHECK_THAT(said(uneven), contains("hitches of +90 ms or more, from 0.0 to 3.0 a run"));
}

TEST_CASE("hitches that became much longer trip the gate") {
  CHECK(compare(runs_with({8}, 50), runs_with({8}, 500, 2), 3).gate == Gate::tripped);
  CHECK(compare(runs_with({8}, 62), runs_with({8}, 66, 2), 3).gate == Gate::passed);
}

TEST_CASE("one new hitch in each of five runs is not passed") {
  const Comparison result =
      compare(runs_with({0, 0, 0, 0, 0}, 0, 10), runs_with({1, 1, 1, 1, 1}), 3);
  CHECK(result.gate != Gate::passed);
}

TEST_CASE("five hitches against none are not passed, however long they are") {
  for (const double ms : {50, 200, 1000}) {
    CHECK(compare(runs_with({0}), runs_with({5}, ms, 2), 10).gate != Gate::passed);
  }
}

TEST_CASE("hitches in a minority of the runs, or in one burst, are no evidence") {
  const Runs calm = runs_with({0, 0, 0, 0, 0}, 0, 10);
  CHECK_FALSE(compare(calm, runs_with({0, 0, 0, 12, 12}), 3).more_hitches);
  CaptureText burst = with_hitches(0, 0, 2);
  for (std::size_t row = 1000; row < 1080; row += 8) burst.frames[row].prepare += 30;
  CHECK_FALSE(compare(runs_with({0}), Runs(burst.read()), 3).more_hitches);
}

TEST_CASE("a rare scope has its true mean, whichever frames the even sample holds") {
  const std::size_t first_row = GENERATE(as<std::size_t>(), 1, 8, 12, 16, 32);
  const Comparison result =
      compare(saving(20, first_row), saving(80, first_row), parse_limits({"save=10"}));
  CHECK(scope_called(result, "save").base.value() == Approx(8 * 20e6 / 3200));
  CHECK(scope_called(result, "save").changed.value() == Approx(8 * 80e6 / 3200));
  CHECK(scope_called(result, "update").base.value() == Approx(4e6));
  CHECK(result.gate != Gate::passed);
}

TEST_CASE("the comparison names the cause of new or longer hitches") {
  const Comparison longer = compare(saving(20, 1), saving(80, 1));
  CHECK_THAT(said(longer), contains("The new side has 8 hitches, +80 ms each, every 401 frames: "
                                    "save. The base has 8, of +20.00 ms."));
  const nlohmann::json json = nlohmann::json::parse(to_json(longer)).at("hitch_cause");
  CHECK(json.at("name") == "save");
  CHECK(json.at("base_hitches") == 8);
  CHECK_THAT(said(compare(saving(0.1, 1), saving(80, 1))), contains("The base has none of these."));
  Runs sometimes = saving(80, 1);
  for (int run = 0; run < 2; ++run) sometimes.add(saving_text(0.1, 1).read());
  CHECK_THAT(said(compare(saving(0.1, 1), sometimes)),
             contains("save (in 1 of 3 runs). The base has none of these, which could be chance."));
  CHECK_FALSE(compare(saving(80, 1), saving(80, 8)).hitch_cause);
  CHECK_FALSE(compare(saving(80, 1), saving(20, 1)).hitch_cause);
}

TEST_CASE("a new side that ended early is not passed") {
  CaptureText whole = with_hitches(0, 0, 1, 2000);
  CaptureText half = with_hitches(0, 0, 2, 1000);
  const Comparison by_hand = compare(Runs(whole.read()), Runs(half.read()), 3);
  CHECK(by_hand.gate == Gate::passed);
  CHECK_THAT(by_hand.warnings.at(0), contains("1000 frames in 10.0 s, against 2000 in 20.0 s"));
  whole.notes = half.notes = {"request: frames=2000"};
  CHECK(compare(Runs(whole.read()), Runs(half.read()), 3).gate == Gate::cannot_tell);
  CHECK(compare(Runs(whole.read()), Runs(half.read()), parse_limits({"prepare=3"})).gate ==
        Gate::cannot_tell);
}

TEST_CASE("nor is one that died just after a menu with most of the frames") {
  const auto level_of = [](std::size_t frames) {
    CaptureText text{{"request: seconds=30"}};
    return Runs(text.add({.prepare = 1}, 6000).add({.prepare = 20}, frames).read());
  };
  CHECK(compare(level_of(1200), level_of(100), 3).gate == Gate::cannot_tell);
  CHECK(compare(level_of(100), level_of(100), 3).gate == Gate::passed);
}

TEST_CASE("a side that lost many frames is not passed") {
  const CaptureText whole = with_hitches(0, 0, 1, 1000);
  CaptureText lossy = whole;
  lossy.counters += " dropped_frames=500 overrun_frames=500";
  const Comparison result = compare(Runs(whole.read()), Runs(lossy.read()), 3);
  CHECK(result.gate == Gate::cannot_tell);
  CHECK_THAT(result.doubts.at(0), contains("500 of 1500 frames were lost"));
}

TEST_CASE("a pass that did not change is not blamed for a wait that did") {
  const auto side = [](unsigned seed, double wait_ms) {
    Jitter jitter(seed);
    CaptureText text;
    for (int row = 0; row < 300; ++row) {
      const double ms = 3 + 2 * jitter();
      text.add({.prepare = 2, .wait = wait_ms, .gpu = ms, .spans = {{"geometry", ms}}});
    }
    return Runs(text.read());
  };
  const unsigned seed = GENERATE(range(1U, 11U));
  const Comparison result = compare(side(seed, 6), side(seed + 100, 6.05));
  CHECK(result.cause.value().name() == "wait");
}

TEST_CASE("the heading says that a regression is within the limits") {
  const auto steady = [](double ms) {
    return Runs(CaptureText().add({.prepare = ms}, 600).read());
  };
  CHECK_THAT(said(compare(steady(10), steady(10.1), 3)),
             contains("Regressed, but within the limits"));
  CHECK_THAT(said(compare(steady(10), steady(11), 3)), !contains("within the limits"));
}

TEST_CASE("a stretch is not called the growth where the rest grew too") {
  const auto scene = [](double ms, double middle_ms) {
    const TestFrame frame{.prepare = ms};
    return Runs(
        CaptureText().add(frame, 540).add({.prepare = middle_ms}, 120).add(frame, 540).read());
  };
  CHECK_THAT(said(compare(scene(10, 10), scene(10, 14))), contains("The stretch that grew is"));
  CHECK_THAT(said(compare(scene(10, 10), scene(11, 14))), contains("The rest grew too."));
}
