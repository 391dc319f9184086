// A null driver on whose GPU stamps take time, so that the budget rotates a window of passes.
#pragma once

#include <array>
#include <cstdint>

#include "support/null_driver.hpp"

/// For one timer with blocks of `BlockSlots`.
template <std::uint32_t BlockSlots>
class CostlyStamps {
 public:
  static NullTable table() {
    NullTable vk = null_table();
    vk.vkCmdWriteTimestamp = stamp;
    vk.vkGetQueryPoolResults = read;
    return vk;
  }

 private:
  static VKAPI_ATTR void VKAPI_CALL stamp(VkCommandBuffer, VkPipelineStageFlagBits, VkQueryPool,
                                          std::uint32_t slot) {
    ++stamps_[slot / BlockSlots];
  }

  static VKAPI_ATTR VkResult VKAPI_CALL read(VkDevice, VkQueryPool, std::uint32_t first,
                                             std::uint32_t count, std::size_t, void* data,
                                             VkDeviceSize, VkQueryResultFlags) {
    auto* stamps = static_cast<frameledger::gpu::Stamp*>(data);
    const std::uint32_t offset = first % BlockSlots;
    if (offset == 0) frame_start_ += 2 * frame_ticks;
    for (std::uint32_t slot = 0; slot < count; ++slot) {
      stamps[slot] = {frame_start_ + 100 * std::uint64_t{offset + slot}, 1};
    }
    if (offset == 0) {
      stamps[1].ticks = frame_start_ + frame_ticks + 300 * stamps_[first / BlockSlots];
      stamps_[first / BlockSlots] = 0;
    }
    return VK_SUCCESS;
  }

  static constexpr std::uint64_t frame_ticks = 500'000;  // the budget is worth five passes
  static inline std::uint64_t frame_start_ = 0;
  static inline std::array<std::uint64_t, 5> stamps_{};
};
