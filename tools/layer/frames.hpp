// A device's streams of frames: which swapchain belongs to which, and where frames begin and end.
//
// Every stream sees every timed call on its device, and those that its own thread makes on other
// devices. A frame begins at the first one that its thread makes, and ends when a present of its
// swapchain returns.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "layer/brief_mutex.hpp"
#include "layer/capture.hpp"
#include "layer/dispatch.hpp"
#include "layer/function_ref.hpp"
#include "layer/gpu/timing.hpp"

namespace frameledger::layer {

class Frames {
 public:
  /// `mutex` is shared with `gpu`, which may be null. It is never held across a call that blocks.
  Frames(std::string device_name, std::string warning, BriefMutex& mutex, GpuTiming* gpu)
      : mutex_(mutex),
        gpu_(gpu),
        device_name_(std::move(device_name)),
        warning_(std::move(warning)) {}

  /// Times `work()`, which returns a VkResult, in every stream that sees it. Each stream's Outcome
  /// is `judge(result, bit)`, with its bit in a StreamSet, or 0 if it is another device's.
  /// Only a call that `IsCommon` gets inlined code, which the program has to keep in memory.
  template <bool IsCommon, class Work, class Judge>
  FRAMELEDGER_INLINE VkResult time(Call call, FunctionName& name, Work work, Judge judge) {
    Capture* const first = first_.load(std::memory_order_acquire);
    const bool is_alone =
        first != nullptr && streams_in_process_.load(std::memory_order_relaxed) == 1;
    if (!IsCommon || !is_alone) [[unlikely]] {
      // Copies, so that the originals can stay in registers.
      return time_in_all({call, name, Work(work), Judge(judge)});
    }
    return time_in(*first, call, name, work, [&](VkResult result) { return judge(result, 1U); });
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
  FRAMELEDGER_NOINLINE StreamSet before_off_screen_end() noexcept;
  /// Of streams that were presented together, those whose own swapchain took its image.
  FRAMELEDGER_NOINLINE StreamSet shown_by(const VkPresentInfoKHR& info) noexcept;
  FRAMELEDGER_NOINLINE void end_frames(StreamSet ending) noexcept;

  void add_swapchain(VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR& info);
  void remove_swapchain(VkSwapchainKHR handle) noexcept;
  /// A present may change the mode that a swapchain was created with.
  FRAMELEDGER_NOINLINE void note_present_modes(const VkPresentInfoKHR& info) noexcept;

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

  struct AnyCall {
    Call call;
    FunctionName& name;
    FunctionRef<VkResult()> work;
    FunctionRef<Outcome(VkResult, StreamSet)> judge;
  };

  template <class Work, class Judge>
  FRAMELEDGER_INLINE static VkResult time_in(Capture& capture, Call call, FunctionName& name,
                                             Work work, Judge judge) {
    LayerRecorder& recorder = capture.recorder;
    const OpenCall open = recorder.begin_call(call, &name);
    recorder.begin_frame_at_call();
    capture.beacon.begin_call(open);
    const VkResult result = work();
    // With these constants, the compiler leaves out most of the work.
    constexpr OpenCall::Kind owner = OpenCall::Kind::owner;
    if (open.kind == owner && result == VK_SUCCESS) [[likely]] {
      end_call(capture, {owner, call, open.begin_mark, open.tag, open.since}, judge(VK_SUCCESS));
    } else {
      end_any_call(capture, open, judge(result));
    }
    return result;
  }
  FRAMELEDGER_INLINE static void end_call(Capture& capture, OpenCall open,
                                          const Outcome& outcome) noexcept {
    LayerRecorder& recorder = capture.recorder;
    recorder.end_call(open, outcome);
    capture.beacon.end_call(open, recorder);
  }
  FRAMELEDGER_NOINLINE static void end_any_call(Capture& capture, OpenCall open,
                                                const Outcome& outcome) noexcept;

  FRAMELEDGER_NOINLINE VkResult time_in_all(const AnyCall& timed);
  VkResult time_elsewhere(const AnyCall& timed, std::span<const std::shared_ptr<Capture>> captures);
  VkResult time_from(const AnyCall& timed, std::uint32_t stream);

  FRAMELEDGER_NOINLINE StreamSet take_over_presented(const VkPresentInfoKHR& info) noexcept;
  void end_frame(Stream& stream) noexcept;
  void count_swapchains(Stream& stream) noexcept;
  StreamSet take_over(Stream& stream) noexcept;
  Swapchain* find(VkSwapchainKHR handle) noexcept;
  Stream* stream_for(const Swapchain& swapchain) noexcept;
  Stream* start_stream() noexcept;
  void join(Swapchain& swapchain, Stream* stream) noexcept;
  StreamSet bit_of(const Stream& stream) const noexcept { return 1U << (&stream - streams_); }

  static inline std::atomic<std::uint32_t> streams_in_process_ = 0;  ///< of all devices
  std::atomic<Capture*> first_ = nullptr;                            ///< that of `streams_[0]`
  std::atomic<std::uint32_t> count_ = 0;
  BriefMutex& mutex_;
  GpuTiming* gpu_;
  Stream streams_[max_streams];
  std::vector<Swapchain> swapchains_;
  bool can_start_streams_ = true;
  std::string device_name_;
  std::string warning_;
};

}  // namespace frameledger::layer
