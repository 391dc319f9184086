#include "analysis/derive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <frameledger/gpu/intervals.hpp>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"

namespace frameledger::analysis {
namespace {

void derive_starts(Capture& capture) {
  if (capture.sampled) return;  // Its reader has set them.
  if (const Column* written = capture.times("start")) {
    capture.start_ns = *written;
    return;
  }
  std::int64_t start_ns = 0;
  capture.start_ns.reserve(capture.frames());
  for (const std::int64_t interval_ns : capture.interval_ns()) {
    capture.start_ns.push_back(start_ns);
    start_ns += interval_ns;
    if (start_ns <= limits::time_ns) continue;
    throw Error(fmt::format("{}: it is longer than the limit of {} ns. Split it.", capture.path,
                            limits::time_ns));
  }
}

/// The whole frames of the queues that share the CPU's timeline, in the order of their starts.
/// Empty unless there are several such queues.
std::vector<Span> frames_on_timeline(const Capture& capture) {
  std::vector<bool> is_on_timeline;
  for (const Zone& zone : capture.passes.zones) {
    is_on_timeline.push_back(zone.depth == 0 && capture.is_calibrated(zone.track));
  }
  std::vector<Span> frames;
  if (std::count(is_on_timeline.begin(), is_on_timeline.end(), true) < 2) return frames;
  std::copy_if(capture.passes.spans.begin(), capture.passes.spans.end(), std::back_inserter(frames),
               [&](const Span& span) { return is_on_timeline[span.zone]; });
  std::stable_sort(frames.begin(), frames.end(),
                   [](const Span& a, const Span& b) { return a.start_ns < b.start_ns; });
  return frames;
}

/// Whether the queue's submissions were timed one by one, in some frames at least.
bool has_busy_times(const Zone& frames) { return !frames.own_ns.empty(); }

/// A queue may run frames ahead of another, so the timeline is united across frames: each instant
/// goes to the span that covers it first.
void share_timeline(Capture& capture) {
  gpu::IntervalUnion spans;
  gpu::IntervalUnion gapless_spans;
  for (const Span& span : frames_on_timeline(capture)) {
    const auto add_own_part = [&span](gpu::IntervalUnion& covered, std::int64_t& sum_ns) {
      const std::uint64_t before_ns = covered.busy_ns();
      covered.add(span.start_ns, span.end_ns());
      sum_ns = std::max<std::int64_t>(sum_ns, 0) +
               static_cast<std::int64_t>(covered.busy_ns() - before_ns);
    };
    std::int64_t& frame_ns = capture.gpu_frame_ns[span.row];
    std::int64_t& busy_ns = capture.gpu_busy_ns[span.row];
    add_own_part(spans, frame_ns);
    if (!has_busy_times(capture.passes.zone_of(span))) add_own_part(gapless_spans, busy_ns);
    frame_ns = std::max(frame_ns, busy_ns);
  }
}

/// Queues overlap, so their times are never added. Those on one timeline are united, and any queue
/// counts if it is longer by itself.
void derive_gpu_times(Capture& capture) {
  const std::vector<Zone>& zones = capture.passes.zones;
  const auto is_frames = [](const Zone& zone) { return zone.depth == 0; };
  if (std::none_of(zones.begin(), zones.end(), is_frames)) return;
  capture.gpu_frame_ns.assign(capture.frames(), absent);
  capture.gpu_busy_ns = capture.gpu_frame_ns;
  share_timeline(capture);
  std::vector<std::uint32_t> not_sampled;
  for (const Span& span : capture.passes.spans) {
    const Zone& zone = zones[span.zone];
    if (!is_frames(zone)) continue;
    std::int64_t& frame_ns = capture.gpu_frame_ns[span.row];
    std::int64_t& busy_ns = capture.gpu_busy_ns[span.row];
    frame_ns = std::max(frame_ns, span.duration_ns);
    busy_ns = std::max(busy_ns, has_busy_times(zone) ? span.own_ns : span.duration_ns);
    if (!has_busy_times(zone)) capture.gpu_busy_has_gaps = true;
    if (has_busy_times(zone) && span.own_ns == absent) not_sampled.push_back(span.row);
  }
  for (const std::uint32_t row : not_sampled) capture.gpu_busy_ns[row] = absent;
  if (not_sampled.empty()) return;
  capture.gpu_busy_held_ns = capture.gpu_busy_ns;
  std::int64_t latest_ns = absent;
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    if (capture.gpu_busy_ns[row] != absent) latest_ns = capture.gpu_busy_ns[row];
    if (capture.gpu_frame_ns[row] != absent) {
      capture.gpu_busy_held_ns[row] = std::min(latest_ns, capture.gpu_frame_ns[row]);
    }
  }
}

/// Does nothing to an empty column.
template <class Values>
void keep(Values& values, Rows rows) {
  if (values.empty()) return;
  values.resize(rows.last);
  values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rows.first));
}

void keep_account(Account& account, Rows rows) {
  for (Column* column : {&account.work_ns, &account.unproven_ns, &account.wait_ns,
                         &account.thread_wait_ns, &account.sleep_ns, &account.unknown_ns}) {
    keep(*column, rows);
  }
  keep(account.idle, rows);
  for (Rows& untimed : account.untimed) {
    untimed = {std::clamp(untimed.first, rows.first, rows.last) - rows.first,
               std::clamp(untimed.last, rows.first, rows.last) - rows.first};
  }
  std::erase_if(account.untimed, [](Rows untimed) { return untimed.size() == 0; });
}

}  // namespace

void keep_rows(Capture& capture, Rows rows) {
  for (NamedColumn& column : capture.columns) keep(column.values, rows);
  for (Column* derived : {&capture.start_ns, &capture.gpu_frame_ns, &capture.gpu_busy_ns,
                          &capture.gpu_busy_held_ns}) {
    keep(*derived, rows);
  }
  keep_account(capture.account, rows);
  capture.passes.keep(rows);
  capture.scopes.keep(rows);
  capture.stacks.keep(rows);
  capture.first_frame += rows.first;
  if (!capture.display) return;
  DisplayLog& log = *capture.display;
  const auto first_present_of = [&log](std::size_t frame) {
    const auto found = std::lower_bound(log.row.begin(), log.row.end(), std::int64_t(frame));
    return static_cast<std::size_t>(found - log.row.begin());
  };
  const Rows presents{first_present_of(capture.first_frame),
                      first_present_of(capture.first_frame + rows.size())};
  for (Column* column : {&log.row, &log.shown, &log.interval_ns}) keep(*column, presents);
}

void derive_columns(Capture& capture) {
  derive_starts(capture);
  capture.passes.gather_samples();
  capture.scopes.gather_samples();
  derive_gpu_times(capture);
  capture.account = account_for(capture);
}

}  // namespace frameledger::analysis
