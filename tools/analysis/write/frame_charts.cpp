// Passes, and single frames, as bars.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/svg.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t worst_frames = 5;
constexpr std::size_t most_spans_a_frame = 80;
constexpr std::size_t most_lanes = 12;
constexpr double lane_height = 22;

/// A bar from `left` to `right` percent. Its label is cut at its end, and a number that is cut
/// would be a wrong one, so only a wide bar shows its time.
std::string bar(std::string_view style, double left, double right, std::size_t lane,
                std::string_view name, double ns) {
  const double width = std::max(0.15, std::min(right, 100.0) - std::max(left, 0.0));
  const std::string label = html_text(printable(name));
  const std::string title = fmt::format("{}: {} ms", label, format_ms(ns));
  const bool title_fits = width >= 2.6 * static_cast<double>(title.size());
  return fmt::format(
      R"(<svg class="bar {}" x="{:.2f}%" y="{}" width="{:.2f}%" height="{}"><title>{}</title>)"
      R"(<rect width="100%" height="100%"/>{}</svg>)",
      style, std::max(left, 0.0), static_cast<double>(lane) * lane_height, width, lane_height - 2,
      title,
      width >= 6 ? fmt::format(R"(<text x="4" y="14">{}</text>)", title_fits ? title : label) : "");
}

std::string lane_label(std::size_t lane, std::string_view text) {
  return fmt::format(R"(<text x="-6" y="{}" text-anchor="end">{}</text>)",
                     static_cast<double>(lane) * lane_height + 14, text);
}

/// For each row, its own spans, and those of other frames that are known to run during it.
std::vector<std::vector<Span>> spans_during(const Capture& capture,
                                            const std::vector<std::size_t>& rows) {
  std::vector<bool> is_calibrated;
  for (const Zone& pass : capture.passes.zones) {
    is_calibrated.push_back(capture.is_calibrated(pass.track));
  }
  struct Frame {
    std::int64_t row, start_ns, end_ns;
  };
  std::vector<Frame> frames(rows.size());
  std::transform(rows.begin(), rows.end(), frames.begin(), [&capture](std::size_t row) {
    return Frame{static_cast<std::int64_t>(row), capture.start_ns[row],
                 capture.start_ns[row] + capture.interval_ns()[row]};
  });
  std::vector<std::vector<Span>> found(rows.size());
  for (const Span& span : capture.passes.spans) {
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const bool overlaps = span.end_ns() > frames[i].start_ns &&
                            span.start_ns < frames[i].end_ns && is_calibrated[span.zone];
      if (span.row == frames[i].row || overlaps) found[i].push_back(span);
    }
  }
  return found;
}

struct GpuBar {
  std::pair<std::int64_t, int> lane;  ///< Queue and depth.
  std::string name;
  double start_ns = 0;  ///< From the start of the CPU's frame.
  double duration_ns = 0;
  bool is_own = true;
};

std::vector<GpuBar> gpu_bars(const Capture& capture, std::size_t row,
                             const std::vector<Span>& spans) {
  const auto duration_of = [](const Span& span) { return span.duration_ns; };
  // A queue that is not calibrated is drawn from the start of the frame.
  std::map<std::int64_t, std::int64_t> origins_ns;
  for (const Span& span : spans) {
    const auto entry =
        origins_ns.try_emplace(capture.passes.zone_of(span).track, span.start_ns).first;
    entry->second = std::min(entry->second, span.start_ns);
  }
  std::vector<GpuBar> bars;
  for (const Span* span : largest(spans, most_spans_a_frame, duration_of)) {
    const Zone& pass = capture.passes.zone_of(*span);
    const std::size_t its_row = span->row;
    const std::int64_t origin_ns =
        capture.is_calibrated(pass.track) ? capture.start_ns[row] : origins_ns[pass.track];
    bars.push_back(
        {{pass.track, pass.depth},
         pass.depth == 0 ? fmt::format("frame {}", capture.first_frame + its_row) : pass.name,
         static_cast<double>(span->start_ns - origin_ns),
         static_cast<double>(duration_of(*span)),
         its_row == row});
  }
  if (spans.empty() && !capture.gpu_busy_ns.empty() && capture.gpu_busy_ns[row] != absent) {
    bars.push_back({{0, 0}, "busy", 0, static_cast<double>(capture.gpu_busy_ns[row])});
  }
  return bars;
}

std::string frame_chart(const Summary& summary, std::size_t row, const std::vector<Span>& spans) {
  const Capture& capture = summary.capture;
  const std::vector<GpuBar> bars = gpu_bars(capture, row, spans);
  const auto interval_ns = static_cast<double>(capture.interval_ns()[row]);
  double length_ns = std::max(1.0, interval_ns);
  std::map<std::pair<std::int64_t, int>, std::size_t> lanes;
  for (const GpuBar& each : bars) {
    if (each.is_own) length_ns = std::max(length_ns, each.start_ns + each.duration_ns);
    lanes[each.lane] = 0;
  }

  std::string svg = lane_label(0, "CPU");
  double left = 0;
  for (const TimeColumn& phase : capture.parts()) {
    const auto ns = static_cast<double>((*phase.values)[row]);
    if (ns > 0) svg += bar(phase.name, left, left + 100 * ns / length_ns, 0, phase.name, ns);
    left += 100 * ns / length_ns;
  }
  std::size_t lane_count = 1;
  for (auto& [key, lane] : lanes) {
    if (lane_count == most_lanes) break;
    lane = lane_count++;
    if (key.second == 0)
      svg += lane_label(lane, key.first == 0 ? "GPU" : fmt::format("GPU {}", key.first));
  }
  for (const GpuBar& each : bars) {
    if (lanes[each.lane] == 0) continue;
    svg += bar(each.is_own ? "gpu" : "other", 100 * each.start_ns / length_ns,
               100 * (each.start_ns + each.duration_ns) / length_ns, lanes[each.lane], each.name,
               each.duration_ns);
  }
  const double bottom = static_cast<double>(lane_count) * lane_height;
  svg += ticks_svg(even_ticks(0, to_ms(length_ns), "ms"), bottom);

  const auto hitch = std::find_if(summary.hitches.begin(), summary.hitches.end(),
                                  [row](const Hitch& each) { return each.row == row; });
  return fmt::format(
      R"(<figure><h3>Frame {0}: {1} ms <small>{2}</small></h3>)"
      R"(<svg class="plot" role="img" aria-label="Where the time of frame {0} went" height="{3}">{4}</svg></figure>)",
      capture.first_frame + row, format_ms(interval_ns),
      hitch != summary.hitches.end() ? html_text(describe_blame(*hitch)) : "", bottom + 22, svg);
}

}  // namespace

std::string pass_chart(const GpuSummary& gpu) {
  const auto shown =
      largest(gpu.passes, 16, [](const ZoneSummary& pass) { return pass.per_frame.mean; });
  double longest_ns = 1;
  for (const ZoneSummary* pass : shown) {
    longest_ns =
        std::max({longest_ns, pass->per_frame.mean, static_cast<double>(pass->per_frame.p99)});
  }
  std::string html = R"(<figure><div class="bars">)";
  for (const ZoneSummary* pass : shown) {
    html += fmt::format(
        R"(<span>{0}</span><svg role="img" aria-label="mean {1} ms" height="14">)"
        R"(<rect class="other" width="{2:.2f}%" height="14"/><rect class="gpu" width="{3:.2f}%" height="14"/></svg>)"
        R"(<span>{1} ms</span>)",
        html_text(printable(pass->zone->name)), format_ms(pass->per_frame.mean),
        100 * static_cast<double>(pass->per_frame.p99) / longest_ns,
        100 * pass->per_frame.mean / longest_ns);
  }
  return html + R"(</div><p class="legend">)" + legend_entry("gpu", "mean") +
         legend_entry("other", "p99") + "</p></figure>";
}

std::string worst_frame_charts(const Summary& summary) {
  const Capture& capture = summary.capture;
  std::vector<std::size_t> rows = summary.slowest_rows;
  rows.resize(std::min(rows.size(), worst_frames));
  const std::vector<std::vector<Span>> spans = spans_during(capture, rows);
  std::string html;
  for (std::size_t i = 0; i < rows.size(); ++i) html += frame_chart(summary, rows[i], spans[i]);

  std::string note = "A CPU bar shows the total of each phase, not the order of the calls.";
  if (summary.gpu) {
    const auto& queues = summary.gpu->queues;
    const bool is_calibrated =
        !queues.empty() && std::all_of(queues.begin(), queues.end(), [&](const ZoneSummary& queue) {
          return capture.is_calibrated(queue.zone->track);
        });
    note += is_calibrated
                ? " GPU work lies where it ran, and that of other frames is paler."
                : " GPU work with no calibrated clock is drawn from 0: only its lengths are known.";
  }
  return html + R"(<p class="note">)" + note + "</p>";
}

}  // namespace frameledger::analysis
