// An emulator frontend's main loop. video_driver.cpp has the frame and texture marks.
#include "video_driver.hpp"

#include <frameledger/hud.hpp>
#include <frameledger/vulkan/hooks.hpp>

#include "common/options.hpp"
#include "window.hpp"

namespace example {
namespace {

Recorder recorder;

/// One turn of the main loop. All that is not in the driver's two callbacks is `outside`.
void run_frame(const Window& window, VideoDriver& video, Menu& menu, float game_seconds) {
  char hud[frameledger::hud_buffer_size];
  const std::string_view status =
      recorder.running() ? frameledger::hud_text(hud, video.timer()).text : "Not capturing";
  video.set_menu_texture(menu.draw(game_seconds, status));

  const VkExtent2D size = window.size();
  video.frame(size, game_seconds);
  if (size.width == 0 || size.height == 0) {
    const frameledger::SleepScope sleep(recorder);  // With no present, nothing else paces the loop.
    window.wait_for_input();
  }
}

void run(const Options& options) {
  const Window window("frameledger frontend", {640, 480});
  Device device(window.device_options(options.device));
  // From here on, submits, presents and waits made through this table are timed.
  const auto hooks = frameledger::vulkan::instrument(device.vk, recorder);
  VideoDriver video(device, recorder);
  Menu menu;

  uint64_t frames = 0;
  const auto run_until = [&](auto done) {
    while (!done() && window.poll() && !interrupted()) {
      run_frame(window, video, menu, float(frames++) / 60);
    }
  };

  if (const std::optional<double> seconds = options.seconds) {
    StreamedCapture capture(recorder, options.output,
                            {.seconds = *seconds, .warmup_frames = options.warmup_frames},
                            {.device = device.properties.deviceName,
                             .present_mode = "fifo",
                             .refresh_hz = double(window.refresh_hz().value_or(0)),
                             .width = window.size().width,
                             .height = window.size().height});
    run_until([] { return recorder.finished(); });
    video.collect_gpu_times();
    capture.finish();
    fmt::print("Wrote {}\n", options.output);
  }
  if (!options.seconds) run_until([] { return false; });
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::run_example(argc, argv, "An emulator frontend in a window.", example::run);
}
