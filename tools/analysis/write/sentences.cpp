// What a summary says in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

std::string describe_changes(const Summary& summary) {
  constexpr std::size_t most_stretches = 8;
  std::string text = "The limit changes:";
  for (std::size_t i = 0; i < std::min(most_stretches, summary.limit_changes.size()); ++i) {
    const Stretch& stretch = summary.limit_changes[i];
    text += fmt::format("{} {} from {:.2f} s", i == 0 ? "" : ",", name_of(stretch.limited_by),
                        summary.capture.start_seconds(stretch.rows.first));
  }
  if (summary.limit_changes.size() > most_stretches) {
    text += fmt::format(", and {} more times", summary.limit_changes.size() - most_stretches);
  }
  return text + ". The verdict is the one that holds for longest.";
}

std::string describe_stretch(const Capture& capture, const SlowStretch& stretch) {
  return fmt::format(
      "Frames {} to {}, from {:.2f} s on, take {} ms each{}.{}",
      capture.first_frame + stretch.rows.first, capture.first_frame + stretch.rows.last - 1,
      capture.start_seconds(stretch.rows.first),
      format_ms(stretch.ns / static_cast<double>(stretch.rows.size())),
      stretch.phase.empty() ? "" : fmt::format(", and what grew is {}", stretch.phase),
      stretch.is_idle && stretch.phase == "present"
          ? " They have little work, as when the window is hidden."
          : "");
}

}  // namespace

bool counts_refreshes(const Summary& summary) {
  return summary.presentation && summary.presentation->missed_refreshes &&
         summary.verdict.limited_by != Limit::pacing;
}

std::string describe_length(const Summary& summary) {
  const Capture& capture = summary.capture;
  std::string text = fmt::format("{} {}{} in {:.2f} s", capture.frames(),
                                 capture.sampled ? "sampled frame" : "frame",
                                 capture.frames() == 1 ? "" : "s", summary.seconds);
  if (summary.fps) text += fmt::format(", {:.2f} fps", *summary.fps);
  if (summary.display)
    text += fmt::format(" rendered, {:.2f} fps shown", summary.display->shown_fps);
  return text;
}

std::vector<std::string> describe_source(const Capture& capture) {
  std::vector<std::string> lines;
  if (capture.format != Format::frameledger) {
    lines.push_back(fmt::format("format: {}", name_of(capture.format)));
  }
  for (const char* key :
       {"build", "process", "device", "resolution", "present_mode", "refresh_hz", "trigger"}) {
    if (capture.note(key).empty()) continue;
    lines.push_back(fmt::format("{}: {}", key, printable(capture.note(key))));
  }
  return lines;
}

std::string_view describe_limit(Limit limit) {
  constexpr std::array<std::string_view, limit_count> words = {
      "Limited by the CPU", "Limited by the GPU", "Limited by the display", "Limited by pacing",
      "The limit is unknown"};
  return words[static_cast<std::size_t>(limit)];
}

std::vector<std::string> describe_verdict(const Summary& summary) {
  const Verdict& verdict = summary.verdict;
  std::vector<std::string> lines = {verdict.reason};
  std::vector<std::string> headroom;
  for (const auto& [name, ns] :
       {std::pair("CPU", verdict.cpu_headroom_ns), std::pair("GPU", verdict.gpu_headroom_ns)}) {
    if (!ns) continue;
    headroom.push_back(fmt::format("{} {} ms ({:.0f}%)", name, format_ms(*ns),
                                   100 * share(*ns, verdict.load.interval_ns)));
  }
  if (!headroom.empty()) lines.push_back(fmt::format("Headroom: {}.", fmt::join(headroom, ", ")));
  if (const auto& presentation = summary.presentation; presentation && counts_refreshes(summary)) {
    lines.push_back(fmt::format(
        "Missed refreshes: {:.0f} of {:.0f} at {:g} Hz.", *presentation->missed_refreshes,
        summary.seconds * presentation->refresh->exact_hz, presentation->refresh->hz));
  }
  if (summary.verdict_leaves_out_frames) {
    lines.push_back(fmt::format(
        "The verdict's figures are of the {} frames that are typical of it.", verdict.load.frames));
  }
  if (!summary.limit_changes.empty()) lines.push_back(describe_changes(summary));
  return lines;
}

std::vector<std::string> describe_slow_stretches(const Summary& summary, std::size_t most) {
  std::vector<std::string> lines;
  const std::vector<SlowStretch>& all = summary.slow_stretches;
  for (const SlowStretch* stretch :
       largest(all, most, [](const SlowStretch& each) { return each.ns; })) {
    lines.push_back(describe_stretch(summary.capture, *stretch));
  }
  const std::optional<Statistics>& others = summary.other_intervals;
  if (!others || others->mean <= 0) return lines;
  lines.push_back(fmt::format(
      "Without {}: {:.2f} fps, and a p99 of {} ms. With: {:.2f} fps, and {} ms.",
      all.size() == 1 ? "that stretch" : fmt::format("all {} such stretches", all.size()),
      1e9 / others->mean, format_ms(static_cast<double>(others->p99)), summary.fps.value_or(0),
      format_ms(static_cast<double>(summary.phases.front().statistics.p99))));
  return lines;
}

}  // namespace frameledger::analysis
