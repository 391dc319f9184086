#include "analysis/read/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <frameledger/partial.hpp>
#include <fstream>
#include <map>

#include "analysis/error.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/read/identify.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

namespace fs = std::filesystem;

/// What the top of a file says.
struct Candidate {
  std::string left_out_because;  ///< Empty for a run.
  std::string program;
  std::string pid;
  std::string side_stream_of;
  std::int64_t elapsed_ns = 0;
  bool met_request = false;
};
using Candidates = std::map<fs::path, Candidate>;

Candidate candidate_of(const Capture& header) {
  return {.program = std::string(note_field(header.note("process"), "name")),
          .pid = std::string(note_field(header.note("process"), "pid")),
          .side_stream_of = std::string(header.note("side_stream_of")),
          .elapsed_ns = header.counter("elapsed_ns"),
          .met_request = header.share_of_request() >= 1};
}

bool has_ending(const fs::path& file, std::initializer_list<std::string_view> endings) {
  return std::count(endings.begin(), endings.end(), to_lower(printable_path(file.extension()))) > 0;
}

/// Nothing for a file that has nothing to do with runs. A damaged run counts, so that its reader
/// says what is wrong: leaving it out could hide what happened.
std::optional<Candidate> look_into(const fs::path& file) {
  const bool is_hidden = printable_path(file.filename()).starts_with('.');
  bool may_be_run = !is_hidden && has_ending(file, {".tsv", ".csv", ".partial"});
  std::error_code error;
  if (fs::is_directory(file, error)) {
    return is_hidden ? std::nullopt : std::optional(Candidate{"it is a folder"});
  }
  try {
    std::ifstream input;
    if (fs::is_regular_file(file, error)) input.open(file, std::ios::binary);
    if (!input.is_open() && !may_be_run && !is_hidden && fs::is_regular_file(file, error)) {
      return Candidate{"it cannot be opened"};
    }
    TextInput text(input, printable_path(file), 0, {});
    Lines& lines = text.lines();
    const std::string_view start = lines.start();
    if (!is_hidden && !may_be_run && !describe_packing(start).empty()) {
      return has_ending(file.stem(), {".tsv", ".csv", ".partial"})
                 ? Candidate{}
                 : Candidate{"it is compressed, or an archive"};
    }
    const bool has_runs = start.find("\"Runs\"") != std::string_view::npos;
    if (start.starts_with("frame,interval_ns") || start.starts_with("frame,queue,")) {
      return Candidate{"it is an export, not a capture"};
    }
    Identity found = identify(lines);
    if (!found.summary.empty()) return Candidate{fmt::format("it is {}", found.summary)};
    may_be_run |= found.is_streamed || found.format == Format::presentmon ||
                  found.format == Format::mangohud ||
                  (found.format == Format::capframex && has_runs);
    if (found.format == Format::frameledger) {
      // A program's log has lines like those of a capture, but no table.
      may_be_run |= is_capture(lines.text());
      Capture header;
      read_notes(lines, std::move(found.preamble), {}, header);
      return candidate_of(header);
    }
  } catch (const Error&) {
    return may_be_run ? std::optional(Candidate{}) : std::nullopt;
  }
  return may_be_run ? std::optional(Candidate{}) : std::nullopt;
}

bool is_run(const Candidates::value_type& entry) { return entry.second.left_out_because.empty(); }

std::string name_of(const fs::path& file) { return printable_path(file.filename()); }

/// `game.tsv.1` beside `game.tsv` was set aside by a later run, and `game.tsv.bak` by an editor.
void leave_out_earlier_copies(Candidates& candidates) {
  for (auto& [file, candidate] : candidates) {
    fs::path later = file;
    if (name_of(file).ends_with('~')) {
      later = file.native().substr(0, file.native().size() - 1);
    } else {
      later.replace_extension();
    }
    if (has_ending(later, {".partial"})) later.replace_extension();
    if (has_ending(file, {".tsv", ".csv", ".json"}) ||
        !has_ending(later, {".tsv", ".csv", ".json"}) || !candidates.contains(later)) {
      continue;
    }
    candidate.left_out_because = "it is an earlier copy of " + name_of(later);
  }
}

void leave_out_other_programs(Candidates& candidates, std::string_view process) {
  const auto is_wanted = [process](const Candidates::value_type& of) {
    return of.second.pid == process || to_lower(of.second.program) == to_lower(process);
  };
  if (process.empty() || std::none_of(candidates.begin(), candidates.end(), is_wanted)) return;
  for (auto& entry : candidates) {
    if (!is_run(entry) || entry.second.program.empty() || is_wanted(entry)) continue;
    entry.second.left_out_because = "it is from " + quote_cell(entry.second.program);
  }
}

/// The path that the layer was asked for, if it named this file after its process because that
/// path was taken. Otherwise the file's own.
fs::path requested_path(const fs::path& file, const Candidate& candidate) {
  // `game.NAME-PID.tsv` or `game.NAME-PID-2.tsv`
  const std::string tag = printable_path(file.stem().extension()) + '-';
  if (tag.find('-' + candidate.pid + '-') == std::string::npos) return file;
  return file.parent_path() / file.stem().stem() += file.extension();
}

/// `run` marks side streams. Unmarked files that were asked for under one path are a launcher or a
/// second window too, unless they are further launches of the main program.
void leave_out_side_streams(Candidates& candidates) {
  const auto is_main = [](const Candidates::value_type& of) {
    return is_run(of) && of.second.side_stream_of.empty();
  };
  if (std::none_of(candidates.begin(), candidates.end(), is_main)) return;
  std::map<fs::path, std::vector<Candidates::value_type*>> groups;
  for (auto& entry : candidates) {
    Candidate& candidate = entry.second;
    if (is_main(entry)) {
      if (!candidate.pid.empty()) groups[requested_path(entry.first, candidate)].push_back(&entry);
    } else if (is_run(entry)) {
      candidate.left_out_because =
          fmt::format("it is a side stream of {}, from {}", printable(candidate.side_stream_of),
                      quote_cell(candidate.program));
    }
  }
  for (auto& [requested, group] : groups) {
    const auto rank = [&path = requested](const Candidates::value_type* of) {
      return std::pair(of->first == path && of->second.met_request, of->second.elapsed_ns);
    };
    std::stable_sort(group.begin(), group.end(),
                     [&](auto* a, auto* b) { return rank(a) > rank(b); });
    std::map<std::string, fs::path> first_of_process;
    for (Candidates::value_type* entry : group) {
      Candidate& candidate = entry->second;
      const auto [first, is_first] = first_of_process.emplace(candidate.pid, entry->first);
      const bool is_main_program = candidate.program == group.front()->second.program;
      if (is_main_program && is_first) continue;
      candidate.left_out_because =
          fmt::format("it is a side stream of {}, from {}",
                      name_of(is_main_program ? first->second : group.front()->first),
                      quote_cell(candidate.program));
    }
  }
}

}  // namespace

RunFiles files_of_runs(const fs::path& path, std::string_view process) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {{path}, {}};
  Candidates candidates;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::optional<Candidate> candidate = look_into(entry.path());
    if (!candidate) continue;
    // The reader finds `FILE.partial` by the name `FILE`, and points it out if there are both.
    const fs::path finished = fs::path(entry.path()).replace_extension();
    if (entry.path() == partial_path(finished)) {
      candidates.emplace(finished, *candidate);
    } else {
      candidates.insert_or_assign(entry.path(), *candidate);
    }
  }
  if (error)
    throw Error(fmt::format("{}: cannot open: {}.", printable_path(path), error.message()));
  leave_out_earlier_copies(candidates);
  leave_out_other_programs(candidates, process);
  leave_out_side_streams(candidates);

  RunFiles runs;
  for (const auto& entry : candidates) {
    if (is_run(entry)) {
      runs.files.push_back(entry.first);
    } else {
      runs.notes.push_back(fmt::format("{} was left out: {}", printable_path(entry.first),
                                       entry.second.left_out_because));
    }
  }
  if (!runs.files.empty()) return runs;
  std::string refusal = printable_path(path) + ": the folder holds no run.";
  for (const std::string& note : runs.notes) refusal += "\n  " + note;
  throw Error(refusal);
}

}  // namespace frameledger::analysis
