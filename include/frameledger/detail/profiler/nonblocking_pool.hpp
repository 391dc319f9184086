// A query pool whose reads never block. Where the driver's would, each frame ends by copying its
// stamps to mapped memory, and they are read there.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "frameledger/detail/profiler/mapped_buffer.hpp"

namespace frameledger::vulkan::detail {

class NonblockingPool : public QueryPool {
 public:
  NonblockingPool() = default;
  NonblockingPool(const ProfiledDevice& device, const Queue& queue) noexcept
      : QueryPool(device.vk, queue), device_(&device) {}

  Result open(std::uint32_t slot_count) noexcept {
    const Result opened = QueryPool::open(slot_count);
    if (!opened || !device_->blocks_in_query_reads() || !can_record_reset()) return opened;
    if (!copy_.open(*device_, slot_count * sizeof(gpu::Stamp))) return {Error::device_failed};
    return {};
  }

  void record_resolve(Commands commands, gpu::SlotRange range) noexcept {
    if (copies() == nullptr) return;
    if (!std::exchange(is_copying_, true)) copy_.begin_writes(commands);
    device_->vk.vkCmdCopyQueryPoolResults(
        commands, handle(), range.first, range.count, copy_.handle(),
        range.first * sizeof(gpu::Stamp), sizeof(gpu::Stamp),
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  }

  /// After a frame's last record_resolve().
  void show_to_host(Commands commands) noexcept {
    if (std::exchange(is_copying_, false)) copy_.end_writes(commands);
  }

  gpu::Readback read(gpu::SlotRange range, gpu::Stamp* out) const noexcept {
    if (copies() == nullptr) return QueryPool::read(range, out);
    std::memcpy(out, copies() + range.first, range.count * sizeof *out);
    return gpu::Readback::done;
  }

  void recycle(gpu::SlotRange range) const noexcept {
    QueryPool::recycle(range);
    if (copies() == nullptr) return;
    std::memset(copies() + range.first, 0, range.count * sizeof(gpu::Stamp));
  }

 private:
  gpu::Stamp* copies() const noexcept { return static_cast<gpu::Stamp*>(copy_.data()); }

  const ProfiledDevice* device_ = nullptr;
  MappedBuffer copy_;
  bool is_copying_ = false;
};

}  // namespace frameledger::vulkan::detail
