// A device's streams of frames: which swapchain belongs to which, and where frames begin and end.
//
// Every stream sees every timed call on the device. A frame begins at the first one that its
// thread makes, and ends when a present of its swapchain returns.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "layer/capture.hpp"
#include "layer/dispatch.hpp"
#include "layer/gpu/timing.hpp"

namespace frameledger::layer {

/// Bit N stands for stream N.
using StreamSet = std::uint32_t;

/// One call, as each stream saw it begin.
struct OpenCalls {
  std::uint32_t count;
  OpenCall each[max_streams];
};

class Frames {
 public:
  /// `mutex` is shared with `gpu`, which may be null. It is never held across a call that blocks.
  Frames(std::string device_name, std::string warning, std::mutex& mutex, GpuTiming* gpu)
      : mutex_(mutex),
        gpu_(gpu),
        device_name_(std::move(device_name)),
        warning_(std::move(warning)) {}

  FRAMELEDGER_INLINE void begin_call(Call call, OpenCalls& open) noexcept {
    open.count = count_.load(std::memory_order_acquire);
    for (std::uint32_t index = 0; index < open.count; ++index) {
      Stream& stream = streams_[index];
      LayerRecorder& recorder = stream.capture->recorder;
      if (!stream.in_frame.load(std::memory_order_relaxed) && recorder.owns_frame()) {
        begin_frame_if_owner(stream);
      }
      open.each[index] = recorder.begin_call(call);
    }
  }

  /// A present counts as one only for the streams in `shown`.
  FRAMELEDGER_INLINE void end_call(const OpenCalls& open, Outcome outcome,
                                   StreamSet shown = ~StreamSet{0}) noexcept {
    const bool succeeded = outcome.succeeded;
    for (std::uint32_t index = 0; index < open.count; ++index) {
      outcome.succeeded = succeeded && (shown >> index & 1U) != 0;
      streams_[index].capture->recorder.end_call(open.each[index], outcome);
    }
  }

  /// Before a call that may end frames: hands their streams to this thread, and returns them.
  StreamSet before_present(const VkPresentInfoKHR& info) noexcept;
  StreamSet before_off_screen_end() noexcept;
  /// Of streams that were presented together, those whose own swapchain took its image.
  StreamSet shown_by(const VkPresentInfoKHR& info) noexcept;
  void end_frames(StreamSet ending) noexcept;

  void add_swapchain(VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR& info);
  void remove_swapchain(VkSwapchainKHR handle) noexcept;

  /// Ends every capture. The device is idle.
  void finish() noexcept;

 private:
  struct Stream {
    std::shared_ptr<Capture> capture;
    std::atomic<bool> in_frame = false;
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    std::uint32_t swapchains = 0;  ///< that still exist
  };

  struct Swapchain {
    VkSwapchainKHR handle;
    VkSurfaceKHR surface;
    Output output;
    Stream* stream = nullptr;
  };

  void begin_frame_if_owner(Stream& stream) noexcept;
  StreamSet take_over(Stream& stream) noexcept;
  Swapchain* find(VkSwapchainKHR handle) noexcept;
  Stream* stream_for(const Swapchain& swapchain) noexcept;
  Stream* start_stream() noexcept;
  void join(Swapchain& swapchain, Stream* stream) noexcept;
  StreamSet bit_of(const Stream& stream) const noexcept { return 1U << (&stream - streams_); }

  std::atomic<std::uint32_t> count_ = 0;
  Stream streams_[max_streams];
  std::mutex& mutex_;
  GpuTiming* gpu_;
  std::vector<Swapchain> swapchains_;
  bool can_start_streams_ = true;
  std::string device_name_;
  std::string warning_;
};

}  // namespace frameledger::layer
