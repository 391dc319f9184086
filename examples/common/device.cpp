#include "device.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace example {
namespace {

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const auto& extension) { return extension.extensionName == name; });
}

std::vector<VkExtensionProperties> extensions_of(VkPhysicalDevice physical) {
  return enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr);
}

/// The first family with all of `wanted` and none of `unwanted`, that can present to any `surface`.
std::optional<Queue> find_queue(VkPhysicalDevice physical, VkQueueFlags wanted,
                                VkQueueFlags unwanted, VkSurfaceKHR surface = VK_NULL_HANDLE) {
  const auto families =
      enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
  for (uint32_t family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & (wanted | unwanted)) != wanted) continue;
    VkBool32 presents = VK_FALSE;
    if (surface) vkGetPhysicalDeviceSurfaceSupportKHR(physical, family, surface, &presents);
    if (!surface || presents) return Queue{.family = family, .properties = families[family]};
  }
  return std::nullopt;
}

int rank(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 2;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : 1;
}

}  // namespace

void check(VkResult result, const char* file, int line) {
  if (result >= VK_SUCCESS) return;
  throw std::runtime_error("the Vulkan call at " + std::string(file) + ":" + std::to_string(line) +
                           " failed with VkResult " + std::to_string(result));
}

Device::Device(const DeviceOptions& options) {
  try {
    create_instance(options.instance_extensions);
    if (options.create_surface) surface = options.create_surface(instance);
    choose_physical_device(options.name);
    create_device(options);
  } catch (...) {
    destroy();
    throw;
  }
}

void Device::create_instance(std::vector<const char*> extensions) {
  if (volkInitialize() != VK_SUCCESS) {
    throw std::runtime_error("there is no Vulkan loader: install one (libvulkan1 on Debian)");
  }
  has_debug_utils =
      lists(enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
            VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  if (has_debug_utils) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = uint32_t(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw std::runtime_error("there is no Vulkan driver: install one, such as mesa-vulkan-drivers");
  }
  check(result);
  instance = created;
  volkLoadInstanceOnly(instance);
}

void Device::choose_physical_device(const std::string& name) {
  std::string seen;
  for (auto* candidate : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    VkPhysicalDeviceProperties about;
    vkGetPhysicalDeviceProperties(candidate, &about);
    seen += std::string("\n  ") + about.deviceName;
    if (about.apiVersion < VK_API_VERSION_1_3) continue;
    if (std::string_view(about.deviceName).find(name) == std::string_view::npos) continue;
    if (physical && rank(about.deviceType) <= rank(properties.deviceType)) continue;
    const auto queue =
        find_queue(candidate, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 0, surface);
    if (!queue) continue;
    physical = candidate;
    properties = about;
    graphics = *queue;
  }
  if (physical) return;
  throw std::runtime_error("found no Vulkan 1.3 device" +
                           (name.empty() ? "" : " named like \"" + name + "\"") +
                           (surface ? " that can present to the window" : "") +
                           (seen.empty() ? "; install a driver" : "; the devices are:" + seen));
}

void Device::create_device(const DeviceOptions& options) {
  compute = find_queue(physical, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT);
  transfer =
      find_queue(physical, VK_QUEUE_TRANSFER_BIT, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
  std::vector<Queue*> queues = {&graphics};
  if (compute) queues.push_back(&*compute);
  if (transfer) queues.push_back(&*transfer);
  const float priority = 1;
  std::vector<VkDeviceQueueCreateInfo> queue_infos;
  queue_infos.reserve(queues.size());
  for (const Queue* queue : queues) {
    queue_infos.push_back({.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                           .queueFamilyIndex = queue->family,
                           .queueCount = 1,
                           .pQueuePriorities = &priority});
  }

  std::vector<const char*> extensions;
  if (surface) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  has_calibrated_timestamps =
      options.calibrated_timestamps &&
      lists(extensions_of(physical), VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  if (has_calibrated_timestamps) extensions.push_back(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);

  // Vulkan 1.3 guarantees all of these.
  VkPhysicalDeviceVulkan11Features features_1_1{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = VK_TRUE};
  VkPhysicalDeviceVulkan12Features features_1_2{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features_1_1,
      .hostQueryReset = VK_TRUE,
      .timelineSemaphore = VK_TRUE};
  const VkPhysicalDeviceVulkan13Features features_1_3{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = &features_1_2,
      .synchronization2 = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features_1_3,
                                .queueCreateInfoCount = uint32_t(queue_infos.size()),
                                .pQueueCreateInfos = queue_infos.data(),
                                .enabledExtensionCount = uint32_t(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice created = VK_NULL_HANDLE;
  check(vkCreateDevice(physical, &info, nullptr, &created));
  handle = created;
  volkLoadDeviceTable(&vk, handle);
  for (Queue* queue : queues) vk.vkGetDeviceQueue(handle, queue->family, 0, &queue->handle);
}

void Device::destroy() {
  if (handle) vk.vkDestroyDevice(handle, nullptr);
  if (surface) vkDestroySurfaceKHR(instance, surface, nullptr);
  if (instance) vkDestroyInstance(instance, nullptr);
}

}  // namespace example
