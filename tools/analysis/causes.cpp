#include "analysis/causes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// Several faults may share a cause and a period, each at an offset of its own.
constexpr std::size_t most_interleaved = 6;

struct Step {
  double size = 0;
  std::size_t matched = 0;  ///< Places that have a successor at that distance.
  double share = 0;         ///< Of those that could.
  std::size_t kept = 0;     ///< Places that have such a successor, or are one.
};

Step try_step(const std::vector<double>& places, double size) {
  Moments matched;
  double could = 0;
  std::vector<bool> keeps(places.size());
  const double least = (1 - period_tolerance) * size;
  for (std::size_t i = 0, next = 0; i < places.size() && places[i] + least <= places.back(); ++i) {
    could += 1;
    while (places[next] < places[i] + least) ++next;
    if (places[next] > places[i] + (1 + period_tolerance) * size) continue;
    matched.add(places[next] - places[i]);
    keeps[i] = keeps[next] = true;
  }
  return {matched.mean(), static_cast<std::size_t>(matched.count()), share(matched.count(), could),
          static_cast<std::size_t>(std::count(keeps.begin(), keeps.end(), true))};
}

/// The shortest step at which nearly as many of these sorted places have a successor as at any.
std::optional<Step> even_step(const std::vector<double>& places) {
  std::optional<Step> best;
  for (std::size_t apart = 1; apart <= most_interleaved && 4 * apart <= places.size(); ++apart) {
    std::vector<double> gaps(places.size() - apart);
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = places[i + apart] - places[i];
    // Stray hitches split gaps, so the period may lie above their median.
    for (const std::uint32_t percent : {50U, 80U}) {
      const Step step = try_step(places, value_of_rank(gaps, rank_of(percent, gaps.size())));
      if (step.matched < 3 * apart || step.share < (apart == 1 ? 0.6 : 0.8)) continue;
      if (!best || step.share > best->share + 0.15) best = step;
    }
  }
  return best;
}

template <class Value>
Value held_by_most(const std::map<Value, std::size_t>& counts, std::size_t total) {
  for (const auto& [value, count] : counts) {
    if (3 * count >= 2 * total) return value;
  }
  return {};
}

class Grouping {
 public:
  void add(const Hitch& hitch, Cause cause) {
    if (cause.kind == Cause::Kind::unknown && cause.name.empty()) cause.name = hitch.phase;
    Tally& tally = tallies_[key_of(cause, hitch.phase)];
    CauseGroup& group = tally.group;
    if (group.rows.empty()) group.phase = hitch.phase;
    if (group.rows.empty() || group.rows.back() != hitch.row) {
      group.rows.push_back(hitch.row);
      tally.circumstances.add(cause);
    }
    tally.growth_ns += cause.growth_ns;
    if (cause.growth_ns <= group.cause.growth_ns) return;
    group.cause = std::move(cause);
    group.worst_row = hitch.row;
  }

  void move_to(std::vector<CauseGroup>& groups, const Capture& capture) {
    for (auto& [key, tally] : tallies_) {
      CauseGroup& group = groups.emplace_back(std::move(tally.group));
      const std::size_t count = group.rows.size();
      group.worst_growth_ns = group.cause.growth_ns;
      group.cause.growth_ns = tally.growth_ns / static_cast<double>(count);
      tally.circumstances.settle(group.cause);
      group.events = events_of(capture, group.rows);
    }
  }

 private:
  struct Tally {
    CauseGroup group;  ///< With the cause of its worst hitch, so far.
    double growth_ns = 0;
    Circumstances circumstances;
  };
  std::map<CauseKey, Tally> tallies_;
};

/// Hitches with no known cause are told apart by their length, where a phase has a few that are all
/// three times as long as the rest. For each such phase, the least excess of the long ones.
std::map<std::string_view, double> lengths_that_divide(const std::vector<Hitch>& hitches) {
  std::map<std::string_view, std::vector<double>> by_phase;
  for (const Hitch& hitch : hitches) {
    if (!hitch.cause) by_phase[hitch.phase].push_back(hitch.excess_ns());
  }
  std::map<std::string_view, double> long_from_ns;
  for (auto& [phase, excesses] : by_phase) {
    std::sort(excesses.begin(), excesses.end());
    for (std::size_t i = 1; i + 3 <= excesses.size(); ++i) {
      if (excesses[i] >= 3 * excesses[i - 1]) long_from_ns[phase] = excesses[i];
    }
  }
  return long_from_ns;
}

}  // namespace

void Circumstances::add(const Cause& cause, std::size_t hitches) {
  hitches_ += hitches;
  threads_[cause.thread] += hitches;
  states_[cause.state] += hitches;
}

void Circumstances::settle(Cause& cause) const {
  cause.thread = held_by_most(threads_, hitches_);
  cause.state = held_by_most(states_, hitches_);
}

CauseKey key_of(const Cause& cause, std::string_view phase) {
  // A function is the same fault whoever called it. Time in no scope is told apart by its phase.
  return {cause.kind, cause.name, cause.is_waited_for,
          cause.kind == Cause::Kind::unknown ? phase : "",
          cause.kind == Cause::Kind::function ? std::vector<std::string_view>() : cause.path};
}

Events events_of(const Capture& capture, const std::vector<std::size_t>& rows) {
  std::vector<double> firsts;
  std::vector<double> times_ns;
  Column lengths;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // One frame in a burst may have gone untimed.
    if (i == 0 || rows[i] > rows[i - 1] + 2) {
      firsts.push_back(static_cast<double>(rows[i]));
      times_ns.push_back(static_cast<double>(capture.start_ns[rows[i]]));
      lengths.push_back(0);
    }
    lengths.back() =
        static_cast<std::int64_t>(rows[i]) - static_cast<std::int64_t>(firsts.back()) + 1;
  }
  Events events{firsts.size(), static_cast<double>(median(lengths))};
  if (firsts.size() < 4) return events;
  std::sort(times_ns.begin(), times_ns.end());
  const double ns_per_frame =
      (times_ns.back() - times_ns.front()) / (firsts.back() - firsts.front());
  if (const auto frames = even_step(firsts)) {
    events.period = {frames->size, frames->size * ns_per_frame, frames->kept};
  } else if (const auto time = even_step(times_ns)) {
    events.period = {share(time->size, ns_per_frame), time->size, time->kept};
  }
  return events;
}

std::vector<CauseGroup> group_by_cause(const Capture& capture, const std::vector<Hitch>& hitches) {
  const std::map<std::string_view, double> long_from_ns = lengths_that_divide(hitches);
  std::array<Grouping, 2> groupings;
  for (const Hitch& hitch : hitches) {
    const auto divide = long_from_ns.find(hitch.phase);
    const bool is_long =
        !hitch.cause && divide != long_from_ns.end() && hitch.excess_ns() >= divide->second;
    Grouping& grouping = groupings[is_long ? 1 : 0];
    if (hitch.cause) grouping.add(hitch, *hitch.cause);
    for (const Cause& cause : hitch.other_causes) grouping.add(hitch, cause);
    if (hitch.cause || !hitch.other_causes.empty()) continue;
    grouping.add(hitch, {Cause::Kind::unknown, "", hitch.excess_ns()});
  }
  std::vector<CauseGroup> groups;
  for (Grouping& grouping : groupings) grouping.move_to(groups, capture);
  std::stable_sort(groups.begin(), groups.end(), [](const CauseGroup& a, const CauseGroup& b) {
    return a.total_ns() > b.total_ns();
  });
  return groups;
}

}  // namespace frameledger::analysis
