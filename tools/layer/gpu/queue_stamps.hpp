// The timestamps of one queue: where they are written, and their values once they have been read.
//
// Each batch of a submit is bracketed by two tiny command buffers that were recorded once. Their
// slots are reset by the host, so a stamp that is available is a fresh one, with no fence.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "frameledger/vulkan/timestamps.hpp"
#include "layer/dispatch.hpp"
#include "layer/gpu/stamp_copy.hpp"

namespace frameledger::layer {

/// Numbers a queue's stamps from 1, in the order of submission. 0 is a stamp that was not taken.
using StampId = std::uint64_t;

/// Slots that one of the program's command buffers has to itself, for its passes.
struct PassSlots {
  static constexpr std::uint32_t capacity = StampCopy::capacity;

  const vulkan::QueryPool* pool = nullptr;
  std::uint32_t first = 0;
  std::uint32_t used = 0;
  bool reset_by_commands = false;
  std::atomic<std::uint32_t> unread_runs = 0;
};

class QueueStamps {
 public:
  struct Bracket {
    VkCommandBuffer before;
    VkCommandBuffer after;
    StampId start;  ///< the end is the next one
  };

  /// Values are kept for the last `remembered` stamps, a power of two. With any
  /// `copy_memory_types`, each batch ends by copying its stamps, and no query is ever read.
  QueueStamps(const DeviceTable& next, const vulkan::Queue& queue, std::uint32_t family,
              std::size_t remembered, std::uint32_t copy_memory_types);
  QueueStamps(const QueueStamps&) = delete;
  QueueStamps& operator=(const QueueStamps&) = delete;
  ~QueueStamps();

  /// Nothing if the GPU is too far behind, or the driver has no room. `frame` counts frames.
  std::optional<Bracket> open_batch(std::uint64_t frame);
  /// The batch that was opened last also writes these slots. Returns the id of the first.
  StampId add_to_batch(PassSlots& slots);
  /// Command buffers that must follow that batch's `after`.
  std::span<const VkCommandBuffer> copiers() const noexcept { return copiers_; }
  /// The batches from `first` to `last` were not submitted after all.
  void cancel(StampId first, StampId last) noexcept;

  /// Reads the batches that have finished. It does not wait. `not_yet` if there was none.
  gpu::Readback harvest() noexcept;

  bool is_settled(StampId id) const noexcept { return id < settled_; }
  /// 0 if the stamp was not written, was overwritten, or is too old.
  std::uint64_t ticks(StampId id) const noexcept {
    return id != 0 && settled_ - id <= ticks_.size() ? ticks_[id & (ticks_.size() - 1)] : 0;
  }

  gpu::TickRate rate() const noexcept { return clock_.rate(); }
  std::optional<gpu::GpuTime> gpu_time() const noexcept { return clock_.gpu_time(); }

 private:
  struct Chunk {
    static constexpr std::uint32_t slots = StampCopy::capacity;

    vulkan::QueryPool pool;
    VkCommandBuffer stampers[slots]{};  ///< each writes the slot of its number
    std::unique_ptr<StampCopy> copy;
    VkCommandBuffer start_copiers[slots / 2]{};
    std::uint32_t used = 0;
    std::uint32_t read = 0;
    std::uint64_t last_frame = 0;
  };

  struct Batch {
    Chunk* chunk;
    StampId start;
    std::uint32_t pass_runs;
    bool cancelled;
  };

  struct PassCopy {
    std::unique_ptr<StampCopy> copy;
    VkCommandBuffer copier = VK_NULL_HANDLE;  ///< null if the driver had no room
  };

  struct PassRun {
    PassSlots* slots;
    std::uint32_t count;
  };

  bool next_chunk(std::uint64_t frame);
  std::unique_ptr<Chunk> make_chunk();
  std::unique_ptr<StampCopy> make_copy(const vulkan::QueryPool& pool, std::uint32_t first) const;
  PassCopy make_pass_copy(const PassSlots& slots);
  template <class Record>
  VkCommandBuffer make_commands(Record record);
  bool read_passes(const PassRun& run, gpu::Stamp* out) const noexcept;
  void settle(const Batch& batch, std::uint64_t start_ticks, std::uint64_t end_ticks) noexcept;
  void keep(std::uint64_t ticks) noexcept { ticks_[settled_++ & (ticks_.size() - 1)] = ticks; }

  const DeviceTable& next_;
  vulkan::Queue queue_;
  std::uint32_t family_;
  std::uint32_t copy_memory_types_;
  vulkan::QueryPool clock_;  ///< never opened
  VkCommandPool command_pool_ = VK_NULL_HANDLE;
  bool can_grow_ = true;
  std::deque<std::unique_ptr<Chunk>> chunks_;  ///< in the order of their last use
  std::deque<Batch> batches_;                  ///< not yet read
  std::deque<PassRun> pass_runs_;
  std::map<const PassSlots*, PassCopy> pass_copies_;  ///< slots last as long as the device
  std::vector<VkCommandBuffer> copiers_;
  StampId issued_ = 1;
  StampId settled_ = 1;
  std::vector<std::uint64_t> ticks_;
};

}  // namespace frameledger::layer
