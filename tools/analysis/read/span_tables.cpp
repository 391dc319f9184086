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

Span read_span(TableRows& rows, const Header& header, const SpanColumns& at, std::size_t frames,
               ZoneIndex& zones) {
  const std::int64_t frame = rows.integer(header, at.frame);
  if (static_cast<std::size_t>(frame) >= frames) {
    rows.lines().fail(
        fmt::format("bad cell: a span of frame {}, which has no row. Capture again", frame));
  }
  const std::int64_t depth = rows.integer(header, at.depth);
  if (depth > limits::depth) {
    rows.lines().fail(fmt::format(
        "passes nest deeper than the limit of {}. End each pass that begins", limits::depth));
  }
  Span span{.start_ns = rows.integer(header, at.start, -limits::time_ns),
            .duration_ns = rows.integer(header, at.duration),
            .own_ns = rows.optional_integer(header, depth == 0 ? at.busy : at.self),
            .row = static_cast<std::uint32_t>(frame),
            .zone = zones.find(rows.integer(header, at.track), static_cast<int>(depth),
                               at.parent ? rows.cell(*at.parent) : "", rows.cell(at.label))};
  span.runs = std::clamp<std::int64_t>(rows.optional_integer(header, at.runs), 0, Span::most_runs) &
              Span::most_runs;
  span.is_extra = rows.optional_integer(header, at.extra) > 0;
  return span;
}

void sort_by_frame(Zones& table) {
  const auto by_frame = [&table](const Span& a, const Span& b) {
    return a.row != b.row ? a.row < b.row : table.zone_of(a).track < table.zone_of(b).track;
  };
  if (std::is_sorted(table.spans.begin(), table.spans.end(), by_frame)) return;
  std::stable_sort(table.spans.begin(), table.spans.end(), by_frame);
}

}  // namespace

void read_gpu_table(TableRows& rows, Capture& capture) {
  const Lines& lines = rows.lines();
  if (!capture.counters.contains("gpu_spans")) {
    lines.fail("missing header: a GPU table, but no counter 'gpu_spans'. Capture again");
  }
  const Header header(lines);
  const SpanColumns at(header);
  const std::int64_t promised = capture.counter("gpu_spans");
  std::vector<Span>& spans = capture.passes.spans;
  spans.reserve(rows.rows_to_reserve(promised, header.size()));
  ZoneIndex zones(lines, capture.passes.zones);
  while (rows.next_line()) {
    if (!rows.split(header)) continue;
    if (std::ssize(spans) == promised) {
      lines.fail(fmt::format(
          "wrong row count: there are more spans than the header's gpu_spans={}. Capture again",
          promised));
    }
    spans.push_back(read_span(rows, header, at, capture.frames(), zones));
  }
  if (std::ssize(spans) < promised) {
    rows.note_cut(fmt::format("the GPU table's row count is {}, but the header says gpu_spans={}",
                              spans.size(), promised));
  }
  sort_by_frame(capture.passes);
  if (!at.parent && !nest_by_times(capture.passes)) {
    lines.fail(fmt::format("the passes and their parents make more GPU labels than the limit of {}",
                           limits::labels));
  }
}

}  // namespace frameledger::analysis
