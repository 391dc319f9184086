#include "analysis/read/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <fstream>
#include <set>
#include <sstream>

#include "analysis/derive.hpp"
#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/utf16.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

namespace fs = std::filesystem;

std::optional<Format> format_of(const Lines& lines) {
  const std::string line = to_lower(lines.text());
  Cells cells;
  cells.split(line, separator_of(line));
  const auto has = [&cells](std::string_view name) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == name || cells[i].starts_with(std::string(name) + '=')) return true;
    }
    return false;
  };
  if (cells[0].starts_with("gpu timing:") || has("# frames") || has("interval_ns") ||
      (cells[0].starts_with("# frameledger ") && to_integer(cells[0].substr(14)))) {
    return Format::frameledger;
  }
  if (has("fps") && (has("frametime") || has("elapsed") || has("cpu_load")))
    return Format::mangohud;
  if (has("processid") || has("swapchainaddress") || has("msbetweenpresents")) {
    return Format::presentmon;
  }
  if (has("frametime")) return has("cpu_load") ? Format::mangohud : Format::presentmon;
  if (is_partial(line + '\n')) {
    lines.fail("a partial capture cannot come through a pipe. Give its path");
  }
  if (has("0.1% min fps")) {
    lines.fail("this is MangoHud's summary, which has no frames. Give the log beside it");
  }
  return std::nullopt;
}

Capture read_any_format(Lines& lines, const ReadOptions& options) {
  Preamble preamble;
  while (preamble.size() < limits::title_lines && lines.next()) {
    if (lines.text().find('\0') != std::string_view::npos) {
      lines.fail(
          "this is not text in UTF-8, or in UTF-16 with a byte-order mark. If it is a workbook, "
          "save it as CSV");
    }
    const std::optional<Format> format = format_of(lines);
    if (format == Format::frameledger) return read_frameledger(lines, std::move(preamble), options);
    if (format == Format::presentmon) return read_presentmon(lines, options);
    if (format == Format::mangohud) return read_mangohud(lines, preamble, options);
    preamble.push_back({lines.number(), std::string(lines.text())});
  }
  if (preamble.empty()) lines.fail_at(1, "missing header: the file is empty. Capture again");
  lines.fail_at(1,
                "missing header: this is not a frameledger capture, a PresentMon CSV or a MangoHud "
                "log, or it was cut at its start. Check the path");
}

Capture read_utf8(std::istream& input, const std::string& name, const ReadOptions& options,
                  std::uint64_t size_bytes) {
  Lines lines(input, name, size_bytes, options.progress);
  return read_any_format(lines, options);
}

Capture read_text(std::istream& input, const std::string& name, const ReadOptions& options,
                  std::uint64_t size_bytes) {
  if (!Utf16Text::comes_next(input)) return read_utf8(input, name, options, size_bytes);
  Utf16Text converted(input, name);
  std::istream text(&converted);
  text.exceptions(std::ios::badbit);
  return read_utf8(text, name, options, size_bytes / 2);
}

Error cannot_open(const std::string& name, std::error_code cause) {
  return Error(fmt::format("{}: cannot open: {}. Check the path.", name, cause.message()));
}

/// The library turns a streamed file into capture text, so there is one parser for both.
Capture read_streamed(const fs::path& path, const std::string& name, const ReadOptions& options) {
  if (!options.partial) {
    throw Error(
        fmt::format("{}: incomplete: this capture was never finished, or is still running. "
                    "Use --partial to read the frames that it has.",
                    name));
  }
  std::stringstream text;
  text.exceptions(std::ios::badbit);
  const Result rendered = render_partial([&text](std::string_view piece) { text << piece; }, path);
  if (!rendered) throw Error(fmt::format("{}: {}.", name, frameledger::describe(rendered)));
  return read_capture(text, name, options, static_cast<std::uint64_t>(text.tellp()));
}

Capture read_file(const fs::path& path, const ReadOptions& options) {
  const std::string name = printable_path(path);
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw Error(fmt::format("{}: this is a folder. Give one capture in it.", name));
  }
  std::ifstream input(path, std::ios::binary);
  if (!input) throw cannot_open(name, {errno, std::generic_category()});
  const std::uintmax_t size_bytes = fs::file_size(path, error);
  if (error || !fs::is_regular_file(path, error)) return read_capture(input, name, options);

  std::array<char, 32> start{};
  input.read(start.data(), start.size());
  if (is_partial({start.data(), start.size()})) return read_streamed(path, name, options);
  input.clear();
  input.seekg(0);
  return read_capture(input, name, options, size_bytes);
}

}  // namespace

Capture read_capture(std::istream& input, const std::string& name, const ReadOptions& options,
                     std::uint64_t size_bytes) {
  Capture capture = read_text(input, name, options, size_bytes);
  capture.path = name;
  if (options.expect_build && capture.format != Format::frameledger) {
    throw Error(fmt::format(
        "{}: wrong build: this format names no build. Leave out --expect-build.", name));
  }
  if (capture.frames() == 0) {
    throw Error(fmt::format(
        "{}: there are no frames in it. Capture for longer, or with less warmup.", name));
  }
  derive_columns(capture);
  if (options.skip_seconds > 0) skip_start(capture, options.skip_seconds);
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

std::vector<fs::path> files_of_runs(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    // A run that never finished is a run too: leaving it out could hide what went wrong.
    fs::path file = entry.path();
    if (file == partial_path(fs::path(file).replace_extension())) file.replace_extension();
    const std::string name = to_lower(printable_path(file.filename()));
    // MangoHud leaves a summary beside each log.
    if (name.starts_with('.') || name.ends_with("_summary.csv")) continue;
    if (name.ends_with(".tsv") || name.ends_with(".csv")) files.insert(file);
  }
  if (error) throw cannot_open(printable_path(path), error);
  if (files.empty()) {
    throw Error(
        fmt::format("{}: the folder holds no .tsv or .csv file. Put the runs' captures in it.",
                    printable_path(path)));
  }
  return {files.begin(), files.end()};
}

}  // namespace frameledger::analysis
