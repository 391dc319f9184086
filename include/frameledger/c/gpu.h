/* The profiler's GPU timing, in C. Each function is vulkan::Profiler's of a like name. */
#ifndef FRAMELEDGER_C_GPU_H
#define FRAMELEDGER_C_GPU_H

#include <vulkan/vulkan_core.h>

#include "frameledger/c/base.h"

/* clang-format off */
FRAMELEDGER_BEGIN_FUNCTIONS

/* The first five are required. */
typedef struct frameledger_device_options {
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  uint32_t queue_family;
  bool host_query_reset; /* for transfer-only queues, on a device with hostQueryReset */
  bool debug_labels;
  double budget_percent; /* 0: one */
  bool every_pass;
  const VkAllocationCallbacks* allocator;
} frameledger_device_options;

typedef struct frameledger_pass {
  uint32_t start_slot; /* 0 if it was dropped */
  uint32_t ticket;
} frameledger_pass;

typedef struct frameledger_reusable_frame {
  uint32_t queue;
  uint32_t block; /* 0 if it is not timed */
  uint32_t ticket;
} frameledger_reusable_frame;

typedef struct frameledger_pass_result {
  const char* label; /* valid until the device's timing, or the timer, is closed */
  uint32_t depth;    /* 0 for the whole frame, 1 for a pass, more for nested ones */
  int64_t start_ns;
  uint64_t duration_ns;
} frameledger_pass_result;

FRAMELEDGER_API frameledger_status frameledger_open_device(
    frameledger_profiler* profiler, const frameledger_device_options* options)
    FRAMELEDGER_OR_SUCCESS
/* Times a further queue, under a number of your choice from 1 on. The first queue is 0. */
FRAMELEDGER_API frameledger_status frameledger_open_queue(
    frameledger_profiler* profiler, uint32_t queue, uint32_t family, const char* name)
    FRAMELEDGER_OR_SUCCESS
/* Before the device is destroyed. It calls vkDeviceWaitIdle, and reads the last frames. */
FRAMELEDGER_API void frameledger_close_device(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING

/* Outside any render pass, in the frame's first and last command buffer on that queue. */
FRAMELEDGER_API void frameledger_begin_gpu_frame(
    frameledger_profiler* profiler, VkCommandBuffer commands, uint32_t queue)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_end_gpu_frame(
    frameledger_profiler* profiler, VkCommandBuffer commands, uint32_t queue)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API frameledger_pass frameledger_begin_gpu_pass(
    frameledger_profiler* profiler, VkCommandBuffer commands, const char* label)
    FRAMELEDGER_OR_ZERO(frameledger_pass)
FRAMELEDGER_API void frameledger_end_gpu_pass(
    frameledger_profiler* profiler, VkCommandBuffer commands, frameledger_pass pass)
    FRAMELEDGER_OR_NOTHING

/* In place of frameledger_begin_gpu_frame, for commands that are recorded once. Replay them before
 * each submission, and release them once they have finished for the last time. */
FRAMELEDGER_API frameledger_reusable_frame frameledger_begin_reusable_gpu_frame(
    frameledger_profiler* profiler, VkCommandBuffer commands, uint32_t queue)
    FRAMELEDGER_OR_ZERO(frameledger_reusable_frame)
FRAMELEDGER_API void frameledger_replay(
    frameledger_profiler* profiler, frameledger_reusable_frame frame)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_release(
    frameledger_profiler* profiler, frameledger_reusable_frame frame)
    FRAMELEDGER_OR_NOTHING

/* Reads the GPU frames that have finished, as beginning a frame does. It never waits. */
FRAMELEDGER_API void frameledger_collect(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
/* The GPU frame that was read last, then its timed passes. It fills at most `room` results, and
 * returns how many there are. */
FRAMELEDGER_API size_t frameledger_results(
    const frameledger_profiler* profiler, uint32_t queue,
    frameledger_pass_result* results, size_t room)
    FRAMELEDGER_OR_ZERO(size_t)
/* Writes whole lines and a NUL. Returns the size that the whole text takes, with its NUL. */
FRAMELEDGER_API size_t frameledger_profiler_hud_text(
    const frameledger_profiler* profiler, char* buffer, size_t size)
    FRAMELEDGER_OR(if (buffer && size) *buffer = 0; return 1;)

FRAMELEDGER_END_FUNCTIONS
/* clang-format on */

#endif
