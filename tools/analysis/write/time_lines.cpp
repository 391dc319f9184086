#include "analysis/write/time_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/stack_text.hpp"

namespace frameledger::analysis {
namespace {

/// The longest parts of something, each with its mean time.
class Parts {
 public:
  void add(std::string name, double ns) { parts_.emplace_back(ns, std::move(name)); }

  /// "prepare 2.00, wait 1.20". It leaves out what is under 2% of the longest.
  std::string text() {
    constexpr std::size_t most_parts = 4;
    std::stable_sort(parts_.begin(), parts_.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<std::string> texts;
    for (const auto& [ns, name] : parts_) {
      if (texts.size() == most_parts || ns <= 0.02 * parts_[0].first) break;
      texts.push_back(fmt::format("{} {}", name, format_ms(ns)));
    }
    return fmt::to_string(fmt::join(texts, ", "));
  }

 private:
  std::vector<std::pair<double, std::string>> parts_;
};

std::string frame_line(const Summary& summary) {
  const Statistics& interval = summary.phases.front().statistics;
  std::string text = fmt::format(
      "Frames, in ms: mean {}, p99 {}, max {}.", format_ms(interval.mean),
      format_ms(static_cast<double>(interval.p99)), format_ms(static_cast<double>(interval.max)));
  const std::optional<double> low = summary.pacing.low_1_percent_fps;
  return low ? text + fmt::format(" 1% low: {:.1f} fps.", *low) : text;
}

std::string phase_parts(const Summary& summary) {
  Parts parts;
  for (const Figure& phase : summary.phases) {
    if (!phase.name.ends_with("interval"))
      parts.add(std::string(phase.name), phase.statistics.mean);
  }
  return parts.text();
}

/// By their own time, so that none counts twice.
std::string scope_parts(const Summary& summary) {
  Parts parts;
  for (const ZoneSummary& scope : summary.scopes) {
    const Zone& zone = *scope.zone;
    if (!zone.is_named() || zone.track != 0) continue;
    parts.add(printable(zone.name), zone.own_share * scope.mean_in_all_frames_ns);
  }
  for (const Figure& column : summary.details) {
    if (!summary.scopes.empty() || !column.name.starts_with("scope_")) continue;
    parts.add(printable(column.name.substr(6)), column.statistics.mean);
  }
  return parts.text();
}

std::string function_parts(const Summary& summary) {
  Parts parts;
  for (const HotFunction& hot : summary.profile.functions) {
    parts.add(short_name(hot.function->name),
              hot.own_share * summary.phases.front().statistics.mean);
  }
  return parts.text();
}

std::string pass_parts(const Summary& summary) {
  Parts parts;
  for (const ZoneSummary& pass :
       summary.gpu ? std::span(summary.gpu->passes) : std::span<const ZoneSummary>()) {
    if (pass.zone->parent || !pass.zone->is_fair) continue;
    const std::string work = describe_work(summary.capture.work_of(*pass.zone));
    parts.add(printable(pass.zone->name) + (work.empty() ? "" : work + ":"), pass.per_frame.mean);
  }
  return parts.text();
}

}  // namespace

std::vector<std::string> describe_where_time_goes(const Summary& summary) {
  std::vector<std::string> lines = {frame_line(summary)};
  for (const auto& [what, parts] :
       {std::pair("Phases", phase_parts(summary)), std::pair("Scopes", scope_parts(summary)),
        std::pair("Functions", function_parts(summary)),
        std::pair("GPU passes", pass_parts(summary))}) {
    if (!parts.empty()) lines.push_back(fmt::format("{}, in ms: {}.", what, parts));
  }
  return lines;
}

}  // namespace frameledger::analysis
