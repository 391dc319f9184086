#include "resources.hpp"

#include <stdexcept>

namespace example {
namespace {

Owned<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs,
                               Memory where) {
  const VkMemoryPropertyFlags wanted =
      where == Memory::host
          ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device.physical, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if (!(needs.memoryTypeBits >> type & 1)) continue;
    if ((memory.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
    return device.create(device.vk.vkAllocateMemory, device.vk.vkFreeMemory,
                         VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                              .allocationSize = needs.size,
                                              .memoryTypeIndex = type});
  }
  throw std::runtime_error("the device has no suitable memory type");
}

}  // namespace

Buffer::Buffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage, Memory where) {
  const auto& vk = device.vk;
  std::vector<uint32_t> families = {device.graphics.family};
  if (device.compute) families.push_back(device.compute->family);
  if (device.transfer) families.push_back(device.transfer->family);
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = usage,
      .sharingMode = families.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = uint32_t(families.size()),
      .pQueueFamilyIndices = families.data()};
  handle = device.create(vk.vkCreateBuffer, vk.vkDestroyBuffer, info);

  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(device.handle, handle, &needs);
  memory = allocate(device, needs, where);
  check(vk.vkBindBufferMemory(device.handle, handle, memory, 0));
  if (where == Memory::host) check(vk.vkMapMemory(device.handle, memory, 0, bytes, 0, &mapped));
}

Image::Image(const Device& device, VkExtent2D size, VkFormat format, VkImageUsageFlags usage)
    : extent(size),
      aspect(usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                 : VK_IMAGE_ASPECT_COLOR_BIT) {
  const auto& vk = device.vk;
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {size.width, size.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage};
  handle = device.create(vk.vkCreateImage, vk.vkDestroyImage, info);

  VkMemoryRequirements needs;
  vk.vkGetImageMemoryRequirements(device.handle, handle, &needs);
  memory = allocate(device, needs, Memory::device);
  check(vk.vkBindImageMemory(device.handle, handle, memory, 0));
  view = create_view(device, handle, format, aspect);
}

Owned<VkImageView> create_view(const Device& device, VkImage image, VkFormat format,
                               VkImageAspectFlags aspect) {
  return device.create(device.vk.vkCreateImageView, device.vk.vkDestroyImageView,
                       VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                             .image = image,
                                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                             .format = format,
                                             .subresourceRange = {aspect, 0, 1, 0, 1}});
}

}  // namespace example
