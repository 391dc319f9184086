#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/write/export.hpp"
#include "analysis/write/json.hpp"
#include "analysis/write/text_buffer.hpp"

namespace frameledger::analysis {
namespace {

constexpr int cpu_process = 1;
constexpr int gpu_process = 2;
constexpr std::size_t most_lanes = 64;

/// A slice as a viewer sees it, in floating microseconds. Rounding there can push its end past the
/// start of the next slice or the end of its parent, and Chrome's viewer then drops one of the two.
/// Where that would happen, the slice is drawn a nanosecond shorter.
struct Drawn {
  std::int64_t duration_ns = 0;
  double end_us = 0;

  Drawn(std::int64_t start_ns, std::int64_t true_duration_ns, double parent_end_us = HUGE_VAL)
      : duration_ns(true_duration_ns), end_us(us(start_ns) + us(duration_ns)) {
    const double limit_us = std::min(parent_end_us, us(start_ns + duration_ns));
    for (int tries = 0; end_us > limit_us && duration_ns > 0 && tries < 16; ++tries) {
      end_us = us(start_ns) + us(--duration_ns);
    }
  }
  static double us(std::int64_t ns) { return static_cast<double>(ns) / 1000; }
};

std::string name_event(std::string_view what, int process, std::int64_t thread,
                       std::string_view name) {
  return fmt::format(R"({{"name":"{}_name","cat":"__metadata","ph":"M","ts":0,"pid":{},"tid":{},)"
                     R"("args":{{"name":{}}}}})",
                     what, process, thread, json_string(name));
}

/// Several series that viewers draw together. Each frame has an event with their values.
class Counter {
 public:
  Counter(std::string_view name, const std::vector<TimeColumn>& columns)
      : start_(fmt::format(R"(,{}{{"name":"{}","ph":"C","pid":1,"tid":1,"ts":)", '\n', name)) {
    for (const TimeColumn& column : columns) {
      if (!column.values->empty())
        series_.push_back({json_string(column.name) + ':', column.values});
    }
  }

  void write(TextBuffer& text, std::size_t row, std::int64_t start_ns) {
    bool is_open = false;
    for (Series& series : series_) {
      const std::int64_t value = (*series.values)[row];
      // For a value that is left out, Perfetto draws the last one and Chrome draws 0. So only a 0
      // after a 0 can be, but most scopes and calls take no time in most frames.
      if (value == absent || (std::exchange(series.last, value) == 0 && value == 0)) continue;
      if (std::exchange(is_open, true)) {
        text << ',';
      } else {
        text << start_ << Thousandths{start_ns} << R"(,"args":{)";
      }
      text << series.key << value;
    }
    if (is_open) text << "}}";
  }

 private:
  struct Series {
    std::string key;
    const Column* values = nullptr;
    std::int64_t last = absent;
  };
  std::string start_;
  std::vector<Series> series_;
};

void write_frames(const Capture& capture, TextBuffer& text) {
  // An import knows how long the GPU took, but not when.
  std::array counters = {Counter("phases (ns)", capture.phases()),
                         Counter("inside the phases (ns)", capture.details()),
                         Counter("GPU (ns)", {{"busy", &capture.gpu_busy_ns}}),
                         Counter("counters", capture.frame_counters())};
  for (std::size_t row = 0; row < capture.frames(); ++row) {
    const std::int64_t start_ns = capture.start_ns[row];
    text << ",\n"
            R"({"name":"frame","cat":"cpu","ph":"X","pid":1,"tid":1,"ts":)"
         << Thousandths{start_ns} << R"(,"dur":)"
         << Thousandths{Drawn(start_ns, capture.interval_ns()[row]).duration_ns}
         << R"(,"args":{"frame":)" << static_cast<std::int64_t>(capture.first_frame + row) << "}}";
    for (Counter& counter : counters) counter.write(text, row, start_ns);
    text.end_item();
  }
}

/// The slices of a track must nest, but GPU work overlaps freely. So a queue has as many tracks as
/// it takes, and a span lies inside only the spans of its own frame that enclose it.
class QueueLanes {
 public:
  struct Open {
    std::int64_t end_ns = 0;
    std::int64_t row = 0;
    int depth = 0;
    double drawn_end_us = 0;
  };

  /// Spans come in the order of their starts. Returns the lane, from 0, and the length to draw.
  std::pair<std::size_t, std::int64_t> place(std::int64_t start_ns, Open span) {
    std::size_t chosen = lanes_.size();
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      std::vector<Open>& open = lanes_[lane];
      while (!open.empty() && open.back().end_ns <= start_ns) open.pop_back();
      if (open.empty()) {
        chosen = std::min(chosen, lane);
      } else if (open.back().row == span.row && open.back().depth < span.depth &&
                 open.back().end_ns >= span.end_ns) {
        chosen = lane;
        break;
      }
    }
    // One more lane takes all that is left over.
    if (chosen == most_lanes) return {chosen, span.end_ns - start_ns};
    if (chosen == lanes_.size()) lanes_.emplace_back();
    std::vector<Open>& open = lanes_[chosen];
    const Drawn drawn(start_ns, span.end_ns - start_ns,
                      open.empty() ? HUGE_VAL : open.back().drawn_end_us);
    span.drawn_end_us = drawn.end_us;
    open.push_back(span);
    return {chosen, drawn.duration_ns};
  }

  std::int64_t first_thread = 0;
  std::size_t named_lanes = 0;

 private:
  std::vector<std::vector<Open>> lanes_;
};

std::string lane_name(const Capture& capture, std::int64_t queue, std::size_t lane) {
  const std::string_view name = note_field(capture.queue_note(queue), "name");
  return fmt::format("queue {}{}{}{}{}", queue, name.empty() ? "" : " ", name,
                     lane == 0 ? "" : fmt::format(", overlap {}", lane),
                     capture.is_calibrated(queue) ? "" : " (start times are a guess)");
}

/// For each track in the order of the starts, and the outer of two that start together first.
std::vector<const Span*> by_start(const Zones& table) {
  std::vector<const Span*> spans;
  spans.reserve(table.spans.size());
  for (const Span& span : table.spans) spans.push_back(&span);
  const auto before = [&table](const Span* a, const Span* b) {
    return a->start_ns != b->start_ns ? a->start_ns < b->start_ns
                                      : table.zone_of(*a).depth < table.zone_of(*b).depth;
  };
  std::map<std::int64_t, const Span*> last_of_track;
  const bool is_sorted = std::all_of(spans.begin(), spans.end(), [&](const Span* span) {
    const Span*& last = last_of_track.try_emplace(table.zone_of(*span).track, span).first->second;
    return !before(span, std::exchange(last, span));
  });
  if (!is_sorted) std::stable_sort(spans.begin(), spans.end(), before);
  return spans;
}

void write_spans(const Capture& capture, TextBuffer& text) {
  std::map<std::int64_t, QueueLanes> queues;
  std::vector<std::pair<std::string, QueueLanes*>> passes;
  for (const Zone& pass : capture.passes.zones) {
    QueueLanes& lanes = queues[pass.track];
    if (lanes.first_thread == 0)
      lanes.first_thread = 100 * static_cast<std::int64_t>(queues.size());
    passes.emplace_back(fmt::format(R"(,{}{{"name":{},"cat":"gpu","ph":"X","pid":2,"tid":)", '\n',
                                    json_string(pass.depth == 0 ? "GPU frame" : pass.name)),
                        &lanes);
  }

  text << ",\n" << name_event("process", gpu_process, 0, "GPU");
  for (const Span* span : by_start(capture.passes)) {
    const Zone& pass = capture.passes.zone_of(*span);
    const auto& [start, lanes] = passes[span->zone];
    const std::int64_t row = span->row;
    const auto [lane, drawn_ns] = lanes->place(span->start_ns, {span->end_ns(), row, pass.depth});
    const std::int64_t thread = lanes->first_thread + static_cast<std::int64_t>(lane);
    if (lane == lanes->named_lanes) {
      ++lanes->named_lanes;
      text << ",\n"
           << name_event("thread", gpu_process, thread, lane_name(capture, pass.track, lane));
    }
    text << start << thread << R"(,"ts":)" << Thousandths{span->start_ns} << R"(,"dur":)"
         << Thousandths{drawn_ns} << R"(,"args":{"frame":)"
         << static_cast<std::int64_t>(capture.first_frame) + row << "}}";
    text.end_item();
  }
}

}  // namespace

void write_trace(const Capture& capture, const Sink& output, const Progress& progress) {
  TextBuffer text(output, progress, capture.frames() + capture.passes.spans.size());
  text << R"({"displayTimeUnit":"ms","traceEvents":[)"
          "\n"
       << name_event("process", cpu_process, 0,
                     capture.partial_because.empty() ? "CPU" : "CPU (partial capture)")
       << ",\n"
       << name_event("thread", cpu_process, 1, capture.sampled ? "sampled frames" : "frames");
  write_frames(capture, text);
  if (!capture.passes.spans.empty()) write_spans(capture, text);
  text << "\n]}\n";
  text.flush();
}

}  // namespace frameledger::analysis
