// The profiler's window for Dear ImGui, in a program that links the Vulkan loader.
#include <frameledger/imgui.hpp>
#include <frameledger/vulkan/loader.hpp>
#include <frameledger/vulkan/profiler.hpp>
#include <stdexcept>

#include "common/game.hpp"
#include "common/options.hpp"
#include "screen.hpp"

namespace example {
namespace {

frameledger::vulkan::Profiler<> profiler;

void lay_out_windows() {
  FRAMELEDGER_SCOPE("interface");
  frameledger::imgui::show_window(profiler);
  ImGui::Render();
}

void draw(Screen& screen) {
  FRAMELEDGER_SCOPE("render");
  VkCommandBuffer commands = screen.begin();
  if (!commands) return;
  profiler.begin_gpu_frame(commands);
  {
    FRAMELEDGER_PASS(commands, "Dear ImGui");
    screen.draw(commands);
  }
  profiler.end_gpu_frame(commands);
  screen.submit_and_present(commands);
}

void run(const Options& options) {
  Screen screen(options.device);
  Game game(options.stutter_frames);
  const frameledger::Result opened = profiler.open({.instance = screen.vulkan.Instance,
                                                    .physical_device = screen.vulkan.PhysicalDevice,
                                                    .device = screen.vulkan.Device,
                                                    .get_instance_proc_addr = vkGetInstanceProcAddr,
                                                    .queue_family = screen.vulkan.QueueFamily});
  if (!opened) std::fprintf(stderr, "no GPU times: %s\n", opened.message());
  profiler.start({.seconds = options.seconds.value_or(frameledger::Request::no_time_limit),
                  .warmup_frames = options.warmup_frames.value_or(120),
                  .when_full = frameledger::WhenFull::overwrite});
  while (!profiler.finished() && !interrupted() && screen.poll()) {
    game.update();
    lay_out_windows();
    draw(screen);
  }
  profiler.stop();
  profiler.close();

  const std::string output = options.output.value_or(default_output);
  const frameledger::Result written = frameledger::write_capture(output, profiler);
  if (!written) throw std::runtime_error(output + ": " + frameledger::describe(written));
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::run_example(
      argc, argv, "Shows the profiler's window until you close it, and then writes a capture.",
      example::run);
}
