#include "analysis/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <frameledger/gpu/intervals.hpp>
#include <frameledger/row.hpp>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

void derive_starts(Capture& capture) {
  if (capture.sampled) return;  // Its reader has set them.
  if (const Column* written = capture.times("start")) {
    capture.start_ns = *written;
    return;
  }
  capture.start_ns.reserve(capture.frames());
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
  capture.cpu_work_ns.reserve(capture.frames());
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

/// One frame on one queue.
struct QueueFrame {
  std::size_t row = 0;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::int64_t busy_ns = absent;
  bool is_calibrated = false;
  std::int64_t own_ns = 0;       ///< The part that no earlier span on the timeline covers.
  std::int64_t own_busy_ns = 0;  ///< Likewise, among the spans that stand for busy time.
};

std::vector<QueueFrame> queue_frames(const Capture& capture) {
  std::vector<bool> is_calibrated;
  std::size_t count = 0;
  for (const Pass& pass : capture.passes) {
    is_calibrated.push_back(pass.depth == 0 && capture.is_calibrated(pass.queue));
    count += pass.depth == 0 ? pass.row.size() : 0;
  }
  std::vector<QueueFrame> frames;
  frames.reserve(count);
  for (const Span& span : capture.spans) {
    if (span.depth != 0) continue;
    const Pass& pass = capture.passes[span.pass];
    frames.push_back({static_cast<std::size_t>(pass.row[span.sample]), span.start_ns,
                      pass.duration_ns[span.sample],
                      pass.busy_ns.empty() ? absent : pass.busy_ns[span.sample],
                      is_calibrated[span.pass]});
  }
  return frames;
}

template <class Key>
void sort_by(std::vector<QueueFrame>& frames, Key QueueFrame::*key) {
  const auto earlier = [key](const QueueFrame& a, const QueueFrame& b) { return a.*key < b.*key; };
  if (std::is_sorted(frames.begin(), frames.end(), earlier)) return;
  std::stable_sort(frames.begin(), frames.end(), earlier);
}

/// A queue may run frames ahead of another, so the timeline is united across frames: each instant
/// goes to the span that covers it first.
void share_timeline(std::vector<QueueFrame>& frames) {
  sort_by(frames, &QueueFrame::start_ns);
  gpu::IntervalUnion spans;
  gpu::IntervalUnion gapless_spans;
  const auto added_ns = [](gpu::IntervalUnion& covered, const QueueFrame& frame) {
    const std::uint64_t before_ns = covered.busy_ns();
    covered.add(frame.start_ns, frame.start_ns + frame.duration_ns);
    return static_cast<std::int64_t>(covered.busy_ns() - before_ns);
  };
  for (QueueFrame& frame : frames) {
    if (!frame.is_calibrated) continue;
    frame.own_ns = added_ns(spans, frame);
    if (frame.busy_ns == absent) frame.own_busy_ns = added_ns(gapless_spans, frame);
  }
}

/// Queues overlap, so their times are never added. Those on one timeline are united, and any queue
/// counts if it is longer by itself.
void derive_gpu_times(Capture& capture) {
  std::vector<QueueFrame> frames = queue_frames(capture);
  if (frames.empty()) return;
  const auto calibrated_queues = std::count_if(
      capture.passes.begin(), capture.passes.end(),
      [&](const Pass& pass) { return pass.depth == 0 && capture.is_calibrated(pass.queue); });
  if (calibrated_queues > 1) share_timeline(frames);
  sort_by(frames, &QueueFrame::row);
  capture.gpu_frame_ns.reserve(capture.frames());
  capture.gpu_busy_ns.reserve(capture.frames());
  auto next = frames.begin();
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    std::int64_t frame_ns = absent;
    std::int64_t busy_ns = absent;
    std::int64_t united_ns = 0;
    std::int64_t united_busy_ns = 0;
    for (; next != frames.end() && next->row == row; ++next) {
      united_ns += next->own_ns;
      united_busy_ns += next->own_busy_ns;
      frame_ns = std::max({frame_ns, next->duration_ns, united_ns, united_busy_ns});
      busy_ns = std::max(
          {busy_ns, next->busy_ns == absent ? next->duration_ns : next->busy_ns, united_busy_ns});
    }
    capture.gpu_frame_ns.push_back(frame_ns);
    capture.gpu_busy_ns.push_back(busy_ns);
  }
}

void skip_spans(Capture& capture, std::int64_t rows) {
  std::vector<Pass> kept;
  kept.reserve(capture.passes.size());
  for (const Pass& pass : capture.passes) kept.push_back({pass.name, pass.queue, pass.depth});
  std::vector<Span> spans;
  for (Span span : capture.spans) {
    const Pass& from = capture.passes[span.pass];
    Pass& to = kept[span.pass];
    if (from.row[span.sample] < rows) continue;
    to.row.push_back(from.row[span.sample] - rows);
    to.duration_ns.push_back(from.duration_ns[span.sample]);
    if (!from.self_ns.empty()) to.self_ns.push_back(from.self_ns[span.sample]);
    if (!from.busy_ns.empty()) to.busy_ns.push_back(from.busy_ns[span.sample]);
    span.sample = static_cast<std::uint32_t>(to.row.size() - 1);
    spans.push_back(span);
  }
  capture.passes = std::move(kept);
  capture.spans = std::move(spans);
}

}  // namespace

std::string_view name_of(Format format) {
  constexpr std::array<std::string_view, 3> names = {"frameledger", "presentmon", "mangohud"};
  return names[static_cast<std::size_t>(format)];
}

double Pass::times_a_frame() const {
  // A frame's spans stand together, so each change of row is another frame.
  double frames = 0;
  std::int64_t last_row = absent;
  row.for_each([&](std::int64_t each) { frames += std::exchange(last_row, each) != each ? 1 : 0; });
  return share(static_cast<double>(row.size()), frames);
}

double Capture::elapsed_ns() const {
  if (!sampled) return totals(interval_ns()).sum;
  // Each sample stands for one step.
  const auto count = static_cast<double>(frames());
  return share(static_cast<double>(start_ns[frames() - 1] - start_ns[0]) * count, count - 1);
}

const Column* Capture::column(std::string_view name) const {
  for (const NamedColumn& each : columns) {
    if (each.name == name) return &each.values;
  }
  return nullptr;
}

const Column* Capture::times(std::string_view name) const {
  return column(std::string(name) + "_ns");
}

std::vector<TimeColumn> Capture::phases() const {
  std::vector<TimeColumn> found;
  for (const std::string_view name : phase_names) {
    if (const Column* values = times(name)) found.push_back({name, values});
  }
  return found;
}

std::vector<TimeColumn> Capture::details() const {
  std::vector<TimeColumn> found;
  for (const NamedColumn& each : columns) {
    std::string_view name = each.name;
    if (!name.ends_with("_ns") || name.starts_with("counter_")) continue;
    name.remove_suffix(3);
    const bool is_known = name.starts_with("scope_") || name.starts_with("other_") ||
                          (name.starts_with("cpu_") && format != Format::frameledger) ||
                          name == "outside_wait" || name == "sleep" || name == "pipeline" ||
                          name == "allocate";
    if (is_known) found.push_back({name, &each.values});
  }
  return found;
}

std::string_view Capture::note(std::string_view key) const {
  const auto found = notes.find(key);
  return found != notes.end() ? found->second : std::string_view();
}

std::int64_t Capture::counter(std::string_view name) const {
  const auto found = counters.find(name);
  return found != counters.end() ? found->second : 0;
}

std::optional<double> Capture::declared_refresh_hz() const {
  const std::optional<double> hz = to_decimal(note("refresh_hz"));
  return hz && *hz >= 1 && *hz <= 10'000 ? hz : std::nullopt;
}

std::string_view Capture::queue_note(std::int64_t queue) const {
  return note(fmt::format("gpu_queue_{}", queue));
}

std::string Capture::queue_name(std::int64_t queue) const {
  const std::string_view name = note_field(queue_note(queue), "name");
  return name.empty() ? fmt::format("queue {}", queue) : printable(name);
}

bool Capture::is_calibrated(std::int64_t queue) const {
  return note_field(queue_note(queue), "placement") == "calibrated";
}

std::string_view note_field(std::string_view note, std::string_view name) {
  while (!note.empty()) {
    const std::size_t end =
        note.starts_with("name=") ? note.size() : std::min(note.size(), note.find(' '));
    const std::string_view field = note.substr(0, end);
    if (field.starts_with(name) && field.substr(name.size()).starts_with('=')) {
      return field.substr(name.size() + 1);
    }
    note.remove_prefix(std::min(note.size(), end + 1));
  }
  return {};
}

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
