// The GPU table of a capture, as text. docs/capture-format.md describes its columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frameledger/detail/capture/source.hpp"

namespace frameledger::detail {

/// Every span is shown to survey() before any is put.
class SpanTable {
 public:
  explicit SpanTable(const CaptureSource& source) : source_(source) {}

  void survey(const Span& span) {
    any_busy_ |= span.depth == 0 && span.own_ns != Span::unknown;
    any_self_ |= span.depth > 1 || (span.depth == 1 && span.own_ns != span.duration_ns);
    any_extra_ |= span.extra != 0;
    if (span.depth == 0) return;
    any_parent_ |= source_.parent(span.label) != 0;
    if (span.runs == 0) return;
    Name& name = name_of(span.label);
    if (name.runs_to_come == 0) {
      name.runs_to_come = static_cast<std::uint32_t>(span.runs);
      name.serial = span.serial;
      name.queue = span.queue;
    }
    any_runs_ |= name.serial != span.serial || name.queue != span.queue;
    --name.runs_to_come;
  }

  void put_heading(Text& out) {
    for (const Name& name : names_) any_runs_ |= name.runs_to_come != 0;
    out.append(std::string_view("frame\tqueue\tdepth\tlabel\tstart_ns\tduration_ns"));
    if (any_self_) out.append(std::string_view("\tself_ns"));
    if (any_busy_) out.append(std::string_view("\tbusy_ns"));
    if (any_parent_) out.append(std::string_view("\tparent"));
    if (any_runs_) out.append(std::string_view("\truns"));
    if (any_extra_) out.append(std::string_view("\textra"));
  }

  /// `origin_ns` is where row 0 starts.
  void put_row(Text& out, const Span& span, std::uint64_t frame, std::uint64_t origin_ns) {
    const bool is_pass = span.depth != 0;
    put_number(out, frame);
    put_cell(out, span.queue);
    put_cell(out, span.depth);
    out.append(is_pass ? label_cell(span.label) : "\tframe");
    // Within its uncertainty, a span of row 0 can seem to start before the capture.
    const auto start_ns = static_cast<std::uint64_t>(larger<std::int64_t>(span.start_ns, 0));
    put_cell(out, start_ns - smaller(start_ns, origin_ns));
    put_cell(out, span.duration_ns);
    if (any_self_) put_optional(out, is_pass ? span.own_ns : Span::unknown);
    if (any_busy_) put_optional(out, is_pass ? Span::unknown : span.own_ns);
    if (any_parent_) out.append(is_pass ? path_cell(source_.parent(span.label)) : "\tNA");
    if (any_runs_) put_cell(out, larger<std::uint64_t>(span.runs, 1));
    if (any_extra_) put_cell(out, span.extra);
  }

 private:
  struct Name {
    std::string label_cell;
    std::uint32_t runs_to_come = 0;  // in the frame with this serial and queue
    std::uint32_t serial = 0;
    std::uint8_t queue = 0;
  };

  static void put_optional(Text& out, std::uint64_t value) {
    value == Span::unknown ? out.append(std::string_view("\tNA")) : put_cell(out, value);
  }

  Name& name_of(LabelId id) {
    if (id >= names_.size()) names_.resize(id + 1U);
    return names_[id];
  }

  std::string_view label_cell(LabelId id) {
    std::string& cell = name_of(id).label_cell;
    if (cell.empty()) {
      cell = "\t";
      escape(source_.label(id), [&cell](std::string_view piece) { cell += piece; });
      if (cell.size() == 1) cell += "(unnamed)";
    }
    return cell;
  }

  /// Only the last is kept, since siblings mostly follow each other and a path can be long.
  std::string_view path_cell(LabelId innermost) {
    if (innermost == path_id_) return path_;
    path_id_ = innermost;
    path_ = "\tframe";
    LabelId chain[255];
    std::size_t count = 0;
    for (LabelId id = innermost; id != 0 && count < std::size(chain); id = source_.parent(id)) {
      chain[count++] = id;
    }
    while (count != 0) {
      path_ += '>';
      for (const char byte : label_cell(chain[--count]).substr(1)) {
        path_ += byte == '>' ? std::string_view("\\x3e") : std::string_view(&byte, 1);
      }
    }
    return path_;
  }

  const CaptureSource& source_;
  std::vector<Name> names_;
  std::string path_ = "\tframe";
  LabelId path_id_ = 0;
  bool any_self_ = false;
  bool any_busy_ = false;
  bool any_parent_ = false;
  bool any_runs_ = false;
  bool any_extra_ = false;
};

}  // namespace frameledger::detail
