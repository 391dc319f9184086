#include "analysis/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

std::string_view name_of(Format format) {
  constexpr std::array<std::string_view, 4> names = {"frameledger", "presentmon", "mangohud",
                                                     "capframex"};
  return names[static_cast<std::size_t>(format)];
}

void sort_by_start(std::vector<Span>& spans) {
  if (std::is_sorted(spans.begin(), spans.end(), starts_before)) return;
  std::stable_sort(spans.begin(), spans.end(),
                   [](const Span& a, const Span& b) { return starts_before(a, b); });
}

double Pass::times_a_frame() const {
  // A frame's spans stand together, so each change of row is another frame.
  double frames = 0;
  std::int64_t last_row = absent;
  row.for_each([&](std::int64_t each) { frames += std::exchange(last_row, each) != each ? 1 : 0; });
  return share(static_cast<double>(row.size()), frames);
}

double Capture::elapsed_ns() const {
  if (!sampled) return totals(interval_ns()).sum;
  // Each sample stands for one step.
  const auto count = static_cast<double>(frames());
  return share(static_cast<double>(start_ns[frames() - 1] - start_ns[0]) * count, count - 1);
}

const Column* Capture::column(std::string_view name) const {
  for (const NamedColumn& each : columns) {
    if (each.name == name) return &each.values;
  }
  return nullptr;
}

const Column* Capture::times(std::string_view name) const {
  return column(std::string(name) + "_ns");
}

std::vector<TimeColumn> Capture::phases() const {
  std::vector<TimeColumn> found;
  for (const std::string_view name : phase_names) {
    if (const Column* values = times(name)) found.push_back({name, values});
  }
  return found;
}

std::vector<TimeColumn> Capture::details() const {
  std::vector<TimeColumn> found;
  for (const NamedColumn& each : columns) {
    std::string_view name = each.name;
    if (!name.ends_with("_ns") || name.starts_with("counter_")) continue;
    name.remove_suffix(3);
    const bool is_known = name.starts_with("scope_") || name.starts_with("other_") ||
                          (name.starts_with("cpu_") && format != Format::frameledger) ||
                          name == "outside_wait" || name == "sleep" || name == "pipeline" ||
                          name == "allocate";
    if (is_known) found.push_back({name, &each.values});
  }
  return found;
}

std::vector<TimeColumn> Capture::frame_counters() const {
  std::vector<TimeColumn> found;
  for (const NamedColumn& each : columns) {
    const std::string_view name = each.name;
    if (name.starts_with("counter_")) found.push_back({name.substr(8), &each.values});
  }
  return found;
}

std::vector<TimeColumn> Capture::parts() const {
  std::vector<TimeColumn> found = phases();
  if (found.size() < phase_names.size()) found = {{"interval", &interval_ns()}};
  return found;
}

std::string_view Capture::note(std::string_view key) const {
  const auto found = notes.find(key);
  return found != notes.end() ? found->second : std::string_view();
}

std::int64_t Capture::counter(std::string_view name) const {
  const auto found = counters.find(name);
  return found != counters.end() ? found->second : 0;
}

std::optional<double> Capture::declared_refresh_hz() const {
  const std::optional<double> hz = to_decimal(note("refresh_hz"));
  return hz && *hz >= 1 && *hz <= 10'000 ? hz : std::nullopt;
}

std::string_view Capture::queue_note(std::int64_t queue) const {
  return note(fmt::format("gpu_queue_{}", queue));
}

std::string Capture::queue_name(std::int64_t queue) const {
  const std::string_view name = note_field(queue_note(queue), "name");
  return name.empty() ? fmt::format("queue {}", queue) : printable(name);
}

bool Capture::is_calibrated(std::int64_t queue) const {
  return note_field(queue_note(queue), "placement") == "calibrated";
}

bool Capture::is_over_budget(std::int64_t queue) const {
  return note_field(queue_note(queue), "over_budget") == "1";
}

std::optional<Distortion> Capture::distortion(std::int64_t queue) const {
  const auto field = [&](std::string_view name) {
    const std::optional<double> ns = to_decimal(note_field(queue_note(queue), name));
    return ns && std::isfinite(*ns) ? ns : std::nullopt;
  };
  const std::optional<double> ns = field("distortion_ns");
  if (!ns) return std::nullopt;
  return Distortion{*ns, field("distortion_error_ns")};
}

std::string_view note_field(std::string_view note, std::string_view name) {
  while (!note.empty()) {
    const std::size_t end =
        note.starts_with("name=") ? note.size() : std::min(note.size(), note.find(' '));
    const std::string_view field = note.substr(0, end);
    if (field.starts_with(name) && field.substr(name.size()).starts_with('=')) {
      return field.substr(name.size() + 1);
    }
    note.remove_prefix(std::min(note.size(), end + 1));
  }
  return {};
}

}  // namespace frameledger::analysis
