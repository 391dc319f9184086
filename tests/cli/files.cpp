// What the commands do with the files around them.
#include "cli/workspace.hpp"

TEST_CASE("a command replaces its own kind of output, or an empty file, and nothing else") {
  const std::vector<std::pair<std::string, std::string>> makers = {
      {"report", "fl report base.tsv -o out"},
      {"report", "fl report base.tsv slow.tsv -o out"},
      {"trace", "fl export base.tsv --format trace -o out"},
      {"csv", "fl export base.tsv --format csv -o out"},
      {"csv", "fl export base.tsv --format csv --table spans -o out"},
      {"empty", ": >out"},
      {"capture", "cp slow.tsv out"},
      {"import", "printf 'ProcessID,FrameTime\\n1,5\\n' >out"},
      {"page", "echo '<!doctype html><title>Mine</title>' >out"},
      {"program", "cp /bin/true out"}};
  const Workspace here;
  for (const auto& [earlier_kind, make_earlier] : makers) {
    REQUIRE(here.shell("rm -f out; " + make_earlier).status == 0);
    const std::string earlier = read_file(here / "out");
    for (const auto& [kind, command] : makers) {
      if (!command.starts_with("fl ")) continue;
      CAPTURE(make_earlier, command);
      write_file(here / "out", earlier);
      const ProcessResult result = here.shell(command);
      if (kind == earlier_kind || earlier.empty()) {
        CHECK(result.status == 0);
      } else {
        CHECK(result.status == 2);
        CHECK_THAT(result.err, contains("out exists and is not a"));
        CHECK((read_file(here / "out") == earlier));
      }
    }
  }
}

TEST_CASE("what a folder of runs leaves out is said in text and in JSON") {
  const Workspace here;
  here.shell(
      "mkdir a; cp base.tsv a; printf 'Duration,Total Frames,Average FPS\\n' >a/x-stats.csv");
  for (const std::string option : {"", " --json"}) {
    const ProcessResult result = here.shell("fl compare base.tsv a" + option);
    CHECK(result.status == 0);
    CHECK_THAT(result.out, contains("a/x-stats.csv was left out"));
  }
}

TEST_CASE("a capture whose rows ran out has its figures printed as partial, and still fails") {
  const Workspace here;
  write_file(here / "full.tsv",
             replaced(read_file(here / "base.tsv"), "capacity_reached=0", "capacity_reached=1"));
  const ProcessResult text = here.shell("fl analyze full.tsv --budget interval=1");
  CHECK(text.status == 1);
  CHECK_THAT(text.out, contains("(PARTIAL)") && contains("100.00 fps"));
  CHECK_THAT(text.err, contains("capacity_reached") && contains("--partial"));
  const ProcessResult json = here.shell("fl analyze full.tsv --json");
  CHECK(json.status == 1);
  CHECK_THAT(json.out, contains("\"partial\": true"));
  CHECK(here.shell("fl analyze full.tsv --partial").status == 0);
  CHECK(here.shell("head -c 5000 full.tsv | fl analyze -").out.empty());
}

TEST_CASE("a failed call is named where the capture names it") {
  const Workspace here;
  const std::string failed =
      replaced(read_file(here / "base.tsv"), "api_failures=0", "api_failures=2");
  write_file(here / "bare.tsv", failed);
  write_file(here / "named.tsv",
             replaced(failed, "# build", "# api_failure: vkA returned B\n# build"));
  CHECK_THAT(here.shell("fl analyze bare.tsv").err, contains("api_failures=2: graphics calls"));
  CHECK_THAT(here.shell("fl analyze named.tsv").err, contains("api_failures=2: vkA returned B"));
}
