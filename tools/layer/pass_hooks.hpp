// What the hooks that time passes share.
#pragma once

#include "layer/device.hpp"
#include "layer/host.hpp"

namespace frameledger::layer {

template <class Work>
void with_passes(const Device& device, Work&& work) {
  if (PassRecorder* passes = device.passes()) guarded([&] { work(*passes); });
}

/// Calls `work(passes, recording)` if the buffer is timed, and returns the table below.
template <class Work>
const DeviceTable& with_recording(const Device& device, VkCommandBuffer commands, Work&& work) {
  with_passes(device, [&](PassRecorder& passes) {
    if (Recording* buffer = passes.recordings().find(commands)) work(passes, *buffer);
  });
  return device.next;
}

template <class Work>
const DeviceTable& with_recording(VkCommandBuffer commands, Work&& work) {
  return with_recording(devices.of(commands), commands, work);
}

}  // namespace frameledger::layer
