// The threads of real programs: their table, and whom a hitch is blamed on. Other work on the
// machine adds hitches of its own, so only the planted ones are looked at.
#include <nlohmann/json.hpp>

#include "run/helpers.hpp"

namespace {

using Json = nlohmann::json;

struct Stutters {
  explicit Stutters(const Words& arguments)
      : run(place.run(Words{"--full", "--until-exit", "--warmup", "0", "--",
                            std::string(BUILD_FOLDER) + "/bin/stutter-program"} +
                      arguments)) {
    INFO(run.err);
    REQUIRE(run.status == 0);
    summary = Json::parse(run_program({tool, "analyze", "--json", place / "game.tsv"}).out);
  }

  /// In each 40th frame, or up to `frames_late` after it.
  std::vector<Json> planted(int frames_late = 0) const {
    std::vector<Json> found;
    for (const Json& hitch : summary["hitches"]) {
      if (hitch["frame"] >= 39 && (hitch["frame"].get<int>() + 1) % 40 <= frames_late) {
        found.push_back(hitch);
      }
    }
    REQUIRE(found.size() >= 3);
    return found;
  }

  Workplace place;
  ProcessResult run;
  Json summary;
};

bool is_schedulers(const Json& hitch) {
  return hitch.contains("cause") && hitch["cause"]["kind"] == "scheduler";
}

Json thread_called(const Json& holder, const std::string& name) {
  for (const Json& thread : holder.at("threads")) {
    if (thread["name"] == name) return thread;
  }
  FAIL("no thread " << name << " in " << holder["threads"]);
  return {};
}

}  // namespace

TEST_CASE("a frame that other threads keep from running is blamed on the scheduler") {
  const Stutters crowded({"crowded"});
  const std::vector<Json> hitches = crowded.planted(3);
  INFO(Json(hitches).dump(1));
  CHECK(std::count_if(hitches.begin(), hitches.end(), is_schedulers) >= 3);
  for (const Json& hitch : hitches) {
    const Json own = thread_called(hitch, "stutter-program");
    CHECK(own["running_ms"] < 6);
    CHECK(own["over_ms"].get<double>() == Approx(hitch["interval_ms"].get<double>()).margin(0.001));
  }
  CHECK_THAT(crowded.summary["hitch_causes"].dump(), contains("\"state\":\"runnable\""));
  CHECK_THAT(crowded.run.out, contains("THREADS IN THE LONGEST HITCHES") && contains("crowd ("));
}

TEST_CASE("a frame that works for long is not, however busy the machine") {
  const Stutters works({"works", "busy"});
  for (const Json& hitch : works.planted()) {
    INFO(hitch.dump(1));
    CHECK_FALSE(is_schedulers(hitch));
    const Json own = thread_called(hitch, "stutter-program");
    CHECK(own["frame_thread"] == true);
    CHECK(own["running_ms"] >= 33);
    CHECK(own["runnable_ms"] >= 30);
    // A folder that is kept in memory gives no faults.
    const bool had_none = works.run.out.find(hitch["frame"].dump() + " 0\n") != std::string::npos;
    CHECK(own["major_faults"] >= (had_none ? 0 : 1));
  }
  const Json hog = thread_called(works.summary, "hog");
  CHECK(hog["runnable_ms"] > hog["running_ms"]);
  CHECK(hog["blocked_ms"].get<double>() < 0.2 * hog["over_ms"].get<double>());
}

TEST_CASE("nor is one that blocks, and the thread that ran meanwhile is listed") {
  const Stutters waits({"waits", "busy"});
  for (const Json& hitch : waits.planted()) {
    INFO(hitch.dump(1));
    CHECK_FALSE(is_schedulers(hitch));
    CHECK(thread_called(hitch, "stutter-program")["blocked_ms"] >= 150);
    CHECK(thread_called(hitch, "loader")["running_ms"] >= 39);
  }
}
