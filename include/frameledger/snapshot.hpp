// A capture of the last few seconds, while recording goes on.
//
//   recorder.start({.when_full = frameledger::WhenFull::overwrite});
//   const frameledger::Snapshot snapshot(recorder, 10);                  // on the frame's thread
//   if (!frameledger::write_capture("last.tsv", snapshot)) complain();   // on any thread
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "frameledger/capture.hpp"
#include "frameledger/detail/timeline/frozen_frames.hpp"

namespace frameledger {

/// A copy, on the heap, of the frames that began in the last `seconds`, with their GPU spans and
/// timelines. Take it where a frame mark would be allowed. The recorder must outlive it.
template <class Recorder>
class Snapshot {
 public:
  explicit Snapshot(const Recorder& source, double seconds = Request::no_time_limit)
      : recorder_(&source), result_(Request{seconds}.validate()) {
    if (result_ && source.row_count() == 0) {
      result_ = {source.running() || source.finished() ? Error::no_frames : Error::not_started};
    }
    // Those rows are another thread's to take at any time.
    if (result_ && source.request().when_full == WhenFull::drop) result_ = {Error::capture_running};
    if (!result_) return;
    copy_rows(Request{seconds}.duration_ns());
    const std::uint64_t first = rows_.items.front().serial;
    const std::uint64_t last = rows_.items.back().serial;
    header_.describe(source, source.request(), source.counters());
    detail::put_start(header_.notes, source.axis_origin(), rows_.items.front().start_ns);
    if constexpr (detail::KeepsSpans<Recorder>) {
      detail::warn_of_overwritten_spans(header_, source.gpu(), rows_, 0, rows_.end());
      spans_.thinned = source.gpu().for_each_span([&](const Span& span) {
        if (span.serial_near(first) - first <= last - first) spans_.items.push_back(span);
      });
    }
    if constexpr (detail::KeepsTimeline<Recorder>) {
      const auto& keeper = source.timeline().keeper();
      detail::copy_frames(keeper, keeper.policy(), first, last,
                          [this](const detail::PackedSpan* spans, std::size_t count) {
                            cpu_frames_.insert(cpu_frames_.end(), spans, spans + count);
                          });
    }
  }

  /// Why it holds no frames, if it holds none.
  Result result() const noexcept { return result_; }

  /// As render_capture().
  template <class Put>
  Result render(Put&& put, const CaptureInfo& info = {}) const {
    if (!result_) return result_;
    detail::MemorySource<Recorder, Rows, Spans> source(*recorder_, rows_, &spans_);
    source.use_copied_frames(cpu_frames_);
    detail::put_info(source.text.notes, info, *recorder_);
    source.text.append(header_);
    return detail::render(source, put);
  }

 private:
  struct Rows {
    std::vector<typename Recorder::RowType> items;

    static std::uint64_t begin() noexcept { return 0; }
    std::uint64_t end() const noexcept { return items.size(); }
    const auto& operator[](std::uint64_t at) const noexcept {
      return items[static_cast<std::size_t>(at)];
    }
  };

  struct Spans {
    std::vector<Span> items;
    std::uint64_t thinned = 0;

    template <class Visit>
    std::uint64_t for_each_span(Visit&& visit) const {
      for (const Span& span : items) visit(span);
      return thinned;
    }
  };

  void copy_rows(std::uint64_t duration_ns) {
    const std::size_t count = recorder_->row_count();
    const Row& last = recorder_->row(count - 1);
    std::size_t first = count - 1;
    while (first != 0 &&
           last.start_ns + last.interval_ns - recorder_->row(first - 1).start_ns <= duration_ns) {
      --first;
    }
    rows_.items.reserve(count - first);
    for (; first < count; ++first) rows_.items.push_back(recorder_->row(first));
  }

  const Recorder* recorder_;
  Result result_;
  detail::Header header_;
  Rows rows_;
  Spans spans_;
  std::vector<detail::PackedSpan> cpu_frames_;
};

template <detail::RecordsNothing Recorder>
class Snapshot<Recorder> {
 public:
  constexpr explicit Snapshot(const NullRecorder& /*recorder*/, double /*seconds*/ = 0) noexcept {}
  static constexpr Result result() noexcept { return {}; }
};

template <detail::Records Recorder>
[[nodiscard]] Result write_capture(const std::filesystem::path& path,
                                   const Snapshot<Recorder>& snapshot,
                                   const CaptureInfo& info = {}) {
  if (!snapshot.result()) return snapshot.result();
  return replace_capture(path, [&](auto&& put) { return snapshot.render(put, info); });
}

template <detail::RecordsNothing Recorder>
Result write_capture(const std::filesystem::path& /*path*/, const Snapshot<Recorder>& /*snapshot*/,
                     const CaptureInfo& /*info*/ = {}) noexcept {
  return {};
}

}  // namespace frameledger
