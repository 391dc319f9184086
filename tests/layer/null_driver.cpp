// A Vulkan driver that draws nothing, for what lavapipe cannot show, and for benchmarks.
//
// Its GPU is a counter of 36 bits that is about to wrap. A dispatch of x groups, or a draw of x
// vertices, takes x µs, and the queue idles for 100 µs before each batch. It aborts when a query is
// misused. Presents to a swapchain 1 pixel wide are out of date, and to one 2 wide, suboptimal. The
// environment can set:
//
//   NULL_DRIVER_LAG            batches that stay unfinished until the device is waited idle
//   NULL_DRIVER_STAMP_NS       GPU time that each timestamp takes
//   NULL_DRIVER_LOSE_AT        the submit, counted from 1, from which on the device is lost
//   NULL_DRIVER_FAIL_AT        one submit that runs out of memory
//   NULL_DRIVER_NO_TIMESTAMPS  no queue has any
//   NULL_DRIVER_SLOW_SUBMITS   a submit sleeps, and aborts if another to its queue is under way
//   NULL_DRIVER_VIDEO          the second queue is a video queue that can also copy
//   NULL_DRIVER_REFRESH_HZ     a present sleeps until the next refresh of such a display
//   NULL_DRIVER_NO_QUERIES     abort if a query pool is created
#include <unistd.h>
#include <vulkan/vk_icd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

namespace {

std::uint64_t setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "null driver: %s\n", rule);
  std::abort();
}

constexpr std::uint32_t valid_bits = 36;
constexpr std::uint64_t ticks_per_ns = 2;
const std::uint64_t lag = setting("NULL_DRIVER_LAG");
const std::uint64_t stamp_ns = setting("NULL_DRIVER_STAMP_NS");
const std::uint64_t lose_at = setting("NULL_DRIVER_LOSE_AT");
const std::uint64_t fail_at = setting("NULL_DRIVER_FAIL_AT");
const std::uint64_t refresh_hz = setting("NULL_DRIVER_REFRESH_HZ");
const bool submits_are_slow = setting("NULL_DRIVER_SLOW_SUBMITS") != 0;

struct Dispatchable {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
};

/// 0 once reset, `never_reset` before, and otherwise a stamp.
using Slot = std::atomic<std::uint64_t>;
constexpr std::uint64_t never_reset = ~std::uint64_t{0};
using QueryPool = std::vector<Slot>;

struct Command {
  enum Kind { work, stamp, reset, suspend, resume } kind;
  std::uint32_t amount;
  Slot* slots;
};
struct CommandBuffer : Dispatchable {
  std::vector<Command> commands;
  bool will_suspend = false;
};
using CommandPool = std::list<CommandBuffer>;

struct Queue : Dispatchable {
  std::uint64_t ticks = (std::uint64_t{1} << valid_bits) - 20'000'001;
  std::uint64_t submits = 0;
  bool is_suspended = false;
  std::atomic<bool> is_in_use = false;
  std::deque<std::vector<Command>> unfinished;

  void run(const std::vector<Command>& commands) {
    for (const auto& [kind, amount, slots] : commands) {
      require(!is_suspended || kind == Command::resume, "a command follows a suspended pass");
      is_suspended = kind == Command::suspend;
      if (kind == Command::reset) std::fill_n(slots, amount, 0);
      if (kind == Command::work) ticks += ticks_per_ns * 1000 * amount;
      if (kind != Command::stamp) continue;
      require(slots->load(std::memory_order_relaxed) == 0, "a stamp's slot was not reset");
      slots->store(ticks % (std::uint64_t{1} << valid_bits), std::memory_order_release);
      ticks += ticks_per_ns * stamp_ns;
    }
  }

  void run_until(std::uint64_t left) {
    for (; unfinished.size() > left; unfinished.pop_front()) run(unfinished.front());
  }
};

struct Device : Dispatchable {
  Queue queues[2];
  bool has_host_reset = false;
  std::map<std::uintptr_t, std::uint32_t> swapchain_widths;
};
struct Instance : Dispatchable {
  Dispatchable physical;
};

template <class Element>
VkResult list(std::initializer_list<Element> all, std::uint32_t* count, Element* out) {
  *count = out != nullptr ? std::min<std::uint32_t>(*count, all.size()) : all.size();
  if (out != nullptr) std::copy_n(all.begin(), *count, out);
  return VK_SUCCESS;
}

template <class Object>
VkResult create(void* /*parent*/, const void* /*info*/, const void* /*allocator*/, Object** out) {
  *out = new Object;
  return VK_SUCCESS;
}

template <class Object>
void destroy(void* /*parent*/, Object* object) {
  delete object;
}

VkResult nothing() { return VK_SUCCESS; }

VkResult create_plain(Device*, const void*, const void*, std::uint64_t* out) {
  static std::atomic<std::uint64_t> next_handle = 0x1000;
  *out = next_handle++;
  return VK_SUCCESS;
}

void properties(void* /*physical*/, VkPhysicalDeviceProperties* out) {
  *out = {.apiVersion = VK_API_VERSION_1_3, .deviceName = "null driver"};
  out->limits.timestampPeriod = 1.0F / ticks_per_ns;
}

void families(void* /*physical*/, std::uint32_t* count, VkQueueFamilyProperties* out) {
  const std::uint32_t bits = setting("NULL_DRIVER_NO_TIMESTAMPS") != 0 ? 0 : valid_bits;
  const VkQueueFlags video_decode = setting("NULL_DRIVER_VIDEO") != 0 ? 0x20 : 0;
  list<VkQueueFamilyProperties>(
      {{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_PROTECTED_BIT, 1, bits, {}},
       {VK_QUEUE_TRANSFER_BIT | video_decode, 1, bits, {}}},
      count, out);
}

VkResult create_device(void*, const VkDeviceCreateInfo* info, const void*, Device** out) {
  *out = new Device;
  for (auto* link = static_cast<const VkBaseInStructure*>(info->pNext); link; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      require(!(*out)->has_host_reset, "hostQueryReset is in the chain twice");
      (*out)->has_host_reset = ((const VkPhysicalDeviceVulkan12Features*)link)->hostQueryReset;
    }
    (*out)->has_host_reset |=
        link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;
  }
  return VK_SUCCESS;
}

VkResult create_query_pool(Device*, const VkQueryPoolCreateInfo* info, void*, QueryPool** out) {
  require(setting("NULL_DRIVER_NO_QUERIES") == 0, "a query pool was created");
  *out = new QueryPool(info->queryCount);
  std::fill((*out)->begin(), (*out)->end(), never_reset);
  return VK_SUCCESS;
}

void reset_queries(Device* device, QueryPool* pool, std::uint32_t first, std::uint32_t count) {
  require(device->has_host_reset, "host query reset is not enabled");
  for (Slot& slot : std::span(*pool).subspan(first, count))
    slot.store(0, std::memory_order_relaxed);
}

VkResult read_queries(Device*, QueryPool* pool, std::uint32_t first, std::uint32_t count,
                      std::size_t /*bytes*/, std::uint64_t* out, VkDeviceSize /*stride*/,
                      VkQueryResultFlags flags) {
  require(flags == (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
          "a read waits");
  for (const Slot& slot : std::span(*pool).subspan(first, count)) {
    const std::uint64_t ticks = slot.load(std::memory_order_acquire);
    require(ticks != never_reset, "a slot was read before any reset");
    *out++ = ticks;
    *out++ = ticks != 0;
  }
  return VK_SUCCESS;
}

void add_work(CommandBuffer* buffer, std::uint32_t us) {
  buffer->commands.push_back({Command::work, us, nullptr});
}

void begin_rendering(CommandBuffer* buffer, const VkRenderingInfo* info) {
  buffer->will_suspend = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0) buffer->commands.push_back({Command::resume});
}

void end_rendering(CommandBuffer* buffer) {
  if (buffer->will_suspend) buffer->commands.push_back({Command::suspend});
}

void execute(CommandBuffer* buffer, std::uint32_t count, CommandBuffer** secondaries) {
  for (const CommandBuffer* each : std::span(secondaries, count)) {
    buffer->commands.insert(buffer->commands.end(), each->commands.begin(), each->commands.end());
  }
}

VkResult submit(Queue* queue, std::uint32_t count, const VkSubmitInfo* batches) {
  if (submits_are_slow) {
    require(!queue->is_in_use.exchange(true), "two threads use one queue");
    usleep(20);
    queue->is_in_use = false;
  }
  if (++queue->submits == fail_at) return VK_ERROR_OUT_OF_HOST_MEMORY;
  if (lose_at != 0 && queue->submits >= lose_at) return VK_ERROR_DEVICE_LOST;
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    require(batch.pNext == nullptr || batch.commandBufferCount == 1,
            "a protected batch was changed");
    if (lag != 0) queue->unfinished.push_back({{Command::work, 100, nullptr}});
    if (lag == 0) queue->ticks += ticks_per_ns * 100'000;
    for (VkCommandBuffer handle : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
      const std::vector<Command>& commands = reinterpret_cast<CommandBuffer*>(handle)->commands;
      if (lag == 0) queue->run(commands);
      if (lag == 0) continue;
      std::copy(commands.begin(), commands.end(), std::back_inserter(queue->unfinished.back()));
    }
  }
  if (lag != 0) queue->run_until(lag);
  return VK_SUCCESS;
}

/// A handle is the lowest free number, then the width, so that handles are reused.
VkResult create_swapchain(Device* device, const VkSwapchainCreateInfoKHR* info, const void*,
                          std::uint64_t* out) {
  std::uintptr_t number = 1;
  while (!device->swapchain_widths.emplace(number, info->imageExtent.width).second) ++number;
  *out = number << 16U | info->imageExtent.width;
  return VK_SUCCESS;
}

VkResult present(Queue* /*queue*/, const VkPresentInfoKHR* info) {
  if (refresh_hz != 0) {
    const auto refresh = std::chrono::nanoseconds(1'000'000'000 / refresh_hz);
    std::this_thread::sleep_for(refresh -
                                std::chrono::steady_clock::now().time_since_epoch() % refresh);
  }
  VkResult worst = VK_SUCCESS;
  for (std::uint32_t index = 0; index < info->swapchainCount; ++index) {
    const std::uint64_t width = std::uint64_t(info->pSwapchains[index]) & 0xFFFFU;
    const VkResult each = width == 1   ? VK_ERROR_OUT_OF_DATE_KHR
                          : width == 2 ? VK_SUBOPTIMAL_KHR
                                       : VK_SUCCESS;
    if (info->pResults != nullptr) info->pResults[index] = each;
    if (each != VK_SUCCESS && worst >= 0) worst = each;
  }
  return worst;
}

void memory_needs(Device*, std::uint64_t /*object*/, VkMemoryRequirements* out) {
  *out = {.size = 4096, .alignment = 16, .memoryTypeBits = 1};
}

PFN_vkVoidFunction find_function(void* /*parent*/, const char* text);

// Each takes only the leading arguments that it uses.
#define FUNCTION(Name, ...) \
  { "vk" #Name, reinterpret_cast<PFN_vkVoidFunction>(+__VA_ARGS__) }
const std::map<std::string_view, PFN_vkVoidFunction> functions = {
    FUNCTION(GetDeviceProcAddr, find_function),
    FUNCTION(CreateInstance,
             [](void*, void*, Instance** out) { return create(out, out, out, out); }),
    FUNCTION(DestroyInstance, [](Instance* instance) { delete instance; }),
    FUNCTION(EnumerateInstanceVersion,
             [](std::uint32_t* out) { return *out = VK_API_VERSION_1_3, VK_SUCCESS; }),
    FUNCTION(EnumerateInstanceExtensionProperties,
             [](char*, std::uint32_t* count, VkExtensionProperties* out) {
               return list<VkExtensionProperties>(
                   {{"VK_KHR_surface", 25}, {"VK_EXT_headless_surface", 1}}, count, out);
             }),
    FUNCTION(EnumerateDeviceExtensionProperties,
             [](void*, char*, std::uint32_t* count, VkExtensionProperties* out) {
               return list<VkExtensionProperties>(
                   {{"VK_KHR_swapchain", 70}, {"VK_KHR_display_swapchain", 10}}, count, out);
             }),
    FUNCTION(EnumeratePhysicalDevices,
             [](Instance* instance, std::uint32_t* count, void** out) {
               return list<void*>({&instance->physical}, count, out);
             }),
    FUNCTION(GetPhysicalDeviceProperties, properties),
    FUNCTION(GetPhysicalDeviceProperties2,
             [](void* physical, VkPhysicalDeviceProperties2* out) {
               properties(physical, &out->properties);
             }),
    FUNCTION(GetPhysicalDeviceQueueFamilyProperties, families),
    FUNCTION(GetPhysicalDeviceMemoryProperties,
             [](void*, VkPhysicalDeviceMemoryProperties* out) {
               *out = {1, {{0xF, 0}}, 1, {{1U << 30U, 1}}};
             }),
    FUNCTION(CreateDevice, create_device),
    FUNCTION(DestroyDevice, [](Device* device) { delete device; }),
    FUNCTION(GetDeviceQueue, [](Device* device, std::uint32_t family, std::uint32_t,
                                Queue** out) { *out = &device->queues[family]; }),
    FUNCTION(GetDeviceQueue2, [](Device* device, const VkDeviceQueueInfo2* info,
                                 Queue** out) { *out = &device->queues[info->queueFamilyIndex]; }),
    FUNCTION(DeviceWaitIdle,
             [](Device* device) {
               for (Queue& queue : device->queues) {
                 if (lose_at == 0) queue.run_until(0);
               }
               return VK_SUCCESS;
             }),
    FUNCTION(CreateQueryPool, create_query_pool),
    FUNCTION(DestroyQueryPool, destroy<QueryPool>),
    FUNCTION(ResetQueryPool, reset_queries),
    FUNCTION(ResetQueryPoolEXT, reset_queries),
    FUNCTION(GetQueryPoolResults, read_queries),
    FUNCTION(CreateCommandPool, create<CommandPool>),
    FUNCTION(DestroyCommandPool, destroy<CommandPool>),
    FUNCTION(AllocateCommandBuffers,
             [](Device*, const VkCommandBufferAllocateInfo* info, CommandBuffer** out) {
               std::generate_n(out, info->commandBufferCount, [info] {
                 return &((CommandPool*)info->commandPool)->emplace_back();
               });
               return VK_SUCCESS;
             }),
    FUNCTION(BeginCommandBuffer,
             [](CommandBuffer* buffer) { return buffer->commands.clear(), VK_SUCCESS; }),
    FUNCTION(CmdDispatch, add_work),
    FUNCTION(CmdDraw, add_work),
    FUNCTION(CmdBeginRendering, begin_rendering),
    FUNCTION(CmdEndRendering, end_rendering),
    FUNCTION(CmdExecuteCommands, execute),
    FUNCTION(CmdWriteTimestamp,
             [](CommandBuffer* buffer, int /*stage*/, QueryPool* pool, std::uint32_t slot) {
               buffer->commands.push_back({Command::stamp, 1, &pool->at(slot)});
             }),
    FUNCTION(CmdResetQueryPool,
             [](CommandBuffer* buffer, QueryPool* pool, std::uint32_t first, std::uint32_t count) {
               buffer->commands.push_back({Command::reset, count, &pool->at(first)});
             }),
    FUNCTION(QueueSubmit, submit),
    FUNCTION(CreateSwapchainKHR, create_swapchain),
    FUNCTION(CreateSharedSwapchainsKHR,
             [](Device* device, std::uint32_t count, const VkSwapchainCreateInfoKHR* infos, void*,
                std::uint64_t* out) {
               for (const auto& info : std::span(infos, count)) {
                 create_swapchain(device, &info, nullptr, out++);
               }
               return VK_SUCCESS;
             }),
    FUNCTION(DestroySwapchainKHR,
             [](Device* device, std::uint64_t handle) {
               device->swapchain_widths.erase(handle >> 16U);
             }),
    FUNCTION(GetSwapchainImagesKHR,
             [](Device*, std::uint64_t, std::uint32_t* count, std::uint64_t* out) {
               return list<std::uint64_t>({1, 2}, count, out);
             }),
    FUNCTION(AcquireNextImageKHR,
             [](Device*, std::uint64_t, std::uint64_t timeout_ns, std::uint64_t, std::uint64_t,
                std::uint32_t* image) {
               *image = 0;
               return timeout_ns == UINT64_MAX ? VK_SUCCESS : VK_TIMEOUT;
             }),
    FUNCTION(QueuePresentKHR, present),
    // The rest is for MangoHud, which sets up its drawing even when it is hidden.
    FUNCTION(AllocateMemory, create_plain),
    FUNCTION(AllocateDescriptorSets,
             [](Device*, void*, std::uint64_t* out) { return *out = 1, VK_SUCCESS; }),
    FUNCTION(CreateGraphicsPipelines, nothing),
    FUNCTION(GetBufferMemoryRequirements, memory_needs),
    FUNCTION(GetImageMemoryRequirements, memory_needs),
};

PFN_vkVoidFunction find_function(void* /*parent*/, const char* text) {
  const std::string_view name = text;
  if (const auto found = functions.find(name); found != functions.end()) return found->second;
  // The loader then makes physical device groups by itself.
  if (name.starts_with("vk_") || name.starts_with("vkEnumerate")) return nullptr;
  return name.starts_with("vkCreate") && name.find("Debug") == std::string_view::npos
             ? reinterpret_cast<PFN_vkVoidFunction>(create_plain)
             : reinterpret_cast<PFN_vkVoidFunction>(nothing);
}

}  // namespace

extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* version) {
  *version = std::min(*version, 5U);
  return VK_SUCCESS;
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return find_function(instance, name);
}
