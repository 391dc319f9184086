// The layer's side of the loader's interface: instances, devices and function look-ups.
#include <pthread.h>

#include "layer/device.hpp"
#include "layer/features.hpp"
#include "layer/hooks.hpp"
#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

constinit Registry<Instance> instances;

/// The loader puts several structures of one type in the chain, and lets layers change them.
template <class Info>
Info* find_loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info != nullptr && info->function != function) {
    info = find_in_chain<Info>(info->pNext, type);
  }
  return const_cast<Info*>(info);
}

bool times_gpu() { return host().settings.enabled && host().settings.gpu != GpuDetail::off; }

void leave_inherited_devices_alone() {
  devices.for_each([](Device& device) { device.measured = false; });
}

[[gnu::cold]] VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* asked,
                                                            const VkAllocationCallbacks* allocator,
                                                            VkInstance* handle) try {
  auto* link = find_loader_info<VkLayerInstanceCreateInfo>(
      asked->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  auto instance = std::make_unique<Instance>();
  instance->next_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  instance->next_physical_proc_addr = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  if (asked->pApplicationInfo != nullptr) {
    instance->api_version = asked->pApplicationInfo->apiVersion;
  }

  [[maybe_unused]] static const int watching_forks =
      pthread_atfork(nullptr, nullptr, leave_inherited_devices_alone);
  announce_process();

  VkInstanceCreateInfo info = *asked;
  Extensions extensions(info.ppEnabledExtensionNames, info.enabledExtensionCount);
  if (times_gpu() && instance->api_version < VK_API_VERSION_1_1) {
    // The device extensions need it. The loader keeps it from a driver that lacks it.
    extensions.add(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    extensions.put_into(info);
  }
  const auto create =
      reinterpret_cast<PFN_vkCreateInstance>(instance->next_proc_addr(nullptr, "vkCreateInstance"));
  const VkResult result = create(&info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  instance->handle = *handle;
  // Only now: asked later, the bottom of the chain answers with the functions at its top.
#define FRAMELEDGER_X(Name) \
  instance->Name = reinterpret_cast<PFN_vk##Name>(instance->next_proc_addr(*handle, "vk" #Name));
  FRAMELEDGER_LAYER_INSTANCE_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  instances.add(*handle, std::move(instance));
  return result;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance handle,
                                           const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  instances.remove(handle)->DestroyInstance(handle, allocator);
}

void load_table(DeviceTable& table, VkDevice device, const Instance& instance) {
#define FRAMELEDGER_X(Name, ...) \
  table.Name = reinterpret_cast<PFN_vk##Name>(table.GetDeviceProcAddr(device, "vk" #Name));
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_TRACKED_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_PASS_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_OWN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  // These belong to an instance extension, so a driver need not know them.
#define FRAMELEDGER_X(Name) \
  if (table.Name == nullptr) table.Name = instance.Name;
  FRAMELEDGER_X(CmdBeginDebugUtilsLabelEXT)
  FRAMELEDGER_X(CmdEndDebugUtilsLabelEXT)
  FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
}

void start_measuring(Device& device, VkDevice handle, const char* name,
                     const std::optional<TimingFeatures>& features) {
  std::string warning;
  if (features && features->obstacle() != nullptr) {
    warning = std::string("GPU time was not measured: ") + features->obstacle();
  } else if (features && device.next.SetDeviceLoaderData != nullptr) {
    // A driver may give a pointer for a core call above the program's version.
    if (!features->support().host_reset_is_core) device.next.ResetQueryPool = nullptr;
    device.gpu =
        std::make_unique<GpuTiming>(handle, device.next, features->support(), device.mutex);
  }
  device.frames.emplace(name, std::move(warning), device.mutex, device.gpu.get());
  device.boundary = host().settings.boundary;
  device.measured = true;
}

[[gnu::cold]] VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical,
                                                          const VkDeviceCreateInfo* asked,
                                                          const VkAllocationCallbacks* allocator,
                                                          VkDevice* handle) try {
  const auto find = [asked](VkLayerFunction function) {
    return find_loader_info<VkLayerDeviceCreateInfo>(
        asked->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, function);
  };
  VkLayerDeviceCreateInfo* link = find(VK_LAYER_LINK_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const Instance& instance = instances.of(physical);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  auto device = std::make_unique<Device>();
  device->next.GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  if (const VkLayerDeviceCreateInfo* callback = find(VK_LOADER_DATA_CALLBACK)) {
    device->next.SetDeviceLoaderData = callback->u.pfnSetDeviceLoaderData;
  }

  VkPhysicalDeviceProperties properties{};
  instance.GetPhysicalDeviceProperties(physical, &properties);
  std::optional<TimingFeatures> features;
  if (times_gpu()) guarded([&] { features.emplace(instance, physical, properties, *asked); });
  const VkResult result = create(physical, features ? &features->info() : asked, allocator, handle);
  if (result != VK_SUCCESS) return result;

  load_table(device->next, *handle, instance);
  if (host().settings.enabled) {
    guarded([&] { start_measuring(*device, *handle, properties.deviceName, features); });
  }
  devices.add(*handle, std::move(device));
  return result;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

[[gnu::cold]] VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice handle,
                                                       const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  std::unique_ptr<Device> device = devices.remove(handle);
  const PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
  if (device->measured && device->gpu) device->gpu->wait_for_own_submits();
  if (device->measured) device->frames->finish();
  device.reset();
  destroy(handle, allocator);
}

template <auto Next, class... Args>
VKAPI_ATTR void VKAPI_CALL label_queue(VkQueue queue, Args... arguments) {
  Device& device = devices.of(queue);
  if (device.measured && device.gpu) device.gpu->enter_queue(queue);
  (device.next.*Next)(queue, arguments...);
}

/// The calls that use a queue and are not timed. See gpu/queue_access.hpp.
PFN_vkVoidFunction find_queue_hook(std::string_view name) {
#define FRAMELEDGER_X(Name) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(label_queue<&DeviceTable::Name>);
  FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  return nullptr;
}

/// `next` is the function below the layer. Where that is null, so is the layer's.
[[gnu::cold]] PFN_vkVoidFunction hook_or(PFN_vkVoidFunction next, std::string_view name) {
  if (next == nullptr || !host().settings.enabled) return next;
  PFN_vkVoidFunction hook = find_frame_hook(name);
  if (hook == nullptr && host().settings.gpu == GpuDetail::frames) hook = find_queue_hook(name);
  if (hook == nullptr && host().settings.gpu == GpuDetail::passes) hook = find_pass_hook(name);
  return hook != nullptr ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") return as_hook(GetDeviceProcAddr);
  if (name == "vkDestroyDevice") return as_hook(DestroyDevice);
  if (handle == VK_NULL_HANDLE) return nullptr;
  return hook_or(devices.of(handle).next.GetDeviceProcAddr(handle, text), name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetInstanceProcAddr") return as_hook(GetInstanceProcAddr);
  if (name == "vkGetDeviceProcAddr") return as_hook(GetDeviceProcAddr);
  if (name == "vkCreateInstance") return as_hook(CreateInstance);
  if (name == "vkDestroyInstance") return as_hook(DestroyInstance);
  if (name == "vkCreateDevice") return as_hook(CreateDevice);
  if (handle == VK_NULL_HANDLE) return nullptr;
  const PFN_vkVoidFunction next = instances.of(handle).next_proc_addr(handle, text);
  // The loader fills a device's table from here for the commands of instance extensions.
  return name.ends_with("DebugUtilsLabelEXT") ? hook_or(next, name) : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetPhysicalDeviceProcAddr(VkInstance handle,
                                                                   const char* name) {
  const PFN_GetPhysicalDeviceProcAddr next = instances.of(handle).next_physical_proc_addr;
  return next != nullptr ? next(handle, name) : nullptr;
}

}  // namespace
}  // namespace frameledger::layer

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* loader) {
  constexpr std::uint32_t version = 2;
  if (loader->loaderLayerInterfaceVersion < version) return VK_ERROR_INITIALIZATION_FAILED;
  loader->loaderLayerInterfaceVersion = version;
  loader->pfnGetInstanceProcAddr = frameledger::layer::GetInstanceProcAddr;
  loader->pfnGetDeviceProcAddr = frameledger::layer::GetDeviceProcAddr;
  loader->pfnGetPhysicalDeviceProcAddr = frameledger::layer::GetPhysicalDeviceProcAddr;
  return VK_SUCCESS;
}
