// Mapped memory that the queue copies timestamps into, for a driver that cannot be asked for them.
// lavapipe answers only once the whole device is idle, which may be never.
#pragma once

#include "frameledger/vulkan/timestamps.hpp"
#include "layer/dispatch.hpp"

namespace frameledger::layer {

class StampCopy {
 public:
  static constexpr std::uint32_t capacity = 32;

  /// Mirrors `capacity` slots of `pool`, from `first` on. Ranges below count from there.
  StampCopy(const DeviceTable& next, VkDevice device, VkQueryPool pool, std::uint32_t first)
      : next_(next), device_(device), pool_(pool), first_(first) {}
  StampCopy(const StampCopy&) = delete;
  StampCopy& operator=(const StampCopy&) = delete;
  ~StampCopy();

  /// `memory_types` has a bit for each type that is host-visible and coherent.
  bool open(std::uint32_t memory_types) noexcept;

  /// Copies the slots after all earlier work. `flags` may add a wait, if all of them get written.
  void record(VkCommandBuffer commands, gpu::SlotRange slots,
              VkQueryResultFlags flags) const noexcept;
  /// A slot is available once a value has been copied to it.
  gpu::Readback read(gpu::SlotRange slots, gpu::Stamp* out) const noexcept;
  void clear(gpu::SlotRange slots) noexcept;

 private:
  const DeviceTable& next_;
  VkDevice device_;
  VkQueryPool pool_;
  std::uint32_t first_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  volatile gpu::Stamp* mapped_ = nullptr;
};

}  // namespace frameledger::layer
