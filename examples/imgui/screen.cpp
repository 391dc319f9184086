#include "screen.hpp"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>

#include <stdexcept>
#include <vector>

namespace example {
namespace {

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("a Vulkan call failed: " + std::to_string(result));
}

}  // namespace

Screen::Screen(const std::string& device_name) {
  if (glfwInit()) {
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window_ = glfwCreateWindow(640, 800, "frameledger and Dear ImGui", nullptr, nullptr);
  }
  if (!window_) throw std::runtime_error("cannot open a window; with no display, use xvfb-run");
  create_instance();
  check(glfwCreateWindowSurface(vulkan.Instance, window_, nullptr, &swapchain_.Surface));
  create_device(device_name);

  const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
  swapchain_.SurfaceFormat = ImGui_ImplVulkanH_SelectSurfaceFormat(
      vulkan.PhysicalDevice, swapchain_.Surface, &format, 1, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR);
  swapchain_.PresentMode = VK_PRESENT_MODE_FIFO_KHR;
  swapchain_.ClearValue.color = {{0.2F, 0.24F, 0.28F, 1}};
  vulkan.MinImageCount = 2;
  resize();
  start_imgui();
}

Screen::~Screen() {
  vkDeviceWaitIdle(vulkan.Device);
  ImGui_ImplVulkan_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  ImGui_ImplVulkanH_DestroyWindow(vulkan.Instance, vulkan.Device, &swapchain_, nullptr);
  vkDestroyDescriptorPool(vulkan.Device, vulkan.DescriptorPool, nullptr);
  vkDestroyDevice(vulkan.Device, nullptr);
  vkDestroyInstance(vulkan.Instance, nullptr);
  glfwTerminate();
}

void Screen::create_instance() {
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
  check(vkCreateInstance(&info, nullptr, &vulkan.Instance));
}

void Screen::create_device(const std::string& device_name) {
  uint32_t count = 16;
  std::vector<VkPhysicalDevice> candidates(count);
  check(vkEnumeratePhysicalDevices(vulkan.Instance, &count, candidates.data()));
  while (count-- != 0) {
    VkPhysicalDeviceProperties about;
    vkGetPhysicalDeviceProperties(candidates[count], &about);
    VkBool32 presents = VK_FALSE;  // The first queue family draws, on every driver in common use.
    vkGetPhysicalDeviceSurfaceSupportKHR(candidates[count], 0, swapchain_.Surface, &presents);
    const bool named = std::string(about.deviceName).find(device_name) != std::string::npos;
    if (presents && named) vulkan.PhysicalDevice = candidates[count];
  }
  if (!vulkan.PhysicalDevice) throw std::runtime_error("no such Vulkan device can present here");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const char* const extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension};
  check(vkCreateDevice(vulkan.PhysicalDevice, &info, nullptr, &vulkan.Device));
  vkGetDeviceQueue(vulkan.Device, 0, 0, &vulkan.Queue);
}

void Screen::start_imgui() {
  const VkDescriptorPoolSize font{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                        .maxSets = 1,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &font};
  check(vkCreateDescriptorPool(vulkan.Device, &pool, nullptr, &vulkan.DescriptorPool));
  vulkan.ImageCount = swapchain_.ImageCount;
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForVulkan(window_, true);
  ImGui_ImplVulkan_Init(&vulkan, swapchain_.RenderPass);

  VkCommandBuffer commands = begin_commands();
  ImGui_ImplVulkan_CreateFontsTexture(commands);
  check(vkEndCommandBuffer(commands));
  const VkSubmitInfo upload{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  check(vkQueueSubmit(vulkan.Queue, 1, &upload, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(vulkan.Queue));
  ImGui_ImplVulkan_DestroyFontUploadObjects();
}

void Screen::resize() {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  if (width == 0 || height == 0) return glfwWaitEvents();
  ImGui_ImplVulkanH_CreateOrResizeWindow(vulkan.Instance, vulkan.PhysicalDevice, vulkan.Device,
                                         &swapchain_, 0, nullptr, width, height,
                                         vulkan.MinImageCount);
  swapchain_.FrameIndex = 0;
  stale_ = false;
}

bool Screen::poll() {
  glfwPollEvents();
  if (stale_) resize();
  ImGui_ImplVulkan_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  return !glfwWindowShouldClose(window_);
}

VkCommandBuffer Screen::begin_commands() const {
  const ImGui_ImplVulkanH_Frame& frame = swapchain_.Frames[swapchain_.FrameIndex];
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkResetCommandPool(vulkan.Device, frame.CommandPool, 0));
  check(vkBeginCommandBuffer(frame.CommandBuffer, &info));
  return frame.CommandBuffer;
}

VkCommandBuffer Screen::begin() {
  // One frame at a time, so that the semaphores are free again.
  const VkFence* last = &swapchain_.Frames[swapchain_.FrameIndex].Fence;
  check(vkWaitForFences(vulkan.Device, 1, last, VK_TRUE, UINT64_MAX));
  const VkResult result = vkAcquireNextImageKHR(
      vulkan.Device, swapchain_.Swapchain, UINT64_MAX,
      swapchain_.FrameSemaphores[0].ImageAcquiredSemaphore, VK_NULL_HANDLE, &swapchain_.FrameIndex);
  stale_ = result == VK_ERROR_OUT_OF_DATE_KHR;
  if (stale_) return nullptr;
  check(result);
  return begin_commands();
}

void Screen::draw(VkCommandBuffer commands) {
  const VkRenderPassBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
      .renderPass = swapchain_.RenderPass,
      .framebuffer = swapchain_.Frames[swapchain_.FrameIndex].Framebuffer,
      .renderArea = {{}, {uint32_t(swapchain_.Width), uint32_t(swapchain_.Height)}},
      .clearValueCount = 1,
      .pClearValues = &swapchain_.ClearValue};
  vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands);
  vkCmdEndRenderPass(commands);
}

void Screen::submit_and_present(VkCommandBuffer commands) {
  const uint32_t image = swapchain_.FrameIndex;
  const VkSemaphore* drawn = &swapchain_.FrameSemaphores[image].RenderCompleteSemaphore;
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .waitSemaphoreCount = 1,
      .pWaitSemaphores = &swapchain_.FrameSemaphores[0].ImageAcquiredSemaphore,
      .pWaitDstStageMask = &stage,
      .commandBufferCount = 1,
      .pCommandBuffers = &commands,
      .signalSemaphoreCount = 1,
      .pSignalSemaphores = drawn};
  check(vkEndCommandBuffer(commands));
  check(vkResetFences(vulkan.Device, 1, &swapchain_.Frames[image].Fence));
  check(vkQueueSubmit(vulkan.Queue, 1, &submit, swapchain_.Frames[image].Fence));
  const VkPresentInfoKHR present{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = drawn,
                                 .swapchainCount = 1,
                                 .pSwapchains = &swapchain_.Swapchain,
                                 .pImageIndices = &image};
  const VkResult result = vkQueuePresentKHR(vulkan.Queue, &present);
  stale_ = result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
  if (!stale_) check(result);
}

}  // namespace example
