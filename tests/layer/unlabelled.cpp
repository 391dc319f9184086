// Passes that the program gave no label, on the null driver.
#include "layer/harness.hpp"

namespace {

const Words every_pass = {"FRAMELEDGER_LAYER_GPU=passes", "FRAMELEDGER_LAYER_BUDGET=0"};

void check_pass(const Capture& capture, const std::string& name, std::size_t samples,
                std::int64_t us) {
  INFO(name);
  const Zone& pass = pass_of(capture, name);
  REQUIRE(pass.row.size() == samples);
  for (std::size_t at = 0; at < samples; ++at) REQUIRE(pass.duration_ns[at] == us * 1000);
}

auto has_work(const std::string& work) {
  return contains("\n# gpu_pass_work: queue=0 " + work + "\n");
}

}  // namespace

TEST_CASE("a pass keeps its name when its draws change or another pass appears before it") {
  const Workplace place;
  const int further_from = GENERATE(100, 40, -1);
  place.play("changing-frames", further_from, every_pass);
  const Capture capture = place.read();
  const Zone& scene = pass_of(capture, "1920x1080 RGBA16F+D32");
  REQUIRE(scene.row.size() == 100);
  for (std::int64_t row = 0; row < 100; ++row)
    CHECK(scene.duration_ns[row] == (400 + row % 25) * 1000);
  check_pass(capture, "960x540 RGBA8", 100, 10);
  check_pass(capture, "960x540 RGBA8 #2", 100, 20);
  check_pass(capture, "960x540 RGBA8 #3", 100, 30);
  check_pass(capture, "compute", 100, 24);
  check_pass(capture, "compute #2", 100, 4);
  if (further_from < 100)
    check_pass(capture, "960x540 RGBA8 #4", 100 - std::max(further_from, 0), 7);
  if (further_from == 40) check_pass(capture, "compute #3", 60, 10);
  CHECK(capture.passes.zones.size() == (further_from == 100 ? 7 : further_from == 40 ? 9 : 8));
}

TEST_CASE("the capture says how much each unlabelled pass does, also while the passes rotate") {
  const Workplace place;
  place.play("changing-frames", 100, {"FRAMELEDGER_LAYER_GPU=passes", "NULL_DRIVER_STAMP_NS=5000"});
  const std::string text = read_file(place / "game.tsv");
  CHECK_THAT(text, has_work("draws=412 dispatches=0 name=1920x1080 RGBA16F+D32"));
  CHECK_THAT(text, has_work("draws=20 dispatches=0 name=960x540 RGBA8 #2"));
  CHECK_THAT(text, has_work("draws=0 dispatches=12 name=compute"));
}

TEST_CASE("a render pass object is named for what it draws to, and has all of its draws") {
  const Workplace place;
  place.play("render-pass-object", 5, every_pass);
  const std::string name = "800x600 BGRA8_SRGB+D24S8 MSAA4 loaded";
  check_pass(place.read(), name, 5, 20);
  CHECK_THAT(read_file(place / "game.tsv"), has_work("draws=50 dispatches=0 name=" + name));
}

TEST_CASE("no stamp lies inside a suspension, in whatever order its buffers are recorded") {
  const Workplace place;
  place.play(GENERATE("resumed-first", "resumed-first-in-secondary"), 5, every_pass);
  const Capture capture = place.read();
  check_pass(capture, "before", 5, 10);
  check_pass(capture, "after", 5, 11);
  check_pass(capture, "1920x1080 R8", 5, 8);
  CHECK(find_pass(capture, "between") == nullptr);
  CHECK_THAT(read_file(place / "game.tsv"), has_work("draws=8 dispatches=0 name=1920x1080 R8"));
}

TEST_CASE("without passes, draws and dispatches go straight to the driver") {
  const Workplace place;
  const bool with_passes = GENERATE(false, true);
  const std::string owners = place.play("who-draws", 0, with_passes ? every_pass : Words{});
  CHECK((owners.find("VkLayer_frameledger") != std::string::npos) == with_passes);
  CHECK((owners.find("null_driver") != std::string::npos) == !with_passes);
}
