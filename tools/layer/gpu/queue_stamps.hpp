// The timestamps round the batches of one queue: where they are written, and their values.
//
// Each batch of a submit is bracketed by two tiny command buffers that were recorded once. Their
// slots are reset by the host, so a stamp that is available is a fresh one, with no fence.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "layer/gpu/pass_stamps.hpp"

namespace frameledger::layer {

/// Batches with consecutive ids.
struct BatchRange {
  BatchId first = 0;
  std::uint32_t count = 0;
};

/// Several batches as one. All are in the GPU's ticks.
struct BusySpan {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t busy;  ///< the length of their union
};

class QueueStamps {
 public:
  /// What to submit round a batch's command buffers.
  struct Bracket {
    BatchId id = 0;  ///< 0 if the batch gets no stamps
    VkCommandBuffer before = VK_NULL_HANDLE;
    VkCommandBuffer after = VK_NULL_HANDLE;
  };

  QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
              std::uint32_t copy_memory_types, bool with_passes);

  /// None if the GPU is too far behind, or the driver has no room. `frame` counts frames.
  FRAMELEDGER_INLINE Bracket open_batch(std::uint64_t frame) {
    if (!FRAMELEDGER_LIKELY(open_ != nullptr && open_->used != Chunk::slots) &&
        !next_chunk(frame)) {
      return {};
    }
    Chunk& chunk = *open_;
    const std::uint32_t slot = chunk.used;
    if (copying_) prepare_copy(slot);
    // Not earlier: the validation layer forgets a reset if it sees the slots' last batch end after.
    chunk.pool.recycle({slot, 2});
    chunk.used += 2;
    chunk.last_frame = frame;
    return {issued_++, chunk.stampers[slot], chunk.stampers[slot + 1]};
  }

  /// The batch that was opened last also writes these slots. Returns the id of the first.
  StampId add_to_batch(PassSlots& slots);
  /// Command buffers that must follow that batch's `after`.
  std::span<const VkCommandBuffer> copiers() const noexcept { return copiers_; }
  /// They were not submitted after all.
  void cancel(BatchRange batches) noexcept;

  /// Reads the batches that have finished. It does not wait. False if the device is lost.
  bool harvest() noexcept;

  bool is_settled(BatchRange batches) const noexcept {
    return batches.first + batches.count <= ticks_.end();
  }
  /// Nothing if any of them never ran, has bad stamps, or is too old.
  std::optional<BusySpan> unite(BatchRange batches) const noexcept;
  /// Null unless passes are timed.
  const PassStamps* passes() const noexcept { return passes_.get(); }

  gpu::TickRate rate() const noexcept { return clock_.rate(); }
  std::optional<gpu::GpuTime> gpu_time() const noexcept { return clock_.gpu_time(); }

 private:
  /// Chunks form a ring, in the order of their last use.
  struct Chunk {
    static constexpr std::uint32_t slots = StampCopy::capacity;

    Chunk* next = this;
    std::uint32_t used = 0;
    std::uint32_t read = 0;
    std::uint32_t cancelled = 0;  ///< a bit for the first slot of each such batch
    std::uint64_t last_frame = 0;
    std::unique_ptr<StampCopy> copy;
    vulkan::QueryPool pool;
    VkCommandBuffer stampers[slots]{};  ///< each writes the slot of its number
    VkCommandBuffer start_copiers[slots / 2]{};
  };

  bool next_chunk(std::uint64_t frame);
  std::unique_ptr<Chunk> make_chunk();
  void prepare_copy(std::uint32_t slot);

  Chunk* open_ = nullptr;    ///< the one that was used last
  Chunk* unread_ = nullptr;  ///< has the oldest batch that is not yet read, if there is one
  BatchId issued_ = 1;
  History<BatchTicks, std::size_t{most_batches} * (frames_in_flight + 1)> ticks_;
  std::vector<VkCommandBuffer> copiers_;
  const CopySupport copying_;
  const vulkan::Queue queue_;
  const vulkan::QueryPool clock_;  ///< never opened
  bool can_grow_ = true;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::unique_ptr<PassStamps> passes_;
  OwnCommands commands_;
};

}  // namespace frameledger::layer
