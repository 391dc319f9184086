#include "analysis/read/read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <fstream>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/read/formats.hpp"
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
  if (has("0.1% min fps")) {
    lines.fail("this is MangoHud's summary, which has no frames. Give the log beside it");
  }
  return std::nullopt;
}

Capture read_any_format(Lines& lines, const ReadOptions& options) {
  Preamble preamble;
  while (preamble.size() < limits::title_lines && lines.next()) {
    if (lines.text().find('\0') != std::string_view::npos) {
      lines.fail("this is not UTF-8 text. If it is UTF-16 or a workbook, save it as UTF-8 CSV");
    }
    if (lines.text().find('\r') != std::string_view::npos) {
      lines.fail("the lines end in CR alone. Save the file with LF or CRLF line ends");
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

/// Text that is written whole and then read once. What has been read is freed.
class Spool : public std::streambuf {
 public:
  void put(std::string_view piece) {
    if (!piece.empty()) pieces_.emplace_back(piece);
    size_ += piece.size();
  }
  std::uint64_t size() const { return size_; }

 private:
  int_type underflow() override {
    if (pieces_.empty()) return traits_type::eof();
    current_ = std::move(pieces_.front());
    pieces_.pop_front();
    setg(current_.data(), current_.data(), current_.data() + current_.size());
    return traits_type::to_int_type(current_.front());
  }

  std::deque<std::string> pieces_;
  std::string current_;
  std::uint64_t size_ = 0;
};

/// The library turns a streamed file into capture text, so there is one parser for both.
Capture read_streamed(const fs::path& path, const std::string& name, const ReadOptions& options) {
  if (!options.partial) {
    throw Error(
        fmt::format("{}: incomplete: this capture was never finished, or is still running. "
                    "Use --partial to read the frames that it has.",
                    name));
  }
  Spool spool;
  const Status status =
      render_partial([&spool](std::string_view piece) { spool.put(piece); }, path);
  if (!status) throw Error(fmt::format("{}: {}.", name, frameledger::describe(status)));
  std::istream text(&spool);
  return read_capture(text, name, options, spool.size());
}

Capture read_file(const fs::path& path, const ReadOptions& options) {
  const std::string name = printable_path(path);
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw Error(fmt::format("{}: this is a folder. Give one capture in it.", name));
  }
  std::ifstream input(path, std::ios::binary);
  if (!input) {
    throw Error(fmt::format("{}: cannot open: {}. Check the path.", name,
                            std::generic_category().message(errno)));
  }
  if (!fs::is_regular_file(path, error)) return read_capture(input, name, options);

  std::array<char, 32> start{};
  input.read(start.data(), start.size());
  if (is_partial({start.data(), start.size()})) return read_streamed(path, name, options);
  input.clear();
  input.seekg(0);
  const std::uintmax_t size = fs::file_size(path, error);
  return read_capture(input, name, options, error ? 0 : size);
}

}  // namespace

Capture read_capture(std::istream& input, const std::string& name, const ReadOptions& options,
                     std::uint64_t size_bytes) {
  Lines lines(input, name, size_bytes, options.progress);
  Capture capture = read_any_format(lines, options);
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

}  // namespace frameledger::analysis
