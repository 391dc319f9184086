// A hitch that still waits for its later frames when the capture ends.
#include <thread>

#include "frameledger/flight.hpp"
#include "scripted_host.hpp"

TEST_CASE("a hitch in a capture's last frames is frozen, however the capture ends") {
  ScriptedHost<Recorder<FakeClock, 64, Flight<8>>> host;
  auto& recorder = host.recorder;
  REQUIRE(recorder.arm_flight({.threshold_ms = 50, .frames_after = 5}));
  host.start({.frames = 4});
  host.frame(10 * ms);
  host.frame(60 * ms);
  host.frame(10 * ms);
  REQUIRE_FALSE(recorder.flight_frozen());

  std::uint64_t rows = 3;
  SECTION("at its limit") {
    host.frame(10 * ms);
    rows = 4;
  }
  SECTION("by a stop") { recorder.stop(); }
  SECTION("by the next start") { recorder.start(); }
  SECTION("by another thread, and then the next start") {
    std::thread([&] { recorder.stop(); }).join();
    CHECK_FALSE(recorder.flight_frozen());
    recorder.start();
  }
  REQUIRE(recorder.flight_frozen());
  CHECK(recorder.frozen_flight().rows.end() == rows);
  CHECK(recorder.frozen_flight().rows[1].interval_ns == 60 * ms);
  CHECK(recorder.frozen_flight().request.frames == 4);
  CHECK(recorder.missed_triggers() == 0);
}
