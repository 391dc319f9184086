// The two tables of our own format: see docs/capture-format.md.
#include <fmt/core.h>

#include <algorithm>
#include <frameledger/row.hpp>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/read/pass_index.hpp"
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
enum class Kind { number, counter, unknown };

Kind kind_of(std::string_view name) {
  if (name.starts_with("counter_")) return Kind::counter;
  const bool is_known = name == "frame" || (name.starts_with("scope_") && name.ends_with("_ns")) ||
                        std::any_of(std::begin(columns), std::end(columns),
                                    [name](const auto& column) { return name == column.name; });
  return is_known ? Kind::number : Kind::unknown;
}

class Reader {
 public:
  Reader(Lines& lines, const ReadOptions& options) : lines_(lines), options_(options) {}

  Capture read(Preamble preamble) {
    counters_line_ = read_notes(lines_, std::move(preamble), options_, capture_);
    for (const Shortfall& shortfall : shortfalls(capture_)) fall_short(counters_line_, shortfall);
    check_process();
    const bool has_gpu_table = read_frames();
    if (has_gpu_table) {
      read_spans();
    } else if (capture_.counter("gpu_spans") > 0) {
      note_cut("the GPU table is missing");
    }
    return std::move(capture_);
  }

 private:
  void fall_short(std::size_t line, const Shortfall& shortfall) {
    if (!options_.partial && !(shortfall.is_capacity_reached && options_.accept_capacity_reached)) {
      lines_.fail_at(line, fmt::format("{}. {}, or use --partial to read what is sound",
                                       shortfall.cause, shortfall.remedy));
    }
    capture_.partial_because.push_back(shortfall.cause);
  }

  void note_cut(std::string_view sign) {
    if (std::exchange(is_cut_, true)) return;
    fall_short(lines_.number(),
               {fmt::format("the file is cut: {}", sign), "Copy or capture it again"});
  }

  void check_process() const {
    const std::string_view note = capture_.note("process");
    if (options_.process.empty() || note.empty()) return;
    if (options_.process == note_field(note, "pid")) return;
    if (to_lower(options_.process) == to_lower(note_field(note, "name"))) return;
    throw UsageError(fmt::format("{}: its one stream is from {}, not {}. Leave out --process.",
                                 lines_.name(), quote_cell(note), quote_cell(options_.process)));
  }

  /// False at the end. A last line with no newline may have lost digits, so it is never a row.
  bool next_line() {
    if (!lines_.next()) return false;
    if (!lines_.is_whole()) note_cut("its last line has no newline");
    return lines_.is_whole();
  }

  [[noreturn]] void bad_cell(const Header& header, std::size_t index) const {
    const std::string_view cell = cells_[index];
    const bool reformatted = cell.find_first_not_of("0123456789") != std::string_view::npos &&
                             cell[0] >= '0' && cell[0] <= '9';
    const char* remedy = reformatted
                             ? "If a spreadsheet formatted it, save the numbers as plain digits"
                             : "The file is damaged: capture again";
    lines_.fail(fmt::format("bad cell {} in column {}: it must be a whole number from 0 to {}. {}",
                            quote_cell(cell), quote_cell(header[index]), limits::time_ns, remedy));
  }

  std::optional<std::int64_t> whole_number(std::string_view cell) {
    std::int64_t plain = 0;
    const bool lies_in_line = !cell.empty() && !cells_.had_quotes();
    if (lies_in_line && read_digits(cell.data(), plain) == cell.data() + cell.size()) return plain;
    return numbers_.read(cell);
  }

  std::int64_t integer_cell(const Header& header, std::size_t index, std::int64_t least = 0) {
    const std::optional<std::int64_t> value = whole_number(cells_[index]);
    if (!value || *value < least || *value > limits::time_ns) bad_cell(header, index);
    return *value;
  }

  /// Splits the line. False if it is an empty row.
  bool split_row(const Header& header) {
    cells_.split_row(lines_, header.separator());
    if (cells_.size() > header.size()) {
      lines_.fail(
          fmt::format("bad cell: the row has {} cells, but the header has {}. The file is damaged: "
                      "capture again",
                      cells_.size(), header.size()));
    }
    return !cells_.empty();
  }

  /// The quick way to read a row, which works for one exactly as it was written.
  bool read_plain_row(char separator, std::vector<std::int64_t>& values) const {
    const char* at = lines_.text().data();
    const char* const end = at + lines_.text().size();
    for (std::int64_t& value : values) {
      if (at > end) return false;
      const char* const digits_end = read_digits(at, value);
      if (digits_end == at || (*digits_end != separator && digits_end != end)) return false;
      at = digits_end + 1;
    }
    return at > end;
  }

  void read_cells(const Header& header, const std::vector<Kind>& kinds,
                  std::vector<std::int64_t>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view cell = cells_[i];
      // A counter may have any size. One too large to hold is unknown.
      const bool is_count = kinds[i] == Kind::counter && !cell.empty() &&
                            cell.find_first_not_of("0123456789") == std::string_view::npos;
      if (is_count) {
        values[i] = to_integer(cell).value_or(absent);
      } else if (kinds[i] == Kind::unknown) {
        const std::int64_t value = whole_number(cell).value_or(absent);
        values[i] = value >= 0 && value <= limits::time_ns ? value : absent;
      } else {
        values[i] = integer_cell(header, i);
      }
    }
  }

  bool is_span_header() const {
    const std::string_view line = lines_.text();
    const bool has_frame_number = line.find_first_of("0123456789") <= 1;  // quoted or not
    return !has_frame_number && line.find('_') != std::string_view::npos &&
           to_lower(line).find("duration_ns") != std::string::npos;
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

  /// True if it stopped on the header of the GPU table.
  bool read_frames() {
    const Header header(lines_);
    const std::vector<std::size_t> places = add_columns(header);
    std::vector<Kind> kinds(header.size());
    for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = kind_of(column_name(header[i]));
    const std::int64_t promised = capture_.counter("frames");
    std::vector<std::int64_t> values(header.size());
    std::int64_t rows = 0;
    std::int64_t elapsed_ns = 0;
    bool has_gpu_table = false;
    while (next_line()) {
      if (!read_plain_row(header.separator(), values)) {
        has_gpu_table = is_span_header();
        if (has_gpu_table) break;
        if (!split_row(header)) continue;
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
    check_totals(rows, elapsed_ns, has_gpu_table);
    std::erase_if(capture_.columns, [](const NamedColumn& column) {
      return kind_of(column.name) == Kind::unknown && totals(column.values).samples == 0;
    });
    return has_gpu_table;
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

  void check_totals(std::int64_t rows, std::int64_t elapsed_ns, bool has_gpu_table) {
    const std::int64_t promised_ns = capture_.counter("elapsed_ns");
    const bool is_short = rows < capture_.counter("frames");
    if (is_short) {
      const std::string sign = fmt::format("the row count is {}, but the header says frames={}",
                                           rows, capture_.counter("frames"));
      if (has_gpu_table) lines_.fail(sign + ". Rows were removed: capture again");
      note_cut(sign);
    }
    if (is_short ? elapsed_ns > promised_ns : elapsed_ns != promised_ns) {
      lines_.fail_at(counters_line_,
                     fmt::format("wrong elapsed time: the intervals sum to {} ns, but the header "
                                 "says elapsed_ns={}. The file is damaged: capture again",
                                 elapsed_ns, promised_ns));
    }
  }

  void read_spans() {
    if (!capture_.counters.contains("gpu_spans")) {
      lines_.fail("missing header: a GPU table, but no counter 'gpu_spans'. Capture again");
    }
    const Header header(lines_);
    const std::size_t frame_at = header.require("frame");
    const std::size_t queue_at = header.require("queue");
    const std::size_t depth_at = header.require("depth");
    const std::size_t label_at = header.require("label");
    const std::size_t start_at = header.require("start_ns");
    const std::size_t duration_at = header.require("duration_ns");
    const std::optional<std::size_t> self_at = header.find({"self_ns"});
    const std::optional<std::size_t> busy_at = header.find({"busy_ns"});
    const auto optional_cell = [&](std::size_t index) {
      return is_not_available(cells_[index]) ? absent : integer_cell(header, index);
    };

    const auto promised = static_cast<std::size_t>(capture_.counter("gpu_spans"));
    PassIndex passes(lines_, capture_.passes, promised);
    while (next_line()) {
      if (!split_row(header)) continue;
      if (capture_.spans.size() == promised) {
        lines_.fail(fmt::format(
            "wrong row count: there are more spans than the header's gpu_spans={}. Capture again",
            promised));
      }
      const std::int64_t frame = integer_cell(header, frame_at);
      if (static_cast<std::size_t>(frame) >= capture_.frames()) {
        lines_.fail(
            fmt::format("bad cell: a span of frame {}, which has no row. Capture again", frame));
      }
      const std::int64_t depth = integer_cell(header, depth_at);
      if (depth > limits::depth) {
        lines_.fail(fmt::format(
            "passes nest deeper than the limit of {}. End each pass that begins", limits::depth));
      }
      const std::size_t index =
          passes.find(integer_cell(header, queue_at), static_cast<int>(depth), cells_[label_at]);
      Pass& pass = capture_.passes[index];
      capture_.spans.push_back({integer_cell(header, start_at, -limits::time_ns),
                                static_cast<std::uint32_t>(pass.row.size()),
                                static_cast<std::uint16_t>(index),
                                static_cast<std::uint8_t>(depth)});
      pass.depth = std::min(pass.depth, static_cast<int>(depth));
      pass.row.push_back(frame);
      pass.duration_ns.push_back(integer_cell(header, duration_at));
      if (self_at && depth > 0) pass.self_ns.push_back(optional_cell(*self_at));
      if (busy_at && depth == 0) pass.busy_ns.push_back(optional_cell(*busy_at));
    }
    if (capture_.spans.size() < promised) {
      note_cut(fmt::format("the GPU table's row count is {}, but the header says gpu_spans={}",
                           capture_.spans.size(), promised));
    }
  }

  Lines& lines_;
  const ReadOptions& options_;
  Capture capture_;
  Cells cells_;
  WholeNumbers numbers_;
  std::size_t counters_line_ = 0;
  bool is_cut_ = false;
};

}  // namespace

Capture read_frameledger(Lines& lines, Preamble preamble, const ReadOptions& options) {
  return Reader(lines, options).read(std::move(preamble));
}

}  // namespace frameledger::analysis
