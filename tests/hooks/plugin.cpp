#include "plugin.hpp"

namespace {

SharedHooks own_hooks;

bool instrument(VolkDeviceTable& table, SharedRecorder& recorder) {
  own_hooks = frameledger::vulkan::instrument(table, recorder);
  return static_cast<bool>(own_hooks);
}

void draw(SharedTimer& timer, VkCommandBuffer commands) {
  const frameledger::gpu::PassScope pass(timer, commands, "a plug-in's literal");
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const Plugin plugin{
    instrument, [](SharedRecorder& recorder) { recorder.begin_frame(); }, draw,
    [](SharedHooks& hooks) { hooks.refresh(); }, [](SharedHooks& hooks) { hooks.reset(); }};
