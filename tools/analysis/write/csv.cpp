#include <fmt/format.h>

#include "analysis/text.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/text_buffer.hpp"

namespace frameledger::analysis {
namespace {

/// Escaped as in a capture, which leaves no quote or line end, and no start of a formula.
std::string text_cell(std::string_view bytes) {
  const std::string text = escaped(bytes);
  return text.find_first_of(",;") == std::string::npos ? text : '"' + text + '"';
}

void add_cell(TextBuffer& text, std::int64_t value) {
  text << ',';
  if (value != absent) text << value;
}

}  // namespace

void write_frames_csv(const Capture& capture, const Sink& output, const Progress& progress) {
  TextBuffer text(output, progress, capture.frames());
  std::vector<const Column*> columns;
  const auto add_column = [&](std::string_view name, const Column& values) {
    text << ',' << text_cell(name);
    columns.push_back(&values);
  };
  text << "frame";
  for (const NamedColumn& column : capture.columns) add_column(column.name, column.values);
  for (const auto& [name, values] : {std::pair("start_ns", &capture.start_ns),
                                     std::pair("cpu_work_ns", &capture.account.work_ns),
                                     std::pair("gpu_frame_ns", &capture.gpu_frame_ns),
                                     std::pair("gpu_busy_ns", &capture.gpu_busy_ns)}) {
    if (!values->empty() && capture.column(name) == nullptr) add_column(name, *values);
  }
  text << '\n';
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    text << static_cast<std::int64_t>(capture.first_frame + row);
    for (const Column* values : columns) add_cell(text, (*values)[row]);
    text << '\n';
    text.end_item();
  }
  text.flush();
}

void write_spans_csv(const Capture& capture, const Sink& output, const Progress& progress) {
  const Zones& passes = capture.passes;
  TextBuffer text(output, progress, passes.spans.size());
  std::vector<std::pair<std::string, std::string>> cells;  // before the times, and after them
  for (const Zone& pass : passes.zones) {
    cells.emplace_back(
        fmt::format(",{},{},{},", pass.track, pass.depth, text_cell(pass.name)),
        fmt::format(",{}\n", pass.parent ? text_cell(passes.zones[*pass.parent].name) : ""));
  }
  text << "frame,queue,depth,label,start_ns,duration_ns,self_ns,busy_ns,parent\n";
  for (const Span& span : passes.spans) {
    const bool is_frame = passes.zone_of(span).depth == 0;
    text << static_cast<std::int64_t>(capture.first_frame + span.row) << cells[span.zone].first
         << span.start_ns << ',' << span.duration_ns;
    add_cell(text, is_frame ? absent : span.own_ns);
    add_cell(text, is_frame ? span.own_ns : absent);
    text << cells[span.zone].second;
    text.end_item();
  }
  text.flush();
}

}  // namespace frameledger::analysis
