// A game engine's main loop, with no window. renderer.cpp has the GPU passes.
#include "renderer.hpp"

#include <frameledger_build_id.h>

#include <frameledger/hud.hpp>
#include <frameledger/vulkan/hooks.hpp>

#include "common/options.hpp"

namespace example {
namespace {

Recorder recorder;

void run(const Options& options) {
  Device device({.name = options.device});
  // From here on, submits and waits made through this table are timed.
  const auto hooks = frameledger::vulkan::instrument(device.vk, recorder);
  Renderer renderer(device, recorder);

  frameledger::Request request{.seconds = options.seconds.value_or(5)};
  if (options.warmup_frames) request.warmup_frames = *options.warmup_frames;
  const std::string output = options.output.value_or(default_output);
  fmt::print("Capturing {} s on {}\n", request.seconds, device.properties.deviceName);
  StreamedCapture capture(recorder, output, request,
                          {.build = FRAMELEDGER_BUILD_ID,
                           .device = device.properties.deviceName,
                           .width = renderer.extent().width,
                           .height = renderer.extent().height});
  while (!recorder.finished() && !interrupted()) {
    const frameledger::FrameScope frame(recorder);
    renderer.draw_frame();
  }
  renderer.finish();
  capture.finish();

  char hud[frameledger::hud_buffer_size];
  fmt::print("{}Wrote {}\n", frameledger::hud_text(hud, renderer).text, output);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::run_example(argc, argv, "Draws off screen, and captures 5 s by default.",
                              example::run);
}
