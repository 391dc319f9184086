// Frame times over the capture, and how they are distributed.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/text.hpp"
#include "analysis/write/badges.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

constexpr double most_slices = 400;
constexpr double plot_top = 24;
constexpr double plot_height = 120;

/// Neighbouring frames that are drawn as one.
struct Slice {
  Rows rows;
  double left = 0;  ///< Percent of the width.
  double right = 100;
  Totals interval;
};

std::vector<Slice> slices_of(const Capture& capture, double first_ns, double length_ns) {
  std::vector<Slice> slices;
  const bool all_fit = static_cast<double>(capture.frames()) <= most_slices;
  double next_ns = 0;
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    const double start_ns = static_cast<double>(capture.start_ns[row]) - first_ns;
    // A frame as long as a slice has its own, or the mean would understate it.
    const bool is_long = static_cast<double>(capture.interval_ns()[row]) >= length_ns / most_slices;
    if (slices.empty() || start_ns >= next_ns ||
        (is_long && static_cast<double>(slices.size()) < 2 * most_slices)) {
      const double left = 100 * start_ns / length_ns;
      if (!slices.empty()) slices.back().right = left;
      slices.push_back({{row, row}, left});
      next_ns = start_ns + (all_fit ? 0 : length_ns / most_slices);
    }
    slices.back().rows.last = row + 1;
  }
  for (Slice& slice : slices) slice.interval = totals(capture.interval_ns(), slice.rows);
  return slices;
}

/// A path in steps over the slices, in a plot of 100 by 100. Negative heights leave a gap.
template <class Height>
std::string steps(const std::vector<Slice>& slices, Height height) {
  std::string path;
  bool is_drawing = false;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const double y = 100 - std::min(100.0, height(i));
    if (y <= 100) {
      path +=
          is_drawing ? fmt::format("V{:.2f}", y) : fmt::format("M{:.2f} {:.2f}", slices[i].left, y);
      path += fmt::format("H{:.2f}", slices[i].right);
    }
    is_drawing = y <= 100;
  }
  return path;
}

std::string area(std::string_view style, const std::string& outline) {
  return fmt::format(R"(<path class="{}" d="{}V100H0Z"/>)", style, outline);
}

std::string plot(const std::string& shapes, double height) {
  return fmt::format(
      R"(<svg y="{}" height="{}" viewBox="0 0 100 100" preserveAspectRatio="none">{}</svg>)",
      plot_top, height, shapes);
}

std::string grid_line(double y, std::string_view label) {
  return fmt::format(R"(<line class="grid" x2="100%" y1="{0:.1f}" y2="{0:.1f}"/>)"
                     R"(<text x="-6" y="{1:.1f}" text-anchor="end">{2}</text>)",
                     y, y + 4, label);
}

std::string figure(std::string_view description, double height, const std::string& svg,
                   const std::string& legend, const std::string& caption) {
  return fmt::format(
      R"(<figure><svg class="plot" role="group" aria-label="{}" height="{}">{}</svg>)"
      R"(<p class="legend">{}</p><figcaption>{}</figcaption></figure>)",
      description, plot_top + height + 22, svg, legend, caption);
}

/// Each phase is drawn as the area under it and all below it, the topmost first.
std::string stacked_phases(const Capture& capture, const std::vector<Slice>& slices, double top_ns,
                           std::string& legend) {
  std::vector<double> heights(slices.size());
  std::string shapes;
  for (const TimeColumn& layer : capture.parts()) {
    if (is_all_zero(*layer.values)) continue;
    for (std::size_t i = 0; i < slices.size(); ++i) {
      heights[i] += 100 * totals(*layer.values, slices[i].rows).mean() / top_ns;
    }
    shapes.insert(0, area(layer.name, steps(slices, [&](std::size_t i) { return heights[i]; })));
    legend += legend_entry(layer.name, layer.name);
  }
  return shapes;
}

/// The frame graph's scales.
struct Scales {
  double first_ns = 0;
  double length_ns = 1;
  double top_ns = 1;

  double x_of(std::int64_t ns) const {
    return std::clamp(100 * (static_cast<double>(ns) - first_ns) / length_ns, 0.0, 100.0);
  }
  double x_of_frame(const Capture& capture, std::size_t row) const {
    return x_of(capture.start_ns[row] + capture.interval_ns()[row] / 2);
  }
  double y_of(double ns) const { return plot_top + plot_height * (1 - std::min(1.0, ns / top_ns)); }
};

/// A line of fixed width up to a slow frame's time, so that none is too thin to see. A hitch has a
/// head.
std::string pin(const Capture& capture, const Scales& scales, std::size_t row, double foot_ns,
                bool is_hitch, const Finding* finding) {
  const auto ns = static_cast<double>(capture.interval_ns()[row]);
  const double x = scales.x_of_frame(capture, row);
  const double y = scales.y_of(ns);
  const bool has_cause =
      finding != nullptr && finding->cause.kind != Cause::Kind::unknown && finding->number > 0;
  std::string head = is_hitch || finding != nullptr ? R"(<circle r="3"/>)" : "";
  if (ns > scales.top_ns) head = R"(<path d="M-5 3H5L0 -6Z"/>)";
  if (finding != nullptr) head += R"(<circle class="reach" r="9"/>)";
  return fmt::format(
      R"(<{0} class="spike{1}"{2}><title>frame {3}: {4} ms{5}</title>)"
      R"(<line x1="{6:.2f}%" x2="{6:.2f}%" y1="{7:.0f}" y2="{8:.0f}"/><svg x="{6:.2f}%" y="{7:.0f}">{9}</svg></{0}>)",
      finding != nullptr ? "a" : "g", is_hitch ? " hitch" : "",
      finding != nullptr ? fmt::format(R"( href="#{}")", finding->id()) : "",
      capture.first_frame + row, format_ms(ns),
      has_cause ? ", " + html_text(finding->what, 80) : "", x, y,
      scales.y_of(std::min(ns, foot_ns)), head);
}

/// One for the longest hitch of each slice, or else for a frame that stands out in it.
std::string pins(const Summary& summary, const std::vector<Slice>& slices, const Scales& scales,
                 const std::vector<Finding>& findings) {
  const Capture& capture = summary.capture;
  const std::vector<bool> is_hitch = mark_rows(summary.hitches, capture.frames());
  const auto usual_ns = static_cast<double>(summary.phases.front().statistics.p50);
  const auto rank = [&](std::size_t row) {
    return std::pair(bool(is_hitch[row]), capture.interval_ns()[row]);
  };
  std::string svg;
  for (const Slice& slice : slices) {
    std::size_t worst = slice.rows.first;
    for (std::size_t row = worst; row < slice.rows.last; ++row) {
      if (rank(row) > rank(worst)) worst = row;
    }
    const auto ns = static_cast<double>(capture.interval_ns()[worst]);
    if (!is_hitch[worst] && ns <= scales.top_ns && ns < 1.5 * slice.interval.mean()) continue;
    const Finding* finding = finding_for(findings, worst);
    if (finding != nullptr && finding->row == worst && finding->number > 0) continue;
    svg += pin(capture, scales, worst, std::min(usual_ns, slice.interval.mean()), is_hitch[worst],
               finding);
  }
  std::vector<Badge> badges;
  for (const Finding& finding : findings) {
    if (finding.number == 0 || !finding.is_here()) continue;
    svg += pin(capture, scales, finding.row, usual_ns, is_hitch[finding.row], &finding);
    badges.push_back({&finding, scales.x_of_frame(capture, finding.row),
                      scales.y_of(static_cast<double>(capture.interval_ns()[finding.row]))});
  }
  return svg + badges_svg(badges);
}

/// A moment that has a name.
struct Flag {
  double x = 0;
  std::string name;        ///< Printable.
  std::size_t others = 0;  ///< That are too near to draw.
};

std::vector<Flag> flags_of(const Capture& capture, const Scales& scales) {
  std::vector<Flag> flags;
  for (const Mark& mark : capture.marks) {
    const double x = scales.x_of(mark.at_ns);
    if (!flags.empty() && x - flags.back().x < 1.5) {
      ++flags.back().others;
    } else {
      flags.push_back({x, printable(mark.label())});
    }
  }
  if (const auto row = trigger_row(capture)) {
    const double x = scales.x_of_frame(capture, *row);
    flags.insert(std::find_if(flags.begin(), flags.end(), [x](const Flag& of) { return of.x > x; }),
                 {x, "trigger"});
  }
  return flags;
}

/// The names go above the graph. Each lies after its line, if there is room.
std::string flag_names(const std::vector<Flag>& flags) {
  std::string html;
  double taken = 0;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Flag& flag = flags[i];
    const double before = flag.x - taken;
    const double after = i + 1 == flags.size() ? 100 - flag.x : (flags[i + 1].x - flag.x) / 2;
    const bool goes_left = after < 20 && before > after;
    taken = goes_left ? flag.x : flag.x + after;
    html += fmt::format(
        R"(<span class="{0}" style="{1}:{2:.2f}%;max-width:{3:.2f}%" title="{4}{5}">{4}{5}</span>)",
        goes_left ? "before" : "after", goes_left ? "right" : "left",
        goes_left ? 100 - flag.x : flag.x, goes_left ? before : after, html_text(flag.name, 60),
        flag.others > 0 ? fmt::format(" and {} more", flag.others) : "");
  }
  return flags.empty() ? "" : R"(<div class="flags">)" + html + "</div>";
}

}  // namespace

double drawn_length_ns(const Capture& capture) {
  return std::max(1.0, static_cast<double>(totals(capture.start_ns).max - capture.start_ns[0] +
                                           capture.interval_ns()[capture.frames() - 1]));
}

double frame_graph_top_ns(const Summary& summary) {
  // One long stall must not flatten all the other frames.
  const Statistics& interval = summary.phases.front().statistics;
  const std::int64_t top = std::min(interval.max, std::max(5 * interval.p50, 2 * interval.p99));
  return std::max(1000.0, 1.04 * static_cast<double>(top));
}

std::string frame_graph(const Summary& summary, double top_ns,
                        const std::vector<Finding>& findings) {
  const Capture& capture = summary.capture;
  const auto first_ns = static_cast<double>(capture.start_ns[0]);
  const double length_ns = drawn_length_ns(capture);
  const Scales scales{first_ns, length_ns, top_ns};
  const std::vector<Slice> slices = slices_of(capture, first_ns, length_ns);

  std::string legend;
  std::string shapes = area("longest", steps(slices, [&](std::size_t i) {
                              return 100 * static_cast<double>(slices[i].interval.max) / top_ns;
                            }));
  shapes += stacked_phases(capture, slices, top_ns, legend);
  if (!capture.gpu_busy_ns.empty()) {
    shapes += fmt::format(R"(<path class="line" d="{}"/>)", steps(slices, [&](std::size_t i) {
                            const Totals busy = totals(capture.gpu_busy_ns, slices[i].rows);
                            return busy.samples > 0 ? 100 * busy.mean() / top_ns : -1;
                          }));
    legend += legend_entry("line", "GPU busy");
  }

  std::string svg = plot(shapes, plot_height);
  const double step_ms = round_step(to_ms(top_ns), 4);
  for (int i = 0; i * step_ms <= to_ms(top_ns); ++i) {
    svg += grid_line(plot_top + plot_height * (1 - i * step_ms / to_ms(top_ns)),
                     fmt::format("{:g}", i * step_ms));
  }
  svg += R"(<text x="-6" y="10" text-anchor="end">ms</text>)";
  const std::vector<Flag> flags = flags_of(capture, scales);
  for (const Flag& flag : flags) {
    svg += fmt::format(R"(<line class="flag" x1="{0:.2f}%" x2="{0:.2f}%" y2="{1}"/>)", flag.x,
                       plot_top + plot_height);
  }
  svg += pins(summary, slices, scales, findings);
  svg += ticks_svg(even_ticks(first_ns / 1e9, (first_ns + length_ns) / 1e9, "s"),
                   plot_top + plot_height);

  if (slices.size() < capture.frames()) legend += legend_entry("longest", "longest frame");
  if (!summary.hitches.empty()) {
    legend += legend_entry("dot", findings.empty() ? "hitch" : "hitch (click for its timeline)");
  }
  std::string caption;
  const auto longest_ns = static_cast<double>(summary.phases.front().statistics.max);
  if (longest_ns > top_ns) {
    caption = fmt::format("Frames marked ▲ run off the scale, up to {} ms.", format_ms(longest_ns));
  }
  return flag_names(flags) +
         figure("Frame time over the capture, by phase", plot_height, svg, legend, caption);
}

std::string distribution_chart(const std::vector<const Summary*>& summaries) {
  constexpr std::size_t bins = 96;
  constexpr double height = 150;
  double low_ns = HUGE_VAL;
  double high_ns = 0;
  double most_frames = 0;
  for (const Summary* summary : summaries) {
    const Totals all = totals(summary->capture.interval_ns());
    low_ns = std::min(low_ns, std::max(1000.0, static_cast<double>(all.min)) / 1.1);
    high_ns = std::max(high_ns, std::max(1000.0, static_cast<double>(all.max)) * 1.1);
    most_frames = std::max(most_frames, static_cast<double>(all.samples));
  }
  // Both scales are logarithmic, so that a single stall shows beside a million even frames.
  const double range = std::log(high_ns / low_ns);
  const auto x_of = [=](double ns) {
    return 100 * std::log(std::max(ns, low_ns) / low_ns) / range;
  };
  const auto height_of = [=](double part) {
    return std::max(0.0, 100 * (1 + std::log(part) / std::log(3 * most_frames)));
  };
  std::vector<Slice> slices(bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    slices[bin] = {
        {}, 100.0 * static_cast<double>(bin) / bins, 100.0 * static_cast<double>(bin + 1) / bins};
  }

  std::string shapes;
  for (const Summary* summary : summaries) {
    std::vector<double> counts(bins);
    for (const std::int64_t ns : summary->capture.interval_ns()) {
      counts[std::min(bins - 1,
                      static_cast<std::size_t>(x_of(static_cast<double>(ns)) * bins / 100))] += 1;
    }
    const std::string outline = steps(slices, [&](std::size_t bin) {
      return counts[bin] > 0
                 ? height_of(counts[bin] / static_cast<double>(summary->capture.frames()))
                 : 0;
    });
    shapes += summary != summaries.front()
                  ? fmt::format(R"(<path class="line" d="{}"/>)", outline)
                  : area(summaries.size() == 1 ? "interval" : "wait", outline);
  }

  std::string svg = plot(shapes, height);
  const int decades_a_line = most_frames > 1e4 ? 2 : 1;
  for (int decade = 0; height_of(std::pow(10, -decade)) > 0; decade += decades_a_line) {
    svg += grid_line(plot_top + height * (1 - height_of(std::pow(10, -decade)) / 100),
                     decade < 6 ? fmt::format("{:g}%", std::pow(10, 2 - decade)) : "");
  }
  std::vector<Tick> ticks;
  for (double ms = to_ms(low_ns); ms < to_ms(high_ns);) {
    // The next round number that leaves room for its label.
    const double step = round_step(ms * std::min(1.0, range / 10), 1);
    ms = std::ceil(ms / step) * step;
    if (ms < to_ms(high_ns)) ticks.push_back({x_of(ms * 1e6), fmt::format("{:g} ms", ms)});
    ms *= std::exp(range / 6);
  }
  svg += ticks_svg(ticks, plot_top + height);
  return figure(
      "How the frame times are distributed", height, svg,
      summaries.size() == 1 ? "" : legend_entry("wait", "base") + legend_entry("line", "new"),
      "The share of frames at each frame time. Both scales are logarithmic, so a single "
      "slow frame shows.");
}

}  // namespace frameledger::analysis
