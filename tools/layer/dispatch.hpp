// The calls that lie below the layer, and how a Vulkan handle leads to the layer's state.
#pragma once

#include <vulkan/vk_layer.h>

#include <atomic>
#include <memory>

#include "frameledger/vulkan/entry_points.hpp"
#include "layer/work_calls.hpp"

// clang-format off
/// Intercepted always, beside the timed calls.
#define FRAMELEDGER_LAYER_TRACKED_CALLS(X)                                                        \
  X(GetDeviceQueue) X(GetDeviceQueue2)                                                            \
  X(CreateSwapchainKHR) X(CreateSharedSwapchainsKHR) X(DestroySwapchainKHR)

/// Intercepted to time passes.
#define FRAMELEDGER_LAYER_PASS_CALLS(X)                                                           \
  X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers)      \
  X(BeginCommandBuffer) X(CmdExecuteCommands)                                                     \
  X(CreateImage) X(DestroyImage) X(CreateImageView) X(DestroyImageView)                           \
  X(CreateFramebuffer) X(DestroyFramebuffer) X(DestroyRenderPass)                                 \
  X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR)                                \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR)                          \
  X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdNextSubpass2KHR)                                      \
  X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR)                                \
  X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdEndRendering) X(CmdEndRenderingKHR)           \
  X(CmdEndRendering2EXT) X(CmdEndRendering2KHR)                                                   \
  X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT)                                               \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) FRAMELEDGER_LAYER_WORK_CALLS(X)

/// Intercepted to know which thread has a queue.
#define FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(X)                                                    \
  X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) X(QueueInsertDebugUtilsLabelEXT)

/// Only called.
#define FRAMELEDGER_LAYER_OWN_CALLS(X)                                                            \
  X(DestroyDevice) X(CreateQueryPool) X(DestroyQueryPool) X(CmdResetQueryPool)                    \
  X(CmdWriteTimestamp) X(ResetQueryPool) X(ResetQueryPoolEXT)                                     \
  X(GetCalibratedTimestampsEXT) X(GetCalibratedTimestampsKHR)                                     \
  X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory)             \
  X(MapMemory) X(FreeMemory)

#define FRAMELEDGER_LAYER_INSTANCE_CALLS(X)                                                       \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties)         \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceCalibrateableTimeDomainsEXT)       \
  X(GetPhysicalDeviceCalibrateableTimeDomainsKHR) X(GetPhysicalDeviceMemoryProperties)            \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT)                                       \
  FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(X)
// clang-format on

namespace frameledger::layer {

// Programs may use these though the headers that the layer is built with are older.
#define FRAMELEDGER_X(Name, kind) using PFN_vk##Name = vulkan::pointers::Name;
FRAMELEDGER_VULKAN_NEWER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
using PFN_vkCmdEndRendering2EXT = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
using PFN_vkCmdEndRendering2KHR = PFN_vkCmdEndRendering2EXT;
using PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsKHR =
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT;
using PFN_vkGetCalibratedTimestampsKHR = PFN_vkGetCalibratedTimestampsEXT;

struct DeviceTable {
#define FRAMELEDGER_X(Name, ...) PFN_vk##Name Name;
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_TRACKED_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_PASS_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_QUEUE_LABEL_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_LAYER_OWN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
  PFN_vkSetDeviceLoaderData SetDeviceLoaderData;
};

struct Instance {
  VkInstance handle = VK_NULL_HANDLE;
  std::uint32_t api_version = 0;
  PFN_vkGetInstanceProcAddr next_proc_addr = nullptr;
  PFN_GetPhysicalDeviceProcAddr next_physical_proc_addr = nullptr;
#define FRAMELEDGER_X(Name) PFN_vk##Name Name = nullptr;
  FRAMELEDGER_LAYER_INSTANCE_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
};

/// The first structure of a kind in a pNext chain, or null.
template <class Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

/// Maps the loader's dispatch pointer, which an instance or device shares with its children, to
/// state. It takes no lock, and is never destroyed, so it is safe across fork() and during exit.
template <class State>
class Registry {
 public:
  /// The handle's instance or device must have been added.
  State& of(const void* handle) const noexcept {
    return *find(key_of(handle))->state.load(std::memory_order_relaxed);
  }

  void add(const void* handle, std::unique_ptr<State> state) {
    Node* node = head_;
    for (State* none = nullptr; node != nullptr; node = node->next, none = nullptr) {
      if (node->state.compare_exchange_strong(none, state.get())) break;
    }
    if (node == nullptr) {
      node = new Node{nullptr, state.get(), head_};
      while (!head_.compare_exchange_weak(node->next, node)) {
      }
    }
    static_cast<void>(state.release());
    node->key = key_of(handle);
  }

  /// Call it before the handle is destroyed, since its key may then be given to another.
  std::unique_ptr<State> remove(const void* handle) noexcept {
    Node* node = find(key_of(handle));
    node->key = nullptr;
    return std::unique_ptr<State>(node->state.exchange(nullptr));
  }

  /// Only while no other thread runs.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Node* node = head_; node != nullptr; node = node->next) {
      if (State* state = node->state) visit(*state);
    }
  }

 private:
  struct Node {
    std::atomic<const void*> key;
    std::atomic<State*> state;
    Node* next;
  };

  static const void* key_of(const void* handle) noexcept {
    return *static_cast<const void* const*>(handle);
  }

  Node* find(const void* key) const noexcept {
    Node* node = head_.load(std::memory_order_acquire);
    while (node->key.load(std::memory_order_acquire) != key) [[unlikely]] node = node->next;
    return node;
  }

  std::atomic<Node*> head_ = nullptr;
};

}  // namespace frameledger::layer
