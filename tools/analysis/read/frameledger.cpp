// Our own format, and its table of frames: see docs/capture-format.md.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <frameledger/row.hpp>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/stack_tables.hpp"
#include "analysis/read/table_rows.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// `frame`, the interval and the seven phases come first.
constexpr std::array<std::string_view, 11> required_columns = {
    "frame",     "interval_ns", "outside_ns", "texture_ns",          "prepare_ns",   "end_ns",
    "submit_ns", "present_ns",  "wait_ns",    "present_interval_ns", "present_calls"};

/// Lower case, but for the host's own name of a scope or counter.
std::string column_name(std::string_view written) {
  const std::string name = unescaped(written);
  std::string lower = to_lower(name);
  if (lower.starts_with("counter_")) return "counter_" + name.substr(8);
  if (lower.size() > 9 && lower.starts_with("scope_") && lower.ends_with("_ns")) {
    return "scope_" + name.substr(6, name.size() - 9) + "_ns";
  }
  return lower;
}

/// A column that the format does not have, such as somebody's remarks, may hold anything.
enum class Kind { number, number_or_na, counter, unknown };

Kind kind_of(std::string_view name) {
  if (name == "thread_cpu_ns") return Kind::number_or_na;
  if (name.starts_with("counter_")) return Kind::counter;
  const bool is_known = name == "frame" || (name.starts_with("scope_") && name.ends_with("_ns")) ||
                        std::any_of(std::begin(columns), std::end(columns),
                                    [name](const auto& column) { return name == column.name; });
  return is_known ? Kind::number : Kind::unknown;
}

class Reader {
 public:
  Reader(Lines& lines, const ReadOptions& options)
      : lines_(lines), options_(options), rows_(lines, capture_, options) {}

  Capture read(Preamble preamble) {
    counters_line_ = read_notes(lines_, std::move(preamble), options_, capture_);
    for (const Shortfall& shortfall : shortfalls(capture_)) {
      rows_.fall_short(counters_line_, shortfall);
    }
    check_process();
    read_other_tables(read_frames());
    count_losses_at_end();
    return std::move(capture_);
  }

 private:
  /// Only a stream overruns. Other counts may be of frames that a ring has since overwritten.
  void count_losses_at_end() {
    const Column* dropped = capture_.column("dropped_before");
    const double placed = dropped != nullptr ? totals(*dropped).sum : 0;
    capture_.frames_lost_at_end = static_cast<std::int64_t>(
        std::clamp(static_cast<double>(capture_.counter("overrun_frames")) - placed, 0.0,
                   static_cast<double>(limits::time_ns)));
  }

  void read_other_tables(bool has_more) {
    struct Table {
      std::string_view column;  ///< One that only this table has.
      std::string_view counter;
      bool (*read)(TableRows&, Capture&);
    };
    std::vector<Table> unread = {{"queue", "gpu_spans", read_gpu_table},
                                 {"kind", "cpu_spans", read_cpu_table},
                                 {"library", "stack_functions", read_function_table},
                                 {"caller", "stacks", read_stack_table},
                                 {"activity", "stack_samples", read_sample_table}};
    while (has_more) {
      const Header header(lines_);
      const auto table = std::find_if(unread.begin(), unread.end(), [&header](const Table& each) {
        return header.find({each.column});
      });
      if (table == unread.end()) {
        lines_.fail("missing header: this table lacks a column, or stands twice. Capture again");
      }
      has_more = table->read(rows_, capture_);
      unread.erase(table);
    }
    for (const Table& table : unread) {
      if (capture_.counter(table.counter) == 0) continue;
      rows_.note_cut(fmt::format("the table of its {} is missing", table.counter));
    }
  }

  void check_process() const {
    const std::string_view note = capture_.note("process");
    if (options_.process.empty() || note.empty()) return;
    if (options_.process == note_field(note, "pid")) return;
    if (to_lower(options_.process) == to_lower(note_field(note, "name"))) return;
    throw UsageError(fmt::format("{}: its one stream is from {}, not {}. Leave out --process.",
                                 lines_.name(), quote_cell(note), quote_cell(options_.process)));
  }

  /// The quick way to read a row, which works for one exactly as it was written.
  bool read_plain_row(char separator, std::vector<std::int64_t>& values,
                      const std::int64_t* may_be_absent) const {
    const char* at = lines_.text().data();
    const char* const end = at + lines_.text().size();
    for (std::int64_t& value : values) {
      if (&value != values.data() && (at == end || *at++ != separator)) return false;
      if (&value == may_be_absent && std::string_view(at, end).starts_with("NA")) {
        value = absent;
        at += 2;
        continue;
      }
      std::uint64_t digits = 0;
      const std::from_chars_result read = std::from_chars(at, end, digits);
      if (read.ec != std::errc() || digits > limits::time_ns) return false;
      value = static_cast<std::int64_t>(digits);
      at = read.ptr;
    }
    return at == end;
  }

  void read_cells(const Header& header, const std::vector<Kind>& kinds,
                  std::vector<std::int64_t>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view cell = rows_.cell(i);
      // A counter may have any size. One too large to hold is unknown.
      const bool is_count = kinds[i] == Kind::counter && !cell.empty() &&
                            cell.find_first_not_of("0123456789") == std::string_view::npos;
      if (is_count) {
        values[i] = to_integer(cell).value_or(absent);
      } else if (kinds[i] == Kind::unknown) {
        const std::int64_t value = rows_.whole_number(i).value_or(absent);
        values[i] = value >= 0 && value <= limits::time_ns ? value : absent;
      } else if (kinds[i] == Kind::number_or_na) {
        values[i] = rows_.optional_integer(header, i);
      } else {
        values[i] = rows_.integer(header, i);
      }
    }
  }

  /// For each cell that is read, where it is in a row: `frame`, then the capture's columns.
  std::vector<std::size_t> add_columns(const Header& header) {
    std::vector<std::size_t> places;
    places.reserve(header.size());
    for (const std::string_view name : required_columns) places.push_back(header.require(name));
    for (std::size_t i = 0; i < header.size(); ++i) {
      const auto required_end = places.begin() + required_columns.size();
      if (!header[i].empty() && std::find(places.begin(), required_end, i) == required_end) {
        places.push_back(i);
      }
    }
    for (std::size_t i = 1; i < places.size(); ++i) {
      capture_.columns.push_back({column_name(header[places[i]])});
    }
    return places;
  }

  /// True if it stopped on the header of another table.
  bool read_frames() {
    const Header header(lines_);
    const std::vector<std::size_t> places = add_columns(header);
    std::vector<Kind> kinds(header.size());
    for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = kind_of(column_name(header[i]));
    const std::int64_t promised = capture_.counter("frames");
    for (NamedColumn& column : capture_.columns) {
      column.values.reserve(rows_.rows_to_reserve(promised, header.size()));
    }
    std::vector<std::int64_t> values(header.size());
    const std::optional<std::size_t> cpu_at = header.find({"thread_cpu_ns"});
    std::int64_t rows = 0;
    std::int64_t elapsed_ns = 0;
    bool has_more = false;
    while (rows_.next_line()) {
      if (!read_plain_row(header.separator(), values, cpu_at ? &values[*cpu_at] : nullptr)) {
        has_more = rows_.is_header();
        if (has_more) break;
        if (!rows_.split(header)) continue;
        read_cells(header, kinds, values);
      }
      const std::int64_t interval_ns = values[places[1]];
      std::int64_t phases_ns = 0;
      for (std::size_t i = 0; i < phase_names.size(); ++i) phases_ns += values[places[2 + i]];
      if (values[places[0]] != rows || rows == promised || phases_ns != interval_ns) {
        bad_row(values[places[0]], rows, interval_ns, phases_ns);
      }
      elapsed_ns = std::min(elapsed_ns + interval_ns, 2 * limits::time_ns);
      for (std::size_t i = 1; i < places.size(); ++i) {
        capture_.columns[i - 1].values.push_back(values[places[i]]);
      }
      ++rows;
    }
    check_totals(rows, elapsed_ns, has_more);
    std::erase_if(capture_.columns, [](const NamedColumn& column) {
      const Kind kind = kind_of(column.name);
      return (kind == Kind::unknown || kind == Kind::number_or_na) &&
             totals(column.values).samples == 0;
    });
    return has_more;
  }

  [[noreturn]] void bad_row(std::int64_t frame, std::int64_t expected, std::int64_t interval_ns,
                            std::int64_t phases_ns) const {
    if (frame != expected) {
      lines_.fail(fmt::format(
          "rows out of sequence: frame {} is where frame {} should be. Sort the rows by frame, or "
          "capture again",
          frame, expected));
    }
    if (phases_ns != interval_ns) {
      lines_.fail(fmt::format(
          "the phases of frame {} sum to {} ns, but its interval is {} ns. The file is damaged: "
          "capture again",
          frame, phases_ns, interval_ns));
    }
    lines_.fail(fmt::format(
        "wrong row count: there are more rows than the header's frames={}. Capture again", frame));
  }

  void check_totals(std::int64_t rows, std::int64_t elapsed_ns, bool has_more) {
    const std::int64_t promised_ns = capture_.counter("elapsed_ns");
    const bool is_short = rows < capture_.counter("frames");
    if (is_short) {
      const std::string sign = fmt::format("the row count is {}, but the header says frames={}",
                                           rows, capture_.counter("frames"));
      if (has_more) lines_.fail(sign + ". Rows were removed: capture again");
      rows_.note_cut(sign);
    }
    if (is_short ? elapsed_ns > promised_ns : elapsed_ns != promised_ns) {
      lines_.fail_at(counters_line_,
                     fmt::format("wrong elapsed time: the intervals sum to {} ns, but the header "
                                 "says elapsed_ns={}. The file is damaged: capture again",
                                 elapsed_ns, promised_ns));
    }
  }

  Lines& lines_;
  const ReadOptions& options_;
  Capture capture_;
  TableRows rows_;
  std::size_t counters_line_ = 0;
};

}  // namespace

Capture read_frameledger(Lines& lines, Preamble preamble, const ReadOptions& options) {
  return Reader(lines, options).read(std::move(preamble));
}

}  // namespace frameledger::analysis
