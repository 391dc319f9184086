#include "fake_driver.h"

#include <string.h>

#if defined(_WIN32)
#include <d3d12.h>
#else
#include <vkd3d_windows.h>
/* The first has to come first. */
#include <vkd3d_d3d12.h>
#endif

#define METHOD(Result) static Result STDMETHODCALLTYPE

static struct FakeD3d12 fake;

static HRESULT give(void* object, void** out) {
  ++fake.references;
  *out = object;
  return S_OK;
}

static int fails(void) { return fake.calls_until_failure != 0 && --fake.calls_until_failure == 0; }

#define RELEASE(Interface) \
  METHOD(ULONG) release_##Interface(Interface* self) { return (ULONG)--fake.references; }
RELEASE(ID3D12QueryHeap)
RELEASE(ID3D12Resource)
RELEASE(ID3D12Device)
RELEASE(ID3D12CommandQueue)

static ID3D12QueryHeapVtbl heap_methods = {.Release = release_ID3D12QueryHeap};
static ID3D12QueryHeap heap = {&heap_methods};

/* As on some Arm systems, the CPU and the GPU see each other's writes only through Map and Unmap.
 */
static _Alignas(uint64_t) char cpu_cache[sizeof fake.readback];

METHOD(HRESULT) map(ID3D12Resource* self, UINT part, const D3D12_RANGE* range, void** out) {
  if (fails()) return E_OUTOFMEMORY;
  ++fake.maps;
  memcpy(cpu_cache + range->Begin, (char*)fake.readback + range->Begin, range->End - range->Begin);
  *out = cpu_cache;
  return S_OK;
}
METHOD(void) unmap(ID3D12Resource* self, UINT part, const D3D12_RANGE* range) {
  --fake.maps;
  memcpy((char*)fake.readback + range->Begin, cpu_cache + range->Begin, range->End - range->Begin);
}
static ID3D12ResourceVtbl buffer_methods = {
    .Release = release_ID3D12Resource, .Map = map, .Unmap = unmap};
static ID3D12Resource buffer = {&buffer_methods};

METHOD(HRESULT) features(ID3D12Device* self, D3D12_FEATURE feature, void* data, UINT size) {
  if (feature != D3D12_FEATURE_D3D12_OPTIONS3) return E_INVALIDARG;
  ((D3D12_FEATURE_DATA_D3D12_OPTIONS3*)data)->CopyQueueTimestampQueriesSupported =
      fake.copy_queue_timestamps;
  return S_OK;
}
METHOD(HRESULT)
create_heap(ID3D12Device* self, const D3D12_QUERY_HEAP_DESC* description, REFIID id, void** out) {
  if (fails()) return E_OUTOFMEMORY;
  fake.heap_type = (int)description->Type;
  fake.heap_slots = description->Count;
  fake.heap_node_mask = description->NodeMask;
  return give(&heap, out);
}
METHOD(HRESULT)
create_buffer(ID3D12Device* self, const D3D12_HEAP_PROPERTIES* memory, D3D12_HEAP_FLAGS flags,
              const D3D12_RESOURCE_DESC* description, D3D12_RESOURCE_STATES state,
              const D3D12_CLEAR_VALUE* clear, REFIID id, void** out) {
  if (fails()) return E_OUTOFMEMORY;
  fake.buffer_bytes = description->Width;
  memset(fake.readback, 0x5A, sizeof fake.readback);
  return give(&buffer, out);
}
METHOD(HRESULT) removed_reason(ID3D12Device* self) {
  return fake.removed ? (HRESULT)0x887A0005 /* DXGI_ERROR_DEVICE_REMOVED */ : S_OK;
}
static ID3D12DeviceVtbl device_methods = {.Release = release_ID3D12Device,
                                          .CheckFeatureSupport = features,
                                          .CreateQueryHeap = create_heap,
                                          .CreateCommittedResource = create_buffer,
                                          .GetDeviceRemovedReason = removed_reason};
static ID3D12Device device = {&device_methods};

METHOD(HRESULT) query(ID3D12CommandQueue* self, REFIID id, void** out) { return give(self, out); }
METHOD(HRESULT) device_of(ID3D12CommandQueue* self, REFIID id, void** out) {
  return give(&device, out);
}
METHOD(HRESULT) frequency(ID3D12CommandQueue* self, UINT64* hz) {
  *hz = self == fake.copy_queue ? fake.copy_hz : fake.direct_hz;
  return *hz != 0 ? S_OK : E_FAIL;
}
METHOD(HRESULT) calibration(ID3D12CommandQueue* self, UINT64* gpu_ticks, UINT64* cpu_ticks) {
  ++fake.calibrations;
  *gpu_ticks = fake.ticks;
  *cpu_ticks = 1;
  return S_OK;
}
static ID3D12CommandQueueVtbl queue_methods = {.QueryInterface = query,
                                               .Release = release_ID3D12CommandQueue,
                                               .GetDevice = device_of,
                                               .GetTimestampFrequency = frequency,
                                               .GetClockCalibration = calibration};
static ID3D12CommandQueue queues[2] = {{&queue_methods}, {&queue_methods}};

METHOD(UINT64) completed(ID3D12Fence* self) { return fake.removed ? UINT64_MAX : fake.fence_value; }
static ID3D12FenceVtbl fence_methods = {.GetCompletedValue = completed};
static ID3D12Fence fence = {&fence_methods};

static void submit(const ID3D12GraphicsCommandList* list, struct FakeCommand command) {
  if (list == fake.list) {
    fake.commands[fake.command_count++] = command;
  } else if (command.count == 0) {
    fake.heap[command.first] = fake.ticks += fake.ticks_a_stamp;
  } else {
    memcpy((char*)fake.readback + command.byte_offset, fake.heap + command.first,
           command.count * sizeof *fake.heap);
  }
}
METHOD(void)
stamp(ID3D12GraphicsCommandList* self, ID3D12QueryHeap* from, D3D12_QUERY_TYPE type, UINT slot) {
  submit(self, (struct FakeCommand){slot, 0, 0});
}
METHOD(void)
resolve(ID3D12GraphicsCommandList* self, ID3D12QueryHeap* from, D3D12_QUERY_TYPE type, UINT first,
        UINT count, ID3D12Resource* to, UINT64 byte_offset) {
  submit(self, (struct FakeCommand){first, count, byte_offset});
}
static ID3D12GraphicsCommandListVtbl list_methods = {.EndQuery = stamp,
                                                     .ResolveQueryData = resolve};
static ID3D12GraphicsCommandList lists[2] = {{&list_methods}, {&list_methods}};

struct FakeD3d12* fake_d3d12_reset(void) {
  fake = (struct FakeD3d12){.direct_queue = &queues[0],
                            .copy_queue = &queues[1],
                            .list = &lists[0],
                            .null_list = &lists[1],
                            .fence = &fence,
                            .direct_hz = 25000000,
                            .copy_hz = 10000000,
                            .ticks = 1700000000000000000,
                            .ticks_a_stamp = 25000};
  return &fake;
}

void fake_d3d12_run(void) {
  for (uint32_t at = 0; at < fake.command_count; ++at) submit(fake.null_list, fake.commands[at]);
  fake.command_count = 0;
}
