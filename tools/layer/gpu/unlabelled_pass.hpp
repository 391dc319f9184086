// A render pass or a run of dispatches, as it was recorded.
#pragma once

#include <span>
#include <vector>

#include "layer/gpu/targets.hpp"

namespace frameledger::layer {

struct UnlabelledPass {
  /// In place of `event`, for the part of a pass that began in another command buffer.
  static constexpr std::uint32_t continued = ~std::uint32_t{0};

  std::uint32_t event = continued;  ///< the place of its beginning among the events
  Target target;
  VkPipeline pipeline = VK_NULL_HANDLE;  ///< of its first draw or dispatch
  std::uint64_t draws = 0;
  std::uint64_t dispatches = 0;
};

/// Appends the passes of a command buffer, whose events were appended from `first_event` on.
inline void append(std::vector<UnlabelledPass>& passes, std::span<const UnlabelledPass> more,
                   std::size_t first_event) {
  for (const UnlabelledPass& pass : more) {
    if (pass.event != UnlabelledPass::continued) {
      passes.emplace_back(pass).event += static_cast<std::uint32_t>(first_event);
    } else if (passes.empty()) {
      passes.push_back(pass);
    } else {
      if (passes.back().draws == 0) passes.back().pipeline = pass.pipeline;
      passes.back().draws += pass.draws;
    }
  }
}

}  // namespace frameledger::layer
