// Files that look like runs, and give no frames.
#include "analysis/read/runs.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace frameledger::analysis;

TEST_CASE("a compressed file in a folder of runs is never passed over in silence") {
  const ScratchFolder folder;
  write_file(folder / "1.tsv", CaptureText().add({.prepare = 10}, 20).text());
  for (const char* name : {"1.tsv.gz", "2.tsv.gz", "3.gz"}) write_file(folder / name, "\x1F\x8B..");
  write_file(folder / "4.csv.zst", "\x28\xB5\x2F\xFD..");
  const RunFiles runs = files_of_runs(folder / "");
  REQUIRE(runs.files.size() == 3);
  CHECK_THROWS_WITH(read_capture(runs.files[1], {}), contains("2.tsv.gz") && contains("Unpack"));
  CHECK_THROWS_WITH(read_capture(runs.files[2], {}), contains("4.csv.zst") && contains("Unpack"));
  REQUIRE(runs.notes.size() == 2);
  CHECK_THAT(runs.notes[0], contains("earlier copy of 1.tsv"));
  CHECK_THAT(runs.notes[1], contains("3.gz was left out: it is compressed"));
}

TEST_CASE("a log of generated frames alone is refused with that cause") {
  CHECK_THAT(refusal("ProcessID,SwapChainAddress,FrameType,FrameTime\n7,0x1,AMD_AFMF,10\n"
                     "7,0x1,AMD_AFMF,11\n"),
             contains("no row's FrameType is Application"));
}
