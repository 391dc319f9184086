#include "analysis/write/mark_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::string describe_hitch_before(const Summary& summary, const Mark& mark) {
  constexpr std::int64_t reach_ns = 5'000'000'000;
  const Capture& capture = summary.capture;
  const Hitch* worst = nullptr;
  for (const Hitch& hitch : summary.hitches) {
    const std::int64_t start_ns = capture.start_ns[hitch.row];
    if (start_ns > mark.at_ns || start_ns + hitch.interval_ns < mark.at_ns - reach_ns) continue;
    if (worst == nullptr || hitch.interval_ns > worst->interval_ns) worst = &hitch;
  }
  if (worst == nullptr) return "none";
  return fmt::format("frame {}, {} ms: {}", capture.first_frame + worst->row,
                     format_ms(static_cast<double>(worst->interval_ns)), describe_blame(*worst));
}

}  // namespace

Table mark_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Marks", {"name", "at s", "the longest hitch in the 5 s before"}, 1};
  const std::vector<Mark>& marks = summary.capture.marks;
  for (const Mark& mark : std::span(marks).last(std::min(most_rows, marks.size()))) {
    table.rows.push_back({{printable(mark.label()), fmt::format("{:.2f}", mark.seconds()),
                           describe_hitch_before(summary, mark)}});
  }
  if (marks.size() > most_rows) {
    table.notes.push_back(fmt::format("These are the last {} of {} marks. --json lists them all.",
                                      most_rows, marks.size()));
  }
  return table;
}

}  // namespace frameledger::analysis
