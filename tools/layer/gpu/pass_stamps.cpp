#include "layer/gpu/pass_stamps.hpp"

#include "layer/add_alone.hpp"

namespace frameledger::layer {

PassStamps::Added PassStamps::add(BatchId batch, PassSlots& slots) {
  Copy* copy = copying_ ? &copies_[&slots] : nullptr;
  const VkCommandBuffer copier = copy != nullptr ? copier_for(slots, *copy) : VK_NULL_HANDLE;
  runs_.push_back({batch, &slots, copy != nullptr ? copy->memory.get() : nullptr, slots.used});
  add_alone(slots.unread_runs, 1);
  issued_ += slots.used;
  return {issued_ - slots.used, copier};
}

/// Only written queries may be copied, so each set of those has a copier. Null if there is no room.
VkCommandBuffer PassStamps::copier_for(const PassSlots& slots, Copy& copy) {
  constexpr std::size_t most_copiers = 256;
  if (!copy.memory) copy.memory = StampCopy::create(copying_, *slots.pool, slots.first);
  if (const auto found = copy.copiers.find(slots.stamped); found != copy.copiers.end()) {
    return found->second;
  }
  if (!copy.memory || copy.copiers.size() == most_copiers) return VK_NULL_HANDLE;
  const auto record = [&](VkCommandBuffer commands) {
    copy.memory->record(commands, slots.stamped, 0);
  };
  return copy.copiers[slots.stamped] = commands_.make(record);
}

bool PassStamps::read(const Run& run, gpu::Stamp* out) const noexcept {
  if (copying_)
    return run.copy != nullptr && run.copy->read({0, run.count}, out) == gpu::Readback::done;
  return run.slots->pool->read({run.slots->first, run.count}, out) == gpu::Readback::done;
}

/// A slot may show an earlier or a later run of its command buffer. Only a value between the
/// batch's own two stamps is of this run.
void PassStamps::settle(BatchId batch, BatchTicks bounds, gpu::TickRate rate) noexcept {
  for (; !runs_.empty() && runs_.front().batch == batch; runs_.pop_front()) {
    const Run& run = runs_.front();
    gpu::Stamp stamps[PassSlots::capacity];
    const bool known = bounds.start != 0 && read(run, stamps);
    for (const gpu::Stamp& stamp : std::span(stamps, run.count)) {
      const bool is_fresh = known && stamp.available != 0 &&
                            rate.between(bounds.start, stamp.ticks) >= 0 &&
                            rate.between(stamp.ticks, bounds.end) >= 0;
      ticks_.add(is_fresh ? stamp.ticks : 0);
    }
    add_alone(run.slots->unread_runs, -1);
  }
}

}  // namespace frameledger::layer
