// The timestamps round the batches of one queue: where they are written, and their values.
//
// A batch is bracketed by tiny command buffers that were recorded once, on one side or both. Their
// slots are reset by the host, so a stamp that is available is a fresh one, with no fence.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "layer/gpu/pass_stamps.hpp"

namespace frameledger::layer {

/// Stamped batches, which have consecutive ids.
struct BatchRange {
  BatchId first = 0;
  std::uint32_t count = 0;
  /// Otherwise unstamped batches may lie between them, and only the first start and last end count.
  bool is_one_by_one = true;
};

/// Where a batch gets a stamp.
struct Sides {
  bool start = false;
  bool end = false;
};

/// Several batches as one. All are in the GPU's ticks.
struct BusySpan {
  std::uint64_t start;
  std::uint64_t end;
  std::optional<std::uint64_t> busy;  ///< the length of their union, if they were timed one by one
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
  Bracket open_batch(std::uint64_t frame, Sides sides);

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
  /// Of the latest few hundred batches that had both stamps.
  std::optional<double> mean_batch_ns() const noexcept;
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
    std::uint32_t unstamped = 0;  ///< a bit for each used slot that is not written
    std::uint64_t last_frame = 0;
    std::unique_ptr<StampCopy> copy;
    vulkan::QueryPool pool;
    VkCommandBuffer stampers[slots]{};  ///< each writes the slot of its number
    VkCommandBuffer start_copiers[slots / 2]{};
  };

  FRAMELEDGER_NOINLINE bool next_chunk(std::uint64_t frame);
  std::unique_ptr<Chunk> make_chunk();
  void settle(BatchTicks ticks) noexcept;

  Chunk* open_ = nullptr;    ///< the one that was used last
  Chunk* unread_ = nullptr;  ///< has the oldest batch that is not yet read, if there is one
  BatchId issued_ = 1;
  History<BatchTicks, std::size_t{2} * most_batches> ticks_;
  double recent_batches_ = 0;
  double recent_batch_ticks_ = 0;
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
