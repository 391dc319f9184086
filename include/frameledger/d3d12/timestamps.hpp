// GPU pass timing on D3D12: the adapter between gpu::Timer and a query heap.
//
//   static frameledger::d3d12::Timer<> timer;
//   timer.open({queue, D3D12_COMMAND_LIST_TYPE_DIRECT});
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

#include "frameledger/detail/gpu/polling.hpp"
#include "frameledger/gpu/timer.hpp"

// Last, since the system's headers may define macros such as min and max.
#include "frameledger/detail/d3d12/com.hpp"

namespace frameledger::d3d12 {

/// A point on a queue's timeline: `fence` reaches `value` after the commands in question.
struct FenceValue {
  ID3D12Fence* fence;
  std::uint64_t value;
};

/// Owns one query heap, and a readback buffer of the same layout. That is mapped only while it is
/// read or cleared: on some Arm systems, Map and Unmap are what keeps the CPU's cache up to date.
class QueryHeap {
 public:
  using Commands = ID3D12GraphicsCommandList*;
  using Fence = FenceValue;
  static constexpr bool one_slot_a_stamp = true;

  QueryHeap() = default;

  /// `type` and `node_mask` are those that the queue was created with. They are not asked of it,
  /// because GetDesc() is called wrongly under MinGW unless the host has defined a macro.
  QueryHeap(ID3D12CommandQueue* queue, D3D12_COMMAND_LIST_TYPE type, UINT node_mask = 0) noexcept
      : copies_(type == D3D12_COMMAND_LIST_TYPE_COPY), node_mask_(node_mask) {
    const bool stamps = copies_ || type == D3D12_COMMAND_LIST_TYPE_DIRECT ||
                        type == D3D12_COMMAND_LIST_TYPE_COMPUTE;
    UINT64 hz = 0;
    if (!stamps || queue == nullptr || queue->GetTimestampFrequency(&hz) < 0 ||
        queue->QueryInterface(id_of<ID3D12CommandQueue>(), queue_.put()) < 0 ||
        queue->GetDevice(id_of<ID3D12Device>(), device_.put()) < 0 ||
        (copies_ && !copy_queues_have_timestamps())) {
      return;
    }
    rate_ = gpu::TickRate::from_frequency(hz);
  }

  Result open(std::uint32_t slot_count) noexcept {
    D3D12_QUERY_HEAP_DESC heap{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, slot_count, node_mask_};
    // D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP, which older headers lack.
    if (constexpr std::int32_t copy_queue_timestamp = 5; copies_) {
      std::memcpy(&heap.Type, &copy_queue_timestamp, sizeof heap.Type);
    }
    if (device_->CreateQueryHeap(&heap, id_of<ID3D12QueryHeap>(), heap_.put()) < 0 ||
        create_buffer(device_.get(), byte_offset(slot_count), D3D12_HEAP_TYPE_READBACK,
                      D3D12_RESOURCE_STATE_COPY_DEST, node_mask_, readback_) < 0 ||
        !clear({0, slot_count})) {
      return {removed() ? Error::device_lost : Error::device_failed};
    }
    return {};
  }

  gpu::TickRate rate() const noexcept { return rate_; }

  // D3D12 has no reset and no availability flag. A slot of the readback buffer that is zeroed
  // after each use serves for both, so a frame that never ran cannot show an older one's stamps.
  static gpu::Reset reset_kind() noexcept { return gpu::Reset::host; }
  static bool can_record_reset() noexcept { return true; }
  static void record_reset(Commands /*commands*/, gpu::SlotRange /*range*/) noexcept {}
  void recycle(gpu::SlotRange range) const noexcept { clear(range); }

  void stamp(Commands commands, std::uint32_t slot) const noexcept {
    commands->EndQuery(heap_.get(), D3D12_QUERY_TYPE_TIMESTAMP, slot);
  }

  void record_resolve(Commands commands, gpu::SlotRange range) const noexcept {
    commands->ResolveQueryData(heap_.get(), D3D12_QUERY_TYPE_TIMESTAMP, range.first, range.count,
                               readback_.get(), byte_offset(range.first));
  }

  /// Removal signals every fence, so a host's own wait does not show that the frame ran.
  gpu::Readback read(gpu::SlotRange range, gpu::Stamp* out) const noexcept {
    if (removed()) return gpu::Readback::device_lost;
    const std::uint64_t* const ticks = map(range);
    if (ticks == nullptr) return gpu::Readback::failed;
    const bool ran = std::any_of(ticks, ticks + range.count, [](auto each) { return each != 0; });
    if (ran) gpu::copy_resolved(ticks, range.count, out);
    unmap({});
    return ran ? gpu::Readback::done : gpu::Readback::not_yet;
  }

  /// Polls, since an event that timed out cannot be taken back from its fence.
  static Result wait(Fence point, std::uint64_t timeout_ns) noexcept {
    if (point.fence == nullptr) return {Error::device_failed};
    return gpu::poll_until(timeout_ns, [point]() -> Result {
      constexpr std::uint64_t after_removal = ~std::uint64_t{0};
      const std::uint64_t reached = point.fence->GetCompletedValue();
      if (reached == after_removal) return {Error::device_lost};
      return {reached >= point.value ? Error::none : Error::timeout};
    });
  }

  std::optional<gpu::GpuTime> gpu_time() const noexcept {
    UINT64 gpu_ticks = 0;
    UINT64 cpu_ticks = 0;
    if (queue_->GetClockCalibration(&gpu_ticks, &cpu_ticks) < 0) return std::nullopt;
    return gpu::GpuTime{gpu_ticks, 0};
  }

  ID3D12QueryHeap* handle() const noexcept { return heap_.get(); }

 private:
  static std::uint64_t byte_offset(std::uint32_t slot) noexcept {
    return std::uint64_t{slot} * gpu::BlockLayout::slot_bytes;
  }

  static D3D12_RANGE bytes_of(gpu::SlotRange range) noexcept {
    return {static_cast<SIZE_T>(byte_offset(range.first)),
            static_cast<SIZE_T>(byte_offset(range.first + range.count))};
  }

  /// The range's first tick, or null on failure.
  std::uint64_t* map(gpu::SlotRange range) const noexcept {
    const D3D12_RANGE bytes = bytes_of(range);
    void* mapped = nullptr;
    if (readback_->Map(0, &bytes, &mapped) < 0) return nullptr;
    return static_cast<std::uint64_t*>(mapped) + range.first;
  }

  void unmap(gpu::SlotRange written) const noexcept {
    const D3D12_RANGE bytes = bytes_of(written);
    readback_->Unmap(0, &bytes);
  }

  bool clear(gpu::SlotRange range) const noexcept {
    std::uint64_t* const ticks = map(range);
    if (ticks == nullptr) return false;
    std::fill_n(ticks, range.count, 0);
    unmap(range);
    return true;
  }

  bool removed() const noexcept { return device_->GetDeviceRemovedReason() < 0; }

  bool copy_queues_have_timestamps() const noexcept {
    D3D12_FEATURE_DATA_D3D12_OPTIONS3 options{};
    return device_->CheckFeatureSupport(D3D12_FEATURE_D3D12_OPTIONS3, &options, sizeof options) >=
               0 &&
           options.CopyQueueTimestampQueriesSupported != 0;
  }

  Reference<ID3D12Device> device_;
  Reference<ID3D12CommandQueue> queue_;
  Reference<ID3D12QueryHeap> heap_;
  Reference<ID3D12Resource> readback_;
  gpu::TickRate rate_;
  bool copies_ = false;
  UINT node_mask_ = 0;
};

/// One for each queue. The GPU must be done with its frames before it is closed or destroyed.
template <std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
using Timer = gpu::Timer<QueryHeap, MaxPasses, MaxFrames, LabelCount>;

}  // namespace frameledger::d3d12
