// Files that either appear whole or leave the earlier one as it was.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#if !defined(_WIN32)
#include <sys/file.h>
#include <unistd.h>
#endif

#include "frameledger/result.hpp"

namespace frameledger::detail {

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
  File file(_wfopen(path.c_str(), how == Open::read     ? L"rbN"
                                  : how == Open::append ? L"abN"
                                                        : L"wbN"));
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

/// Tells a child of fork() from its parent, whose open files it shares.
inline long process_id() noexcept {
#if defined(_WIN32)
  return 0;
#else
  return getpid();
#endif
}

/// A rename would replace a device, so only a file or a free name will do.
inline Result check_destination(const std::filesystem::path& path) noexcept {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (path.empty()) return {Error::cannot_open, ENOENT};
  return {exists(status) && !is_regular_file(status) ? Error::not_a_file : Error::none};
}

/// Calls `fill(put)`, where `put(bytes)` appends to a temporary file, and renames that to `path`.
template <class Fill, class Write = decltype(&write_all)>
Result replace_file(std::filesystem::path path, Fill&& fill, Write write = write_all) {
  if (const Result usable = check_destination(path); !usable) return usable;
  std::error_code error;
  if (std::filesystem::is_symlink(path, error)) {
    if (auto target = std::filesystem::canonical(path, error); !error) path = std::move(target);
  }

  std::filesystem::path temporary;
  File file;
  for (unsigned attempt = 0; !file; ++attempt) {
    (temporary = path) += ".tmp" + std::to_string(attempt);
    file = open_file(temporary, Open::create_new);
    if (!file && errno != EEXIST) return {Error::cannot_open, errno};
  }

  Result written;
  Result status = fill([&](std::string_view bytes) {
    if (written) written = write(file.get(), bytes);
  });
  if (status) status = written;
#if !defined(_WIN32)
  // Or a power cut after the rename could leave neither the old file nor the new.
  if (status && fsync(fileno(file.get())) != 0 && errno != EINVAL) {
    status = {Error::cannot_write, errno};
  }
#endif
  if (std::fclose(file.release()) != 0 && status) status = {Error::cannot_write, errno};
  if (status) {
    std::filesystem::rename(temporary, path, error);
    if (error) status = {Error::cannot_rename, error.default_error_condition().value()};
  }
  if (!status) std::filesystem::remove(temporary, error);
  return status;
}

}  // namespace frameledger::detail
