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

std::string describe_stretch(const Subject& subject, const PlacedStretch& stretch) {
  return fmt::format(
      "A slow stretch: frames {} to {}{}, from {:.2f} s on, take {} ms each{}.{}",
      stretch.first_frame, stretch.first_frame + stretch.rows.size() - 1,
      subject.in_run(stretch.run), stretch.start_seconds,
      format_ms(stretch.ns / static_cast<double>(stretch.rows.size())),
      stretch.phase.empty() ? "" : fmt::format(", and what grew is {}", stretch.phase),
      stretch.is_idle && stretch.phase == "present"
          ? " They have little work, as when the window is hidden."
          : "");
}

/// Empty where there is nothing to add to the stretches themselves.
std::string describe_all_stretches(const Subject& subject) {
  const std::size_t count = subject.stretch_count();
  if (const ManyRuns* many = subject.many()) {
    if (count < 2) return "";
    return fmt::format("There are {} slow stretches, of {:.2f} s in all, in {} of {} runs.", count,
                       many->total(&RunDigest::slow_stretch_ns) / 1e9,
                       std::count_if(many->runs().begin(), many->runs().end(),
                                     [](const RunDigest& run) { return run.slow_stretches > 0; }),
                       many->runs().size());
  }
  const Summary& summary = subject.summary();
  const std::optional<Statistics>& others = summary.other_intervals;
  if (!others || others->mean <= 0) return "";
  return fmt::format(
      "{} the frame rate from {:.2f} to {:.2f} fps, and the p99 frame from {} to {} ms.",
      count == 1 ? "That slow stretch takes" : fmt::format("The {} slow stretches take", count),
      1e9 / others->mean, summary.fps.value_or(0), format_ms(static_cast<double>(others->p99)),
      format_ms(static_cast<double>(summary.phases.front().statistics.p99)));
}

}  // namespace

bool counts_refreshes(const Summary& summary) {
  return summary.presentation && summary.presentation->missed_refreshes &&
         summary.verdict.limited_by != Limit::pacing;
}

std::string describe_length(const Subject& subject) {
  if (const ManyRuns* many = subject.many()) {
    return fmt::format("{} run{}, {} frames in {:.2f} s, {:.2f} fps", many->runs().size(),
                       many->runs().size() == 1 ? "" : "s", many->frames(), many->seconds(),
                       many->fps());
  }
  const Summary& summary = subject.summary();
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
  if (summary.verdict_leaves_out_frames && verdict.load.frames < summary.capture.frames()) {
    lines.push_back(fmt::format("That leaves out {} of the {} frames, such as {}.",
                                summary.capture.frames() - verdict.load.frames,
                                summary.capture.frames(),
                                !summary.limit_changes.empty() ? "those with another limit"
                                : summary.hitches.empty()      ? "idle ones"
                                                               : "hitches"));
  }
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
  if (!summary.limit_changes.empty()) lines.push_back(describe_changes(summary));
  return lines;
}

std::vector<std::string> describe_slow_stretches(const Subject& subject, std::size_t most) {
  std::vector<std::string> lines;
  for (const PlacedStretch& stretch : subject.slow_stretches(most))
    lines.push_back(describe_stretch(subject, stretch));
  if (std::string all = describe_all_stretches(subject); !all.empty()) lines.push_back(all);
  return lines;
}

}  // namespace frameledger::analysis
