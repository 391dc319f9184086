#include "linked_host.hpp"

LinkedHost::LinkedHost() {
  const VkInstanceCreateInfo about{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  vkCreateInstance(&about, nullptr, &instance);
  uint32_t one = 1;
  vkEnumeratePhysicalDevices(instance, &one, &gpu);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const VkDeviceCreateInfo wish{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues};
  vkCreateDevice(gpu, &wish, nullptr, &device);
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkCommandPoolCreateInfo resettable{
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  vkCreateCommandPool(device, &resettable, nullptr, &pool);
  const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool,
                                           .commandBufferCount = 1};
  vkAllocateCommandBuffers(device, &buffer, &commands);
}

LinkedHost::~LinkedHost() {
  vkDestroyCommandPool(device, pool, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

VkResult LinkedHost::begin() const {
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  return vkBeginCommandBuffer(commands, &info);
}

VkResult LinkedHost::submit_and_wait() const {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  VkResult result = vkEndCommandBuffer(commands);
  if (result == VK_SUCCESS) result = vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE);
  return result == VK_SUCCESS ? vkQueueWaitIdle(queue) : result;
}
