// Writes a recorder's finished capture to a file. docs/capture-format.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include "frameledger/detail/capture/memory_source.hpp"
#include "frameledger/detail/capture/reader_gate.hpp"
#include "frameledger/detail/capture/render.hpp"
#include "frameledger/file.hpp"
#include "frameledger/null_recorder.hpp"

namespace frameledger {
namespace detail {

template <class Recorder>
Result check_finished(const Recorder& recorder) noexcept {
  if (recorder.running()) return {Error::capture_running};
  if (!recorder.finished()) return {Error::not_started};
  if (recorder.row_count() != 0) return {};
  return recorder.start_result() ? Result{Error::no_frames} : recorder.start_result();
}

}  // namespace detail

/// Hands the capture's text to `put(std::string_view)` piece by piece, for a host with files of
/// its own kind.
template <class Put, detail::Records Recorder>
Result render_capture(Put&& put, const Recorder& recorder, const CaptureInfo& info = {}) {
  if (const Result ready = detail::check_finished(recorder); !ready) return ready;
  auto source = detail::source_of(recorder);
  detail::put_info(source.text.notes, info, recorder);
  source.text.describe(recorder, recorder.request(), recorder.counters());
  detail::put_start(source.text.notes, recorder.axis_origin(), recorder.row(0).start_ns);
  std::optional<detail::ReaderGate::Reading> reading_spans;
  std::optional<detail::ReaderGate::Reading> reading_timeline;
  if constexpr (detail::KeepsTimeline<Recorder>) reading_timeline.emplace(recorder.timeline().gate);
  if constexpr (detail::KeepsSpans<Recorder>) {
    reading_spans.emplace(recorder.gpu().gate);
    detail::warn_of_overwritten_spans(source.text, recorder.gpu(), recorder.rows(),
                                      source.first_row, source.end_row);
  }
  return detail::render(source, put);
}

template <class Put>
constexpr Result render_capture(Put&& /*put*/, const NullRecorder& /*recorder*/,
                                const CaptureInfo& /*info*/ = {}) noexcept {
  return {};
}

/// On failure an earlier file at `path` stays whole, and the rows stay, to be written elsewhere.
template <detail::Records Recorder>
[[nodiscard]] Result write_capture(const std::filesystem::path& path, const Recorder& recorder,
                                   const CaptureInfo& info = {}) {
  if (const Result ready = detail::check_finished(recorder); !ready) return ready;
  return replace_capture(path, [&](auto&& put) { return render_capture(put, recorder, info); });
}

template <class Path>
constexpr Result write_capture(const Path& /*path*/, const NullRecorder& /*recorder*/,
                               const CaptureInfo& /*info*/ = {}) noexcept {
  return {};
}

/// The result's message, with the system's reason where there is one.
inline std::string describe(Result result) {
  std::string text = result.message();
  if (result.system_error != 0) text += ": " + std::generic_category().message(result.system_error);
  return text;
}

}  // namespace frameledger
