// Frame times over the capture, and how they are distributed.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

constexpr double most_slices = 400;
constexpr double plot_top = 18;
constexpr double plot_height = 220;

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
    if (slices.empty() || start_ns >= next_ns) {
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
  return fmt::format(R"(<figure><svg class="plot" role="img" aria-label="{}" height="{}">{}</svg>)"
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

/// A line of fixed width up to the longest frame of each slice, so that no spike is too thin to
/// see.
std::string spikes(const Capture& capture, const std::vector<Slice>& slices, double top_ns) {
  std::string svg;
  for (const Slice& slice : slices) {
    const auto longest_ns = static_cast<double>(slice.interval.max);
    const bool is_off_scale = longest_ns > top_ns;
    if (!is_off_scale && longest_ns < 1.5 * slice.interval.mean()) continue;
    std::size_t row = slice.rows.first;
    while (capture.interval_ns()[row] != slice.interval.max) ++row;
    const auto y_of = [top_ns](double ns) {
      return plot_top + plot_height * (1 - std::min(1.0, ns / top_ns));
    };
    const double x = (slice.left + slice.right) / 2;
    svg += fmt::format(
        R"(<g class="spike"><title>frame {}: {} ms</title><line x1="{:.2f}%" x2="{:.2f}%" y1="{:.1f}" y2="{:.1f}"/>)",
        capture.first_frame + row, format_ms(longest_ns), x, x, y_of(longest_ns),
        y_of(slice.interval.mean()));
    if (is_off_scale) {
      svg += fmt::format(
          R"(<svg x="{:.2f}%" y="{}" overflow="visible"><path d="M-5 0H5L0 -9Z"/></svg>)", x,
          plot_top);
    }
    svg += "</g>";
  }
  return svg;
}

}  // namespace

double timeline_top_ns(const Summary& summary) {
  // One long stall must not flatten all the other frames.
  const Statistics& interval = summary.phases.front().statistics;
  const std::int64_t top = std::min(interval.max, std::max(5 * interval.p50, 2 * interval.p99));
  return std::max(1000.0, 1.04 * static_cast<double>(top));
}

std::string timeline_chart(const Summary& summary, double top_ns) {
  const Capture& capture = summary.capture;
  const auto first_ns = static_cast<double>(capture.start_ns[0]);
  const double length_ns =
      std::max(1.0, static_cast<double>(totals(capture.start_ns).max - capture.start_ns[0] +
                                        capture.interval_ns()[capture.frames() - 1]));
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
  const double step_ms = round_step(to_ms(top_ns), 5);
  for (int i = 0; i * step_ms <= to_ms(top_ns); ++i) {
    svg += grid_line(plot_top + plot_height * (1 - i * step_ms / to_ms(top_ns)),
                     fmt::format("{:g}", i * step_ms));
  }
  svg += R"(<text x="-6" y="10" text-anchor="end">ms</text>)" + spikes(capture, slices, top_ns);
  svg += ticks_svg(even_ticks(first_ns / 1e9, (first_ns + length_ns) / 1e9, "s"),
                   plot_top + plot_height);

  std::string caption = "Each column is one frame.";
  if (slices.size() < capture.frames()) {
    legend += legend_entry("longest", "longest frame");
    caption = "Each column is the mean of its frames, under the longest of them.";
  }
  const auto longest_ns = static_cast<double>(summary.phases.front().statistics.max);
  if (longest_ns > top_ns) {
    caption +=
        fmt::format(" Frames marked ▲ run off the scale, up to {} ms.", format_ms(longest_ns));
  }
  return figure("Frame time over the capture, by phase", plot_height, svg, legend, caption);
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
