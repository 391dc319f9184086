#include "analysis/blame.hpp"

#include <algorithm>
#include <map>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t reach = 32;
/// The CPU may wait for a frame's GPU work this many frames later.
constexpr std::size_t most_frames_in_flight = 4;

void blame_cpu(Hitch& hitch, const UsualFrames& usual, const std::vector<TimeColumn>& phases,
               const std::vector<TimeColumn>& details) {
  const double least_ns = least_share_of_excess * hitch.excess_ns();
  // Without all the phases, the one that grew most may be among the missing.
  double most_ns = phases.size() == phase_names.size() ? 0 : least_ns;
  for (const TimeColumn& phase : phases) {
    if (const double growth = usual.growth(phase.values); growth > most_ns) {
      hitch.phase = phase.name;
      most_ns = growth;
      hitch.phase_growth_ns = std::min(growth, hitch.excess_ns());
    }
  }

  double best_score = 0;
  for (const TimeColumn& detail : details) {
    // A thread that waits for the frame is held up by the hitch, and is not its cause.
    if (detail.name == "other_wait") continue;
    const double growth = std::min(usual.growth(detail.values), hitch.excess_ns());
    // A call says more than the scope around it, which grows as much.
    const bool is_scope = detail.name.starts_with("scope_");
    const double score = growth * (is_scope ? 0.8 : 1);
    if (growth < least_ns || score <= best_score) continue;
    best_score = score;
    hitch.cause = is_scope ? Cause{Cause::Kind::scope, detail.name.substr(6), growth}
                           : Cause{Cause::Kind::call, detail.name, growth};
  }
}

/// Finds the GPU work that a hitch waited for.
class GpuBlame {
 public:
  explicit GpuBlame(const Capture& capture)
      : capture_(capture),
        submit_(capture.times("submit")),
        between_polls_(capture.times("between_polls")) {}

  /// Hitches come in the order of their rows.
  void blame(Hitch& hitch, const UsualFrames& usual) {
    if (!waited(hitch, usual)) {
      // A late submit leaves a gap in this frame's GPU time, which explains no later wait.
      explained_[hitch.row] += hitch.excess_ns();
      return;
    }
    std::size_t blamed_row = 0;
    double blamed_ns = 0;
    for (std::size_t row = hitch.row - std::min(hitch.row, most_frames_in_flight); row <= hitch.row;
         ++row) {
      // An earlier frame that explains nearly all of it keeps the blame.
      const double ns = std::min(unexplained_growth(row), hitch.excess_ns());
      if (ns <= blamed_ns || blamed_ns >= 0.8 * hitch.excess_ns()) continue;
      blamed_row = row;
      blamed_ns = ns;
    }
    if (blamed_ns < least_share_of_excess * hitch.excess_ns()) return;
    explained_[blamed_row] += blamed_ns;
    hitch.cause =
        pass_that_grew(blamed_row, blamed_ns).value_or(Cause{Cause::Kind::gpu, "frame", blamed_ns});
  }

 private:
  /// Whether the time went where a wait for the GPU would show.
  bool waited(const Hitch& hitch, const UsualFrames& usual) const {
    if (capture_.account.work_ns.empty()) return true;  // The format cannot tell.
    if (hitch.cause && (hitch.cause->name == "pipeline" || hitch.cause->name == "allocate")) {
      return false;
    }
    return usual.growth(&capture_.account.wait_ns) + usual.growth(submit_) +
               usual.growth(between_polls_) >=
           least_share_of_excess * hitch.excess_ns();
  }

  /// The lower median of the 16 values nearest to `place`, of those that are known.
  static std::optional<double> usual_around(const Column& values, std::size_t place) {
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

  double unexplained_growth(std::size_t row) const {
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

  static std::size_t count_near(const Column& rows, std::size_t row) {
    const auto middle = static_cast<std::int64_t>(row);
    return static_cast<std::size_t>(std::upper_bound(rows.begin(), rows.end(), middle + 16) -
                                    std::lower_bound(rows.begin(), rows.end(), middle - 16));
  }

  std::optional<double> usual_of(const Zone& pass, std::size_t row) const {
    const auto timed = capture_.passes.detailed_rows.find(pass.track);
    const bool seldom_runs = timed != capture_.passes.detailed_rows.end() &&
                             2 * count_near(pass.row, row) < count_near(timed->second, row) &&
                             !capture_.rotates_passes(pass.track);
    if (seldom_runs) return 0;
    const auto place = std::lower_bound(pass.row.begin(), pass.row.end(), std::int64_t(row));
    return usual_around(pass.frame_ns, static_cast<std::size_t>(place - pass.row.begin()));
  }

  /// The innermost pass that has most of the growth of the one that grew most.
  std::optional<Cause> pass_that_grew(std::size_t row, double frame_growth_ns) {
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
    return Cause{Cause::Kind::gpu_pass, best->name, std::min(best_ns, frame_growth_ns)};
  }

  const Capture& capture_;
  const Column* submit_;
  const Column* between_polls_;
  std::map<std::size_t, double> explained_;  ///< Of each row's GPU growth, by earlier hitches.
  std::vector<ZoneTime> times_;
};

}  // namespace

UsualFrames::UsualFrames(std::size_t row, const std::vector<bool>& is_hitch) : row_(row) {
  for (std::size_t step = 1; step <= reach && count_ + 2 <= rows_.size(); ++step) {
    if (step <= row && !is_hitch[row - step]) rows_[count_++] = row - step;
    if (row + step < is_hitch.size() && !is_hitch[row + step]) rows_[count_++] = row + step;
  }
}

std::optional<double> UsualFrames::mean(const Column& values) const {
  double sum = 0;
  double known = 0;
  for (const std::size_t row : std::span(rows_.data(), count_)) {
    if (values[row] == absent) continue;
    sum += static_cast<double>(values[row]);
    known += 1;
  }
  return known > 0 ? std::optional(sum / known) : std::nullopt;
}

double UsualFrames::growth(const Column* values) const {
  if (values == nullptr || values->empty() || (*values)[row_] == absent) return 0;
  const auto own = static_cast<double>((*values)[row_]);
  return own - mean(*values).value_or(own);
}

void blame(const Capture& capture, const std::vector<bool>& is_hitch, std::vector<Hitch>& hitches) {
  const std::vector<TimeColumn> phases = capture.phases();
  const std::vector<TimeColumn> details = capture.details();
  GpuBlame gpu(capture);
  for (Hitch& hitch : hitches) {
    const UsualFrames usual(hitch.row, is_hitch);
    blame_cpu(hitch, usual, phases, details);
    if (!capture.gpu_busy_ns.empty()) gpu.blame(hitch, usual);
  }
}

}  // namespace frameledger::analysis
