// The C interface. A host compiles this file once, as C++20, with its own Vulkan headers.
#include "frameledger/frameledger.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "frameledger/control.hpp"
#include "frameledger/hud.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "frameledger/vulkan/log.hpp"
#include "frameledger/vulkan/timestamps.hpp"

namespace frameledger::c_interface {

using Recorder =
    frameledger::Recorder<DefaultClock, FRAMELEDGER_ROWS, gpu::Spans<FRAMELEDGER_GPU_SPANS>,
                          Scopes<FRAMELEDGER_COLUMNS>>;
struct Tag {};

// A stream has a large buffer, so it is made when it is first started.
using Stream = std::optional<frameledger::Stream<Recorder>>;

}  // namespace frameledger::c_interface

using namespace frameledger;

struct alignas(c_interface::Recorder) alignas(std::max_align_t) frameledger_profiler {
  /// It lies right after this object. An idle recorder is all zeros, as the storage is, so to
  /// construct it would only make the system hand out megabytes that a normal launch never needs.
  c_interface::Recorder& recorder() noexcept {
    return *std::launder(reinterpret_cast<c_interface::Recorder*>(this + 1));
  }
  const c_interface::Recorder& recorder() const noexcept {
    return *std::launder(reinterpret_cast<const c_interface::Recorder*>(this + 1));
  }

  vulkan::Hooks<c_interface::Recorder, c_interface::Tag>& attached_hooks() noexcept {
    if (!hooks) {
      hooks = vulkan::attach<c_interface::Tag>(recorder());
      if (logs_calls) hooks.observe(vulkan::log_calls(log));
    }
    return hooks;
  }

  Log log;
  frameledger_sink sink = nullptr;
  void* sink_context = nullptr;
  bool logs_calls = false;
  std::string control_path, capture_path, log_path;
  c_interface::Stream stream;
  vulkan::Hooks<c_interface::Recorder, c_interface::Tag> hooks;
};

struct frameledger_timer : vulkan::Timer<FRAMELEDGER_GPU_PASSES, FRAMELEDGER_GPU_FRAMES> {};

namespace {

/// Storage holds a header of zeros, then the object at the alignment that it needs. The header's
/// first word is set while the object lives, and the word before the object points back to it.
constexpr std::size_t header_words = 32;

template <class Object, std::size_t BytesAfter = 0, class Storage>
Object* place(Storage* storage, std::size_t size) noexcept {
  constexpr std::size_t needed =
      8 * (header_words + 1) + alignof(Object) + sizeof(Object) + BytesAfter;
  static_assert(needed <= sizeof(Storage), "the storage in frameledger.h must grow");
  if (storage == nullptr || size < needed) return nullptr;
  std::uint64_t* const header = storage->opaque;
  if (std::any_of(header, header + header_words, [](std::uint64_t word) { return word != 0; })) {
    return nullptr;
  }
  header[0] = 1;
  void* at = header + header_words + 1;
  std::align(alignof(Object), sizeof(Object), at, size);
  static_cast<std::uint64_t**>(at)[-1] = header;
  return new (at) Object;
}

template <class Object>
void displace(Object* object) noexcept {
  std::uint64_t* const header = reinterpret_cast<std::uint64_t**>(object)[-1];
  std::destroy_at(object);
  header[0] = 0;
}

std::string_view text_of(const char* text) noexcept { return text != nullptr ? text : ""; }

std::filesystem::path path_of(const char* text) {
  const std::string_view bytes = text_of(text);
  return std::u8string(bytes.begin(), bytes.end());
}

Request request_of(frameledger_request wish) noexcept {
  Request request{.warmup_frames = wish.warmup_frames};
  if (wish.seconds != 0 || wish.frames == 0) request.seconds = wish.seconds;
  if (wish.frames != 0) request.frames = wish.frames;
  return request;
}

CaptureInfo info_of(const frameledger_info* info) noexcept {
  if (info == nullptr) return {};
  return {text_of(info->build), text_of(info->device), text_of(info->present_mode),
          info->refresh_hz,     info->width,           info->height};
}

frameledger_status status_of(Result status) noexcept {
  return {static_cast<bool>(status), status.system_error, status.message()};
}

frameledger_status failure(const char* message) noexcept { return {false, 0, message}; }

/// Paths and strings allocate, and no exception may pass through C.
template <class Work>
frameledger_status attempt(const frameledger_profiler* profiler, Work&& work) noexcept {
  if (profiler == nullptr) return failure("there is no profiler: frameledger_open gave null");
#if defined(__cpp_exceptions)
  try {
    return status_of(work());
  } catch (const std::exception&) {
    return failure("out of memory, or a path is not UTF-8");
  }
#else
  return status_of(work());
#endif
}

vulkan::QueryPool pool_for(const frameledger_timer_options& options) noexcept {
  const auto load = [&options](const char* name) {
    return options.get_device_proc_addr(options.device, name);
  };
  struct {
#define FRAMELEDGER_X(Name) PFN_vk##Name Name;
    FRAMELEDGER_VULKAN_TIMER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  } table{};
#define FRAMELEDGER_X(Name) table.Name = reinterpret_cast<PFN_vk##Name>(load("vk" #Name));
  FRAMELEDGER_VULKAN_TIMER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  return {table,
          {.device = options.device,
           .family = options.family,
           .timestamp_period = options.timestamp_period,
           .host_query_reset = options.host_query_reset,
           .synchronization2 = options.synchronization2,
           .calibrated_timestamps = options.calibrated_timestamps}};
}

Result open_timer(frameledger_timer& timer, frameledger_profiler* profiler,
                  const frameledger_timer_options* options) noexcept {
  if (options == nullptr || options->get_device_proc_addr == nullptr) {
    return {Error::missing_function};
  }
  gpu::TimerOptions wishes{.every_pass = options->every_pass};
  if (options->frames_in_flight != 0) wishes.frames_in_flight = options->frames_in_flight;
  if (options->budget_percent != 0) wishes.budget_percent = options->budget_percent;
  const Result opened = timer.open(pool_for(*options), wishes);
  if (!opened || profiler == nullptr) return opened;
  return timer.attach(profiler->recorder(),
                      options->queue_name != nullptr ? options->queue_name : "graphics");
}

template <class Label>
FRAMELEDGER_INLINE frameledger_pass
begin_pass(frameledger_timer* timer, VkCommandBuffer commands, Label label,
           const gpu::PassOptions& options = gpu::default_pass_options) noexcept {
  if (timer == nullptr) return {};
  return std::bit_cast<frameledger_pass>(timer->begin_pass(commands, label, options));
}

}  // namespace

frameledger_profiler* frameledger_open(frameledger_storage* storage, size_t size) {
  return place<frameledger_profiler, sizeof(c_interface::Recorder)>(storage, size);
}

void frameledger_close(frameledger_profiler* profiler) {
  if (profiler == nullptr) return;
  c_interface::Recorder& recorder = profiler->recorder();
  const bool used = recorder.running() || recorder.finished() ||
                    recorder.column_names().count() != 0 || recorder.gpu().queue_names.count() != 0;
  displace(profiler);
  if (used) std::memset(static_cast<void*>(&recorder), 0, sizeof recorder);
}

frameledger_status frameledger_start(frameledger_profiler* profiler, frameledger_request request) {
  return attempt(profiler, [&] { return profiler->recorder().start(request_of(request)); });
}

bool frameledger_running(const frameledger_profiler* profiler) {
  return profiler != nullptr && profiler->recorder().running();
}

bool frameledger_finished(const frameledger_profiler* profiler) {
  return profiler != nullptr && profiler->recorder().finished();
}

frameledger_status frameledger_write_capture(const frameledger_profiler* profiler, const char* path,
                                             const frameledger_info* info) {
  return attempt(profiler,
                 [&] { return write_capture(path_of(path), profiler->recorder(), info_of(info)); });
}

frameledger_status frameledger_stream_start(frameledger_profiler* profiler, const char* path,
                                            frameledger_request request,
                                            const frameledger_info* info) {
  return attempt(profiler, [&] {
    if (!profiler->stream) profiler->stream.emplace(profiler->recorder());
    return profiler->stream->start(path_of(path), request_of(request), info_of(info));
  });
}

frameledger_status frameledger_stream_drain(frameledger_profiler* profiler) {
  return attempt(profiler, [&] {
    return profiler->stream ? profiler->stream->drain() : Result{Error::not_started};
  });
}

frameledger_status frameledger_stream_finish(frameledger_profiler* profiler) {
  return attempt(profiler, [&] {
    return profiler->stream ? profiler->stream->finish() : Result{Error::not_started};
  });
}

#define FRAMELEDGER_MARK(name)                              \
  void frameledger_##name(frameledger_profiler* profiler) { \
    if (profiler != nullptr) profiler->recorder().name();   \
  }
FRAMELEDGER_MARK(stop)
FRAMELEDGER_MARK(begin_frame)
FRAMELEDGER_MARK(end_frame)
FRAMELEDGER_MARK(begin_nested_frame)
FRAMELEDGER_MARK(end_nested_frame)
FRAMELEDGER_MARK(adopt_frame)
FRAMELEDGER_MARK(begin_texture)
FRAMELEDGER_MARK(end_texture)
FRAMELEDGER_MARK(begin_sleep)
FRAMELEDGER_MARK(end_sleep)
#undef FRAMELEDGER_MARK

frameledger_scope frameledger_add_scope(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_scope(text_of(name)).column};
}

frameledger_open_scope frameledger_begin_scope(frameledger_profiler* profiler,
                                               frameledger_scope scope) {
  if (profiler == nullptr) return {};
  const OpenScope open = begin_scope(profiler->recorder(), ScopeId{scope.column});
  return {open.id.column, open.since};
}

void frameledger_end_scope(frameledger_profiler* profiler, frameledger_open_scope open) {
  if (profiler != nullptr) end_scope(profiler->recorder(), {{open.column}, open.since});
}

frameledger_counter frameledger_add_counter(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_counter(text_of(name)).column};
}

void frameledger_count(frameledger_profiler* profiler, frameledger_counter counter,
                       uint64_t amount) {
  if (profiler != nullptr) profiler->recorder().count({counter.column}, amount);
}

bool frameledger_hook(frameledger_profiler* profiler, const char* name, void* slot) {
  return profiler != nullptr &&
         profiler->attached_hooks().hook(name, static_cast<PFN_vkVoidFunction*>(slot));
}

PFN_vkVoidFunction frameledger_wrap(frameledger_profiler* profiler, const char* name,
                                    PFN_vkVoidFunction function) {
  return profiler != nullptr ? profiler->attached_hooks().wrap(name, function) : function;
}

void frameledger_unhook(frameledger_profiler* profiler) {
  if (profiler != nullptr) profiler->hooks.reset();
}

frameledger_timer* frameledger_timer_open(frameledger_timer_storage* storage, size_t size,
                                          frameledger_profiler* profiler,
                                          const frameledger_timer_options* options,
                                          frameledger_status* status) {
  auto* timer = place<frameledger_timer>(storage, size);
  const frameledger_status opened =
      timer != nullptr ? status_of(open_timer(*timer, profiler, options))
                       : failure("the timer's storage is too small, in use or not zeros");
  if (status != nullptr) *status = opened;
  if (opened.ok) return timer;
  frameledger_timer_close(timer);
  return nullptr;
}

void frameledger_timer_close(frameledger_timer* timer) {
  if (timer == nullptr) return;
  timer->close();
  displace(timer);
}

frameledger_gpu_frame frameledger_timer_begin_frame(frameledger_timer* timer,
                                                    VkCommandBuffer commands) {
  return {timer != nullptr ? timer->begin_frame(commands).number : 0};
}

void frameledger_timer_end_frame(frameledger_timer* timer, VkCommandBuffer commands) {
  if (timer != nullptr) timer->end_frame(commands);
}

frameledger_pass frameledger_begin_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                        const char* label) {
  return begin_pass(timer, commands, label != nullptr ? label : "");
}

frameledger_status frameledger_timer_declare(frameledger_timer* timer, const char* const* labels,
                                             size_t count) {
  if (timer == nullptr) return status_of({});
  if (count > FRAMELEDGER_GPU_PASSES) return status_of({Error::over_capacity});
  if (labels == nullptr && count != 0) return failure("the list of labels is null");
  std::string_view texts[FRAMELEDGER_GPU_PASSES];
  std::transform(labels, labels + count, texts, text_of);
  return status_of(timer->declare(texts, count));
}

frameledger_pass frameledger_begin_fixed_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                              uint32_t index) {
  return begin_pass(timer, commands, gpu::FixedPass{index});
}

frameledger_pass frameledger_begin_multiview_pass(frameledger_timer* timer,
                                                  VkCommandBuffer commands, const char* label,
                                                  uint32_t view_mask) {
  return begin_pass(timer, commands, text_of(label), {.view_mask = view_mask});
}

void frameledger_end_pass(frameledger_timer* timer, VkCommandBuffer commands,
                          frameledger_pass pass) {
  if (timer != nullptr) timer->end_pass(commands, {pass.start_slot, pass.ticket});
}

bool frameledger_timer_collect(frameledger_timer* timer, frameledger_gpu_frame frame) {
  return timer != nullptr && timer->collect({frame.number}) == gpu::Collected::ready;
}

void frameledger_timer_collect_all(frameledger_timer* timer) {
  if (timer != nullptr) timer->collect_all();
}

void frameledger_timer_discard(frameledger_timer* timer, frameledger_gpu_frame frame) {
  if (timer != nullptr) timer->discard({frame.number});
}

void frameledger_timer_pause(frameledger_timer* timer, bool paused) {
  if (timer != nullptr) timer->pause(paused);
}

void frameledger_timer_lose_device(frameledger_timer* timer) {
  if (timer != nullptr) timer->lose_device();
}

size_t frameledger_hud_text(const frameledger_timer* timer, char* buffer, size_t size) {
  static_assert(hud_buffer_size <= FRAMELEDGER_HUD_SIZE);
  const std::span<char> room(buffer, buffer != nullptr ? size : 0);
  if (timer != nullptr) return hud_text(room, *timer).needed;
  if (!room.empty()) room[0] = '\0';
  return 1;
}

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
  if (asked && request != nullptr) *request = {asked->seconds, 0, asked->warmup_frames};
  return asked.has_value();
}
