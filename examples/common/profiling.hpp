// For a host that puts the parts together itself: a recorder, timers and a capture of any length.
#pragma once

#include "device.hpp"  // volk comes before the Vulkan headers below

#include <frameledger/gpu/spans.hpp>
#include <frameledger/stream.hpp>
#include <frameledger/timeline.hpp>
#include <frameledger/vulkan/timestamps.hpp>
#include <stdexcept>
#include <thread>

namespace example {

/// With room for GPU spans, and a timeline for the macros.
using Recorder = frameledger::GpuRecorder<frameledger::DefaultClock, 8192, frameledger::Timeline<>>;

using GpuTimer = frameledger::vulkan::Timer</*MaxPasses=*/32>;

/// Opens `timer` on a queue, with all that the device offers, and sends its spans to `recorder`.
/// Where that fails, as on a queue with no timestamps, it says so, and the timer does nothing.
void open_timer(GpuTimer& timer, const Device& device, const Queue& queue, const char* queue_name,
                uint32_t frames_in_flight, Recorder& recorder);

/// Reads a frame's GPU times, after its fence. That takes microseconds on a GPU, but lavapipe waits
/// in there for the whole device to go idle, so it is charged to `wait` rather than `prepare`.
inline void collect(GpuTimer& timer, frameledger::gpu::Frame frame, Recorder& recorder) {
  if (frame) recorder.timed(frameledger::Call::wait, [&] { timer.collect(frame); });
}

struct CaptureError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Starts a capture, and moves its rows to the file from a thread of its own, so that they do not
/// run out however fast frames come. Failures throw CaptureError.
class StreamedCapture {
 public:
  StreamedCapture(Recorder& recorder, const std::string& path, const frameledger::Request& request,
                  const frameledger::CaptureInfo& info);

  /// Stops the capture and completes the file. Collect the GPU timers first.
  void finish();

 private:
  void require(frameledger::Result status) const;

  std::string path_;
  frameledger::Stream<Recorder> stream_;
  std::jthread writer_;
};

}  // namespace example
