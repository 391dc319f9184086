// What the one screen and a comment keep in view, and that their figures say what they are.
#include "games.hpp"

TEST_CASE("where room is short, gates and warnings stay and the least important lines go") {
  const Workspace here;
  Game game{.notes = {"warning: the machine was busy"}};
  for (std::size_t i = 0; i < 8; ++i)
    game.stall({fmt::format("job{}", i), 40 - static_cast<double>(i)}, 50 + 60 * i);
  write_file(here / "game.tsv", game.stall({"swap", 30}, 700, 50).text());
  std::string command = "fl analyze game.tsv";
  for (const char* name : {"interval", "cpu_work", "gpu", "prepare", "update", "sky"})
    command += fmt::format(" --budget {}=0.5", name);

  const std::string screen = here.shell(command).out;
  CHECK(lines_in(screen) <= 24);
  const std::string comment = here.shell(command + " --markdown").out;
  const std::string in_view = comment.substr(0, comment.find("<details>"));
  for (const std::string& text : {screen, in_view}) {
    CHECK_THAT(text, contains("OVER BUDGET: interval") && contains("OVER BUDGET: sky") &&
                         contains("job0") && contains(" more causes.") &&
                         contains("A slow stretch") && contains("the machine was busy") &&
                         !contains("Phases, mean"));
  }
  CHECK_THAT(comment, contains("Phases, mean"));
  CHECK_THAT(here.shell(command + " --full").out,
             contains("Phases, mean") && contains("And 3 more causes.") && contains("job7"));
}

TEST_CASE("a line is broken before its cause, not in it") {
  const Workspace here;
  const std::string name = "load the textures of the next part of the level";
  write_file(here / "game.tsv", Game().stall({name, 30}, 50, 10, 100).text());
  CHECK_THAT(here.shell("fl analyze game.tsv").out,
             contains("every 100 frames:\n  " + name + "\n"));
}

TEST_CASE("the one screen has the marks and the flight recorder's trigger") {
  const Workspace here;
  Game game{.notes = {"start: monotonic_ns=0", "mark: monotonic_ns=1000000000 name=calm",
                      "mark: monotonic_ns=4000000000 name=lag", "trigger: frame=300"}};
  write_file(here / "game.tsv", game.stall({"load", 30}, 300).text());
  CHECK_THAT(unwrapped(here.shell("fl analyze game.tsv").out),
             contains("Frame 300, of 40.00 ms, set off the flight recorder: prepare +30.00 ms") &&
                 contains("lag at 4.00 s: frame 300, 40.00 ms: prepare +30.00 ms, load +30.00 ms "
                          "calm at 1.00 s: none"));
}

TEST_CASE(
    "a pass counts by its share of the mean frame, if the capture shows where it did not run") {
  const Workspace here;
  CaptureText text;
  text.add({.wait = 10, .gpu = 6, .spans = {{"scene", 5}}}, 9)
      .add({.wait = 15, .gpu = 14, .spans = {{"scene", 5}, {"bake", 8, 1, 5}}});
  write_file(here / "all.tsv", text.text());
  CHECK_THAT(here.shell("fl analyze all.tsv").out,
             contains("GPU passes, mean ms: scene 5.00, bake 0.800."));
  text.notes = {"gpu_queue_0: passes=2 window=1"};
  write_file(here / "turns.tsv", text.text());
  CHECK_THAT(here.shell("fl analyze turns.tsv").out,
             contains("GPU passes, mean ms when timed: bake 8.00, scene 5.00."));
  write_file(here / "alone.tsv", CaptureText()
                                     .add({.wait = 10, .gpu = 1}, 99)
                                     .add({.wait = 10, .gpu = 9, .spans = {{"bake", 8}}})
                                     .text());
  CHECK_THAT(here.shell("fl analyze alone.tsv").out, contains("mean ms when timed: bake 8.00."));
}

TEST_CASE("a budget's figure reads as being on its side of the limit") {
  using namespace frameledger::analysis;
  const auto shown = [](double measured, double limit) {
    return describe_measured({.budget = {.limit = limit}, .measured = measured});
  };
  CHECK(shown(12344, 12340) == "12344");
  CHECK(shown(12340.25, 12340) == "12340.2");
  CHECK(shown(16.700012, 16.7) == "16.70001");
  CHECK(shown(16.6999, 16.7) == "16.6999");
  CHECK(shown(16.7, 16.7) == "16.7");
  CHECK(shown(5.47321, 1) == "5.473");
  CHECK(shown(0, 1) == "0");
}

TEST_CASE("a name in a comment is no reference to an issue") {
  const Workspace here;
  write_file(here / "game.tsv", Game().stall({"GH-1 gh-2 high-end", 30}, 300).text());
  CHECK_THAT(here.shell("fl analyze game.tsv --markdown").out,
             contains("GH-&#8203;1 gh-&#8203;2 high-end") && !contains("GH-1"));
}
