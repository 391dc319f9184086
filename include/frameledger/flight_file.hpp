// Saves the flight recorder's frozen frames as a capture.
#pragma once

#include <fmt/chrono.h>

#include <filesystem>

#include "frameledger/capture.hpp"
#include "frameledger/flight.hpp"

namespace frameledger {

/// From any one thread, while the recorder runs on. Success arms the flight recorder again. After
/// a failure the frames stay frozen, to be saved elsewhere or given up with release_flight().
///
/// No hitch replaces another. The new one is always at `path`, and a file that was there is
/// renamed, from `hitch.tsv` to `hitch.N.tsv`. `earlier` gets that name, or an empty path.
template <detail::Records Recorder>
[[nodiscard]] Result save_flight(const std::filesystem::path& path, Recorder& recorder,
                                 const CaptureInfo& info = {},
                                 std::filesystem::path* earlier = nullptr) {
  static_assert(
      requires { recorder.flight_frozen(); },
      "add frameledger::Flight<> to the recorder's features");
  if (earlier != nullptr) earlier->clear();
  if (!recorder.flight_frozen()) return {Error::nothing_frozen};
  const auto& frozen = recorder.frozen_flight();
  detail::MemorySource source(recorder, frozen.rows, &frozen.spans);
  if constexpr (detail::KeepsTimeline<Recorder>) {
    source.use_copied_frames(recorder.timeline().frozen().frames());
  }

  detail::Header& header = source.text;
  detail::put_info(header.notes, info);
  header.describe(recorder, frozen.request, frozen.counters, frozen.frames_missing);
  detail::put_start(header.notes, frozen.axis_origin, frozen.rows[0].start_ns);
  header.spans_dropped = frozen.spans_dropped;
  detail::put_counter(header.counters, "missed_triggers", recorder.missed_triggers());
  std::uint64_t frame = 0;
  while (frozen.rows[frame].serial != frozen.trigger.serial) ++frame;
  const std::int64_t time_ms = frozen.trigger.unix_time_ms;
  fmt::format_to(fmt::appender(header.notes),
                 "# trigger: frame={} cause={} unix_time_ms={} time={:%Y-%m-%dT%H:%M:%S}.{:03}Z\n",
                 frame, frozen.trigger.requested ? "request" : "threshold", time_ms,
                 fmt::gmtime(static_cast<std::time_t>(time_ms / 1000)), time_ms % 1000);

  const auto keep_earlier = [earlier](const std::filesystem::path& file) {
    if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return true;
    const std::filesystem::path kept =
        set_aside(file, numbered_path(file.parent_path() / file.stem(), file.extension()));
    if (earlier != nullptr) *earlier = kept;
    return !kept.empty();
  };
  const Result result = replace_file(
      path, [&source](auto&& put) { return detail::render(source, put); }, keep_earlier);
  if (result) recorder.release_flight();
  return result;
}

template <class Path>
constexpr Result save_flight(const Path& /*path*/, NullRecorder& /*recorder*/,
                             const CaptureInfo& /*info*/ = {},
                             std::filesystem::path* /*earlier*/ = nullptr) noexcept {
  return {Error::nothing_frozen};
}

}  // namespace frameledger
