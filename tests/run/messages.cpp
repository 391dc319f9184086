// A run with no frames says why, and gives only the advice that fits.
#include "run/helpers.hpp"

namespace {

const Words all_advice = {"needs ./",         "not marked as executable",
                          "interpreter",      "runs by itself",
                          "VK_LOADER_DEBUG",  "zink",
                          "32-bit",           "--frame-end submit",
                          "smaller --warmup", "cleared FRAMELEDGER_LAYER",
                          "LAYER_DISABLE",    "VK_LOADER_LAYERS_DISABLE",
                          "XDG_DATA_DIRS",    "VK_IMPLICIT_LAYER_PATH"};

struct Case {
  Words program;
  std::string cause;
  std::string advice{};
};

/// A Vulkan program that lives long enough to be looked at, started by a wrapper.
Words wrapped(const Words& settings) {
  return Words{"env"} + settings + Words{null_program, "slow", "20"};
}

}  // namespace

TEST_CASE("each way of getting no frames has its own message, and the earlier file stays") {
  const std::string no_layer = "It loaded Vulkan, but the layer never loaded";
  const Case each = GENERATE_COPY(values<Case>({
      {{"./absent"}, "cannot start ./absent: No such file"},
      {{"orphan"}, "cannot start orphan: No such file", "needs ./"},
      {{"./orphan"}, "cannot start ./orphan: No such file", "interpreter"},
      {{"./game.tsv"}, "cannot start ./game.tsv: Permission denied", "not marked as executable"},
      {{"true"}, "never seen to use Vulkan", "VK_LOADER_DEBUG"},
      {{"false"}, "exited with status 1", "runs by itself"},
      {{"env", "LD_PRELOAD=libGL.so.1", "sleep", "2"}, "has loaded OpenGL", "zink"},
      {{"env", "LD_PRELOAD=libGL.so.1", "sh", "-c", "sleep 1; kill -SEGV $$"},
       "killed by signal 11",
       "runs by itself"},
      {wrapped({"-u", "FRAMELEDGER_LAYER"}), no_layer, "cleared FRAMELEDGER_LAYER"},
      {wrapped({"FRAMELEDGER_LAYER_DISABLE=1"}), no_layer, "LAYER_DISABLE"},
      {wrapped({"VK_LOADER_LAYERS_DISABLE=~implicit~"}), no_layer, "VK_LOADER_LAYERS_DISABLE"},
      {wrapped({"XDG_DATA_DIRS=/nowhere"}), no_layer, "XDG_DATA_DIRS"},
      {wrapped({"XDG_DATA_DIRS=/nowhere", "VK_IMPLICIT_LAYER_PATH=/nowhere"}), no_layer,
       "VK_IMPLICIT_LAYER_PATH"},
      {{null_program, "off-screen", "5"}, "never presented", "--frame-end submit"},
      {{null_program, "exit-3", "0"}, "made a frame", "runs by itself"},
      {{null_program, "frames", "1"}, "the program ended before a whole frame of null-program"},
      {{null_program, "frames", "50"}, "during warmup, after 50 frames", "smaller --warmup"},
      {{null_program, "exit-3", "50"}, "exited with status 3 during warmup"},
  }));
  CAPTURE(each.program);
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  write_file(place / "orphan", "#!/no/such/shell\n");
  std::filesystem::permissions(place / "orphan", std::filesystem::perms::owner_all);
  const ProcessResult result = place.run(Words{"--"} + each.program);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains(each.cause));
  for (const std::string& advice : all_advice) {
    CAPTURE(advice, result.err);
    CHECK((result.err.find(advice) != std::string::npos) == (advice == each.advice));
  }
  CHECK(place.files() == Words{"game.tsv", "orphan"});
  CHECK(read_file(place / "game.tsv") == earlier_capture);
}

TEST_CASE("the layer loads though the user has restricted the loader's layers") {
  const std::string variable =
      GENERATE("VK_LOADER_LAYERS_DISABLE=~all~", "VK_LOADER_LAYERS_DISABLE=~implicit~",
               "VK_IMPLICIT_LAYER_PATH=/nowhere");
  const Workplace place;
  const ProcessResult result =
      place.run(long_capture + script("env >environment; \"$0\" frames 9"), {variable});
  INFO(result.err);
  CHECK(result.status == 0);
  // Older loaders ignore the path, so a capture alone does not show that it was extended.
  CHECK_THAT(read_file(place / "environment"),
             contains(variable) || contains("/share/vulkan/implicit_layer.d:/nowhere\n"));
  CHECK_THAT(read_file(place / "environment"), !contains("PATH=/nowhere"));
}

TEST_CASE("an option that may be the program's own gets the advice to use --") {
  const Workplace place;
  const ProcessResult result = place.run({"vkcube", "--c", "50"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("put -- before"));
  CHECK_THAT(place.run({"--seconds", "x", "vkcube"}).err, !contains("put -- before"));
}
