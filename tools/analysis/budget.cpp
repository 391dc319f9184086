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
  if (name == "mean") return statistics.mean;
  if (name == "p50") return static_cast<double>(statistics.p50);
  if (name == "p99") return static_cast<double>(statistics.p99);
  if (name == "max") return static_cast<double>(statistics.max);
  return std::nullopt;
}

std::vector<Figure> cpu_and_gpu_figures(const Summary& summary) {
  std::vector<Figure> figures = summary.phases;
  std::erase_if(figures, [](const Figure& phase) { return phase.is_never_marked(); });
  if (summary.account) figures.push_back({"cpu_work", summary.account->work});
  if (summary.gpu && summary.gpu->busy) figures.push_back({"gpu", *summary.gpu->busy});
  figures.insert(figures.end(), summary.details.begin(), summary.details.end());
  return figures;
}

/// A maximum may lie in a frame where the figure has no sample. It cannot have grown by more than
/// that frame's whole GPU time did.
template <class HasSample>
std::optional<std::string> unseen_spike(const Summary& summary, const Statistics& figure,
                                        double limit, HasSample has_sample) {
  const Capture& capture = summary.capture;
  const Column& frames = capture.gpu_frame_ns;
  if (frames.empty()) return std::nullopt;
  if (!summary.gpu->frame) return "no frame has GPU time";
  if (10 * summary.gpu->frame->samples <
      9 * (frames.size() - std::min<std::size_t>(8, frames.size()))) {
    return fmt::format("only {} of {} frames have GPU time", summary.gpu->frame->samples,
                       frames.size());
  }
  for (std::size_t row = 0; row < frames.size(); ++row) {
    const std::int64_t growth = frames[row] - summary.gpu->frame->p50;
    if (frames[row] == absent || to_ms(figure.p50 + growth) <= limit) continue;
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
  bool is_count = false;
};

/// Nothing unless it is the unproven part of the work that breaks the budget, in a capture whose
/// frames may be held by a limiter.
std::optional<std::string> may_be_sleep(const Summary& summary, const Budget& budget) {
  const Limit limit = summary.verdict.limited_by;
  if (limit != Limit::unknown && limit != Limit::pacing) return std::nullopt;
  const auto is_over = [&budget](const Statistics& work) {
    return to_ms(pick(work, budget.statistic).value()) > budget.limit;
  };
  if (!is_over(summary.account->work) ||
      is_over(describe(summary.capture.account.known_work_ns()).value())) {
    return std::nullopt;
  }
  return fmt::format("{} ms of it may be sleep. Mark the sleep, or put a CPU scope around the work",
                     format_ms(summary.account->unproven_ns));
}

Measured measure_figure(const Summary& summary, const Budget& budget, const Figure& figure) {
  const Capture& capture = summary.capture;
  Measured measured{figure.statistics};
  if (figure.name == "gpu") {
    measured.doubt = gap_in_gpu_time(capture);
    if (measured.doubt || budget.statistic != "max") return measured;
    measured.doubt = unseen_spike(summary, figure.statistics, budget.limit, [&](std::size_t row) {
      return capture.gpu_busy_ns[row] != absent;
    });
  } else if (figure.name == "cpu_work" || figure.name == "submit" || is_blocking(figure.name)) {
    measured.doubt = gap_in_cpu_work(capture);
  }
  if (figure.name == "cpu_work" && !measured.doubt) measured.doubt = may_be_sleep(summary, budget);
  return measured;
}

Measured measure_pass(const Summary& summary, const Budget& budget, const ZoneSummary& pass) {
  const Capture& capture = summary.capture;
  const Zone& zone = *pass.zone;
  Measured measured{pass.per_frame, PassGaps(capture).of(zone)};
  if (measured.doubt || budget.statistic != "max") return measured;
  const bool skips = capture.skips_passes(zone.track);
  measured.doubt = unseen_spike(summary, pass.per_frame, budget.limit, [&](std::size_t row) {
    const std::span<const Span> spans = capture.passes.spans_of(row);
    return std::any_of(spans.begin(), spans.end(), [&](const Span& span) {
      const Zone& timed = capture.passes.zone_of(span);
      return &timed == &zone || (!skips && timed.depth > 0 && timed.track == zone.track);
    });
  });
  return measured;
}

/// A scope may spike unseen in a frame whose timeline was not kept. On the frame's own thread, it
/// cannot have grown by more than that frame's CPU time did.
Measured measure_scope(const Summary& summary, const Budget& budget, const ZoneSummary& scope) {
  const Capture& capture = summary.capture;
  Measured measured{scope.per_frame, gap_in_timelines(capture)};
  if (measured.doubt || budget.statistic != "max") return measured;
  const Account& account = capture.account;
  const double usual_ns =
      static_cast<double>(summary.account->work.p50) + summary.account->thread_wait_ns;
  auto span = capture.scopes.spans.begin();
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    while (span != capture.scopes.spans.end() && span->row < row) ++span;
    if (span != capture.scopes.spans.end() && span->row == row) continue;
    const double growth =
        static_cast<double>(account.work_ns[row] + cell_or_zero(&account.thread_wait_ns, row)) -
        usual_ns;
    if (scope.zone->track == 0 &&
        to_ms(static_cast<double>(scope.per_frame.p50) + growth) <= budget.limit)
      continue;
    measured.doubt = fmt::format("frame {} may hold a longer run, and its timeline was not kept",
                                 capture.first_frame + row);
    break;
  }
  return measured;
}

/// Several, for a name that has several parents, queues or threads.
std::vector<Measured> find(const Summary& summary, const Budget& budget) {
  const Capture& capture = summary.capture;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) {
    if (figure.name == budget.name) return {measure_figure(summary, budget, figure)};
  }
  std::vector<Measured> found;
  for (const ZoneSummary& pass :
       summary.gpu ? std::span(summary.gpu->passes) : std::span<const ZoneSummary>()) {
    if (ends_path(without_prefix(budget.name, "pass"), capture.passes.path_of(*pass.zone))) {
      found.push_back(measure_pass(summary, budget, pass));
    }
  }
  const std::string_view scope_name = without_prefix(budget.name, "scope");
  for (const Figure& column : summary.details) {
    // A registered scope's column is exact in every frame.
    if (!column.name.starts_with("scope_") || column.name.substr(6) != scope_name) continue;
    found.push_back({column.statistics});
    return found;
  }
  for (const ZoneSummary& scope : summary.scopes) {
    if (scope.zone->depth > 0 && ends_path(scope_name, capture.scopes.path_of(*scope.zone))) {
      found.push_back(measure_scope(summary, budget, scope));
    }
  }
  for (const Figure& counter : summary.counters) {
    if (found.empty() && counter.name == without_prefix(budget.name, "counter")) {
      found.push_back({counter.statistics, std::nullopt, true});
    }
  }
  return found;
}

[[noreturn]] void fail_unmeasured(const Summary& summary, const Budget& budget) {
  std::string known;
  for (const Figure& figure : cpu_and_gpu_figures(summary)) known += printable(figure.name) + ", ";
  const bool has_names = (summary.gpu && !summary.gpu->passes.empty()) || !summary.scopes.empty() ||
                         !summary.counters.empty();
  throw Error(
      fmt::format("{}: nothing called {} was measured, so its budget cannot be checked. "
                  "Name one of: {}.",
                  summary.capture.path, quote_cell(budget.name),
                  has_names ? known + "or a pass, scope or counter that `analyze` lists"
                            : known.substr(0, known.size() - 2)));
}

}  // namespace

Budget parse_budget(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const auto limit =
      equals == std::string_view::npos ? std::nullopt : to_decimal(text.substr(equals + 1));
  if (equals == 0 || !limit || !std::isfinite(*limit) || *limit < 0) {
    throw UsageError(fmt::format(
        "--budget {}: write a name and milliseconds, as in interval=16.7 or shadow:max=2.",
        quote_cell(text)));
  }
  const std::string_view name = text.substr(0, equals);
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && pick({}, name.substr(colon + 1))) {
    return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1)), *limit};
  }
  return {std::string(name), "p99", *limit};
}

std::vector<BudgetResult> check_budgets(const Summary& summary,
                                        const std::vector<Budget>& budgets) {
  std::vector<BudgetResult> results;
  const std::optional<std::string> gap = gap_in_frames(summary.capture);
  for (const Budget& budget : budgets) {
    const std::vector<Measured> found = find(summary, budget);
    if (found.empty()) fail_unmeasured(summary, budget);
    BudgetResult& result = results.emplace_back(BudgetResult{budget});
    for (const auto& [statistics, own_doubt, is_count] : found) {
      const std::optional<std::string>& doubt = gap ? gap : own_doubt;
      const double value = pick(statistics, budget.statistic).value() / (is_count ? 1 : 1e6);
      result.is_count = is_count;
      result.measured = std::max(result.measured, value);
      // The frames that were not seen could lower any figure but the maximum.
      const bool is_sure = !doubt || (budget.statistic == "max" && budget.name != "cpu_work");
      const Gate outcome = value > budget.limit && is_sure ? Gate::tripped
                           : doubt                         ? Gate::cannot_tell
                                                           : Gate::passed;
      if (outcome <= result.outcome) continue;
      result.outcome = outcome;
      result.doubt = outcome == Gate::cannot_tell ? *doubt : "";
    }
  }
  return results;
}

void BudgetsOfRuns::add(const Summary& summary, const std::vector<Budget>& budgets) {
  std::vector<BudgetResult> results = check_budgets(summary, budgets);
  worst_.resize(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    BudgetResult& worst = worst_[i];
    const std::size_t runs_over = worst.runs_over + (results[i].outcome == Gate::tripped ? 1 : 0);
    if (std::pair(results[i].outcome, results[i].measured) >=
        std::pair(worst.outcome, worst.measured)) {
      worst = std::move(results[i]);
      worst.run = summary.capture.path;
    }
    worst.runs_over = runs_over;
  }
}

Gate outcome_of(const std::vector<BudgetResult>& results) {
  Gate outcome = Gate::passed;
  for (const BudgetResult& result : results) outcome = std::max(outcome, result.outcome);
  return outcome;
}

}  // namespace frameledger::analysis
