// Tells the pass recorder of draws, dispatches and other work.
#include <functional>

#include "layer/hooks.hpp"
#include "layer/pass_hooks.hpp"

namespace frameledger::layer {
namespace {

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  const auto bind = [&](PassRecorder& /*passes*/, Recording& buffer) {
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) buffer.graphics_pipeline = pipeline;
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) buffer.compute_pipeline = pipeline;
  };
  with_recording(commands, bind).CmdBindPipeline(commands, point, pipeline);
}

const DeviceTable& count_draws(VkCommandBuffer commands, std::uint32_t draws) {
  return with_recording(commands, [draws](PassRecorder& /*passes*/, Recording& buffer) {
    PassRecorder::draw(buffer, draws);
  });
}

template <auto Next, class... Args>
VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, Args... rest) {
  (count_draws(commands, 1).*Next)(commands, rest...);
}

template <auto Next>
VKAPI_ATTR void VKAPI_CALL draw_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                         VkDeviceSize offset, std::uint32_t draws,
                                         std::uint32_t stride) {
  (count_draws(commands, draws).*Next)(commands, buffer, offset, draws, stride);
}

template <auto Next, class... Args>
VKAPI_ATTR void VKAPI_CALL draw_multi(VkCommandBuffer commands, std::uint32_t draws, Args... rest) {
  (count_draws(commands, draws).*Next)(commands, draws, rest...);
}

template <auto Tell, auto Next, class... Args>
VKAPI_ATTR void VKAPI_CALL tell_before(VkCommandBuffer commands, Args... rest) {
  (with_recording(commands, std::mem_fn(Tell)).*Next)(commands, rest...);
}

}  // namespace

PFN_vkVoidFunction find_work_hook(std::string_view name) {
#define FRAMELEDGER_HOOK(Name, ...) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(__VA_ARGS__);
#define FRAMELEDGER_DRAW(Name) FRAMELEDGER_HOOK(Name, draw<&DeviceTable::Name>)
#define FRAMELEDGER_INDIRECT(Name) FRAMELEDGER_HOOK(Name, draw_indirect<&DeviceTable::Name>)
#define FRAMELEDGER_MULTI(Name) FRAMELEDGER_HOOK(Name, draw_multi<&DeviceTable::Name>)
#define FRAMELEDGER_TELL(Name, what) \
  FRAMELEDGER_HOOK(Name, tell_before<&PassRecorder::what, &DeviceTable::Name>)
#define FRAMELEDGER_DISPATCH(Name) FRAMELEDGER_TELL(Name, dispatch)
#define FRAMELEDGER_BARRIER(Name) FRAMELEDGER_TELL(Name, barrier)
#define FRAMELEDGER_OTHER_WORK(Name) FRAMELEDGER_TELL(Name, other_work)
  FRAMELEDGER_HOOK(CmdBindPipeline, bind_pipeline)
  FRAMELEDGER_LAYER_DRAW_CALLS(FRAMELEDGER_DRAW)
  FRAMELEDGER_LAYER_INDIRECT_DRAW_CALLS(FRAMELEDGER_INDIRECT)
  FRAMELEDGER_LAYER_MULTI_DRAW_CALLS(FRAMELEDGER_MULTI)
  FRAMELEDGER_LAYER_DISPATCH_CALLS(FRAMELEDGER_DISPATCH)
  FRAMELEDGER_LAYER_BARRIER_CALLS(FRAMELEDGER_BARRIER)
  FRAMELEDGER_LAYER_OTHER_WORK_CALLS(FRAMELEDGER_OTHER_WORK)
  return nullptr;
}

}  // namespace frameledger::layer
