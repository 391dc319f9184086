#include "analysis/write/time_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/text.hpp"
#include "analysis/write/stack_text.hpp"

namespace frameledger::analysis {
namespace {

/// The longest parts of something, each with its mean time.
class Parts {
 public:
  void add(std::string name, double ns) { parts_.emplace_back(ns, std::move(name)); }

  /// "prepare 2.00, wait 1.20". It leaves out what is under 2% of the longest, and a fourth
  /// part that takes it past `width`.
  std::string text(std::size_t width) {
    constexpr std::size_t most_parts = 4;
    std::stable_sort(parts_.begin(), parts_.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<std::string> texts;
    for (const auto& [ns, name] : parts_) {
      if (texts.size() == most_parts || ns <= 0.02 * parts_[0].first) break;
      texts.push_back(fmt::format("{} {}", name, format_ms(ns)));
    }
    if (texts.size() == most_parts && fmt::formatted_size("{}", fmt::join(texts, ", ")) > width)
      texts.pop_back();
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

Parts phase_parts(const Summary& summary) {
  Parts parts;
  for (const Figure& phase : summary.phases) {
    if (!phase.name.ends_with("interval"))
      parts.add(std::string(phase.name), phase.statistics.mean);
  }
  return parts;
}

/// By their own time, so that none counts twice. A name under several parents is added up.
Parts scope_parts(const Summary& summary) {
  Parts parts;
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<std::pair<std::string_view, double>> sums;
  for (const ZoneSummary& scope : summary.scopes) {
    const Zone& zone = *scope.zone;
    if (!zone.is_named() || zone.track != 0) continue;
    const auto [place, is_new] = places.try_emplace(zone.name, sums.size());
    if (is_new) sums.emplace_back(zone.name, 0);
    sums[place->second].second += zone.own_share * scope.mean_in_all_frames_ns;
  }
  for (const auto& [name, ns] : sums) parts.add(printable(name), ns);
  for (const Figure& column : summary.details) {
    if (!summary.scopes.empty() || !column.name.starts_with("scope_")) continue;
    parts.add(printable(column.name.substr(6)), column.statistics.mean);
  }
  return parts;
}

Parts function_parts(const Summary& summary) {
  Parts parts;
  for (const HotFunction& hot : summary.profile.functions) {
    parts.add(short_name(hot.function->name),
              hot.own_share * summary.phases.front().statistics.mean);
  }
  return parts;
}

Parts pass_parts(const Summary& summary) {
  Parts parts;
  for (const ZoneSummary& pass :
       summary.gpu ? std::span(summary.gpu->passes) : std::span<const ZoneSummary>()) {
    if (pass.zone->parent || !pass.zone->is_fair) continue;
    const std::string work = describe_work(summary.capture.work_of(*pass.zone));
    parts.add(printable(pass.zone->name) + (work.empty() ? "" : work + ":"),
              pass.mean_in_all_frames_ns);
  }
  return parts;
}

}  // namespace

std::vector<std::string> describe_where_time_goes(const Summary& summary) {
  std::vector<std::string> lines = {frame_line(summary)};
  const auto add = [&lines](std::string_view what, Parts parts) {
    constexpr std::size_t room = 75;
    const std::string text = parts.text(room - what.size());
    if (!text.empty()) lines.push_back(fmt::format("{}: {}.", what, text));
  };
  add(summary.scopes.empty() ? "Scopes, mean ms" : "Scopes, mean ms of self time",
      scope_parts(summary));
  add("Functions, mean ms of self time", function_parts(summary));
  add(summary.gpu && summary.gpu->timed_every_pass ? "GPU passes, mean ms"
                                                   : "GPU passes, mean ms when timed",
      pass_parts(summary));
  add("Phases, mean ms", phase_parts(summary));
  return lines;
}

}  // namespace frameledger::analysis
