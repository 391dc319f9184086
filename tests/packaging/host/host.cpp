// A user's program: captures 50 frames of 20 ms to the file that it is given.
#include <frameledger/capture.hpp>
#include <frameledger/recorder.hpp>

static frameledger::Recorder<frameledger::FakeClock> recorder;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  recorder.start({.seconds = 1, .warmup_frames = 2});
  while (!recorder.finished()) {
    recorder.begin_frame();
    recorder.clock().advance_ns(20'000'000);
    recorder.end_frame();
  }
  return frameledger::write_capture(argv[1], recorder) ? 0 : 1;
}
