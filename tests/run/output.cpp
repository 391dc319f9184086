// What a run does to the file that was at its output's path.
#include "run/helpers.hpp"

TEST_CASE("a run does not start over a file that is no capture") {
  const Workplace place;
  const std::string content =
      GENERATE(read_file(null_program), "my notes\n", "ProcessID,FrameTime\n7,10\n");
  write_file(place / "game.tsv", content);
  const ProcessResult result = place.run({"--", "touch", "started"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("game.tsv exists and is not a capture"));
  CHECK(place.files() == Words{"game.tsv"});
  CHECK((read_file(place / "game.tsv") == content));
}

TEST_CASE("a sound run replaces a capture or an empty file, also through a link") {
  const Workplace place;
  write_file(place / "real.tsv", GENERATE(std::string(earlier_capture), ""));
  std::filesystem::create_symlink("real.tsv", place / "game.tsv");
  CHECK(place.run(no_warmup + Words{"--frames", "5"} + endless).status == 0);
  CHECK(place.files() == Words{"game.tsv", "real.tsv"});
  CHECK(place.read("real.tsv").frames() == 5);
}

TEST_CASE("a run that fails with some frames keeps the earlier capture") {
  const auto [scenario, variable, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"exit-3", "UNUSED=1", "exited with status 3"},
       {"growing", "NULL_DRIVER_LOSE_AT=41", "api_failures"}}));
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  const ProcessResult result =
      place.run(long_capture + Words{"--", null_program, scenario, "50"}, {variable});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, contains("VERDICT"));
  CHECK_THAT(result.err, contains(message) && contains("the earlier capture is now"));
  CHECK(place.files() == Words{"game.tsv", "game.tsv.1"});
  CHECK(read_file(place / "game.tsv.1") == earlier_capture);
}

TEST_CASE("an interrupted run keeps the earlier capture") {
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  Process run(Workplace::run_command(long_capture + endless), place.options());
  REQUIRE(place.wait_for_frames(3));
  run.send_signal(SIGTERM);
  CHECK(run.wait().status == 0);
  CHECK(read_file(place / "game.tsv.1") == earlier_capture);
}

TEST_CASE("a file that the program itself writes at the output's path is kept") {
  const Workplace place;
  CHECK(place.run(long_capture + script("echo save >game.tsv; \"$0\" frames 9")).status == 0);
  CHECK(read_file(place / "game.tsv.1") == "save\n");
  CHECK(place.read().frames() == 8);
}
