#include "analysis/write/badges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace frameledger::analysis {
namespace {

constexpr double radius = 8;
constexpr double over_pin = 14;
/// What one badge takes. The width is in percent of a phone's graph.
constexpr double width = 6;
constexpr double height = 2 * radius + 1;

/// The nearest free place that is no lower.
Badge place_of(const Badge& badge, const std::vector<Badge>& placed) {
  Badge best{badge.finding, badge.x, badge.y - over_pin};
  double least = HUGE_VAL;
  for (int up = 0; badge.y - over_pin - up * height >= radius; ++up) {
    for (int aside = -100; aside <= 100; ++aside) {
      const Badge place{badge.finding, badge.x + aside, badge.y - over_pin - up * height};
      const bool is_taken = std::any_of(placed.begin(), placed.end(), [&place](const Badge& other) {
        return std::abs(other.x - place.x) < width && std::abs(other.y - place.y) < height;
      });
      const double distance = up + 3 * std::abs(aside) / width;
      if (is_taken || place.x < 0 || place.x > 100 || distance >= least) continue;
      least = distance;
      best = place;
    }
  }
  return best;
}

}  // namespace

std::string badges_svg(const std::vector<Badge>& badges) {
  std::vector<Badge> placed;
  std::string ties;
  std::string svg;
  for (const Badge& badge : badges) {
    const Badge place = place_of(badge, placed);
    placed.push_back(place);
    ties += fmt::format(R"(<line class="tie" x1="{:.2f}%" y1="{:.0f}" x2="{:.2f}%" y2="{:.0f}"/>)",
                        badge.x, badge.y, place.x, place.y);
    svg += fmt::format(
        R"(<a class="badge{}" href="#{}"><svg x="{:.2f}%" y="{:.0f}"><circle r="{}"/><text y="4">{}</text></svg></a>)",
        badge.finding->kind == Finding::Kind::hitches ? " hitch" : "", badge.finding->id(), place.x,
        place.y, radius, badge.finding->number);
  }
  return ties + svg;
}

}  // namespace frameledger::analysis
