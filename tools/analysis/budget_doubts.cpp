#include "analysis/budget_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

using Doubt = BudgetDoubts::Doubt;

double limit_ns(const Budget& budget) { return budget.limit * 1e6; }

std::size_t count_over(const Column& values, const Budget& budget) {
  return static_cast<std::size_t>(std::count_if(
      values.begin(), values.end(), [&](std::int64_t ns) { return to_ms(ns) > budget.limit; }));
}

bool has_row(const Column& rows, std::size_t row) {
  return std::binary_search(rows.begin(), rows.end(), static_cast<std::int64_t>(row));
}

bool is_over(const Budget& budget, const Statistics& figure) {
  return to_ms(budget.pick(figure)) > budget.limit;
}

/// All but the sight.
Sampling sampling_of(const ZoneSummary& summary, const Budget& budget, double share_of_frames) {
  const Zone& zone = *summary.zone;
  const auto fair_ns = [&zone](std::size_t row) {
    const auto found = std::lower_bound(zone.row.begin(), zone.row.end(), std::int64_t(row));
    const bool is_there = found != zone.row.end() && *found == std::int64_t(row);
    return is_there ? zone.frame_ns[std::size_t(found - zone.row.begin())] : absent;
  };
  return {
      .fair_ns = fair_ns,
      .samples = zone.frame_ns.size() + zone.extra_frame_ns.size(),
      .samples_over = count_over(zone.frame_ns, budget) + count_over(zone.extra_frame_ns, budget),
      .mean_ns = summary.per_frame.mean,
      .usual_ns = share_of_frames < 0.5 ? 0 : summary.per_frame.p50,
      .share_of_frames = share_of_frames};
}

/// Nothing unless it is the unproven part of the work that breaks the budget, in a capture whose
/// frames may be held by a limiter.
Doubt may_be_sleep(const Summary& summary, const Budget& budget) {
  const Limit limit = summary.verdict.limited_by;
  if (limit != Limit::unknown && limit != Limit::pacing) return std::nullopt;
  if (!is_over(budget, summary.account->work) ||
      is_over(budget, describe(summary.capture.account.known_work_ns()).value())) {
    return std::nullopt;
  }
  return fmt::format("{} ms of it may be sleep. Mark the sleep, or put a CPU scope around the work",
                     format_ms(summary.account->unproven_ns));
}

/// Whether the host's own scopes and counters were being recorded.
bool has_host_figures(const Capture& capture) {
  const auto is_hosts = [](const NamedColumn& column) {
    return column.name.starts_with("scope_") || column.name.starts_with("counter_");
  };
  return std::ranges::any_of(capture.columns, is_hosts) ||
         std::ranges::any_of(capture.scopes.zones, &Zone::is_named);
}

}  // namespace

BudgetDoubts::BudgetDoubts(const Summary& summary)
    : summary_(summary),
      capture_(summary.capture),
      pass_gaps_(capture_),
      lost_frames_(capture_.lost_frames()),
      frames_gap_(gap_in_frames(capture_)),
      timelines_gap_(gap_in_timelines(capture_)),
      scope_holds_wait_(capture_.scopes.zones.size()) {
  for (std::size_t i = scope_holds_wait_.size(); i-- > 0;) {
    const Zone& zone = capture_.scopes.zones[i];
    const bool waits = zone.kind == ZoneKind::sleep || zone.kind == ZoneKind::present ||
                       zone.kind == ZoneKind::wait;
    if (waits) scope_holds_wait_[i] = true;
    if (scope_holds_wait_[i] && zone.parent) scope_holds_wait_[*zone.parent] = true;
  }
}

/// A figure that lies within its frame cannot be longer than the hole that the frame left.
Doubt BudgetDoubts::of_lost_frames(const Budget& budget, const NamedFigure& named) const {
  if (lost_frames_ == 0) return std::nullopt;
  const std::string_view name = named.figure.name;
  const bool lies_within =
      named.source == FigureSource::scope ||
      (named.source == FigureSource::phase && name != "gpu" && !name.starts_with("other_"));
  auto could_be_over = static_cast<double>(capture_.frames_lost_at_end);
  double lost_ns = 0;
  for (const Hole hole : capture_.holes()) {
    const auto frames = static_cast<double>(hole.frames);
    const auto ns = static_cast<double>(lies_within ? hole.ns : 0);
    could_be_over +=
        ns > 0 && budget.limit > 0 ? std::min(frames, std::floor(ns / limit_ns(budget))) : frames;
    lost_ns += ns;
  }
  const auto seen = static_cast<double>(capture_.frames());
  if (budget.statistic == "mean") {
    const double most_ns = (named.figure.statistics.mean * seen + lost_ns) / (seen + lost_frames_);
    if (lost_ns == 0 || most_ns <= limit_ns(budget)) return std::nullopt;
  } else {
    const Column* values = named.zone != nullptr ? &named.zone->zone->frame_ns
                           : name == "cpu_work"  ? &capture_.account.work_ns
                                                 : capture_.times(name);
    const std::size_t over = values != nullptr ? count_over(*values, budget) : 0;
    const auto allowed = static_cast<double>(allowed_over(budget.statistic, capture_.frames()));
    if (could_be_over == 0 || static_cast<double>(over) + could_be_over <= allowed)
      return std::nullopt;
  }
  return fmt::format("{:.0f} of {:.0f} frames left no row, and could have been over", lost_frames_,
                     lost_frames_ + seen);
}

Doubt BudgetDoubts::of_frames(const Budget& budget, const NamedFigure& named, bool is_over) const {
  return frames_gap_ || is_over ? frames_gap_ : of_lost_frames(budget, named);
}

Doubt BudgetDoubts::of_column(const Budget& budget, const Figure& figure) {
  if (figure.name == "gpu") {
    if (Doubt gap = gap_in_gpu_time(capture_)) return gap;
    if (Doubt untimed = of_untimed_gpu_frames(budget)) return untimed;
    if (capture_.gpu_frame_ns.empty() || is_over(budget, figure.statistics)) return std::nullopt;
    const Column& busy = capture_.gpu_busy_ns;
    const Sampling sampling{
        .sight =
            [&busy](std::size_t row) { return busy[row] != absent ? Sight::fair : Sight::none; },
        .fair_ns = [&busy](std::size_t row) { return busy[row]; },
        .samples_over = count_over(busy, budget),
        .mean_ns = figure.statistics.mean,
        .usual_ns = figure.statistics.p50};
    return Whole("GPU time", capture_.gpu_frame_ns, capture_.first_frame)
        .doubt(sampling, budget.statistic, limit_ns(budget));
  }
  if (figure.name == "cpu_work" || figure.name == "submit" || is_blocking(figure.name)) {
    if (Doubt gap = gap_in_cpu_work(capture_)) return gap;
  }
  if (figure.name == "cpu_work") return may_be_sleep(summary_, budget);
  const Column* values = capture_.times(figure.name);
  return values != nullptr ? gap_in_column(capture_, *values, "time for it") : std::nullopt;
}

Doubt BudgetDoubts::of_counter(const Figure& counter) const {
  if (counter.statistics.samples == capture_.frames()) return std::nullopt;
  return fmt::format("it is too large to read in {} of {} frames",
                     capture_.frames() - counter.statistics.samples, capture_.frames());
}

/// An even sample of the frames will do for any statistic but the maximum.
Doubt BudgetDoubts::of_untimed_gpu_frames(const Budget& budget) const {
  const std::size_t frames = capture_.gpu_frame_ns.size();
  if (budget.statistic != "max" || frames == 0) return std::nullopt;
  if (!summary_.gpu || !summary_.gpu->frame) return "no frame has GPU time";
  const std::size_t timed = summary_.gpu->frame->samples;
  if (10 * timed >= 9 * (frames - std::min<std::size_t>(8, frames))) return std::nullopt;
  return fmt::format("only {} of {} frames have GPU time", timed, frames);
}

Doubt BudgetDoubts::of_pass(const Budget& budget, const ZoneSummary& pass) {
  if (Doubt gap = pass_gaps_.of(*pass.zone)) return gap;
  if (Doubt untimed = of_untimed_gpu_frames(budget)) return untimed;
  return is_over(budget, pass.per_frame) ? std::nullopt : of_unseen_passes(budget, pass);
}

Doubt BudgetDoubts::of_unseen_passes(const Budget& budget, const ZoneSummary& pass) {
  const Zone& zone = *pass.zone;
  const Zones& passes = capture_.passes;
  const auto detailed = passes.detailed_rows.find(zone.track);
  if (detailed == passes.detailed_rows.end()) return "no frame has pass times";
  const bool rotates = capture_.rotates_passes(zone.track);
  double share_of_frames = zone.share_among(detailed->second);
  if (rotates) {
    // The note has the turns of the last frame only, so this allows for twice as many.
    const double turns = share(double(capture_.queue_count(zone.track, "passes")),
                               double(capture_.queue_count(zone.track, "window")));
    share_of_frames = turns > 0 ? std::min(1.0, 2 * turns * share_of_frames) : 1;
  }
  Sampling sampling = sampling_of(pass, budget, share_of_frames);
  if (rotates) sampling.usual_ns = pass.per_frame.p50;
  sampling.runs_lost = capture_.lost_passes(zone.track);
  sampling.sight = [&](std::size_t row) {
    if (zone.is_fair && has_row(zone.row, row)) return Sight::fair;
    if (!rotates && sampling.runs_lost == 0 && has_row(detailed->second, row)) return Sight::fair;
    Sight sight = Sight::none;
    for (const Span& span : passes.spans_of(row)) {
      const Zone& timed = passes.zone_of(span);
      const Sight seen = span.is_extra ? Sight::extra : Sight::fair;
      if (&timed == &zone) return seen;
      if (rotates || timed.depth == 0 || timed.track != zone.track) continue;
      sight = sampling.runs_lost > 0 ? Sight::maybe_lost : seen;
    }
    return sight;
  };
  if (!queues_.contains(zone.track)) {
    Column times_ns(capture_.frames(), absent);
    for (const Zone& queue : passes.zones) {
      if (queue.depth > 0 || queue.track != zone.track) continue;
      for (std::size_t i = 0; i < queue.row.size(); ++i) {
        times_ns[static_cast<std::size_t>(queue.row[i])] = queue.frame_ns[i];
      }
    }
    queues_.try_emplace(zone.track, "GPU time", std::move(times_ns), capture_.first_frame);
  }
  const Doubt doubt = queues_.at(zone.track).doubt(sampling, budget.statistic, limit_ns(budget));
  return doubt && rotates ? "the passes took turns, and " + *doubt : doubt;
}

Doubt BudgetDoubts::of_scope(const Budget& budget, const ZoneSummary& scope) {
  if (timelines_gap_ || is_over(budget, scope.per_frame)) return timelines_gap_;
  return of_unseen_scopes(budget, scope);
}

/// Only a scope on the frame's own thread lies within the frame.
Doubt BudgetDoubts::of_unseen_scopes(const Budget& budget, const ZoneSummary& scope) {
  const Zones& scopes = capture_.scopes;
  const Zone& frames = scopes.zones[0];
  if (frames.row.size() + frames.extra_frame_ns.size() >= capture_.frames()) return std::nullopt;
  const Zone& zone = *scope.zone;
  const bool lies_within = zone.track == 0;
  // Nothing bounds the mean on another thread, so its fair samples stand.
  if (!lies_within && budget.statistic == "mean" && !zone.row.empty()) return std::nullopt;
  Sampling sampling = sampling_of(scope, budget, zone.share_among(frames.row));
  sampling.lies_within = lies_within;
  sampling.sight = [&](std::size_t row) {
    if (frames.is_fair && has_row(frames.row, row)) return Sight::fair;
    return scopes.spans_of(row).empty() ? Sight::none : Sight::extra;
  };
  const bool waits = zone.row.empty() || scope_holds_wait_[scopes.place_of(zone)];
  if (!cpu_by_waiting_.contains(waits)) {
    Column times_ns = capture_.interval_ns();
    for (std::size_t row = 0; !waits && row < times_ns.size(); ++row) {
      times_ns[row] = cell_or_zero(&capture_.account.work_ns, row) +
                      cell_or_zero(&capture_.account.thread_wait_ns, row);
    }
    cpu_by_waiting_.try_emplace(waits, waits ? "interval" : "CPU time", std::move(times_ns),
                                capture_.first_frame);
  }
  return cpu_by_waiting_.at(waits).doubt(sampling, budget.statistic, limit_ns(budget));
}

/// One run that was over would be all of the figure's samples, and so each of its statistics.
Doubt BudgetDoubts::of_absence(const Budget& budget, FigureSource source) {
  const Budget any_run{budget.name, "max", budget.limit};
  if (Doubt gap = of_frames(budget, {source, {budget.name}}, false)) return gap;
  if (capture_.format != Format::frameledger) return "its format may not hold it";
  if (source == FigureSource::phase) {
    if (budget.name.ends_with("gpu")) return "no frame has GPU time";
    return gap_in_cpu_work(capture_);
  }
  if (source == FigureSource::pass) return of_absent_pass(any_run);
  if (!has_host_figures(capture_)) return "it has no scopes or counters at all";
  if (source == FigureSource::scope_column || source == FigureSource::counter) {
    return describe_count(capture_, "columns_refused", "it may have found no column");
  }
  if (capture_.scopes.zones.empty()) return "it has no timeline";
  if (Doubt lost =
          describe_count(capture_, "cpu_names_dropped", "its name may have found no room")) {
    return lost;
  }
  const Zone none{.track = source == FigureSource::scope ? 0 : 1};
  return of_scope(any_run, {&none});
}

Doubt BudgetDoubts::of_absent_pass(const Budget& budget) {
  if (capture_.passes.detailed_rows.empty()) return "no frame has pass times";
  for (const Zone& queue : capture_.passes.zones) {
    if (queue.depth > 0) continue;
    if (capture_.lost_passes(queue.track) > 0) return "the timer lost passes";
    if (!capture_.passes.detailed_rows.contains(queue.track)) continue;
    // With passes that take turns, any frame could hold it.
    if (capture_.rotates_passes(queue.track)) return "the passes took turns at being timed";
    const Zone none{.track = queue.track};
    if (Doubt doubt = of_pass(budget, {&none})) return doubt;
  }
  return std::nullopt;
}

}  // namespace frameledger::analysis
