// A stand-in for each timed call, for results and durations that no real driver gives on request.
#pragma once

#include <frameledger/recorder.hpp>
#include <frameledger/vulkan/hooks.hpp>
#include <string>
#include <vector>

using TestRecorder = frameledger::Recorder<frameledger::FakeClock, 128>;

/// `Device` tells the functions of several devices apart.
template <int Device = 0>
struct Script {
  static inline frameledger::FakeClock* clock = nullptr;
  static inline VkResult result = VK_SUCCESS;
  static inline int calls = 0;
  static inline int last_entry = -1;
  static inline std::vector<std::uint64_t> last_arguments;
  static constexpr std::uint64_t call_ns = 1000;

  static void begin(frameledger::FakeClock* on) {
    clock = on;
    result = VK_SUCCESS;
    calls = 0;
  }

  template <frameledger::vulkan::EntryPoint Entry, class Returned, class... Args>
  static VKAPI_ATTR Returned VKAPI_CALL call(Args... arguments) {
    ++calls;
    last_entry = static_cast<int>(Entry);
    last_arguments = {(std::uint64_t)arguments...};
    if (clock != nullptr) clock->advance_ns(call_ns);
    return static_cast<Returned>(result);
  }

  /// Like volkLoadDeviceTable.
  struct Table {
#define X(Name, kind) \
  frameledger::vulkan::pointers::Name vk##Name = call<frameledger::vulkan::EntryPoint::Name>;
    FRAMELEDGER_VULKAN_CALLS(X)
#undef X
    PFN_vkDestroyDevice vkDestroyDevice = destroy_device;
    PFN_vkGetDeviceProcAddr vkGetDeviceProcAddr = get_device_proc_addr;

    bool operator==(const Table&) const = default;
  };

  static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice, const VkAllocationCallbacks*) {}

  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice, const char* name) {
#define X(Name, ...)                   \
  if (name == std::string("vk" #Name)) \
    return reinterpret_cast<PFN_vkVoidFunction>(Table{}.vk##Name);
    FRAMELEDGER_VULKAN_CALLS(X)
    X(DestroyDevice)
    X(GetDeviceProcAddr)
#undef X
    return nullptr;
  }
};

/// Starts a capture, and spends the callback that anchors it.
template <class Recorder>
void start_anchored(Recorder& recorder) {
  recorder.start({.warmup_frames = 0});
  recorder.begin_frame();
  recorder.end_frame();
}

/// The row of a callback that runs `work`.
template <class Recorder, class Work>
frameledger::Row frame_of(Recorder& recorder, Work&& work) {
  recorder.begin_frame();
  work();
  recorder.end_frame();
  return recorder.row(recorder.row_count() - 1);
}
