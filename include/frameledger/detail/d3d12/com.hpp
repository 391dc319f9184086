// The D3D12 headers, from Windows or from vkd3d, and ownership of their objects.
#pragma once

#include <utility>

// A host with D3D12 headers of its own, such as the Agility SDK's, includes them first.
#if !defined(__d3d12_h__) && !defined(__vkd3d_d3d12_h__)
#if defined(_WIN32)
#include <d3d12.h>
#else
#include <vkd3d_windows.h>
// The first has to come first.
#include <vkd3d_d3d12.h>
#endif
#endif

namespace frameledger::d3d12 {

/// `__uuidof`, which vkd3d spells in a way that strict C++ does not have.
template <class Interface>
const IID& id_of() noexcept {
#if defined(__VKD3D_WINDOWS_H) && !defined(_WIN32)
  return __vkd3d_uuidof<Interface>();
#else
  return __uuidof(Interface);
#endif
}

/// Holds one reference to a COM object.
template <class Interface>
class Reference {
 public:
  Reference() = default;
  Reference(Reference&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Reference& operator=(Reference&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Reference() {
    if (object_ != nullptr) get()->Release();
  }

  Interface* get() const noexcept { return static_cast<Interface*>(object_); }
  Interface* operator->() const noexcept { return get(); }
  /// For the call that creates the object, while this is empty.
  void** put() noexcept { return &object_; }

 private:
  void* object_ = nullptr;
};

inline HRESULT create_buffer(ID3D12Device* device, UINT64 bytes, D3D12_HEAP_TYPE heap,
                             D3D12_RESOURCE_STATES state, UINT node_mask,
                             Reference<ID3D12Resource>& into) noexcept {
  D3D12_HEAP_PROPERTIES memory{};
  memory.Type = heap;
  memory.CreationNodeMask = memory.VisibleNodeMask = node_mask;
  D3D12_RESOURCE_DESC buffer{};
  buffer.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
  buffer.Width = bytes;
  buffer.Height = buffer.DepthOrArraySize = buffer.MipLevels = 1;
  buffer.SampleDesc.Count = 1;
  buffer.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
  return device->CreateCommittedResource(&memory, D3D12_HEAP_FLAG_NONE, &buffer, state, nullptr,
                                         id_of<ID3D12Resource>(), into.put());
}

}  // namespace frameledger::d3d12
