#include "layer/gpu/queue_stamps.hpp"

#include <utility>

#include "frameledger/gpu/intervals.hpp"

namespace frameledger::layer {
namespace {

constexpr std::size_t most_chunks = 256;
/// Slots rest until the program, too, has most likely waited for their batch.
constexpr std::uint64_t resting_frames = 6;

constexpr double batches_remembered = 256;

}  // namespace

QueueStamps::QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
                         std::uint32_t copy_memory_types, bool with_passes)
    : copying_{next, queue.device, copy_memory_types},
      queue_(queue),
      clock_(next, queue),
      commands_(next, queue.device, family) {
  if (with_passes) passes_ = std::make_unique<PassStamps>(copying_, commands_);
}

QueueStamps::Bracket QueueStamps::open_batch(std::uint64_t frame, Sides sides) {
  if ((open_ == nullptr || open_->used == Chunk::slots) && !next_chunk(frame)) return {};
  Chunk& chunk = *open_;
  const std::uint32_t slot = chunk.used;
  if (copying_) {
    copiers_.assign(sides.start ? 1 : 0, chunk.start_copiers[slot / 2]);
    chunk.copy->clear({slot, 2});
  }
  // Not earlier: the validation layer forgets a reset if it sees the slots' last batch end after.
  chunk.pool.recycle({slot, 2});
  chunk.unstamped |= ((sides.start ? 0U : 1U) | (sides.end ? 0U : 2U)) << slot;
  chunk.used += 2;
  chunk.last_frame = frame;
  return {issued_++, sides.start ? chunk.stampers[slot] : VK_NULL_HANDLE,
          sides.end ? chunk.stampers[slot + 1] : VK_NULL_HANDLE};
}

StampId QueueStamps::add_to_batch(PassSlots& slots) {
  const PassStamps::Added added = passes_->add(issued_ - 1, slots);
  if (added.copier != VK_NULL_HANDLE) copiers_.insert(copiers_.end() - 1, added.copier);
  return added.first;
}

void QueueStamps::cancel(BatchRange batches) noexcept {
  Chunk* chunk = unread_;
  std::uint32_t slot = chunk->read;
  for (BatchId id = ticks_.end(); id < issued_; ++id, slot += 2) {
    if (slot == Chunk::slots) chunk = chunk->next, slot = 0;
    if (id - batches.first < batches.count) chunk->cancelled |= 1U << slot;
  }
}

bool QueueStamps::next_chunk(std::uint64_t frame) {
  const bool all_are_read = ticks_.end() == issued_;
  Chunk* next = open_ != nullptr ? open_->next : nullptr;
  if (next != nullptr && next->read != Chunk::slots) next = nullptr;
  if ((next == nullptr || frame - next->last_frame < resting_frames) && can_grow_) {
    std::unique_ptr<Chunk> made = make_chunk();
    can_grow_ = made && chunks_.size() + 1 < most_chunks;
    if (made) {
      next = chunks_.emplace_back(std::move(made)).get();
      if (open_ != nullptr) next->next = std::exchange(open_->next, next);
    }
  }
  if (next == nullptr) return false;
  next->used = next->read = next->cancelled = next->unstamped = 0;
  open_ = next;
  if (all_are_read) unread_ = next;
  return true;
}

[[gnu::cold]] std::unique_ptr<QueueStamps::Chunk> QueueStamps::make_chunk() {
  auto chunk = std::make_unique<Chunk>();
  chunk->pool = vulkan::QueryPool(copying_.next, queue_);
  if (!chunk->pool.open(Chunk::slots)) return nullptr;
  if (copying_) {
    chunk->copy = StampCopy::create(copying_, chunk->pool, 0);
    if (!chunk->copy) return nullptr;
  }
  // The end is copied first, since waiting for it also waits for the stamps of the batch's passes.
  // The start is copied last, after those, so that a whole pair means that everything is there.
  const auto copy = [&](VkCommandBuffer commands, std::uint32_t slot) {
    chunk->copy->record(commands, 1U << slot, VK_QUERY_RESULT_WAIT_BIT);
  };
  for (std::uint32_t slot = 0; slot < Chunk::slots; ++slot) {
    const bool is_end = slot % 2 == 1;
    chunk->stampers[slot] = commands_.make([&](VkCommandBuffer commands) {
      chunk->pool.stamp(commands, slot);
      if (chunk->copy && is_end) copy(commands, slot);
    });
    if (chunk->stampers[slot] == VK_NULL_HANDLE) return nullptr;
    if (!chunk->copy || is_end) continue;
    VkCommandBuffer& copier = chunk->start_copiers[slot / 2];
    copier = commands_.make([&](VkCommandBuffer commands) { copy(commands, slot); });
    if (copier == VK_NULL_HANDLE) return nullptr;
  }
  return chunk;
}

bool QueueStamps::harvest() noexcept {
  while (ticks_.end() != issued_) {
    Chunk& chunk = *unread_;
    gpu::Stamp stamps[Chunk::slots];
    const gpu::SlotRange unread{chunk.read, chunk.used - chunk.read};
    const gpu::Readback read =
        chunk.copy ? chunk.copy->read(unread, stamps) : chunk.pool.read(unread, stamps);
    if (read != gpu::Readback::done) return read != gpu::Readback::device_lost;
    for (const gpu::Stamp* pair = stamps; chunk.read != chunk.used; pair += 2, chunk.read += 2) {
      const std::uint32_t arrived =
          (pair[0].available != 0 ? 1U : 0U) | (pair[1].available != 0 ? 2U : 0U);
      const bool has_run = ((arrived | chunk.unstamped >> chunk.read) & 3U) == 3;
      if (!has_run && (chunk.cancelled >> chunk.read & 1U) == 0) return true;
      const auto ticks = [](gpu::Stamp stamp) { return stamp.available != 0 ? stamp.ticks : 0; };
      settle(has_run ? BatchTicks{ticks(pair[0]), ticks(pair[1])} : BatchTicks{});
    }
    if (&chunk != open_) unread_ = chunk.next;
  }
  return true;
}

void QueueStamps::settle(BatchTicks ticks) noexcept {
  const gpu::TickRate rate = this->rate();
  if (passes_) passes_->settle(ticks_.end(), ticks, rate);
  ticks_.add(ticks);
  if (!rate.is_sound(ticks.start, ticks.end)) return;
  recent_batch_ticks_ += static_cast<double>(rate.between(ticks.start, ticks.end));
  if (++recent_batches_ < batches_remembered) return;
  recent_batches_ /= 2;
  recent_batch_ticks_ /= 2;
}

std::optional<double> QueueStamps::mean_batch_ns() const noexcept {
  if (recent_batches_ == 0) return std::nullopt;
  return recent_batch_ticks_ / recent_batches_ * rate().period_ns;
}

/// Each stamp waits for all earlier work on its queue, so the batches start in order.
std::optional<BusySpan> QueueStamps::unite(BatchRange batches) const noexcept {
  const gpu::TickRate rate = this->rate();
  const std::uint64_t start = ticks_[batches.first].start;
  if (!batches.is_one_by_one) {
    const std::uint64_t end = ticks_[batches.first + batches.count - 1].end;
    if (!rate.is_sound(start, end)) return std::nullopt;
    return BusySpan{start, end, std::nullopt};
  }
  gpu::IntervalUnion covered;
  for (std::uint32_t index = 0; index < batches.count; ++index) {
    const BatchTicks batch = ticks_[batches.first + index];
    const bool ends_other_stream = index != 0 && batch.start == 0 && batch.end != 0;
    if (ends_other_stream) continue;
    if (!rate.is_sound(batch.start, batch.end)) return std::nullopt;
    covered.add(rate.between(start, batch.start), rate.between(start, batch.end));
  }
  return BusySpan{start, start + covered.span_ns(), covered.busy_ns()};
}

}  // namespace frameledger::layer
