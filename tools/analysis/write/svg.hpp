// Parts that the charts share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frameledger::analysis {

/// Printable text as HTML text or an attribute's value. Text of over `most_bytes` loses its middle.
std::string html_text(std::string_view text, std::size_t most_bytes = 1000);

/// A round step that takes about `steps` steps to reach `range`.
double round_step(double range, int steps);

/// A label under a chart, `percent` of the way along.
struct Tick {
  double percent = 0;
  std::string label;
};
std::vector<Tick> even_ticks(double first, double last, std::string_view unit);
std::string ticks_svg(const std::vector<Tick>& ticks, double y);

/// A labelled bar in a lane. Its texts are printable.
struct PlacedBar {
  std::string style;  ///< Classes of the style sheet.
  double left = 0;    ///< Percent of the width.
  double right = 0;
  std::size_t lane = 0;
  std::string name;
  std::string figure;  ///< Shown whole or not at all, since a number that is cut is a wrong one.
  std::string detail;  ///< Shown only under the pointer.
};
std::string bar_html(const PlacedBar& bar);
/// The box that holds such bars.
std::string lanes_html(std::size_t lanes, const std::string& bars);

/// `style` is a class of the style sheet, which gives the colour.
std::string legend_entry(std::string_view style, std::string_view text);

}  // namespace frameledger::analysis
