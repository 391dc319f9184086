#include "swapchain.hpp"

#include <algorithm>

#include "common/commands.hpp"
#include "common/resources.hpp"

namespace example {
namespace {

VkSurfaceFormatKHR choose_format(const Device& device) {
  const auto formats = enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR,
                                                     device.physical, device.surface);
  for (const auto& format : formats) {
    if (format.format == VK_FORMAT_B8G8R8A8_UNORM) return format;
  }
  return formats.at(0);
}

VkExtent2D choose_extent(const VkSurfaceCapabilitiesKHR& surface, VkExtent2D window_size) {
  if (surface.currentExtent.width != UINT32_MAX) return surface.currentExtent;
  const VkExtent2D least = surface.minImageExtent;
  const VkExtent2D most = surface.maxImageExtent;
  return {std::clamp(window_size.width, least.width, most.width),
          std::clamp(window_size.height, least.height, most.height)};
}

}  // namespace

Swapchain::Swapchain(const Device& device) : device_(device), format_(choose_format(device)) {}

const Swapchain::Target* Swapchain::acquire(VkExtent2D window_size, VkSemaphore acquired) {
  if (window_size.width == 0 || window_size.height == 0) return nullptr;
  // Not every driver reports a resize, so the size is compared too.
  stale_ |= window_size.width != window_size_.width || window_size.height != window_size_.height;
  if (stale_ && !recreate(window_size)) return nullptr;

  uint32_t index = 0;
  const VkResult result = device_.vk.vkAcquireNextImageKHR(device_.handle, handle_, UINT64_MAX,
                                                           acquired, VK_NULL_HANDLE, &index);
  return usable(result) ? &targets_[index] : nullptr;
}

void Swapchain::present(const Target& target) {
  const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                              .waitSemaphoreCount = 1,
                              .pWaitSemaphores = target.drawn.address(),
                              .swapchainCount = 1,
                              .pSwapchains = handle_.address(),
                              .pImageIndices = &target.index};
  usable(device_.vk.vkQueuePresentKHR(device_.graphics.handle, &info));
}

bool Swapchain::usable(VkResult result) {
  stale_ |= result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
  if (result == VK_ERROR_OUT_OF_DATE_KHR) return false;
  check(result);
  return true;
}

bool Swapchain::recreate(VkExtent2D window_size) {
  const auto& vk = device_.vk;
  check(vk.vkDeviceWaitIdle(device_.handle));
  VkSurfaceCapabilitiesKHR surface;
  check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(device_.physical, device_.surface, &surface));
  const VkExtent2D extent = choose_extent(surface, window_size);
  if (extent.width == 0 || extent.height == 0) return false;

  const uint32_t most_images = surface.maxImageCount ? surface.maxImageCount : UINT32_MAX;
  const VkSwapchainCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = device_.surface,
      .minImageCount = std::clamp(3u, surface.minImageCount, most_images),
      .imageFormat = format_.format,
      .imageColorSpace = format_.colorSpace,
      .imageExtent = extent,
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
      .preTransform = surface.currentTransform,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .clipped = VK_TRUE,
      .oldSwapchain = handle_};
  targets_.clear();
  handle_ = device_.create(vk.vkCreateSwapchainKHR, vk.vkDestroySwapchainKHR, info);
  for (VkImage image :
       enumerate<VkImage>(vk.vkGetSwapchainImagesKHR, device_.handle, *handle_.address())) {
    targets_.push_back({uint32_t(targets_.size()), image, create_view(device_, image, format()),
                        create_semaphore(device_)});
  }
  window_size_ = window_size;
  extent_ = extent;
  stale_ = false;
  return true;
}

}  // namespace example
