// How long a frame's thread ran, and how long it waited for a core.
#include "layer/harness.hpp"

TEST_CASE("a thread that never sleeps is either running or runnable, in each slow frame") {
  const Workplace place;
  place.play("rival", 65);
  const Capture capture = place.read();
  int crowded = 0;
  for (const auto& [frame, sample] : capture.slow_frame_samples) {
    if (!sample.presenting || frame % 20 != 19) continue;
    CAPTURE(frame);
    ++crowded;
    CHECK(sample.frames == 1);
    CHECK(sample.queued_ns >= 29'000'000);
    // More would be time that was left over from earlier frames.
    CHECK(sample.cpu_ns + sample.queued_ns <= sample.wall_ns + sample.wall_ns / 10);
  }
  CHECK(crowded == 3);
}
