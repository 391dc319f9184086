// The smallest program that presents, for the null driver.
#pragma once

#include <volk.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <vector>

inline void expect(bool condition, int line = __builtin_LINE(),
                   const char* file = __builtin_FILE()) {
  if (condition) return;
  std::fprintf(stderr, "%s:%d: not as expected\n", file, line);
  std::abort();
}

class NullApp {
 public:
  struct Options {
    VkDeviceQueueCreateFlags queue_flags = 0;
    const void* features = nullptr;
  };

  NullApp() : NullApp(Options{}) {}
  explicit NullApp(const Options& options) {
    expect(volkInitialize() == VK_SUCCESS);
    const char* const extensions[] = {"VK_KHR_surface", "VK_EXT_headless_surface",
                                      "VK_EXT_debug_utils"};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = 3,
                                    .ppEnabledExtensionNames = extensions};
    expect(vkCreateInstance(&info, nullptr, &instance) == VK_SUCCESS);
    volkLoadInstanceOnly(instance);
    create_device(options);
    commands = allocate_commands(0);
  }

  NullApp(const NullApp&) = delete;
  NullApp& operator=(const NullApp&) = delete;
  ~NullApp() {
    vk.vkDeviceWaitIdle(device);
    for (VkCommandPool pool : pools_) vk.vkDestroyCommandPool(device, pool, nullptr);
    vk.vkDestroyDevice(device, nullptr);
    for (VkSurfaceKHR surface : surfaces_) vkDestroySurfaceKHR(instance, surface, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  /// The caller destroys it.
  VkCommandPool create_pool(std::uint32_t family = 0) const {
    const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       family};
    VkCommandPool pool = VK_NULL_HANDLE;
    vk.vkCreateCommandPool(device, &info, nullptr, &pool);
    return pool;
  }

  VkCommandBuffer allocate_commands(std::uint32_t family, VkCommandBufferLevel level = {}) const {
    return allocate_from(pools_[family], level);
  }

  VkCommandBuffer allocate_from(VkCommandPool pool, VkCommandBufferLevel level = {}) const {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool,
                                           .level = level,
                                           .commandBufferCount = 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    vk.vkAllocateCommandBuffers(device, &info, &buffer);
    return buffer;
  }

  VkSurfaceKHR create_surface() const {
    const VkHeadlessSurfaceCreateInfoEXT info{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    expect(vkCreateHeadlessSurfaceEXT(instance, &info, nullptr, &surface) == VK_SUCCESS);
    return surfaces_.emplace_back(surface);
  }

  VkSwapchainKHR create_swapchain(std::uint32_t width = 640, VkSurfaceKHR surface = VK_NULL_HANDLE,
                                  VkSwapchainKHR replaced = VK_NULL_HANDLE) const {
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = surface ? surface : create_surface(),
                                        .imageExtent = {width, 480},
                                        .presentMode = VK_PRESENT_MODE_MAILBOX_KHR,
                                        .oldSwapchain = replaced};
    VkSwapchainKHR swapchain = VK_NULL_HANDLE;
    expect(vk.vkCreateSwapchainKHR(device, &info, nullptr, &swapchain) == VK_SUCCESS);
    return swapchain;
  }

  void begin(VkCommandBuffer buffer,
             VkCommandBufferUsageFlags flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) const {
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        flags};
    vk.vkBeginCommandBuffer(buffer, &info);
  }

  void record(VkCommandBuffer buffer, std::uint32_t gpu_us) const {
    begin(buffer);
    vk.vkCmdDispatch(buffer, gpu_us, 1, 1);
    vk.vkEndCommandBuffer(buffer);
  }

  void labelled_work(VkCommandBuffer buffer, const char* name, std::uint32_t gpu_us) const {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name};
    vkCmdBeginDebugUtilsLabelEXT(buffer, &label);
    vk.vkCmdDispatch(buffer, gpu_us, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(buffer);
  }

  VkResult submit(VkCommandBuffer buffer, std::uint32_t family = 0, const void* chain = nullptr,
                  VkFence fence = VK_NULL_HANDLE) const {
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .pNext = chain,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &buffer};
    return vk.vkQueueSubmit(queues[family], 1, &batch, fence);
  }

  VkResult wait() const { return vk.vkWaitForFences(device, 0, nullptr, VK_TRUE, UINT64_MAX); }

  VkResult acquire(VkSwapchainKHR swapchain, std::uint64_t timeout_ns = UINT64_MAX) const {
    std::uint32_t image = 0;
    return vk.vkAcquireNextImageKHR(device, swapchain, timeout_ns, {}, {}, &image);
  }

  VkResult present(std::initializer_list<VkSwapchainKHR> swapchains, VkResult* results = nullptr,
                   const void* chain = nullptr, std::uint32_t family = 0) const {
    static constexpr std::uint32_t images[2] = {};
    const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .pNext = chain,
                                .swapchainCount = std::uint32_t(swapchains.size()),
                                .pSwapchains = swapchains.begin(),
                                .pImageIndices = images,
                                .pResults = results};
    return vk.vkQueuePresentKHR(queues[family], &info);
  }

  /// Wait, acquire, record, submit and present. Each submit takes the GPU 1 ms.
  VkResult frame(VkSwapchainKHR swapchain, int submits = 1) const {
    wait();
    acquire(swapchain);
    record(commands, 1000);
    for (int done = 0; done < submits; ++done) submit(commands);
    return present({swapchain});
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VolkDeviceTable vk{};
  VkQueue queues[2]{};  ///< graphics, and transfer only
  VkCommandBuffer commands = VK_NULL_HANDLE;

 private:
  void create_device(const Options& options) {
    std::uint32_t count = 1;
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    vkEnumeratePhysicalDevices(instance, &count, &physical);
    const float priority = 1;
    const VkDeviceQueueCreateInfo wanted[] = {
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, options.queue_flags, 0, 1, &priority},
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 1, 1, &priority}};
    const char* const extensions[] = {"VK_KHR_swapchain", "VK_KHR_display_swapchain"};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = options.features,
                                  .queueCreateInfoCount = 2,
                                  .pQueueCreateInfos = wanted,
                                  .enabledExtensionCount = 2,
                                  .ppEnabledExtensionNames = extensions};
    expect(vkCreateDevice(physical, &info, nullptr, &device) == VK_SUCCESS);
    volkLoadDeviceTable(&vk, device);
    for (std::uint32_t family = 0; family < 2; ++family) {
      const VkDeviceQueueInfo2 queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr,
                                     wanted[family].flags, family, 0};
      if (queue.flags != 0) vk.vkGetDeviceQueue2(device, &queue, &queues[family]);
      if (queue.flags == 0) vk.vkGetDeviceQueue(device, family, 0, &queues[family]);
      pools_[family] = create_pool(family);
    }
  }

  VkCommandPool pools_[2]{};
  mutable std::vector<VkSurfaceKHR> surfaces_;
};

inline long resident_kib() {
  long kib = 0;
  std::FILE* totals = std::fopen("/proc/self/smaps_rollup", "r");
  expect(totals != nullptr && std::fscanf(totals, "%*[^\n]\nRss: %ld", &kib) == 1);
  std::fclose(totals);
  return kib;
}
