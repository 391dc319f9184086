// D3D12 set-up with no instrumentation in it, for the example and the tests. Failures throw.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "frameledger/d3d12/timestamps.hpp"

#if defined(_WIN32)
#include <dxgi1_4.h>
#else
#include <vkd3d_utils.h>
#endif

namespace example::d3d12 {

using frameledger::d3d12::id_of;
using frameledger::d3d12::Reference;

inline void check(HRESULT result, const char* what) {
  if (result < 0) throw std::runtime_error(std::string("D3D12 could not ") + what);
}

/// A device with one queue, and a command list for each frame in flight.
class Gpu {
 public:
  static constexpr std::uint32_t frames_in_flight = 3;

  explicit Gpu(D3D12_COMMAND_LIST_TYPE queue_type = D3D12_COMMAND_LIST_TYPE_DIRECT)
      : type(queue_type) {
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, id_of<ID3D12Device>(), device.put()),
          "create a device");
    const D3D12_COMMAND_QUEUE_DESC description{type, 0, D3D12_COMMAND_QUEUE_FLAG_NONE, 0};
    check(device->CreateCommandQueue(&description, id_of<ID3D12CommandQueue>(), queue.put()),
          "create a queue");
    check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, id_of<ID3D12Fence>(), fence.put()),
          "create a fence");
    for (Recording& each : recordings_) {
      check(device->CreateCommandAllocator(type, id_of<ID3D12CommandAllocator>(),
                                           each.allocator.put()),
            "create an allocator");
      check(device->CreateCommandList(0, type, each.allocator.get(), nullptr,
                                      id_of<ID3D12GraphicsCommandList>(), each.list.put()),
            "create a command list");
      check(each.list->Close(), "close a command list");
    }
    create_buffer(source_);
    create_buffer(destination_);
  }
  ~Gpu() { wait(last_signal); }

  /// The GPU must be done with what that slot recorded before.
  ID3D12GraphicsCommandList* begin(std::uint32_t slot) const {
    const Recording& recording = recordings_[slot];
    check(recording.allocator->Reset(), "reset an allocator");
    check(recording.list->Reset(recording.allocator.get(), nullptr), "reset a command list");
    return recording.list.get();
  }

  /// Stands in for drawing: each unit copies a buffer.
  void work(ID3D12GraphicsCommandList* list, int units) const {
    for (int unit = 0; unit < units; ++unit) {
      list->CopyBufferRegion(destination_.get(), 0, source_.get(), 0, buffer_bytes);
    }
  }

  void execute(ID3D12CommandList* list) const { queue->ExecuteCommandLists(1, &list); }

  std::uint64_t signal() {
    check(queue->Signal(fence.get(), ++last_signal), "signal a fence");
    return last_signal;
  }

  void wait(std::uint64_t value) const noexcept {
    if (fence->GetCompletedValue() >= value) return;
#if defined(_WIN32)
    const HANDLE event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    if (fence->SetEventOnCompletion(value, event) >= 0) WaitForSingleObject(event, INFINITE);
    CloseHandle(event);
#else
    const HANDLE event = vkd3d_create_event();
    if (fence->SetEventOnCompletion(value, event) >= 0) vkd3d_wait_event(event, VKD3D_INFINITE);
    vkd3d_destroy_event(event);
#endif
  }

  D3D12_COMMAND_LIST_TYPE type;
  Reference<ID3D12Device> device;
  Reference<ID3D12CommandQueue> queue;
  Reference<ID3D12Fence> fence;
  std::uint64_t last_signal = 0;

 private:
  static constexpr std::uint64_t buffer_bytes = 4 << 20;

  struct Recording {
    Reference<ID3D12CommandAllocator> allocator;
    Reference<ID3D12GraphicsCommandList> list;
  };

  void create_buffer(Reference<ID3D12Resource>& buffer) const {
    check(frameledger::d3d12::create_buffer(device.get(), buffer_bytes, D3D12_HEAP_TYPE_DEFAULT,
                                            D3D12_RESOURCE_STATE_COMMON, 0, buffer),
          "create a buffer");
  }

  Reference<ID3D12Resource> source_;
  Reference<ID3D12Resource> destination_;
  Recording recordings_[frames_in_flight];
};

#if defined(_WIN32)
/// A small window that `queue` presents to.
inline Reference<IDXGISwapChain1> create_swapchain(ID3D12CommandQueue* queue) {
  const HWND window = CreateWindowW(L"STATIC", L"frameledger", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0,
                                    0, 320, 240, nullptr, nullptr, nullptr, nullptr);
  Reference<IDXGIFactory2> factory;
  check(CreateDXGIFactory1(id_of<IDXGIFactory2>(), factory.put()), "create a DXGI factory");
  DXGI_SWAP_CHAIN_DESC1 description{};
  description.Width = 320;
  description.Height = 240;
  description.Format = DXGI_FORMAT_B8G8R8A8_UNORM;
  description.SampleDesc.Count = 1;
  description.BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT;
  description.BufferCount = Gpu::frames_in_flight;
  description.SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD;
  Reference<IDXGISwapChain1> swapchain;
  check(factory->CreateSwapChainForHwnd(queue, window, &description, nullptr, nullptr,
                                        reinterpret_cast<IDXGISwapChain1**>(swapchain.put())),
        "create a swapchain");
  return swapchain;
}
#endif

}  // namespace example::d3d12
