// `frameledger run --control`.
#include "layer/harness.hpp"

namespace {

const std::string program = BUILD_FOLDER "/bin/controlled-program";
const Words control = {"--control", "go", "--seconds", "2"};

}  // namespace

TEST_CASE("a control file drives a program, whose log is kept beside the capture") {
  const Workplace place;
  write_file(place / "go", "59\n");
  const ProcessResult result = place.run(control + Words{"--warmup", "7", "--", program, "b1"});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("200 frames"));
  CHECK(place.files() == Words{"game.tsv", "game.tsv.log", "go.log"});
  CHECK(place.read().note("request").starts_with("seconds=2 warmup_frames=7"));
  CHECK_THAT(read_file(place / "game.tsv.log"), contains("build: b1"));
}

TEST_CASE("the expected build is that of the last start in the log") {
  const Workplace place;
  write_file(place / "go.log", "build: old\n");
  CHECK(place.run(control + Words{"--expect-build", "new", "--", program, "new"}).status == 0);
  const std::string earlier = read_file(place / "game.tsv");

  const Words wrong = GENERATE(Words{"old"}, Words{"new", "reload"});
  const ProcessResult result =
      place.run(control + Words{"--expect-build", "new", "--", program} + wrong);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("wrong build: the program's log"));
  CHECK(read_file(place / "game.tsv") == earlier);
}

TEST_CASE("a capture of an earlier run is never taken for this one's") {
  const Workplace place;
  REQUIRE(place.run(control + Words{"--", program, "b1"}).status == 0);
  std::filesystem::rename(place / "game.tsv", place / "go.tsv");
  const ProcessResult result = place.run(control + Words{"--", program, "b1", "no-capture"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("no capture written") && contains("go.log"));
  CHECK(place.files() == Words{"game.tsv.log", "go.log", "go.tsv"});
}

TEST_CASE("a control that was not taken is cleared") {
  const Workplace place;
  const ProcessResult result = place.run(control + Words{"--", "true"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("never took the control file") && contains("take_control"));
  CHECK_THAT(place.run(control + Words{"--", "false"}).err,
             contains("exited with status 1") && !contains("take_control"));
  CHECK(place.run(control + Words{"--", "./absent"}).status == 1);
  CHECK(place.files().empty());
}

TEST_CASE("a controlled program that is killed leaves what it streamed") {
  const Workplace place;
  CHECK(place.run(control + Words{"--", program, "b1", "crash"}).status == 1);
  CHECK(place.read("game.tsv", true).counter("incomplete") == 1);
}

TEST_CASE("a control that cannot work is wrong usage, and harms no file") {
  const Workplace place;
  const std::string settings = "volume=3\n";
  write_file(place / "settings", settings);
  const Words wrong =
      GENERATE(Words{"--control", "settings"}, Words{"--control", "game.tsv"},
               Words{"--control", "go", "--seconds", "61"},
               Words{"--control", "go", "--frames", "5"}, Words{"--control", "go", "--passes"});
  CHECK(place.run(wrong + Words{"--", "true"}).status == 2);
  CHECK(place.files() == Words{"settings"});
  CHECK(read_file(place / "settings") == settings);
}

TEST_CASE("a file where the log would go is kept, unless it is an earlier log") {
  const Workplace place;
  write_file(place / "game.tsv.log", "my notes\n");
  for (int run = 0; run < 2; ++run)
    REQUIRE(place.run(control + Words{"--", program, "b"}).status == 0);
  CHECK(place.files() == Words{"game.tsv", "game.tsv.log", "game.tsv.log.1", "go.log"});
  CHECK(read_file(place / "game.tsv.log.1") == "my notes\n");
}

TEST_CASE("a mark goes into the capture of a controlled program") {
  const Workplace place;
  const ProcessResult result = place.run(
      control + Words{"--", "sh", "-c", "\"$0\" mark lag && exec \"$1\" b1", tool, program});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_THAT(read_file(place / "game.tsv"), contains("# mark: ") && contains(" name=lag\n"));
}
