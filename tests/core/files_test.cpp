// Which earlier files the library's writers replace.
#include <frameledger/flight_file.hpp>
#include <frameledger/stream.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace frameledger;

namespace {

struct Saving {
  using Host = Recorder<FakeClock, 64, Flight<16>>;

  void frames(int count, std::uint64_t ms = 10) {
    for (int frame = 0; frame < count; ++frame) {
      recorder->begin_frame();
      recorder->clock().advance_ns(ms * 1'000'000);
      recorder->end_frame();
    }
  }

  std::unique_ptr<Host> recorder = std::make_unique<Host>();
  ScratchFolder folder;
};

}  // namespace

TEST_CASE_METHOD(Saving,
                 "a capture replaces a capture or an empty file, and sets any other aside") {
  const std::string earlier = GENERATE("", "# frameledger 1\n", "my notes\n");
  write_file(folder / "a.tsv", earlier);
  const Request request{.warmup_frames = 0, .frames = 3};
  SECTION("written at once") {
    REQUIRE(recorder->start(request));
    frames(9);
    REQUIRE(write_capture(folder / "a.tsv", *recorder));
  }
  SECTION("streamed") {
    const auto stream = std::make_unique<Stream<Host>>(*recorder);
    REQUIRE(stream->start(folder / "a.tsv", request));
    frames(9);
    REQUIRE(stream->finish());
  }
  CHECK_THAT(read_file(folder / "a.tsv"), contains("# frames=3 "));
  CHECK(std::filesystem::exists(folder / "a.tsv.1") == (earlier == "my notes\n"));
  if (earlier == "my notes\n") CHECK(read_file(folder / "a.tsv.1") == earlier);
}

TEST_CASE_METHOD(Saving, "no hitch replaces another, and the host learns where the earlier went") {
  REQUIRE(recorder->arm_flight({.threshold_ms = 50, .frames_after = 2}));
  REQUIRE(recorder->start({.warmup_frames = 0, .when_full = WhenFull::overwrite}));
  std::vector<std::string> moved;
  for (const std::uint64_t ms : {400, 60, 70}) {
    frames(30);
    frames(1, ms);
    frames(12);
    std::filesystem::path earlier = "stale";
    REQUIRE(save_flight(folder / "hitch.tsv", *recorder, {}, &earlier));
    moved.push_back(earlier.filename().string());
  }
  CHECK(moved == std::vector<std::string>{"", "hitch.1.tsv", "hitch.2.tsv"});
  CHECK_THAT(read_file(folder / "hitch.1.tsv"), contains("\t400000000\t"));
  CHECK_THAT(read_file(folder / "hitch.2.tsv"), contains("\t60000000\t"));
  CHECK_THAT(read_file(folder / "hitch.tsv"), contains("\t70000000\t"));
}
