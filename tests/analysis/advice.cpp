// Each piece of advice is given where the capture supports it, and nowhere else.
#include "said.hpp"

namespace {

std::string said_of(const TestFrame& frame, std::vector<std::string> notes = {},
                    std::optional<double> refresh_hz = std::nullopt) {
  return Said(CaptureText{std::move(notes)}.add(frame, 240), refresh_hz).text;
}

}  // namespace

TEST_CASE("more frames in flight are advised for a fence wait with work to overlap") {
  const auto advice = contains("frames in flight");
  CHECK_THAT(said_of({.prepare = 3, .wait = 8, .gpu = 7.8}), advice);
  CHECK_THAT(said_of({.prepare = 3, .present = 8, .gpu = 7.8}),
             !advice && contains("inside the present call"));
  CHECK_THAT(said_of({.prepare = 0.3, .wait = 10.7, .gpu = 8}), !advice);
  CHECK_THAT(said_of({.prepare = 5.4, .wait = 5.6, .gpu = 9}), !advice);
}

TEST_CASE("the display's rate is asked for only where it is missing and could matter") {
  const TestFrame frame{.prepare = 1, .wait = 12, .gpu = 1};
  const auto advice = contains("--refresh-hz");
  CHECK_THAT(said_of(frame), advice && !contains("every queue"));
  CHECK_THAT(said_of(frame, {}, 60), !advice);
  CHECK_THAT(said_of(frame, {"refresh_hz: 60"}), !advice);
  CHECK_THAT(said_of(frame, {"present_mode: immediate"}), !advice);
  CHECK_THAT(said_of({.prepare = 1, .wait = 12, .presents = 0, .gpu = 1}), !advice);

  CHECK_THAT(said_of({.prepare = 2, .wait = 14.667, .gpu = 16.5}),
             advice && contains("without vsync"));
  CHECK_THAT(said_of({.prepare = 3, .wait = 30.333, .gpu = 33, .spans = {{"a", 3}}}, {}, 60),
             !advice && contains("without vsync"));
}

TEST_CASE("GPU timing is advised only where there is none") {
  const auto advice = contains("Capture with GPU timing");
  CHECK_THAT(said_of({.prepare = 1, .wait = 12}), advice);
  CHECK_THAT(said_of({.prepare = 1, .wait = 12, .gpu = 1}), !advice);
}

TEST_CASE("marks are advised only to a host that can make them") {
  const TestFrame frame{.outside = 11, .prepare = 2};
  CHECK_THAT(said_of(frame), contains("mark the sleep"));
  CHECK_THAT(said_of(frame, {"process: pid=1 name=game"}),
             !contains("mark the sleep") && contains("capture for longer"));
}

TEST_CASE("fewer passes are advised only where there are many, and a budget where there is none") {
  const auto with = [](const std::string& fields) {
    return said_of({.prepare = 2, .gpu = 1}, {"gpu_queue_0: distortion_ns=500000 " + fields});
  };
  CHECK_THAT(with("passes=2 budget_percent=1"), contains("added 0.500 ms") && !contains("fewer"));
  CHECK_THAT(with("passes=90 budget_percent=1"), contains("Time fewer passes"));
  CHECK_THAT(with("passes=90"), contains("Set an overhead budget"));
}

TEST_CASE("a longer capture is advised only where frames are too few") {
  CHECK_THAT(Said(CaptureText().add({.prepare = 5}, 2)).reason(), contains("Capture for longer"));
  CHECK_THAT(Said(CaptureText().add({.prepare = 5}, 3)).reason(), !contains("longer"));
}

TEST_CASE("a label cannot turn the text after it around") {
  // Byte by byte, since the linter refuses such a literal.
  const std::string mark =
      GENERATE(std::string{'\xE2', '\x80', '\xAE'}, std::string{'\xE2', '\x81', '\xA7'},
               std::string{'\xD8', '\x9C'});
  const std::string text = said_of({.prepare = 2, .gpu = 1, .spans = {{"a" + mark + "b", 1}}});
  CHECK_THAT(text, !contains(mark) && contains("a\\x"));
}
