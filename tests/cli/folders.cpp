// What went wrong in a folder is what went wrong in any of its runs, not just the typical one.
#include "games.hpp"

namespace {

/// From `from` to the end of that section.
std::string part_of(const std::string& page, const std::string& from) {
  const std::size_t at = page.find(from);
  REQUIRE(at != std::string::npos);
  return page.substr(at, page.find("</section>", at) - at);
}

}  // namespace

TEST_CASE("a folder's page has each cause, with its worst frame from the run that has it") {
  const Workspace here;
  const std::string calm = Game().text();
  add_runs(here, "calm", {calm, calm, calm});
  add_runs(here, "runs",
           {calm, Game().stall({"save", 30}, 50, 10, 90).text(), calm, calm, calm,
            Game().stall({"save", 80}, 777).text(), Game().stall({"load", 40}, 333).text()});
  for (const auto& [folders, card] :
       {std::pair("runs", "<h1>"), std::pair("calm runs", "New: L")}) {
    const std::string page = here.shell(fmt::format("fl report {} -o -", folders)).out;
    CHECK_THAT(part_of(page, card), contains("Limited by the CPU, with 12 hitches") &&
                                        contains("11 hitches, +35 ms each") &&
                                        contains("1 hitch, +40 ms (in 1 of 7 runs)") &&
                                        !contains("<dt>Hitches"));
    CHECK_THAT(part_of(page, R"(id="cause-1")"),
               contains("runs/6.tsv") && contains("<mark>save</mark> takes 80.00 ms in frame 777"));
    CHECK_THAT(part_of(page, R"(id="cause-2")"),
               contains("runs/7.tsv") && contains("<mark>load</mark> takes 40.00 ms in frame 333"));
  }
  CHECK_THAT(here.shell("fl report runs -o -").out,
             contains("verdict bad") && contains(R"(<p class="source">runs: 7 runs, 7000 frames)"));
  CHECK_THAT(part_of(here.shell("fl report runs calm -o -").out, "Base: L"),
             contains("with 12 hitches") && contains("load (in 1 of 7 runs)"));

  const nlohmann::json cause =
      nlohmann::json::parse(here.shell("fl analyze runs --json").out)["hitch_causes"].at(0);
  CHECK(cause["worst_run"] == "runs/2.tsv");
  CHECK(cause["worst_frame_run"] == "runs/6.tsv");
  CHECK(cause["worst_frame"] == 777);
}

TEST_CASE("a folder has the slow stretches of all its runs") {
  const Workspace here;
  add_runs(here, "runs",
           {Game().text(), Game().text(), Game().stall({"swap", 90}, 300, 200).text()});
  CHECK_THAT(unwrapped(here.shell("fl analyze runs").out),
             contains("frames 300 to 499 (in runs/3.tsv), from 3.00 s on, take 100.0 ms each") &&
                 !contains("None"));
  const nlohmann::json json = nlohmann::json::parse(here.shell("fl analyze runs --json").out);
  CHECK(json["slow_stretches"].at(0)["run"] == "runs/3.tsv");
  CHECK(json["slow_stretches"][0]["seconds"] == 20.0);
  CHECK(json["runs"].at(2)["slow_stretch_count"] == 1);
  const std::string page = here.shell("fl report runs -o -").out;
  CHECK_THAT(page, contains("verdict bad") && contains("with 1 slow stretch</h1>"));
  CHECK_THAT(part_of(page, R"(id="cause-1")"), contains("runs/3.tsv") && contains("Frame 400"));
}

TEST_CASE("a period is given only to the hitches and runs that keep to it") {
  const Workspace here;
  const std::string even = Game().stall({"load", 30}, 25, 10, 100).text();
  add_runs(here, "all", {even, even});
  add_runs(here, "one", {Game().stall({"load", 90}, 100, 3, 371).text(), even});
  CHECK_THAT(unwrapped(here.shell("fl analyze all").out),
             contains("20 hitches, +30 ms each, every 100 frames: load (in 2 of 2 runs)"));
  CHECK_THAT(unwrapped(here.shell("fl analyze one").out),
             contains("13 hitches, +44 ms each, 10 of them every 100 frames: load (in 2 of 2 "
                      "runs, with that period in 1)"));

  write_file(here / "strays.tsv",
             Game().stall({"load", 30}, 25, 7, 150).stall({"load", 30}, 70, 2, 460).text());
  CHECK_THAT(here.shell("fl analyze strays.tsv").out,
             contains("9 hitches, +30 ms each, 7 of them every 150 frames: load"));
  const nlohmann::json json = nlohmann::json::parse(here.shell("fl analyze strays.tsv --json").out);
  CHECK(json["hitch_causes"].at(0)["period_frames"] == 150.0);
  CHECK(json["hitch_causes"][0]["period_events"] == 7);
}

TEST_CASE("a folder's warnings are in view by their kind, and files left out come last") {
  const Workspace here;
  const std::string busy = "warning: the machine was busy";
  const std::string run = Game{.notes = {busy, "device: A"}}.text();
  add_runs(here, "a", {run, run, run, run, Game{.notes = {busy, "device: B"}}.text()});
  for (const char* name : {"a/w", "a/x", "a/y", "a/z"})
    std::filesystem::create_directory(here / name);
  for (const char* command : {"fl analyze a", "fl compare a a"}) {
    const std::string text = unwrapped(here.shell(command).out);
    INFO(text);
    CHECK_THAT(text, contains("the device differs between the runs, 'A' against 'B'") &&
                         contains("a/1.tsv: the machine was busy (and "));
    CHECK(text.find("the machine was busy") < text.find("was left out"));
  }
}
