#include "layer/gpu/queue_stamps.hpp"

#include <algorithm>

#include "frameledger/gpu/intervals.hpp"

namespace frameledger::layer {
namespace {

constexpr std::size_t most_chunks = 256;
/// Slots rest until the program, too, has most likely waited for their batch.
constexpr std::uint64_t resting_frames = 6;

struct Interval {
  std::int64_t start;
  std::int64_t end;

  bool operator<(const Interval& other) const noexcept { return start < other.start; }
};

}  // namespace

QueueStamps::QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
                         std::uint32_t copy_memory_types, bool with_passes)
    : copying_{next, queue.device, copy_memory_types},
      queue_(queue),
      clock_(next, queue),
      commands_(next, queue.device, family) {
  if (with_passes) passes_ = std::make_unique<PassStamps>(copying_, commands_);
}

void QueueStamps::prepare_copy(std::uint32_t slot) {
  copiers_.assign(1, open_->start_copiers[slot / 2]);
  open_->copy->clear({slot, 2});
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
  next->used = next->read = next->cancelled = 0;
  open_ = next;
  if (all_are_read) unread_ = next;
  return true;
}

std::unique_ptr<QueueStamps::Chunk> QueueStamps::make_chunk() {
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
    chunk->copy->record(commands, {slot, 1}, VK_QUERY_RESULT_WAIT_BIT);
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
      const bool has_run = pair[0].available != 0 && pair[1].available != 0;
      if (!has_run && (chunk.cancelled >> chunk.read & 1U) == 0) return true;
      const BatchTicks ticks = has_run ? BatchTicks{pair[0].ticks, pair[1].ticks} : BatchTicks{};
      if (passes_) passes_->settle(ticks_.end(), ticks, rate());
      ticks_.add(ticks);
    }
    if (&chunk != open_) unread_ = chunk.next;
  }
  return true;
}

std::optional<BusySpan> QueueStamps::unite(BatchRange batches) const noexcept {
  const gpu::TickRate rate = this->rate();
  const auto [origin, first_end] = ticks_[batches.first];
  if (batches.count == 1 && rate.is_sound(origin, first_end)) {
    return BusySpan{origin, first_end, static_cast<std::uint64_t>(rate.between(origin, first_end))};
  }
  Interval intervals[most_batches];
  for (std::uint32_t index = 0; index < batches.count; ++index) {
    const BatchTicks batch = ticks_[batches.first + index];
    if (!rate.is_sound(batch.start, batch.end)) return std::nullopt;
    const std::int64_t start = rate.between(origin, batch.start);
    intervals[index] = {start, start + rate.between(batch.start, batch.end)};
  }
  const std::span all(intervals, batches.count);
  if (!std::is_sorted(all.begin(), all.end())) std::sort(all.begin(), all.end());
  gpu::IntervalUnion covered;
  for (const auto& [start, end] : all) covered.add(start, end);
  const std::uint64_t start = origin + static_cast<std::uint64_t>(covered.first_ns());
  return BusySpan{start, start + covered.span_ns(), covered.busy_ns()};
}

}  // namespace frameledger::layer
