// A device's streams of frames: which swapchain belongs to which, and where frames begin and end.
//
// Every stream sees every timed call on its device, and those that its own thread makes on other
// devices. A frame begins at the first one that its thread makes, and ends when a present of its
// swapchain returns.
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

/// What a call below the layer gave.
struct Returned {
  VkResult result;
  Outcome outcome;
  StreamSet shown = 0;  ///< a present counts as one only for these
};

class Frames {
 public:
  /// `mutex` is shared with `gpu`, which may be null. It is never held across a call that blocks.
  Frames(std::string device_name, std::string warning, std::mutex& mutex, GpuTiming* gpu)
      : mutex_(mutex),
        gpu_(gpu),
        device_name_(std::move(device_name)),
        warning_(std::move(warning)) {}

  /// Times `work()`, which returns a Returned, in every stream that sees it.
  template <class Work>
  FRAMELEDGER_INLINE Returned time(Call call, FunctionName& name, Work work) {
    TimedCall timed;
    const std::uint32_t streams = count_.load(std::memory_order_acquire);
    if (streams_in_process_.load(std::memory_order_relaxed) > streams) {
      begin_call_elsewhere(timed, call, name);
    }
    for (std::uint32_t index = 0; index < streams; ++index) {
      timed.open[index] = begin_call_in(*streams_[index].capture, call, name);
    }
    Returned returned = work();
    const bool succeeded = returned.outcome.succeeded;
    for (std::uint32_t index = 0; index < streams; ++index) {
      returned.outcome.succeeded = succeeded && (returned.shown >> index & 1U) != 0;
      end_call_in(*streams_[index].capture, timed.open[index], returned.outcome);
    }
    if (timed.elsewhere != nullptr) end_call_elsewhere(timed, returned.outcome);
    return returned;
  }

  /// Before a call that may end frames: hands their streams to this thread, and returns them.
  StreamSet before_present(const VkPresentInfoKHR& info) noexcept {
    const std::uint32_t count =
        info.swapchainCount == 1 ? count_.load(std::memory_order_acquire) : 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      const Stream& stream = streams_[index];
      const LayerRecorder& recorder = stream.capture->recorder;
      if (stream.only_swapchain != info.pSwapchains[0]) continue;
      if (recorder.owns_frame() || !recorder.running()) return bit_of(stream);
    }
    return take_over_presented(info);
  }
  StreamSet before_off_screen_end() noexcept;
  /// Of streams that were presented together, those whose own swapchain took its image.
  StreamSet shown_by(const VkPresentInfoKHR& info) noexcept;
  void end_frames(StreamSet ending) noexcept;

  void add_swapchain(VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR& info);
  void remove_swapchain(VkSwapchainKHR handle) noexcept;
  /// A present may change the mode that a swapchain was created with.
  void note_present_modes(const VkPresentInfoKHR& info) noexcept;

  /// Ends every capture. The device is idle.
  void finish() noexcept;

 private:
  struct Stream {
    std::shared_ptr<Capture> capture;
    /// Set while it has exactly one. The program never presents that on two threads at once, so the
    /// stream's frame marks then need no lock.
    std::atomic<VkSwapchainKHR> only_swapchain = VK_NULL_HANDLE;
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    std::uint32_t swapchains = 0;  ///< that still exist
  };

  struct Swapchain {
    VkSwapchainKHR handle;
    VkSurfaceKHR surface;
    Output output;
    Stream* stream = nullptr;
  };

  /// A call in the streams of other devices. Those may be destroyed meanwhile.
  struct CallElsewhere {
    std::shared_ptr<Capture> captures[max_streams];
    OpenCall open[max_streams];
  };

  struct TimedCall {
    TimedCall() {}  // NOLINT(modernize-use-equals-default): to clear `open` would double its cost
    union {
      OpenCall open[max_streams];
    };
    std::unique_ptr<CallElsewhere> elsewhere;
  };

  FRAMELEDGER_INLINE static OpenCall begin_call_in(Capture& capture, Call call,
                                                   FunctionName& name) noexcept {
    const OpenCall open = capture.recorder.begin_call(call, &name);
    capture.recorder.begin_frame_at_call();
    capture.beacon.begin_call(open);
    return open;
  }
  FRAMELEDGER_INLINE static void end_call_in(Capture& capture, OpenCall open,
                                             const Outcome& outcome) noexcept {
    capture.recorder.end_call(open, outcome);
    capture.beacon.end_call(open, capture.recorder);
  }

  void begin_call_elsewhere(TimedCall& timed, Call call, FunctionName& name) noexcept;
  static void end_call_elsewhere(TimedCall& timed, Outcome outcome) noexcept;

  StreamSet take_over_presented(const VkPresentInfoKHR& info) noexcept;
  void end_frame_locked(Stream& stream) noexcept;
  void count_swapchains(Stream& stream) noexcept;
  StreamSet take_over(Stream& stream) noexcept;
  Swapchain* find(VkSwapchainKHR handle) noexcept;
  Stream* stream_for(const Swapchain& swapchain) noexcept;
  Stream* start_stream() noexcept;
  void join(Swapchain& swapchain, Stream* stream) noexcept;
  StreamSet bit_of(const Stream& stream) const noexcept { return 1U << (&stream - streams_); }

  static inline std::atomic<std::uint32_t> streams_in_process_ = 0;  ///< of all devices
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
