// What vulkan::Profiler is under FRAMELEDGER_DISABLE.
#pragma once

#include <cstdint>
#include <string_view>

#include "frameledger/detail/profiler/options.hpp"
#include "frameledger/gpu/pass.hpp"
#include "frameledger/gpu/results.hpp"
#include "frameledger/null_recorder.hpp"

namespace frameledger::vulkan::detail {

class NullProfiler : public NullRecorder {
 public:
  using Commands = VkCommandBuffer;

  static constexpr Result open(const ProfilerOptions& /*options*/) noexcept { return {}; }
  static constexpr Result open_queue(QueueId /*queue*/, std::uint32_t /*family*/,
                                     std::string_view /*name*/) noexcept {
    return {};
  }
  static constexpr void close() noexcept {}

  static constexpr void begin_gpu_frame(Commands /*commands*/, QueueId /*queue*/ = {}) noexcept {}
  static constexpr void end_gpu_frame(Commands /*commands*/, QueueId /*queue*/ = {}) noexcept {}
  static constexpr gpu::Pass begin_pass(Commands /*commands*/, std::string_view /*label*/,
                                        const gpu::PassOptions& /*options*/ = {},
                                        QueueId /*queue*/ = {}) noexcept {
    return {};
  }
  static constexpr void end_pass(Commands /*commands*/, gpu::Pass /*pass*/) noexcept {}

  static constexpr ReusableGpuFrame begin_reusable_gpu_frame(Commands /*commands*/,
                                                             QueueId /*queue*/ = {}) noexcept {
    return {};
  }
  static constexpr void replay(ReusableGpuFrame /*frame*/) noexcept {}
  static constexpr void release(ReusableGpuFrame /*frame*/) noexcept {}

  static constexpr void collect() noexcept {}
  static constexpr void collect_on_own_thread() noexcept {}
  static gpu::Results<Labels<1>> results(QueueId /*queue*/ = {}) noexcept { return {}; }
  template <class Visit>
  static constexpr void for_each_pass(Visit&& /*visit*/) noexcept {}
  static constexpr std::string_view device_name() noexcept { return {}; }
};

}  // namespace frameledger::vulkan::detail
