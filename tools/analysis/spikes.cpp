#include "analysis/spikes.hpp"

#include <algorithm>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// The CPU may wait for a frame's GPU work this many frames later.
constexpr std::size_t most_frames_in_flight = 4;

class SpikeFinder {
 public:
  SpikeFinder(const Capture& capture, const std::vector<Hitch>& hitches, std::int64_t usual_ns)
      : capture_(capture),
        usual_ns_(usual_ns),
        is_hitch_(mark_rows(hitches, capture.frames())),
        delays_hitch_(is_hitch_) {
    for (const Hitch& hitch : hitches) {
      const std::size_t frames = std::min(hitch.row, most_frames_in_flight);
      if (hitch.phase == "prepare") continue;
      for (std::size_t row = hitch.row - frames; row < hitch.row; ++row) delays_hitch_[row] = true;
    }
  }

  std::vector<Spikes> find() {
    add_zones(capture_.passes, Cause::Kind::gpu_pass);
    add_zones(capture_.scopes, Cause::Kind::scope);
    for (const TimeColumn& detail : capture_.details()) {
      if (!capture_.scopes.spans.empty() || !detail.name.starts_with("scope_")) continue;
      if (auto spikes =
              in_series(*detail.values, nullptr, {Cause::Kind::scope, detail.name.substr(6)})) {
        found_.push_back(std::move(*spikes));
      }
    }
    std::stable_sort(found_.begin(), found_.end(),
                     [](const Spikes& a, const Spikes& b) { return a.total_ns() > b.total_ns(); });
    return std::move(found_);
  }

 private:
  /// `rows` has the row of each time, or is null if there is one for every row.
  std::optional<Spikes> in_series(const Column& times, const Column* rows, Cause where) const {
    const std::int64_t least_ns = std::max<std::int64_t>(100'000, usual_ns_ / 50);
    const std::vector<bool>& is_hitch =
        where.kind == Cause::Kind::scope ? is_hitch_ : delays_hitch_;
    Spikes spikes{std::move(where)};
    std::vector<std::size_t> spike_rows;
    double worst_ns = 0;
    double usual_ns = 0;
    for (const Hitch& spike : detect_hitches(times, least_ns)) {
      const std::size_t row =
          rows != nullptr ? static_cast<std::size_t>((*rows)[spike.row]) : spike.row;
      const bool is_in_slow_stretch = capture_.interval_ns()[row] >= 2 * usual_ns_ + 2'000'000;
      if (is_hitch[row] || is_in_slow_stretch) continue;
      spike_rows.push_back(row);
      spikes.where.growth_ns += spike.excess_ns();
      usual_ns += spike.usual_ns;
      if (spike.excess_ns() > worst_ns) spikes.worst_row = row;
      worst_ns = std::max(worst_ns, spike.excess_ns());
    }
    // On a busy machine anything is interrupted now and then.
    if (spike_rows.size() < 3 && 4 * worst_ns < static_cast<double>(usual_ns_)) return std::nullopt;
    if (spike_rows.empty()) return std::nullopt;
    spikes.frames = spike_rows.size();
    spikes.ratio = 1 + share(spikes.where.growth_ns, usual_ns);
    spikes.where.growth_ns /= static_cast<double>(spikes.frames);
    spikes.events = events_of(capture_, spike_rows);
    return spikes;
  }

  void add_zones(const Zones& table, Cause::Kind kind) {
    std::vector<double> in_children_ns(table.zones.size());
    for (std::size_t i = table.zones.size(); i-- > 0;) {
      const Zone& zone = table.zones[i];
      // The time of a scope that runs from frame to frame says how long the frames were.
      const bool is_whole = 2 * zone.duration_ns.size() >= zone.row.size();
      if (zone.depth == 0 || !is_whole || 50 * zone.longest_frame_ns < usual_ns_) continue;
      std::optional<Spikes> spikes = in_series(zone.frame_ns, &zone.row, {kind, zone.name});
      const double total_ns = spikes ? spikes->total_ns() : 0;
      if (zone.parent) in_children_ns[*zone.parent] += std::max(total_ns, in_children_ns[i]);
      if (!spikes || zone.kind != ZoneKind::work || in_children_ns[i] >= 0.6 * total_ns) continue;
      spikes->where.path = table.path_of(zone);
      if (kind == Cause::Kind::scope) {
        spikes->where.thread = capture_.scope_tracks[static_cast<std::size_t>(zone.track)];
      }
      found_.push_back(std::move(*spikes));
    }
  }

  const Capture& capture_;
  std::int64_t usual_ns_;
  std::vector<bool> is_hitch_;
  std::vector<bool> delays_hitch_;  ///< A hitch, or a frame whose GPU work one may have waited for.
  std::vector<Spikes> found_;
};

}  // namespace

std::vector<Spikes> find_spikes(const Capture& capture, const std::vector<Hitch>& hitches,
                                std::int64_t usual_interval_ns) {
  std::vector<Spikes> found = SpikeFinder(capture, hitches, usual_interval_ns).find();
  double lost_ns = 0;
  for (const Hitch& hitch : hitches) lost_ns += hitch.excess_ns();
  // Beside hitches that cost a hundred times as much, small spikes would only distract.
  std::erase_if(found, [&](const Spikes& spikes) {
    return 100 * spikes.total_ns() < lost_ns &&
           10 * spikes.where.growth_ns < static_cast<double>(usual_interval_ns);
  });
  return found;
}

}  // namespace frameledger::analysis
