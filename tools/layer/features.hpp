// Adds what GPU timing needs to the device that the program asks for.
#pragma once

#include <string>
#include <vector>

#include "layer/dispatch.hpp"

namespace frameledger::layer {

/// What the layer knows of a device's timestamps.
struct TimingSupport {
  float period_ns = 0;
  bool calibrated = false;
  bool host_reset_is_core = false;
  bool has_dynamic_rendering = false;  ///< so the program may suspend render passes
  /// The memory types that stamps are copied to. With none, the driver is asked for the stamps.
  std::uint32_t copy_memory_types = 0;
  std::vector<VkQueueFamilyProperties> families;
};

/// A list of extension names, with more added.
class Extensions {
 public:
  Extensions(const char* const* names, std::uint32_t count) : names_(names, names + count) {}

  void add(const char* name);

  template <class CreateInfo>
  void put_into(CreateInfo& info) const {
    info.ppEnabledExtensionNames = names_.data();
    info.enabledExtensionCount = static_cast<std::uint32_t>(names_.size());
  }

 private:
  std::vector<const char*> names_;
};

/// The program's VkDeviceCreateInfo, with host query reset and calibrated timestamps enabled.
class TimingFeatures {
 public:
  TimingFeatures(const Instance& instance, VkPhysicalDevice physical,
                 const VkPhysicalDeviceProperties& properties, const VkDeviceCreateInfo& asked);
  TimingFeatures(const TimingFeatures&) = delete;
  TimingFeatures& operator=(const TimingFeatures&) = delete;

  const VkDeviceCreateInfo& info() const { return info_; }
  const TimingSupport& support() const { return support_; }
  /// Why the device cannot be timed, or null. Then info() is what the program asked for.
  const char* obstacle() const { return obstacle_; }

 private:
  bool offers(const char* extension) const;
  const char* enable_host_reset(std::uint32_t api_version);
  template <class Features>
  const char* switch_on_host_reset(const Features& features);
  void enable_calibration(const Instance& instance, VkPhysicalDevice physical);

  VkDeviceCreateInfo info_;
  Extensions extensions_;
  std::vector<VkExtensionProperties> offered_;
  VkPhysicalDeviceHostQueryResetFeatures host_reset_{};
  std::vector<std::vector<std::byte>> copied_links_;
  TimingSupport support_;
  const char* obstacle_ = nullptr;
};

}  // namespace frameledger::layer
