// --from and --to, and marks.
#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "full_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

/// Ten seconds of frames of 10 ms, from second 100 of the monotonic clock.
CaptureText marked() {
  const auto mark = [](double seconds, const char* name) {
    return fmt::format("mark: monotonic_ns={:.0f} name={}", (100 + seconds) * 1e9, name);
  };
  return CaptureText{.notes = {mark(7, "lag"), mark(2, "boss fight"), mark(5, "lag"),
                               mark(-1, "early"), mark(8, "level-2"), mark(9, "\\x1b[2J"),
                               "mark: name=nowhere", "start: monotonic_ns=100000000000 unix_ns=1"}}
      .add({.prepare = 10, .gpu = 1}, 1000);
}

std::pair<std::size_t, std::size_t> frames_in(const Range& range, double skip_seconds = 0) {
  const Capture part = read_text(marked().text(), {.skip_seconds = skip_seconds, .range = range});
  CHECK(part.passes.spans.size() == part.frames());
  return {part.first_frame, part.first_frame + part.frames()};
}

}  // namespace

TEST_CASE("a range is given in seconds, seconds before the end, or marks") {
  using Frames = std::pair<std::size_t, std::size_t>;
  CHECK(frames_in({"1.5", "3s"}) == Frames(150, 300));
  CHECK(frames_in({"-2", "-0.5"}) == Frames(800, 950));
  CHECK(frames_in({"-60", "60"}) == Frames(0, 1000));
  CHECK(frames_in({"boss fight", ""}) == Frames(200, 1000));
  CHECK(frames_in({"early", "lag#1"}) == Frames(0, 500));
  CHECK(frames_in({"lag#2-5", "lag#2+1s"}) == Frames(200, 800));
  CHECK(frames_in({"level-2-1", "level-2"}) == Frames(700, 800));
  CHECK(frames_in({"", "4"}, 1) == Frames(100, 400));
}

TEST_CASE("a range that is empty, unknown or ambiguous is refused with its cause") {
  CHECK_THROWS_WITH(frames_in({"5", "5"}), contains("leaves no frames"));
  CHECK_THROWS_WITH(frames_in({"level-2", "boss fight"}), contains("from 8.000 s to 2.000 s"));
  CHECK_THROWS_WITH(frames_in({"lag", ""}), contains("lag#1 to lag#2"));
  CHECK_THROWS_WITH(frames_in({"", "bos"}), contains("early, boss fight, lag#1"));
  CHECK_THROWS_AS(frames_in({"nan", ""}), UsageError);
}

TEST_CASE("marks are listed in order, as text, with the hitch before each") {
  CaptureText text = marked();
  text.frames[450].prepare = 50;
  const Capture capture = text.read();
  REQUIRE(capture.marks.size() == 6);
  CHECK(capture.marks[0].at_ns == 0);
  CHECK(capture.marks[1].seconds() == 2);
  CHECK_THAT(full_text(summarize(capture)), contains("5.00  frame 450, 50") && !contains("\x1b"));
  CHECK(read_text(text.text(), {.range = {"4", "lag#2"}}).marks.size() == 2);

  text.notes.pop_back();
  CHECK(text.read().marks.empty());
  CHECK_THAT(text.read().warnings.at(0), contains("marks are left out"));
}
