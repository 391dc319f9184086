#include "profiling.hpp"

#include <chrono>

namespace example {

void open_timer(GpuTimer& timer, const Device& device, const Queue& queue, const char* queue_name,
                uint32_t frames_in_flight, Recorder& recorder) {
  const frameledger::vulkan::Queue description{
      .device = device.handle,
      .family = queue.properties,
      .timestamp_period = device.properties.limits.timestampPeriod,
      .host_query_reset = true,
      .synchronization2 = true,
      .calibrated_timestamps = device.has_calibrated_timestamps,
      .begin_label = device.has_debug_utils ? vkCmdBeginDebugUtilsLabelEXT : nullptr,
      .end_label = device.has_debug_utils ? vkCmdEndDebugUtilsLabelEXT : nullptr};
  // The budget is the default: pass timing may add 1% to the GPU's frame.
  frameledger::Result status =
      timer.open({device.vk, description}, {.frames_in_flight = frames_in_flight});
  if (status) status = timer.attach(recorder, queue_name);
  if (!status) fmt::print(stderr, "no GPU times for {}: {}\n", queue_name, status.message());
}

StreamedCapture::StreamedCapture(Recorder& recorder, const std::string& path,
                                 const frameledger::Request& request,
                                 const frameledger::CaptureInfo& info)
    : path_(path), stream_(recorder) {
  require(stream_.start(path, request, info));
  writer_ = std::jthread([this, &recorder](const std::stop_token& stop) {
    while (!stop.stop_requested() && stream_.drain()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    recorder.stop();  // After a failed write there is no use in going on: finish() reports it.
  });
}

void StreamedCapture::finish() {
  writer_.request_stop();
  writer_.join();
  require(stream_.finish());
}

void StreamedCapture::require(frameledger::Result status) const {
  if (!status) throw CaptureError(path_ + ": " + frameledger::describe(status));
}

}  // namespace example
