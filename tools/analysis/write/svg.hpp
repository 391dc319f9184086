// Parts that the charts share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frameledger::analysis {

/// Printable text as HTML text or an attribute's value.
std::string html_text(std::string_view text);

/// A round step that takes about `steps` steps to reach `range`.
double round_step(double range, int steps);

/// A label under a chart, `percent` of the way along.
struct Tick {
  double percent = 0;
  std::string label;
};
std::vector<Tick> even_ticks(double first, double last, std::string_view unit);
std::string ticks_svg(const std::vector<Tick>& ticks, double y);

/// `style` is a class of the style sheet, which gives the colour.
std::string legend_entry(std::string_view style, std::string_view text);

}  // namespace frameledger::analysis
