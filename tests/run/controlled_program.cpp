// controlled-program BUILD [BEHAVIOUR]: a host that embeds the library, on a fake clock.
#include <unistd.h>

#include <csignal>
#include <frameledger/control.hpp>
#include <frameledger/recorder.hpp>
#include <frameledger/stream.hpp>

int main(int argc, char** argv) {
  const std::string_view build = argv[1];
  const std::string_view behaviour = argc > 2 ? argv[2] : "";
  static frameledger::Log log;
  static frameledger::Recorder<frameledger::FakeClock> recorder;
  const frameledger::ControlPaths paths = frameledger::control_paths();
  log.open(paths.log);
  log.start(build);
  const auto request = frameledger::take_control(paths.control, log);
  if (!request || behaviour == "no-capture") return 0;
  if (behaviour == "reload") log.start("reloaded");

  frameledger::Stream stream(recorder);
  if (!stream.start(paths.capture, *request, {.build = build})) return 1;
  while (!recorder.finished()) {
    recorder.begin_frame();
    recorder.clock().advance_ns(10'000'000);
    recorder.end_frame();
  }
  if (behaviour == "crash" && stream.drain()) std::raise(SIGKILL);
  if (stream.finish()) pause();
  return 1;
}
