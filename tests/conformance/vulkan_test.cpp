// The conformance suite on a Vulkan driver.
#include <vector>

#include "common/commands.hpp"
#include "common/resources.hpp"
#include "frameledger/vulkan/timestamps.hpp"

class Rig {
 public:
  using Timer = frameledger::vulkan::Timer<8>;
  /// With host query reset and synchronization2, and with neither.
  static constexpr int variants = 2;

  explicit Rig(int variant) : modern_(variant == 0) {
    for (int slot = 0; slot < 3; ++slot) {
      commands_.emplace_back(device_, device_.graphics);
      fences_.push_back(example::create_fence(device_));
    }
  }

  frameledger::vulkan::QueryPool device() const {
    return {device_.vk,
            {.device = device_.handle,
             .family = device_.graphics.properties,
             .timestamp_period = device_.properties.limits.timestampPeriod,
             .host_query_reset = modern_,
             .synchronization2 = modern_}};
  }

  VkCommandBuffer begin() {
    slot_ = (slot_ + 1) % commands_.size();
    example::wait_for(device_, fences_[slot_]);
    commands_[slot_].begin();
    return commands_[slot_];
  }

  void work(VkCommandBuffer commands, int units) const {
    const VkBufferCopy whole{0, 0, buffer_bytes};
    for (int unit = 0; unit < units; ++unit) {
      commands_[slot_].barrier();
      device_.vk.vkCmdCopyBuffer(commands, source_.handle, destination_.handle, 1, &whole);
    }
  }

  VkFence submit() const {
    commands_[slot_].end();
    commands_[slot_].submit({.fence = fences_[slot_]});
    return fences_[slot_];
  }
  void throw_away() const { commands_[slot_].end(); }
  void wait() const { device_.vk.vkDeviceWaitIdle(device_.handle); }

 private:
  static constexpr VkDeviceSize buffer_bytes = 4 << 20;

  bool modern_;
  example::Device device_;
  example::Buffer source_{device_, buffer_bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
  example::Buffer destination_{device_, buffer_bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  std::vector<example::Commands> commands_;
  std::vector<example::Owned<VkFence>> fences_;
  std::size_t slot_ = 0;
};

#include "suite.hpp"
