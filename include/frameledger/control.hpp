// Lets a user ask a shipped build for one capture, through a file or an environment variable.
//
//   const auto paths = frameledger::control_paths("frameledger.control");
//   log.open(paths.log);
//   log.start(build);
//   const auto request = frameledger::take_control(paths.control, log);
//   if (request) recorder.start(*request);
//   ...
//   frameledger::write_capture(paths.capture, recorder, {.build = build});
//
// `frameledger run --control FILE` writes FILE, and looks for the rest at paths_beside(FILE). It
// also sets FRAMELEDGER_CONTROL=FILE, so the host need not have been built with that path.
#pragma once

#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "frameledger/detail/environment.hpp"
#include "frameledger/detail/frames/request.hpp"
#include "frameledger/file.hpp"
#include "frameledger/log.hpp"

namespace frameledger {

/// Replaces the host's own path for the control file.
inline constexpr const char* control_path_variable = "FRAMELEDGER_CONTROL";
/// Holds what the control file would, and counts when there is no such file. It is left as it is:
/// only the shell that set it can unset it for the next launch.
inline constexpr const char* control_seconds_variable = "FRAMELEDGER_CONTROL_SECONDS";
/// Warmup for a capture that was asked for in either way: frames, or seconds as in "2.5s".
inline constexpr const char* control_warmup_variable = "FRAMELEDGER_CONTROL_WARMUP";

inline constexpr double min_control_seconds = 1;
inline constexpr double max_control_seconds = 60;
/// A longer file is taken for something else, and is left alone.
inline constexpr std::size_t max_control_bytes = 1024;

/// Absolute, since a host may change folder.
struct ControlPaths {
  std::filesystem::path control;
  std::filesystem::path capture;  ///< the control's path and ".tsv"
  std::filesystem::path log;      ///< the control's path and ".log"
};

inline ControlPaths paths_beside(const std::filesystem::path& control) {
  std::error_code error;
  std::filesystem::path whole = std::filesystem::absolute(control, error);
  if (error) whole = control;
  ControlPaths paths{whole, whole, whole};
  paths.capture += ".tsv";
  paths.log += ".log";
  return paths;
}

namespace detail {

inline std::string utf8(const std::filesystem::path& path) {
  const auto text = path.u8string();
  return {text.begin(), text.end()};
}

/// Without the white space, quotes and byte-order marks that editors and shells add.
constexpr std::string_view as_typed(std::string_view text) noexcept {
  constexpr std::string_view added = " \t\r\n\"'\xEF\xBB\xBF\xFE\xFF";
  text.remove_prefix(smaller(text.find_first_not_of(added), text.size()));
  return text.substr(0, text.find_last_not_of(added) + 1);
}

inline std::optional<std::uint32_t> parse_count(std::string_view text) noexcept {
  std::uint32_t count = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), count);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return std::nullopt;
  return count;
}

/// By hand, because strtod follows the host's locale and not every from_chars reads a double.
inline std::optional<double> parse_decimal(std::string_view text) noexcept {
  const std::size_t point = smaller(text.find_first_of(".,"), text.size());
  const std::optional<std::uint32_t> whole = parse_count(text.substr(0, point));
  if (!whole) return std::nullopt;
  double fraction = 0;
  for (std::size_t at = text.size(); at-- > point + 1;) {
    if (text[at] < '0' || text[at] > '9') return std::nullopt;
    fraction = (fraction + (text[at] - '0')) / 10;
  }
  return *whole + fraction;
}

}  // namespace detail

/// For a host: the paths beside FRAMELEDGER_CONTROL if that is set, or else beside `control`.
inline ControlPaths control_paths(const std::filesystem::path& control = "frameledger.control") {
#if defined(_WIN32)
  const wchar_t* wish = detail::environment(L"FRAMELEDGER_CONTROL");
  if (*wish != 0) return paths_beside(wish);
#else
  const std::string_view wish = detail::environment(control_path_variable);
  if (!wish.empty()) return paths_beside(wish);
#endif
  return paths_beside(control);
}

/// The seconds in a control's text, such as "10", "2.5" or "2,5". Absent for anything else.
inline std::optional<double> parse_control(std::string_view text) noexcept {
  const std::optional<double> seconds = detail::parse_decimal(detail::as_typed(text));
  if (seconds < min_control_seconds || seconds > max_control_seconds) return std::nullopt;
  return seconds;
}

/// Sets the warmup from a count of frames, such as "120", or from seconds, such as "2.5s". False
/// for anything else.
inline bool parse_warmup(std::string_view text, Request& request) noexcept {
  const bool is_time = text.ends_with('s');
  const std::optional<double> seconds =
      is_time ? detail::parse_decimal(text.substr(0, text.size() - 1)) : 0.0;
  const std::optional<std::uint32_t> frames = is_time ? 0 : detail::parse_count(text);
  if (!seconds || !frames) return false;
  request.warmup_seconds = *seconds;
  request.warmup_frames = *frames;
  return true;
}

/// What parse_warmup() reads.
inline std::string warmup_text(const Request& request) {
  return request.warmup_seconds > 0 ? fmt::format("{:.3f}s", request.warmup_seconds)
                                    : std::to_string(request.warmup_frames);
}

/// For whoever drives a host. The file appears whole. Error::bad_control if a host would refuse it.
inline Result write_control(const std::filesystem::path& control, double seconds) {
  const std::string text = fmt::format("{}\n", seconds);
  if (!parse_control(text)) return {Error::bad_control};
  return replace_file(control, [&text](auto&& put) {
    put(text);
    return Result{};
  });
}

namespace detail {

/// Reads the file and removes it. Of two programs that start at once, only one gets its text.
inline std::optional<std::string> consume_control(const std::filesystem::path& control, Log& log) {
  const auto refuse = [&](std::string_view reason, std::error_code error = {}) {
    log.warning("no capture: the control file {} {}{}", utf8(control), reason,
                error ? error.message() : "");
    return std::nullopt;
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(control, error)) return refuse("is not a plain file");
  File file = open_file(control, Open::read);
  std::string text(max_control_bytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    return refuse("cannot be read: ", {errno, std::generic_category()});
  }
  file.reset();
  if (text.size() > max_control_bytes) return refuse("is too long to be one, and was left alone");
  std::erase(text, '\0');  // all that sets a number in UTF-16 apart, as PowerShell writes it
  if (std::filesystem::remove(control, error)) return text;
  return error ? refuse("cannot be removed, so every launch would capture: ", error)
               : refuse("was taken by another program");
}

inline std::optional<Request> request_from(std::string_view text, std::string_view source,
                                           Log& log) {
  const std::optional<double> seconds = parse_control(text);
  if (!seconds) {
    log.warning("no capture: {} holds \"{}\": {}", source, as_typed(text).substr(0, 64),
                message(Error::bad_control));
    return std::nullopt;
  }
  Request request{.seconds = *seconds};
  const std::string_view wish = environment(control_warmup_variable);
  if (!wish.empty() && !parse_warmup(as_typed(wish), request)) {
    log.warning(
        "no capture: {} holds \"{}\": it must be a whole number of frames, or seconds such as 5s",
        control_warmup_variable, wish);
    return std::nullopt;
  }
  log.info("{} asks for a capture of {} s, after {} {}", source, request.seconds,
           warmup_text(request), request.warmup_seconds > 0 ? "of warmup" : "warmup frames");
  return request;
}

}  // namespace detail

/// Call it once, at start-up. It consumes the control file, so the next launch is normal. Absent on
/// a normal launch, which logs nothing, and for a bad control, whose reason is logged.
inline std::optional<Request> take_control(const std::filesystem::path& control, Log& log) {
  if (std::error_code ignored; std::filesystem::exists(control, ignored)) {
    const std::optional<std::string> text = detail::consume_control(control, log);
    return text ? detail::request_from(*text, detail::utf8(control), log) : std::nullopt;
  }
  const std::string_view text = detail::environment(control_seconds_variable);
  if (!text.empty()) return detail::request_from(text, control_seconds_variable, log);
  // Notepad adds that ending, and Explorer hides it. The file may be anything, so it stays.
  const std::filesystem::path misnamed = std::filesystem::path(control) += ".txt";
  if (std::error_code ignored; std::filesystem::exists(misnamed, ignored)) {
    log.warning("no capture: to ask for one, take .txt off the name {}", detail::utf8(misnamed));
  }
  return std::nullopt;
}

}  // namespace frameledger
