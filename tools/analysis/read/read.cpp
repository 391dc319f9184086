#include "analysis/read/read.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <fstream>

#include "analysis/derive.hpp"
#include "analysis/error.hpp"
#include "analysis/read/identify.hpp"
#include "analysis/read/streamed.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

namespace fs = std::filesystem;

Capture read_any_format(Lines& lines, const ReadOptions& options) {
  Identity found = identify(lines);
  if (found.format == Format::frameledger) {
    return read_frameledger(lines, std::move(found.preamble), options);
  }
  if (found.format == Format::presentmon) return read_presentmon(lines, options);
  if (found.format == Format::capframex) return read_capframex(lines, options);
  if (found.format == Format::mangohud) return read_mangohud(lines, found.preamble, options);
  if (found.is_streamed) {
    lines.fail_at(1, "a partial capture cannot come through a pipe. Give its path");
  }
  if (!found.summary.empty()) {
    lines.fail(fmt::format("this is {}, which has no frames. Give the log that it sums up",
                           found.summary));
  }
  if (found.preamble.empty()) lines.fail_at(1, "missing header: the file is empty");
  lines.fail_at(1,
                "missing header: this is not a capture of frameledger, PresentMon, FrameView, "
                "CapFrameX or MangoHud, or it was cut at its start");
}

Capture read_file(const fs::path& path, const ReadOptions& options) {
  const std::string name = printable_path(path);
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw Error(fmt::format("{}: this is a folder. Give one capture in it.", name));
  }
  std::ifstream input(path, std::ios::binary);
  if (!input) {
    throw Error(fmt::format("{}: cannot open: {}.", name, std::generic_category().message(errno)));
  }
  const std::uintmax_t size_bytes = fs::file_size(path, error);
  if (error || !fs::is_regular_file(path, error)) return read_capture(input, name, options);

  std::array<char, 32> start{};
  input.read(start.data(), start.size());
  if (is_partial({start.data(), start.size()})) return read_streamed(path, options);
  input.clear();
  input.seekg(0);
  return read_capture(input, name, options, size_bytes);
}

}  // namespace

Capture parse_capture(std::istream& input, const std::string& name, const ReadOptions& options,
                      std::uint64_t size_bytes) {
  TextInput text(input, name, size_bytes, options.progress);
  Capture capture = read_any_format(text.lines(), options);
  capture.path = name;
  if (options.expect_build && capture.format != Format::frameledger) {
    throw Error(fmt::format(
        "{}: wrong build: this format names no build. Leave out --expect-build.", name));
  }
  if (capture.frames() == 0) {
    throw Error(fmt::format("{}: there are no frames in it{}{}.", name,
                            capture.empty_because.empty() ? "" : ": ", capture.empty_because));
  }
  return capture;
}

Capture read_capture(std::istream& input, const std::string& name, const ReadOptions& options,
                     std::uint64_t size_bytes) {
  Capture capture = parse_capture(input, name, options, size_bytes);
  derive_columns(capture);
  keep_range(capture, options.range, options.skip_seconds);
  return capture;
}

Capture read_capture(const fs::path& path, const ReadOptions& options) {
  const fs::path partial = partial_path(path);
  std::error_code no_file;
  std::error_code no_partial;
  const auto file_time = fs::last_write_time(path, no_file);
  const auto partial_time = fs::last_write_time(partial, no_partial);
  if (no_file && !no_partial) return read_file(partial, options);
  if (no_partial || partial_time < file_time) return read_file(path, options);

  const std::string warning = fmt::format(
      "{0} is newer than this file: a later capture did not finish, or still runs. To read that "
      "one: frameledger analyze --partial {0}",
      printable_path(partial));
  try {
    Capture capture = read_file(path, options);
    capture.warnings.push_back(warning);
    return capture;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}\n{}", error.what(), warning));
  } catch (const Error& error) {
    throw Error(fmt::format("{}\n{}", error.what(), warning));
  }
}

}  // namespace frameledger::analysis
