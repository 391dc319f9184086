// Compiles GPU timing out of a Vulkan host.
#pragma once

#include "frameledger/gpu/null_timer.hpp"
#include "frameledger/vulkan/timestamps.hpp"

namespace frameledger::vulkan {

/// Stands in for vulkan::Timer. Unlike its base, it takes the arguments of open() and create() in
/// braces too.
struct NullTimer : gpu::NullTimer<VkCommandBuffer> {
  static constexpr NullTimer disabled(double /*period_ns*/ = 0) noexcept { return {}; }
  static constexpr std::optional<NullTimer> create(
      const QueryPool& /*pool*/, const gpu::TimerOptions& /*options*/ = {}) noexcept {
    return NullTimer{};
  }
  static constexpr Result open(const QueryPool& /*pool*/,
                               const gpu::TimerOptions& /*options*/ = {}) noexcept {
    return {};
  }
};

}  // namespace frameledger::vulkan
