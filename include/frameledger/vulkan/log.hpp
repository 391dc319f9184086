// Logs a host's failed Vulkan calls, and the first few of each as start-up probes:
//
//   hooks.observe(frameledger::vulkan::log_calls(log));
#pragma once

#include <cstdint>

#include "frameledger/log.hpp"
#include "frameledger/vulkan/hooks.hpp"

namespace frameledger::vulkan {
namespace detail {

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
