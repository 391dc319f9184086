#include "run/watch.hpp"

#include "layer/harness.hpp"

using frameledger::run::Watch;

TEST_CASE("the default watch is the capture and 20 s") {
  Watch watch(10, std::nullopt);
  CHECK_FALSE(watch.has_expired(29.9, 0));
  CHECK(watch.has_expired(30, 0));
}

TEST_CASE("the default watch spares a slow program until it stops presenting") {
  Watch watch(10, std::nullopt);
  for (int frame = 1; frame <= 100; ++frame) REQUIRE_FALSE(watch.has_expired(15.0 * frame, frame));
  CHECK_FALSE(watch.has_expired(1519, 100));
  CHECK(watch.has_expired(1520, 100));
}

TEST_CASE("a watch that was given is final") {
  Watch watch(10, 25);
  CHECK_FALSE(watch.has_expired(24, 1));
  CHECK(watch.has_expired(25, 2));
}

TEST_CASE("a watch with less than 15 s to spare is refused") {
  const ProcessResult result = Workplace().run({"--seconds", "10", "--watch", "24", "--", "true"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("at least 25"));
}

TEST_CASE("the watch ends a program that hangs, and keeps its frames") {
  const Workplace place;
  const ProcessResult result = place.run(
      {"--frames", "100", "--warmup", "0", "--watch", "15", "--", null_program, "hang", "31"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("--watch limit"));
  CHECK(place.read().frames() == 30);
}
