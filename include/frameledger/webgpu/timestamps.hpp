// GPU pass timing on WebGPU: the adapter between gpu::Timer and a query set.
//
//   static frameledger::webgpu::Timer<> timer;
//   timer.open({instance, device});
//
// There are no fences: call collect() as soon as a frame has been submitted, and never before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "frameledger/detail/gpu/polling.hpp"
#include "frameledger/detail/webgpu/readback.hpp"
#include "frameledger/gpu/timer.hpp"

// wgpu-native has stamps inside encoders, and gives raw ticks where the standard has nanoseconds.
#if __has_include(<webgpu/wgpu.h>)
#include <webgpu/wgpu.h>
#elif __has_include(<wgpu.h>)
#include <wgpu.h>
#endif

namespace frameledger::webgpu {

/// Where a stamp goes: into an encoder that has no pass open, or into a pass's descriptor.
struct Commands {
  Commands(WGPUCommandEncoder to = nullptr) noexcept : encoder(to) {}
  explicit Commands(gpu::SlotPair& to) noexcept : writes(&to) {}

  WGPUCommandEncoder encoder = nullptr;
  gpu::SlotPair* writes = nullptr;
};

/// WebGPU knows by itself when submitted work is done, so pass `{}` for a fence.
struct NoFence {};

namespace detail {

/// Versions of webgpu.h name this type differently.
template <class Descriptor>
using WritesOf = std::remove_cvref_t<decltype(*Descriptor{}.timestampWrites)>;

template <class Descriptor>
WritesOf<Descriptor> writes_for(WGPUQuerySet set, gpu::SlotPair pair) noexcept {
  WritesOf<Descriptor> writes{};
  writes.querySet = set;
  writes.beginningOfPassWriteIndex = pair.start;
  writes.endOfPassWriteIndex = pair.end;
  return writes;
}

template <class Queue>
double period_ns_of(Queue queue) noexcept {
  constexpr bool known = requires { wgpuQueueGetTimestampPeriod(queue); };
  static_assert(known,
                "frameledger needs wgpu-native 27.0.4 or later: older ones give raw ticks, and "
                "have no wgpuQueueGetTimestampPeriod to tell how long those are");
  if constexpr (known) return wgpuQueueGetTimestampPeriod(queue);
}

}  // namespace detail

/// Owns one query set, and a readback buffer for each block: the GPU cannot write to any part of a
/// buffer while it is mapped.
template <std::size_t MaxBlocks>
class QuerySet {
 public:
  using Commands = webgpu::Commands;
  using Fence = NoFence;
  static constexpr bool one_slot_a_stamp = true;

  QuerySet() = default;

  /// The instance is the one that the device came from. It must outlive the timer.
  QuerySet(WGPUInstance instance, WGPUDevice device) noexcept
      : instance_(instance), device_(device) {
    if (instance == nullptr || device == nullptr ||
        !wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery)) {
      return;
    }
    rate_ = {1, 64};
#if defined(WGPU_H_)
    const Reference<WGPUQueue, wgpuQueueRelease> queue(wgpuDeviceGetQueue(device));
    rate_.period_ns = detail::period_ns_of<WGPUQueue>(queue);
    inside_encoders_ = wgpuDeviceHasFeature(
        device, static_cast<WGPUFeatureName>(WGPUNativeFeature_TimestampQueryInsideEncoders));
#endif
  }

  Result open(std::uint32_t slot_count, std::uint32_t blocks) noexcept {
    if (slot_count > gpu::BlockLayout::portable_heap_slots) {
      return frameledger::detail::explain(Error::too_many_slots, "the timer needs ", slot_count,
                                          " slots, but a WebGPU query set holds ",
                                          gpu::BlockLayout::portable_heap_slots,
                                          ": lower the capacity or the frames in flight");
    }
    WGPUQuerySetDescriptor descriptor{};
    descriptor.label = {"frameledger", WGPU_STRLEN};
    descriptor.type = WGPUQueryType_Timestamp;
    descriptor.count = slot_count;
    set_ = decltype(set_)(wgpuDeviceCreateQuerySet(device_, &descriptor));
    block_slots_ = slot_count / blocks;
    resolved_ = create_buffer(device_, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc,
                              bytes_of(block_slots_));
    bool created = set_ != nullptr && resolved_ != nullptr && create_tokens();
    for (std::uint32_t index = 0; created && index < blocks; ++index) {
      blocks_[index].readback = {device_, bytes_of(block_slots_) + sizeof(Token)};
      created = blocks_[index].readback.handle() != nullptr;
    }
    return {created ? Error::none : Error::device_failed};
  }

  gpu::TickRate rate() const noexcept { return rate_; }
  /// Without that feature, a stamp in an encoder is made by an empty compute pass.
  bool stamps_inside_encoders() const noexcept { return inside_encoders_; }

  static gpu::Reset reset_kind() noexcept { return gpu::Reset::host; }
  static bool can_record_reset() noexcept { return false; }  // a command buffer runs only once
  static void record_reset(Commands /*commands*/, gpu::SlotRange /*range*/) noexcept {}

  void recycle(gpu::SlotRange range) noexcept {
    Block& block = block_of(range);
    block.readback.unmap();
    block.has_resolve = false;
  }

  void stamp(Commands commands, std::uint32_t slot) const noexcept {
    if (commands.writes != nullptr) {
      (slot % 2 == 0 ? commands.writes->start : commands.writes->end) = slot;
    } else if (inside_encoders_) {
      wgpuCommandEncoderWriteTimestamp(commands.encoder, set_, slot);
    } else {
      stamp_by_empty_pass(commands.encoder, slot);
    }
  }

  /// A resolve lands only at multiples of 256 bytes, and not in a buffer that can be mapped.
  void record_resolve(Commands commands, gpu::SlotRange range) noexcept {
    Block& block = block_of(range);
    const WGPUBuffer readback = block.readback.handle();
    wgpuCommandEncoderResolveQuerySet(commands.encoder, set_, range.first, range.count, resolved_,
                                      0);
    wgpuCommandEncoderCopyBufferToBuffer(commands.encoder, resolved_, 0, readback,
                                         bytes_of(range.first % block_slots_),
                                         bytes_of(range.count));
    if (std::exchange(block.has_resolve, true)) return;
    block.token = block.token % token_count + 1;
    wgpuCommandEncoderCopyBufferToBuffer(commands.encoder, tokens_,
                                         (block.token - 1) * sizeof(Token), readback,
                                         bytes_of(block_slots_), sizeof(Token));
  }

  gpu::Readback read(gpu::SlotRange range, gpu::Stamp* out) noexcept {
    Block& block = block_of(range);
    const Result mapped = try_map(block);
    if (mapped.error == Error::timeout || !block.has_resolve) return gpu::Readback::not_yet;
    const std::byte* bytes = mapped ? block.readback.bytes() : nullptr;
    if (bytes == nullptr) return gpu::Readback::failed;
    if (std::memcmp(bytes + bytes_of(block_slots_), &block.token, sizeof(Token)) != 0) {
      block.readback.unmap();
      return gpu::Readback::not_yet;
    }
    gpu::copy_resolved(bytes, range.count, out);
    return gpu::Readback::done;
  }

  static Result wait(Fence /*none*/, std::uint64_t /*timeout_ns*/) noexcept { return {}; }

  /// Runs the instance's callbacks, the host's among them. wgpuDevicePoll has no timeout.
  Result wait_until_readable(gpu::SlotRange range, std::uint64_t timeout_ns) noexcept {
    Block& block = block_of(range);
    return gpu::poll_until(timeout_ns, [&] {
      if (try_map(block).error == Error::timeout) wgpuInstanceProcessEvents(instance_);
      return try_map(block);
    });
  }

  WGPUQuerySet handle() const noexcept { return set_; }

 private:
  // A buffer maps just as well if its commands never ran, and then holds an older frame's stamps.
  // So each frame also copies in a number that the block's frames before it did not use.
  using Token = std::uint32_t;
  static constexpr Token token_count = 1024;

  struct Block {
    ReadbackBuffer readback;
    Token token = 0;
    bool has_resolve = false;
  };

  static std::size_t bytes_of(std::uint32_t slot_count) noexcept {
    return std::size_t{slot_count} * gpu::BlockLayout::slot_bytes;
  }
  Block& block_of(gpu::SlotRange range) noexcept { return blocks_[range.first / block_slots_]; }

  bool create_tokens() noexcept {
    constexpr std::size_t bytes = token_count * sizeof(Token);
    tokens_ = create_buffer(device_, WGPUBufferUsage_CopySrc, bytes, true);
    if (tokens_ == nullptr) return false;
    auto* tokens = static_cast<Token*>(wgpuBufferGetMappedRange(tokens_, 0, bytes));
    if (tokens == nullptr) return false;
    for (Token index = 0; index < token_count; ++index) tokens[index] = index + 1;
    wgpuBufferUnmap(tokens_);
    return true;
  }

  /// Error::timeout while the mapping is under way. A block with no resolve needs none.
  static Result try_map(Block& block) noexcept {
    if (!block.has_resolve) return {};
    const ReadbackBuffer::State state = block.readback.map();
    if (state == ReadbackBuffer::State::mapping) return {Error::timeout};
    return {state == ReadbackBuffer::State::mapped ? Error::none : Error::device_failed};
  }

  void stamp_by_empty_pass(WGPUCommandEncoder encoder, std::uint32_t slot) const noexcept {
    const auto writes =
        detail::writes_for<WGPUComputePassDescriptor>(set_, {slot, WGPU_QUERY_SET_INDEX_UNDEFINED});
    WGPUComputePassDescriptor descriptor{};
    descriptor.timestampWrites = &writes;
    const WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, &descriptor);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
  }

  Reference<WGPUQuerySet, wgpuQuerySetRelease> set_;
  bool inside_encoders_ = false;
  std::uint32_t block_slots_ = 0;
  WGPUInstance instance_ = nullptr;
  WGPUDevice device_ = nullptr;
  gpu::TickRate rate_;
  Buffer resolved_;
  Buffer tokens_;
  Block blocks_[MaxBlocks + 1];  // the timer may set one aside
};

template <std::size_t MaxPasses = 256, std::size_t MaxFrames = 4,
          std::size_t LabelCount = 2 * MaxPasses>
using Timer = gpu::Timer<QuerySet<MaxFrames + 1>, MaxPasses, MaxFrames, LabelCount>;

/// Times one render or compute pass through its descriptor. The pass must then be recorded: its
/// slots will be resolved, and wgpu waits for a slot that was never written.
///
///   const webgpu::TimestampWrites writes(timer, "shadow");
///   descriptor.timestampWrites = writes.render();
class TimestampWrites {
 public:
  template <class Timer, class Label>
  TimestampWrites(Timer& timer, const Label& label, const gpu::PassOptions& options = {}) noexcept {
    gpu::SlotPair pair{};
    timer.end_pass(Commands(pair), timer.begin_pass(Commands(pair), label, options));
    if constexpr (requires { timer.device(); }) {
      const WGPUQuerySet set = pair.end != 0 ? timer.device().handle() : nullptr;
      compute_ = detail::writes_for<WGPUComputePassDescriptor>(set, pair);
      render_ = detail::writes_for<WGPURenderPassDescriptor>(set, pair);
    }
  }

  /// Null if the pass is not timed: the timer is disabled or full, or the budget skips it.
  const auto* compute() const& noexcept { return compute_.querySet ? &compute_ : nullptr; }
  const auto* render() const& noexcept { return render_.querySet ? &render_ : nullptr; }
  void compute() const&& = delete;
  void render() const&& = delete;

 private:
  detail::WritesOf<WGPUComputePassDescriptor> compute_{};
  detail::WritesOf<WGPURenderPassDescriptor> render_{};
};

}  // namespace frameledger::webgpu
