// How far the GPU has come on one queue. A frame writes its number to mapped memory as it ends.
#pragma once

#include <cstdint>

#include "frameledger/detail/profiler/mapped_buffer.hpp"

namespace frameledger::vulkan::detail {

/// Unlike an event, it needs no reset, so any number of frames may share it, whether they run or
/// not. But each report costs the GPU a barrier.
class QueueProgress {
 public:
  bool open(const ProfiledDevice& device) noexcept {
    update_ = device.vk.vkCmdUpdateBuffer;
    return buffer_.open(device, sizeof(std::uint64_t));
  }

  FRAMELEDGER_NOINLINE void report(VkCommandBuffer commands, std::uint64_t frame) noexcept {
    buffer_.begin_writes(commands);
    update_(commands, buffer_.handle(), 0, sizeof frame, &frame);
    buffer_.end_writes(commands);
    last_recorded_ = frame;
  }

  /// True if this frame or a later one has reported. `frame` is not 0.
  bool has_reached(std::uint64_t frame) const noexcept {
    return frame <= last_recorded_ &&
           frame <= *static_cast<volatile std::uint64_t*>(buffer_.data());
  }

 private:
  MappedBuffer buffer_;
  PFN_vkCmdUpdateBuffer update_ = nullptr;
  std::uint64_t last_recorded_ = 0;  // spares most reads of memory that may be slow
};

}  // namespace frameledger::vulkan::detail
