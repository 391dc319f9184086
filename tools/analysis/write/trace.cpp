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

/// The slices of a track must nest, but GPU work overlaps freely. So a queue or a thread has as
/// many tracks as it takes, and a span lies inside only the spans of its own frame that enclose it.
class Lanes {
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

/// The spans of the GPU or of the CPU, as slices.
class Slices {
 public:
  /// `track_name` takes a queue's or a thread's number.
  Slices(const Zones& table, bool is_gpu, std::function<std::string(std::int64_t)> track_name)
      : table_(table), is_gpu_(is_gpu), track_name_(std::move(track_name)) {}

  void write(TextBuffer& text, std::size_t first_frame) {
    const int process = is_gpu_ ? gpu_process : cpu_process;
    std::vector<std::string> starts;
    for (const Zone& zone : table_.zones) {
      starts.push_back(fmt::format(R"(,{}{{"name":{},"cat":"{}","ph":"X","pid":{},"tid":)", '\n',
                                   json_string(zone.depth == 0 ? "GPU frame" : zone.name),
                                   is_gpu_ ? "gpu" : zone_kind_names[std::size_t(zone.kind)],
                                   process));
    }
    std::map<std::int64_t, Lanes> tracks;
    for (const Slice& slice : in_order()) {
      const Span& span = *slice.first;
      Lanes& lanes = tracks[track_of(span)];
      if (lanes.first_thread == 0) lanes.first_thread = 100 * std::ssize(tracks);
      const auto [lane, drawn_ns] = lanes.place(
          span.start_ns, {slice.end_ns, is_gpu_ ? span.row : 0, table_.zone_of(span).depth});
      const std::int64_t thread = lanes.first_thread + static_cast<std::int64_t>(lane);
      if (lane == lanes.named_lanes) {
        ++lanes.named_lanes;
        const std::string overlap = lane == 0 ? "" : fmt::format(", overlap {}", lane);
        text << ",\n"
             << name_event("thread", process, thread, track_name_(track_of(span)) + overlap);
      }
      text << starts[span.zone] << thread << R"(,"ts":)" << Thousandths{span.start_ns}
           << R"(,"dur":)" << Thousandths{drawn_ns} << R"(,"args":{"frame":)"
           << static_cast<std::int64_t>(first_frame + span.row) << "}}";
      text.end_item();
    }
  }

 private:
  /// A CPU span that was cut at the ends of frames is one slice again.
  struct Slice {
    const Span* first = nullptr;
    std::int64_t end_ns = 0;
  };

  std::int64_t track_of(const Span& span) const {
    return is_gpu_ ? table_.zone_of(span).track : span.thread;
  }

  /// For each track in the order of the starts, and the outer of two that start together first.
  std::vector<Slice> in_order() const {
    std::vector<Slice> slices;
    slices.reserve(table_.spans.size());
    std::map<std::pair<std::uint32_t, std::uint16_t>, std::size_t> unfinished;
    for (const Span& span : table_.spans) {
      if (!is_gpu_ && table_.zone_of(span).depth == 0) continue;  // Frames have a track already.
      const auto earlier =
          span.began_earlier ? unfinished.find({span.zone, span.thread}) : unfinished.end();
      const bool continues =
          earlier != unfinished.end() && slices[earlier->second].end_ns == span.start_ns;
      if (!continues) slices.push_back({&span});
      const std::size_t place = continues ? earlier->second : slices.size() - 1;
      slices[place].end_ns = span.end_ns();
      if (span.goes_on) unfinished[{span.zone, span.thread}] = place;
    }
    const auto before = [this](const Slice& a, const Slice& b) {
      if (a.first->start_ns != b.first->start_ns) return a.first->start_ns < b.first->start_ns;
      // On a thread, the order of the file is that of the calls.
      return is_gpu_ && table_.zone_of(*a.first).depth < table_.zone_of(*b.first).depth;
    };
    std::map<std::int64_t, Slice> last_of_track;
    const bool is_sorted = std::all_of(slices.begin(), slices.end(), [&](const Slice& slice) {
      Slice& last = last_of_track.try_emplace(track_of(*slice.first), slice).first->second;
      return !before(slice, std::exchange(last, slice));
    });
    if (!is_sorted) std::stable_sort(slices.begin(), slices.end(), before);
    return slices;
  }

  const Zones& table_;
  bool is_gpu_;
  std::function<std::string(std::int64_t)> track_name_;
};

std::string queue_track_name(const Capture& capture, std::int64_t queue) {
  const std::string_view name = note_field(capture.queue_note(queue), "name");
  return fmt::format("queue {}{}{}{}", queue, name.empty() ? "" : " ", name,
                     capture.is_calibrated(queue) ? "" : " (start times are a guess)");
}

}  // namespace

void write_trace(const Capture& capture, const Sink& output, const Progress& progress) {
  TextBuffer text(output, progress,
                  capture.frames() + capture.scopes.spans.size() + capture.passes.spans.size());
  text << R"({"displayTimeUnit":"ms","traceEvents":[)"
          "\n"
       << name_event("process", cpu_process, 0,
                     capture.partial_because.empty() ? "CPU" : "CPU (partial capture)")
       << ",\n"
       << name_event("thread", cpu_process, 1, capture.sampled ? "sampled frames" : "frames");
  write_frames(capture, text);
  Slices(capture.scopes, false, [&capture](std::int64_t thread) {
    return capture.thread_name(thread);
  }).write(text, capture.first_frame);
  if (!capture.passes.spans.empty()) text << ",\n" << name_event("process", gpu_process, 0, "GPU");
  Slices(capture.passes, true, [&capture](std::int64_t queue) {
    return queue_track_name(capture, queue);
  }).write(text, capture.first_frame);
  text << "\n]}\n";
  text.flush();
}

}  // namespace frameledger::analysis
