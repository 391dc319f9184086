// A resizable GLFW window.
#pragma once

#include "common/device.hpp"

struct GLFWwindow;

namespace example {

class Window {
 public:
  Window(const char* title, VkExtent2D size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// For a device that presents to this window.
  DeviceOptions device_options(const std::string& device_name) const;

  /// Handles input. False once the user has closed the window or pressed Escape.
  bool poll() const;
  /// Sleeps until there is input, for a short while at most.
  void wait_for_input() const;

  /// In pixels; zero while minimised.
  VkExtent2D size() const;
  /// Absent unless there is one monitor, which tells its rate.
  std::optional<int> refresh_hz() const;

 private:
  GLFWwindow* window_ = nullptr;
};

}  // namespace example
