// wgpu-native set-up with no instrumentation in it, for the example and the tests. Failures throw.
#pragma once

#include <wgpu.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "frameledger/webgpu/timestamps.hpp"

namespace example::webgpu {

using frameledger::webgpu::Reference;

inline constexpr auto inside_encoders =
    static_cast<WGPUFeatureName>(WGPUNativeFeature_TimestampQueryInsideEncoders);

/// A device with a compute pipeline to keep it busy.
class Gpu {
 public:
  /// Enables those of `features` that the adapter has.
  explicit Gpu(std::vector<WGPUFeatureName> features = {WGPUFeatureName_TimestampQuery,
                                                        inside_encoders}) {
    WGPUInstanceExtras extras{};
    extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
    extras.backends = WGPUInstanceBackend_Primary;
    WGPUInstanceDescriptor instance_descriptor{};
    instance_descriptor.nextInChain = &extras.chain;
    instance = decltype(instance)(wgpuCreateInstance(&instance_descriptor));
    adapter_ =
        decltype(adapter_)(request<WGPUAdapter>(wgpuInstanceRequestAdapter, instance, nullptr));

    std::erase_if(features,
                  [&](auto feature) { return !wgpuAdapterHasFeature(adapter_, feature); });
    WGPUDeviceDescriptor descriptor{};
    descriptor.requiredFeatureCount = features.size();
    descriptor.requiredFeatures = features.data();
    descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType,
                                                         WGPUStringView message, void* log, void*) {
      static_cast<std::string*>(log)->append(message.data, message.length);
    };
    descriptor.uncapturedErrorCallbackInfo.userdata1 = &errors;
    device = decltype(device)(request<WGPUDevice>(wgpuAdapterRequestDevice, adapter_, &descriptor));
    queue = decltype(queue)(wgpuDeviceGetQueue(device));
    create_pipeline();
  }
  ~Gpu() { wait(); }

  /// Stands in for drawing: one compute pass, whose length grows with `units`.
  void work(WGPUCommandEncoder encoder, int units,
            const WGPUComputePassDescriptor& descriptor = {}) const {
    const Reference<WGPUComputePassEncoder, wgpuComputePassEncoderRelease> pass(
        wgpuCommandEncoderBeginComputePass(encoder, &descriptor));
    wgpuComputePassEncoderSetPipeline(pass, pipeline_);
    wgpuComputePassEncoderSetBindGroup(pass, 0, bindings_, 0, nullptr);
    for (int unit = 0; unit < units; ++unit) {
      wgpuComputePassEncoderDispatchWorkgroups(pass, groups, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
  }

  WGPUCommandEncoder begin() const { return wgpuDeviceCreateCommandEncoder(device, nullptr); }

  static WGPUCommandBuffer finish(WGPUCommandEncoder encoder) {
    const WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    wgpuCommandEncoderRelease(encoder);
    return commands;
  }

  WGPUSubmissionIndex submit(WGPUCommandBuffer commands) const {
    const WGPUSubmissionIndex index = wgpuQueueSubmitForIndex(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    return index;
  }

  /// For that submission, or with 0 for all of them.
  void wait(WGPUSubmissionIndex index = 0) const {
    wgpuDevicePoll(device, true, index != 0 ? &index : nullptr);
  }

  std::string errors;  ///< all that validation has reported
  Reference<WGPUInstance, wgpuInstanceRelease> instance;
  Reference<WGPUDevice, wgpuDeviceRelease> device;
  Reference<WGPUQueue, wgpuQueueRelease> queue;

 private:
  static constexpr std::uint32_t groups = 32;
  static constexpr const char* shader = R"(
    @group(0) @binding(0) var<storage, read_write> values: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      var value = values[id.x];
      for (var step = 0u; step < 256u; step++) { value = value * 1664525u + step; }
      values[id.x] = value;
    })";

  /// wgpu-native answers a request before it returns.
  template <class Handle, class From, class Options, class CallbackInfo>
  static Handle request(WGPUFuture (*ask)(From, const Options*, CallbackInfo),
                        std::type_identity_t<From> from,
                        const std::type_identity_t<Options>* options) {
    Handle answer = nullptr;
    CallbackInfo info{};
    info.mode = WGPUCallbackMode_AllowSpontaneous;
    info.callback = [](auto /*status*/, Handle handle, WGPUStringView, void* to, void*) {
      *static_cast<Handle*>(to) = handle;
    };
    info.userdata1 = &answer;
    ask(from, options, info);
    if (answer == nullptr) throw std::runtime_error("WebGPU found no device");
    return answer;
  }

  void create_pipeline() {
    WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, {shader, WGPU_STRLEN}};
    WGPUShaderModuleDescriptor module_descriptor{};
    module_descriptor.nextInChain = &source.chain;
    const Reference<WGPUShaderModule, wgpuShaderModuleRelease> code(
        wgpuDeviceCreateShaderModule(device, &module_descriptor));
    WGPUComputePipelineDescriptor descriptor{};
    descriptor.compute.module = code;
    descriptor.compute.entryPoint = {"main", WGPU_STRLEN};
    pipeline_ = decltype(pipeline_)(wgpuDeviceCreateComputePipeline(device, &descriptor));

    constexpr std::size_t bytes = sizeof(std::uint32_t) * groups * 64;
    values_ = frameledger::webgpu::create_buffer(device, WGPUBufferUsage_Storage, bytes);
    const Reference<WGPUBindGroupLayout, wgpuBindGroupLayoutRelease> layout(
        wgpuComputePipelineGetBindGroupLayout(pipeline_, 0));
    WGPUBindGroupEntry entry{};
    entry.buffer = values_;
    entry.size = bytes;
    const WGPUBindGroupDescriptor group{nullptr, {}, layout, 1, &entry};
    bindings_ = decltype(bindings_)(wgpuDeviceCreateBindGroup(device, &group));
  }

  Reference<WGPUAdapter, wgpuAdapterRelease> adapter_;
  Reference<WGPUComputePipeline, wgpuComputePipelineRelease> pipeline_;
  frameledger::webgpu::Buffer values_;
  Reference<WGPUBindGroup, wgpuBindGroupRelease> bindings_;
};

}  // namespace example::webgpu
