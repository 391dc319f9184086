// Compiles GPU timing out of a Vulkan host.
#pragma once

#include "frameledger/gpu/null_timer.hpp"
#include "frameledger/vulkan/timestamps.hpp"

namespace frameledger::vulkan {

/// Stands in for vulkan::Timer. Unlike its base, it takes open()'s arguments in braces too.
struct NullTimer : gpu::NullTimer<VkCommandBuffer> {
  static constexpr Result open(const QueryPool& /*pool*/,
                               const gpu::TimerOptions& /*options*/ = {}) noexcept {
    return {};
  }
};

}  // namespace frameledger::vulkan
