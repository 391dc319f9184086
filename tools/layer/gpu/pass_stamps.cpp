#include "layer/gpu/pass_stamps.hpp"

namespace frameledger::layer {

PassStamps::Added PassStamps::add(BatchId batch, PassSlots& slots) {
  const Copy* copy = copying_ ? &copy_of(slots) : nullptr;
  runs_.push_back({batch, &slots, copy != nullptr ? copy->memory.get() : nullptr, slots.used});
  slots.unread_runs.add_alone(1);
  issued_ += slots.used;
  return {issued_ - slots.used, copy != nullptr ? copy->copier : VK_NULL_HANDLE};
}

const PassStamps::Copy& PassStamps::copy_of(const PassSlots& slots) {
  Copy& copy = copies_[&slots];
  if (!copy.memory) copy.memory = StampCopy::create(copying_, *slots.pool, slots.first);
  if (copy.memory && copy.copier == VK_NULL_HANDLE) {
    copy.copier = commands_.make([&copy](VkCommandBuffer commands) {
      copy.memory->record(commands, {0, PassSlots::capacity}, 0);
    });
  }
  return copy;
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
    run.slots->unread_runs.store(run.slots->unread_runs.load() - 1);
  }
}

}  // namespace frameledger::layer
