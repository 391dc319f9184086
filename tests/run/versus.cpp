// Two builds in turn, under the layer.
#include "layer/harness.hpp"

namespace {

ProcessResult versus(const Workplace& place, const Words& arguments) {
  return run_program(
      Words{tool, "versus", "--concurrent", "--warmup", "2", "--frames", "40"} + arguments,
      place.options());
}

std::string program(const std::string& side, int ms) {
  return "echo " + side + " >> order; echo noise; exec " BUILD_FOLDER "/bin/slow-program " +
         std::to_string(ms);
}

}  // namespace

TEST_CASE("two builds run in turn, and are compared") {
  const Workplace place;
  const ProcessResult result = versus(
      place, {"--runs", "3", "--fail-over", "20", "--markdown", program("b", 2), program("n", 20)});
  INFO(result.err);
  CHECK(result.status == 3);
  CHECK(read_file(place / "order") == "b\nn\nn\nb\nb\nn\n");
  CHECK_THAT(result.out, Catch::StartsWith("### Regressed") && !contains("noise\n"));
  CHECK_THAT(result.err, contains("[6/6] new: 40 frames") && contains("versus-1/base"));
  CHECK(place.read("versus-1/new/3.tsv").frames() == 40);
}

TEST_CASE("a build that fails ends the series, and no folder is written over") {
  const Workplace place;
  const ProcessResult failed = versus(place, {"-o", "runs", program("b", 1), "exit 7"});
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, contains("[2/10] new: "));
  CHECK(failed.out.empty());
  CHECK(versus(place, {"-o", "runs", "true", "true"}).status == 2);
  CHECK(versus(place, {"--fail-over", "much", program("x", 1), "true"}).status == 2);
  CHECK(read_file(place / "order") == "b\n");
}

TEST_CASE("a series that captured nothing leaves no folder in the way of the next") {
  const Workplace place;
  CHECK(versus(place, {"-o", "runs", "./mistyped", "true"}).status == 1);
  CHECK(place.files().empty());
  write_file(place / "file", "");
  CHECK_THAT(versus(place, {"-o", "file/runs", "true", "true"}).err,
             contains("cannot create file/runs"));
}
