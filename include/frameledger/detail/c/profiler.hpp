// What a frameledger_profiler is, and the conversions that all parts of the C interface use.
#pragma once

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "frameledger/detail/profiler/present_frames.hpp"
#include "frameledger/detail/profiler/queues.hpp"
#include "frameledger/flight.hpp"
#include "frameledger/frameledger.h"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "frameledger/timeline.hpp"
#include "frameledger/vulkan/log.hpp"
#include "frameledger/zeroed.hpp"

namespace frameledger::c_interface {

/// The flight recorder needs eight rows more than it freezes.
inline constexpr std::size_t rows = detail::larger<std::size_t>(FRAMELEDGER_ROWS, 9);
inline constexpr std::size_t flight_frames = detail::smaller<std::size_t>(rows - 8, 600);
inline constexpr TimelineOptions timeline{
    .spans = FRAMELEDGER_CPU_SPANS,
    .frame_spans = detail::smaller<std::size_t>(FRAMELEDGER_CPU_SPANS / 8, 32768),
    .threads = FRAMELEDGER_THREADS};

using Recorder = detail::PresentFrames<frameledger::Recorder<
    DefaultClock, rows, Timeline<timeline>, gpu::Spans<FRAMELEDGER_GPU_SPANS>,
    Scopes<FRAMELEDGER_COLUMNS>, Flight<flight_frames>, detail::OutlivesHooks>>;
struct Tag {};

// These are large, so each is made when it is first needed.
using Queues = vulkan::detail::GpuQueues<FRAMELEDGER_GPU_QUEUES, FRAMELEDGER_GPU_PASSES>;
using Stream = std::optional<frameledger::Stream<Recorder>>;

inline std::string_view text_of(const char* text) noexcept { return text != nullptr ? text : ""; }

inline std::filesystem::path path_of(const char* text) {
  const std::string_view bytes = text_of(text);
  return std::u8string(bytes.begin(), bytes.end());
}

inline frameledger_status status_of(Result result) noexcept {
  return {static_cast<bool>(result), result.system_error, result.message()};
}

inline frameledger_status failure(const char* message) noexcept { return {false, 0, message}; }

/// Paths and strings allocate, and no exception may pass through C.
template <class Work>
frameledger_status attempt(const frameledger_profiler* profiler, Work&& work) noexcept {
  if (profiler == nullptr) return failure("there is no profiler: frameledger_open gave null");
#if defined(__cpp_exceptions)
  try {
    return status_of(work());
  } catch (const std::exception&) {
    return failure("out of memory, or a path is not UTF-8");
  }
#else
  return status_of(work());
#endif
}

}  // namespace frameledger::c_interface

struct alignas(frameledger::c_interface::Recorder) alignas(std::max_align_t) frameledger_profiler {
  /// It lies right after this object.
  frameledger::c_interface::Recorder& recorder() noexcept { return in_storage; }
  const frameledger::c_interface::Recorder& recorder() const noexcept { return in_storage; }

  frameledger::vulkan::Hooks<frameledger::c_interface::Recorder, frameledger::c_interface::Tag>&
  attached_hooks() noexcept {
    if (!hooks) {
      hooks = frameledger::vulkan::attach<frameledger::c_interface::Tag>(recorder());
      if (logs_calls) hooks.observe(frameledger::vulkan::log_calls(log));
    }
    return hooks;
  }

  frameledger::c_interface::Recorder& in_storage =
      frameledger::recorder_in_zeros<frameledger::c_interface::Recorder>(this + 1);
  // Writing a capture reads the GPU frames that have finished, which changes nothing for the host.
  mutable std::optional<frameledger::c_interface::Queues> queues;
  frameledger::Log log;
  frameledger_sink sink = nullptr;
  void* sink_context = nullptr;
  bool logs_calls = false;
  std::string control_path, capture_path, log_path;
  frameledger::c_interface::Stream stream;
  frameledger::vulkan::Hooks<frameledger::c_interface::Recorder, frameledger::c_interface::Tag>
      hooks;
};
