// The C interface: a profiler's life, and its captures.
#include <cstring>

#include "frameledger/detail/c/profiler.hpp"
#include "frameledger/detail/c/storage.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

namespace {

Request request_of(frameledger_request wish) noexcept {
  Request request{.warmup_frames = wish.warmup_frames};
  const bool has_seconds = frameledger::detail::is_nan(wish.seconds) || wish.seconds != 0;
  if (has_seconds || wish.frames == 0) request.seconds = wish.seconds;
  if (wish.frames != 0) request.frames = wish.frames;
  return request;
}

CaptureInfo info_of(const frameledger_info* info) noexcept {
  if (info == nullptr) return {};
  return {text_of(info->build), text_of(info->device), text_of(info->present_mode),
          info->refresh_hz,     info->width,           info->height};
}

}  // namespace

frameledger_profiler* frameledger_open(frameledger_storage* storage, size_t size) {
  return place<frameledger_profiler, sizeof(c_interface::Recorder)>(storage, size);
}

void frameledger_close(frameledger_profiler* profiler) {
  if (profiler == nullptr) return;
  c_interface::Recorder& recorder = profiler->recorder();
  const bool used = recorder.running() || recorder.finished() || recorder.tally().changes() != 0 ||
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
