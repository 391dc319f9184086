/* frameledger for hosts written in C99 or later. Compile frameledger.cpp, beside this file, once
 * as C++20, or link the CMake target frameledger::c. With volk, include volk.h first.
 *
 *   static frameledger_storage storage;
 *   frameledger_profiler* profiler = frameledger_open(&storage, sizeof storage);
 *   frameledger_hook(profiler, "vkQueueSubmit", &vkQueueSubmit);
 *   frameledger_start(profiler, (frameledger_request){.seconds = 10, .warmup_frames = 120});
 *   frameledger_begin_frame(profiler);  draw();  frameledger_end_frame(profiler);
 *   if (frameledger_finished(profiler)) frameledger_write_capture(profiler, "frames.tsv", NULL);
 *
 * Each function is the C++ one of the same name, with its rules for threads. A null profiler or
 * timer does nothing. Text and paths are UTF-8, and are copied. */
#ifndef FRAMELEDGER_H
#define FRAMELEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* To change a size, define it alike for frameledger.cpp and for the file that holds the storage. */
#ifndef FRAMELEDGER_ROWS
#define FRAMELEDGER_ROWS 8192
#endif
#ifndef FRAMELEDGER_GPU_SPANS
#define FRAMELEDGER_GPU_SPANS (32 * FRAMELEDGER_ROWS)
#endif
#ifndef FRAMELEDGER_COLUMNS /* CPU scopes and counters together */
#define FRAMELEDGER_COLUMNS 8
#endif
#ifndef FRAMELEDGER_GPU_PASSES /* in one frame */
#define FRAMELEDGER_GPU_PASSES 256
#endif
#ifndef FRAMELEDGER_GPU_FRAMES /* in flight */
#define FRAMELEDGER_GPU_FRAMES 4
#endif
#ifndef FRAMELEDGER_API /* for a host that exports these functions from a shared library */
#define FRAMELEDGER_API
#endif

/* A buffer of this size always holds the whole HUD text. */
#define FRAMELEDGER_HUD_SIZE 2048

#ifdef __cplusplus
extern "C" {
#endif

/* Storage must start as zeros: make it static, or take it from calloc. */
typedef struct frameledger_storage {
  uint64_t opaque[(FRAMELEDGER_ROWS + 1) * (28 + FRAMELEDGER_COLUMNS) + 5 * FRAMELEDGER_GPU_SPANS +
                  32 * FRAMELEDGER_COLUMNS + 110000];
} frameledger_storage;

typedef struct frameledger_timer_storage {
  uint64_t opaque[FRAMELEDGER_GPU_PASSES * (144 + 2 * FRAMELEDGER_GPU_FRAMES) +
                  64 * FRAMELEDGER_GPU_FRAMES + 4096];
} frameledger_timer_storage;

typedef struct frameledger_profiler frameledger_profiler;
typedef struct frameledger_timer frameledger_timer;

typedef struct frameledger_status {
  bool ok;
  int system_error;    /* errno, where a file operation set it */
  const char* message; /* static text, never null */
} frameledger_status;

/* Null if the storage is too small, is in use or was not zeros. It touches little of it. */
FRAMELEDGER_API frameledger_profiler* frameledger_open(frameledger_storage* storage, size_t size);
/* Unhooks, and closes the log and the stream. The storage may then be freed or opened again. */
FRAMELEDGER_API void frameledger_close(frameledger_profiler* profiler);

/* ---- Captures */

/* It ends at whichever limit comes first. One of the two may be 0, for no such limit. */
typedef struct frameledger_request {
  double seconds; /* INFINITY runs until frameledger_stop */
  uint64_t frames;
  uint32_t warmup_frames; /* 120 is usual */
} frameledger_request;

/* Whatever is null or 0 is left out. */
typedef struct frameledger_info {
  const char* build;
  const char* device;
  const char* present_mode; /* "fifo", "fifo_relaxed", "mailbox" or "immediate" */
  double refresh_hz;
  uint32_t width;
  uint32_t height;
} frameledger_info;

FRAMELEDGER_API frameledger_status frameledger_start(frameledger_profiler* profiler,
                                                     frameledger_request request);
FRAMELEDGER_API void frameledger_stop(frameledger_profiler* profiler);
FRAMELEDGER_API bool frameledger_running(const frameledger_profiler* profiler);
FRAMELEDGER_API bool frameledger_finished(const frameledger_profiler* profiler);
/* `info` may be null. On failure the rows stay, and an earlier file at `path` stays whole. */
FRAMELEDGER_API frameledger_status frameledger_write_capture(const frameledger_profiler* profiler,
                                                             const char* path,
                                                             const frameledger_info* info);

/* A capture of any length: start it, drain it now and then from one thread, and finish it. */
FRAMELEDGER_API frameledger_status frameledger_stream_start(frameledger_profiler* profiler,
                                                            const char* path,
                                                            frameledger_request request,
                                                            const frameledger_info* info);
FRAMELEDGER_API frameledger_status frameledger_stream_drain(frameledger_profiler* profiler);
FRAMELEDGER_API frameledger_status frameledger_stream_finish(frameledger_profiler* profiler);

/* ---- Phases */

FRAMELEDGER_API void frameledger_begin_frame(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_end_frame(frameledger_profiler* profiler);
/* For a callback that calls itself: only the outermost pair makes a row. */
FRAMELEDGER_API void frameledger_begin_nested_frame(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_end_nested_frame(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_adopt_frame(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_begin_texture(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_end_texture(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_begin_sleep(frameledger_profiler* profiler);
FRAMELEDGER_API void frameledger_end_sleep(frameledger_profiler* profiler);

/* ---- Scopes and counters. `column` is 0 where there was no room, and then nothing is counted. */

typedef struct frameledger_scope {
  uint16_t column;
} frameledger_scope;
typedef struct frameledger_counter {
  uint16_t column;
} frameledger_counter;
typedef struct frameledger_open_scope {
  uint16_t column;
  uint64_t opaque[3];
} frameledger_open_scope;

FRAMELEDGER_API frameledger_scope frameledger_add_scope(frameledger_profiler* profiler,
                                                        const char* name);
FRAMELEDGER_API frameledger_open_scope frameledger_begin_scope(frameledger_profiler* profiler,
                                                               frameledger_scope scope);
FRAMELEDGER_API void frameledger_end_scope(frameledger_profiler* profiler,
                                           frameledger_open_scope open);
FRAMELEDGER_API frameledger_counter frameledger_add_counter(frameledger_profiler* profiler,
                                                            const char* name);
FRAMELEDGER_API void frameledger_count(frameledger_profiler* profiler, frameledger_counter counter,
                                       uint64_t amount);

/* ---- Hooks, for one device. One profiler at a time has them. */

/* `slot` is the address of the host's pointer, which must outlive the hook. Call it whenever the
 * pointer is loaded. False, with the pointer as it was, if the name is neither a timed call nor
 * vkGetDeviceProcAddr, or another pointer or profiler has the hook. */
FRAMELEDGER_API bool frameledger_hook(frameledger_profiler* profiler, const char* name, void* slot);
#if defined(__GNUC__) && !defined(__cplusplus)
/* C would take a function for `slot` in silence, and the hook would then write to its code. */
#define FRAMELEDGER_TARGET(slot) \
  (*__builtin_choose_expr(__builtin_types_compatible_p(__typeof__(slot), void*), "", (slot)))
#define FRAMELEDGER_IS_FUNCTION(target) \
  __builtin_types_compatible_p(__typeof__(((void)0, target)), __typeof__(&target))
#define frameledger_hook(profiler, name, slot)                                                     \
  ((void)sizeof(struct {                                                                           \
     unsigned give_the_address_of_a_variable : !FRAMELEDGER_IS_FUNCTION(FRAMELEDGER_TARGET(slot)); \
   }),                                                                                             \
   frameledger_hook(profiler, name, slot))
#endif
/* The pointer to store in place of `function`. Other names and null come back as they are. */
FRAMELEDGER_API PFN_vkVoidFunction frameledger_wrap(frameledger_profiler* profiler,
                                                    const char* name, PFN_vkVoidFunction function);
/* Gives each hooked pointer its function back. */
FRAMELEDGER_API void frameledger_unhook(frameledger_profiler* profiler);

/* ---- GPU passes, on one queue for each timer */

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
typedef struct frameledger_pass {
  uint32_t start_slot; /* 0 if it was dropped */
  uint32_t ticket;
} frameledger_pass;

/* Null on failure, as on a queue with no timestamps; `status`, which may be null, says why. With no
 * profiler the timer serves the HUD alone. Close it before the device and the profiler. */
FRAMELEDGER_API frameledger_timer* frameledger_timer_open(frameledger_timer_storage* storage,
                                                          size_t size,
                                                          frameledger_profiler* profiler,
                                                          const frameledger_timer_options* options,
                                                          frameledger_status* status);
FRAMELEDGER_API void frameledger_timer_close(frameledger_timer* timer);

FRAMELEDGER_API frameledger_gpu_frame frameledger_timer_begin_frame(frameledger_timer* timer,
                                                                    VkCommandBuffer commands);
FRAMELEDGER_API void frameledger_timer_end_frame(frameledger_timer* timer,
                                                 VkCommandBuffer commands);
FRAMELEDGER_API frameledger_pass frameledger_begin_pass(frameledger_timer* timer,
                                                        VkCommandBuffer commands,
                                                        const char* label);
/* A fixed list of passes, given before the first frame. Each is begun by its index, at most once a
 * frame, and costs less than one with a label. */
FRAMELEDGER_API frameledger_status frameledger_timer_declare(frameledger_timer* timer,
                                                             const char* const* labels,
                                                             size_t count);
FRAMELEDGER_API frameledger_pass frameledger_begin_fixed_pass(frameledger_timer* timer,
                                                              VkCommandBuffer commands,
                                                              uint32_t index);
/* For a pass that begins and ends under this view mask. */
FRAMELEDGER_API frameledger_pass frameledger_begin_multiview_pass(frameledger_timer* timer,
                                                                  VkCommandBuffer commands,
                                                                  const char* label,
                                                                  uint32_t view_mask);
FRAMELEDGER_API void frameledger_end_pass(frameledger_timer* timer, VkCommandBuffer commands,
                                          frameledger_pass pass);
/* After the frame's fence. It never blocks. True if the frame was read. */
FRAMELEDGER_API bool frameledger_timer_collect(frameledger_timer* timer,
                                               frameledger_gpu_frame frame);
/* Once the queue is idle, before a capture is written. */
FRAMELEDGER_API void frameledger_timer_collect_all(frameledger_timer* timer);
FRAMELEDGER_API void frameledger_timer_discard(frameledger_timer* timer,
                                               frameledger_gpu_frame frame);
FRAMELEDGER_API void frameledger_timer_pause(frameledger_timer* timer, bool paused);
FRAMELEDGER_API void frameledger_timer_lose_device(frameledger_timer* timer);
/* Writes whole lines and a NUL. Returns the size that the whole text takes, with its NUL. */
FRAMELEDGER_API size_t frameledger_hud_text(const frameledger_timer* timer, char* buffer,
                                            size_t size);

/* ---- The log and the one-shot control */

typedef enum frameledger_level {
  FRAMELEDGER_INFO,
  FRAMELEDGER_WARNING,
  FRAMELEDGER_ERROR
} frameledger_level;

typedef void (*frameledger_sink)(void* context, frameledger_level level, const char* line);

/* Valid until the next call that gives them, or frameledger_close. Empty with no profiler. */
typedef struct frameledger_paths {
  const char* control;
  const char* capture;
  const char* log;
} frameledger_paths;

FRAMELEDGER_API frameledger_status frameledger_log_open(frameledger_profiler* profiler,
                                                        const char* path);
FRAMELEDGER_API void frameledger_log_set_sink(frameledger_profiler* profiler, frameledger_sink sink,
                                              void* context);
/* At each start and reload. From then on, hooked calls that fail are logged, and the first two. */
FRAMELEDGER_API void frameledger_log_start(frameledger_profiler* profiler, const char* build);
/* Warnings and errors are bounded as they repeat. */
FRAMELEDGER_API void frameledger_log(frameledger_profiler* profiler, frameledger_level level,
                                     const char* text);
/* With a null `control`, the file is frameledger.control. */
FRAMELEDGER_API frameledger_paths frameledger_control_paths(frameledger_profiler* profiler,
                                                            const char* control);
/* True if a capture was asked for, and then `request` is filled in. `control` may be null here too.
 */
FRAMELEDGER_API bool frameledger_take_control(frameledger_profiler* profiler, const char* control,
                                              frameledger_request* request);

#ifdef __cplusplus
}
#endif

#endif
