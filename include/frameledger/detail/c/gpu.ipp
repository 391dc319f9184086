// The C interface: the profiler's GPU timing.
#include <bit>

#include "frameledger/detail/c/gpu_results.hpp"
#include "frameledger/detail/c/profiler.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

namespace {

bool has_device(const frameledger_profiler* profiler) noexcept {
  return profiler != nullptr && profiler->queues;
}

}  // namespace

frameledger_status frameledger_open_device(frameledger_profiler* profiler,
                                           const frameledger_device_options* options) {
  const frameledger_device_options given = options ? *options : frameledger_device_options{};
  vulkan::ProfilerOptions wishes{.instance = given.instance,
                                 .physical_device = given.physical_device,
                                 .device = given.device,
                                 .get_instance_proc_addr = given.get_instance_proc_addr,
                                 .queue_family = given.queue_family,
                                 .host_query_reset = given.host_query_reset,
                                 .debug_labels = given.debug_labels,
                                 .every_pass = given.every_pass,
                                 .allocator = given.allocator};
  if (given.budget_percent != 0) wishes.budget_percent = given.budget_percent;
  return attempt(profiler, [&] {
    if (!profiler->queues) profiler->queues.emplace();
    const Result opened = profiler->queues->open(wishes, profiler->recorder());
    profiler->recorder().route_passes(*profiler->queues);
    return opened;
  });
}

frameledger_status frameledger_open_queue(frameledger_profiler* profiler, uint32_t queue,
                                          uint32_t family, const char* name) {
  return attempt(profiler, [&] {
    if (!profiler->queues)
      return Result{Error::missing_function, 0, "open the device before its queues"};
    return profiler->queues->open_queue({queue}, family, text_of(name), profiler->recorder());
  });
}

void frameledger_close_device(frameledger_profiler* profiler) {
  if (has_device(profiler)) profiler->queues->close();
  frameledger_freeze_waiting(profiler);
}

void frameledger_begin_gpu_frame(frameledger_profiler* profiler, VkCommandBuffer commands,
                                 uint32_t queue) {
  if (!has_device(profiler)) return;
  if (frameledger_running(profiler)) return profiler->queues->begin_frame(commands, {queue});
  frameledger_collect(profiler);
}

void frameledger_end_gpu_frame(frameledger_profiler* profiler, VkCommandBuffer commands,
                               uint32_t queue) {
  if (has_device(profiler)) profiler->queues->end_frame(commands, {queue});
}

frameledger_pass frameledger_begin_gpu_pass(frameledger_profiler* profiler,
                                            VkCommandBuffer commands, const char* label) {
  if (!has_device(profiler)) return {};
  return std::bit_cast<frameledger_pass>(profiler->queues->begin_pass(commands, text_of(label)));
}

void frameledger_end_gpu_pass(frameledger_profiler* profiler, VkCommandBuffer commands,
                              frameledger_pass pass) {
  if (has_device(profiler)) profiler->queues->end_pass(commands, std::bit_cast<gpu::Pass>(pass));
}

frameledger_reusable_frame frameledger_begin_reusable_gpu_frame(frameledger_profiler* profiler,
                                                                VkCommandBuffer commands,
                                                                uint32_t queue) {
  if (!has_device(profiler)) return {};
  return std::bit_cast<frameledger_reusable_frame>(
      profiler->queues->begin_reusable_frame(commands, {queue}));
}

void frameledger_replay(frameledger_profiler* profiler, frameledger_reusable_frame frame) {
  if (has_device(profiler))
    profiler->queues->replay(std::bit_cast<vulkan::ReusableGpuFrame>(frame));
}

void frameledger_release(frameledger_profiler* profiler, frameledger_reusable_frame frame) {
  if (has_device(profiler))
    profiler->queues->release(std::bit_cast<vulkan::ReusableGpuFrame>(frame));
}

void frameledger_collect(frameledger_profiler* profiler) {
  if (has_device(profiler)) profiler->queues->collect();
}

size_t frameledger_results(const frameledger_profiler* profiler, uint32_t queue,
                           frameledger_pass_result* results, size_t room) {
  const auto* const found = has_device(profiler) ? profiler->queues->find({queue}) : nullptr;
  return found != nullptr ? copy_results(found->timer.results(), results, room) : 0;
}

size_t frameledger_profiler_hud_text(const frameledger_profiler* profiler, char* buffer,
                                     size_t size) {
  return write_hud(has_device(profiler) ? &*profiler->queues : nullptr, buffer, size);
}
