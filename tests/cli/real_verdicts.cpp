// Verdicts on a real driver, where the cause is known by construction.
#include "analysis/read/read.hpp"
#include "analysis/summary.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

using namespace frameledger::analysis;

TEST_CASE("the engine, whose shaders take far longer than their recording, is limited by the GPU") {
  const ScratchFolder folder;
  const ProcessResult run = run_program(
      {FRAMELEDGER_ENGINE, "--seconds", "3", "--warmup", "10", "-o", folder / "engine.tsv"});
  INFO(run.err);
  REQUIRE(run.status == 0);
  const Capture capture = read_capture(folder / "engine.tsv");
  const Verdict verdict = summarize(capture).verdict;
  INFO(verdict.reason);
  CHECK(verdict.limited_by == Limit::gpu);
}
