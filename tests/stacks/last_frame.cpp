// The frame that had not ended when the recording did.
#include <chrono>
#include <thread>

#include "helpers.hpp"

TEST_CASE("the warning of a frame that never ended names the program's function") {
  const Workplace place;
  Process run(Workplace::run_command(with_stacks + Words{"--", stall_program, "sleeping", "99",
                                                         "50", "100000", "0.3"}),
              place.options());
  REQUIRE(place.wait_for_frames(30));
  std::this_thread::sleep_for(std::chrono::seconds(3));
  run.send_signal(SIGTERM);
  run.wait();
  CHECK_THAT(std::string(place.read().note("warning")), contains("sampled in stall_sleeping"));
}
