// The timed calls, and those that tell which queues and swapchains exist.
#include "layer/device.hpp"
#include "layer/gpu_calls.hpp"
#include "layer/hooks.hpp"
#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

using Rules = ResultRules<VkResult>;

FRAMELEDGER_NOINLINE void lose_device(Device& device) {
  if (!device.gpu) return;
  const std::lock_guard lock(device.mutex);
  device.gpu->lose_device();
}

template <auto Next, class... Args>
FRAMELEDGER_INLINE Returned call_and_judge(Device& device, Args... arguments) {
  const VkResult result = call_next(device, device.next.*Next, arguments...);
  if (FRAMELEDGER_LIKELY(result >= 0)) return {result, Rules::judge(VK_SUCCESS)};
  if (result == VK_ERROR_DEVICE_LOST) lose_device(device);
  return {result, Rules::judge(result)};
}

/// Off screen, a frame ends at each submit, or at the first wait that succeeds after a submit.
bool may_end_frame(Device& device, Call kind) {
  if (device.boundary == FrameBoundary::present) return false;
  if (device.boundary == FrameBoundary::submit) return kind == Call::submit;
  if (kind == Call::submit) device.submitted_since_wait = true;
  return kind == Call::wait && device.submitted_since_wait;
}

template <auto Next, Call Kind, class... Args>
FRAMELEDGER_NOINLINE VkResult timed_in_any_case(Device& device, Args... arguments) {
  if (!device.measured) return (device.next.*Next)(arguments...);
  Frames& frames = *device.frames;
  const StreamSet ending = may_end_frame(device, Kind) ? frames.before_off_screen_end() : 0;
  const VkResult result = frames.time_in_all(Kind, [&] {
    if (Kind == Call::wait && device.gpu) device.gpu->close_spans(ending);
    return call_and_judge<Next>(device, arguments...);
  });
  if (ending != 0 && result == VK_SUCCESS) {
    device.submitted_since_wait = false;
    frames.end_frames(ending);
  }
  return result;
}

template <auto Next, Call Kind, class Handle, class... Args>
VKAPI_ATTR VkResult VKAPI_CALL timed(Handle handle, Args... arguments) {
  Device& device = devices.of(handle);
  const bool presents = device.measured && device.boundary == FrameBoundary::present;
  LayerRecorder* sole = FRAMELEDGER_LIKELY(presents) ? device.frames->sole_recorder() : nullptr;
  if (sole == nullptr) [[unlikely]] {
    return timed_in_any_case<Next, Kind>(device, handle, arguments...);
  }
  return Frames::time_in(
      *sole, Kind, [&]() __attribute__((always_inline)) {
        return call_and_judge<Next>(device, handle, arguments...);
      });
}

template <>
VKAPI_ATTR VkResult VKAPI_CALL
timed<&DeviceTable::QueuePresentKHR, Call::present>(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = devices.of(queue);
  if (!device.measured) return device.next.QueuePresentKHR(queue, info);
  Frames& frames = *device.frames;
  const bool ends_frames = device.boundary == FrameBoundary::present;
  const StreamSet ending = ends_frames ? frames.before_present(*info) : 0;
  if (info->pNext != nullptr) frames.note_present_modes(*info);
  const VkResult result = frames.time(
      Call::present, [ =, &device ]() __attribute__((always_inline)) {
        if (device.gpu) device.gpu->before_present(queue, ending);
        const VkResult given = device.next.QueuePresentKHR(queue, info);
        StreamSet shown = ends_frames ? ending : 1;
        if (given < 0 && (ending & (ending - 1)) != 0) shown = device.frames->shown_by(*info);
        return Returned{given, Rules::judge(given, queue, info), shown};
      });
  if (result == VK_ERROR_DEVICE_LOST) lose_device(device);
  if (ending != 0) frames.end_frames(ending);
  return result;
}

void add_queue(Device& device, VkQueue queue, std::uint32_t family, std::uint32_t index) {
  if (!device.measured || !device.gpu || queue == VK_NULL_HANDLE) return;
  guarded([&] { device.gpu->add_queue(queue, family, index); });
}

VKAPI_ATTR void VKAPI_CALL GetDeviceQueue(VkDevice handle, std::uint32_t family,
                                          std::uint32_t index, VkQueue* queue) {
  Device& device = devices.of(handle);
  device.next.GetDeviceQueue(handle, family, index, queue);
  add_queue(device, *queue, family, index);
}

VKAPI_ATTR void VKAPI_CALL GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2* info,
                                           VkQueue* queue) {
  Device& device = devices.of(handle);
  device.next.GetDeviceQueue2(handle, info, queue);
  add_queue(device, *queue, info->queueFamilyIndex, info->queueIndex);
}

void add_swapchains(Device& device, std::span<const VkSwapchainCreateInfoKHR> infos,
                    const VkSwapchainKHR* swapchains) {
  if (!device.measured) return;
  guarded([&] {
    for (const auto& info : infos) device.frames->add_swapchain(*swapchains++, info);
  });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSwapchainKHR(VkDevice handle,
                                                  const VkSwapchainCreateInfoKHR* info,
                                                  const VkAllocationCallbacks* allocator,
                                                  VkSwapchainKHR* swapchain) {
  Device& device = devices.of(handle);
  const VkResult result = device.next.CreateSwapchainKHR(handle, info, allocator, swapchain);
  if (result == VK_SUCCESS) add_swapchains(device, {info, 1}, swapchain);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSharedSwapchainsKHR(VkDevice handle, std::uint32_t count,
                                                         const VkSwapchainCreateInfoKHR* infos,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkSwapchainKHR* swapchains) {
  Device& device = devices.of(handle);
  const VkResult result =
      device.next.CreateSharedSwapchainsKHR(handle, count, infos, allocator, swapchains);
  if (result == VK_SUCCESS) add_swapchains(device, {infos, count}, swapchains);
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                               const VkAllocationCallbacks* allocator) {
  Device& device = devices.of(handle);
  if (device.measured) device.frames->remove_swapchain(swapchain);
  device.next.DestroySwapchainKHR(handle, swapchain, allocator);
}

}  // namespace

PFN_vkVoidFunction find_frame_hook(std::string_view name) {
#define FRAMELEDGER_X(Name, kind) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(timed<&DeviceTable::Name, Call::kind>);
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
#define FRAMELEDGER_X(Name) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(Name);
  FRAMELEDGER_LAYER_TRACKED_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  return nullptr;
}

}  // namespace frameledger::layer
