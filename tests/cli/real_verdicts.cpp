// Verdicts on a real driver, where the cause is known by construction.
#include <vector>

#include "analysis/read/read.hpp"
#include "analysis/summary.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

using namespace frameledger::analysis;

namespace {

const std::string programs = PROGRAMS;

/// The command writes `capture.tsv`.
void check_limit(const std::vector<std::string>& command, Limit expected) {
  const ScratchFolder folder;
  const ProcessResult run = run_program(command, {.folder = folder.path().string()});
  INFO(run.err);
  REQUIRE(run.status == 0);
  const Capture capture = read_capture(folder / "capture.tsv");
  const Verdict verdict = summarize(capture).verdict;
  INFO(verdict.reason);
  CHECK(name_of(verdict.limited_by) == name_of(expected));
}

}  // namespace

TEST_CASE("the engine, whose shaders take far longer than their recording, is limited by the GPU") {
  check_limit({programs + "/frameledger-example-engine", "--seconds", "2", "--warmup", "10", "-o",
               "capture.tsv"},
              Limit::gpu);
}

TEST_CASE("under the layer, the threads' times tell work from sleep") {
  const auto [habit, limit] = GENERATE(table<std::string, Limit>({{"spin", Limit::cpu},
                                                                  {"sleep", Limit::pacing},
                                                                  {"worker", Limit::cpu},
                                                                  {"starve", Limit::cpu}}));
  CAPTURE(habit);
  check_limit(
      {programs + "/frameledger", "run", "--concurrent", "--seconds", "2", "--warmup", "2",
       "--frame-end", "wait", "-o", "capture.tsv", "--", programs + "/habit-program", habit},
      limit);
}
