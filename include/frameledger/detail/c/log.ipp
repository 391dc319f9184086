// The C interface: the log and the one-shot control.
#include "frameledger/control.hpp"
#include "frameledger/detail/c/profiler.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

frameledger_status frameledger_log_open(frameledger_profiler* profiler, const char* path) {
  return attempt(profiler, [&] { return profiler->log.open(path_of(path)); });
}

void frameledger_log_set_sink(frameledger_profiler* profiler, frameledger_sink sink,
                              void* context) {
  if (profiler == nullptr) return;
  profiler->sink = sink;
  profiler->sink_context = context;
  const auto write = [](void* of, LogLevel level, std::string_view line) {
    const auto& self = *static_cast<const frameledger_profiler*>(of);
    self.sink(self.sink_context, static_cast<frameledger_level>(level), line.data());
  };
  profiler->log.set_sink(sink != nullptr ? LogSink{write, profiler} : LogSink{});
}

void frameledger_log_start(frameledger_profiler* profiler, const char* build) {
  if (profiler == nullptr) return;
  profiler->log.start(text_of(build));
  profiler->logs_calls = true;
  profiler->hooks.observe(vulkan::log_calls(profiler->log));
}

void frameledger_log(frameledger_profiler* profiler, frameledger_level level, const char* text) {
  if (profiler == nullptr) return;
  if (level == FRAMELEDGER_INFO) return profiler->log.info("{}", text_of(text));
  profiler->log.report(level == FRAMELEDGER_WARNING ? LogLevel::warning : LogLevel::error,
                       text_of(text), 0, "{}", text_of(text));
}

frameledger_paths frameledger_control_paths(frameledger_profiler* profiler, const char* control) {
  frameledger_paths texts{"", "", ""};
  attempt(profiler, [&] {
    const ControlPaths paths = control ? control_paths(path_of(control)) : control_paths();
    profiler->control_path = detail::utf8(paths.control);
    profiler->capture_path = detail::utf8(paths.capture);
    profiler->log_path = detail::utf8(paths.log);
    texts = {profiler->control_path.c_str(), profiler->capture_path.c_str(),
             profiler->log_path.c_str()};
    return Result{};
  });
  return texts;
}

bool frameledger_take_control(frameledger_profiler* profiler, const char* control,
                              frameledger_request* request) {
  std::optional<Request> asked;
  attempt(profiler, [&] {
    asked = take_control(control ? path_of(control) : control_paths().control, profiler->log);
    return Result{};
  });
  if (asked && request != nullptr) {
    *request = {asked->seconds, 0, asked->warmup_frames, false, asked->warmup_seconds};
  }
  return asked.has_value();
}
