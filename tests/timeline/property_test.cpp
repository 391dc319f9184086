// Random programs, against a model that simply remembers every scope.
#include <algorithm>
#include <random>
#include <tuple>

#include "frameledger/stream.hpp"
#include "host.hpp"
#include "support/files.hpp"

namespace {

struct ModelScope {
  std::string name;
  std::uint64_t begin_ns;
  std::uint64_t end_ns;
  int depth;
};

/// Each step takes some time, so that no two events are at the same moment.
struct RandomProgram : TimelineHost<> {
  explicit RandomProgram(unsigned seed) : random(seed) {}

  /// `in_order` ends the innermost scope. Otherwise any, and on any thread, as fibers would.
  void run(int steps, bool in_order) {
    origin_ns = recorder.now();
    frame_ends = {0};
    for (; steps > 0 || !open.empty(); --steps) {
      spend(1 + random() % 1000);
      const unsigned choice = random() % 20;
      if (choice < 2) {
        end_frame();
      } else if (steps > 0 && open.size() < 30 && (choice < 11 || open.empty())) {
        begin_one();
      } else if (!open.empty()) {
        end_one(in_order);
      }
    }
    spend(1);
    end_frame();
  }

  /// The model's scopes, cut to a frame.
  auto expected(int frame) const {
    std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t, int, int>> spans;
    const std::uint64_t from = frame_ends.at(frame), until = frame_ends.at(frame + 1);
    for (const ModelScope& scope : scopes) {
      if (scope.end_ns <= from || scope.begin_ns >= until) continue;
      const std::uint64_t begin_ns = std::max(scope.begin_ns, from);
      spans.emplace_back(scope.name, begin_ns, std::min(scope.end_ns, until) - begin_ns,
                         scope.depth,
                         (scope.begin_ns < from ? 1 : 0) + (scope.end_ns > until ? 2 : 0));
    }
    return spans;
  }

  std::mt19937 random;
  std::uint64_t origin_ns = 0;
  std::vector<std::uint64_t> frame_ends;
  std::vector<ModelScope> scopes;

 private:
  struct Open {
    std::unique_ptr<Scope> scope;
    std::size_t index;
  };

  void end_frame() {
    frame(0);
    frame_ends.push_back(recorder.now() - origin_ns);
  }

  void begin_one() {
    const std::string name = "scope " + std::to_string(random() % 8);
    open.push_back({std::make_unique<Scope>(recorder, name), scopes.size()});
    scopes.push_back({name, recorder.now() - origin_ns, 0, static_cast<int>(open.size())});
  }

  void end_one(bool in_order) {
    const auto ending = open.end() - 1 - (in_order ? 0 : std::ptrdiff_t(random() % open.size()));
    scopes[ending->index].end_ns = recorder.now() - origin_ns;
    if (!in_order && random() % 4 == 0) on_another_thread([&] { ending->scope.reset(); });
    open.erase(ending);
  }

  std::vector<Open> open;
};

auto spans_of(const std::vector<TableRow>& rows) {
  std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t, int, int>> spans;
  for (const TableRow& row : std::span(rows).subspan(1)) {
    spans.emplace_back(row.label, row.start_ns, row.duration_ns, row.depth, row.cut);
  }
  return spans;
}

}  // namespace

TEST_CASE("any nesting of scopes and frames is kept exactly, in memory and in a stream") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO(seed);
    RandomProgram program(seed);
    program.recorder.clock().set_ns((std::uint64_t{seed} << 47U) - 100'000);  // where events wrap
    const ScratchFolder folder;
    const auto stream = std::make_unique<Stream<SmallRecorder<>>>(program.recorder);
    const bool streams = seed % 3 == 0;
    if (streams) REQUIRE(stream->open(folder / "a.tsv"));
    program.start({.when_full = streams ? WhenFull::drop : WhenFull::stop});
    program.run(600, true);
    if (streams) REQUIRE(stream->finish());
    const CpuCapture capture =
        streams ? CpuCapture(read_file(folder / "a.tsv")) : program.capture();
    REQUIRE(capture.frames.size() + 1 == program.frame_ends.size());
    for (const auto& [frame, rows] : capture.frames)
      REQUIRE(spans_of(rows) == program.expected(frame));
  }
}

TEST_CASE("scopes that end in any order and on any thread never get another's time") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO(seed);
    RandomProgram program(seed);
    program.start();
    program.run(400, false);
    program.frame(1);
    const CpuCapture capture = program.capture();
    for (int frame = 0; frame + 1 < std::ssize(program.frame_ends); ++frame) {
      auto expected = program.expected(frame);
      auto found = spans_of(capture.frames.at(frame));
      for (auto* spans : {&expected, &found}) {
        for (auto& span : *spans) std::get<3>(span) = 0;
        std::sort(spans->begin(), spans->end());
      }
      REQUIRE(std::includes(expected.begin(), expected.end(), found.begin(), found.end()));
      // One that is still suspended when the frame ends may be missing.
      std::erase_if(expected, [](const auto& span) { return std::get<4>(span) >= 2; });
      REQUIRE(std::includes(found.begin(), found.end(), expected.begin(), expected.end()));
    }
    REQUIRE(capture.frames.rbegin()->second.size() == 1);
  }
}
