// The one writer of capture text. It goes over its source twice, and holds none of the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frameledger/detail/capture/cpu_table.hpp"
#include "frameledger/detail/capture/span_table.hpp"
#include "frameledger/windows.hpp"

namespace frameledger::detail {

/// Finds a callback's row. It takes memory only where frames were lost.
class RowIndex {
 public:
  void add(std::uint64_t serial) {
    if (runs_.empty() || serial != runs_.back().serial + runs_.back().rows) {
      runs_.push_back({serial, rows_, 0});
    }
    ++runs_.back().rows;
    ++rows_;
  }

  std::uint64_t rows() const noexcept { return rows_; }

  std::optional<std::uint64_t> row_of(std::uint64_t serial) const noexcept {
    const auto after = std::partition_point(
        runs_.begin(), runs_.end(), [serial](const Run& run) { return run.serial <= serial; });
    if (after == runs_.begin() || serial - after[-1].serial >= after[-1].rows) return std::nullopt;
    return after[-1].first_row + (serial - after[-1].serial);
  }

 private:
  struct Run {
    std::uint64_t serial;
    std::uint64_t first_row;
    std::uint64_t rows;
  };

  std::vector<Run> runs_;
  std::uint64_t rows_ = 0;
};

/// Hands the text to `put(bytes)` piece by piece.
class Renderer {
 public:
  using Put = Callback<std::string_view>;

  Renderer(CaptureSource& source, Put put) : source_(source), put_(put) {}

  Result render() {
    survey_rows();
    if (index_.rows() == 0) return {Error::no_frames};
    const Header& header = source_.header();
    if (header.has_gpu) survey_spans();
    if (header.has_timeline) survey_cpu_frames();

    put_("# frameledger 1\n");
    put_(view(header.notes));
    cpu_table_.put_thread_notes(out_);
    flush();
    write_warning(header);
    put_(view(windows_));
    put_pieces(out_, "# frames=", index_.rows(), " elapsed_ns=", elapsed_ns_,
               view(header.counters));
    if (header.has_gpu) {
      put_pieces(out_, " gpu_spans=", spans_);
      put_counter(out_, "gpu_spans_dropped", header.spans_dropped + unnamed_spans_);
      put_counter(out_, "gpu_spans_thinned", thinned_spans_);
    }
    if (header.has_timeline) put_pieces(out_, " cpu_spans=", cpu_table_.rows());
    out_.push_back('\n');
    write_rows();
    if (header.has_gpu) write_spans();
    if (header.has_timeline) write_cpu_frames();
    flush();
    return {};
  }

 private:
  void survey_rows() {
    WindowAggregator windows;
    const auto closed = [this](const Window& window) { add_window(window); };
    source_.for_each_row([&](const Row& row, NamedCells named) {
      if (index_.rows() == 0) origin_ns_ = row.start_ns;
      index_.add(row.serial);
      elapsed_ns_ += row.interval_ns;
      windows.add(row, closed);
      for (std::size_t column = 0; column < column_count; ++column) {
        seen_.*columns[column].cell |= row.*columns[column].cell;
      }
      if (named.size() > seen_named_.size()) seen_named_.resize(named.size());
      for (std::size_t column = 0; column < named.size(); ++column) {
        seen_named_[column] |= named[column];
      }
    });
    windows.flush(closed);
  }

  void add_window(const Window& window) {
    put_pieces(windows_, "gpu timing: frames=", window.frames,
               " seconds=", Fixed{window.seconds(), 3}, " fps=", Fixed{window.fps(), 3},
               " ms_avg/max");
    for (std::size_t column = 0; column <= phase_count; ++column) {
      const std::string_view name = columns[column].name;
      put_pieces(windows_, " ", name.substr(0, name.rfind('_')), "=",
                 Fixed{window.mean_ms(column), 3}, "/", Fixed{window.max_ms(column), 3});
    }
    windows_.push_back('\n');
  }

  void survey_spans() {
    thinned_spans_ = source_.for_each_span([this](const Span& span, std::uint64_t serial) {
      if (!index_.row_of(serial)) return;
      ++(span.lost_its_name() ? unnamed_spans_ : spans_);
      if (!span.lost_its_name()) span_table_.survey(span);
    });
  }

  void survey_cpu_frames() {
    source_.for_each_cpu_frame([this](const CpuFrame& frame) {
      if (index_.row_of(frame.serial)) cpu_table_.survey(frame);
    });
  }

  /// Unhooked waits would pass for CPU work. On the fake clock, calls may well take no time.
  void write_warning(const Header& header) {
    const std::uint64_t in_calls = seen_.end_ns | seen_.submit_ns | seen_.present_ns |
                                   seen_.wait_ns | seen_.outside_wait_ns | seen_.present_calls |
                                   seen_.other_submit_ns | seen_.other_wait_ns;
    Text text;
    if (in_calls == 0 && view(header.notes).find("# clock: fake\n") == std::string_view::npos) {
      put_escaped(text, no_calls_warning);
    }
    if (header.incidents.size() != 0) begin_warning(text);
    text.append(view(header.incidents));
    if (text.size() == 0) return;
    // The last line of a key holds, so this one ends in what the host's said.
    constexpr std::string_view key = "\n# warning: ";
    const std::string notes = "\n" + std::string(view(header.notes));
    if (const std::size_t at = notes.rfind(key); at != std::string::npos) {
      const std::string_view rest = std::string_view(notes).substr(at + key.size());
      put_pieces(text, "; ", rest.substr(0, rest.find('\n')));
    }
    put_("# warning: ");
    put_(view(text));
    put_("\n");
  }

  void write_rows() {
    std::vector<std::size_t> cells;
    std::vector<std::size_t> named_cells;
    text("frame");
    for (std::size_t column = 0; column < column_count; ++column) {
      if (column >= first_optional_column && seen_.*columns[column].cell == 0) continue;
      cells.push_back(column);
      text("\t");
      text(columns[column].name);
    }
    for (std::size_t column = 0; column < seen_named_.size(); ++column) {
      if (seen_named_[column] == 0) continue;
      named_cells.push_back(column);
      text("\t");
      source_.put_column(out_, column);
    }
    end_line();

    std::uint64_t frame = 0;
    source_.for_each_row([&](Row row, NamedCells named) {
      row.start_ns -= origin_ns_;
      put_number(out_, frame++);
      for (const std::size_t column : cells) put_row_cell(row, columns[column]);
      for (const std::size_t column : named_cells) {
        put_cell(out_, column < named.size() ? named[column] : 0);
      }
      end_line();
    });
  }

  void put_row_cell(const Row& row, const Column& column) {
    const std::uint64_t cell = row.*column.cell;
    if (column.may_be_absent && cell == 0) return text("\tNA");
    put_cell(out_, column.may_be_absent ? cell - measured_cell(0) : cell);
  }

  void write_spans() {
    text("\n");
    span_table_.put_heading(out_);
    end_line();
    source_.for_each_span([this](const Span& span, std::uint64_t serial) {
      const std::optional<std::uint64_t> frame = index_.row_of(serial);
      if (!frame || span.lost_its_name()) return;
      span_table_.put_row(out_, span, *frame, origin_ns_);
      end_line();
    });
  }

  void write_cpu_frames() {
    text("\n");
    text(CpuTable::heading);
    source_.for_each_cpu_frame([this](const CpuFrame& frame) {
      const std::optional<std::uint64_t> number = index_.row_of(frame.serial);
      if (number) cpu_table_.put_frame(out_, frame, *number, origin_ns_);
      if (out_.size() >= flush_bytes) flush();
    });
  }

  void text(std::string_view piece) { out_.append(piece); }
  void end_line() {
    out_.push_back('\n');
    if (out_.size() >= flush_bytes) flush();
  }
  void flush() {
    if (out_.size() != 0) put_(view(out_));
    out_.clear();
  }

  static constexpr std::size_t flush_bytes = 65536;

  CaptureSource& source_;
  Put put_;
  Text out_;
  Text windows_;
  RowIndex index_;
  Row seen_{};
  std::vector<std::uint64_t> seen_named_;
  SpanTable span_table_{source_};
  CpuTable cpu_table_{source_};
  std::uint64_t origin_ns_ = 0;
  std::uint64_t elapsed_ns_ = 0;
  std::uint64_t spans_ = 0;
  std::uint64_t unnamed_spans_ = 0;
  std::uint64_t thinned_spans_ = 0;
};

inline Result render(CaptureSource& source, Renderer::Put put) {
  return Renderer(source, put).render();
}

template <std::size_t Columns>
std::span<const std::uint64_t> named_cells(const NamedRow<Columns>& row) noexcept {
  if constexpr (Columns != 0) return row.named;
  return {};
}

}  // namespace frameledger::detail
