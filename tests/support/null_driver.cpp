#include "null_driver.hpp"

#include <cstdint>

namespace {

template <class... Args>
VKAPI_ATTR VkResult VKAPI_CALL succeed(Args...) {
  return VK_SUCCESS;
}

template <class... Args>
VKAPI_ATTR void VKAPI_CALL ignore(Args...) {}

std::uint64_t gpu_ticks = 1;

template <bool Nested>
VKAPI_ATTR VkResult VKAPI_CALL read(VkDevice, VkQueryPool, std::uint32_t, std::uint32_t count,
                                    std::size_t, void* data, VkDeviceSize, VkQueryResultFlags) {
  auto* words = static_cast<std::uint64_t*>(data);
  std::uint64_t ticks = gpu_ticks;
  for (std::uint32_t slot = 0; slot < count; ++slot) {
    words[2 * std::size_t{slot}] = ticks += 100;
    words[2 * std::size_t{slot} + 1] = 1;
  }
  for (std::size_t end = 3; Nested && end + 6 < count; end += 8) words[2 * end] += 650;
  words[2] = gpu_ticks += 500'000;  // the end of the whole frame, however many stamps it has
  return VK_SUCCESS;
}

}  // namespace

VKAPI_ATTR void VKAPI_CALL null_begin_label(VkCommandBuffer, const VkDebugUtilsLabelEXT*) {}
VKAPI_ATTR void VKAPI_CALL null_end_label(VkCommandBuffer) {}

NullTable null_table(bool nested) {
  return {succeed, succeed, succeed, succeed, succeed,
          succeed, ignore,  ignore,  ignore,  nested ? read<true> : read<false>};
}
