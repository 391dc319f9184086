// Logs a host's failed Vulkan calls, and the first few of each as start-up probes:
//
//   hooks.observe(frameledger::vulkan::log_calls(log));
#pragma once

#include <cstdint>

#include "frameledger/log.hpp"
#include "frameledger/vulkan/hooks.hpp"

namespace frameledger::vulkan {
namespace detail {

/// Of the results that the timed calls give. Null for any other.
constexpr const char* result_name(VkResult result) noexcept {
#define FRAMELEDGER_X(name) \
  if (result == (name)) return #name
  FRAMELEDGER_X(VK_SUCCESS);
  FRAMELEDGER_X(VK_NOT_READY);
  FRAMELEDGER_X(VK_TIMEOUT);
  FRAMELEDGER_X(VK_SUBOPTIMAL_KHR);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_HOST_MEMORY);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  FRAMELEDGER_X(VK_ERROR_DEVICE_LOST);
  FRAMELEDGER_X(VK_ERROR_TOO_MANY_OBJECTS);
  FRAMELEDGER_X(VK_ERROR_SURFACE_LOST_KHR);
  FRAMELEDGER_X(VK_ERROR_OUT_OF_DATE_KHR);
  FRAMELEDGER_X(VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT);
  FRAMELEDGER_X(VK_ERROR_VALIDATION_FAILED_EXT);
#undef FRAMELEDGER_X
  return nullptr;
}

inline void log_call(void* context, const char* name, VkResult result) {
  Log& log = *static_cast<Log*>(context);
  char number[32] = "";
  const char* text = result_name(result);
  if (text == nullptr) {
    fmt::format_to(number, "VkResult {}", static_cast<int>(result));
    text = number;
  }
  if (ResultRules<VkResult>::judge(result).failed) {
    log.report(LogLevel::error, name, result, "{} failed: {}", name, text);
  } else {
    log.info("{}: {}", name, text);
  }
}

}  // namespace detail

/// The log must outlive the hooks that are given this.
inline CallObserver log_calls(Log& log, std::uint32_t first_calls = 2) noexcept {
  return {detail::log_call, &log, first_calls};
}

}  // namespace frameledger::vulkan
