#include "adapter_race.hpp"
#include "frameledger/webgpu/timestamps.hpp"

namespace {

using namespace frameledger;
using Timer = webgpu::Timer<64>;

// The null driver looks at neither.
const auto instance = reinterpret_cast<WGPUInstance>(&allocations);
const auto device = reinterpret_cast<WGPUDevice>(&allocations);

void compute_pass(const WGPUComputePassDescriptor& descriptor) {
  wgpuCommandEncoderBeginComputePass(nullptr, &descriptor);
}

/// The calls of a host that times by hand. `record_pass(slot)` writes that slot and the next.
template <class RecordPass>
auto own_frame(RecordPass record_pass) {
  static const auto resolved = webgpu::create_buffer(device, WGPUBufferUsage_QueryResolve, 4096);
  static const auto readback = webgpu::create_buffer(device, WGPUBufferUsage_MapRead, 4096);
  return [record_pass](std::uint32_t passes) {
    const std::uint32_t slots = 2 * (passes + 1);
    const std::size_t bytes = std::size_t{8} * slots;
    wgpuCommandEncoderWriteTimestamp(nullptr, nullptr, 0);
    for (std::uint32_t slot = 2; slot < slots; slot += 2) record_pass(slot);
    wgpuCommandEncoderWriteTimestamp(nullptr, nullptr, 1);
    wgpuCommandEncoderResolveQuerySet(nullptr, nullptr, 0, slots, resolved, 0);
    wgpuCommandEncoderCopyBufferToBuffer(nullptr, resolved, 0, readback, 0, bytes);
    WGPUBufferMapCallbackInfo mapped{};
    mapped.callback = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
    wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, bytes, mapped);
    wgpuBufferGetConstMappedRange(readback, 0, bytes);
    wgpuBufferUnmap(readback);
  };
}

}  // namespace

int main() {
  const auto own_stamps = own_frame([](std::uint32_t slot) {
    wgpuCommandEncoderWriteTimestamp(nullptr, nullptr, slot);
    wgpuCommandEncoderWriteTimestamp(nullptr, nullptr, slot + 1);
  });
  const auto own_writes = own_frame([](std::uint32_t slot) {
    const WGPUComputePassTimestampWrites writes{nullptr, slot, slot + 1};
    compute_pass({.timestampWrites = &writes});
  });
  const auto stamps = [](Timer& timer, std::string_view label, std::uint32_t /*index*/) {
    const gpu::PassScope pass(timer, nullptr, label);
  };
  const auto writes = [](Timer& timer, std::string_view label, std::uint32_t /*index*/) {
    const webgpu::TimestampWrites pass(timer, label);
    compute_pass({.timestampWrites = pass.compute()});
  };

  static Timer timer;
  const auto set = [] { return webgpu::QuerySet<5>(instance, device); };
  for (const int passes : {16, 64}) {
    const AdapterRace<Timer> adapter(nullptr, passes);
    adapter.run(
        "WebGPU, stamps in the encoder",
        {adapter.floor(own_stamps), adapter.timed("labelled", timer, set(), false, stamps)});
    adapter.run(
        "WebGPU, timestampWrites",
        {adapter.floor(own_writes), adapter.timed("labelled", timer, set(), false, writes)});
  }
}
