// Where a capture starts: after its warmup, and on the system's clocks.
#include <frameledger/capture.hpp>
#include <frameledger/control.hpp>
#include <frameledger/recorder.hpp>
#include <frameledger/stream.hpp>
#include <memory>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace frameledger;

namespace {

std::uint64_t number_after(const std::string& text, const std::string& key) {
  REQUIRE_THAT(text, contains(key));
  return std::stoull(text.substr(text.find(key) + key.size()));
}

template <class Recorder>
void frame(Recorder& recorder) {
  recorder.begin_frame();
  recorder.end_frame();
}

}  // namespace

TEST_CASE("warmup in seconds takes the place of the frames, and a fake clock gives no start") {
  const auto recorder = std::make_unique<Recorder<FakeClock, 16>>();
  REQUIRE(recorder->start({.frames = 2, .warmup_seconds = 1}));
  int callbacks = 0;
  for (; !recorder->finished(); ++callbacks) {
    recorder->clock().advance_ns(300'000'000);
    frame(*recorder);
  }
  CHECK(callbacks == 4 + 2);
  std::string text;
  REQUIRE(render_capture([&text](std::string_view piece) { text += piece; }, *recorder));
  CHECK_THAT(text, contains("warmup_seconds=1 ") && !contains("# start:"));
  CHECK(recorder->start({.warmup_seconds = -1}).error == Error::bad_seconds);
}

TEST_CASE("warmup is read as frames or as seconds") {
  Request request;
  CHECK((parse_warmup("2.5s", request) && request.warmup_seconds == 2.5));
  CHECK((parse_warmup("7", request) && request.warmup_frames == 7 && request.warmup_seconds == 0));
  for (const char* text : {"", "s", "-1s", "2.5", "5ms", "1e3s"}) {
    CHECK_FALSE(parse_warmup(text, request));
  }
}

TEST_CASE("a capture on a real clock says when its first row began, streamed or not") {
  const bool streamed = GENERATE(false, true);
  const ScratchFolder folder;
  const auto recorder = std::make_unique<Recorder<DefaultClock, 16>>();
  const auto stream = std::make_unique<Stream<Recorder<DefaultClock, 16>>>(*recorder);
  const Request request{.warmup_frames = 0, .frames = 3};
  REQUIRE((streamed ? stream->start(folder / "a.tsv", request) : recorder->start(request)));
#if !defined(_WIN32)  // Windows cannot tell
  CHECK(is_being_written(folder / "a.tsv.partial") == streamed);
#endif
  const SystemTime before{MonotonicClock::now(), unix_time_ns()};
  frame(*recorder);
  const SystemTime after{MonotonicClock::now(), unix_time_ns()};
  while (!recorder->finished()) frame(*recorder);
  REQUIRE((streamed ? stream->finish() : write_capture(folder / "a.tsv", *recorder)));

  constexpr std::uint64_t slack_ns = 100'000;  // the counter's scale is still rough
  const std::string text = read_file(folder / "a.tsv");
  CHECK(number_after(text, "# start: monotonic_ns=") >= before.monotonic_ns - slack_ns);
  CHECK(number_after(text, "# start: monotonic_ns=") <= after.monotonic_ns);
  CHECK(number_after(text, " unix_ns=") >= before.unix_ns - slack_ns);
  CHECK(number_after(text, " unix_ns=") <= after.unix_ns);
}

TEST_CASE("the tail of a growing file holds only the frames since a drain") {
  const ScratchFolder folder;
  const auto recorder = std::make_unique<Recorder<FakeClock, 16>>();
  const auto stream = std::make_unique<Stream<Recorder<FakeClock, 16>>>(*recorder);
  REQUIRE(stream->start(folder / "a.tsv", {.warmup_frames = 0}));
  frame(*recorder);
  PartialTail tail(folder / "a.tsv.partial");
  for (std::uint64_t frames = 1; frames < 5; ++frames) {
    const std::uintmax_t size = std::filesystem::file_size(folder / "a.tsv.partial");
    for (std::uint64_t count = 0; count < frames; ++count) frame(*recorder);
    REQUIRE(stream->drain());
    std::string text;
    REQUIRE(tail.render_since(size, [&text](std::string_view piece) { text += piece; }));
    CHECK(number_after(text, "# frames=") == frames);
  }
}
