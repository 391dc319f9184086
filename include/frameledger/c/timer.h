/* A GPU timer by itself, for a host that collects frames after its own fences. It serves one queue.
 * c/gpu.h is the shorter way. */
#ifndef FRAMELEDGER_C_TIMER_H
#define FRAMELEDGER_C_TIMER_H

#include "frameledger/c/gpu.h"

/* clang-format off */
FRAMELEDGER_BEGIN_FUNCTIONS

typedef struct frameledger_timer_storage {
  uint64_t opaque[FRAMELEDGER_WORDS(FRAMELEDGER_GPU_PASSES * (144 + 2 * FRAMELEDGER_GPU_FRAMES) +
                  64 * FRAMELEDGER_GPU_FRAMES + 4096)];
} frameledger_timer_storage;

typedef struct frameledger_timer frameledger_timer;

/* Set a feature only if the device was created with it enabled. */
typedef struct frameledger_timer_options {
  PFN_vkGetDeviceProcAddr get_device_proc_addr;
  VkDevice device;
  VkQueueFamilyProperties family;
  float timestamp_period; /* from VkPhysicalDeviceLimits */
  bool host_query_reset;
  bool synchronization2;
  bool calibrated_timestamps;
  const char* queue_name;    /* null: "graphics" */
  uint32_t frames_in_flight; /* 0: three */
  double budget_percent;     /* 0: one */
  bool every_pass;
  /* With both, each pass is also a VK_EXT_debug_utils label, as RenderDoc shows. */
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label;
} frameledger_timer_options;

typedef struct frameledger_gpu_frame {
  uint64_t number; /* 0 if it is not timed */
} frameledger_gpu_frame;

/* Null on failure, as on a queue with no timestamps; `status`, which may be null, says why. With no
 * profiler the timer serves the HUD alone. Close it before the device and the profiler. */
FRAMELEDGER_API frameledger_timer* frameledger_timer_open(
    frameledger_timer_storage* storage, size_t size,
    frameledger_profiler* profiler, const frameledger_timer_options* options, frameledger_status* status)
    FRAMELEDGER_OR(if (status) *status = frameledger_success(); return (frameledger_timer*)storage;)
FRAMELEDGER_API void frameledger_timer_close(frameledger_timer* timer) FRAMELEDGER_OR_NOTHING

FRAMELEDGER_API frameledger_gpu_frame frameledger_timer_begin_frame(
    frameledger_timer* timer, VkCommandBuffer commands)
    FRAMELEDGER_OR_ZERO(frameledger_gpu_frame)
FRAMELEDGER_API void frameledger_timer_end_frame(frameledger_timer* timer, VkCommandBuffer commands)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API frameledger_pass frameledger_begin_pass(
    frameledger_timer* timer, VkCommandBuffer commands, const char* label)
    FRAMELEDGER_OR_ZERO(frameledger_pass)
/* A fixed list of passes, given before the first frame. Each is begun by its index, at most once a
 * frame, and costs less than one with a label. */
FRAMELEDGER_API frameledger_status frameledger_timer_declare(
    frameledger_timer* timer, const char* const* labels, size_t count)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API frameledger_pass frameledger_begin_fixed_pass(
    frameledger_timer* timer, VkCommandBuffer commands, uint32_t index)
    FRAMELEDGER_OR_ZERO(frameledger_pass)
/* For a pass that begins and ends under this view mask. */
FRAMELEDGER_API frameledger_pass frameledger_begin_multiview_pass(
    frameledger_timer* timer, VkCommandBuffer commands, const char* label, uint32_t view_mask)
    FRAMELEDGER_OR_ZERO(frameledger_pass)
FRAMELEDGER_API void frameledger_end_pass(
    frameledger_timer* timer, VkCommandBuffer commands, frameledger_pass pass)
    FRAMELEDGER_OR_NOTHING
/* After the frame's fence. It never blocks. True if the frame was read. */
FRAMELEDGER_API bool frameledger_timer_collect(
    frameledger_timer* timer, frameledger_gpu_frame frame)
    FRAMELEDGER_OR_ZERO(bool)
/* Once the queue is idle, before a capture is written. */
FRAMELEDGER_API void frameledger_timer_collect_all(frameledger_timer* timer) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_timer_discard(
    frameledger_timer* timer, frameledger_gpu_frame frame)
    FRAMELEDGER_OR_NOTHING
/* For commands that are recorded once. End them with frameledger_timer_end_frame, replay them
 * before each submission, and collect that run before the next. */
FRAMELEDGER_API frameledger_reusable_frame frameledger_timer_begin_reusable_frame(
    frameledger_timer* timer, VkCommandBuffer commands)
    FRAMELEDGER_OR_ZERO(frameledger_reusable_frame)
FRAMELEDGER_API frameledger_gpu_frame frameledger_timer_replay(
    frameledger_timer* timer, frameledger_reusable_frame frame)
    FRAMELEDGER_OR_ZERO(frameledger_gpu_frame)
FRAMELEDGER_API void frameledger_timer_release(
    frameledger_timer* timer, frameledger_reusable_frame frame)
    FRAMELEDGER_OR_NOTHING
/* As frameledger_results. */
FRAMELEDGER_API size_t frameledger_timer_results(
    const frameledger_timer* timer, frameledger_pass_result* results, size_t room)
    FRAMELEDGER_OR_ZERO(size_t)
FRAMELEDGER_API void frameledger_timer_pause(frameledger_timer* timer, bool paused)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_timer_lose_device(frameledger_timer* timer) FRAMELEDGER_OR_NOTHING
/* Writes whole lines and a NUL. Returns the size that the whole text takes, with its NUL. */
FRAMELEDGER_API size_t frameledger_hud_text(
    const frameledger_timer* timer, char* buffer, size_t size)
    FRAMELEDGER_OR(if (buffer && size) *buffer = 0; return 1;)

FRAMELEDGER_END_FUNCTIONS
/* clang-format on */

#endif
