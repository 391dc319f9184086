// A development log. It buffers nothing, reads no clock, and bounds whatever repeats.
//
//   static frameledger::Log dev_log;
//   dev_log.open("game.log");
//   dev_log.start(FRAMELEDGER_BUILD_ID);      // at each start and each reload
//   dev_log.error("cannot load {}", name);
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "frameledger/detail/platform.hpp"
#include "frameledger/escape.hpp"
#include "frameledger/file.hpp"

namespace frameledger {

enum class LogLevel : std::uint8_t { info, warning, error };

/// `line` is one whole line with its newline, and a NUL follows it. `write` runs on the thread that
/// logs, so on several at once if the host logs from several.
struct LogSink {
  void (*write)(void* context, LogLevel level, std::string_view line) = nullptr;
  void* context = nullptr;
};

namespace detail {

inline constexpr std::string_view build_prefix = "build: ";

/// Counts how often each kind of message came, in fixed memory, from any thread.
class Repeats {
 public:
  /// Kinds are told apart by text, since a plug-in's literals go when it is unloaded.
  static constexpr std::uint64_t kind(std::string_view text, std::uint64_t seed) noexcept {
    std::uint64_t hash = (seed + 1) * 0x9E3779B97F4A7C15U;
    for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
    return hash | 1U;
  }

  /// 1 the first time. Kinds that find no room share one count.
  std::uint64_t count(std::uint64_t kind) noexcept {
    for (Entry& entry : entries_) {
      std::uint64_t held = entry.kind.load();
      if (held == 0 && entry.kind.replace(held, kind)) held = kind;
      if (held == kind) return entry.count.fetch_add(1) + 1;
    }
    return others_.fetch_add(1) + 1;
  }

  void clear() noexcept {
    for (Entry& entry : entries_) {
      entry.kind.store(0);
      entry.count.store(0);
    }
    others_.store(0);
  }

 private:
  struct Entry {
    Shared<std::uint64_t> kind;
    Shared<std::uint64_t> count;
  };
  Entry entries_[256]{};
  Shared<std::uint64_t> others_{};
};

}  // namespace detail

/// Writes to its sink, or else its file, or else standard error. Choose those before other threads
/// log. The rest is safe on any thread, and does not allocate.
class Log {
 public:
  /// Longer messages are cut, and end in "...".
  static constexpr std::size_t max_message_bytes = 1024;
  /// Warnings or errors of one kind that are all written. After those, the 16th, 32nd, 64th... is.
  static constexpr std::uint64_t repeats_in_full = 8;

  /// Appends to `path`. On failure the log goes on as before.
  Result open(const std::filesystem::path& path) noexcept {
    detail::File file = detail::open_file(path, detail::Open::append);
    if (!file) return {Error::cannot_open, errno};
    file_ = std::move(file);
    return {};
  }

  /// An empty sink goes back to the file.
  void set_sink(LogSink sink) noexcept { sink_ = sink; }

  /// Records the build identity. Call it at each start and each reload: the sink stays, and probes
  /// and repeats count from zero.
  void start(std::string_view build) {
    repeats_.clear();
    put_line(LogLevel::info, detail::build_prefix, build, true);
  }

  /// Always written, so it is not for routine frames.
  template <class... Args>
  void info(fmt::format_string<Args...> format, Args&&... arguments) {
    write(LogLevel::info, 1, text_of(format), fmt::make_format_args(arguments...));
  }

  /// Written for the first `first_calls` calls with this format.
  template <class... Args>
  void probe(std::uint32_t first_calls, fmt::format_string<Args...> format, Args&&... arguments) {
    if (repeats_.count(kind_of(LogLevel::info, text_of(format))) > first_calls) return;
    write(LogLevel::info, 1, text_of(format), fmt::make_format_args(arguments...));
  }

  /// Messages with one format are one kind, whatever their arguments.
  template <class... Args>
  void warning(fmt::format_string<Args...> format, Args&&... arguments) {
    write_bounded(LogLevel::warning, kind_of(LogLevel::warning, text_of(format)), text_of(format),
                  fmt::make_format_args(arguments...));
  }
  template <class... Args>
  void error(fmt::format_string<Args...> format, Args&&... arguments) {
    write_bounded(LogLevel::error, kind_of(LogLevel::error, text_of(format)), text_of(format),
                  fmt::make_format_args(arguments...));
  }

  /// For adapters, whose one format carries many kinds: `topic` and `code` tell them apart.
  template <class... Args>
  void report(LogLevel level, std::string_view topic, int code, fmt::format_string<Args...> format,
              Args&&... arguments) {
    write_bounded(level, kind_of(level, {topic.data(), topic.size()}, code), text_of(format),
                  fmt::make_format_args(arguments...));
  }

 private:
  template <class Format>
  static fmt::string_view text_of(const Format& format) noexcept {
#if FMT_VERSION >= 100000
    return format.get();
#else
    return format;
#endif
  }

  static std::uint64_t kind_of(LogLevel level, fmt::string_view text, int code = 0) noexcept {
    const std::uint64_t seed = std::uint64_t{static_cast<unsigned>(code)} << 2U;
    return detail::Repeats::kind({text.data(), text.size()}, seed | static_cast<unsigned>(level));
  }

  void write_bounded(LogLevel level, std::uint64_t kind, fmt::string_view format,
                     fmt::format_args arguments) {
    const std::uint64_t count = repeats_.count(kind);
    const bool power_of_two = (count & (count - 1)) == 0;
    if (count <= repeats_in_full || power_of_two) write(level, count, format, arguments);
  }

  void write(LogLevel level, std::uint64_t count, fmt::string_view format,
             fmt::format_args arguments) {
    constexpr std::string_view names[] = {"info", "warning", "error"};
    const std::string_view name = names[static_cast<std::size_t>(level)];
    char prefix[64];
    const char* end = count < repeats_in_full
                          ? fmt::format_to(prefix, "{}: ", name)
                          : fmt::format_to(prefix, "{} ({} times so far): ", name, count);
    char message[max_message_bytes + 1];
    const std::size_t size = fmt::vformat_to_n(message, sizeof message, format, arguments).size;
    put_line(level, {prefix, static_cast<std::size_t>(end - prefix)},
             {message, detail::smaller(size, sizeof message)}, false);
  }

  void put_line(LogLevel level, std::string_view prefix, std::string_view text, bool as_note) {
    fmt::basic_memory_buffer<char, 4 * max_message_bytes + 128> line;
    const auto put = [&line](std::string_view piece) { line.append(piece); };
    put(prefix);
    escape(text.substr(0, max_message_bytes), put, as_note);
    put(text.size() > max_message_bytes ? "...\n" : "\n");
    line.push_back('\0');
    const std::string_view whole(line.data(), line.size() - 1);
    if (sink_.write != nullptr) return sink_.write(sink_.context, level, whole);
    // One unbuffered write, so that the line is whole and outlives a crash.
    if (file_ && detail::write_all(file_.get(), whole)) return;
    static_cast<void>(detail::write_all(stderr, whole));
    static_cast<void>(std::fflush(stderr));
  }

  // The file is no sink, whose function could be a plug-in's copy and be unloaded with it.
  LogSink sink_;
  detail::File file_;
  detail::Repeats repeats_;
};

/// The identity of the last start in a log's text, escaped as a capture's `build` note is. Absent
/// if the log has no start.
inline std::optional<std::string> last_build(std::string_view log) {
  for (std::size_t end = log.size(); end != 0;) {
    const std::size_t newline = log.rfind('\n', end - 1);
    const std::size_t begin = newline == std::string_view::npos ? 0 : newline + 1;
    std::string_view line = log.substr(begin, end - begin);
    if (begin == 0 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(detail::build_prefix)) {
      return std::string(line.substr(detail::build_prefix.size()));
    }
    end = begin == 0 ? 0 : newline;
  }
  return std::nullopt;
}

}  // namespace frameledger
