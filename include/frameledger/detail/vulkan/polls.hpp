// What each Vulkan call that can be polled asks about. The waits are told apart by their arguments.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/vulkan/results.hpp"

namespace frameledger::vulkan::detail {

/// A wait with a longer timeout blocks, and the time between two such waits is the host's own.
inline constexpr std::uint64_t longest_poll_ns = 1'000'000'000;

/// A handle is a pointer in 64-bit programs, and a number in the others.
template <class Handle>
Poll poll_of_handle(VkResult result, Handle handle, std::uint64_t timeout_ns = 0) noexcept {
  if (timeout_ns >= longest_poll_ns) return {};
  return {.answer = answer_of(result), .object = (std::uint64_t)handle};
}

/// Any other wait.
template <class... Args>
Poll poll_of(VkResult /*result*/, Args... /*arguments*/) noexcept {
  return {};
}

/// vkGetFenceStatus and vkGetEventStatus.
template <class Handle>
Poll poll_of(VkResult result, VkDevice /*device*/, Handle fence_or_event) noexcept {
  return poll_of_handle(result, fence_or_event);
}

inline Poll poll_of(VkResult result, VkDevice /*device*/, VkSemaphore semaphore,
                    std::uint64_t* value) noexcept {
  if (value == nullptr) return {};
  return {Poll::Answer::counter, poll_of_handle(result, semaphore).object, *value};
}

inline Poll poll_of(VkResult result, VkDevice /*device*/, VkQueryPool pool, std::uint32_t first,
                    std::uint32_t /*count*/, std::size_t /*bytes*/, void* /*data*/,
                    VkDeviceSize /*stride*/, VkQueryResultFlags /*flags*/) noexcept {
  Poll poll = poll_of_handle(result, pool);
  poll.object ^= std::uint64_t{first} << 48U;
  return poll;
}

inline Poll poll_of(VkResult result, VkDevice /*device*/, std::uint32_t count,
                    const VkFence* fences, VkBool32 /*all*/, std::uint64_t timeout_ns) noexcept {
  return count != 0 && timeout_ns < longest_poll_ns ? poll_of_handle(result, *fences) : Poll{};
}

#if defined(VK_VERSION_1_2)
inline Poll poll_of(VkResult result, VkDevice /*device*/, const VkSemaphoreWaitInfo* info,
                    std::uint64_t timeout_ns) noexcept {
  if (timeout_ns >= longest_poll_ns || info == nullptr || info->semaphoreCount == 0) return {};
  return poll_of_handle(result, *info->pSemaphores);
}
#endif

inline Poll poll_of(VkResult result, VkDevice /*device*/, VkSwapchainKHR swapchain,
                    std::uint64_t timeout_ns, VkSemaphore /*semaphore*/, VkFence /*fence*/,
                    std::uint32_t* /*image*/) noexcept {
  return poll_of_handle(result, swapchain, timeout_ns);
}

inline Poll poll_of(VkResult result, VkDevice /*device*/, const VkAcquireNextImageInfoKHR* info,
                    std::uint32_t* /*image*/) noexcept {
  return info != nullptr ? poll_of_handle(result, info->swapchain, info->timeout) : Poll{};
}

/// vkWaitForPresentKHR.
inline Poll poll_of(VkResult result, VkDevice /*device*/, VkSwapchainKHR swapchain,
                    std::uint64_t /*present*/, std::uint64_t timeout_ns) noexcept {
  return poll_of_handle(result, swapchain, timeout_ns);
}

/// vkWaitForPresent2KHR, whose structure the headers may not declare.
template <class Info>
Poll poll_of(VkResult result, VkDevice /*device*/, VkSwapchainKHR swapchain,
             const Info* /*info*/) noexcept {
  return poll_of_handle(result, swapchain);
}

}  // namespace frameledger::vulkan::detail
