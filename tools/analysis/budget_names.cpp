#include "analysis/budget_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/coverage.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::vector<Figure> cpu_and_gpu_figures(const Summary& summary) {
  std::vector<Figure> figures = summary.phases;
  std::erase_if(figures, [](const Figure& phase) { return phase.is_never_marked(); });
  if (summary.account) figures.push_back({"cpu_work", summary.account->work});
  if (summary.gpu && summary.gpu->busy) figures.push_back({"gpu", *summary.gpu->busy});
  figures.insert(figures.end(), summary.details.begin(), summary.details.end());
  return figures;
}

std::span<const ZoneSummary> passes_of(const Summary& summary) {
  return summary.gpu ? std::span(summary.gpu->passes) : std::span<const ZoneSummary>();
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = costs[i];
      costs[i] = std::min({replaced, costs[i] + 1, costs[i - 1] + 1});
    }
  }
  return costs.back();
}

/// Nothing unless one holds the other, or they differ in a few letters.
std::optional<std::size_t> distance_if_near(std::string_view a, std::string_view b) {
  constexpr std::size_t longest_to_spell = 64;
  if (a.size() > b.size()) std::swap(a, b);
  const std::size_t extra = b.size() - a.size();
  if (a.size() >= 3 && b.find(a) != std::string_view::npos) return extra;
  const std::size_t most = std::min<std::size_t>(3, b.size() / 3);
  if (extra > most || b.size() > longest_to_spell) return std::nullopt;
  const std::size_t distance = edit_distance(a, b);
  return distance <= most ? std::optional(distance) : std::nullopt;
}

/// Quoted, the nearest first.
std::vector<std::string> nearest_names(const Summary& summary, std::string_view name) {
  for (const std::string_view kind : figure_kinds) name = without_prefix(name, kind);
  name.remove_prefix(name.rfind('>') + 1);
  const std::string wanted = to_lower(name);
  std::set<std::pair<std::size_t, std::string_view>> near;
  const auto consider = [&](std::string_view known) {
    if (const auto distance = distance_if_near(wanted, to_lower(known))) {
      near.emplace(*distance, known);
    }
  };
  for (const Figure& figure : cpu_and_gpu_figures(summary)) consider(figure.name);
  for (const Figure& counter : summary.counters) consider(counter.name);
  for (const std::span<const ZoneSummary> zones : {passes_of(summary), std::span(summary.scopes)}) {
    for (const ZoneSummary& each : zones) {
      if (each.zone->depth > 0) consider(each.zone->name);
    }
  }
  std::vector<std::string> names;
  for (const auto& entry : near) {
    if (names.size() < 3) names.push_back("'" + printable(entry.second) + "'");
  }
  return names;
}

/// A name may hold a colon, so what follows one is taken for a statistic only once the whole is
/// known to be no name.
std::optional<std::string_view> unknown_statistic(const Summary& summary, std::string_view name) {
  const std::size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view stem = name.substr(0, colon);
  const std::string_view last = name.substr(colon + 1);
  if (std::ranges::count(figure_kinds, stem) > 0) return std::nullopt;
  const bool is_percentile = last.starts_with('p') && to_decimal(last.substr(1));
  if (!is_percentile && figures_called(summary, stem).empty()) return std::nullopt;
  return last;
}

}  // namespace

std::vector<NamedFigure> figures_called(const Summary& summary, std::string_view name) {
  const Capture& capture = summary.capture;
  const std::string_view phase_name = without_prefix(name, "phase");
  const std::string_view scope_name = without_prefix(name, "scope");
  std::vector<NamedFigure> found;
  bool has_phase = false;
  bool has_scope_column = false;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) {
    const bool is_scope = figure.name.starts_with("scope_");
    if (figure.name != phase_name && !(is_scope && figure.name.substr(6) == scope_name)) continue;
    found.push_back({is_scope ? FigureSource::scope_column : FigureSource::phase, figure});
    (is_scope ? has_scope_column : has_phase) = true;
  }
  for (const ZoneSummary& pass : passes_of(summary)) {
    if (ends_path(without_prefix(name, "pass"), capture.passes.path_of(*pass.zone))) {
      found.push_back({FigureSource::pass, {pass.zone->name, pass.per_frame}, &pass});
    }
  }
  for (const ZoneSummary& scope : summary.scopes) {
    const Zone& zone = *scope.zone;
    // A registered scope's column is exact in every frame, and so is that of a phase's own calls.
    if (zone.depth == 0 || (zone.is_named() ? has_scope_column : has_phase)) continue;
    if (!ends_path(scope_name, capture.scopes.path_of(zone))) continue;
    found.push_back({zone.track == 0 ? FigureSource::scope : FigureSource::other_thread,
                     {zone.name, scope.per_frame},
                     &scope});
  }
  for (const Figure& counter : summary.counters) {
    if (counter.name == without_prefix(name, "counter")) {
      found.push_back({FigureSource::counter, counter});
    }
  }
  return found;
}

std::exception_ptr refusal_of(const Summary& summary, const Budget& budget) {
  if (const auto statistic = unknown_statistic(summary, budget.name)) {
    return std::make_exception_ptr(
        UsageError(fmt::format("--budget {}: {} is not a statistic. Use mean, p50, p99 or max.",
                               quote_cell(budget.name), quote_cell(*statistic))));
  }
  std::string text =
      fmt::format("{}: nothing called {} was measured, so its budget cannot be checked. ",
                  summary.capture.path, quote_cell(budget.name));
  for (const char* count : {"columns_refused", "cpu_names_dropped", "cpu_spans_dropped"}) {
    if (const auto lost = describe_count(summary.capture, count, "It may have found no room")) {
      text += *lost + ". ";
      break;
    }
  }
  if (const std::vector<std::string> near = nearest_names(summary, budget.name); !near.empty()) {
    return std::make_exception_ptr(
        Error(fmt::format("{}Did you mean {}?", text, fmt::join(near, " or "))));
  }
  std::vector<std::string> known;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) known.push_back(printable(figure.name));
  if (!passes_of(summary).empty() || !summary.scopes.empty() || !summary.counters.empty()) {
    known.emplace_back("or a pass, scope or counter that `analyze` lists");
  }
  return std::make_exception_ptr(
      Error(fmt::format("{}Name one of: {}.", text, fmt::join(known, ", "))));
}

}  // namespace frameledger::analysis
