// Stretches of a capture in which nothing was recorded, and no count tells of it.
#include "analysis/summary.hpp"
#include "analysis/warnings.hpp"
#include "analysis/write/mark_table.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;
using Lines = std::vector<std::string>;

TEST_CASE("a mark long after the last frame points at no earlier hitch") {
  CaptureText text{.notes = {"start: monotonic_ns=0", "mark: monotonic_ns=2200000000 name=lag",
                             "mark: monotonic_ns=5100000000 name=frozen"}};
  text.add({.prepare = 10}, 100).add({.prepare = 100}).add({.prepare = 10}, 100);
  const Capture capture = text.read();
  const Lines lines = describe_marks(summarize(capture), 2);
  CHECK(lines.at(0) == "frozen at 5.10 s: 3.0 s after the last frame");
  CHECK_THAT(lines.at(1), contains("lag at 2.20 s: frame 100,"));
}

TEST_CASE("a long stretch with no GPU time gets one warning") {
  CaptureText text = CaptureText().add({.prepare = 10, .gpu = 3}, 100);
  CHECK(warnings_of(text.add({.prepare = 10}, 3).read()).empty());
  text.add({.prepare = 10}, 297);
  CHECK(warnings_of(text.read()) ==
        Lines{"frames 100 to 399 of 400 have no GPU time, so the GPU's figures leave them out"});
  text.notes = {"gpu_queue_0: frames_untimed=300 name=graphics"};
  CHECK(warnings_of(text.read()) ==
        Lines{"some GPU work of graphics has no times: frames_untimed=300"});
}
