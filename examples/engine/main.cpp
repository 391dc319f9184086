// A game engine's main loop, with no window. renderer.cpp has the GPU passes.
#include "renderer.hpp"

#include <frameledger_build_id.h>

#include <frameledger/hud.hpp>
#include <stdexcept>

#include "common/game.hpp"
#include "common/options.hpp"

namespace example {
namespace {

Profiler profiler;

void draw_until_finished(const Options& options, const Device& device) {
  FRAMELEDGER_THREAD("main");
  Game game(options.stutter_frames);
  Renderer renderer(device, profiler);
  profiler.start({.seconds = options.seconds.value_or(5),
                  .warmup_frames = options.warmup_frames.value_or(120)});
  while (!profiler.finished() && !interrupted()) {
    game.update();
    renderer.draw_frame();
    profiler.end_frame();  // On screen, the present would end it.
  }
  profiler.stop();
  char hud[frameledger::hud_buffer_size];
  fmt::print("{}", frameledger::hud_text(hud, profiler).text);
}

void run(const Options& options) {
  Device device({.name = options.device});
  // From here on, submits and waits made through this table are timed.
  const auto hooks = frameledger::vulkan::instrument(device.vk, profiler);
  fmt::print("Capturing {} s on {}\n", options.seconds.value_or(5), device.properties.deviceName);
  draw_until_finished(options, device);

  const std::string output = options.output.value_or(default_output);
  const frameledger::Result written =
      frameledger::write_capture(output, profiler, {.build = FRAMELEDGER_BUILD_ID});
  if (!written) throw std::runtime_error(output + ": " + frameledger::describe(written));
  fmt::print("Wrote {}\n", output);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::run_example(argc, argv, "Draws off screen, and captures 5 s by default.",
                              example::run);
}
