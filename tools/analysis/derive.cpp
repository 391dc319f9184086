#include "analysis/derive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <frameledger/gpu/intervals.hpp>
#include <frameledger/row.hpp>
#include <utility>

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
  capture.interval_ns().for_each([&](std::int64_t interval_ns) {
    capture.start_ns.push_back(start_ns);
    start_ns += interval_ns;
    if (start_ns <= limits::time_ns) return;
    throw Error(fmt::format("{}: it is longer than the limit of {} ns. Split it.", capture.path,
                            limits::time_ns));
  });
}

void derive_cpu_work(Capture& capture) {
  if (capture.format != Format::frameledger) return;
  const Column* const present = capture.times("present");
  const Column* const wait = capture.times("wait");
  const Column* const outside_wait = capture.times("outside_wait");
  const Column* const sleep = capture.times("sleep");
  for (std::size_t index = 0; index < capture.frames(); ++index) {
    const auto cell = [index](const Column* values) {
      return values != nullptr ? static_cast<std::uint64_t>((*values)[index]) : 0;
    };
    const Row row{.interval_ns = cell(&capture.interval_ns()),
                  .present_ns = cell(present),
                  .wait_ns = cell(wait),
                  .outside_wait_ns = cell(outside_wait),
                  .sleep_ns = cell(sleep)};
    capture.cpu_work_ns.push_back(static_cast<std::int64_t>(row.cpu_work_ns()));
  }
}

/// Of one row, while its queues' times are gathered.
struct GpuTimes {
  std::int64_t frame_ns = absent;
  std::int64_t busy_ns = absent;
};

std::int64_t measured_busy_ns(const Pass& frames, std::size_t sample) {
  return frames.busy_ns.empty() ? absent : frames.busy_ns[sample];
}

/// The whole frames of the queues that share the CPU's timeline, in the order of their starts.
/// Empty unless there are several such queues.
std::vector<Span> frames_on_timeline(const Capture& capture) {
  std::vector<bool> is_on_timeline;
  std::size_t count = 0;
  for (const Pass& pass : capture.passes) {
    is_on_timeline.push_back(pass.depth == 0 && capture.is_calibrated(pass.queue));
    count += is_on_timeline.back() ? pass.row.size() : 0;
  }
  std::vector<Span> frames;
  if (std::count(is_on_timeline.begin(), is_on_timeline.end(), true) < 2) return frames;
  frames.reserve(count);
  capture.spans.for_each([&](const Span& span) {
    if (is_on_timeline[span.pass]) frames.push_back(span);
  });
  sort_by_start(frames);
  return frames;
}

/// A queue may run frames ahead of another, so the timeline is united across frames: each instant
/// goes to the span that covers it first.
void share_timeline(const Capture& capture, std::vector<GpuTimes>& rows) {
  gpu::IntervalUnion spans;
  gpu::IntervalUnion gapless_spans;
  for (const Span& span : frames_on_timeline(capture)) {
    const Pass& frames = capture.passes[span.pass];
    const auto add_own_part = [&](gpu::IntervalUnion& covered, std::int64_t& sum_ns) {
      const std::uint64_t before_ns = covered.busy_ns();
      covered.add(span.start_ns, span.start_ns + frames.duration_ns[span.sample]);
      sum_ns = std::max<std::int64_t>(sum_ns, 0) +
               static_cast<std::int64_t>(covered.busy_ns() - before_ns);
    };
    GpuTimes& row = rows[static_cast<std::size_t>(frames.row[span.sample])];
    add_own_part(spans, row.frame_ns);
    if (measured_busy_ns(frames, span.sample) == absent) add_own_part(gapless_spans, row.busy_ns);
  }
  for (GpuTimes& row : rows) row.frame_ns = std::max(row.frame_ns, row.busy_ns);
}

/// Queues overlap, so their times are never added. Those on one timeline are united, and any queue
/// counts if it is longer by itself.
void derive_gpu_times(Capture& capture) {
  const auto is_frames = [](const Pass& pass) { return pass.depth == 0; };
  if (std::none_of(capture.passes.begin(), capture.passes.end(), is_frames)) return;
  std::vector<GpuTimes> rows(capture.frames());
  share_timeline(capture, rows);
  for (const Pass& frames : capture.passes) {
    for (std::size_t sample = 0; is_frames(frames) && sample < frames.row.size(); ++sample) {
      GpuTimes& row = rows[static_cast<std::size_t>(frames.row[sample])];
      const std::int64_t duration_ns = frames.duration_ns[sample];
      const std::int64_t busy_ns = measured_busy_ns(frames, sample);
      row.frame_ns = std::max(row.frame_ns, duration_ns);
      row.busy_ns = std::max(row.busy_ns, busy_ns == absent ? duration_ns : busy_ns);
    }
  }
  for (const GpuTimes& row : rows) {
    capture.gpu_frame_ns.push_back(row.frame_ns);
    capture.gpu_busy_ns.push_back(row.busy_ns);
  }
}

void skip_spans(Capture& capture, std::int64_t rows) {
  std::vector<Pass> kept;
  kept.reserve(capture.passes.size());
  for (const Pass& pass : capture.passes) kept.push_back({pass.name, pass.queue, pass.depth});
  SpanList spans;
  capture.spans.for_each([&](Span span) {
    const Pass& from = capture.passes[span.pass];
    Pass& to = kept[span.pass];
    if (from.row[span.sample] < rows) return;
    to.row.push_back(from.row[span.sample] - rows);
    to.duration_ns.push_back(from.duration_ns[span.sample]);
    if (!from.self_ns.empty()) to.self_ns.push_back(from.self_ns[span.sample]);
    if (!from.busy_ns.empty()) to.busy_ns.push_back(from.busy_ns[span.sample]);
    span.sample = static_cast<std::uint32_t>(to.row.size() - 1);
    spans.push_back(span);
  });
  capture.passes = std::move(kept);
  capture.spans = std::move(spans);
}

}  // namespace

void derive_columns(Capture& capture) {
  derive_starts(capture);
  derive_cpu_work(capture);
  derive_gpu_times(capture);
}

void skip_start(Capture& capture, double seconds) {
  const double from_ns = static_cast<double>(capture.start_ns[0]) + seconds * 1e9;
  std::size_t rows = 0;
  while (rows < capture.frames() && static_cast<double>(capture.start_ns[rows]) < from_ns) ++rows;
  if (rows == capture.frames()) {
    throw UsageError(
        fmt::format("{}: it lasts {:.3f} s, so --skip {:g} leaves no frames. Skip less.",
                    capture.path, capture.elapsed_ns() / 1e9, seconds));
  }
  for (NamedColumn& column : capture.columns) column.values.drop_first(rows);
  for (Column* derived :
       {&capture.start_ns, &capture.cpu_work_ns, &capture.gpu_frame_ns, &capture.gpu_busy_ns}) {
    derived->drop_first(rows);
  }
  skip_spans(capture, static_cast<std::int64_t>(rows));
  capture.first_frame += rows;
  if (!capture.display) return;
  DisplayLog& log = *capture.display;
  std::size_t presents = 0;
  while (log.row[presents] < static_cast<std::int64_t>(capture.first_frame)) ++presents;
  for (Column* column : {&log.row, &log.shown, &log.interval_ns}) column->drop_first(presents);
}

}  // namespace frameledger::analysis
