// However a real program waits for lavapipe, that is a wait, and its work is not.
#include "layer/harness.hpp"

namespace {

Capture capture_of(const std::string& way, const std::string& frame_end = "submit") {
  const Workplace place(/*null_driver=*/false);
  const ProcessResult result =
      place.run({"--frame-end", frame_end, "--warmup", "2", "--seconds", "100", "--",
                 std::string(BUILD_FOLDER) + "/bin/waiting-program", way});
  INFO(result.err);
  REQUIRE(result.status == 0);
  return place.read();
}

/// The median, since a busy machine may stretch any part of one frame.
double share_of(const Capture& capture, const Words& columns) {
  std::vector<double> shares(capture.frames());
  for (const std::string& name : columns) {
    const auto* column = capture.column(name);
    for (std::size_t row = 0; column != nullptr && row < shares.size(); ++row) {
      shares[row] += double((*column)[row]) / double((*capture.column("interval_ns"))[row]);
    }
  }
  std::sort(shares.begin(), shares.end());
  return shares.at(shares.size() / 2);
}

const Words waits = {"wait_ns", "outside_wait_ns"};

}  // namespace

TEST_CASE("polls, query reads and waits on a second device are waits") {
  const std::string way =
      GENERATE("spin", "nap", "counter", "no-timeout", "query", "second-device");
  CAPTURE(way);
  const Capture capture = capture_of(way);
  CHECK(capture.frames() == 10);
  CHECK(share_of(capture, waits + Words{"submit_ns"}) > 0.8);
  CHECK(share_of(capture, waits) > 0.5);
}

TEST_CASE("work between looks at a fence and a semaphore is work") {
  CHECK(share_of(capture_of("look"), waits + Words{"between_polls_ns"}) < 0.1);
}

TEST_CASE("off screen, a polling loop ends one frame") {
  const std::string way = GENERATE("spin", "counter");
  CAPTURE(way);
  CHECK(capture_of(way, "wait").frames() == 10);
}
