// MangoHud's log. Its columns moved and its units changed between versions, and it names neither.
#include <fmt/format.h>

#include <cmath>

#include "analysis/limits.hpp"
#include "analysis/read/foreign_table.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// The line `os,cpu,gpu,...` and the one after it.
void read_device(const Preamble& preamble, char separator, Capture& capture) {
  Cells cells;
  std::size_t names = 0;
  for (const NumberedLine& line : preamble) {
    cells.split(line.text, separator);
    if (cells.empty()) continue;
    // The values are not quoted. More of them than names means that one holds a separator.
    if (cells.size() <= names && !cells[2].empty()) capture.notes["device"] = cells[2];
    names = equals_ignoring_case(cells[0], "os") && equals_ignoring_case(cells[2], "gpu")
                ? cells.size()
                : 0;
  }
}

/// The frame times in whatever unit the file has, and what tells that unit.
struct RawLog {
  Column frame_times;  ///< In millionths of that unit.
  Column elapsed;
  std::int64_t looks_like_us = 0;
  std::int64_t looks_like_ms = 0;
};

/// Absent if it is no time in any of the units.
std::int64_t whole(double count) {
  return count >= 0 && count <= static_cast<double>(limits::time_ns) ? std::llrint(count) : absent;
}

RawLog read_rows(ForeignTable& table, ForeignTable::Place frame_time_at) {
  const ForeignTable::Place fps_at = table.header().require("fps");
  const ForeignTable::Place elapsed_at = table.header().find({"elapsed"});
  RawLog log;
  while (table.next_row()) {
    const double fps = table.number(fps_at);
    const double frame_time = frame_time_at ? table.number(frame_time_at) : 1000 / fps;
    log.frame_times.push_back(whole(frame_time * 1e6));
    // Their product is near 1e3 for milliseconds, and near 1e6 for microseconds.
    if (fps * frame_time > 0) ++(fps * frame_time > 31'623 ? log.looks_like_us : log.looks_like_ms);
    log.elapsed.push_back(whole(table.number(elapsed_at)));
  }
  return log;
}

/// With `log_interval` set, a row is one sample of many frames, and `elapsed` outruns the rows.
void mark_if_sampled(const Column& ends_ns, Capture& capture) {
  const Column& intervals = capture.interval_ns();
  std::size_t rows_with_gap = 0;
  for (std::size_t row = 0; row < ends_ns.size(); ++row) {
    if (ends_ns[row] == absent || (row > 0 && ends_ns[row] < ends_ns[row - 1])) return;
    if (row > 0 && 2 * (ends_ns[row] - ends_ns[row - 1]) > 3 * intervals[row]) ++rows_with_gap;
  }
  if (2 * rows_with_gap <= ends_ns.size()) return;

  capture.sampled = true;
  for (const std::int64_t end_ns : ends_ns) capture.start_ns.push_back(end_ns - ends_ns[0]);
  capture.warnings.push_back(fmt::format(
      "this log is sampled: about {:.0f}% of the frames are present, so it misses most hitches. "
      "Log with log_interval=0 to get every frame",
      100 * share(totals(intervals).sum, capture.elapsed_ns())));
}

}  // namespace

Capture read_mangohud(Lines& lines, const Preamble& preamble, const ReadOptions& options) {
  Capture capture{.format = Format::mangohud};
  ForeignTable table(lines, options, capture);
  read_device(preamble, table.header().separator(), capture);
  const std::size_t header_line = lines.number();
  const ForeignTable::Place frame_time_at = table.header().find({"frametime"});
  const RawLog log = read_rows(table, frame_time_at);
  if (log.looks_like_us + log.looks_like_ms == 0 && !log.frame_times.empty()) {
    lines.fail_at(header_line,
                  "no row has both fps and frametime, so the unit of frametime is unknown. Use the "
                  "log as it was recorded");
  }
  if (!frame_time_at) {
    capture.warnings.emplace_back("the log has no frametime column, so frame times are 1 / fps");
  }

  const double unit_ns = log.looks_like_us > log.looks_like_ms ? 1e3 : 1e6;
  // The versions with no frametime count `elapsed` in microseconds.
  const std::int64_t elapsed_unit_ns = frame_time_at ? 1 : 1000;
  Column intervals;
  Column ends_ns;
  for (std::size_t row = 0; row < log.frame_times.size(); ++row) {
    const std::int64_t interval_ns =
        ForeignTable::to_time_ns(static_cast<double>(log.frame_times[row]) * (unit_ns / 1e6));
    if (interval_ns <= 0) continue;
    intervals.push_back(interval_ns);
    const std::int64_t elapsed = log.elapsed[row];
    const bool is_time = elapsed != absent && elapsed <= limits::time_ns / elapsed_unit_ns;
    ends_ns.push_back(is_time ? elapsed * elapsed_unit_ns : absent);
  }
  note_rejected_rows(capture, static_cast<std::int64_t>(log.frame_times.size() - intervals.size()));
  capture.columns.push_back({"interval_ns", std::move(intervals)});
  mark_if_sampled(ends_ns, capture);
  // It times a frame from one present to the next.
  if (!capture.sampled) capture.columns.push_back({"present_interval_ns", capture.interval_ns()});
  return capture;
}

}  // namespace frameledger::analysis
