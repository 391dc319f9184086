// The C interface: the GPU timer and its HUD text.
#include <algorithm>
#include <bit>

#include "frameledger/detail/c/gpu_results.hpp"
#include "frameledger/detail/c/profiler.hpp"
#include "frameledger/detail/c/storage.hpp"
#include "frameledger/vulkan/timestamps.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

struct frameledger_timer : vulkan::Timer<FRAMELEDGER_GPU_PASSES, FRAMELEDGER_GPU_FRAMES> {};

namespace {

vulkan::QueryPool pool_for(const frameledger_timer_options& options) noexcept {
  const auto load = [&options](const char* name) {
    return options.get_device_proc_addr(options.device, name);
  };
  struct {
#define FRAMELEDGER_X(Name) PFN_vk##Name Name;
    FRAMELEDGER_VULKAN_TIMER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  } table{};
#define FRAMELEDGER_X(Name) table.Name = reinterpret_cast<PFN_vk##Name>(load("vk" #Name));
  FRAMELEDGER_VULKAN_TIMER_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  return {table,
          {.device = options.device,
           .family = options.family,
           .timestamp_period = options.timestamp_period,
           .host_query_reset = options.host_query_reset,
           .synchronization2 = options.synchronization2,
           .calibrated_timestamps = options.calibrated_timestamps,
           .begin_label = options.begin_label,
           .end_label = options.end_label}};
}

Result open_timer(frameledger_timer& timer, frameledger_profiler* profiler,
                  const frameledger_timer_options* options) noexcept {
  if (options == nullptr || options->get_device_proc_addr == nullptr) {
    return {Error::missing_function, 0, "the timer's options lack get_device_proc_addr"};
  }
  gpu::TimerOptions wishes{.every_pass = options->every_pass};
  if (options->frames_in_flight != 0) wishes.frames_in_flight = options->frames_in_flight;
  if (options->budget_percent != 0) wishes.budget_percent = options->budget_percent;
  const Result opened = timer.open(pool_for(*options), wishes);
  if (!opened || profiler == nullptr) return opened;
  return timer.attach(profiler->recorder(),
                      options->queue_name != nullptr ? options->queue_name : "graphics");
}

template <class Label>
FRAMELEDGER_INLINE frameledger_pass begin_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                               Label label,
                                               const gpu::PassOptions& options = {}) noexcept {
  if (timer == nullptr) return {};
  return std::bit_cast<frameledger_pass>(timer->begin_pass(commands, label, options));
}

}  // namespace

frameledger_timer* frameledger_timer_open(frameledger_timer_storage* storage, size_t size,
                                          frameledger_profiler* profiler,
                                          const frameledger_timer_options* options,
                                          frameledger_status* status) {
  auto* timer = place<frameledger_timer>(storage, size);
  const frameledger_status opened =
      timer != nullptr ? status_of(open_timer(*timer, profiler, options))
                       : failure("the timer's storage is too small, in use or not zeros");
  if (status != nullptr) *status = opened;
  if (opened.ok) return timer;
  frameledger_timer_close(timer);
  return nullptr;
}

void frameledger_timer_close(frameledger_timer* timer) {
  if (timer == nullptr) return;
  timer->close();
  displace(timer);
}

frameledger_gpu_frame frameledger_timer_begin_frame(frameledger_timer* timer,
                                                    VkCommandBuffer commands) {
  return {timer != nullptr ? timer->begin_frame(commands).number : 0};
}

void frameledger_timer_end_frame(frameledger_timer* timer, VkCommandBuffer commands) {
  if (timer != nullptr) timer->end_frame(commands);
}

frameledger_pass frameledger_begin_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                        const char* label) {
  return begin_pass(timer, commands, label != nullptr ? label : "");
}

frameledger_status frameledger_timer_declare(frameledger_timer* timer, const char* const* labels,
                                             size_t count) {
  if (timer == nullptr) return status_of({});
  if (count > FRAMELEDGER_GPU_PASSES) return status_of(timer->declare(nullptr, count));  // refused
  if (labels == nullptr && count != 0) return failure("the list of labels is null");
  std::string_view texts[FRAMELEDGER_GPU_PASSES];
  std::transform(labels, labels + count, texts, text_of);
  return status_of(timer->declare(texts, count));
}

frameledger_pass frameledger_begin_fixed_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                              uint32_t index) {
  return begin_pass(timer, commands, gpu::FixedPass{index});
}

frameledger_pass frameledger_begin_multiview_pass(frameledger_timer* timer,
                                                  VkCommandBuffer commands, const char* label,
                                                  uint32_t view_mask) {
  return begin_pass(timer, commands, text_of(label), {.view_mask = view_mask});
}

void frameledger_end_pass(frameledger_timer* timer, VkCommandBuffer commands,
                          frameledger_pass pass) {
  if (timer != nullptr) timer->end_pass(commands, {pass.start_slot, pass.ticket});
}

bool frameledger_timer_collect(frameledger_timer* timer, frameledger_gpu_frame frame) {
  return timer != nullptr && timer->collect({frame.number}) == gpu::Collected::ready;
}

void frameledger_timer_collect_all(frameledger_timer* timer) {
  if (timer != nullptr) timer->collect_all();
}

void frameledger_timer_discard(frameledger_timer* timer, frameledger_gpu_frame frame) {
  if (timer != nullptr) timer->discard({frame.number});
}

void frameledger_timer_pause(frameledger_timer* timer, bool paused) {
  if (timer != nullptr) timer->pause(paused);
}

void frameledger_timer_lose_device(frameledger_timer* timer) {
  if (timer != nullptr) timer->lose_device();
}

size_t frameledger_hud_text(const frameledger_timer* timer, char* buffer, size_t size) {
  return write_hud(timer, buffer, size);
}

frameledger_reusable_frame frameledger_timer_begin_reusable_frame(frameledger_timer* timer,
                                                                  VkCommandBuffer commands) {
  if (timer == nullptr) return {};
  const gpu::ReusableFrame frame = timer->begin_reusable_frame(commands);
  return {0, frame.block, frame.ticket};
}

frameledger_gpu_frame frameledger_timer_replay(frameledger_timer* timer,
                                               frameledger_reusable_frame frame) {
  return {timer != nullptr ? timer->replay({frame.block, frame.ticket}).number : 0};
}

void frameledger_timer_release(frameledger_timer* timer, frameledger_reusable_frame frame) {
  if (timer != nullptr) timer->release({frame.block, frame.ticket});
}

size_t frameledger_timer_results(const frameledger_timer* timer, frameledger_pass_result* results,
                                 size_t room) {
  return timer != nullptr ? copy_results(timer->results(), results, room) : 0;
}
