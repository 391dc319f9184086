// The WebGPU calls that the timer makes, each done at once and as cheaply as can be.
#include <wgpu.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

struct WGPUQuerySetImpl {
  std::uint64_t ticks[4096];
};

namespace {

WGPUQuerySetImpl the_set;
std::uint64_t now = 1;

char* bytes_of(WGPUBuffer buffer) { return reinterpret_cast<char*>(buffer); }

}  // namespace

WGPUBool wgpuDeviceHasFeature(WGPUDevice, WGPUFeatureName) { return 1; }
WGPUQueue wgpuDeviceGetQueue(WGPUDevice) { return nullptr; }
void wgpuQueueRelease(WGPUQueue) {}
float wgpuQueueGetTimestampPeriod(WGPUQueue) { return 52.0833F; }
void wgpuInstanceProcessEvents(WGPUInstance) {}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice, const WGPUQuerySetDescriptor*) {
  return &the_set;
}
void wgpuQuerySetRelease(WGPUQuerySet) {}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice, const WGPUBufferDescriptor* descriptor) {
  return static_cast<WGPUBuffer>(std::calloc(descriptor->size, 1));
}
void wgpuBufferRelease(WGPUBuffer buffer) { std::free(buffer); }
WGPUFuture wgpuBufferMapAsync(WGPUBuffer, WGPUMapMode, size_t, size_t,
                              WGPUBufferMapCallbackInfo info) {
  info.callback(WGPUMapAsyncStatus_Success, {}, info.userdata1, info.userdata2);
  return {};
}
void* wgpuBufferGetMappedRange(WGPUBuffer buffer, size_t, size_t) { return buffer; }
const void* wgpuBufferGetConstMappedRange(WGPUBuffer buffer, size_t, size_t) { return buffer; }
void wgpuBufferUnmap(WGPUBuffer) {}

void wgpuCommandEncoderWriteTimestamp(WGPUCommandEncoder, WGPUQuerySet, uint32_t slot) {
  the_set.ticks[slot] = now += 100;
}
WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(
    WGPUCommandEncoder, const WGPUComputePassDescriptor* descriptor) {
  the_set.ticks[descriptor->timestampWrites->beginningOfPassWriteIndex] = now += 100;
  the_set.ticks[descriptor->timestampWrites->endOfPassWriteIndex] = now += 100;
  return nullptr;
}
void wgpuComputePassEncoderEnd(WGPUComputePassEncoder) {}
void wgpuComputePassEncoderRelease(WGPUComputePassEncoder) {}

void wgpuCommandEncoderResolveQuerySet(WGPUCommandEncoder, WGPUQuerySet, uint32_t first,
                                       uint32_t count, WGPUBuffer to, uint64_t offset) {
  std::memcpy(bytes_of(to) + offset, the_set.ticks + first, count * sizeof *the_set.ticks);
}
void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder, WGPUBuffer from, uint64_t from_offset,
                                          WGPUBuffer to, uint64_t to_offset, uint64_t bytes) {
  std::memcpy(bytes_of(to) + to_offset, bytes_of(from) + from_offset, bytes);
}
