#include <algorithm>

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

void add_cell(TextBuffer& text, const Column& values, std::size_t row) {
  text << ',';
  if (!values.empty() && values[row] != absent) text << values[row];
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
  for (const auto& [name, values] :
       {std::pair("start_ns", &capture.start_ns), std::pair("cpu_work_ns", &capture.cpu_work_ns),
        std::pair("gpu_frame_ns", &capture.gpu_frame_ns),
        std::pair("gpu_busy_ns", &capture.gpu_busy_ns)}) {
    if (!values->empty() && capture.column(name) == nullptr) add_column(name, *values);
  }
  text << '\n';
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    text << static_cast<std::int64_t>(capture.first_frame + row);
    for (const Column* values : columns) add_cell(text, *values, row);
    text << '\n';
    text.end_item();
  }
  text.flush();
}

void write_spans_csv(const Capture& capture, const Sink& output, const Progress& progress) {
  TextBuffer text(output, progress, capture.spans.size());
  std::vector<std::string> labels(capture.passes.size());
  std::transform(capture.passes.begin(), capture.passes.end(), labels.begin(),
                 [](const Pass& pass) { return text_cell(pass.name); });
  text << "frame,queue,depth,label,start_ns,duration_ns,self_ns,busy_ns\n";
  capture.spans.for_each([&](const Span& span) {
    const Pass& pass = capture.passes[span.pass];
    text << static_cast<std::int64_t>(capture.first_frame) + pass.row[span.sample] << ','
         << pass.queue << ',' << std::int64_t{span.depth} << ',' << labels[span.pass] << ','
         << span.start_ns;
    for (const Column* values : {&pass.duration_ns, &pass.self_ns, &pass.busy_ns}) {
      add_cell(text, *values, span.sample);
    }
    text << '\n';
    text.end_item();
  });
  text.flush();
}

}  // namespace frameledger::analysis
