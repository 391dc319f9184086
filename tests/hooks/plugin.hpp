// What a host shares with its plug-ins. Everything is built with hidden visibility.
#pragma once

#include <volk.h>

#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/timestamps.hpp>

using SharedRecorder = frameledger::GpuRecorder<frameledger::DefaultClock, 64>;
using SharedHooks = frameledger::vulkan::Hooks<SharedRecorder>;
using SharedTimer = frameledger::vulkan::Timer<8>;

struct Plugin {
  /// Its hooks last until it is unloaded.
  bool (*instrument)(VolkDeviceTable& table, SharedRecorder& recorder);
  void (*begin_frame)(SharedRecorder& recorder);
  void (*draw)(SharedTimer& timer, VkCommandBuffer commands);
  void (*refresh)(SharedHooks& hooks);
  void (*unhook)(SharedHooks& hooks);
};
