// The GPU table of our own format: see docs/capture-format.md.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/limits.hpp"
#include "analysis/read/table_rows.hpp"
#include "analysis/read/zone_index.hpp"

namespace frameledger::analysis {
namespace {

/// Where each column is.
struct SpanColumns {
  std::size_t frame, track, depth, label, start, duration;
  std::optional<std::size_t> self, busy, parent, runs, extra;

  explicit SpanColumns(const Header& header)
      : frame(header.require("frame")),
        track(header.require("queue")),
        depth(header.require("depth")),
        label(header.require("label")),
        start(header.require("start_ns")),
        duration(header.require("duration_ns")),
        self(header.find({"self_ns"})),
        busy(header.find({"busy_ns"})),
        parent(header.find({"parent"})),
        runs(header.find({"runs"})),
        extra(header.find({"extra"})) {}
};

Span read_span(TableRows& rows, const Header& header, const SpanColumns& at, ZoneIndex& zones) {
  const std::uint32_t frame = rows.frame(header, at.frame);
  const int depth = rows.depth(header, at.depth);
  return {.start_ns = rows.integer(header, at.start, -limits::time_ns),
          .duration_ns = rows.integer(header, at.duration),
          .own_ns = rows.optional_integer(header, depth == 0 ? at.busy : at.self),
          .row = frame,
          .zone = zones.find(rows.integer(header, at.track), depth,
                             at.parent ? rows.cell(*at.parent) : "", rows.cell(at.label)),
          .runs = static_cast<std::uint16_t>(
              std::clamp<std::int64_t>(rows.optional_integer(header, at.runs), 0, Span::most_runs)),
          // Every frame keeps its whole span.
          .is_extra = depth > 0 && rows.optional_integer(header, at.extra) > 0};
}

void sort_by_frame(Zones& table) {
  put_in_order(table.spans, [&table](const Span& a, const Span& b) {
    return a.row != b.row ? a.row < b.row : table.zone_of(a).track < table.zone_of(b).track;
  });
}

}  // namespace

bool read_gpu_table(TableRows& rows, Capture& capture) {
  const Lines& lines = rows.lines();
  const Header header(lines);
  const SpanColumns at(header);
  std::vector<Span>& spans = capture.passes.spans;
  spans.reserve(rows.rows_to_reserve(capture.counter("gpu_spans"), header.size()));
  ZoneIndex zones(lines, capture.passes.zones);
  const bool has_more = rows.read_rows(
      header, "gpu_spans", [&] { spans.push_back(read_span(rows, header, at, zones)); });
  sort_by_frame(capture.passes);
  if (!at.parent && !nest_by_times(capture.passes)) {
    lines.fail(fmt::format("the passes and their parents make more GPU labels than the limit of {}",
                           limits::labels));
  }
  return has_more;
}

}  // namespace frameledger::analysis
