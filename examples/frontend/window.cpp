#include "window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <stdexcept>

namespace example {
namespace {

std::string last_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description ? description : "GLFW gave no reason";
}

}  // namespace

Window::Window(const char* title, VkExtent2D size) {
  if (glfwInit()) {
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window_ = glfwCreateWindow(int(size.width), int(size.height), title, nullptr, nullptr);
  }
  if (window_) {
    glfwSetInputMode(window_, GLFW_STICKY_KEYS, GLFW_TRUE);  // A tap can be shorter than a frame.
    return;
  }
  const std::string reason = last_error();
  glfwTerminate();
  throw std::runtime_error("cannot open a window (" + reason +
                           "); with no display, start this under xvfb-run");
}

Window::~Window() { glfwTerminate(); }

DeviceOptions Window::device_options(const std::string& device_name) const {
  uint32_t count = 0;
  const char** extensions = glfwGetRequiredInstanceExtensions(&count);
  if (!extensions) {
    throw std::runtime_error("no Vulkan driver can draw to a window (" + last_error() +
                             "); install one, such as mesa-vulkan-drivers");
  }
  return {.name = device_name,
          .instance_extensions = {extensions, extensions + count},
          .create_surface = [window = window_](VkInstance instance) {
            VkSurfaceKHR surface = VK_NULL_HANDLE;
            check(glfwCreateWindowSurface(instance, window, nullptr, &surface));
            return surface;
          }};
}

bool Window::poll() const {
  glfwPollEvents();
  if (glfwGetKey(window_, GLFW_KEY_ESCAPE) == GLFW_PRESS) glfwSetWindowShouldClose(window_, 1);
  return !glfwWindowShouldClose(window_);
}

void Window::wait_for_input() const { glfwWaitEventsTimeout(0.05); }

VkExtent2D Window::size() const {
  if (glfwGetWindowAttrib(window_, GLFW_ICONIFIED)) return {0, 0};
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  return {uint32_t(width), uint32_t(height)};
}

std::optional<int> Window::refresh_hz() const {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  const GLFWvidmode* mode = count == 1 ? glfwGetVideoMode(monitors[0]) : nullptr;
  if (!mode || mode->refreshRate <= 0) return std::nullopt;
  return mode->refreshRate;
}

}  // namespace example
