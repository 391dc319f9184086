#include "options.hpp"

#include <CLI/CLI.hpp>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>

namespace example {
namespace {

std::atomic<bool> stop_requested = false;

void request_stop(int signal) {
  stop_requested = true;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
}

}  // namespace

bool interrupted() { return stop_requested; }

int run_example(int argc, char** argv, const char* description, void (*run)(const Options&)) {
  Options options;
  CLI::App app(description);
  app.add_option("--seconds", options.seconds, "Capture this long, then exit");
  app.add_option("--warmup", options.warmup_frames, "Frames to skip first (default: 120)");
  app.add_option("-o,--output", options.output, "The capture file (default: gpu-profile.tsv)");
  app.add_option("--device", options.device, "Part of the Vulkan device's name");
  app.add_option("--stutter", options.stutter_frames, "Stall once in every so many frames");
  try {
    app.parse(argc, argv);
    if (options.seconds && !(*options.seconds > 0 && std::isfinite(*options.seconds))) {
      throw CLI::ValidationError("--seconds must be a number above 0");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  try {
    run(options);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace example
