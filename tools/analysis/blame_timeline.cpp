#include "analysis/blame_timeline.hpp"

#include <algorithm>
#include <array>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t reference_frames = 7;
constexpr std::size_t most_causes = 3;
/// A chain of threads that wait for each other is followed this far.
constexpr int most_waits = 8;

bool may_wait_for_gpu(ZoneKind kind) {
  return kind == ZoneKind::wait || kind == ZoneKind::present || kind == ZoneKind::submit;
}

/// Under vsync or a limiter, these grow because something else made the frame late.
bool may_be_consequence(const Cause& cause) {
  return cause.kind == Cause::Kind::call && (is_blocking(cause.name) || cause.name == "sleep");
}

}  // namespace

TimelineBlame::TimelineBlame(const Capture& capture, const std::vector<bool>& is_hitch,
                             GpuBlame& gpu)
    : capture_(capture),
      table_(capture.scopes),
      gpu_(gpu),
      thread_cpu_(capture.times("thread_cpu")) {
  host_has_scopes_ = std::any_of(table_.zones.begin(), table_.zones.end(),
                                 [](const Zone& zone) { return zone.is_named(); });
  for_each_group(std::span(table_.spans), same_row, [&](std::span<const Span> frame) {
    if (!is_hitch[frame[0].row]) ordinary_rows_.push_back(frame[0].row);
  });
}

bool TimelineBlame::has_scopes(std::size_t row) const {
  return host_has_scopes_ && !ordinary_rows_.empty() && !table_.spans_of(row).empty();
}

TimelineBlame::Paths TimelineBlame::paths_of(std::span<const Span> spans) const {
  Paths paths(spans.size());
  for (const Span& span : spans) {
    Times& times = paths[table_.zone_of(span).path_id];
    times.own_ns += static_cast<double>(span.own_ns);
    times.total_ns += static_cast<double>(span.duration_ns);
    times.longest_ns = std::max(times.longest_ns, static_cast<double>(span.duration_ns));
    if (span.began_earlier || span.goes_on) times.is_cut = 1;
    if (times.most_own == nullptr || span.own_ns > times.most_own->own_ns) times.most_own = &span;
  }
  return paths;
}

void TimelineBlame::choose_references(std::size_t row) {
  const auto next = std::size_t(
      std::lower_bound(ordinary_rows_.begin(), ordinary_rows_.end(), row) - ordinary_rows_.begin());
  const std::size_t last =
      std::min(ordinary_rows_.size(), std::max(next + reference_frames / 2, reference_frames));
  const std::size_t first = last - std::min(last, reference_frames);
  references_.erase(references_.begin(), references_.lower_bound(ordinary_rows_[first]));
  for (const std::size_t each : std::span(ordinary_rows_).subspan(first, last - first)) {
    if (!references_.contains(each)) references_[each] = paths_of(table_.spans_of(each));
  }
}

double TimelineBlame::usual_of(const Span& span, double Times::*figure) const {
  std::array<double, reference_frames> values{};
  std::size_t count = 0;
  for (const auto& [row, paths] : references_) {
    const auto found = paths.find(table_.zone_of(span).path_id);
    values[count++] = found != paths.end() ? found->second.*figure : 0;
  }
  return median(std::span(values.data(), count));
}

/// Each path of the frame's thread whose own time grew enough to matter, the greatest first.
std::vector<std::pair<const Span*, double>> TimelineBlame::grown_on_frame(
    const Hitch& hitch) const {
  // What would be a hitch by itself is named, however much else went wrong in the frame.
  const double least_ns = std::min(0.25 * hitch.excess_ns(), std::max(2e6, 0.75 * hitch.usual_ns));
  std::vector<std::pair<const Span*, double>> grown;
  const auto collect = [&](double Times::*figure, double least) {
    for (const auto& [path, times] : paths_) {
      if (times.*figure < least || table_.zone_of(*times.most_own).track != 0) continue;
      const double growth = times.*figure - usual_of(*times.most_own, figure);
      if (growth >= least) grown.emplace_back(times.most_own, growth);
    }
  };
  collect(&Times::own_ns, least_ns);
  std::sort(grown.begin(), grown.end(), [](const auto& a, const auto& b) {
    return std::pair(b.second, a.first) < std::pair(a.second, b.first);
  });
  if (!grown.empty()) return grown;
  // Many small things grew, so the innermost scope around most of them is the cause.
  collect(&Times::total_ns, 0.6 * hitch.excess_ns());
  const auto innermost =
      std::max_element(grown.begin(), grown.end(), [this](const auto& a, const auto& b) {
        return std::pair(table_.zone_of(*a.first).depth, a.first) <
               std::pair(table_.zone_of(*b.first).depth, b.first);
      });
  if (innermost == grown.end() || table_.zone_of(*innermost->first).depth == 0) return {};
  return {*innermost};
}

Cause TimelineBlame::cause_from(const Span& span, double growth_ns) const {
  const Zone& zone = table_.zone_of(span);
  Cause cause{Cause::Kind::scope, zone.name, growth_ns, table_.path_of(zone),
              capture_.scope_tracks[static_cast<std::size_t>(zone.track)]};
  cause.is_waited_for = zone.track != 0;
  if (zone.kind == ZoneKind::thread_wait) cause.state = Cause::State::blocked;
  if (zone.depth == 0) {
    cause.kind = Cause::Kind::unknown;
    cause.name = host_has_scopes_ ? "time in no scope" : "";
    cause.path.clear();
  } else if (!zone.is_named()) {
    cause.kind = Cause::Kind::call;
    cause.name = zone_kind_names[static_cast<std::size_t>(zone.kind)];
  }
  return cause;
}

/// Of the scopes on other threads that ended as the wait did and also grew, the outermost on the
/// thread that came nearest. One that grew by nearly as much as the wait comes before the others.
const Span* TimelineBlame::work_that_ended(const Span& wait, double growth_ns,
                                           const Hitch& hitch) const {
  // A thread wakes a little after it is told to, and the scope that tells it may run on a little.
  const double before_ns = std::max(1e6, 0.1 * growth_ns);
  const double after_ns = before_ns / 4;
  const auto growth_of = [&](const Span& span) {
    const Zone& zone = table_.zone_of(span);
    const auto ns = static_cast<double>(span.duration_ns);
    // Work that always runs from frame to frame fills a long frame without having grown.
    if (usual_of(span, &Times::is_cut) > 0 && ns < 1.5 * zone.mean_run_ns) return 0.0;
    // It took longer, or there were more runs of it than a longer frame has room for.
    const double stretch = share(static_cast<double>(hitch.interval_ns), hitch.usual_ns);
    return std::max(ns - usual_of(span, &Times::longest_ns),
                    paths_.at(zone.path_id).total_ns - stretch * usual_of(span, &Times::total_ns));
  };
  const Span* best = nullptr;
  double best_distance = 0;
  for (const Span& span : spans_) {
    const auto early_ns = static_cast<double>(wait.end_ns() - span.end_ns());
    if (early_ns > before_ns || -early_ns > after_ns || span.goes_on) continue;
    const Zone& zone = table_.zone_of(span);
    if (span.thread == wait.thread || zone.track == 0 || span.end_ns() <= wait.start_ns) continue;
    // A thread that was waiting as well did not end the wait, unless it then worked.
    if (zone.kind == ZoneKind::thread_wait || zone.kind == ZoneKind::sleep) continue;
    if (best != nullptr && best->thread == span.thread && span.start_ns < best->end_ns()) continue;
    const double explained = growth_of(span) / growth_ns;
    const double distance =
        std::max(early_ns / before_ns, -early_ns / after_ns) + (explained < 0.75 ? 1 : 0);
    if (explained < 0.5 || (best != nullptr && distance >= best_distance)) continue;
    best = &span;
    best_distance = distance;
  }
  return best;
}

/// The span in `work`, or `work` itself, whose path gained the most own time.
const Span& TimelineBlame::innermost_of(const Span& work) const {
  const Span* end = &work + 1;
  while (end != spans_.data() + spans_.size() && end->thread == work.thread &&
         table_.zone_of(*end).depth > table_.zone_of(work).depth) {
    ++end;
  }
  const Span* best = &work;
  double best_ns = 0;
  for (const auto& [path, times] : paths_of({&work, end})) {
    const double growth = paths_.at(path).own_ns - usual_of(*times.most_own, &Times::own_ns);
    if (growth <= best_ns) continue;
    best = times.most_own;
    best_ns = growth;
  }
  return *best;
}

Cause TimelineBlame::follow(const Span& wait, double growth_ns, const Hitch& hitch) const {
  const Span* last = &wait;
  for (int step = 0; step < most_waits && table_.zone_of(*last).kind == ZoneKind::thread_wait;
       ++step) {
    const Span* work =
        work_that_ended(*last, std::min(growth_ns, double(last->duration_ns)), hitch);
    if (work == nullptr) break;
    last = &innermost_of(*work);
  }
  return cause_from(*last, growth_ns);
}

/// The frame has one CPU time for all of its causes, so a state is given only where that settles
/// it.
void TimelineBlame::add_states(std::vector<Cause>& causes, const Hitch& hitch,
                               const UsualFrames& usual) const {
  if (thread_cpu_ == nullptr || (*thread_cpu_)[hitch.row] == absent) return;
  const Account& account = capture_.account;
  const auto cpu_ns = static_cast<double>((*thread_cpu_)[hitch.row]);
  const double ran_more_ns =
      cpu_ns - usual.mean(*thread_cpu_).value_or(usual.mean(account.work_ns).value_or(0));
  const double idle_ns = static_cast<double>(hitch.interval_ns) - cpu_ns;
  const auto is_open = [](const Cause& cause) {
    return !cause.state && !cause.is_waited_for && cause.kind != Cause::Kind::gpu &&
           cause.kind != Cause::Kind::gpu_pass;
  };
  double open_ns = 0;
  for (const Cause& cause : causes) open_ns += is_open(cause) ? cause.growth_ns : 0;
  for (Cause& cause : causes) {
    if (!is_open(cause)) continue;
    if (ran_more_ns >= open_ns - 0.4 * cause.growth_ns || idle_ns <= 0.4 * cause.growth_ns) {
      cause.state = Cause::State::running;
    } else if (ran_more_ns <= 0.4 * cause.growth_ns) {
      cause.state = Cause::State::blocked;
    }
  }
}

std::vector<Cause> TimelineBlame::causes_of(const Hitch& hitch, const UsualFrames& usual) {
  spans_ = table_.spans_of(hitch.row);
  if (spans_.empty() || ordinary_rows_.empty()) return {};
  paths_ = paths_of(spans_);
  choose_references(hitch.row);

  std::vector<Cause> causes;
  for (const auto& [span, growth_ns] : grown_on_frame(hitch)) {
    Cause cause = follow(*span, growth_ns, hitch);
    const bool may_be_gpu = may_wait_for_gpu(table_.zone_of(*span).kind) ||
                            (cause.kind == Cause::Kind::call && is_blocking(cause.name));
    const std::optional<Cause> gpu =
        may_be_gpu ? gpu_.cause_of_wait(hitch.row, std::min(growth_ns, hitch.excess_ns()))
                   : std::nullopt;
    causes.push_back(gpu.value_or(std::move(cause)));
  }
  if (!std::all_of(causes.begin(), causes.end(), may_be_consequence)) {
    std::erase_if(causes, may_be_consequence);
  }
  causes.resize(std::min(causes.size(), most_causes));
  double all_ns = 0;
  for (const Cause& cause : causes) all_ns += cause.growth_ns;
  for (Cause& cause : causes) cause.growth_ns *= std::min(1.0, hitch.excess_ns() / all_ns);
  add_states(causes, hitch, usual);
  return causes;
}

}  // namespace frameledger::analysis
