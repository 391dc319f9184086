#include "layer/gpu/queue_stamps.hpp"

#include <span>

namespace frameledger::layer {
namespace {

constexpr std::size_t most_chunks = 256;
/// Slots rest until the program, too, has most likely waited for their batch.
constexpr std::uint64_t resting_frames = 6;

}  // namespace

QueueStamps::QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
                         std::size_t remembered, std::uint32_t copy_memory_types)
    : next_(next),
      queue_(queue),
      family_(family),
      copy_memory_types_(copy_memory_types),
      clock_(next, queue),
      ticks_(remembered) {}

QueueStamps::~QueueStamps() {
  if (command_pool_ != VK_NULL_HANDLE) {
    next_.DestroyCommandPool(queue_.device, command_pool_, nullptr);
  }
}

std::optional<QueueStamps::Bracket> QueueStamps::open_batch(std::uint64_t frame) {
  const bool is_full = chunks_.empty() || chunks_.back()->used == Chunk::slots;
  if (is_full && !next_chunk(frame)) return std::nullopt;
  Chunk& chunk = *chunks_.back();
  batches_.push_back({&chunk, issued_, 0, false});
  const Bracket bracket{chunk.stampers[chunk.used], chunk.stampers[chunk.used + 1], issued_};
  // Not earlier: the validation layer forgets a reset if it sees the slots' last batch end after
  // it.
  chunk.pool.recycle({chunk.used, 2});
  if (chunk.copy) {
    chunk.copy->clear({chunk.used, 2});
    copiers_.assign(1, chunk.start_copiers[chunk.used / 2]);
  }
  chunk.used += 2;
  chunk.last_frame = frame;
  issued_ += 2;
  return bracket;
}

StampId QueueStamps::add_to_batch(PassSlots& slots) {
  if (copy_memory_types_ != 0) {
    const auto [entry, is_new] = pass_copies_.try_emplace(&slots);
    if (is_new) entry->second = make_pass_copy(slots);
    const VkCommandBuffer copier = entry->second.copier;
    if (copier != VK_NULL_HANDLE) copiers_.insert(copiers_.end() - 1, copier);
  }
  pass_runs_.push_back({&slots, slots.used});
  ++batches_.back().pass_runs;
  ++slots.unread_runs;
  issued_ += slots.used;
  return issued_ - slots.used;
}

void QueueStamps::cancel(StampId first, StampId last) noexcept {
  for (Batch& batch : batches_) batch.cancelled |= batch.start >= first && batch.start <= last;
}

bool QueueStamps::next_chunk(std::uint64_t frame) {
  const bool oldest_is_read = !chunks_.empty() && chunks_.front()->read == Chunk::slots;
  const bool has_rested = oldest_is_read && frame - chunks_.front()->last_frame >= resting_frames;
  if (!has_rested && can_grow_) {
    std::unique_ptr<Chunk> made = make_chunk();
    can_grow_ = made && chunks_.size() + 1 < most_chunks;
    if (made) return chunks_.push_back(std::move(made)), true;
  }
  if (!oldest_is_read) return false;
  Chunk& chunk = *chunks_.emplace_back(std::move(chunks_.front()));
  chunks_.pop_front();
  chunk.used = chunk.read = 0;
  return true;
}

/// Null if the driver has no room.
template <class Record>
VkCommandBuffer QueueStamps::make_commands(Record record) {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = command_pool_,
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  // A stamp that has arrived does not prove that its command buffer has left the pending state.
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  if (next_.AllocateCommandBuffers(queue_.device, &allocation, &commands) != VK_SUCCESS ||
      next_.SetDeviceLoaderData(queue_.device, commands) != VK_SUCCESS ||
      next_.BeginCommandBuffer(commands, &begin) != VK_SUCCESS) {
    return VK_NULL_HANDLE;
  }
  record(commands);
  return next_.EndCommandBuffer(commands) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
}

std::unique_ptr<QueueStamps::Chunk> QueueStamps::make_chunk() {
  if (command_pool_ == VK_NULL_HANDLE) {
    const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = family_};
    VkCommandPool pool = VK_NULL_HANDLE;
    if (next_.CreateCommandPool(queue_.device, &info, nullptr, &pool) != VK_SUCCESS) return nullptr;
    command_pool_ = pool;
  }
  auto chunk = std::make_unique<Chunk>();
  chunk->pool = vulkan::QueryPool(next_, queue_);
  if (!chunk->pool.open(Chunk::slots)) return nullptr;
  if (copy_memory_types_ != 0) {
    chunk->copy = make_copy(chunk->pool, 0);
    if (!chunk->copy) return nullptr;
  }
  // The end is copied first, since waiting for it also waits for the stamps of the batch's passes.
  // The start is copied last, after those, so that a whole pair means that everything is there.
  const auto copy = [&](VkCommandBuffer commands, std::uint32_t slot) {
    chunk->copy->record(commands, {slot, 1}, VK_QUERY_RESULT_WAIT_BIT);
  };
  for (std::uint32_t slot = 0; slot < Chunk::slots; ++slot) {
    const bool is_end = slot % 2 == 1;
    chunk->stampers[slot] = make_commands([&](VkCommandBuffer commands) {
      chunk->pool.stamp(commands, slot);
      if (chunk->copy && is_end) copy(commands, slot);
    });
    if (chunk->stampers[slot] == VK_NULL_HANDLE) return nullptr;
    if (!chunk->copy || is_end) continue;
    VkCommandBuffer& copier = chunk->start_copiers[slot / 2];
    copier = make_commands([&](VkCommandBuffer commands) { copy(commands, slot); });
    if (copier == VK_NULL_HANDLE) return nullptr;
  }
  return chunk;
}

std::unique_ptr<StampCopy> QueueStamps::make_copy(const vulkan::QueryPool& pool,
                                                  std::uint32_t first) const {
  // The queues that can reset queries are those that can copy them.
  if (!pool.can_record_reset()) return nullptr;
  auto copy = std::make_unique<StampCopy>(next_, queue_.device, pool.handle(), first);
  return copy->open(copy_memory_types_) ? std::move(copy) : nullptr;
}

QueueStamps::PassCopy QueueStamps::make_pass_copy(const PassSlots& slots) {
  PassCopy made{make_copy(*slots.pool, slots.first)};
  if (!made.copy) return made;
  made.copier = make_commands([&](VkCommandBuffer commands) {
    made.copy->record(commands, {0, PassSlots::capacity}, 0);
  });
  return made;
}

gpu::Readback QueueStamps::harvest() noexcept {
  gpu::Readback progress = gpu::Readback::not_yet;
  while (!batches_.empty()) {
    Chunk& chunk = *batches_.front().chunk;
    gpu::Stamp stamps[Chunk::slots];
    const gpu::SlotRange unread{chunk.read, chunk.used - chunk.read};
    const gpu::Readback read =
        chunk.copy ? chunk.copy->read(unread, stamps) : chunk.pool.read(unread, stamps);
    if (read != gpu::Readback::done) return read;
    for (const gpu::Stamp* pair = stamps; chunk.read != chunk.used; pair += 2, chunk.read += 2) {
      const Batch& batch = batches_.front();
      const bool has_run = pair[0].available != 0 && pair[1].available != 0;
      if (!has_run && !batch.cancelled) return progress;
      settle(batch, has_run ? pair[0].ticks : 0, has_run ? pair[1].ticks : 0);
      batches_.pop_front();
      progress = gpu::Readback::done;
    }
  }
  return progress;
}

bool QueueStamps::read_passes(const PassRun& run, gpu::Stamp* out) const noexcept {
  if (copy_memory_types_ == 0) {
    return run.slots->pool->read({run.slots->first, run.count}, out) == gpu::Readback::done;
  }
  const StampCopy* copy = pass_copies_.find(run.slots)->second.copy.get();
  return copy != nullptr && copy->read({0, run.count}, out) == gpu::Readback::done;
}

/// A pass's slot may show an earlier or a later run of its command buffer. Only a value between
/// the batch's own two stamps is of this run.
void QueueStamps::settle(const Batch& batch, std::uint64_t start_ticks,
                         std::uint64_t end_ticks) noexcept {
  keep(start_ticks);
  keep(end_ticks);
  for (std::uint32_t left = batch.pass_runs; left != 0; --left, pass_runs_.pop_front()) {
    const auto [slots, count] = pass_runs_.front();
    gpu::Stamp stamps[PassSlots::capacity]{};
    const bool known = start_ticks != 0 && read_passes(pass_runs_.front(), stamps);
    for (const gpu::Stamp& stamp : std::span(stamps, count)) {
      const bool is_fresh = known && stamp.available != 0 &&
                            rate().between(start_ticks, stamp.ticks) >= 0 &&
                            rate().between(stamp.ticks, end_ticks) >= 0;
      keep(is_fresh ? stamp.ticks : 0);
    }
    --slots->unread_runs;
  }
}

}  // namespace frameledger::layer
