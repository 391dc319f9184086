// Saves the flight recorder's frozen frames as a capture.
#pragma once

#include <cstdio>
#include <ctime>
#include <filesystem>

#include "frameledger/capture.hpp"
#include "frameledger/flight.hpp"

namespace frameledger {
namespace detail {

/// As 2027-01-02T17:32:46.120Z. <fmt/chrono.h> would add a second to each host's build.
inline void put_utc(Text& out, std::int64_t unix_time_ms) {
  const auto seconds = static_cast<std::time_t>(unix_time_ms / 1000);
  std::tm time{};
#if defined(_WIN32)
  gmtime_s(&time, &seconds);
#else
  gmtime_r(&seconds, &time);
#endif
  char text[64];
  const std::size_t size = std::strftime(text, 32, "%Y-%m-%dT%H:%M:%S", &time);
  static_cast<void>(
      std::snprintf(text + size, 32, ".%03dZ", static_cast<int>(unix_time_ms % 1000)));
  put_pieces(out, text);
}

}  // namespace detail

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
  detail::put_info(header.notes, info, recorder);
  header.describe(recorder, frozen.request, frozen.counters, frozen.frames_missing);
  detail::put_start(header.notes, frozen.axis_origin, frozen.rows[0].start_ns);
  header.spans_dropped = frozen.spans_dropped;
  detail::put_counter(header.counters, "missed_triggers", recorder.missed_triggers());
  std::uint64_t frame = 0;
  while (frozen.rows[frame].serial != frozen.trigger.serial) ++frame;
  const std::int64_t time_ms = frozen.trigger.unix_time_ms;
  detail::put_pieces(header.notes, "# trigger: frame=", frame,
                     " cause=", frozen.trigger.requested ? "request" : "threshold",
                     " unix_time_ms=", time_ms, " time=");
  detail::put_utc(header.notes, time_ms);
  header.notes.push_back('\n');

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
