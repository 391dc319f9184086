// A C profiler with an open device, in a program that links the Vulkan loader.
#pragma once

#include <string>

#include "c_host.h"
#include "profiler/linked_host.hpp"
#include "support/files.hpp"

struct DeviceHost {
  DeviceHost() = default;
  DeviceHost(const DeviceHost&) = delete;
  DeviceHost& operator=(const DeviceHost&) = delete;
  ~DeviceHost() { frameledger_close(profiler); }

  LinkedHost vulkan;
  frameledger_device_options options{vulkan.instance, vulkan.gpu, vulkan.device,
                                     vkGetInstanceProcAddr, 0};
  frameledger_profiler* profiler = c_open(&options);
  ScratchFolder folder;
  std::string path = folder / "frames.tsv";
};
