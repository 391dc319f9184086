// An emulator frontend's main loop. video_driver.cpp has the frame and texture marks.
#include "video_driver.hpp"

#include <frameledger_build_id.h>

#include <frameledger/control.hpp>
#include <frameledger/hud.hpp>
#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/log.hpp>

#include "common/game.hpp"
#include "common/options.hpp"
#include "window.hpp"

namespace example {
namespace {

Recorder recorder;
frameledger::Log app_log;

class Frontend {
 public:
  explicit Frontend(const Options& options)
      : game_(options.stutter_frames),
        window_("frameledger frontend", {640, 480}),
        device_(window_.device_options(options.device)),
        // From here on, submits, presents and waits made through this table are timed.
        hooks_(frameledger::vulkan::instrument(device_.vk, recorder)),
        video_(device_, recorder) {
    hooks_.observe(frameledger::vulkan::log_calls(app_log));
    app_log.info("device: {}", device_.properties.deviceName);
  }

  /// One turn of the main loop, or false if the user has quit. Whatever is not in the driver's two
  /// callbacks is `outside`.
  bool step() {
    if (!window_.poll() || interrupted()) return false;
    game_.update();
    const float game_seconds = float(frames_++) / 60;
    char hud[frameledger::hud_buffer_size];
    const std::string_view status =
        recorder.running() ? frameledger::hud_text(hud, video_.timer()).text : "Not capturing";
    video_.set_menu_texture(menu_.draw(game_seconds, status));

    const VkExtent2D size = window_.size();
    video_.frame(size, game_seconds);
    if (size.width == 0 || size.height == 0) {
      const frameledger::SleepScope sleep(recorder);  // With no present, nothing paces the loop.
      window_.wait_for_input();
    }
    return true;
  }

  /// Runs the main loop for one capture.
  void capture(const frameledger::Request& request, const std::string& path) {
    StreamedCapture file(recorder, path, request,
                         {.build = FRAMELEDGER_BUILD_ID,
                          .device = device_.properties.deviceName,
                          .present_mode = "fifo",
                          .refresh_hz = double(window_.refresh_hz().value_or(0))});
    while (!recorder.finished() && step()) continue;
    video_.collect_gpu_times();
    file.finish();
    app_log.info("wrote {}", path);
    fmt::print("Wrote {}\n", path);
  }

 private:
  Game game_;
  Window window_;
  Device device_;
  frameledger::vulkan::Hooks<Recorder> hooks_;
  VideoDriver video_;
  Menu menu_;
  uint64_t frames_ = 0;
};

void run(const Options& options) {
  const frameledger::ControlPaths paths = frameledger::control_paths();
  app_log.open(paths.log);  // If that fails, the log goes to standard error.
  app_log.start(FRAMELEDGER_BUILD_ID);
  Frontend frontend(options);

  std::optional<frameledger::Request> request =
      options.seconds ? frameledger::Request{.seconds = *options.seconds}
                      : frameledger::take_control(paths.control, app_log);
  if (request && options.warmup_frames) request->warmup_frames = *options.warmup_frames;
  if (options.seconds) return frontend.capture(*request, options.output.value_or(default_output));

  // A normal launch. A capture that was asked for is an extra, whose failure must not end it.
  try {
    if (request) frontend.capture(*request, options.output.value_or(paths.capture.string()));
  } catch (const CaptureError& error) {
    app_log.error("no capture: {}", error.what());
  }
  while (frontend.step()) continue;
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::run_example(
      argc, argv,
      "An emulator frontend in a window. Without --seconds it runs until you quit, and captures\n"
      "only if the file frameledger.control or FRAMELEDGER_CONTROL_SECONDS holds a number of\n"
      "seconds. That capture goes to frameledger.control.tsv.",
      example::run);
}
