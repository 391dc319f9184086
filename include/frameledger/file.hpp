// Files that either appear whole or leave the earlier one as it was.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#if defined(_WIN32)
#include <share.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include "frameledger/result.hpp"

namespace frameledger {
namespace detail {

struct FileCloser {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

enum class Open : std::uint8_t { read, create_new, append };

/// Unbuffered, since callers move large pieces. A child process does not inherit it.
inline File open_file(const std::filesystem::path& path, Open how) noexcept {
#if defined(_WIN32)
  // The older C runtime has no "x", so the test is not atomic there.
  if (std::error_code ignored; how == Open::create_new && std::filesystem::exists(path, ignored)) {
    errno = EEXIST;
    return nullptr;
  }
  const wchar_t* mode = how == Open::read ? L"rbN" : how == Open::append ? L"abN" : L"wbN";
  File file(_wfsopen(path.c_str(), mode, _SH_DENYNO));
#else
  File file(std::fopen(path.c_str(), how == Open::read     ? "rbe"
                                     : how == Open::append ? "abe"
                                                           : "wbxe"));
#endif
  if (file) static_cast<void>(std::setvbuf(file.get(), nullptr, _IONBF, 0));
  return file;
}

inline Result write_all(std::FILE* file, std::string_view bytes) noexcept {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) return {};
  return {Error::cannot_write, errno};
}

/// Marks the file as in use until it is closed or its process dies. False if another holds it.
/// Windows needs no mark: it does not rename a file that is open.
inline bool hold([[maybe_unused]] std::FILE* file) noexcept {
#if defined(_WIN32)
  return true;
#else
  return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
#endif
}

/// Whether another holds the file. Those who ask at once do not take each other for holders.
inline bool is_held([[maybe_unused]] std::FILE* file) noexcept {
#if defined(_WIN32)
  return false;
#else
  return flock(fileno(file), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
#endif
}

/// Tells a child of fork() from its parent, whose open files it shares.
inline long process_id() noexcept {
#if defined(_WIN32)
  return 0;
#else
  return getpid();
#endif
}

/// Writes a temporary file beside `path`, calls `make_way(path)`, and renames the one to the other.
template <class Fill, class MakeWay>
Result write_and_rename(const std::filesystem::path& path, Fill&& fill, MakeWay&& make_way) {
  std::filesystem::path temporary;
  File file;
  for (unsigned attempt = 0; !file; ++attempt) {
    (temporary = path) += ".tmp" + std::to_string(attempt);
    file = open_file(temporary, Open::create_new);
    if (!file && errno != EEXIST) return {Error::cannot_open, errno};
  }

  Result written;
  Result status = fill([&](std::string_view bytes) {
    if (written) written = write_all(file.get(), bytes);
  });
  if (status) status = written;
#if !defined(_WIN32)
  // Or a power cut after the rename could leave neither the old file nor the new.
  if (status && fsync(fileno(file.get())) != 0 && errno != EINVAL) {
    status = {Error::cannot_write, errno};
  }
#endif
  if (std::fclose(file.release()) != 0 && status) status = {Error::cannot_write, errno};
  if (status && !make_way(path)) status = {Error::cannot_rename};
  std::error_code error;
  if (status) {
    std::filesystem::rename(temporary, path, error);
    if (error) status = {Error::cannot_rename, error.default_error_condition().value()};
  }
  if (!status) std::filesystem::remove(temporary, error);
  return status;
}

}  // namespace detail

/// A rename would replace a device, so only a file or a free name will do.
inline Result check_destination(const std::filesystem::path& path) noexcept {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (path.empty()) return {Error::cannot_open, ENOENT};
  return {exists(status) && !is_regular_file(status) ? Error::not_a_file : Error::none};
}

/// The file that a link leads to, or else `path` itself.
inline std::filesystem::path follow_link(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_symlink(path, error)) return path;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  return error ? path : target;
}

/// Whether writing `path` would destroy a file of another kind. `is_own_kind(start)` is given the
/// first bytes of a file that has any. One that cannot be read is of another kind.
template <class IsOwnKind>
bool holds_another_kind(const std::filesystem::path& path, IsOwnKind&& is_own_kind) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  const detail::File file = detail::open_file(path, detail::Open::read);
  if (!file) return true;
  std::string start(65536, '\0');
  start.resize(std::fread(start.data(), 1, start.size(), file.get()));
  return !start.empty() && !is_own_kind(std::string_view(start));
}

/// True if a file that starts with these bytes is a capture, as the library writes one.
inline bool is_capture(std::string_view start) noexcept {
  return start.starts_with("# frameledger ");
}

/// `stem`.N`ending`, with the first N that names no file.
inline std::filesystem::path numbered_path(const std::filesystem::path& stem,
                                           const std::filesystem::path& ending = {}) {
  for (unsigned number = 1;; ++number) {
    std::filesystem::path path = stem;
    (path += "." + std::to_string(number)) += ending;
    if (std::error_code ignored; !exists(std::filesystem::symlink_status(path, ignored))) {
      return path;
    }
  }
}

/// Renames a file that is in the way, by default to `file`.N. Returns the new name, or nothing if
/// there was no such file or it could not be renamed.
inline std::filesystem::path set_aside(const std::filesystem::path& file,
                                       std::filesystem::path name = {}) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return {};
  if (name.empty()) name = numbered_path(file);
  std::filesystem::rename(file, name, error);
  return error ? std::filesystem::path() : name;
}

/// Calls `fill(put)`, where `put(bytes)` appends to a new file, which then takes the place of
/// `path`. Just before that, `make_way(path)` may move the earlier file, or return false to fail.
template <class Fill, class MakeWay>
Result replace_file(const std::filesystem::path& path, Fill&& fill, MakeWay&& make_way) {
  if (const Result usable = check_destination(path); !usable) return usable;
  return detail::write_and_rename(follow_link(path), fill, make_way);
}

template <class Fill>
Result replace_file(const std::filesystem::path& path, Fill&& fill) {
  return replace_file(path, fill, [](const std::filesystem::path& /*earlier*/) { return true; });
}

/// The same for a capture, which replaces only a capture. Any other file is set aside.
template <class Fill>
Result replace_capture(const std::filesystem::path& path, Fill&& fill) {
  return replace_file(path, fill, [](const std::filesystem::path& earlier) {
    return !holds_another_kind(earlier, is_capture) || !set_aside(earlier).empty();
  });
}

}  // namespace frameledger
