// The notes and counters of a capture, as text.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "frameledger/clock.hpp"
#include "frameledger/detail/capture/incidents.hpp"
#include "frameledger/detail/capture/queue_warnings.hpp"
#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/capture/text.hpp"
#include "frameledger/detail/frames/request.hpp"

namespace frameledger {

/// What only the host knows. Whatever is left empty is left out.
struct CaptureInfo {
  std::string_view build{};
  std::string_view device{};
  std::string_view present_mode{};  ///< "fifo", "fifo_relaxed", "mailbox" or "immediate"
  double refresh_hz = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

namespace detail {

FRAMELEDGER_NOINLINE inline void put_note(Text& out, std::string_view key, std::string_view value) {
  if (value.empty()) return;
  out.append(std::string_view("# "));
  put_escaped(out, key);
  out.append(std::string_view(": "));
  put_escaped(out, value);
  out.push_back('\n');
}

FRAMELEDGER_NOINLINE inline void put_counter(Text& out, std::string_view name,
                                             std::uint64_t value) {
  if (value != 0) put_pieces(out, " ", name, "=", value);
}

FRAMELEDGER_NOINLINE inline void put_info(Text& out, const CaptureInfo& info) {
  put_note(out, "build", info.build);
  put_note(out, "device", info.device);
  put_note(out, "present_mode", info.present_mode);
  if (is_finite(info.refresh_hz) && info.refresh_hz > 0) {
    put_pieces(out, "# refresh_hz: ", info.refresh_hz, "\n");
  }
  if (info.width != 0) {
    put_pieces(out, "# resolution: ", info.width, "x", info.height, "\n");
  }
}

/// A profiler knows its device, unless the host names another.
template <class Recorder>
void put_info(Text& out, CaptureInfo info, [[maybe_unused]] const Recorder& recorder) {
  if constexpr (requires { recorder.device_name(); }) {
    if (info.device.empty()) info.device = recorder.device_name();
  }
  put_info(out, info);
}

FRAMELEDGER_NOINLINE inline void put_request(Text& out, const Request& request,
                                             std::size_t capacity) {
  put_pieces(out, "# request:");
  if (request.seconds < Request::no_time_limit) put_pieces(out, " seconds=", request.seconds);
  if (request.frames != Request::no_frame_limit) put_pieces(out, " frames=", request.frames);
  if (request.warmup_seconds > 0) {
    put_pieces(out, " warmup_seconds=", request.warmup_seconds);
  } else {
    put_pieces(out, " warmup_frames=", request.warmup_frames);
  }
  if (request.when_full != WhenFull::drop) put_pieces(out, " capacity=", capacity);
  out.push_back('\n');
}

FRAMELEDGER_NOINLINE inline void put_start(Text& out, SystemTime axis_origin,
                                           std::uint64_t first_row_ns) {
  if (axis_origin.unix_ns == 0) return;
  put_pieces(out, "# start: monotonic_ns=", axis_origin.monotonic_ns + first_row_ns,
             " unix_ns=", axis_origin.unix_ns + first_row_ns, "\n");
}

FRAMELEDGER_NOINLINE inline void put_queue(Text& out, std::size_t queue, std::string_view name,
                                           const QueueReport& report,
                                           std::uint64_t frames_missing) {
  const bool trusted = report.calibrated.load() && !report.untrusted.load();
  put_pieces(out, "# gpu_queue_", queue, ": period_ns=", Significant{report.period_ns.load(), 9},
             " valid_bits=", report.valid_bits.load(),
             " placement=", trusted ? "calibrated" : "untrusted");
  if (trusted) put_pieces(out, " uncertainty_ns=", report.uncertainty_ns.load());
  if (report.budget_percent.load() > 0) {
    put_pieces(out, " budget_percent=", Significant{report.budget_percent.load(), 6});
  }
  put_pieces(out, " passes=", report.passes.load(), " window=", report.window.load(),
             " control_frames=", report.control_frames.load());
  if (report.distortion_known.acquire()) {
    put_pieces(out, " distortion_ns=", std::llround(report.distortion_ns.load()),
               " distortion_error_ns=", std::llround(report.distortion_error_ns.load()));
  }
  put_counter(out, "rounding_ns", report.rounding_ns.load());
  put_counter(out, "over_budget", report.over_budget.load() ? 1 : 0);
  put_counter(out, "frames_missing", frames_missing);
  for (std::size_t loss = 0; loss < loss_count; ++loss) {
    put_counter(out, loss_names[loss], report.losses[loss].load());
  }
  put_pieces(out, " name=");
  put_escaped(out, name);
  out.push_back('\n');
}

FRAMELEDGER_NOINLINE inline void put_counters(Text& out, const Counters& counters) {
  put_pieces(out, " capacity_reached=", counters.capacity_reached,
             " api_failures=", counters.api_failures);
  put_counter(out, "swapchain_changes", counters.swapchain_changes);
  put_counter(out, "abandoned_frames", counters.abandoned_frames);
  put_counter(out, "clock_faults", counters.clock_faults);
  put_counter(out, "overrun_frames", counters.overrun_frames);
  put_counter(out, "dropped_frames", counters.dropped_frames);
}

template <class Recorder>
concept KeepsSpans = requires(const Recorder& recorder) {
  recorder.gpu();
};

template <class Recorder>
concept HasNamedColumns = requires(const Recorder& recorder) {
  recorder.column_names();
};

template <class Recorder>
concept KeepsTimeline = requires(const Recorder& recorder) {
  recorder.timeline();
};

/// What a capture says beside its tables.
struct Header {
  Header() {}  // NOLINT(modernize-use-equals-default): Text cannot be made from {}

  Text notes;      ///< whole lines
  Text counters;   ///< " name=value" fields, from capacity_reached on
  Text incidents;  ///< escaped already, and joined to the last `warning` among the notes
  std::uint64_t spans_dropped = 0;
  bool has_gpu = false;
  bool has_timeline = false;

  /// For one that has only notes so far.
  void append(const Header& other) {
    notes.append(view(other.notes));
    counters.append(view(other.counters));
    incidents.append(view(other.incidents));
    spans_dropped = other.spans_dropped;
    has_gpu = other.has_gpu;
    has_timeline = other.has_timeline;
  }

  template <class... Pieces>
  void warn(const Pieces&... pieces) {
    Text text;
    put_pieces(text, pieces...);
    begin_warning(incidents);
    put_escaped(incidents, view(text));
  }

  /// Appends. Safe while the capture runs. `frames_missing`, unless null, has a count for each
  /// queue in place of the frames that are in flight now.
  template <class Recorder>
  void describe(const Recorder& recorder, const Request& request, const Counters& counted,
                [[maybe_unused]] const std::uint64_t* frames_missing = nullptr) {
    if constexpr (requires { recorder.clock().name(); }) {
      put_note(notes, "clock", recorder.clock().name());
    } else {
      put_note(notes, "clock", "custom");
    }
    put_request(notes, request, Recorder::capacity);
    put_note(notes, "api_failure", first_failure(recorder.tally(), counted));
    put_incidents(incidents, recorder.tally(), counted);
    put_counters(counters, counted);
    if constexpr (HasNamedColumns<Recorder>) {
      put_counter(counters, "columns_refused", recorder.columns_refused());
      put_refused_columns(incidents, recorder);
    }
    if constexpr (KeepsTimeline<Recorder>) {
      put_counter(counters, "cpu_spans_dropped", recorder.timeline().spans_dropped());
      put_counter(counters, "cpu_names_dropped", recorder.timeline().names().dropped.load());
      has_timeline = true;
    }
    if constexpr (KeepsSpans<Recorder>) {
      const auto& gpu = recorder.gpu();
      for (LabelId id = 1; id <= gpu.queue_names.count(); ++id) {
        const QueueReport& report = gpu.queues[id - 1];
        warn_about_queue(*this, gpu.queue_names[id], report,
                         gpu.labels[report.first_without_slot.acquire()]);
        if (report.period_ns.load() == 0) continue;  // its timer never opened
        put_queue(notes, id - 1U, gpu.queue_names[id], report,
                  frames_missing ? frames_missing[id - 1] : report.frames_in_flight.load());
        has_gpu = true;
      }
      spans_dropped = gpu.dropped.load();
    }
  }
};

/// The heading of a CPU scope's or counter's column.
template <class Recorder>
void put_column_name(Text& out, const Recorder& recorder, LabelId column) {
  const auto named = recorder.named_column(column);
  out.append(std::string_view(named.is_scope ? "scope_" : "counter_"));
  put_escaped(out, named.name);
  if (named.is_scope) out.append(std::string_view("_ns"));
}

}  // namespace detail
}  // namespace frameledger
