// A host with a vulkan::Profiler on the fake clock, and one that also has a real device.
#pragma once

#include "common/commands.hpp"
#include "common/resources.hpp"
// volk comes first.
#include <frameledger/vulkan/profiler.hpp>
#include <memory>

#include "support/catch.hpp"
#include "support/files.hpp"

using frameledger::vulkan::QueueId;
using Profiler = frameledger::vulkan::Profiler<frameledger::FakeClock>;
inline constexpr std::uint64_t ms = 1'000'000;

inline std::size_t count(const std::string& text, const std::string& part) {
  std::size_t found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

/// On hardware the profiler reads its queries, and does not copy them.
inline PFN_vkVoidFunction VKAPI_CALL load_as_hardware(VkInstance instance, const char* name) {
  const PFN_vkGetPhysicalDeviceProperties describe = [](auto gpu, auto* properties) {
    vkGetPhysicalDeviceProperties(gpu, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  };
  return std::string_view(name) == "vkGetPhysicalDeviceProperties"
             ? reinterpret_cast<PFN_vkVoidFunction>(describe)
             : vkGetInstanceProcAddr(instance, name);
}

struct Host {
  void pass(std::uint64_t ns) const { profiler.clock().advance_ns(ns); }
  void present() const {
    profiler.timed(frameledger::Call::present, [this] { pass(ms); });
  }
  std::string capture() const {
    profiler.stop();
    REQUIRE(frameledger::write_capture(path, profiler));
    return read_file(path);
  }

  std::unique_ptr<Profiler> storage = std::make_unique<Profiler>();
  Profiler& profiler = *storage;
  ScratchFolder folder;
  std::string path = folder / "frames.tsv";
};

struct GpuHost : Host {
  GpuHost() {
    REQUIRE(profiler.open(options));
    profiler.start({.warmup_frames = 0});
    profiler.end_frame();
  }
  GpuHost(const GpuHost&) = delete;
  GpuHost& operator=(const GpuHost&) = delete;
  ~GpuHost() { profiler.close(); }

  void fill(const example::Commands& into, const char* label) const {
    FRAMELEDGER_PASS(VkCommandBuffer(into), label);
    into.barrier();
    device.vk.vkCmdFillBuffer(into, buffer.handle, 0, VK_WHOLE_SIZE, 7);
  }
  void record(const example::Commands& into, const char* label) const {
    into.begin();
    profiler.begin_gpu_frame(into);
    fill(into, label);
    profiler.end_gpu_frame(into);
    into.end();
  }
  void end_frame() const {
    pass(ms);
    profiler.end_frame();
  }
  void draw(const char* label, int frames) const {
    for (; frames > 0; --frames) {
      record(commands, label);
      commands.submit_and_wait();
      end_frame();
    }
  }
  std::string device_note() const {
    return std::string("# device: ") + device.properties.deviceName + "\n";
  }

  example::Device device;
  frameledger::vulkan::ProfilerOptions options{.instance = device.instance,
                                               .physical_device = device.physical,
                                               .device = device.handle,
                                               .get_instance_proc_addr = vkGetInstanceProcAddr,
                                               .queue_family = device.graphics.family,
                                               .every_pass = true};
  example::Buffer buffer{device, 1 << 20, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  example::Commands commands{device, device.graphics};
};
