/* Vulkan set-up with no instrumentation in it. A failure ends the program. */
#ifndef EXAMPLE_VIDEO_H
#define EXAMPLE_VIDEO_H

#include <volk.h>

enum { source_width = 320, source_height = 240, screen_scale = 3 };

typedef struct video_image {
  VkImage handle;
  VkDeviceMemory memory;
} video_image;

/* Device functions are volk's globals. */
typedef struct video_driver {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  uint32_t family;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkFence fence;
  VkBuffer staging;
  VkDeviceMemory staging_memory;
  uint32_t* pixels; /* the staging buffer, mapped */
  video_image source;
  video_image screen;
} video_driver;

void video_check(VkResult result);
void video_open(video_driver* video);
void video_close(const video_driver* video);

/* These record: the pixels into `source`, and `source`, scaled, into `screen`. */
void video_upload(const video_driver* video);
void video_scale(const video_driver* video);

#endif
