// A window that Dear ImGui draws to, through the linked Vulkan loader. There is no instrumentation
// here, yet its calls and those of Dear ImGui's back end are timed. Failures throw.
#pragma once

#include <imgui_impl_vulkan.h>

#include <string>

struct GLFWwindow;

namespace example {

class Screen {
 public:
  /// It takes the first device whose name has `device_name` in it.
  explicit Screen(const std::string& device_name);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  /// Handles input, and begins Dear ImGui's frame. False once the user has closed the window.
  bool poll();
  /// Null if there is nothing to draw to this time, as in the middle of a resize.
  VkCommandBuffer begin();
  /// A render pass that clears the screen and draws Dear ImGui's windows.
  void draw(VkCommandBuffer commands);
  void submit_and_present(VkCommandBuffer commands);

  ImGui_ImplVulkan_InitInfo vulkan{};

 private:
  void create_instance();
  void create_device(const std::string& device_name);
  void start_imgui();
  void resize();
  VkCommandBuffer begin_commands() const;

  GLFWwindow* window_ = nullptr;
  ImGui_ImplVulkanH_Window swapchain_;
  bool stale_ = false;
};

}  // namespace example
