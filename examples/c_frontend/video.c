#include "video.h"

#include <stdio.h>
#include <stdlib.h>

void video_check(VkResult result) {
  if (result >= 0) return;
  fprintf(stderr, "Vulkan failed with error %d. Is a driver installed?\n", (int)result);
  exit(EXIT_FAILURE);
}

static VkDeviceMemory allocate(const video_driver* video, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(video->physical, &types);
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
  /* Vulkan promises a type for both sets of flags that are used here. */
  while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
         (types.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags) {
    ++info.memoryTypeIndex;
  }
  VkDeviceMemory memory;
  video_check(vkAllocateMemory(video->device, &info, NULL, &memory));
  return memory;
}

static video_image create_image(const video_driver* video, uint32_t scale) {
  const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_R8G8B8A8_UNORM,
      .extent = {scale * source_width, scale * source_height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  video_image image;
  VkMemoryRequirements needs;
  video_check(vkCreateImage(video->device, &info, NULL, &image.handle));
  vkGetImageMemoryRequirements(video->device, image.handle, &needs);
  image.memory = allocate(video, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  video_check(vkBindImageMemory(video->device, image.handle, image.memory, 0));
  return image;
}

static void create_staging(video_driver* video) {
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = sizeof(uint32_t) * source_width * source_height,
                                   .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
  VkMemoryRequirements needs;
  video_check(vkCreateBuffer(video->device, &info, NULL, &video->staging));
  vkGetBufferMemoryRequirements(video->device, video->staging, &needs);
  video->staging_memory = allocate(
      video, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  video_check(vkBindBufferMemory(video->device, video->staging, video->staging_memory, 0));
  void* mapped;
  video_check(vkMapMemory(video->device, video->staging_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  video->pixels = mapped;
}

/* On the first GPU. Returns its graphics queue family. */
static uint32_t create_device(video_driver* video) {
  const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  video_check(volkInitialize());
  video_check(vkCreateInstance(&instance, NULL, &video->instance));
  volkLoadInstance(video->instance);
  uint32_t count = 1;
  video_check(vkEnumeratePhysicalDevices(video->instance, &count, &video->physical));
  if (count == 0) video_check(VK_ERROR_INCOMPATIBLE_DRIVER);
  vkGetPhysicalDeviceProperties(video->physical, &video->properties);

  VkQueueFamilyProperties families[16];
  count = sizeof families / sizeof *families;
  vkGetPhysicalDeviceQueueFamilyProperties(video->physical, &count, families);
  uint32_t family = 0;
  while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) ++family;
  if (family == count) video_check(VK_ERROR_FEATURE_NOT_PRESENT);
  video->family = family;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue};
  video_check(vkCreateDevice(video->physical, &device, NULL, &video->device));
  volkLoadDevice(video->device);
  vkGetDeviceQueue(video->device, family, 0, &video->queue);
  return family;
}

void video_open(video_driver* video) {
  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                        .queueFamilyIndex = create_device(video)};
  video_check(vkCreateCommandPool(video->device, &pool, NULL, &video->pool));
  const VkCommandBufferAllocateInfo commands = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = video->pool,
      .commandBufferCount = 1};
  video_check(vkAllocateCommandBuffers(video->device, &commands, &video->commands));
  const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  video_check(vkCreateFence(video->device, &fence, NULL, &video->fence));
  create_staging(video);
  video->source = create_image(video, 1);
  video->screen = create_image(video, screen_scale);
}

void video_close(const video_driver* video) {
  vkDestroyImage(video->device, video->screen.handle, NULL);
  vkDestroyImage(video->device, video->source.handle, NULL);
  vkDestroyBuffer(video->device, video->staging, NULL);
  vkFreeMemory(video->device, video->screen.memory, NULL);
  vkFreeMemory(video->device, video->source.memory, NULL);
  vkFreeMemory(video->device, video->staging_memory, NULL);
  vkDestroyFence(video->device, video->fence, NULL);
  vkDestroyCommandPool(video->device, video->pool, NULL);
  vkDestroyDevice(video->device, NULL);
  vkDestroyInstance(video->instance, NULL);
}

/* To the general layout, after all earlier transfers. */
static void make_ready(const video_driver* video, video_image image, VkImageLayout from) {
  const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
      .oldLayout = from,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image.handle,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(video->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static const VkImageSubresourceLayers color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

void video_upload(const video_driver* video) {
  const VkBufferImageCopy copy = {.imageSubresource = color,
                                  .imageExtent = {source_width, source_height, 1}};
  make_ready(video, video->source, VK_IMAGE_LAYOUT_UNDEFINED);
  vkCmdCopyBufferToImage(video->commands, video->staging, video->source.handle,
                         VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
}

void video_scale(const video_driver* video) {
  const VkImageBlit blit = {
      color,
      {{0, 0, 0}, {source_width, source_height, 1}},
      color,
      {{0, 0, 0}, {screen_scale * source_width, screen_scale * source_height, 1}}};
  make_ready(video, video->source, VK_IMAGE_LAYOUT_GENERAL);
  make_ready(video, video->screen, VK_IMAGE_LAYOUT_UNDEFINED);
  vkCmdBlitImage(video->commands, video->source.handle, VK_IMAGE_LAYOUT_GENERAL,
                 video->screen.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &blit, VK_FILTER_LINEAR);
}
