// Times the Vulkan calls of a program that links the loader, with no edit where they are made.
//
// Include it in exactly one source file of the executable or library that starts the profiler. It
// defines vkQueueSubmit and the other timed functions, so the linker sends every call there.
#pragma once

#if !defined(FRAMELEDGER_DISABLE)

#if defined(VK_NO_PROTOTYPES)
#error "this program loads Vulkan's functions itself: use frameledger::vulkan::instrument() instead"
#endif

#if defined(_WIN32)
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "frameledger/detail/profiler/linked_calls.hpp"
#include "frameledger/vulkan/entry_points.hpp"

namespace frameledger::vulkan::detail {

/// The loader's own export, which serves every device, also before the profiler has one. Our
/// definitions are hidden, so this never finds them.
inline void* loader_export(const char* name) noexcept {
#if defined(_WIN32)
  return reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("vulkan-1.dll"), name));
#else
  return dlsym(RTLD_DEFAULT, name);
#endif
}

template <EntryPoint Entry, class... Args>
FRAMELEDGER_HIDDEN VkResult call_loader(Args... arguments) {
  constexpr auto entry = static_cast<std::size_t>(Entry);
  static FunctionName name{entry_point_names[entry]};
  static frameledger::detail::Shared<void*> found;
  if (found.load() == nullptr) found.store(loader_export(name.text));
  const auto function = reinterpret_cast<VkResult(VKAPI_PTR*)(Args...)>(found.load());
  if (function == nullptr) return VK_ERROR_INITIALIZATION_FAILED;

  const auto* const target = frameledger::detail::linked_call_target.acquire();
  if (target == nullptr) return function(arguments...);
  const OpenCall open = target->begin(target->recorder, entry_point_kinds[entry], &name);
  const VkResult result = function(arguments...);
  target->end(target->recorder, open, judge_call<Entry>(result, arguments...));
  return result;
}

}  // namespace frameledger::vulkan::detail

// Exported, these would take the loader's own calls too, and recurse.
#define FRAMELEDGER_DEFINE(Name, parameters, ...)                                           \
  extern "C" FRAMELEDGER_HIDDEN VKAPI_ATTR VkResult VKAPI_CALL vk##Name parameters {        \
    return frameledger::vulkan::detail::call_loader<frameledger::vulkan::EntryPoint::Name>( \
        __VA_ARGS__);                                                                       \
  }

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
// clang-format off
FRAMELEDGER_DEFINE(EndCommandBuffer, (VkCommandBuffer commands), commands)
FRAMELEDGER_DEFINE(QueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence),
                   queue, count, infos, fence)
FRAMELEDGER_DEFINE(QueueBindSparse, (VkQueue queue, uint32_t count, const VkBindSparseInfo* infos, VkFence fence),
                   queue, count, infos, fence)
FRAMELEDGER_DEFINE(QueuePresentKHR, (VkQueue queue, const VkPresentInfoKHR* info), queue, info)
FRAMELEDGER_DEFINE(WaitForFences, (VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                                   uint64_t timeout), device, count, fences, all, timeout)
FRAMELEDGER_DEFINE(AcquireNextImageKHR, (VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                                         VkSemaphore semaphore, VkFence fence, uint32_t* index),
                   device, swapchain, timeout, semaphore, fence, index)
FRAMELEDGER_DEFINE(AcquireNextImage2KHR, (VkDevice device, const VkAcquireNextImageInfoKHR* info, uint32_t* index),
                   device, info, index)
FRAMELEDGER_DEFINE(QueueWaitIdle, (VkQueue queue), queue)
FRAMELEDGER_DEFINE(DeviceWaitIdle, (VkDevice device), device)
FRAMELEDGER_DEFINE(GetFenceStatus, (VkDevice device, VkFence fence), device, fence)
FRAMELEDGER_DEFINE(GetEventStatus, (VkDevice device, VkEvent event), device, event)
FRAMELEDGER_DEFINE(GetQueryPoolResults, (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                         size_t size, void* data, VkDeviceSize stride, VkQueryResultFlags flags),
                   device, pool, first, count, size, data, stride, flags)
FRAMELEDGER_DEFINE(CreateGraphicsPipelines, (VkDevice device, VkPipelineCache cache, uint32_t count,
                                             const VkGraphicsPipelineCreateInfo* infos,
                                             const VkAllocationCallbacks* allocator, VkPipeline* pipelines),
                   device, cache, count, infos, allocator, pipelines)
FRAMELEDGER_DEFINE(CreateComputePipelines, (VkDevice device, VkPipelineCache cache, uint32_t count,
                                            const VkComputePipelineCreateInfo* infos,
                                            const VkAllocationCallbacks* allocator, VkPipeline* pipelines),
                   device, cache, count, infos, allocator, pipelines)
FRAMELEDGER_DEFINE(AllocateMemory, (VkDevice device, const VkMemoryAllocateInfo* info,
                                    const VkAllocationCallbacks* allocator, VkDeviceMemory* memory),
                   device, info, allocator, memory)
#if defined(VK_VERSION_1_2)
FRAMELEDGER_DEFINE(WaitSemaphores, (VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout),
                   device, info, timeout)
FRAMELEDGER_DEFINE(GetSemaphoreCounterValue, (VkDevice device, VkSemaphore semaphore, uint64_t* value),
                   device, semaphore, value)
#endif
#if defined(VK_VERSION_1_3)
FRAMELEDGER_DEFINE(QueueSubmit2, (VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence),
                   queue, count, infos, fence)
#endif
// clang-format on
// NOLINTEND(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)

#undef FRAMELEDGER_DEFINE

#endif
