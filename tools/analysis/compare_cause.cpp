// What lies behind a change between two sets of runs.
#include <algorithm>
#include <cmath>

#include "analysis/compare.hpp"

namespace frameledger::analysis {
namespace {

/// A part must account for this much of the growth of what it is said to explain.
constexpr double least_share = 0.4;
/// New hitches may have several causes, of which the greatest is given.
constexpr double least_share_of_hitches = 0.25;
/// Where the frame did not grow, a part is mentioned if it grew by this much.
constexpr double notable_percent = 5;

/// Of the changes that `accept` takes, the one that added most to a frame. Growth that may be noise
/// counts half, and a pass beats the one around it, which grows as much.
template <class Accept>
const Change* grown_most(const std::vector<Change>& changes, Accept accept) {
  const Change* best = nullptr;
  double best_score = 0;
  for (const Change& change : changes) {
    if (!accept(change)) continue;
    const double score = change.growth() * (change.grew() || !change.base ? 1 : 0.5);
    const bool is_alike = best != nullptr && best->measure == change.measure;
    // A scope's path says more than its column of totals.
    const double bias = !is_alike && change.measure == Measure::scope          ? 0.8
                        : !is_alike || change.path.size() == best->path.size() ? 1
                        : change.path.size() > best->path.size()               ? 0.8
                                                                               : 1 / 0.8;
    if (score <= best_score * bias) continue;
    best = &change;
    best_score = score;
  }
  return best;
}

/// Whether all parts of `whole` that matter grew by about its share, so that none stands out.
bool grew_alike(const std::vector<Change>& changes, const Change* whole, Measure parts) {
  if (whole == nullptr || !whole->grew() || whole->base <= 0) return false;
  const double ratio = whole->growth() / *whole->base;
  std::size_t count = 0;
  for (const Change& part : changes) {
    if (part.measure != parts || (parts == Measure::phase && is_blocking(part.name()))) continue;
    if (std::max(part.base, part.changed) < 0.03 * *whole->base) continue;
    const double expected = ratio * part.base.value_or(0);
    if (!part.base || std::abs(part.growth() - expected) > 0.35 * expected) return false;
    count += part.path.size() == 1 ? 1 : 0;
  }
  return count >= (parts == Measure::pass ? 2 : 3);
}

const Change* find_cause(const Comparison& comparison) {
  const std::vector<Change>& changes = comparison.changes;
  const bool only_gpu_grew = comparison.regressions == std::vector<std::string>{"gpu_busy"};
  const bool base_has_passes = std::any_of(changes.begin(), changes.end(), [](const Change& each) {
    return each.measure == Measure::pass && each.base;
  });
  const Change* cpu_work = comparison.check("cpu_work");
  const Change* gpu_busy = comparison.check("gpu_busy");
  // Some part always leads by chance. It counts if it grew beyond its noise, or its whole did.
  const auto has_grown = [](const Change& part, const Change* whole) {
    return part.grew() || !part.base || whole == nullptr || whole->grew() || whole->stretch;
  };
  const Change* work = grown_most(changes, [&](const Change& change) {
    if (change.measure == Measure::pass) {
      return (change.base || base_has_passes) && has_grown(change, gpu_busy);
    }
    return change.measure == Measure::phase && change.base && !is_blocking(change.name()) &&
           !only_gpu_grew &&
           (has_grown(change, cpu_work) ||
            (comparison.hitch_cause &&
             comparison.hitch_cause->changed.group.phase == change.name()));
  });
  // A wait grows because something else did. It is the cause only if nothing else explains it,
  // and the same holds for the CPU or the GPU as a whole against its parts.
  const auto unless_explained = [&work](const Change* symptom) {
    if (symptom != nullptr &&
        (work == nullptr || work->growth() < least_share * symptom->growth())) {
      work = symptom;
    }
  };
  // A limiter's sleep makes up for more work in the same phase.
  if (cpu_work != nullptr && cpu_work->grew() && (work == nullptr || !work->grew())) {
    unless_explained(cpu_work);
  }
  unless_explained(grown_most(changes, [&work](const Change& change) {
    return change.is_check("gpu_busy") && change.grew() &&
           (work == nullptr || work->measure != Measure::pass || !work->grew());
  }));
  unless_explained(grown_most(changes, [&](const Change& change) {
    return change.measure == Measure::phase && is_blocking(change.name()) && change.grew() &&
           !only_gpu_grew;
  }));
  return work;
}

bool is_scope_or_pass(const Change& change) {
  return change.measure == Measure::pass || change.measure == Measure::scope ||
         (change.measure == Measure::detail && change.name().starts_with("scope_"));
}

GrownCause copy_of(SharedCause changed, const CauseTally* base) {
  const auto names = std::make_shared<CauseTallies>();
  names->add(changed.group, 0);
  const CauseGroup copy = names->costliest(1).front().group;
  changed.group.cause = copy.cause;
  changed.group.phase = copy.phase;
  const CauseGroup before = base != nullptr ? base->result().group : CauseGroup();
  return {std::move(changed), before.hitches(), before.cause.growth_ns, names};
}

/// Where the hitches did not grow beyond their noise, only a named cause that the base lacks is
/// given.
std::optional<GrownCause> find_hitch_cause(const Runs& base, const Runs& changed,
                                           const Comparison& comparison) {
  const Change* check = comparison.check("hitches");
  const bool is_sure = comparison.more_hitches || (check != nullptr && check->grew());
  const CauseTally* best = nullptr;
  const CauseTally* best_before = nullptr;
  double most_ns = check != nullptr ? std::max(0.0, least_share_of_hitches * check->growth()) : 0;
  for (const auto& [key, tally] : changed.causes().all()) {
    const auto found = base.causes().all().find(key);
    const CauseTally* before = found != base.causes().all().end() ? &found->second : nullptr;
    const double growth_ns =
        tally.total_ns() / static_cast<double>(changed.frames()) -
        (before != nullptr ? before->total_ns() / static_cast<double>(base.frames()) : 0);
    if (growth_ns <= most_ns) continue;
    most_ns = growth_ns;
    best = &tally;
    best_before = before;
  }
  if (best == nullptr) return std::nullopt;
  SharedCause cause = best->result();
  const Cause::Kind kind = cause.group.cause.kind;
  const bool is_new = best_before == nullptr && cause.group.hitches() >= 3 &&
                      kind != Cause::Kind::unknown && kind != Cause::Kind::scheduler;
  // The base may have the same hitches under another cause.
  const bool adds_time = check != nullptr && 2 * check->growth() >= most_ns;
  if (!is_sure && !(is_new && adds_time)) return std::nullopt;
  GrownCause grown = copy_of(std::move(cause), best_before);
  grown.is_beyond_noise = is_sure;
  return grown;
}

}  // namespace

void name_cause(const Runs& base, const Runs& changed, Comparison& comparison) {
  comparison.hitch_cause = find_hitch_cause(base, changed, comparison);
  const std::vector<Change>& changes = comparison.changes;
  if (!comparison.regressed()) {
    const Change* part = grown_most(changes, [](const Change& change) {
      return is_scope_or_pass(change) && change.grew() && change.is_over(notable_percent);
    });
    if (part != nullptr) comparison.grown_part = *part;
    return;
  }
  const Change* cause = find_cause(comparison);
  if (cause != nullptr && (cause->measure == Measure::pass || !is_blocking(cause->name()))) {
    const bool is_gpu = cause->measure == Measure::pass || cause->name() == "gpu_busy";
    const Change* whole = comparison.check(is_gpu ? "gpu_busy" : "cpu_work");
    comparison.all_alike = grew_alike(changes, whole, is_gpu ? Measure::pass : Measure::phase);
    if (comparison.all_alike) cause = whole;
  }
  if (cause != nullptr) comparison.cause = *cause;
  const bool is_cpu =
      cause == nullptr || cause->measure == Measure::phase || cause->is_check("cpu_work");
  if (!is_cpu || comparison.all_alike) return;
  const Change* detail = grown_most(changes, [cause](const Change& change) {
    const bool is_on_frame = change.measure == Measure::scope && change.queue == 0;
    return (change.measure == Measure::detail || is_on_frame) && (change.grew() || !change.base) &&
           (cause == nullptr || change.growth() >= least_share * cause->growth());
  });
  if (detail != nullptr) comparison.detail = *detail;
}

}  // namespace frameledger::analysis
