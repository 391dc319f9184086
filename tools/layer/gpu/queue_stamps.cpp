#include "layer/gpu/queue_stamps.hpp"

#include <span>

namespace frameledger::layer {
namespace {

constexpr std::size_t most_chunks = 256;
/// Slots rest until the program, too, has most likely waited for their batch.
constexpr std::uint64_t resting_frames = 6;

}  // namespace

QueueStamps::QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
                         std::size_t remembered)
    : next_(next), queue_(queue), family_(family), clock_(next, queue), ticks_(remembered) {}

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
  chunk.used += 2;
  chunk.last_frame = frame;
  issued_ += 2;
  return bracket;
}

StampId QueueStamps::add_to_batch(PassSlots& slots) {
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
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = command_pool_,
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = Chunk::slots};
  if (!chunk->pool.open(Chunk::slots) ||
      next_.AllocateCommandBuffers(queue_.device, &allocation, chunk->stampers) != VK_SUCCESS) {
    return nullptr;
  }
  // A stamp that has arrived does not prove that its command buffer has left the pending state.
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  for (std::uint32_t slot = 0; slot < Chunk::slots; ++slot) {
    const VkCommandBuffer commands = chunk->stampers[slot];
    if (next_.SetDeviceLoaderData(queue_.device, commands) != VK_SUCCESS ||
        next_.BeginCommandBuffer(commands, &begin) != VK_SUCCESS) {
      return nullptr;
    }
    chunk->pool.stamp(commands, slot);
    if (next_.EndCommandBuffer(commands) != VK_SUCCESS) return nullptr;
  }
  return chunk;
}

gpu::Readback QueueStamps::harvest() noexcept {
  gpu::Readback progress = gpu::Readback::not_yet;
  while (!batches_.empty()) {
    Chunk& chunk = *batches_.front().chunk;
    gpu::Stamp stamps[Chunk::slots];
    const gpu::Readback read = chunk.pool.read({chunk.read, chunk.used - chunk.read}, stamps);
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

/// A pass's slot may show an earlier or a later run of its command buffer. Only a value between
/// the batch's own two stamps is of this run.
void QueueStamps::settle(const Batch& batch, std::uint64_t start_ticks,
                         std::uint64_t end_ticks) noexcept {
  keep(start_ticks);
  keep(end_ticks);
  for (std::uint32_t left = batch.pass_runs; left != 0; --left, pass_runs_.pop_front()) {
    const auto [slots, count] = pass_runs_.front();
    gpu::Stamp stamps[PassSlots::capacity]{};
    const bool known =
        start_ticks != 0 && slots->pool->read({slots->first, count}, stamps) == gpu::Readback::done;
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
