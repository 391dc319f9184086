#include "layer/settings.hpp"

#include "support/catch.hpp"

using namespace frameledger::layer;

TEST_CASE("settings come back from the environment as they went in") {
  const Settings settings{.enabled = true,
                          .output = "/a b/c=d.tsv",
                          .request = {.seconds = 0.1, .warmup_frames = 0, .frames = 7},
                          .gpu = GpuDetail::passes,
                          .budget_percent = 2.5,
                          .boundary = FrameBoundary::wait,
                          .process = "game.exe"};
  const Settings read = parse_settings(to_environment(settings)).settings;
  CHECK(read.output == settings.output);
  CHECK(read.request.seconds == 0.1);
  CHECK(read.gpu == GpuDetail::passes);
  CHECK(to_environment(read) == to_environment(settings));
}

TEST_CASE("a bad or misspelt setting turns the layer off, and is named") {
  const std::string entry = GENERATE("SECONDS=0", "SECONDS=nan", "SECONDS=1,5", "FRAMES=-1",
                                     "FRAMES=1.5", "WARMUP=99999999999", "GPU=yes", "GPU_ONE_IN=33",
                                     "BUDGET=inf", "FRAME_END=x", "SECOND=1");
  const ParsedSettings parsed =
      parse_settings({"FRAMELEDGER_LAYER_" + entry, "FRAMELEDGER_LAYER=1"});
  CHECK_FALSE(parsed.settings.enabled);
  REQUIRE(parsed.problems.size() == 1);
  CHECK_THAT(parsed.problems[0], contains(entry.substr(0, entry.find('='))));
}

TEST_CASE("passes cannot be timed in only some frames") {
  const ParsedSettings parsed = parse_settings(
      {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=passes", "FRAMELEDGER_LAYER_GPU_ONE_IN=2"});
  CHECK_FALSE(parsed.settings.enabled);
  CHECK(parsed.problems.size() == 1);
}

TEST_CASE("a layer that is off has nothing to complain of") {
  CHECK(parse_settings({"FRAMELEDGER_LAYER_SECONDS=x"}).problems.empty());
  CHECK_FALSE(parse_settings({}).settings.enabled);
}
