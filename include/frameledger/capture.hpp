// Writes a recorder's finished capture to a file. docs/capture-format.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "frameledger/detail/capture/render.hpp"
#include "frameledger/file.hpp"
#include "frameledger/null_recorder.hpp"

namespace frameledger {
namespace detail {

/// Rows and spans in memory, with the recorder's names for them. `Rows` is a ring, and `Spans`
/// the recorder's store of them, or a frozen copy.
template <class Recorder, class Rows, class Spans>
struct MemorySource {
  const Recorder& recorder;
  const Rows& rows;
  const Spans* spans;
  Header text{};
  // After a stop() from another thread, one more row may still arrive between the two passes.
  std::uint64_t first_row = rows.begin();
  std::uint64_t end_row = rows.end();

  const Header& header() const noexcept { return text; }

  template <class Visit>
  void for_each_row(Visit&& visit) {
    for (std::uint64_t at = first_row; at < end_row; ++at) visit(rows[at], named_cells(rows[at]));
  }

  template <class Visit>
  std::uint64_t for_each_span([[maybe_unused]] Visit&& visit) {
    if constexpr (KeepsSpans<Recorder>) {
      const std::uint64_t serial = rows[first_row].serial;
      return spans->for_each_span([&](const Span& span) { visit(span, span.serial_near(serial)); });
    }
    return 0;
  }

  void put_column([[maybe_unused]] Text& out, [[maybe_unused]] std::size_t index) const {
    if constexpr (HasNamedColumns<Recorder>) {
      put_column_name(out, recorder, static_cast<LabelId>(index + 1));
    }
  }

  LabelId parent([[maybe_unused]] LabelId id) const noexcept {
    if constexpr (KeepsSpans<Recorder>) return recorder.gpu().labels.parent(id);
    return 0;
  }

  std::string_view label([[maybe_unused]] LabelId id) const noexcept {
    if constexpr (KeepsSpans<Recorder>) return recorder.gpu().labels[id];
    return {};
  }
};

template <class Source>
void warn_of_overwritten_spans(Source& source) {
  const std::uint32_t* const newest = source.spans->overwritten_up_to();
  if (newest == nullptr) return;
  const std::uint64_t serial = serial_near(*newest, source.rows[source.end_row - 1].serial);
  std::uint64_t row = source.first_row;
  while (row < source.end_row && source.rows[row].serial <= serial) ++row;
  if (row == source.first_row) return;
  source.text.warn(
      "the oldest frames' GPU passes were overwritten, up to frame {}: give gpu::Spans more room",
      row - source.first_row - 1);
}

template <class Recorder>
auto source_of(const Recorder& recorder) {
  using Rows = std::remove_cvref_t<decltype(recorder.rows())>;
  if constexpr (KeepsSpans<Recorder>) {
    const auto& store = recorder.gpu();
    return MemorySource<Recorder, Rows, std::remove_cvref_t<decltype(store)>>{
        recorder, recorder.rows(), &store};
  } else {
    return MemorySource<Recorder, Rows, void>{recorder, recorder.rows(), nullptr};
  }
}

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
  detail::put_info(source.text.notes, info);
  source.text.describe(recorder, recorder.request(), recorder.counters());
  detail::put_start(source.text.notes, recorder.axis_origin(), recorder.row(0).start_ns);
  if constexpr (detail::KeepsSpans<Recorder>) {
    const typename std::remove_cvref_t<decltype(recorder.gpu())>::Reading reading(recorder.gpu());
    detail::warn_of_overwritten_spans(source);
    return detail::render(source, put);
  } else {
    return detail::render(source, put);
  }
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
