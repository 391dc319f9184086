// A Vulkan 1.3 instance and device, for the examples, tests and benchmarks. Failures throw.
#pragma once

#include <volk.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "owned.hpp"

namespace example {

/// Throws std::runtime_error if `result` is an error.
void check(VkResult result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

/// The list that a Vulkan "count, then fill" function gives for `arguments`.
template <class Element, class Function, class... Arguments>
std::vector<Element> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Element> elements(count);
  function(arguments..., &count, elements.data());
  elements.resize(count);
  return elements;
}

struct DeviceOptions {
  /// Part of the device's name. Empty picks the best there is: discrete, integrated, then software.
  std::string name = {};
  /// For a window: the extensions that it needs, and how to make its surface.
  std::vector<const char*> instance_extensions = {};
  std::function<VkSurfaceKHR(VkInstance)> create_surface = {};
  /// Enabled where the device has it. Turn it off to test code that must do without.
  bool calibrated_timestamps = true;
};

struct Queue {
  VkQueue handle = VK_NULL_HANDLE;
  uint32_t family = 0;
  VkQueueFamilyProperties properties = {};
};

/// Has dynamic rendering, synchronization2, timeline semaphores, host query reset and multiview
/// enabled. Instance functions are volk's globals; device functions are in `vk`.
class Device {
 public:
  explicit Device(const DeviceOptions& options = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { destroy(); }

  /// `create(vk.vkCreateFence, vk.vkDestroyFence, info)`, and the like for other objects.
  template <class Info, class Handle>
  Owned<Handle> create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*,
                                                 const VkAllocationCallbacks*, Handle*),
                       typename Owned<Handle>::Destroy unmake, const Info& info) const {
    Handle object = VK_NULL_HANDLE;
    check(make(handle, &info, nullptr, &object));
    return {handle, object, unmake};
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties = {};
  VkDevice handle = VK_NULL_HANDLE;
  VolkDeviceTable vk = {};

  Queue graphics;                 ///< Also computes, and presents to `surface`.
  std::optional<Queue> compute;   ///< From a family with no graphics.
  std::optional<Queue> transfer;  ///< From a family with neither graphics nor compute.

  bool has_debug_utils = false;
  bool has_calibrated_timestamps = false;

 private:
  void create_instance(std::vector<const char*> extensions);
  void choose_physical_device(const std::string& name);
  void create_device(const DeviceOptions& options);
  void destroy();
};

}  // namespace example
