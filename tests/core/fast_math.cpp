// Built with -ffast-math, where a comparison need not notice a NaN.
#include <cstdlib>
#include <memory>

#include "frameledger/capture.hpp"
#include "frameledger/flight.hpp"

int main() {
  using namespace frameledger;
  const double nan = std::strtod("nan", nullptr);
  const auto recorder = std::make_unique<Recorder<FakeClock, 128, Flight<64>>>();
  if (recorder->start({.seconds = nan}).error != Error::bad_seconds) return 1;
  if (recorder->arm_flight({.threshold_ms = nan}).error != Error::bad_seconds) return 2;
  if (!recorder->start({.seconds = std::strtod("inf", nullptr), .warmup_frames = 0})) return 3;
  for (int frame = 0; frame < 3; ++frame) const FrameScope marks(*recorder);
  recorder->stop();
  std::string text;
  render_capture([&](std::string_view piece) { text += piece; }, *recorder, {.refresh_hz = nan});
  return text.find("# frames=2 ") != text.npos && text.find("refresh_hz") == text.npos ? 0 : 4;
}
