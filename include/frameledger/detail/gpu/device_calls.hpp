// The calls that only some devices have (gpu/device.hpp). On the others they do nothing.
#pragma once

#include <cstdint>
#include <optional>

#include "frameledger/gpu/device.hpp"
#include "frameledger/result.hpp"

namespace frameledger::gpu {

template <class Device>
Result open_heap(Device& device, std::uint32_t slot_count,
                 [[maybe_unused]] std::uint32_t blocks) noexcept {
  if constexpr (requires { device.open(slot_count, blocks); }) {
    return device.open(slot_count, blocks);
  } else {
    return device.open(slot_count);
  }
}

template <class Device>
std::optional<GpuTime> gpu_time_of([[maybe_unused]] Device& device) noexcept {
  if constexpr (requires { device.gpu_time(); }) {
    return device.gpu_time();
  } else {
    return std::nullopt;
  }
}

template <class Device>
Result wait_until_readable([[maybe_unused]] Device& device, [[maybe_unused]] SlotRange range,
                           [[maybe_unused]] std::uint64_t timeout_ns) noexcept {
  if constexpr (requires { device.wait_until_readable(range, timeout_ns); }) {
    return device.wait_until_readable(range, timeout_ns);
  } else {
    return {};
  }
}

}  // namespace frameledger::gpu
