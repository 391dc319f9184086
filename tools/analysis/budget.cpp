#include "analysis/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/coverage.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::optional<double> pick(const Statistics& statistics, std::string_view name) {
  if (name == "mean") return to_ms(statistics.mean);
  if (name == "p50") return to_ms(statistics.p50);
  if (name == "p99") return to_ms(statistics.p99);
  if (name == "max") return to_ms(statistics.max);
  return std::nullopt;
}

std::vector<Figure> cpu_and_gpu_figures(const Summary& summary) {
  std::vector<Figure> figures = summary.phases;
  if (summary.account) figures.push_back({"cpu_work", summary.account->work});
  if (summary.gpu && summary.gpu->busy) figures.push_back({"gpu", *summary.gpu->busy});
  figures.insert(figures.end(), summary.details.begin(), summary.details.end());
  return figures;
}

/// Whether `name` is the zone's own, or the end of its path, as in `bloom>blur`.
bool is_called(const Zones& zones, const Zone& zone, std::string_view name) {
  if (name == zone.name) return true;
  if (!zone.parent || !name.ends_with(zone.name)) return false;
  name.remove_suffix(zone.name.size());
  for (const std::string_view mark : {" > ", ">"}) {
    if (!name.ends_with(mark)) continue;
    return is_called(zones, zones.zones[*zone.parent], name.substr(0, name.size() - mark.size()));
  }
  return false;
}

/// A maximum may lie in a frame where the figure has no sample. It cannot have grown by more than
/// that frame's whole GPU time did.
template <class HasSample>
std::optional<std::string> unseen_spike(const Summary& summary, const Statistics& figure,
                                        double limit_ms, HasSample has_sample) {
  const Capture& capture = summary.capture;
  const Column& frames = capture.gpu_frame_ns;
  if (frames.empty()) return std::nullopt;
  if (10 * summary.gpu->frame->samples <
      9 * (frames.size() - std::min<std::size_t>(8, frames.size()))) {
    return fmt::format("only {} of {} frames have GPU time", summary.gpu->frame->samples,
                       frames.size());
  }
  for (std::size_t row = 0; row < frames.size(); ++row) {
    const std::int64_t growth = frames[row] - summary.gpu->frame->p50;
    if (frames[row] == absent || to_ms(figure.p50 + growth) <= limit_ms) continue;
    if (has_sample(row)) continue;
    return fmt::format("it was not timed in frame {}, whose GPU time is {} ms over the usual",
                       capture.first_frame + row, format_ms(static_cast<double>(growth)));
  }
  return std::nullopt;
}

/// A figure that a budget names, and why it may not stand for the whole capture.
struct Measured {
  Statistics statistics;
  std::optional<std::string> doubt;
};

Measured measure_figure(const Summary& summary, const Budget& budget, const Figure& figure) {
  const Capture& capture = summary.capture;
  Measured measured{figure.statistics};
  if (figure.name == "gpu") {
    measured.doubt = gap_in_gpu_time(capture);
    if (measured.doubt || budget.statistic != "max") return measured;
    measured.doubt =
        unseen_spike(summary, figure.statistics, budget.limit_ms,
                     [&](std::size_t row) { return capture.gpu_busy_ns[row] != absent; });
  } else if (figure.name == "cpu_work" || figure.name == "submit" || is_blocking(figure.name)) {
    measured.doubt = gap_in_cpu_work(capture);
  }
  return measured;
}

Measured measure_pass(const Summary& summary, const Budget& budget, const ZoneSummary& pass) {
  const Capture& capture = summary.capture;
  const Zone& zone = *pass.zone;
  Measured measured{pass.per_frame, gap_in_passes(capture, zone.track)};
  if (measured.doubt || budget.statistic != "max") return measured;
  const bool rotates = capture.rotates_passes(zone.track);
  measured.doubt = unseen_spike(summary, pass.per_frame, budget.limit_ms, [&](std::size_t row) {
    const std::span<const Span> spans = capture.passes.spans_of(row);
    return std::any_of(spans.begin(), spans.end(), [&](const Span& span) {
      const Zone& timed = capture.passes.zone_of(span);
      return &timed == &zone || (!rotates && timed.depth > 0 && timed.track == zone.track);
    });
  });
  return measured;
}

/// Several, for a label that has several parents or queues.
std::vector<Measured> find(const Summary& summary, const Budget& budget) {
  std::string_view name = budget.name;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) {
    if (figure.name == name) return {measure_figure(summary, budget, figure)};
  }
  std::vector<Measured> found;
  if (!summary.gpu) return found;
  if (name.starts_with("pass:")) name.remove_prefix(5);
  for (const ZoneSummary& pass : summary.gpu->passes) {
    if (is_called(summary.capture.passes, *pass.zone, name)) {
      found.push_back(measure_pass(summary, budget, pass));
    }
  }
  return found;
}

[[noreturn]] void fail_unmeasured(const Summary& summary, const Budget& budget) {
  std::string known;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) known += printable(figure.name) + ", ";
  const bool has_passes = summary.gpu && !summary.gpu->passes.empty();
  throw Error(fmt::format(
      "{}: nothing called {} was measured, so its budget cannot be checked. "
      "Name one of: {}.",
      summary.capture.path, quote_cell(budget.name),
      has_passes ? known + "or a pass that `analyze` lists" : known.substr(0, known.size() - 2)));
}

}  // namespace

Budget parse_budget(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const auto limit_ms =
      equals == std::string_view::npos ? std::nullopt : to_decimal(text.substr(equals + 1));
  if (equals == 0 || !limit_ms || !std::isfinite(*limit_ms) || *limit_ms < 0) {
    throw UsageError(fmt::format(
        "--budget {}: write a name and milliseconds, as in interval=16.7 or shadow:max=2.",
        quote_cell(text)));
  }
  const std::string_view name = text.substr(0, equals);
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && pick({}, name.substr(colon + 1))) {
    return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1)), *limit_ms};
  }
  return {std::string(name), "p99", *limit_ms};
}

std::vector<BudgetResult> check_budgets(const Summary& summary,
                                        const std::vector<Budget>& budgets) {
  std::vector<BudgetResult> results;
  for (const Budget& budget : budgets) {
    const std::vector<Measured> found = find(summary, budget);
    if (found.empty()) fail_unmeasured(summary, budget);
    BudgetResult& result = results.emplace_back(BudgetResult{budget});
    for (const auto& [statistics, doubt] : found) {
      const double ms = pick(statistics, budget.statistic).value();
      result.measured_ms = std::max(result.measured_ms, ms);
      // The frames that were not seen could lower any figure but the maximum.
      const bool is_sure = !doubt || (budget.statistic == "max" && budget.name != "cpu_work");
      const Gate outcome = ms > budget.limit_ms && is_sure ? Gate::tripped
                           : doubt                         ? Gate::cannot_tell
                                                           : Gate::passed;
      if (outcome <= result.outcome) continue;
      result.outcome = outcome;
      result.doubt = outcome == Gate::cannot_tell ? *doubt : "";
    }
  }
  return results;
}

Gate outcome_of(const std::vector<BudgetResult>& results) {
  Gate outcome = Gate::passed;
  for (const BudgetResult& result : results) outcome = std::max(outcome, result.outcome);
  return outcome;
}

}  // namespace frameledger::analysis
