#include "layer/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "frameledger/control.hpp"
#include "frameledger/escape.hpp"

namespace frameledger::layer {
namespace {

template <class Number>
bool read_number(std::string_view text, Number least, Number most, Number& into) {
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, into);
  return read.ec == std::errc{} && read.ptr == end && into >= least && into <= most;
}

template <class Choice>
bool read_choice(std::string_view text, std::span<const std::string_view> names, Choice& into) {
  const auto found = std::find(names.begin(), names.end(), text);
  into = static_cast<Choice>(found - names.begin());
  return found != names.end();
}

bool read_text(std::string_view text, std::string& into) {
  constexpr std::size_t longest_bytes = 3800;  // leaves room in PATH_MAX for what is appended
  into = text.substr(0, longest_bytes);
  return text.size() <= longest_bytes;
}

struct Variable {
  std::string_view suffix;
  std::string_view expected;
  bool (*read)(std::string_view text, Settings& into);
  std::string (*write)(const Settings& from);  ///< empty to leave it unset
};

constexpr Variable variables[] = {
    {"_OUTPUT", "a path of at most 3800 bytes",
     [](std::string_view text, Settings& into) { return read_text(text, into.output); },
     [](const Settings& from) { return from.output; }},
    {"_SECONDS", "a number from 0.001 to 1000000000",
     [](std::string_view text, Settings& into) {
       return read_number(text, least_seconds, 1e9, into.request.seconds);
     },
     [](const Settings& from) {
       const double seconds = from.request.seconds;
       return seconds < Request::no_time_limit ? fmt::format("{}", seconds) : "";
     }},
    {"_FRAMES", "a whole number above 0",
     [](std::string_view text, Settings& into) {
       return read_number<std::uint64_t>(text, 1, Request::no_frame_limit, into.request.frames);
     },
     [](const Settings& from) {
       const std::uint64_t frames = from.request.frames;
       return frames != Request::no_frame_limit ? std::to_string(frames) : "";
     }},
    {"_WARMUP", "a whole number of frames, or seconds such as 5s",
     [](std::string_view text, Settings& into) { return parse_warmup(text, into.request); },
     [](const Settings& from) { return warmup_text(from.request); }},
    {"_GPU", "off, frames or passes",
     [](std::string_view text, Settings& into) {
       return read_choice(text, gpu_detail_names, into.gpu);
     },
     [](const Settings& from) { return std::string(gpu_detail_names[std::size_t(from.gpu)]); }},
    {"_GPU_ONE_IN", "a whole number from 1 to 32",
     [](std::string_view text, Settings& into) {
       return read_number(text, 1U, sparsest_gpu_one_in, into.gpu_one_in);
     },
     [](const Settings& from) { return std::to_string(from.gpu_one_in); }},
    {"_BUDGET", "a percentage from 0 to 100",
     [](std::string_view text, Settings& into) {
       return read_number(text, 0.0, 100.0, into.budget_percent);
     },
     [](const Settings& from) { return fmt::format("{}", from.budget_percent); }},
    {"_FRAME_END", "present, submit or wait",
     [](std::string_view text, Settings& into) {
       return read_choice(text, frame_boundary_names, into.boundary);
     },
     [](const Settings& from) {
       return std::string(frame_boundary_names[std::size_t(from.boundary)]);
     }},
    {"_PROCESS", "a program's name",
     [](std::string_view text, Settings& into) { return read_text(text, into.process); },
     [](const Settings& from) { return from.process; }},
    {"_RUN_FOLDER", "a path of at most 3800 bytes",
     [](std::string_view text, Settings& into) { return read_text(text, into.run_folder); },
     [](const Settings& from) { return from.run_folder; }},
};

std::string printable(std::string_view text) {
  std::string shown;
  escape(
      text.substr(0, 60), [&shown](std::string_view piece) { shown += piece; }, false);
  return shown;
}

void read_variable(std::string_view name, std::string_view value, ParsedSettings& parsed) {
  const std::string_view suffix = name.substr(switch_variable.size());
  if (suffix.empty()) parsed.settings.enabled = value == "1";
  // The loader acts on _DISABLE.
  if (!suffix.starts_with('_') || suffix == "_DISABLE" || value.empty()) return;
  for (const Variable& variable : variables) {
    if (variable.suffix != suffix) continue;
    if (variable.read(value, parsed.settings)) return;
    parsed.problems.push_back(
        fmt::format("{} must be {}, not '{}'", name, variable.expected, printable(value)));
    return;
  }
  std::string known;
  for (const Variable& variable : variables) (known += ' ') += variable.suffix;
  parsed.problems.push_back(
      fmt::format("{} is no setting; their names end in{}", printable(name), known));
}

}  // namespace

ParsedSettings parse_settings(const std::vector<std::string>& environment) {
  ParsedSettings parsed;
  for (const std::string_view entry : environment) {
    const std::size_t equals = entry.find('=');
    if (!entry.starts_with(switch_variable) || equals == std::string_view::npos) continue;
    read_variable(entry.substr(0, equals), entry.substr(equals + 1), parsed);
  }
  if (!parsed.settings.enabled) return {};
  if (parsed.settings.gpu_one_in > 1 && parsed.settings.gpu != GpuDetail::frames) {
    parsed.problems.push_back(fmt::format("{0}_GPU_ONE_IN needs {0}_GPU=frames", switch_variable));
  }
  parsed.settings.enabled = parsed.problems.empty();
  return parsed;
}

std::vector<std::string> to_environment(const Settings& settings) {
  std::vector<std::string> entries = {fmt::format("{}={:d}", switch_variable, settings.enabled)};
  for (const Variable& variable : variables) {
    const std::string value = variable.write(settings);
    if (value.empty()) continue;
    entries.push_back(fmt::format("{}{}={}", switch_variable, variable.suffix, value));
  }
  return entries;
}

}  // namespace frameledger::layer
