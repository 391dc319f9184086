#include "analysis/read/capture_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/limits.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::int64_t format_version = 1;
/// These decide whether a capture is sound, and cannot be negative. Any other counter may be.
constexpr std::array<std::string_view, 7> checked_counters = {
    "frames",     "elapsed_ns", "capacity_reached", "api_failures",
    "incomplete", "gpu_spans",  "cpu_spans"};

bool starts_with_ignoring_case(std::string_view text, std::string_view lower_case) {
  return equals_ignoring_case(text.substr(0, lower_case.size()), lower_case);
}

/// Collects the notes, and stops on the frame table's header.
void find_table(Lines& lines, Preamble& preamble) {
  std::size_t note_bytes = 0;
  std::size_t other_lines = 0;
  do {
    if (!lines.is_whole()) break;
    std::string_view text = lines.text();
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("\"\t,;| ")));
    // The windows are worked out again from the rows, which have more digits.
    if (text.empty() || starts_with_ignoring_case(text, "gpu timing:")) continue;
    if (text.starts_with('#')) {
      note_bytes += sizeof(NumberedLine) + lines.text().size();
      if (note_bytes > limits::note_bytes) {
        lines.fail(fmt::format("the notes are longer than the limit of {} MiB. Remove some",
                               limits::note_bytes >> 20U));
      }
      preamble.push_back({lines.number(), std::string(lines.text())});
    } else if (to_lower(text).find("_ns") != std::string::npos) {
      return;
    } else if ((text[0] >= '0' && text[0] <= '9') || ++other_lines > limits::title_lines) {
      lines.fail("missing header: no line names the columns. Use the file as it was recorded");
    }
  } while (lines.next());
  lines.fail("missing header: the file is cut before its frame table. Capture again");
}

/// A spreadsheet quotes and pads a note, and splits it at the separator. This undoes all that.
std::string rejoin(std::string_view line, char separator) {
  if (line.starts_with('#')) {
    while (line.ends_with(separator) || line.ends_with(' ')) line.remove_suffix(1);
    return std::string(line);
  }
  Cells cells;
  cells.split(line, separator);
  std::string text;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!text.empty()) text += separator;
    text += cells[i];
  }
  return text;
}

void read_counters(const Lines& lines, const NumberedLine& line, Capture& capture) {
  Cells fields;
  fields.split(std::string_view(line.text).substr(1), ' ');
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].empty()) continue;
    const std::size_t equals = fields[i].find('=');
    const std::string name = to_lower(fields[i].substr(0, equals));
    const std::optional<std::int64_t> value =
        to_integer(equals == std::string_view::npos ? "" : fields[i].substr(equals + 1));
    const bool is_count = std::count(checked_counters.begin(), checked_counters.end(), name) > 0;
    if (!value || (is_count && *value < 0)) {
      lines.fail_at(line.number,
                    fmt::format("bad counter {}: it must be name=integer. Capture again",
                                quote_cell(fields[i])));
    }
    capture.counters[name] = *value;
  }
  for (const char* name : {"frames", "elapsed_ns", "capacity_reached", "api_failures"}) {
    if (!capture.counters.contains(name)) {
      lines.fail_at(line.number,
                    fmt::format("missing header: there is no counter '{}'. Capture again", name));
    }
  }
  for (const auto& [name, limit] :
       {std::pair("frames", limits::frames), std::pair("gpu_spans", limits::gpu_spans),
        std::pair("cpu_spans", limits::cpu_spans), std::pair("elapsed_ns", limits::time_ns)}) {
    if (capture.counter(name) > limit) {
      lines.fail_at(line.number, fmt::format("{}={} is over the limit of {}. Capture for less time",
                                             name, capture.counter(name), limit));
    }
  }
}

/// Notes are optional, so one that makes no sense is one that is not there.
std::optional<ThreadSample> thread_sample_in(std::string_view note) {
  const auto field = [note](std::string_view name) {
    const std::int64_t value = to_integer(note_field(note, name)).value_or(absent);
    return value >= 0 && value <= limits::time_ns ? value : absent;
  };
  ThreadSample sample{.first_frame = field("first_frame"),
                      .frames = field("frames"),
                      .wall_ns = field("wall_ns"),
                      .cpu_ns = field("cpu_ns"),
                      .queued_ns = field("queued_ns"),
                      .looks = std::max<std::int64_t>(0, field("looks")),
                      .looks_asleep = std::max<std::int64_t>(0, field("asleep")),
                      .tid = field("tid"),
                      .presenting = field("presenting") == 1,
                      .name = std::string(note_field(note, "name")),
                      .major_faults = field("major_faults"),
                      .usual_cpu_ns = field("usual_cpu_ns"),
                      .usual_queued_ns = field("usual_queued_ns")};
  const bool is_sound =
      sample.first_frame >= 0 && sample.frames > 0 && sample.wall_ns > 0 && sample.cpu_ns >= 0;
  return is_sound ? std::optional(std::move(sample)) : std::nullopt;
}

std::optional<std::int64_t> monotonic_ns_in(std::string_view note) {
  const std::optional<std::int64_t> ns = to_integer(note_field(note, "monotonic_ns"));
  return ns >= 0 ? ns : std::nullopt;
}

/// Moves the marks from the monotonic clock to the frames' axis. One made earlier goes to its
/// start.
void place_marks(Capture& capture) {
  std::vector<Mark>& marks = capture.marks;
  const std::optional<std::int64_t> start_ns = monotonic_ns_in(capture.note("start"));
  if (!start_ns && !marks.empty()) {
    capture.warnings.emplace_back("its marks are left out, since it does not say when it started");
    marks.clear();
  }
  std::stable_sort(marks.begin(), marks.end(),
                   [](const Mark& a, const Mark& b) { return a.at_ns < b.at_ns; });
  std::map<std::string_view, std::size_t> counts;
  for (Mark& mark : marks) {
    mark.at_ns = std::clamp<std::int64_t>(mark.at_ns - start_ns.value_or(0), 0, limits::time_ns);
    mark.repeat = ++counts[mark.name];
  }
  for (Mark& mark : marks) {
    if (counts[mark.name] == 1) mark.repeat = 0;
  }
}

void read_note(std::string_view text, Capture& capture) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return;
  const std::string key = to_lower(Cells::trim(text.substr(1, colon - 1)));
  std::string value = unescaped(Cells::trim(text.substr(colon + 1)));
  if (key == "thread_cpu") {
    if (auto sample = thread_sample_in(value)) capture.thread_samples.push_back(std::move(*sample));
  } else if (key == "thread_slow") {
    const std::optional<std::int64_t> frame = to_integer(note_field(value, "frame"));
    if (auto sample = thread_sample_in(value); sample && frame) {
      capture.slow_frame_samples.emplace(*frame, std::move(*sample));
    }
  } else if (key == "mark") {
    const std::optional<std::int64_t> at_ns = monotonic_ns_in(value);
    if (at_ns) capture.marks.push_back({std::string(note_field(value, "name")), *at_ns});
  } else if (key == "gpu_pass_work") {
    const auto field = [&value](std::string_view name) {
      return to_integer(note_field(value, name)).value_or(0);
    };
    capture.pass_work[{field("queue"), std::string(note_field(value, "name"))}] = {
        field("draws"), field("dispatches")};
  } else {
    capture.notes[key] = std::move(value);
  }
}

std::string capacity_remedy(const Capture& capture) {
  const std::string_view request = capture.note("request");
  const auto frames_asked = to_decimal(note_field(request, "frames"));
  const auto seconds_asked = to_decimal(note_field(request, "seconds"));
  const double seconds = static_cast<double>(capture.counter("elapsed_ns")) / 1e9;
  const double rate = seconds > 0 ? static_cast<double>(capture.counter("frames")) / seconds : 0;
  const auto rows_for = [rate](double time) { return std::ceil(rate * time - 1e-6); };
  std::optional<double> needed = frames_asked;
  if (seconds_asked && rate > 0) {
    needed = std::min(rows_for(*seconds_asked), needed.value_or(HUGE_VAL));
  }
  if (needed) {
    return fmt::format(
        "At this frame rate a capacity of {:.0f} rows would have been enough. Raise the recorder's "
        "capacity past that, or stream the capture",
        *needed);
  }
  return fmt::format(
      "At this frame rate it takes a capacity of {:.0f} rows for 10 s, or {:.0f} for 60 s. Raise "
      "the recorder's capacity, or stream the capture",
      rows_for(10), rows_for(60));
}

}  // namespace

std::size_t read_notes(Lines& lines, Preamble preamble, const ReadOptions& options,
                       Capture& capture) {
  find_table(lines, preamble);
  const char separator = separator_of(lines.text());
  std::size_t counters_line = 0;
  std::size_t build_line = 1;
  for (NumberedLine& line : preamble) {
    line.text = rejoin(line.text, separator);
    const std::string_view text = line.text;
    if (starts_with_ignoring_case(text, "# frames=")) {
      if (counters_line != 0) {
        lines.fail_at(line.number, "a second counters line. A file holds one capture: split it");
      }
      read_counters(lines, line, capture);
      counters_line = line.number;
    } else if (starts_with_ignoring_case(text, "# frameledger ")) {
      const auto version = to_integer(text.substr(text.rfind(' ') + 1));
      if (version > format_version) {
        lines.fail_at(line.number,
                      fmt::format("this capture is in format {}, and this program reads format {}. "
                                  "Use a newer frameledger",
                                  *version, format_version));
      }
    } else if (text.starts_with('#')) {
      read_note(text, capture);
      if (starts_with_ignoring_case(text, "# build:")) build_line = line.number;
    }
  }
  if (counters_line == 0) {
    lines.fail(
        "missing header: no '# frames=... elapsed_ns=...' line comes before the table. Use the "
        "capture as it was recorded, not an export of it");
  }
  if (const std::string_view build = capture.note("build");
      options.expect_build && build != *options.expect_build) {
    lines.fail_at(
        build_line,
        fmt::format(
            "wrong build: expected {}, but the capture {}. Capture again with the right build",
            quote_cell(*options.expect_build),
            build.empty() ? "names no build" : "is from " + quote_cell(build)));
  }
  place_marks(capture);
  return counters_line;
}

std::vector<Shortfall> shortfalls(const Capture& capture) {
  std::vector<Shortfall> found;
  if (capture.counter("capacity_reached") > 0) {
    found.push_back({fmt::format("capacity_reached: the buffer was full after {} frames",
                                 capture.counter("frames")),
                     capacity_remedy(capture), true});
  }
  if (capture.counter("api_failures") > 0) {
    const std::string_view first = capture.note("api_failure");
    found.push_back(
        {fmt::format("api_failures={}: {}", capture.counter("api_failures"),
                     first.empty() ? "graphics calls failed during the capture" : printable(first)),
         "Capture again"});
  }
  if (capture.counter("incomplete") > 0) {
    found.push_back({"incomplete: the program did not finish the capture", "Capture again"});
  }
  return found;
}

}  // namespace frameledger::analysis
