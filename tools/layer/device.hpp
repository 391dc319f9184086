// All that the layer keeps for one VkDevice.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "layer/dispatch.hpp"
#include "layer/frames.hpp"
#include "layer/gpu/timing.hpp"
#include "layer/settings.hpp"

namespace frameledger::layer {

struct Device {
  /// False if the layer is off, and in a child of fork(), where `mutex` may be locked for good.
  /// Calls then go straight through.
  bool measured = false;
  FrameBoundary boundary = FrameBoundary::present;
  std::atomic<bool> submitted_since_wait = false;
  DeviceTable next{};
  std::mutex mutex;
  std::optional<Frames> frames;
  std::unique_ptr<GpuTiming> gpu;  ///< null with no GPU timing; refers to the frames' recorders

  PassRecorder* passes() const { return measured && gpu ? gpu->passes() : nullptr; }
};

inline constinit Registry<Device> devices;

/// The layer's function of this name, or null: one of the timed and tracked calls.
PFN_vkVoidFunction find_frame_hook(std::string_view name);
/// The same for the calls that are intercepted to time passes.
PFN_vkVoidFunction find_pass_hook(std::string_view name);

/// Picks the overload or instantiation that has the type `Pointer`.
template <class Pointer>
PFN_vkVoidFunction as_hook(Pointer function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace frameledger::layer
