// All that the layer keeps for one VkDevice.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "layer/dispatch.hpp"
#include "layer/frames.hpp"
#include "layer/gpu/timing.hpp"
#include "layer/off_screen.hpp"
#include "layer/settings.hpp"

namespace frameledger::layer {

struct Device {
  /// False if the layer is off, and in a child of fork(), where `mutex` may be locked for good.
  /// Calls then go straight through.
  bool measured = false;
  FrameBoundary boundary = FrameBoundary::present;
  OffScreenFrames off_screen;
  DeviceTable next{};
  BriefMutex mutex;
  std::optional<Frames> frames;
  std::unique_ptr<GpuTiming> gpu;  ///< null with no GPU timing; refers to the frames' recorders

  PassRecorder* passes() const { return measured && gpu ? gpu->passes() : nullptr; }
};

inline constinit Registry<Device> devices;

}  // namespace frameledger::layer
