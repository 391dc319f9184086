// Times a host that calls Vulkan through volk's global pointers.
//
//   volkLoadDevice(device);
//   auto hooks = frameledger::vulkan::instrument_volk(recorder);
//   volkLoadDevice(new_device);  hooks.refresh();      // each load overwrites the globals
#pragma once

#include <volk.h>

#include "frameledger/vulkan/hooks.hpp"

namespace frameledger::vulkan {

/// volk's globals as a table, for Hooks::hook() and for a GPU timer.
struct VolkGlobals {
#define FRAMELEDGER_X(Name, ...) PFN_vk##Name& Name = vk##Name;
  FRAMELEDGER_VULKAN_DECLARED_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_VULKAN_UNTIMED_TIMER_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_X(GetDeviceProcAddr)
  FRAMELEDGER_X(DestroyDevice)
  // volk may be older than the Vulkan headers.
#if defined(VK_EXT_shader_object) && VOLK_HEADER_VERSION >= 246
  FRAMELEDGER_X(CreateShadersEXT)
#endif
#if defined(VK_NV_low_latency2) && VOLK_HEADER_VERSION >= 266
  FRAMELEDGER_X(LatencySleepNV)
#endif
#if defined(VK_KHR_calibrated_timestamps) && VOLK_HEADER_VERSION >= 273
  FRAMELEDGER_X(GetCalibratedTimestampsKHR)
#endif
#if defined(VK_AMD_anti_lag) && VOLK_HEADER_VERSION >= 291
  FRAMELEDGER_X(AntiLagUpdateAMD)
#endif
#if defined(VK_KHR_pipeline_binary) && VOLK_HEADER_VERSION >= 294
  FRAMELEDGER_X(CreatePipelineBinariesKHR)
#endif
#if defined(VK_KHR_present_wait2) && VOLK_HEADER_VERSION >= 317
  FRAMELEDGER_X(WaitForPresent2KHR)
#endif
#if defined(VK_ARM_data_graph) && VOLK_HEADER_VERSION >= 319
  FRAMELEDGER_X(CreateDataGraphPipelinesARM)
#endif
#undef FRAMELEDGER_X
};

/// instrument() for the globals.
template <class Tag = DefaultTag, class Recorder>
Hooks<Recorder, Tag> instrument_volk(Recorder& recorder) noexcept {
  VolkGlobals globals;
  return instrument<Tag>(globals, recorder);
}

}  // namespace frameledger::vulkan
