#include "analysis/zones.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/limits.hpp"
#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

struct Sums {
  std::size_t fair = 0;
  std::size_t extra = 0;
  double runs = 0;
  double own_ns = 0;
  double whole_ns = 0;
};

/// Puts the pieces of runs that cross frames together again.
class Joiner {
 public:
  /// Nothing until the run's last piece, or if the frame of an earlier piece has no detail.
  std::optional<Span> whole_run(Span piece) {
    if (!piece.began_earlier && !piece.goes_on) return piece;
    const std::pair key(piece.zone, piece.thread);
    if (piece.began_earlier) {
      const auto earlier = open_.extract(key);
      if (earlier.empty() || earlier.mapped().row + 1 != piece.row) return std::nullopt;
      piece.duration_ns =
          std::min(limits::time_ns, piece.duration_ns + earlier.mapped().duration_ns);
      piece.own_ns = std::min(limits::time_ns, piece.own_ns + earlier.mapped().own_ns);
    }
    if (!piece.goes_on) return piece;
    open_[key] = piece;
    return std::nullopt;
  }

 private:
  std::map<std::pair<std::uint32_t, std::uint16_t>, Span> open_;
};

void add_run(const Span& run, Zone& zone, Sums& sums) {
  zone.longest_run_ns = std::max(zone.longest_run_ns, run.duration_ns);
  if (run.is_extra && zone.is_fair) return;
  zone.duration_ns.push_back(run.duration_ns);
  if (run.own_ns == absent) return;
  zone.own_ns.resize(zone.duration_ns.size() - 1, absent);
  zone.own_ns.push_back(std::min(run.own_ns, run.duration_ns));
  sums.own_ns += static_cast<double>(zone.own_ns.back());
  sums.whole_ns += static_cast<double>(run.duration_ns);
}

}  // namespace

std::span<const Span> Zones::spans_of(std::size_t row) const {
  const auto first = std::partition_point(spans.begin(), spans.end(),
                                          [row](const Span& span) { return span.row < row; });
  return {first, std::find_if(first, spans.end(), [row](const Span& s) { return s.row != row; })};
}

std::vector<std::string_view> Zones::path_of(const Zone& zone) const {
  std::vector<std::string_view> path = {zone.name};
  for (const Zone* inner = &zone; inner->parent;) {
    inner = &zones[*inner->parent];
    if (inner->is_named()) path.emplace_back(inner->name);
  }
  std::reverse(path.begin(), path.end());
  return path;
}

double Zone::share_among(const Column& fair_rows) const {
  return is_fair ? share(static_cast<double>(row.size()), static_cast<double>(fair_rows.size()))
                 : 0;
}

double Zones::presence_of(const Zone& zone) const {
  const auto rows = detailed_rows.find(zone.track);
  return rows != detailed_rows.end() ? zone.share_among(rows->second) : 0;
}

std::vector<const Zone*> Zones::in_tree_order() const {
  std::vector<std::vector<std::size_t>> children(zones.size());
  std::vector<std::size_t> pending;  // the next one last
  for (std::size_t i = zones.size(); i-- > 0;) {
    (zones[i].parent ? children[*zones[i].parent] : pending).push_back(i);
  }
  std::stable_sort(pending.begin(), pending.end(), [this](std::size_t a, std::size_t b) {
    return std::pair(zones[a].track, zones[a].depth > 0) >
           std::pair(zones[b].track, zones[b].depth > 0);
  });
  std::vector<const Zone*> order;
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    order.push_back(&zones[next]);
    pending.insert(pending.end(), children[next].begin(), children[next].end());
  }
  return order;
}

void Zones::sum_by_zone(std::span<const Span> frame, std::vector<ZoneTime>& times) {
  struct Run {
    std::uint32_t zone;
    const Span* span;
  };
  static thread_local std::vector<Run> runs;
  runs.clear();
  for (const Span& span : frame) runs.push_back({span.zone, &span});
  const auto by_zone = [](Run a, Run b) { return a.zone < b.zone; };
  if (!std::is_sorted(runs.begin(), runs.end(), by_zone)) {
    std::sort(runs.begin(), runs.end(), by_zone);
  }
  times.clear();
  const auto same_zone = [](Run a, Run b) { return a.zone == b.zone; };
  for_each_group(std::span(runs), same_zone, [&times](std::span<const Run> timed) {
    const Span& first = *timed[0].span;
    const auto count = static_cast<std::int64_t>(timed.size());
    const std::int64_t all = std::max<std::int64_t>(count, first.runs);
    double ns = 0;
    for (const Run run : timed) ns += static_cast<double>(run.span->duration_ns);
    ns = std::min(ns * static_cast<double>(all) / static_cast<double>(count),
                  static_cast<double>(limits::time_ns));
    times.push_back({first.zone, static_cast<std::int64_t>(ns), all, first.is_extra});
  });
}

void Zones::gather_samples() {
  std::vector<Sums> sums(zones.size());
  for (const Span& span : spans) ++(span.is_extra ? sums[span.zone].extra : sums[span.zone].fair);
  for (std::size_t i = 0; i < zones.size(); ++i) {
    Zone& zone = zones[i];
    zone = {std::move(zone.name), zone.track,      zone.depth, zone.parent, zone.kind,
            zone.path_id,         sums[i].fair > 0};
    for (Column* each : {&zone.duration_ns, &zone.row, &zone.frame_ns}) {
      each->reserve(zone.is_fair ? sums[i].fair : sums[i].extra);
    }
  }
  detailed_rows.clear();
  Column* rows = nullptr;
  std::int64_t track = 0;
  Joiner joiner;
  std::vector<ZoneTime> times;
  for_each_group(std::span<const Span>(spans), same_row, [&](std::span<const Span> frame) {
    for (const Span& piece : frame) {
      if (const std::optional<Span> run = joiner.whole_run(piece)) {
        add_run(*run, zones[run->zone], sums[run->zone]);
      }
    }
    sum_by_zone(frame, times);
    for (const ZoneTime& time : times) {
      Zone& zone = zones[time.zone];
      zone.longest_frame_ns = std::max(zone.longest_frame_ns, time.ns);
      if (time.is_extra && zone.is_fair) {
        zone.extra_row.push_back(frame[0].row);
        zone.extra_frame_ns.push_back(time.ns);
        continue;
      }
      zone.row.push_back(frame[0].row);
      zone.frame_ns.push_back(time.ns);
      sums[time.zone].runs += static_cast<double>(time.runs);
      if (zone.depth == 0 || time.is_extra) continue;
      if (rows == nullptr || zone.track != track) rows = &detailed_rows[track = zone.track];
      if (rows->empty() || rows->back() != frame[0].row) rows->push_back(frame[0].row);
    }
  });
  for (std::size_t i = 0; i < zones.size(); ++i) {
    if (!zones[i].own_ns.empty()) zones[i].own_ns.resize(zones[i].duration_ns.size(), absent);
    zones[i].mean_run_ns = totals(zones[i].duration_ns).mean();
    zones[i].own_share = share(sums[i].own_ns, sums[i].whole_ns);
    zones[i].runs_a_frame = share(sums[i].runs, static_cast<double>(zones[i].row.size()));
  }
}

void Zones::keep(Rows rows) {
  std::erase_if(
      spans, [rows](const Span& span) { return span.row < rows.first || span.row >= rows.last; });
  for (Span& span : spans) span.row -= static_cast<std::uint32_t>(rows.first);
  gather_samples();
}

}  // namespace frameledger::analysis
