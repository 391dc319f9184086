// Which files of a folder are runs.
#include "analysis/read/runs.hpp"

#include "capture_text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace frameledger::analysis;

namespace {

using Names = std::vector<std::string>;
const std::string presentmon = "ProcessID,SwapChainAddress,FrameTime\n7,0x1,10\n";

std::string capture(const std::string& program, int pid, int frames,
                    const std::string& note = "a: b") {
  return CaptureText{{fmt::format("process: pid={} name={}", pid, program),
                      "request: frames=30 warmup_frames=0", note}}
      .add({.prepare = 10}, frames)
      .text();
}

struct Sorted {
  Names runs;
  std::string notes;
};

Sorted sort_out(const std::map<std::string, std::string>& files, const std::string& process = "") {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) write_file(folder / name, text);
  const RunFiles found = files_of_runs(folder.path(), process);
  Sorted sorted;
  for (const auto& file : found.files) sorted.runs.push_back(file.filename().string());
  for (const std::string& note : found.notes) sorted.notes += note + "\n";
  return sorted;
}

}  // namespace

TEST_CASE("summaries and exports are left out, each with a note") {
  const Sorted sorted = sort_out({{"a.csv", presentmon},
                                  {"a-stats.csv", "Duration,Total Frames,Average FPS\n1,2,3\n"},
                                  {"b.csv", "0.1% Min FPS,1% Min FPS\n1,2"},
                                  {"c.csv", "Application,Log Name,Avg FPS\na,b,1\n"},
                                  {"d.csv", "frame,interval_ns,start_ns\n0,1,0\n"},
                                  {"d.json", R"({"traceEvents":[]})"},
                                  {"notes.txt", "slow on Tuesdays\n"},
                                  {"._a.csv", std::string(9, '\0')}});
  CHECK(sorted.runs == Names{"a.csv"});
  CHECK_THAT(sorted.notes, contains("a-stats.csv was left out: it is PresentMon's summary") &&
                               contains("b.csv was left out: it is MangoHud's") &&
                               contains("c.csv was left out: it is FrameView's") &&
                               contains("d.csv was left out: it is an export"));
  CHECK_THAT(sorted.notes, !contains("notes.txt") && !contains("d.json"));
}

TEST_CASE("a run counts whatever its name is, and so does a damaged one") {
  const Sorted sorted = sort_out({{".a.tsv", capture("game", 1, 30)},
                                  {"a-stats.csv", presentmon},
                                  {"a.tsv", capture("game", 2, 30)},
                                  {"a.v-2.tsv", capture("other", 3, 9)},
                                  {"a_summary.csv", presentmon},
                                  {"b", capture("game", 4, 30)},
                                  {"c.json", R"({"Info":{},"Runs":[]})"},
                                  {"cut.tsv", "17\t3\n"},
                                  {"empty.tsv", ""}});
  CHECK(sorted.runs.size() == 9);
  CHECK(sorted.notes.empty());
}

TEST_CASE("a capture that a later run set aside is not pooled with it") {
  const Sorted sorted = sort_out({{"a.tsv", capture("game", 1, 30)},
                                  {"a.tsv.1", capture("game", 2, 30)},
                                  {"b.tsv.1", capture("game", 3, 30)}});
  CHECK(sorted.runs == Names{"a.tsv", "b.tsv.1"});
  CHECK_THAT(sorted.notes, contains("a.tsv.1 was left out: it is an earlier copy of a.tsv"));
}

TEST_CASE("a marked side stream is left out, unless there is nothing else") {
  const std::string side = capture("game", 2, 90, "side_stream_of: a.tsv");
  const Sorted sorted = sort_out({{"a.tsv", capture("game", 1, 30)}, {"renamed.tsv", side}});
  CHECK(sorted.runs == Names{"a.tsv"});
  CHECK_THAT(sorted.notes, contains("renamed.tsv was left out: it is a side stream of a.tsv"));
  CHECK(sort_out({{"renamed.tsv", side}}).runs == Names{"renamed.tsv"});
}

TEST_CASE("among unmarked files, a launcher and a second window are no runs, but a relaunch is") {
  const Sorted sorted = sort_out({{"a.tsv", capture("game", 1, 30)},
                                  {"a.splash-2.tsv", capture("splash", 2, 90)},
                                  {"a.game-1.tsv", capture("game", 1, 20)},
                                  {"a.game-3.tsv", capture("game", 3, 30)}});
  CHECK(sorted.runs == Names{"a.game-3.tsv", "a.tsv"});
  CHECK_THAT(sorted.notes, contains("side stream of a.tsv, from 'splash'") && contains("a.game-1"));
}

TEST_CASE("a launcher that took the path first is not taken for the game") {
  const std::map<std::string, std::string> files = {{"a.tsv", capture("splash", 1, 9)},
                                                    {"a.game-2.tsv", capture("game", 2, 30)}};
  CHECK(sort_out(files).runs == Names{"a.game-2.tsv"});
  CHECK(sort_out(files, "splash").runs == Names{"a.tsv"});
}

TEST_CASE("a folder with no run says what it does hold") {
  CHECK_THROWS_WITH(sort_out({{"a.csv", "0.1% Min FPS\n1"}}),
                    contains("holds no run") && contains("MangoHud's summary"));
}
