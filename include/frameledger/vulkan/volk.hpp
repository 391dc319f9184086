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
  FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_VULKAN_TIMER_CALLS(FRAMELEDGER_X)
  FRAMELEDGER_X(GetDeviceProcAddr)
  FRAMELEDGER_X(DestroyDevice)
#undef FRAMELEDGER_X
};

/// instrument() for the globals.
template <class Tag = DefaultTag, class Recorder>
Hooks<Recorder, Tag> instrument_volk(Recorder& recorder) noexcept {
  VolkGlobals globals;
  return instrument<Tag>(globals, recorder);
}

}  // namespace frameledger::vulkan
