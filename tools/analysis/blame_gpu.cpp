#include "analysis/blame_gpu.hpp"

#include <algorithm>

#include "analysis/blame.hpp"
#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t reach = 32;
/// The CPU may wait for a frame's GPU work this many frames later.
constexpr std::size_t most_frames_in_flight = 4;

/// The lower median of the 16 values nearest to `place`, of those that are known.
std::optional<double> usual_around(const Column& values, std::size_t place) {
  std::array<std::int64_t, 16> near{};
  std::size_t count = 0;
  for (std::size_t step = 1; step <= reach && count + 2 <= near.size(); ++step) {
    if (step <= place && values[place - step] != absent) near[count++] = values[place - step];
    if (place + step < values.size() && values[place + step] != absent) {
      near[count++] = values[place + step];
    }
  }
  if (count == 0) return std::nullopt;
  return static_cast<double>(median(std::span(near.data(), count)));
}

std::size_t count_near(const Column& rows, std::size_t row) {
  const auto middle = static_cast<std::int64_t>(row);
  return static_cast<std::size_t>(std::upper_bound(rows.begin(), rows.end(), middle + 16) -
                                  std::lower_bound(rows.begin(), rows.end(), middle - 16));
}

}  // namespace

std::optional<Cause> GpuBlame::cause_of_wait(std::size_t row, double wait_growth_ns) {
  std::size_t blamed_row = 0;
  double blamed_ns = 0;
  for (std::size_t each = row - std::min(row, most_frames_in_flight); each <= row; ++each) {
    // An earlier frame that explains nearly all of it keeps the blame.
    const double ns = std::min(unexplained_growth(each), wait_growth_ns);
    if (ns <= blamed_ns || blamed_ns >= 0.8 * wait_growth_ns) continue;
    blamed_row = each;
    blamed_ns = ns;
  }
  if (blamed_ns < least_share_of_excess * wait_growth_ns) return std::nullopt;
  explained_[blamed_row] += blamed_ns;
  return pass_that_grew(blamed_row, blamed_ns)
      .value_or(Cause{Cause::Kind::gpu, "frame", blamed_ns});
}

double GpuBlame::unexplained_growth(std::size_t row) const {
  for (const Column* times : {&capture_.gpu_busy_ns, &capture_.gpu_frame_ns}) {
    if (times->empty() || (*times)[row] == absent) continue;
    if (const std::optional<double> usual = usual_around(*times, row)) {
      const auto explained = explained_.find(row);
      return static_cast<double>((*times)[row]) - *usual -
             (explained != explained_.end() ? explained->second : 0);
    }
  }
  return 0;
}

std::optional<double> GpuBlame::usual_of(const Zone& pass, std::size_t row) const {
  const auto timed = capture_.passes.detailed_rows.find(pass.track);
  const bool seldom_runs = timed != capture_.passes.detailed_rows.end() &&
                           2 * count_near(pass.row, row) < count_near(timed->second, row) &&
                           !capture_.rotates_passes(pass.track);
  if (seldom_runs) return 0;
  const auto place = std::lower_bound(pass.row.begin(), pass.row.end(), std::int64_t(row));
  return usual_around(pass.frame_ns, static_cast<std::size_t>(place - pass.row.begin()));
}

std::optional<Cause> GpuBlame::pass_that_grew(std::size_t row, double frame_growth_ns) {
  const double least_ns = least_share_of_excess * frame_growth_ns;
  const Zones& passes = capture_.passes;
  const Zone* best = nullptr;
  double best_ns = 0;
  Zones::sum_by_zone(passes.spans_of(row), times_);
  for (const ZoneTime& time : times_) {
    const Zone& pass = passes.zones[time.zone];
    const auto ns = static_cast<double>(time.ns);
    if (pass.depth == 0 || ns < least_ns) continue;
    const double growth = ns - usual_of(pass, row).value_or(ns);
    const double bias = best == nullptr || pass.depth == best->depth ? 1
                        : pass.depth > best->depth                   ? 0.5
                                                                     : 2;
    if (growth < least_ns || growth <= bias * best_ns) continue;
    best = &pass;
    best_ns = growth;
  }
  if (best == nullptr) return std::nullopt;
  return Cause{Cause::Kind::gpu_pass, best->name, std::min(best_ns, frame_growth_ns),
               passes.path_of(*best)};
}

}  // namespace frameledger::analysis
