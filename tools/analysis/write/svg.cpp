#include "analysis/write/svg.hpp"

#include <fmt/format.h>

#include <cmath>

namespace frameledger::analysis {

std::string html_text(std::string_view text, std::size_t most_bytes) {
  if (text.size() > most_bytes) {
    const auto whole_letter_at = [text](std::size_t at) {
      while (at > 0 && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80) --at;
      return at;
    };
    return html_text(text.substr(0, whole_letter_at(most_bytes / 2)), most_bytes) + "…" +
           html_text(text.substr(whole_letter_at(text.size() - most_bytes / 2)), most_bytes);
  }
  std::string html;
  for (const char letter : text) {
    switch (letter) {
      case '&':
        html += "&amp;";
        break;
      case '<':
        html += "&lt;";
        break;
      case '>':
        html += "&gt;";
        break;
      case '"':
        html += "&quot;";
        break;
      default:
        html += letter;
    }
  }
  return html;
}

double round_step(double range, int steps) {
  const double rough = range / steps;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= rough) return factor * power;
  }
  return 10 * power;
}

std::vector<Tick> even_ticks(double first, double last, std::string_view unit) {
  std::vector<Tick> ticks;
  if (last <= first) return ticks;
  constexpr int most_steps = 6;
  const double step = round_step(last - first, most_steps);
  for (int i = 0; i <= most_steps; ++i) {
    const double value = (std::ceil(first / step) + i) * step;
    if (value > last) break;
    ticks.push_back({100 * (value - first) / (last - first), fmt::format("{:g}", value)});
  }
  if (!ticks.empty()) ticks.back().label += fmt::format(" {}", unit);
  return ticks;
}

std::string ticks_svg(const std::vector<Tick>& ticks, double y) {
  std::string svg;
  for (const Tick& tick : ticks) {
    const char* anchor = tick.percent < 4 ? "start" : tick.percent > 96 ? "end" : "middle";
    svg += fmt::format(R"(<line class="axis" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)"
                       R"(<text x="{0:.2f}%" y="{3}" text-anchor="{4}">{5}</text>)",
                       tick.percent, y, y + 4, y + 17, anchor, tick.label);
  }
  return svg;
}

std::string bar_html(const PlacedBar& bar) {
  constexpr double least_labelled_percent = 2.5;
  const double width = bar.right - bar.left;
  return fmt::format(
      R"(<div class="{}" style="left:{:.2f}%;width:{:.2f}%;--lane:{}" title="{}: {}{}{}">{}</div>)",
      bar.style, bar.left, width, bar.lane, html_text(bar.name, 120), bar.figure,
      bar.detail.empty() ? "" : " ", html_text(bar.detail, 120),
      width < least_labelled_percent
          ? ""
          : fmt::format("<span>{}</span> <span>{}</span>", html_text(bar.name, 80), bar.figure));
}

std::string lanes_html(std::size_t lanes, const std::string& bars) {
  return fmt::format(R"(<div class="lanes" style="--lanes:{}">{}</div>)", lanes, bars);
}

std::string legend_entry(std::string_view style, std::string_view text) {
  return fmt::format(R"(<span><i class="{}"></i>{}</span>)", style, html_text(text));
}

}  // namespace frameledger::analysis
