// The one list of Vulkan calls that are timed, and how tables spell them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/platform.hpp"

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
#if defined(VK_KHR_present_wait2)
#define FRAMELEDGER_IF_PRESENT_WAIT2(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_PRESENT_WAIT2(...)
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

/// X(name without "vk", kind of Call) for each timed call that the Vulkan headers declare.
#define FRAMELEDGER_VULKAN_CALLS(X)                                     \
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
  FRAMELEDGER_IF_PRESENT_WAIT2(X(WaitForPresent2KHR, wait))             \
  X(CreateGraphicsPipelines, pipeline)                                  \
  X(CreateComputePipelines, pipeline)                                   \
  FRAMELEDGER_IF_RAY_TRACING(X(CreateRayTracingPipelinesKHR, pipeline)) \
  X(AllocateMemory, allocate)

/// X(name without "vk") for each further call that the GPU timer may take from a table.
#define FRAMELEDGER_VULKAN_TIMER_CALLS(X)                               \
  X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults)         \
  X(CmdResetQueryPool) X(ResetQueryPoolEXT)                             \
  FRAMELEDGER_IF_1_2(X(ResetQueryPool))                                 \
  X(CmdWriteTimestamp)                                                  \
  FRAMELEDGER_IF_SYNCHRONIZATION2(X(CmdWriteTimestamp2KHR))             \
  FRAMELEDGER_IF_1_3(X(CmdWriteTimestamp2))                             \
  X(GetCalibratedTimestampsEXT)                                         \
  FRAMELEDGER_IF_KHR_CALIBRATION(X(GetCalibratedTimestampsKHR))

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

namespace frameledger {

template <>
struct ResultRules<VkResult> {
  template <class... Args>
  FRAMELEDGER_INLINE static constexpr Outcome judge(VkResult result,
                                                    const Args&... /*arguments*/) noexcept {
    if (FRAMELEDGER_LIKELY(result >= 0)) return {};
    const bool changed = result == VK_ERROR_OUT_OF_DATE_KHR ||
                         result == VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT;
    return {false, !changed, changed};
  }

  /// A present to several swapchains may show some and fail for others.
  template <class Info>
  requires std::is_same_v<std::remove_const_t<Info>, VkPresentInfoKHR>
      FRAMELEDGER_INLINE static constexpr Outcome judge(VkResult result, const VkQueue& /*queue*/,
                                                        Info* const& info) noexcept {
    Outcome outcome = judge(result);
    // After any other failure, pResults may hold what the host left there.
    const bool each_was_tried = !outcome.failed || result == VK_ERROR_SURFACE_LOST_KHR;
    if (info == nullptr || info->pResults == nullptr || !each_was_tried) return outcome;
    bool any_shown = info->swapchainCount == 0;
    for (std::uint32_t index = 0; index < info->swapchainCount; ++index) {
      const Outcome each = judge(info->pResults[index]);
      any_shown |= each.succeeded;
      outcome.failed |= each.failed;
      outcome.swapchain_changed |= each.swapchain_changed;
    }
    outcome.succeeded = any_shown && (outcome.succeeded || info->swapchainCount > 1);
    return outcome;
  }
};

namespace vulkan {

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

inline constexpr std::size_t entry_point_count =
    sizeof entry_point_names / sizeof entry_point_names[0];

}  // namespace vulkan
}  // namespace frameledger
