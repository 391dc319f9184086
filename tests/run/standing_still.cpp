// A program that makes no more frames, and is still there when the recording ends.
#include <chrono>
#include <csignal>
#include <thread>

#include "run/helpers.hpp"

namespace {

/// The warning of a run that is stopped this long after the first frames.
std::string warning_after(int seconds, const Words& arguments) {
  const Workplace place;
  Process run(Workplace::run_command(no_warmup + Words{"--seconds", "200"} + arguments),
              place.options());
  REQUIRE(place.wait_for_frames(30));
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
  run.send_signal(SIGTERM);
  const ProcessResult result = run.wait();
  std::string warning(place.read().note("warning"));
  CHECK_THAT(result.out + result.err, contains(warning.substr(0, 20)));
  return warning;
}

}  // namespace

TEST_CASE("a capture that ends in a long wait for a frame says so") {
  CHECK_THAT(warning_after(3, {"--", null_program, "hang", "31"}),
             contains("no frame came in the last ") && contains("the program still ran"));
}

TEST_CASE("a capture whose frames go on to the end tells of no wait") {
  CHECK_THAT(warning_after(3, endless), !contains("no frame came"));
}
