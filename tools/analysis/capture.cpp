#include "analysis/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <frameledger/windows.hpp>

#include "analysis/limits.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

std::string_view name_of(Format format) {
  constexpr std::array<std::string_view, 4> names = {"frameledger", "presentmon", "mangohud",
                                                     "capframex"};
  return names[static_cast<std::size_t>(format)];
}

double Capture::elapsed_ns() const {
  if (!sampled) return totals(interval_ns()).sum;
  // Each sample stands for one step.
  const auto count = static_cast<double>(frames());
  return share(static_cast<double>(start_ns[frames() - 1] - start_ns[0]) * count, count - 1);
}

RowSet Capture::windows() const {
  RowSet found;
  const auto closed = [&found](const frameledger::Window& window) {
    found.push_back({static_cast<std::size_t>(window.first_frame),
                     static_cast<std::size_t>(window.first_frame + window.frames)});
  };
  WindowAggregator aggregator;
  Row row{};
  for (std::size_t i = 0; i < frames(); ++i) {
    const bool stands_for_step = sampled && i + 1 < frames();
    row.interval_ns = static_cast<std::uint64_t>(stands_for_step ? start_ns[i + 1] - start_ns[i]
                                                                 : interval_ns()[i]);
    aggregator.add(row, closed);
  }
  aggregator.flush(closed);
  return found;
}

std::vector<Hole> Capture::holes() const {
  std::vector<Hole> found;
  const Column* dropped = column("dropped_before");
  for (std::size_t row = 1; dropped != nullptr && row < frames(); ++row) {
    if ((*dropped)[row] <= 0) continue;
    const std::int64_t ns = start_ns[row] - start_ns[row - 1] - interval_ns()[row - 1];
    found.push_back({(*dropped)[row], std::max<std::int64_t>(ns, 0)});
  }
  return found;
}

double Capture::lost_frames() const {
  auto lost = static_cast<double>(frames_lost_at_end);
  for (const Hole hole : holes()) lost += static_cast<double>(hole.frames);
  return lost;
}

std::optional<double> Capture::share_of_request() const {
  const auto count = [this](const char* name) { return static_cast<double>(counter(name)); };
  // Frames that a stream lost count towards its request.
  const double scale = 1 + share(count("overrun_frames"), count("frames"));
  std::optional<double> most;
  for (const auto& [limit, reached] :
       {std::pair("frames", count("frames")), std::pair("seconds", count("elapsed_ns") / 1e9)}) {
    const std::optional<double> asked = to_decimal(note_field(note("request"), limit));
    if (asked && *asked > 0) most = std::max(most.value_or(0), scale * reached / *asked);
  }
  return most;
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
                          name == "allocate" || name == "between_polls" || name == "thread_wait";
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

bool Capture::may_wait_for_display() const {
  return note("present_mode") != "immediate" && note("present_mode") != "mailbox";
}

std::string Capture::thread_name(std::int64_t thread) const {
  const std::string_view name = note_field(note(fmt::format("thread_{}", thread)), "name");
  return name.empty() ? fmt::format("thread {}", thread) : std::string(name);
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

PassWork Capture::work_of(const Zone& pass) const {
  const auto found = pass_work.find({pass.track, pass.name});
  return found != pass_work.end() ? found->second : PassWork();
}

bool Capture::rotates_passes(std::int64_t queue) const {
  const std::string_view note = queue_note(queue);
  return to_integer(note_field(note, "window")) < to_integer(note_field(note, "passes"));
}

bool Capture::skips_passes(std::int64_t queue) const {
  return rotates_passes(queue) || queue_count(queue, "passes_dropped") > 0;
}

std::int64_t Capture::lost_passes(std::int64_t queue) const {
  std::int64_t lost = 0;
  for (const std::int64_t count :
       {queue_count(queue, "passes_dropped"), queue_count(queue, "passes_invalid"),
        queue_count(queue, "passes_incomplete"), counter("gpu_spans_dropped")}) {
    lost += std::clamp<std::int64_t>(count, 0, limits::time_ns);
  }
  return lost;
}

std::int64_t Capture::queue_count(std::int64_t queue, std::string_view name) const {
  return to_integer(note_field(queue_note(queue), name)).value_or(0);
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
