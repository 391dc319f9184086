// The one list of Vulkan calls that are timed, and how tables spell them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "frameledger/detail/frames/name_cache.hpp"
#include "frameledger/detail/platform.hpp"
#include "frameledger/detail/vulkan/polls.hpp"

// clang-format off
#if defined(VK_VERSION_1_2)
#define FRAMELEDGER_IF_1_2(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_1_2(...)
#endif
#if defined(VK_VERSION_1_3)
#define FRAMELEDGER_IF_1_3(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_1_3(...)
#endif
#if defined(VK_KHR_synchronization2)
#define FRAMELEDGER_IF_SYNCHRONIZATION2(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_SYNCHRONIZATION2(...)
#endif
#if defined(VK_KHR_present_wait)
#define FRAMELEDGER_IF_PRESENT_WAIT(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_PRESENT_WAIT(...)
#endif
#if defined(VK_KHR_ray_tracing_pipeline)
#define FRAMELEDGER_IF_RAY_TRACING(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_RAY_TRACING(...)
#endif
#if defined(VK_KHR_calibrated_timestamps)
#define FRAMELEDGER_IF_KHR_CALIBRATION(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_KHR_CALIBRATION(...)
#endif

/// X(name without "vk", kind of Call) for each timed call.
#define FRAMELEDGER_VULKAN_CALLS(X) FRAMELEDGER_VULKAN_DECLARED_CALLS(X) FRAMELEDGER_VULKAN_NEWER_CALLS(X)

/// These are timed where the Vulkan headers declare them.
#define FRAMELEDGER_VULKAN_DECLARED_CALLS(X)                            \
  X(EndCommandBuffer, end)                                              \
  X(QueueSubmit, submit)                                                \
  FRAMELEDGER_IF_1_3(X(QueueSubmit2, submit))                           \
  FRAMELEDGER_IF_SYNCHRONIZATION2(X(QueueSubmit2KHR, submit))           \
  X(QueueBindSparse, submit)                                            \
  X(QueuePresentKHR, present)                                           \
  X(WaitForFences, wait)                                                \
  X(AcquireNextImageKHR, wait)                                          \
  X(AcquireNextImage2KHR, wait)                                         \
  FRAMELEDGER_IF_1_2(X(WaitSemaphores, wait) X(WaitSemaphoresKHR, wait)) \
  X(QueueWaitIdle, wait)                                                \
  X(DeviceWaitIdle, wait)                                               \
  FRAMELEDGER_IF_PRESENT_WAIT(X(WaitForPresentKHR, wait))               \
  X(GetFenceStatus, wait)                                               \
  X(GetEventStatus, wait)                                               \
  X(GetQueryPoolResults, wait)                                          \
  FRAMELEDGER_IF_1_2(X(GetSemaphoreCounterValue, wait))                 \
  FRAMELEDGER_IF_1_2(X(GetSemaphoreCounterValueKHR, wait))              \
  X(CreateGraphicsPipelines, pipeline)                                  \
  X(CreateComputePipelines, pipeline)                                   \
  FRAMELEDGER_IF_RAY_TRACING(X(CreateRayTracingPipelinesKHR, pipeline)) \
  X(CreateRayTracingPipelinesNV, pipeline)                              \
  X(CompileDeferredNV, pipeline)                                        \
  X(AllocateMemory, allocate)

/// These are timed with any headers: `pointers` has their types.
#define FRAMELEDGER_VULKAN_NEWER_CALLS(X)                               \
  X(WaitForPresent2KHR, wait)                                           \
  X(AntiLagUpdateAMD, wait)                                             \
  X(LatencySleepNV, wait)                                               \
  X(CreateShadersEXT, pipeline)                                         \
  X(CreatePipelineBinariesKHR, pipeline)                                \
  X(CreateDataGraphPipelinesARM, pipeline)

/// X(name without "vk") for each call that the GPU timer may take from a table.
#define FRAMELEDGER_VULKAN_TIMER_CALLS(X)                               \
  X(GetQueryPoolResults) FRAMELEDGER_VULKAN_UNTIMED_TIMER_CALLS(X)      \
  FRAMELEDGER_IF_KHR_CALIBRATION(X(GetCalibratedTimestampsKHR))
#define FRAMELEDGER_VULKAN_UNTIMED_TIMER_CALLS(X)                       \
  X(CreateQueryPool) X(DestroyQueryPool)                                \
  X(CmdResetQueryPool) X(ResetQueryPoolEXT)                             \
  FRAMELEDGER_IF_1_2(X(ResetQueryPool))                                 \
  X(CmdWriteTimestamp)                                                  \
  FRAMELEDGER_IF_SYNCHRONIZATION2(X(CmdWriteTimestamp2KHR))             \
  FRAMELEDGER_IF_1_3(X(CmdWriteTimestamp2))                             \
  X(GetCalibratedTimestampsEXT)

/// The address of a table's member for one call, spelt vkName, fp_vkName or Name. Null if the
/// table has none.
#define FRAMELEDGER_VULKAN_MEMBER(table, Name)                                       \
  [](auto& from) {                                                                   \
    if constexpr (requires { &from.fp_vk##Name; }) return &from.fp_vk##Name;         \
    else if constexpr (requires { &from.vk##Name; }) return &from.vk##Name;          \
    else if constexpr (requires { &from.Name; }) return &from.Name;                  \
    else return nullptr;                                                             \
  }(table)
// clang-format on

namespace frameledger::vulkan {

/// The type of each timed call's pointer, by its name without "vk".
namespace pointers {

#define FRAMELEDGER_X(Name, kind) using Name = PFN_vk##Name;
FRAMELEDGER_VULKAN_DECLARED_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X

#if defined(VK_KHR_present_wait2)
using WaitForPresent2KHR = PFN_vkWaitForPresent2KHR;
#else
using WaitForPresent2KHR = VkResult(VKAPI_PTR*)(VkDevice, VkSwapchainKHR, const void*);
#endif
#if defined(VK_AMD_anti_lag)
using AntiLagUpdateAMD = PFN_vkAntiLagUpdateAMD;
#else
using AntiLagUpdateAMD = void(VKAPI_PTR*)(VkDevice, const void*);
#endif
#if defined(VK_NV_low_latency2)
using LatencySleepNV = PFN_vkLatencySleepNV;
#else
using LatencySleepNV = VkResult(VKAPI_PTR*)(VkDevice, VkSwapchainKHR, const void*);
#endif
#if defined(VK_EXT_shader_object)
using CreateShadersEXT = PFN_vkCreateShadersEXT;
#else
using CreateShadersEXT = VkResult(VKAPI_PTR*)(VkDevice, std::uint32_t, const void*,
                                              const VkAllocationCallbacks*, void*);
#endif
#if defined(VK_KHR_pipeline_binary)
using CreatePipelineBinariesKHR = PFN_vkCreatePipelineBinariesKHR;
#else
using CreatePipelineBinariesKHR = VkResult(VKAPI_PTR*)(VkDevice, const void*,
                                                       const VkAllocationCallbacks*, void*);
#endif
#if defined(VK_ARM_data_graph)
using CreateDataGraphPipelinesARM = PFN_vkCreateDataGraphPipelinesARM;
#else
using CreateDataGraphPipelinesARM = VkResult(VKAPI_PTR*)(VkDevice, std::uint64_t, VkPipelineCache,
                                                         std::uint32_t, const void*,
                                                         const VkAllocationCallbacks*, VkPipeline*);
#endif

}  // namespace pointers

/// Aliases share a pointer type, so everything is keyed by this instead.
enum class EntryPoint : std::uint8_t {
#define FRAMELEDGER_X(Name, kind) Name,
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
};

inline constexpr const char* entry_point_names[] = {
#define FRAMELEDGER_X(Name, kind) "vk" #Name,
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
};

/// The same, for Recorder::begin_call.
template <EntryPoint Entry>
FRAMELEDGER_HIDDEN inline FunctionName function_name{
    entry_point_names[static_cast<std::size_t>(Entry)]};

inline constexpr std::size_t entry_point_count =
    sizeof entry_point_names / sizeof entry_point_names[0];

inline constexpr Call entry_point_kinds[] = {
#define FRAMELEDGER_X(Name, kind) Call::kind,
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
};

/// Calls `function`. One that returns nothing has succeeded.
template <class Function, class... Args>
VkResult result_of(Function function, Args... arguments) {
  if constexpr (std::is_void_v<decltype(function(arguments...))>) {
    function(arguments...);
    return VK_SUCCESS;
  } else {
    return function(arguments...);
  }
}

/// What a timed call's result means.
template <EntryPoint Entry, class... Args>
Outcome judge_call(VkResult result, [[maybe_unused]] Args... arguments) noexcept {
  constexpr auto entry = static_cast<std::size_t>(Entry);
  constexpr Call kind = entry_point_kinds[entry];
  constexpr bool paces =
      Entry == EntryPoint::AntiLagUpdateAMD || Entry == EntryPoint::LatencySleepNV;
  // A frame can go on without these, as it can without a pipeline or an allocation.
  constexpr bool optional =
      paces || Entry == EntryPoint::QueueBindSparse || Entry == EntryPoint::GetQueryPoolResults;
  Outcome outcome;
  if (result < 0 || kind == Call::present) {
    outcome = ResultRules<VkResult>::judge(result, arguments...);
    outcome.failure.function = entry_point_names[entry];
    if (optional && result != VK_ERROR_DEVICE_LOST) outcome.failure.reach = Failure::Reach::call;
  } else if constexpr (kind == Call::wait && !paces) {
    outcome.poll = detail::poll_of(result, arguments...);
  }
  return outcome;
}

}  // namespace frameledger::vulkan
