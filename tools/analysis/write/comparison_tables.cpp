#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::array outcomes = {"passed", "cannot tell", "tripped"};

std::string percent_or_dash(std::optional<double> percent) {
  return percent ? fmt::format("{:+.1f}%", std::abs(*percent) < 0.05 ? 0 : *percent) : "-";
}

/// A time in milliseconds, or a count.
std::string amount(const Change& change, std::optional<double> value) {
  return value && change.measure == Measure::counter ? fmt::format("{:.1f}", *value)
                                                     : ms_cell(value);
}

std::string describe_growth(const Change& change) {
  const auto short_amount = [&change](double value) {
    return change.measure == Measure::counter ? amount(change, value) : format_ms(value);
  };
  const char* unit = change.measure == Measure::counter ? "" : " ms";
  if (!change.base) {
    return fmt::format("{}, which is new and takes {}{} a frame", display_name(change),
                       short_amount(change.growth()), unit);
  }
  std::string text =
      fmt::format("{}, from {} to {}{} a frame", display_name(change), short_amount(*change.base),
                  short_amount(change.changed.value_or(0)), unit);
  if (std::abs(change.changed_runs_a_frame - change.base_runs_a_frame) >= 0.1) {
    text += fmt::format(", and from {:.1f} to {:.1f} runs a frame", change.base_runs_a_frame,
                        change.changed_runs_a_frame);
  }
  return text;
}

std::string describe_side(const Comparison::Side& side) {
  return fmt::format("{}{}, {} frames", side.path,
                     side.runs > 1 ? fmt::format(" and {} more", side.runs - 1) : "", side.frames);
}

Table::Row change_row(const Change& change, bool are_more) {
  const char* word = !change.base      ? "only in new"
                     : !change.changed ? "only in base"
                     : are_more        ? "more hitches"
                     : change.grew()   ? (change.measure == Measure::counter ? "more" : "longer")
                     : change.shrank() ? (change.measure == Measure::counter ? "fewer" : "shorter")
                     : change.interval ? "within noise"
                                       : "too few frames";
  // Less waiting is no gain in itself, and more is no loss.
  const bool is_judged = change.measure != Measure::counter &&
                         (change.measure != Measure::phase || !is_blocking(change.name()));
  const std::string own_name =
      display_name({change.measure, change.queue, NamePath(change.name())});
  const double unit = change.measure == Measure::counter ? 1 : 1e6;
  return {{own_name, amount(change, change.base), amount(change, change.changed),
           percent_or_dash(change.percent(change.growth())), word,
           change.interval ? fmt::format("{:+.3f} to {:+.3f}", change.interval->low / unit,
                                         change.interval->high / unit)
                           : "-"},
          std::min(static_cast<int>(change.path.size()) - 1, 8),
          !is_judged                  ? Tone::plain
          : change.grew() || are_more ? Tone::bad
          : change.shrank()           ? Tone::good
                                      : Tone::plain};
}

std::string describe_stretch(const Comparison& comparison) {
  const auto& [check, growth, from, to] = *comparison.stretch;
  const Change& whole = *comparison.check(check);
  const bool is_all =
      (growth.changed - growth.base) * (growth.to - growth.from) >= 0.6 * whole.growth();
  return fmt::format(
      "{} is from {:.0f}% to {:.0f}% of the run: frames {} to {}, or {:.1f} to "
      "{:.1f} s, of {}. There the {} went from {} to {} ms.",
      is_all ? "The stretch that grew" : "The rest grew too. The stretch that grew most",
      100 * growth.from, 100 * growth.to, from.frame, to.frame, from.seconds, to.seconds,
      comparison.changed.path, display_name(check_named(check)), format_ms(growth.base),
      format_ms(growth.changed));
}

std::string describe_cause(const Comparison& comparison) {
  const Change& cause = *comparison.cause;
  if (!comparison.all_alike) {
    return fmt::format("What grew most: {}{}.", cause.measure == Measure::pass ? "GPU pass " : "",
                       describe_growth(cause));
  }
  const bool is_gpu = cause.name() == "gpu_busy";
  return fmt::format("All {} changed alike, by about {}, as they would with another {} clock.",
                     is_gpu ? "passes" : "phases of work",
                     percent_or_dash(cause.percent(cause.growth())), is_gpu ? "GPU" : "CPU");
}

std::string describe_hitch_cause(const Comparison& comparison) {
  const GrownCause& cause = *comparison.hitch_cause;
  const std::size_t runs = comparison.changed.runs;
  return fmt::format(
      "The new side has {}{}. The base has {}{}.", describe_group(cause.changed.group),
      runs > 1 ? fmt::format(" (in {} of {} runs)", cause.changed.runs, runs) : "",
      cause.base_hitches == 0
          ? "none of these"
          : fmt::format("{}, of +{} ms", cause.base_hitches, format_ms(cause.base_growth_ns)),
      cause.is_beyond_noise ? "" : ", which could be chance");
}

std::string describe_gate(const Comparison& comparison) {
  std::vector<std::string> checks;
  checks.reserve(comparison.tripped.size());
  for (const std::string& name : comparison.tripped)
    checks.push_back(display_name(check_named(name)));
  // The next line lists the regressions, of which some may be within the limit.
  if (!checks.empty() && comparison.tripped != comparison.regressions) {
    return fmt::format("The gate of {:g}% tripped on the {}.", *comparison.fail_over_percent,
                       fmt::join(checks, ", the "));
  }
  return fmt::format(
      "The gate{} {}.",
      comparison.named_gates.empty() ? fmt::format(" of {:g}%", *comparison.fail_over_percent) : "",
      outcomes[static_cast<std::size_t>(comparison.gate)]);
}

std::string describe_regression(const Comparison& comparison, const Change& check) {
  if (const auto& more = comparison.more_hitches;
      more && check.is_check("hitches") && !check.grew()) {
    return fmt::format("{}, from {:.1f} to {:.1f} a run", describe_hitches(*more), more->base_a_run,
                       more->changed_a_run);
  }
  const std::optional<double> percent = check.percent(check.growth());
  return display_name(check) + " " +
         (percent ? percent_or_dash(percent)
                  : fmt::format("+{} ms a frame", format_ms(check.growth())));
}

}  // namespace

std::string describe_outcome(const Comparison& comparison) {
  const bool has_gate = comparison.fail_over_percent || !comparison.named_gates.empty();
  if (comparison.regressed() && has_gate && comparison.gate == Gate::passed) {
    return "Regressed, but within the limits";
  }
  if (comparison.regressed() || comparison.gate == Gate::tripped) return "Regressed";
  const bool is_sure = comparison.doubts.empty();
  const std::optional<Change>& part = comparison.grown_part;
  if (!part) return is_sure ? "No regression beyond the noise" : "Cannot tell";
  return fmt::format("{}, but {}{} grew by {:.0f}%",
                     is_sure ? "The frame did not grow" : "Cannot tell for the frame",
                     part->measure == Measure::pass    ? "GPU pass "
                     : part->measure == Measure::scope ? "scope "
                                                       : "",
                     display_name(*part), part->percent(part->growth()).value_or(0));
}

std::vector<std::string> describe_comparison(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const auto& [limit, outcome, change] : comparison.named_gates) {
    lines.push_back(fmt::format("The limit of {:g}% {}: {}.", limit.percent,
                                outcomes[static_cast<std::size_t>(outcome)],
                                describe_growth(change)));
  }
  if (comparison.fail_over_percent) lines.push_back(describe_gate(comparison));
  std::vector<std::string> grown;
  grown.reserve(comparison.regressions.size());
  for (const std::string& name : comparison.regressions) {
    grown.push_back(describe_regression(comparison, *comparison.check(name)));
  }
  const Change& interval = comparison.changes.front();
  if (!grown.empty()) {
    lines.push_back(fmt::format("Beyond the noise: {}.", fmt::join(grown, ", ")));
  } else if (interval.interval) {
    lines.push_back(fmt::format("The mean interval changed by {} ({} to {}).",
                                percent_or_dash(interval.percent(interval.growth())),
                                percent_or_dash(interval.percent(interval.interval->low)),
                                percent_or_dash(interval.percent(interval.interval->high))));
  }
  if (comparison.hitch_cause) lines.push_back(describe_hitch_cause(comparison));
  if (comparison.stretch) lines.push_back(describe_stretch(comparison));
  if (comparison.cause) lines.push_back(describe_cause(comparison));
  if (comparison.grown_part) {
    lines.push_back(fmt::format("Beyond its noise: {}.", describe_growth(*comparison.grown_part)));
  }
  if (comparison.detail)
    lines.push_back(fmt::format("Behind it: {}.", describe_growth(*comparison.detail)));
  for (const std::string& doubt : comparison.doubts) {
    lines.push_back(fmt::format("T{}.", doubt.substr(1)));  // Each starts with "the".
  }
  lines.push_back(fmt::format("Base: {}. New: {}.", describe_side(comparison.base),
                              describe_side(comparison.changed)));
  return lines;
}

std::vector<std::string> describe_changes(const Comparison& comparison) {
  std::vector<const Change*> sure;
  for (const Change& change : comparison.changes) {
    const bool matters =
        std::abs(change.percent(change.growth()).value_or(100)) >= least_regression_percent;
    if (change.measure != Measure::check && (change.grew() || change.shrank()) && matters)
      sure.push_back(&change);
  }
  const auto size = [](const Change* change) {
    return std::pair(change->measure != Measure::counter, std::abs(change->growth()));
  };
  std::stable_sort(sure.begin(), sure.end(),
                   [&size](const Change* a, const Change* b) { return size(a) > size(b); });
  std::vector<std::string> lines;
  for (const Change* change : sure) {
    constexpr std::array kinds = {"", "Phase ", "", "GPU pass ", "Scope ", "Counter "};
    lines.push_back(fmt::format("{}{} ({}).", kinds[static_cast<std::size_t>(change->measure)],
                                describe_growth(*change),
                                percent_or_dash(change->percent(change->growth()))));
  }
  return lines;
}

Table change_table(const Comparison& comparison, Measure measure, std::size_t most_rows) {
  constexpr std::array<const char*, 6> titles = {
      "Checks", "Phases", "Inside the phases, and on other threads",
      "Passes", "Scopes", "Counters"};
  // The word comes before the interval, which a phone has no room for.
  Table table{titles[static_cast<std::size_t>(measure)],
              {measure == Measure::counter ? "a frame" : "ms", "base", "new", "change", "",
               "confidence interval"},
              2};
  std::vector<Change> changes;
  std::copy_if(comparison.changes.begin(), comparison.changes.end(), std::back_inserter(changes),
               [measure](const Change& change) {
                 return change.measure == measure && !change.is_never_marked();
               });
  for (const Change* change :
       largest(changes, most_rows, [](const Change& each) { return std::abs(each.growth()); })) {
    table.rows.push_back(
        change_row(*change, comparison.more_hitches && change->is_check("hitches")));
  }
  if (changes.size() > most_rows) {
    table.notes.push_back(
        fmt::format("These are the {} largest of {} changes. --json lists them all.", most_rows,
                    changes.size()));
  }
  if (measure == Measure::check && comparison.base.runs + comparison.changed.runs == 2) {
    table.notes.emplace_back(
        "One run a side cannot show how runs differ from each other. For that, give a folder of "
        "runs for each side.");
  }
  return table;
}

}  // namespace frameledger::analysis
