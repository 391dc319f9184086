// A buffer that the CPU reads once WebGPU has mapped it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "frameledger/detail/platform.hpp"

#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#endif

namespace frameledger::webgpu {

/// Holds one reference to a WebGPU object.
template <class Handle, void (*Release)(Handle)>
class Reference {
 public:
  Reference() = default;
  explicit Reference(Handle handle) noexcept : handle_(handle) {}
  Reference(Reference&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Reference& operator=(Reference&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Reference() {
    if (handle_ != nullptr) Release(handle_);
  }

  operator Handle() const noexcept { return handle_; }

 private:
  Handle handle_ = nullptr;
};

using Buffer = Reference<WGPUBuffer, wgpuBufferRelease>;

inline Buffer create_buffer(WGPUDevice device, WGPUBufferUsage usage, std::size_t bytes,
                            bool mapped = false) noexcept {
  WGPUBufferDescriptor descriptor{};
  descriptor.label = {"frameledger", WGPU_STRLEN};
  descriptor.usage = usage;
  descriptor.size = bytes;
  descriptor.mappedAtCreation = mapped;
  return Buffer(wgpuDeviceCreateBuffer(device, &descriptor));
}

/// It may be moved or destroyed while a mapping is under way.
class ReadbackBuffer {
 public:
  enum class State : std::uint8_t { unmapped, mapping, mapped, failed, abandoned };

  ReadbackBuffer() = default;
  ReadbackBuffer(WGPUDevice device, std::size_t bytes) noexcept
      : buffer_(create_buffer(device, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, bytes)),
        bytes_(bytes) {}
  ReadbackBuffer(ReadbackBuffer&& other) noexcept { *this = std::move(other); }
  ReadbackBuffer& operator=(ReadbackBuffer&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    std::swap(bytes_, other.bytes_);
    std::swap(mailbox_, other.mailbox_);
    return *this;
  }
  ~ReadbackBuffer() { unmap(); }

  WGPUBuffer handle() const noexcept { return buffer_; }

  /// Asks for a mapping if none was asked for, and says how far it has come. It never blocks.
  /// Until unmap(), no commands that use the buffer may be submitted.
  State map() noexcept {
    if (mailbox_ == nullptr) {
      mailbox_ = claim_mailbox();
      if (mailbox_ == nullptr) return State::mapping;
      WGPUBufferMapCallbackInfo callback{};
      callback.mode = WGPUCallbackMode_AllowSpontaneous;
      callback.callback = deliver;
      callback.userdata1 = mailbox_;
      wgpuBufferMapAsync(buffer_, WGPUMapMode_Read, 0, bytes_, callback);
    }
    return mailbox_->acquire();
  }

  /// Once mapped. Null on failure.
  const std::byte* bytes() const noexcept {
    return static_cast<const std::byte*>(wgpuBufferGetConstMappedRange(buffer_, 0, bytes_));
  }

  /// Also cancels a mapping that is under way.
  void unmap() noexcept {
    if (mailbox_ == nullptr) return;
    State state = State::mapping;
    if (!mailbox_->replace(state, State::abandoned)) mailbox_->release(State::unmapped);
    mailbox_ = nullptr;
    if (state != State::failed) wgpuBufferUnmap(buffer_);
  }

 private:
  // The callback may come on any thread, and after its buffer is gone. So it writes to static
  // storage, which is freed by whichever of the two is the last to need it.
  using Mailbox = frameledger::detail::Shared<State>;
  static inline Mailbox mailboxes[1024]{};

  static Mailbox* claim_mailbox() noexcept {
    for (Mailbox& mailbox : mailboxes) {
      State state = mailbox.load();
      if (state == State::unmapped && mailbox.replace(state, State::mapping)) return &mailbox;
    }
    return nullptr;
  }

  static void deliver(WGPUMapAsyncStatus status, WGPUStringView /*message*/, void* to,
                      void* /*unused*/) noexcept {
    Mailbox& mailbox = *static_cast<Mailbox*>(to);
    const State outcome = status == WGPUMapAsyncStatus_Success ? State::mapped : State::failed;
    if (State state = State::mapping; !mailbox.replace(state, outcome)) {
      mailbox.release(State::unmapped);
    }
  }

  Buffer buffer_;
  std::size_t bytes_ = 0;
  Mailbox* mailbox_ = nullptr;
};

}  // namespace frameledger::webgpu
