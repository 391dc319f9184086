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

TEST_CASE("the watch fails a program that hangs, but not one that only left a helper running") {
  // Side by side, since each takes the shortest watch that there is.
  const Words request = {"--frames", "100", "--warmup", "0", "--watch", "15", "--"};
  const Workplace hangs;
  const Workplace ends;
  Process hanging(Workplace::run_command(request + Words{null_program, "hang", "31"}),
                  hangs.options());
  CHECK(
      ends.run(request + Words{"sh", "-c", "sleep 200 & \"$0\" frames 31", null_program}).status ==
      0);
  CHECK(ends.read().frames() == 30);
  const ProcessResult result = hanging.wait();
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("--watch limit"));
  CHECK(hangs.read().frames() == 30);
}
