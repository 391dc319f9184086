// What a VkResult means for the frame.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <type_traits>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/platform.hpp"

namespace frameledger {
namespace vulkan::detail {

inline constexpr int present_timing_queue_full = -1000208000;  // newer than many headers

/// Of the results that the timed calls give. Null for any other.
constexpr const char* result_name(VkResult result) noexcept {
#define FRAMELEDGER_X(name) \
  if (result == (name)) return #name
  FRAMELEDGER_X(VK_SUCCESS);
  FRAMELEDGER_X(VK_NOT_READY);
  FRAMELEDGER_X(VK_TIMEOUT);
  FRAMELEDGER_X(VK_EVENT_SET);
  FRAMELEDGER_X(VK_EVENT_RESET);
  FRAMELEDGER_X(VK_SUBOPTIMAL_KHR);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_HOST_MEMORY);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  FRAMELEDGER_X(VK_ERROR_INITIALIZATION_FAILED);
  FRAMELEDGER_X(VK_ERROR_DEVICE_LOST);
  FRAMELEDGER_X(VK_ERROR_TOO_MANY_OBJECTS);
  FRAMELEDGER_X(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  FRAMELEDGER_X(VK_ERROR_INVALID_SHADER_NV);
  FRAMELEDGER_X(VK_ERROR_SURFACE_LOST_KHR);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_DATE_KHR);
  FRAMELEDGER_X(VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT);
  FRAMELEDGER_X(VK_ERROR_VALIDATION_FAILED_EXT);
#undef FRAMELEDGER_X
  const int code = result;
  if (code == -13) return "VK_ERROR_UNKNOWN";
  return code == present_timing_queue_full ? "VK_ERROR_PRESENT_TIMING_QUEUE_FULL_EXT" : nullptr;
}

FRAMELEDGER_NOINLINE constexpr Outcome judge_error(VkResult result) noexcept {
  const bool changed =
      result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT;
  Failure failure{.code = result, .code_name = result_name(result)};
  if (result == VK_ERROR_DEVICE_LOST) failure.reach = Failure::Reach::device;
  // The host reads its timings, and presents again.
  if (failure.code == present_timing_queue_full) failure.reach = Failure::Reach::call;
  return {.succeeded = false, .failed = !changed, .swapchain_changed = changed, .failure = failure};
}

constexpr Poll::Answer answer_of(VkResult result) noexcept {
  const bool pending = result == VK_NOT_READY || result == VK_TIMEOUT || result == VK_EVENT_RESET;
  return pending ? Poll::Answer::pending : Poll::Answer::done;
}

}  // namespace vulkan::detail

template <>
struct ResultRules<VkResult> {
  template <class... Args>
  static constexpr Outcome judge(VkResult result, const Args&... /*arguments*/) noexcept {
    if (result < 0) return vulkan::detail::judge_error(result);
    return {.poll = {.answer = vulkan::detail::answer_of(result)}};
  }

  /// A present to several swapchains may show some and fail for others.
  template <class Info>
  requires std::is_same_v<std::remove_const_t<Info>, VkPresentInfoKHR>
  static constexpr Outcome judge(VkResult result, const VkQueue& /*queue*/,
                                 Info* const& info) noexcept {
    Outcome outcome = judge(result);
    // After any other failure, pResults may hold what the host left there.
    const bool each_was_tried = !outcome.failed || result == VK_ERROR_SURFACE_LOST_KHR;
    if (info == nullptr || info->pResults == nullptr || !each_was_tried) return outcome;
    bool any_shown = info->swapchainCount == 0;
    for (std::uint32_t index = 0; index < info->swapchainCount; ++index) {
      const Outcome each = judge(info->pResults[index]);
      any_shown |= each.succeeded;
      if (each.failed && !outcome.failed) outcome.failure = each.failure;
      outcome.failed |= each.failed;
      outcome.swapchain_changed |= each.swapchain_changed;
    }
    outcome.succeeded = any_shown && (outcome.succeeded || info->swapchainCount > 1);
    return outcome;
  }
};

}  // namespace frameledger
