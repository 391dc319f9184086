// The timed calls, and those that tell which queues and swapchains exist.
#include <type_traits>

#include "layer/device.hpp"
#include "layer/gpu_calls.hpp"
#include "layer/hooks.hpp"
#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

using vulkan::EntryPoint;

[[gnu::cold, gnu::noinline]] void lose_device(Device& device) {
  if (!device.gpu) return;
  const std::lock_guard lock(device.mutex);
  device.gpu->lose_device();
}

/// Whether most programs make it in every frame.
constexpr bool is_common(EntryPoint entry) {
  using enum EntryPoint;
  return entry == EndCommandBuffer || entry == QueueSubmit || entry == QueueSubmit2 ||
         entry == AcquireNextImageKHR || entry == WaitForFences || entry == WaitSemaphores ||
         entry == GetFenceStatus;
}

template <auto Next, class... Args>
VkResult call_below(Device& device, Args... arguments) {
  if constexpr (std::is_void_v<decltype((device.next.*Next)(arguments...))>) {
    return vulkan::result_of(device.next.*Next, arguments...);
  } else {
    return call_next(device, device.next.*Next, arguments...);
  }
}

template <auto Next, EntryPoint Entry, Call Kind, class Handle, class... Args>
[[gnu::hot, gnu::flatten]] VKAPI_ATTR auto VKAPI_CALL timed(Handle handle, Args... arguments)
    -> decltype((DeviceTable{}.*Next)(handle, arguments...)) {
  Device& device = devices.of(handle);
  if (!device.measured) [[unlikely]] {
    return (device.next.*Next)(handle, arguments...);
  }
  Frames& frames = *device.frames;
  const bool off_screen =
      (Kind == Call::submit || Kind == Call::wait) && device.boundary != FrameBoundary::present;
  bool may_end = false;
  StreamSet ending = 0;
  if (off_screen) [[unlikely]] {
    may_end = device.off_screen.may_end(device.boundary, Entry, Kind);
    if (may_end) ending = frames.before_off_screen_end();
  }
  const auto work = [=, &device] {
    if (Kind == Call::wait && ending != 0 && device.gpu) [[unlikely]] {
      device.gpu->close_spans(ending);
    }
    return call_below<Next>(device, handle, arguments...);
  };
  const auto judge = [=](VkResult result, StreamSet /*stream*/ = 0) {
    return vulkan::judge_call<Entry>(result, handle, arguments...);
  };
  const VkResult result =
      frames.time<is_common(Entry)>(Kind, vulkan::function_name<Entry>, work, judge);
  if (result == VK_ERROR_DEVICE_LOST) lose_device(device);
  if (off_screen) [[unlikely]] {
    if (device.off_screen.ends(may_end, result, judge(result).poll)) frames.end_frames(ending);
  }
  return static_cast<decltype((device.next.*Next)(handle, arguments...))>(result);
}

template <>
[[gnu::hot, gnu::flatten]] VKAPI_ATTR VkResult VKAPI_CALL
timed<&DeviceTable::QueuePresentKHR, EntryPoint::QueuePresentKHR, Call::present>(
    VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = devices.of(queue);
  if (!device.measured) [[unlikely]] {
    return device.next.QueuePresentKHR(queue, info);
  }
  Frames& frames = *device.frames;
  const bool ends_frames = device.boundary == FrameBoundary::present;
  const StreamSet ending = ends_frames ? frames.before_present(*info) : 0;
  if (info->pNext != nullptr) frames.note_present_modes(*info);
  const auto work = [=, &device] {
    if (device.gpu) device.gpu->before_present(queue, ending);
    return device.next.QueuePresentKHR(queue, info);
  };
  const auto judge = [=, &frames](VkResult result, StreamSet stream) {
    StreamSet shown = ends_frames ? ending : 1;
    if (result < 0 && (ending & (ending - 1)) != 0) shown = frames.shown_by(*info);
    Outcome outcome = vulkan::judge_call<EntryPoint::QueuePresentKHR>(result, queue, info);
    outcome.succeeded = outcome.succeeded && (shown & stream) != 0;
    return outcome;
  };
  const VkResult result = frames.time<true>(
      Call::present, vulkan::function_name<EntryPoint::QueuePresentKHR>, work, judge);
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
  if (name == "vk" #Name)         \
    return as_hook<PFN_vk##Name>(timed<&DeviceTable::Name, EntryPoint::Name, Call::kind>);
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
#define FRAMELEDGER_X(Name) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(Name);
  FRAMELEDGER_LAYER_TRACKED_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  return nullptr;
}

}  // namespace frameledger::layer
