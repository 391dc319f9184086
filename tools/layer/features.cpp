#include "layer/features.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace frameledger::layer {
namespace {

template <class Element, class Function, class... Arguments>
std::vector<Element> list_from(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  if (function != nullptr) function(arguments..., &count, nullptr);
  std::vector<Element> elements(count);
  if (count != 0) function(arguments..., &count, elements.data());
  elements.resize(count);
  return elements;
}

/// A chain cannot be copied, since it may hold structures of sizes that the layer does not know,
/// so one flag is changed in place. The kernel stores it: read-only memory is then an error, not a
/// crash.
bool store_if_writable(const VkBool32* flag, VkBool32 value) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  const bool stored = write(ends[1], &value, sizeof value) == sizeof value &&
                      read(ends[0], const_cast<VkBool32*>(flag), sizeof value) == sizeof value;
  close(ends[0]);
  close(ends[1]);
  return stored;
}

std::uint32_t coherent_memory_types(const Instance& instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceMemoryProperties memory{};
  instance.GetPhysicalDeviceMemoryProperties(physical, &memory);
  std::uint32_t types = 0;
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    if ((flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) types |= 1U << type;
  }
  return types;
}

}  // namespace

void Extensions::add(const char* name) {
  const auto is_it = [name](std::string_view listed) { return listed == name; };
  if (std::none_of(names_.begin(), names_.end(), is_it)) names_.push_back(name);
}

TimingFeatures::TimingFeatures(const Instance& instance, VkPhysicalDevice physical,
                               const VkPhysicalDeviceProperties& properties,
                               const VkDeviceCreateInfo& asked)
    : info_(asked), extensions_(asked.ppEnabledExtensionNames, asked.enabledExtensionCount) {
  offered_ = list_from<VkExtensionProperties>(instance.EnumerateDeviceExtensionProperties, physical,
                                              nullptr);
  support_.period_ns = properties.limits.timestampPeriod;
  if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    support_.copy_memory_types = coherent_memory_types(instance, physical);
  }
  support_.families =
      list_from<VkQueueFamilyProperties>(instance.GetPhysicalDeviceQueueFamilyProperties, physical);

  const auto has_stamps = [](const auto& family) { return family.timestampValidBits != 0; };
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      asked.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  if (!(support_.period_ns > 0) ||
      std::none_of(support_.families.begin(), support_.families.end(), has_stamps)) {
    obstacle_ = "the device has no timestamps";
  } else if (group != nullptr && group->physicalDeviceCount > 1) {
    obstacle_ = "the device is a group of several GPUs";
  } else {
    enable_calibration(instance, physical);
    obstacle_ = enable_host_reset(std::min(instance.api_version, properties.apiVersion));
  }
  if (obstacle_ == nullptr) extensions_.put_into(info_);
}

TimingFeatures::~TimingFeatures() {
  if (switched_on_ != nullptr) store_if_writable(switched_on_, VK_FALSE);
}

bool TimingFeatures::offers(const char* extension) const {
  return std::any_of(offered_.begin(), offered_.end(), [extension](const auto& offered) {
    return std::string_view(offered.extensionName) == extension;
  });
}

/// Vulkan 1.2 and the extension both promise the feature.
const char* TimingFeatures::enable_host_reset(std::uint32_t api_version) {
  support_.host_reset_is_core = api_version >= VK_API_VERSION_1_2;
  if (!support_.host_reset_is_core) {
    if (!offers(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)) return "the driver lacks host query reset";
    extensions_.add(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
  }

  const auto* core = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const auto* alone = find_in_chain<VkPhysicalDeviceHostQueryResetFeatures>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
  const VkBool32* flag = core ? &core->hostQueryReset : alone ? &alone->hostQueryReset : nullptr;
  if (flag == nullptr) {
    host_reset_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                   const_cast<void*>(info_.pNext), VK_TRUE};
    info_.pNext = &host_reset_;
  } else if (*flag == VK_FALSE) {
    if (!store_if_writable(flag, VK_TRUE)) {
      return "the program turns hostQueryReset off, in read-only memory";
    }
    switched_on_ = flag;
  }
  return nullptr;
}

void TimingFeatures::enable_calibration(const Instance& instance, VkPhysicalDevice physical) {
  for (const auto& [extension, query] :
       {std::pair{"VK_EXT_calibrated_timestamps",
                  instance.GetPhysicalDeviceCalibrateableTimeDomainsEXT},
        {"VK_KHR_calibrated_timestamps", instance.GetPhysicalDeviceCalibrateableTimeDomainsKHR}}) {
    if (!offers(extension)) continue;
    const auto domains = list_from<VkTimeDomainEXT>(query, physical);
    if (std::count(domains.begin(), domains.end(), VK_TIME_DOMAIN_DEVICE_EXT) == 0) continue;
    extensions_.add(extension);
    support_.calibrated = true;
    return;
  }
}

}  // namespace frameledger::layer
