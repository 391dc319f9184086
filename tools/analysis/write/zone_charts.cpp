// Each pass, scope and counter with a small graph over time.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t slices = 100;
constexpr int height = 24;
constexpr std::size_t most_graphs = 100;

/// The mean and the highest value in each equal slice of the capture's time.
class Graph {
 public:
  explicit Graph(const Capture& capture, double length_ns)
      : capture_(&capture), slices_a_ns_(slices / length_ns) {}

  /// A frame that was kept only because it was slow does not count towards the mean.
  void add(std::size_t row, std::int64_t value, bool is_fair = true) {
    if (value < 0) return;
    const std::int64_t start_ns = capture_->start_ns[row] - capture_->start_ns[0];
    const std::size_t last = slice_of(start_ns + capture_->interval_ns()[row] - 1);
    for (std::size_t i = slice_of(start_ns); i <= last; ++i) {
      slices_[i].max = std::max(slices_[i].max, value);
      slices_[i].sum += is_fair ? static_cast<double>(value) : 0;
      slices_[i].samples += is_fair ? 1 : 0;
    }
  }

  std::string svg(std::string_view style) const {
    double top = 0;
    // A steady value lies half way up.
    double sum = 0;
    double samples = 0;
    for (const Totals& slice : slices_) {
      top = std::max(top, static_cast<double>(slice.max));
      sum += slice.sum;
      samples += static_cast<double>(slice.samples);
    }
    top = std::max(top, 2 * share(sum, samples));
    return fmt::format(
        R"(<svg class="graph {}" viewBox="0 0 {} {}" preserveAspectRatio="none" aria-hidden="true">)"
        R"(<path class="peak" d="{}"/><path d="{}"/></svg>)",
        style, slices, height, outline(top, [](const Totals& of) { return double(of.max); }),
        outline(top, [](const Totals& of) { return of.mean(); }));
  }

 private:
  std::size_t slice_of(std::int64_t ns) const {
    return static_cast<std::size_t>(
        std::clamp(static_cast<double>(ns) * slices_a_ns_, 0.0, slices - 1.0));
  }

  template <class Value>
  std::string outline(double top, Value value) const {
    std::string path = fmt::format("M0 {}", height);
    int last = height;
    for (std::size_t i = 0; i < slices; ++i) {
      const int y = height - static_cast<int>(std::ceil(height * share(value(slices_[i]), top)));
      if (y != std::exchange(last, y)) path += fmt::format("H{}V{}", i, y);
    }
    return path + fmt::format("H{}V{}Z", slices, height);
  }

  const Capture* capture_;
  double slices_a_ns_;
  std::array<Totals, slices> slices_{};
};

/// `part` is the length of the bar under the name, from 0 to 1.
std::string row_html(std::string_view name, int depth, double part, const std::string& graph,
                     const std::string& mean, const std::string& max) {
  return fmt::format(
      R"(<tr><td class="text" style="--part:{:.1f}%;padding-left:{:.1f}em">{}</td><td>{}</td>)"
      "<td>{}</td><td>{}</td></tr>\n",
      100 * part, 0.4 + 0.8 * std::clamp(depth - 1, 0, 6), html_text(printable(name), 100), graph,
      mean, max);
}

std::string table_html(std::string_view unit, const std::string& rows) {
  if (rows.empty()) return "";
  return fmt::format(R"(<table class="graphs"><thead><tr><th class="text">{}</th>)"
                     R"(<th class="text">over time</th><th>mean</th><th>max</th></tr></thead>)"
                     "<tbody>{}</tbody></table>",
                     unit, rows);
}

std::map<const Zone*, Graph> graphs_of(const Capture& capture, const Zones& table,
                                       const std::vector<const ZoneSummary*>& shown) {
  const Graph blank(capture, drawn_length_ns(capture));
  std::map<const Zone*, Graph> graphs;
  for (const ZoneSummary* each : shown) {
    const Zone& zone = *each->zone;
    Graph& graph = graphs.emplace(&zone, blank).first->second;
    for (std::size_t i = 0; i < zone.row.size(); ++i) {
      graph.add(static_cast<std::size_t>(zone.row[i]), zone.frame_ns[i], zone.is_fair);
    }
  }
  std::vector<ZoneTime> times;
  for_each_group(std::span(table.spans), same_row, [&](std::span<const Span> frame) {
    if (std::none_of(frame.begin(), frame.end(), [](const Span& of) { return of.is_extra; }))
      return;
    Zones::sum_by_zone(frame, times);
    for (const ZoneTime& time : times) {
      const auto graph = graphs.find(&table.zones[time.zone]);
      if (graph != graphs.end()) graph->second.add(frame[0].row, time.ns, false);
    }
  });
  return graphs;
}

/// `track_name` heads the zones of each thread or queue.
template <class TrackName>
std::string zone_graphs(const Capture& capture, const Zones& table,
                        const std::vector<ZoneSummary>& zones, std::string_view style,
                        TrackName track_name) {
  auto shown = largest(zones, most_graphs, [](const ZoneSummary& zone) {
    return std::max(zone.mean_in_all_frames_ns, 0.01 * static_cast<double>(zone.per_frame.max));
  });
  const std::size_t left_out = zones.size() - shown.size();
  std::erase_if(shown, [](const ZoneSummary* each) { return each->zone->depth == 0; });
  const std::map<const Zone*, Graph> graphs = graphs_of(capture, table, shown);
  std::string rows;
  std::int64_t track = -1;
  double longest_ns = 0;
  for (const ZoneSummary* each : shown)
    longest_ns = std::max(longest_ns, each->mean_in_all_frames_ns);
  for (const ZoneSummary* each : shown) {
    const Zone& zone = *each->zone;
    if (std::exchange(track, zone.track) != zone.track) {
      rows += fmt::format(R"(<tr><th class="text" colspan="4">{}</th></tr>)",
                          html_text(track_name(track), 100));
    }
    rows += row_html(zone.name, zone.parent ? zone.depth : 1,
                     share(each->mean_in_all_frames_ns, longest_ns), graphs.at(&zone).svg(style),
                     format_ms(each->per_frame.mean), format_ms(double(each->per_frame.max)));
  }
  std::string html = table_html("ms in a frame that has it", rows);
  if (left_out > 0)
    html += fmt::format(R"(<p class="note">{} shorter ones are left out.</p>)", left_out);
  return html;
}

std::string column_graphs(const Capture& capture, const std::vector<TimeColumn>& columns,
                          bool are_times) {
  const Graph blank(capture, drawn_length_ns(capture));
  const auto figure = [are_times](double value) {
    return are_times ? format_ms(value)
                     : fmt::format("{:.{}f}", value, value == std::floor(value) ? 0 : 1);
  };
  std::string rows;
  for (const TimeColumn* column :
       largest(columns, most_graphs, [](const TimeColumn& of) { return totals(*of.values).max; })) {
    const Totals all = totals(*column->values);
    if (all.max == 0) continue;
    Graph graph = blank;
    for (std::size_t row = 0; row < capture.frames(); ++row) graph.add(row, (*column->values)[row]);
    rows += row_html(are_times ? without_prefix(column->name, "scope") : column->name, 0, 0,
                     graph.svg("cpu"), figure(all.mean()), figure(static_cast<double>(all.max)));
  }
  return table_html(are_times ? "ms a frame" : "count a frame", rows);
}

}  // namespace

std::string scope_graphs(const Summary& summary) {
  const Capture& capture = summary.capture;
  if (summary.scopes.empty()) return column_graphs(capture, capture.details(), true);
  return zone_graphs(capture, capture.scopes, summary.scopes, "cpu", [&](std::int64_t track) {
    return printable(capture.scope_tracks[static_cast<std::size_t>(track)]);
  });
}

std::string pass_graphs(const Summary& summary) {
  const Capture& capture = summary.capture;
  if (!summary.gpu) return "";
  return zone_graphs(capture, capture.passes, summary.gpu->passes, "gpu",
                     [&](std::int64_t queue) { return capture.queue_name(queue); });
}

std::string counter_graphs(const Summary& summary) {
  return column_graphs(summary.capture, summary.capture.frame_counters(), false);
}

}  // namespace frameledger::analysis
