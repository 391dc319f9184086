#include "layer/features.hpp"

#include <sys/uio.h>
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

/// Larger than any structure that extends VkDeviceCreateInfo.
constexpr std::size_t link_bytes = 1024;

/// A structure in a chain may be newer than the layer, so its size is not known. The kernel copies
/// more than enough, and stops where memory ends. Empty if it refuses.
std::vector<std::byte> copy_link(const VkBaseInStructure* link) {
  std::vector<std::byte> copy(link_bytes);
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const std::size_t in_page =
      std::min<std::size_t>(link_bytes, page - reinterpret_cast<std::uintptr_t>(link) % page);
  auto* const bytes = reinterpret_cast<char*>(const_cast<VkBaseInStructure*>(link));
  const iovec from[] = {{bytes, in_page}, {bytes + in_page, link_bytes - in_page}};
  const iovec to{copy.data(), link_bytes};
  if (process_vm_readv(getpid(), &to, 1, from, 2, 0) < static_cast<ssize_t>(in_page)) copy.clear();
  return copy;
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

bool enables_dynamic_rendering(const VkDeviceCreateInfo& info) {
  const auto* core = find_in_chain<VkPhysicalDeviceVulkan13Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  const auto* alone = find_in_chain<VkPhysicalDeviceDynamicRenderingFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES);
  return (core != nullptr && core->dynamicRendering != VK_FALSE) ||
         (alone != nullptr && alone->dynamicRendering != VK_FALSE);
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
  support_.has_dynamic_rendering = enables_dynamic_rendering(asked);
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
  if (core != nullptr) return switch_on_host_reset(*core);
  if (alone != nullptr) return switch_on_host_reset(*alone);
  host_reset_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                 const_cast<void*>(info_.pNext), VK_TRUE};
  info_.pNext = &host_reset_;
  return nullptr;
}

/// The program's structures are constant, so the chain is copied as far as `features`.
template <class Features>
const char* TimingFeatures::switch_on_host_reset(const Features& features) {
  if (features.hostQueryReset != VK_FALSE) return nullptr;
  VkBaseInStructure head{{}, static_cast<const VkBaseInStructure*>(info_.pNext)};
  VkBaseInStructure* last = &head;
  for (bool is_copied = false; !is_copied;) {
    is_copied = last->pNext->sType == features.sType;
    std::vector<std::byte>& copy = copied_links_.emplace_back(copy_link(last->pNext));
    if (copy.empty()) return "the program turns hostQueryReset off, and that could not be undone";
    last->pNext = reinterpret_cast<VkBaseInStructure*>(copy.data());
    last = reinterpret_cast<VkBaseInStructure*>(copy.data());
  }
  reinterpret_cast<Features*>(last)->hostQueryReset = VK_TRUE;
  info_.pNext = head.pNext;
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
