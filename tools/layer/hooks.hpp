// The layer's own versions of a device's functions.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace frameledger::layer {

/// The layer's function of this name, or null: one of the timed and tracked calls.
PFN_vkVoidFunction find_frame_hook(std::string_view name);
/// The same for the calls that are intercepted to time passes.
PFN_vkVoidFunction find_pass_hook(std::string_view name);
/// Of those, the commands in work_calls.hpp.
PFN_vkVoidFunction find_work_hook(std::string_view name);

/// Picks the overload or instantiation that has the type `Pointer`.
template <class Pointer>
PFN_vkVoidFunction as_hook(Pointer function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace frameledger::layer
