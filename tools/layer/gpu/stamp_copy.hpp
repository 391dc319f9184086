// Mapped memory that the queue copies timestamps into, for a driver that cannot be asked for them.
// lavapipe answers only once the whole device is idle, which may be never.
#pragma once

#include "frameledger/vulkan/timestamps.hpp"
#include "layer/dispatch.hpp"

namespace frameledger::layer {

/// Converts to true on a device whose stamps are copied. No query is ever read there.
struct CopySupport {
  const DeviceTable& next;
  VkDevice device;
  std::uint32_t memory_types;  ///< a bit for each type that is host-visible and coherent

  explicit operator bool() const noexcept { return memory_types != 0; }
};

class StampCopy {
 public:
  static constexpr std::uint32_t capacity = 32;

  /// Mirrors `capacity` slots of `pool`, from `first` on. Ranges below count from there. Null if
  /// the driver has no room, or the pool's queue cannot copy.
  static std::unique_ptr<StampCopy> create(const CopySupport& support,
                                           const vulkan::QueryPool& pool, std::uint32_t first);

  StampCopy(const CopySupport& support, VkQueryPool pool, std::uint32_t first)
      : next_(support.next), device_(support.device), pool_(pool), first_(first) {}
  StampCopy(const StampCopy&) = delete;
  StampCopy& operator=(const StampCopy&) = delete;
  ~StampCopy();

  /// Copies slots after all earlier work, which must write them. `slots` has a bit for each.
  void record(VkCommandBuffer commands, std::uint32_t slots,
              VkQueryResultFlags flags) const noexcept;
  /// A slot is available once a value has been copied to it.
  gpu::Readback read(gpu::SlotRange slots, gpu::Stamp* out) const noexcept;
  void clear(gpu::SlotRange slots) noexcept;

 private:
  bool open(std::uint32_t memory_types) noexcept;

  const DeviceTable& next_;
  VkDevice device_;
  VkQueryPool pool_;
  std::uint32_t first_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  volatile gpu::Stamp* mapped_ = nullptr;
};

}  // namespace frameledger::layer
