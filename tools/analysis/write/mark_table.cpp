#include "analysis/write/mark_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/text.hpp"
#include "analysis/write/findings.hpp"

namespace frameledger::analysis {
namespace {

const Hitch* longest_hitch_before(const Summary& summary, const Mark& mark) {
  constexpr std::int64_t reach_ns = 5'000'000'000;
  const Hitch* worst = nullptr;
  for (const Hitch& hitch : summary.hitches) {
    const std::int64_t start_ns = summary.capture.start_ns[hitch.row];
    if (start_ns > mark.at_ns || start_ns + hitch.interval_ns < mark.at_ns - reach_ns) continue;
    if (worst == nullptr || hitch.interval_ns > worst->interval_ns) worst = &hitch;
  }
  return worst;
}

/// What a mark points at, and how long that kept the player waiting.
struct Marked {
  std::int64_t ns = 0;
  std::string text;
};

/// A mark that comes long after the last frame is about that wait, and no earlier hitch.
Marked what_is_marked(const Summary& summary, const Mark& mark) {
  constexpr double least_wait_ns = 0.5e9;  // a growing capture lags by less
  constexpr double least_wait_frames = 10;
  const Capture& capture = summary.capture;
  const std::int64_t wait_ns = mark.at_ns - capture.start_ns.back() - capture.interval_ns().back();
  const auto wait = static_cast<double>(wait_ns);
  if (wait >= least_wait_ns &&
      wait >= least_wait_frames * capture.elapsed_ns() / static_cast<double>(capture.frames())) {
    return {wait_ns, fmt::format("{:.1f} s after the last frame", wait / 1e9)};
  }
  const Hitch* hitch = longest_hitch_before(summary, mark);
  if (hitch == nullptr) return {0, "none"};
  return {hitch->interval_ns,
          fmt::format("frame {}, {} ms: {}", capture.first_frame + hitch->row,
                      format_ms(static_cast<double>(hitch->interval_ns)), describe_blame(*hitch))};
}

std::span<const Mark> last_marks(const Capture& capture, std::size_t most) {
  return std::span(capture.marks).last(std::min(most, capture.marks.size()));
}

}  // namespace

Table mark_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Marks", {"name", "at s", "the longest hitch in the 5 s before"}, 1};
  const std::vector<Mark>& marks = summary.capture.marks;
  for (const Mark& mark : last_marks(summary.capture, most_rows)) {
    table.rows.push_back({{printable(mark.label()), fmt::format("{:.2f}", mark.seconds()),
                           what_is_marked(summary, mark).text}});
  }
  if (marks.size() > most_rows) {
    table.notes.push_back(fmt::format("These are the last {} of {} marks. --json lists them all.",
                                      most_rows, marks.size()));
  }
  return table;
}

std::vector<std::string> describe_marks(const Summary& summary, std::size_t most) {
  std::multimap<std::int64_t, std::string, std::greater<>> by_length;
  for (const Mark& mark : last_marks(summary.capture, most)) {
    const Marked marked = what_is_marked(summary, mark);
    by_length.emplace(marked.ns, fmt::format("{} at {:.2f} s: {}", printable(mark.label()),
                                             mark.seconds(), marked.text));
  }
  std::vector<std::string> lines;
  lines.reserve(by_length.size());
  for (auto& entry : by_length) lines.push_back(std::move(entry.second));
  return lines;
}

std::string describe_trigger(const Summary& summary) {
  const Capture& capture = summary.capture;
  const std::optional<std::size_t> row = trigger_row(capture);
  if (!row) return "";
  const Hitch* hitch = hitch_at(summary, *row);
  return fmt::format("Frame {}, of {} ms, set off the flight recorder{}.",
                     capture.first_frame + *row,
                     format_ms(static_cast<double>(capture.interval_ns()[*row])),
                     hitch != nullptr ? ": " + describe_blame(*hitch) : "");
}

}  // namespace frameledger::analysis
