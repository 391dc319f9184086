// Turns a streamed FILE.partial into a capture, whether or not its writer lived to finish it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "frameledger/detail/capture/partial_source.hpp"
#include "frameledger/file.hpp"

namespace frameledger {

/// True if a file that starts with these bytes is a partial capture.
inline bool is_partial(std::string_view start) noexcept {
  return start.starts_with(detail::partial_magic);
}

/// Hands the text of the capture in the file `partial` to `put(std::string_view)` piece by piece.
/// It has the counter `incomplete` unless its writer finished it.
template <class Put>
Result render_partial(Put&& put, const std::filesystem::path& partial,
                      const PartialOptions& options = {}) {
  detail::PartialSource source(partial, options);
  return detail::render_sound_part(source, put);
}

/// True while a stream has the file open. Windows cannot tell, and gives false.
inline bool is_being_written(const std::filesystem::path& partial) {
  const detail::File file = detail::open_file(partial, detail::Open::read);
  return file && detail::is_held(file.get());
}

/// Reads the end of a growing partial file again and again, at a cost that does not grow with it.
class PartialTail {
 public:
  explicit PartialTail(const std::filesystem::path& partial)
      : source_(partial, {.complete = true}) {}

  /// As render_partial(), for what was written since the file had `size_bytes`, just after a drain.
  /// The rows count from 0. Passes have their names if an earlier call met those.
  template <class Put>
  Result render_since(std::uint64_t size_bytes, Put&& put) {
    source_.restart_at(size_bytes);
    return detail::render_sound_part(source_, put);
  }

 private:
  detail::PartialSource source_;
};

/// Writes `path` from the file `partial`, and removes that. On failure both stay as they were.
inline Result finish_partial(const std::filesystem::path& partial,
                             const std::filesystem::path& path,
                             const PartialOptions& options = {}) {
  const Result result =
      replace_capture(path, [&](auto&& put) { return render_partial(put, partial, options); });
  if (std::error_code ignored; result) std::filesystem::remove(partial, ignored);
  return result;
}

}  // namespace frameledger
