// The C interface: a profiler's life, and its captures.
#include <cstring>

#include "frameledger/detail/c/profiler.hpp"
#include "frameledger/detail/c/storage.hpp"
#include "frameledger/flight_file.hpp"
#include "frameledger/snapshot.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

namespace {

Request request_of(frameledger_request wish) noexcept {
  Request request{.warmup_frames = wish.warmup_frames, .warmup_seconds = wish.warmup_seconds};
  const bool has_seconds = frameledger::detail::is_nan(wish.seconds) || wish.seconds != 0;
  if (has_seconds || (wish.frames == 0 && !wish.keep_newest)) request.seconds = wish.seconds;
  if (wish.frames != 0) request.frames = wish.frames;
  if (wish.keep_newest) request.when_full = WhenFull::overwrite;
  return request;
}

CaptureInfo info_of(const frameledger_profiler& profiler, const frameledger_info* given) noexcept {
  const frameledger_info info = given != nullptr ? *given : frameledger_info{};
  std::string_view device = text_of(info.device);
  if (device.empty() && profiler.queues) device = profiler.queues->device_name();
  return {text_of(info.build), device,     text_of(info.present_mode),
          info.refresh_hz,     info.width, info.height};
}

/// Writes only where something was written, so that the system need not hand out the other pages.
void clear(void* memory, std::size_t size) noexcept {
  static constexpr char zeros[4096] = {};
  for (std::size_t at = 0; at < size; at += sizeof zeros) {
    char* const piece = static_cast<char*>(memory) + at;
    const std::size_t bytes = frameledger::detail::smaller(sizeof zeros, size - at);
    if (std::memcmp(piece, zeros, bytes) != 0) std::memset(piece, 0, bytes);
  }
}

}  // namespace

frameledger_profiler* frameledger_open(frameledger_storage* storage, size_t size) {
  return place<frameledger_profiler, sizeof(c_interface::Recorder)>(storage, size);
}

void frameledger_close(frameledger_profiler* profiler) {
  if (profiler == nullptr) return;
  c_interface::Recorder& recorder = profiler->recorder();
  const bool used = profiler->queues || recorder.running() || recorder.finished() ||
                    recorder.tally().changes() != 0 || recorder.column_names().count() != 0 ||
                    recorder.gpu().queue_names.count() != 0;
  frameledger_close_device(profiler);
  recorder.leave_linked_calls();
  displace(profiler);
  recorder.stop();
  if (used) clear(&recorder, sizeof recorder);
}

frameledger_request frameledger_default_request() {
  return {0, 0, Request{}.warmup_frames, true, 0};
}

frameledger_status frameledger_start(frameledger_profiler* profiler, frameledger_request request) {
  return attempt(profiler, [&] { return profiler->recorder().start(request_of(request)); });
}

bool frameledger_running(const frameledger_profiler* profiler) {
  return profiler != nullptr && profiler->recorder().running();
}

bool frameledger_finished(const frameledger_profiler* profiler) {
  return profiler == nullptr || profiler->recorder().finished();
}

frameledger_status frameledger_write_capture(const frameledger_profiler* profiler, const char* path,
                                             const frameledger_info* info) {
  return attempt(profiler, [&] {
    if (profiler->queues) profiler->queues->collect_on_own_thread();
    return write_capture(path_of(path), profiler->recorder(), info_of(*profiler, info));
  });
}

frameledger_status frameledger_write_last_seconds(frameledger_profiler* profiler, const char* path,
                                                  double seconds, const frameledger_info* info) {
  return attempt(profiler, [&] {
    if (profiler->queues) profiler->queues->collect();
    return write_capture(path_of(path), Snapshot(profiler->recorder(), seconds),
                         info_of(*profiler, info));
  });
}

frameledger_status frameledger_stream_start(frameledger_profiler* profiler, const char* path,
                                            frameledger_request request,
                                            const frameledger_info* info) {
  return attempt(profiler, [&] {
    if (!profiler->stream) profiler->stream.emplace(profiler->recorder());
    return profiler->stream->start(path_of(path), request_of(request), info_of(*profiler, info));
  });
}

frameledger_status frameledger_stream_drain(frameledger_profiler* profiler) {
  return attempt(profiler, [&] {
    return profiler->stream ? profiler->stream->drain() : Result{Error::not_started};
  });
}

frameledger_status frameledger_stream_finish(frameledger_profiler* profiler) {
  return attempt(profiler, [&] {
    if (profiler->queues) profiler->queues->collect_on_own_thread();
    return profiler->stream ? profiler->stream->finish() : Result{Error::not_started};
  });
}

frameledger_status frameledger_arm_flight(frameledger_profiler* profiler, double threshold_ms) {
  const std::uint32_t after =
      frameledger::detail::smaller<std::uint32_t>(FlightOptions{}.frames_after, flight_frames / 2);
  return attempt(profiler, [&] { return profiler->recorder().arm_flight({threshold_ms, after}); });
}

void frameledger_freeze_waiting(frameledger_profiler* profiler) {
  if (profiler != nullptr) profiler->recorder().freeze_waiting(profiler->recorder());
}

bool frameledger_flight_frozen(const frameledger_profiler* profiler) {
  return profiler != nullptr && profiler->recorder().flight_frozen();
}

frameledger_status frameledger_save_flight(frameledger_profiler* profiler, const char* path,
                                           const frameledger_info* info) {
  return attempt(profiler, [&] {
    return save_flight(path_of(path), profiler->recorder(), info_of(*profiler, info));
  });
}

size_t frameledger_row_count(const frameledger_profiler* profiler) {
  return profiler != nullptr ? profiler->recorder().row_count() : 0;
}

bool frameledger_get_row(const frameledger_profiler* profiler, size_t index, frameledger_row* row) {
  if (row == nullptr || index >= frameledger_row_count(profiler)) return false;
  const Row& from = profiler->recorder().row(index);
  *row = {from.start_ns, from.interval_ns, from.outside_ns, from.texture_ns, from.prepare_ns,
          from.end_ns,   from.submit_ns,   from.present_ns, from.wait_ns,    from.cpu_work_ns()};
  return true;
}
